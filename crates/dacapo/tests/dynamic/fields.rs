//! Handles to the fields of Rust's types and of schemas, and their checks.

use dacapo::dynamic::{Fields, Schema, Type, Value};
use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

use crate::says;

mod foreign {
    #[derive(Clone, Default, PartialEq, Debug, serde::Serialize, serde::Deserialize)]
    pub struct Vec2 {
        pub x: f32,
        pub y: f32,
    }
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize, Fields)]
struct Wheel<R> {
    worn: bool,
    radius: R,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize, Fields)]
enum Gear {
    Low,
    High = 7,
}

#[derive(Component, Clone, PartialEq, Debug, Serialize, Deserialize, Fields)]
struct Cart {
    r#type: u8,
    wheels: [Wheel<f64>; 3],
    gear: Gear,
    #[fields(x, y)]
    at: foreign::Vec2,
    towed: Vec<Cart>,
    #[fields(skip)]
    log: std::collections::BTreeSet<u8>,
}

fn cart() -> Result<(Registry, World, Entity)> {
    let (mut registry, mut world) = (Registry::new(), World::new());
    registry.component::<Cart>("cart").show_fields::<Cart>();
    let cart = world.spawn_dynamic([(&registry.component_type("cart")?, &Value::fields([("type", 3.into())]))])?;
    Ok((registry, world, cart))
}

#[test]
fn handles_reach_a_rust_types_fields_at_any_depth() -> Result {
    let (registry, mut world, cart) = cart()?;
    let mut expected = world.require::<Cart>(cart)?.clone();
    let mut fields = world.dynamic();
    fields.set(cart, &registry.field("cart.wheels[2].radius")?, 0.25_f64)?;
    fields.set(cart, &registry.field("cart.wheels.1.worn")?, true)?;
    fields.set(cart, &registry.field("cart.at.y")?, -4.0_f32)?;
    fields.set(cart, &registry.field("cart.gear")?, Value::from("High"))?;
    fields.set(cart, &registry.field("cart.towed")?, Value::List(vec![Value::fields([("type", 3.into())])]))?;

    expected.towed.push(expected.clone());
    (expected.wheels[2].radius, expected.wheels[1].worn, expected.at.y, expected.gear) = (0.25, true, -4.0, Gear::High);
    assert_eq!(*world.require::<Cart>(cart)?, expected);
    assert_eq!(world.field(cart, &registry.field::<u8>("cart.type")?), Some(3));
    Ok(())
}

#[test]
fn writing_back_what_was_read_keeps_the_hidden_fields() -> Result {
    let (registry, mut world, cart) = cart()?;
    let mut own = world.require::<Cart>(cart)?.clone();
    own.log.insert(9);
    own.towed.push(own.clone());
    world.insert(cart, own.clone())?;
    let whole = registry.field::<Value>("cart")?;
    let read = world.field(cart, &whole).unwrap();
    assert_eq!(read.get("log"), None);
    world.dynamic().set(cart, &whole, read)?;
    assert_eq!(*world.require::<Cart>(cart)?, own);
    Ok(())
}

#[test]
fn a_value_that_does_not_fit_names_its_field_and_changes_nothing() -> Result {
    let (registry, mut world, cart) = cart()?;
    let (whole, before) = (registry.field::<Value>("cart")?, world.require::<Cart>(cart)?.clone());
    for (field, value, message) in [
        ("type", 256.into(), "cart.type: expected a whole number from 0 to 255, found 256"),
        ("type", 1.5.into(), "found 1.5"),
        ("gear", "Hihg".into(), "cart.gear: there is no variant `Hihg`; did you mean `High`?"),
        ("gear", 1.into(), "expected the name of a variant, found 1"),
        ("wheels", Value::List(Vec::new()), "cart.wheels: expected a list of 3, found a list of 0"),
        ("towed", Value::List(vec![Value::fields([("gaer", Value::None)])]), "cart.towed[0] has no field `gaer`"),
        ("log", Value::None, "cart has no field `log`"),
    ] {
        let value = Value::fields([("at", Value::fields([("x", 5.into())])), (field, value)]);
        says(world.dynamic().set(cart, &whole, value).unwrap_err(), &[message]);
        assert_eq!(*world.require::<Cart>(cart)?, before);
    }
    Ok(())
}

#[test]
fn a_wrong_path_or_type_is_refused_when_the_handle_is_made() -> Result {
    let (mut registry, ..) = cart()?;
    registry.define(&Schema::component("mood", Type::Enum(vec!["calm".into()])))?;
    says(registry.field::<f32>("crat.at.x").unwrap_err(), &["`crat`", "did you mean `cart`?"]);
    says(
        registry.field::<f64>("cart.wheels[0].raduis").unwrap_err(),
        &["cart.wheels[0] has no field `raduis`", "`radius`?"],
    );
    says(registry.field::<f64>("cart.wheels[3]").unwrap_err(), &["it has 3 items"]);
    says(registry.field::<f64>("cart.at.x").unwrap_err(), &["cart.at.x: it is f32, and was asked for as f64"]);
    says(registry.field::<u8>("cart.towed[0].type").unwrap_err(), &["read and written whole"]);
    says(registry.field::<u32>("mood").unwrap_err(), &["it is an enum"]);
    says(registry.field::<String>("name").unwrap_err(), &["does not show its fields", "show_fields"]);
    Ok(())
}

#[test]
fn a_relation_can_be_read_through_a_handle_and_not_written() -> Result {
    #[derive(Relation, Clone, Serialize, Deserialize, Fields)]
    struct Chases(Entity);

    let (mut registry, mut world) = (Registry::new(), World::new());
    registry.component::<Chases>("chases").show_fields::<Chases>();
    let (prey, target) = (world.spawn(()), registry.field::<Entity>("chases")?);
    let fox = world.spawn_dynamic([(&registry.component_type("chases")?, &prey.into())])?;
    assert_eq!(world.field(fox, &target), Some(prey));
    says(world.dynamic().set(fox, &target, fox).unwrap_err(), &["cannot be changed in place"]);
    world.despawn(prey)?;
    assert_eq!(world.field(fox, &target), None);
    Ok(())
}

#[test]
fn registering_can_return_an_error() -> Result {
    let (mut registry, ..) = cart()?;
    let before = registry.fingerprint();
    says(registry.try_component::<Cart>("wagon").unwrap_err(), &["Cart is already registered as `cart`"]);
    says(registry.try_component::<Cart>("name").unwrap_err(), &["name: "]);
    says(registry.try_resource::<Paused>("dacapo:x").unwrap_err(), &["starts with neither"]);
    says(registry.define(&Schema::component("cart", Type::U8)).unwrap_err(), &["cart: another component already has"]);
    says(registry.define(&Schema::event("", Type::U8)).unwrap_err(), &["not empty"]);
    says(registry.define(&Schema::resource("luck", Type::U8).sparse()).unwrap_err(), &["only a component"]);
    registry.try_component::<Cart>("cart")?;
    assert_eq!(registry.fingerprint(), before);
    Ok(())
}
