//! Saves that outlive the code.

use dacapo::data::{DataError, DataErrorKind, json};
use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

use crate::game::{self, Boss, Health, Hit, Poison, Position};
use crate::{reloaded, says};

/// A save with a `position` of (1, 2), a `health` of 5, a `poison` and one `hit`.
fn old_save() -> (Vec<u8>, Entity) {
    let mut world = World::new();
    let orc = world.spawn((Position { x: 1.0, y: 2.0 }, Health(5), Poison(Some(3))));
    let imp = world.spawn((Position::default(), Health(1), Boss));
    world.disable::<Position>(orc).and(world.disable::<Poison>(orc)).and(world.despawn(imp)).unwrap();
    world.spawn((Position::default(), Health(2), Boss));
    world.send(Hit { victim: orc, damage: 4 });
    Schedule::new().run(&mut world, 0.0).unwrap();
    (game::registry().save_bytes(&world).unwrap(), orc)
}

/// Loads the old save with a registry that drops whatever `setup` does not register.
fn load(setup: impl FnOnce(&mut Registry) -> &mut Registry) -> Result<(World, Entity, Registry), DataError> {
    let (mut registry, mut world, (save, orc)) = (Registry::new(), World::new(), old_save());
    setup(registry.dropped("position").dropped("health").dropped("poison").dropped("boss").dropped("hit"));
    registry.load_bytes(&mut world, &save).map(|()| (world, orc, registry))
}

#[test]
fn upgrades_run_in_a_chain_from_the_saved_version() {
    #[derive(Component, Clone, PartialEq, Debug, Serialize, Deserialize)]
    #[component(tracked)]
    struct Life {
        now: u32,
        most: u32,
    }
    let (mut world, orc, registry) = load(|registry| {
        registry.component::<Life>("life").renamed_from::<Life>("health");
        registry.upgrade::<Life>(1, |value| {
            *value = json!({ "now": value });
            Ok(())
        });
        registry.upgrade::<Life>(2, |value| {
            value["most"] = json!(2 * value["now"].as_u64().ok_or("no number")?);
            Ok(())
        })
    })
    .unwrap();
    assert_eq!(world.get(orc), Some(&Life { now: 5, most: 10 }));
    assert_eq!(reloaded(&registry, &world).get(orc), Some(&Life { now: 5, most: 10 }));
    assert_eq!(world.events::<Removed<Life>>().count(), 1);
    let look = |changed: Query<Entity, Changed<Life>>| assert_eq!(changed.iter().count(), 0);
    Schedule::new().with(look).run(&mut world, 0.0).unwrap();

    let mut older = Registry::new();
    older.component::<Life>("life");
    let error = older.load_bytes(&mut World::new(), &registry.save_bytes(&world).unwrap()).unwrap_err();
    assert_eq!(error.kind(), DataErrorKind::Version);
    says(error, &["life: the data has version 3"]);
    assert_ne!(older.fingerprint(), registry.fingerprint());
}

#[test]
fn events_are_upgraded_too_and_a_failed_upgrade_names_the_entity() {
    let (world, ..) = load(|registry| {
        registry.event::<Hit>("hit").upgrade::<Hit>(1, |value| {
            value["damage"] = json!(40);
            Ok(())
        })
    })
    .unwrap();
    assert!(world.events::<Hit>().map(|(_, hit)| hit.damage).eq([40]));
    let error = load(|registry| registry.component::<Health>("health").upgrade::<Health>(1, |_| Err("too low".into())));
    says(error.unwrap_err(), &["health: the upgrade from version 1 failed: too low (entity 0v1)"]);
}

#[test]
fn a_new_field_takes_its_default_and_the_after_load_function_runs() {
    #[derive(Component, Clone, PartialEq, Debug, Serialize, Deserialize)]
    struct Place {
        x: f64,
        y: f64,
        z: f64,
        #[serde(skip)]
        sum: f64,
    }
    fn place(registry: &mut Registry) -> &mut Registry {
        registry.component::<Place>("position").after_load(|it: &mut Place| it.sum = it.x + it.y + it.z)
    }
    says(load(place).unwrap_err(), &["position lacks the field `z`"]);
    let (world, orc, registry) =
        load(|registry| place(registry).default_value(|| Place { x: 0.0, y: 0.0, z: 7.0, sum: 0.0 })).unwrap();
    for world in [&reloaded(&registry, &world), &world] {
        assert_eq!(world.get(orc), Some(&Place { x: 1.0, y: 2.0, z: 7.0, sum: 10.0 }));
    }
}

#[test]
fn a_field_that_was_removed_or_renamed_is_never_lost_in_silence() {
    #[derive(Component, Clone, Debug, Serialize, Deserialize)]
    struct Flat {
        x: f32,
    }
    #[derive(Component, Clone, Debug, Serialize, Deserialize)]
    struct Turned {
        x: f32,
        #[serde(default)]
        z: f32,
    }
    #[derive(Component, Clone, Debug, Serialize, Deserialize)]
    struct Wrapped {
        #[serde(flatten)]
        flat: Flat,
    }
    says(load(|registry| registry.component::<Wrapped>("position")).unwrap_err(), &["no field `y`"]);
    says(load(|registry| registry.component::<Flat>("position")).unwrap_err(), &["no field `y`", "Registry::upgrade"]);
    says(load(|registry| registry.component::<Turned>("position")).unwrap_err(), &["no field `y`"]);
}

#[test]
fn an_unknown_type_is_an_error_unless_it_is_dropped() {
    let error = Registry::new().component::<Health>("healt").load_bytes(&mut World::new(), &old_save().0).unwrap_err();
    assert_eq!(error.kind(), DataErrorKind::UnknownType);
    says(error, &["no component is registered as `health`", "`dropped`"]);
    let (mut world, orc, _) = load(|registry| registry.component::<Position>("position")).unwrap();
    assert_eq!((world.len(), world.entity(orc).unwrap().components().len()), (2, 1));
    assert_eq!(world.query::<&Position>().iter().count(), 1);
}

#[test]
fn a_type_can_change_how_it_is_stored() {
    #[derive(Component, Clone, PartialEq, Debug, Serialize, Deserialize)]
    #[component(sparse, tracked)]
    struct Place {
        x: f32,
        y: f32,
    }
    #[derive(Component, Clone, PartialEq, Debug, Serialize, Deserialize)]
    struct Venom(Option<u8>);
    #[derive(Component, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[component(indexed)]
    struct Level(u32);
    let (mut world, orc, _) =
        load(|it| it.component::<Place>("position").component::<Venom>("poison").component::<Level>("health")).unwrap();
    assert_eq!((world.get(orc), world.get(orc)), (Some(&Place { x: 1.0, y: 2.0 }), Some(&Venom(Some(3)))));
    assert!(!world.is_enabled::<Place>(orc) && !world.is_enabled::<Venom>(orc));
    assert!(world.find(&Level(5)).eq([orc]));
    let look = |added: Query<Entity, Added<Place>>| assert_eq!(added.iter().count(), 1);
    Schedule::new().with(look).run(&mut world, 0.0).unwrap();
}

#[test]
fn systems_can_be_added_removed_and_reordered() {
    #[derive(Resource, Default)]
    #[resource(transient)]
    struct Heard(Vec<(&'static str, u32)>);
    fn listener(name: &'static str) -> impl Fn(EventReader<Hit>, ResMut<Heard>) {
        move |mut hits, mut heard| heard.0.extend(hits.read().map(|hit| (name, hit.damage)))
    }
    let schedule =
        |names: [&'static str; 2]| names.iter().fold(Schedule::new(), |all, it| all.with(listener(it).named(it)));
    let (registry, mut world) = (game::registry(), World::new());
    let play = |world: &mut World, names, damage| {
        world.insert_resource(Heard::default());
        world.send(Hit { victim: Entity::PLACEHOLDER, damage });
        schedule(names).run(world, 0.0).unwrap();
    };
    play(&mut world, ["kept", "gone"], 1);
    let mut world = reloaded(&registry, &world);
    play(&mut world, ["new", "kept"], 2);
    assert_eq!(world.resource::<Heard>().0, [("new", 2), ("kept", 2)]);
}
