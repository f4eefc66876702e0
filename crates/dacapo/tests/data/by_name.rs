//! Reading and writing by registered name.

use dacapo::data::{DataError, DataErrorKind, json, parse_json};
use dacapo::prelude::*;

use crate::game::{self, Bag, Boss, Health, Hit, Plan, Position};
use crate::says;

#[test]
fn a_component_is_inserted_patched_switched_and_removed_by_name() -> Result {
    let (registry, mut world) = (game::registry(), World::new());
    let orc = world.spawn(Name::new("orc"));
    registry.insert(&mut world, orc, "position", &json!({ "x": 3 }))?;
    registry.insert(&mut world, orc, "boss", &json!({}))?;
    registry.disable(&mut world, orc, "position")?;
    registry.patch(&mut world, orc, "position", &json!({ "y": "-Infinity" }))?;
    registry.patch(&mut world, orc, "name", &json!("chief"))?;
    assert_eq!(world.named("chief"), Some(orc));
    assert_eq!(world.get(orc), Some(&Position { x: 3.0, y: f32::NEG_INFINITY }));
    let components = json!({ "boss": {}, "position": { "x": 3.0, "y": "-Infinity" } });
    let whole = json!({ "id": "0v1", "name": "chief", "components": components, "disabled": ["position"] });
    assert_eq!(registry.get_entity(&world, orc)?, whole);
    registry.enable(&mut world, orc, "position")?;
    registry.remove(&mut world, orc, "boss")?;
    assert!(world.is_enabled::<Position>(orc) && !world.has::<Boss>(orc));
    assert_eq!(Registry::new().get_entity(&world, orc)?["unregistered"], json!(["Position"]));
    Ok(())
}

#[test]
fn resources_and_events_are_reached_by_name() -> Result {
    let (registry, mut world) = (game::registry(), World::new());
    assert!(registry.resources().eq(["dice", "map", "paused", "phase"]));
    assert!(registry.events().eq(["hit", "removed:health", "removed:poison"]));
    registry.insert_resource(&mut world, "phase", &json!({ "current": "Day" }))?;
    registry.patch_resource(&mut world, "phase", &json!({ "next": "Night" }))?;
    assert_eq!(registry.get_resource(&world, "phase")?, json!({ "current": "Day", "next": "Night", "entered": false }));
    registry.remove_resource(&mut world, "phase")?;
    assert_eq!(registry.get_resource(&world, "phase").unwrap_err().kind(), DataErrorKind::NotFound);
    assert_eq!(registry.remove_resource(&mut world, "dacapo:time").unwrap_err().kind(), DataErrorKind::UnknownType);
    world.send(Hit { victim: Entity::PLACEHOLDER, damage: 2 });
    assert_eq!(registry.get_events(&world, "hit")?, [(1, json!({ "victim": "placeholder", "damage": 2 }))]);
    Ok(())
}

#[test]
fn what_json_has_no_form_for_survives_it() -> Result {
    let (registry, mut world) = (game::registry(), World::new());
    let (one, other) = (world.spawn(()), world.spawn(()));
    let plan = Plan::Then(Box::new(Plan::Follow(other)), Box::new(Plan::Dig { depth: i128::MIN }));
    world.insert(one, Bag { seen: [((1, -2), 0.1 + 0.2), ((0, 0), f64::INFINITY)].into(), plan, ..Bag::default() })?;
    let text = registry.get(&world, one, "bag")?.to_string();
    registry.insert(&mut world, other, "bag", &parse_json(text)?)?;
    assert_eq!(world.get::<Bag>(one), world.get::<Bag>(other));
    Ok(())
}

#[test]
fn a_mistake_is_named_and_changes_nothing() {
    let (registry, mut world) = (game::registry(), World::new());
    let orc = world.spawn((Name::new("orc"), Health(1), Position::default(), Bag::default()));
    let before = registry.checksum(&mut world).unwrap();
    let mut patch = |name, fields| registry.patch(&mut world, orc, name, &fields).unwrap_err();
    says(patch("helth", json!(2)), &["no component is registered as `helth`; did you mean `health`?"]);
    says(patch("health", json!(-2)), &["health: expected u32, found -2", r#"entity "orc" (0v1)"#]);
    says(patch("bag", json!({ "item": {} })), &["bag has no field `item`", "did you mean `items`?"]);
    says(patch("bag", json!({ "plan": { "Follow": "orc" } })), &["bag.plan.Follow", "such as \"3v1\""]);
    says(patch("boss", json!({})), &["has no Boss"]);
    let cycle = registry.insert(&mut world, orc, "child_of", &json!("0v1")).unwrap_err();
    assert_eq!(cycle.kind(), DataErrorKind::Cycle);
    assert_eq!(dacapo::Error::from(cycle).downcast_ref::<DataError>().unwrap().kind(), DataErrorKind::Cycle);
    says(parse_json("{ \"x\": 1,\n  \"x\": 2 }").unwrap_err(), &["line 2, column 3", "repeated"]);
    assert_eq!(registry.checksum(&mut world).unwrap(), before);
}

#[test]
#[should_panic = "the name `health` is given to both Health and Boss"]
fn two_types_cannot_share_a_name() {
    Registry::new().component::<Health>("health").component::<Health>("health").component::<Boss>("health");
}

#[test]
#[should_panic = "Boss is registered as both `boss` and `chief`"]
fn one_type_cannot_have_two_names() {
    Registry::new().component::<Boss>("boss").component::<Boss>("chief");
}

#[test]
fn a_registry_can_be_shared_between_threads() {
    let registry = game::registry();
    let fingerprint = std::thread::scope(|scope| scope.spawn(|| registry.clone().fingerprint()).join().unwrap());
    assert_eq!(fingerprint, registry.fingerprint());
}
