//! What a run-time system may reach, and how the schedule counts it.

use dacapo::dynamic::{Dynamic, DynamicAccess, DynamicQuery, Fields, Occasion, Schema, Type, Value};
use dacapo::prelude::*;
use dacapo::{App, On};
use serde::{Deserialize, Serialize};

use crate::says;

#[derive(Component, Clone, Default, Serialize, Deserialize, Fields)]
struct Heat(f32);

fn registry() -> Registry {
    let text =
        r#"{ "components": { "mana": { "type": "f32", "tracked": true } }, "events": { "spell": { "type": "u8" } } }"#;
    let mut registry = crate::defined(text).unwrap();
    registry.component::<Heat>("heat").show_fields::<Heat>();
    registry
}

#[test]
fn a_system_reaches_only_what_it_declared() -> Result {
    let (registry, mut world) = (registry(), World::new());
    let (heat, mana, spell) =
        (registry.component_type("heat")?, registry.component_type("mana")?, registry.event_type("spell")?);
    let (field, fire) = (heat.field::<f32>("")?, world.spawn(Heat(1.0)));
    let (hot, changed) = (DynamicQuery::new().with(&heat)?, DynamicQuery::new().changed(&mana)?);
    says(DynamicQuery::new().changed(&heat).unwrap_err(), &["heat: it is not tracked"]);
    says(DynamicQuery::new().with(&spell).unwrap_err(), &["not registered as a component"]);

    let (read, query) = (field.clone(), hot.clone());
    let blind = DynamicAccess::new().system("blind", move |mut world: Dynamic| {
        says(world.get(fire, &read).unwrap_err(), &["has not declared that it reads Heat"]);
        says(world.for_each(&query, |row| row.get(&read).map(drop)).unwrap_err(), &["reads Heat"]);
        says(world.entities(&changed).unwrap_err(), &["changes to mana", "DynamicAccess::query"]);
        says(world.read(&spell).unwrap_err(), &["reads spell"]);
        says(world.send(&spell, &1.into()).unwrap_err(), &["writes spell"]);
    });
    let reader = DynamicAccess::new().reads(&heat).system("reader", move |mut world: Dynamic| {
        says(world.set(fire, &field, 2.0).unwrap_err(), &["writes Heat"]);
        world.for_each(&hot, |mut row| row.set(&field, 2.0))
    });
    let error = Schedule::new().with(blind).with(reader).run(&mut world, 0.1).unwrap_err();
    says(error, &["system `reader` failed: it has not declared that it writes Heat"]);
    assert_eq!(world.require::<Heat>(fire)?.0, 1.0);
    Ok(())
}

#[test]
fn declared_access_conflicts_as_typed_access_does() -> Result {
    let registry = registry();
    let (heat, mana) = (registry.component_type("heat")?, registry.component_type("mana")?);
    let writer = |name, of| DynamicAccess::new().writes(of).system(name, |_: Dynamic| {});
    let typed = (|_: Query<&Heat>| {}).named("typed");
    let plan = Schedule::new().with(typed).with(writer("mana", &mana)).with(writer("heat", &heat)).to_string();
    says(plan, &["1. typed | mana\n", "2. heat"]);

    let both = DynamicAccess::new().writes(&heat).system("both", |_: Dynamic, _: Query<&Heat>| {});
    says(
        Schedule::new().with(both).run(&mut World::new(), 0.1).unwrap_err(),
        &["`both` reads Heat in one query and writes"],
    );
    let twice = DynamicAccess::new().writes(&heat).system("twice", |_: Dynamic, _: Dynamic| {});
    says(Schedule::new().with(twice).run(&mut World::new(), 0.1).unwrap_err(), &["takes `Dynamic` twice"]);
    Ok(())
}

#[test]
fn a_tracked_schema_sends_its_removals_to_a_system_that_ran_late() -> Result {
    let (registry, mut world) = (registry(), World::new());
    let (mana, removed) = (registry.component_type("mana")?, registry.event_type("removed:mana")?);
    let mage = world.spawn_dynamic([(&mana, &1.into())])?;
    let mourn =
        DynamicAccess::new().reads(&removed).system("mourn", move |mut world: Dynamic, mut commands: Commands| {
            world
                .read(&removed)
                .map(|lost| lost.into_iter().for_each(|lost| _ = commands.spawn(Name::new(format!("{lost:?}")))))
        });
    let schedule = Schedule::new().with(mourn.run_if(|time: Res<Time>| time.tick() > 2));
    world.despawn(mage)?;
    (0..4).try_for_each(|_| schedule.run(&mut world, 0.01))?;
    assert!(world.len() == 1 && world.named(&format!("{:?}", Value::Entity(mage))).is_some());
    Ok(())
}

#[test]
fn an_apps_resource_starts_as_its_default_in_a_new_world_and_in_an_older_save() -> Result {
    let old = App::new().build()?;
    let luck = Schema::resource("luck", Type::I32).default_value(7.into());
    let game = App::new().define(&luck)?.build()?;
    let mut world = game.new_world();
    assert_eq!(game.registry().get_resource(&world, "luck")?, 7);
    game.registry().load_bytes(&mut world, &old.registry().save_bytes(&old.new_world())?)?;
    assert_eq!(game.registry().get_resource(&world, "luck")?, 7);
    Ok(())
}

#[test]
fn an_observer_of_a_schema_sees_the_old_value_and_can_change_an_event() -> Result {
    let (registry, mut world) = (registry(), World::new());
    let (mana, spell) = (registry.component_type("mana")?, registry.event_type("spell")?);
    let (access, field) = (DynamicAccess::new().writes(&mana), mana.field::<f32>("")?);
    let amount = field.clone();
    let add = move |on: On<Value>, mut world: Dynamic| {
        let more = match *on {
            Value::Float(old) => old as f32,
            Value::Integer(spell) => spell as f32,
            _ => 1000.0,
        };
        world.set(on.entity(), &amount, world.get(on.entity(), &amount)? + more)
    };
    world.observe(access.observer("stack", Occasion::Replace, &mana, add.clone())?)?;
    world.observe(access.observer("boost", Occasion::Trigger, &spell, |mut on: On<Value>| *on = 50.into())?)?;
    world.observe(access.observer("gain", Occasion::Trigger, &spell, add.clone())?)?;
    says(access.observer("wrong", Occasion::Add, &spell, add).unwrap_err(), &["not registered as a component"]);

    let mage = world.spawn_dynamic([(&mana, &1.into())])?;
    world.insert_dynamic(mage, [(&mana, &2.into())])?;
    world.run(|mut commands: Commands| commands.trigger_dynamic(Some(mage), &spell, &7.into()))?;
    assert_eq!(world.field(mage, &field), Some(53.0));
    Ok(())
}
