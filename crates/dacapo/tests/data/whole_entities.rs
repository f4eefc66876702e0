//! Migrations that see all of an entity's components, and saves that need a mod.

use dacapo::data::{DataErrorKind, DeltaSender, Recorder, Replay, Replica, Value, json};
use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

macro_rules! components {
    ($($item:item)*) => {$(#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)] $item)*};
}

components! {
    // The old program's.
    struct Stats { hp: u8, max_hp: u8, armor: u8 }
    #[component(sparse)]
    struct Haste(u8);
    #[component(tracked)]
    struct OldUnit { rank: u8, speed: u8 }
    // Both programs'.
    #[component(tracked)]
    struct Place(u8);
    // The new program's.
    #[derive(Default)]
    struct Health { now: u8, max: u8 }
    struct Armor(u8);
    #[component(tracked)]
    struct Unit { rank: u8 }
    #[component(sparse)]
    struct Legs { speed: u8 }
}

fn old_program() -> Registry {
    let mut registry = Registry::new();
    registry.component::<Stats>("stats").component::<Haste>("haste").component::<OldUnit>("unit");
    registry.component::<Place>("place").clone()
}

/// `stats` was split, `unit.speed` moved to `legs`, and `haste` was merged into that.
fn new_program() -> Registry {
    let mut registry = Registry::new();
    registry.component::<Health>("health").component::<Armor>("armor").component::<Place>("place");
    registry.component::<Unit>("unit").component::<Legs>("legs");
    registry.migrate("stats", 1, |entity| {
        let stats = entity["stats"].take();
        entity["health"] = json!({ "now": stats["hp"], "max": stats["max_hp"] });
        entity["armor"] = json!(stats["armor"]);
        Ok(())
    });
    registry.migrate("unit", 1, |entity| {
        let speed = entity["unit"].as_object_mut().ok_or("it is not an object")?.remove("speed");
        entity["legs"] = speed.map_or(Value::Null, |speed| json!({ "speed": speed }));
        Ok(())
    });
    registry.migrate("haste", 1, |entity| {
        if let (Some(speed), Some(haste)) = (entity["legs"]["speed"].as_u64(), entity["haste"].as_u64()) {
            entity["legs"]["speed"] = json!(speed + haste);
        }
        Ok(())
    });
    registry
}

/// The same random world, as the old and as the new program would have made it.
fn worlds(seed: u64) -> [World; 2] {
    let (mut rng, [mut old, mut new]) = (fastrand::Rng::with_seed(seed), [World::new(), World::new()]);
    for number in 0..rng.u8(1..100) {
        let entity = old.spawn(Place(number));
        new.spawn(Place(number));
        if rng.bool() {
            old.insert(entity, Stats { hp: number, max_hp: 100, armor: 2 }).unwrap();
            new.insert(entity, (Health { now: number, max: 100 }, Armor(2))).unwrap();
            if rng.bool() {
                old.disable::<Stats>(entity).unwrap();
                new.disable::<Health>(entity).and_then(|()| new.disable::<Armor>(entity)).unwrap();
            }
        }
        let haste = rng.u8(..3);
        if haste > 0 {
            old.insert(entity, Haste(haste)).unwrap();
        }
        if rng.bool() {
            old.insert(entity, OldUnit { rank: number, speed: 4 }).unwrap();
            new.insert(entity, (Unit { rank: number }, Legs { speed: 4 + haste })).unwrap();
        }
        let (parent, ticks) = (old.entities().min().filter(|&first| first != entity && rng.bool()), rng.u8(..10) == 0);
        for world in [&mut old, &mut new] {
            parent.into_iter().for_each(|parent| world.insert(entity, ChildOf(parent)).unwrap());
            if ticks {
                Schedule::new().run(world, 0.1).unwrap();
            }
        }
    }
    [old, new]
}

/// The differences, but for the order of tables, which follows from how a world was built.
fn differences(one: &World, other: &World) -> Vec<String> {
    let diff = new_program().diff(one, other).unwrap();
    diff.differences().iter().filter(|it| it.type_name() != "dacapo:order").map(ToString::to_string).collect()
}

#[test]
fn components_are_split_merged_and_moved_and_all_else_stays() {
    for seed in 0..30 {
        let ([mut old, new], mut loaded) = (worlds(seed), World::new());
        new_program().load_bytes(&mut loaded, &old_program().save_bytes(&old).unwrap()).unwrap();
        assert_eq!(differences(&loaded, &new), [""; 0], "seed {seed}");
        let order = |world: &mut World| Vec::from_iter(world.query::<&Place>().iter().map(|place| place.0));
        assert_eq!(order(&mut loaded), order(&mut old), "seed {seed}");

        // What the new program writes is not migrated again.
        let mut again = World::new();
        new_program().load_bytes(&mut again, &new_program().save_bytes(&loaded).unwrap()).unwrap();
        assert!(new_program().diff(&again, &loaded).unwrap().is_empty());
    }
}

#[test]
fn dumps_and_replays_are_migrated_as_saves_are() {
    let ([mut old, new], registry) = (worlds(5), new_program());
    let (dump, mut spawned) = (old_program().dump(&old).unwrap(), World::new());
    spawned.spawn_scene(&registry.parse_scene("old.json", dump).unwrap()).unwrap();
    assert_eq!(registry.dump(&spawned).unwrap(), registry.dump(&new).unwrap());

    let replay = Recorder::new::<()>(&old_program(), &mut old).unwrap().to_bytes().unwrap();
    Replay::from_bytes::<()>(&replay).unwrap().start(&registry, &mut spawned).unwrap();
    assert_eq!(differences(&spawned, &new), [""; 0]);
}

#[test]
fn an_old_mod_patches_a_new_game_and_the_reverse() {
    let file = |key: &str, version: u32, components: Value| {
        let types = json!({ "components": { "unit": version } });
        (
            format!("{key}.json"),
            json!({ "version": 1, "types": types, key: { "orc": { "components": components } } }).to_string(),
        )
    };
    let old = json!({ "stats": { "hp": 5, "max_hp": 9, "armor": 1 }, "unit": { "rank": 1, "speed": 2 } });
    let new = json!({ "health": { "now": 5, "max": 9 }, "armor": 1, "unit": { "rank": 1 }, "legs": { "speed": 2 } });
    let expected =
        json!({ "health": { "now": 7, "max": 9 }, "armor": 1, "unit": { "rank": 1 }, "legs": { "speed": 3 } });
    for files in [
        [file("prefabs", 2, new), file("patches", 1, json!({ "stats": { "hp": 7 }, "unit": { "speed": 3 } }))],
        [file("prefabs", 1, old), file("patches", 2, json!({ "health": { "now": 7 }, "legs": { "speed": 3 } }))],
    ] {
        let orc = new_program().parse_scene_layers(files).unwrap().prefab("orc").unwrap();
        assert_eq!(orc.components(".").unwrap(), expected);
    }
}

#[test]
fn upgrades_run_before_and_after_a_migration_and_dropped_types_are_seen() {
    let (mut old, mut registry) = (World::new(), Registry::new());
    let orc = old.spawn((OldUnit { rank: 1, speed: 0 }, Haste(10)));
    let scale = |by: u64| {
        move |unit: &mut Value| {
            *unit = json!({ "rank": unit["rank"].as_u64().map(|rank| rank * by) });
            Ok(())
        }
    };
    registry.component::<Unit>("soldier").renamed_from::<Unit>("unit").dropped("haste").upgrade::<Unit>(1, scale(2));
    registry.migrate("soldier", 2, |entity| {
        entity["soldier"]["rank"] =
            json!(entity["soldier"]["rank"].as_u64().unwrap() + entity["haste"].as_u64().unwrap());
        Ok(())
    });
    let mut world = World::new();
    registry.upgrade::<Unit>(3, scale(3)).load_bytes(&mut world, &old_program().save_bytes(&old).unwrap()).unwrap();
    assert_eq!(world.get(orc), Some(&Unit { rank: 36 }));
}

#[test]
fn a_migration_that_fails_names_the_entity_and_changes_nothing() {
    let (mut old, mut world) = (World::new(), World::new());
    old.spawn(Place(0));
    old.spawn(Stats { hp: 1, max_hp: 2, armor: 3 });
    let (save, kept) = (old_program().save_bytes(&old).unwrap(), world.spawn(Place(7)));
    let failed = "stats: the migration from version 1 failed:";
    for (from, written, message) in [
        (1, json!(3), format!("{failed} it must leave an object of components (entity 1v1)")),
        (
            1,
            json!({ "armour": 1 }),
            format!("{failed} no component is registered as `armour`; did you mean `armor`? (entity 1v1)"),
        ),
        (1, json!({ "armor": -1 }), "armor: expected u8, found -1 (entity 1v1)".into()),
        (2, json!({}), "stats: the data has version 1, and no migration starts from that (entity 1v1)".into()),
    ] {
        let mut registry = Registry::new();
        registry.component::<Armor>("armor").component::<Place>("place").migrate("stats", from, move |entity| {
            entity.clone_from(&written);
            Ok(())
        });
        assert_eq!(registry.load_bytes(&mut world, &save).unwrap_err().to_string(), message);
        assert_eq!((world.len(), world.get(kept)), (1, Some(&Place(7))));
    }
}

#[test]
fn a_delta_cannot_be_migrated_and_says_so() {
    let mut old = World::new();
    old.spawn(OldUnit { rank: 1, speed: 2 });
    let now = old.snapshot().unwrap();
    let delta = DeltaSender::new(&old_program()).delta(&old, &now).unwrap();
    let error = Replica::new().apply(&new_program(), &mut World::new(), &delta).unwrap_err();
    assert!(error.kind() == DataErrorKind::Version && error.to_string().contains("needs a whole entity"), "{error}");
}

#[test]
fn a_damaged_save_is_refused_or_loaded_on_its_way_through_migrations() {
    let (registry, save) = (new_program(), old_program().save_bytes(&worlds(2)[0]).unwrap());
    let (mut rng, mut refused) = (fastrand::Rng::with_seed(0), 0);
    for _ in 0..200 {
        let mut bytes = save.clone();
        bytes[rng.usize(12..save.len() - 8)] = rng.u8(..);
        dacapo::__private::reseal(&mut bytes);
        let mut world = World::new();
        match registry.load_bytes(&mut world, &bytes) {
            Ok(()) => _ = registry.save_bytes(&world).unwrap(),
            Err(_) => refused += usize::from(world.is_empty()),
        }
    }
    assert!(refused > 50, "{refused}");
}

#[test]
fn a_save_names_the_mods_that_it_needs_and_loads_without_them_on_request() {
    #[derive(Resource, Event, Clone, Serialize, Deserialize)]
    struct Season(u8);

    let game = Registry::new().component::<Armor>("armor").clone();
    let mut modded = game.clone();
    modded.component::<Place>("plague/spot").resource::<Season>("weather/season").event::<Season>("weather/storm");
    let mut world = World::new();
    let orc = world.spawn((Armor(1), Place(2)));
    world.insert_resource(Season(1));
    world.send(Season(2));
    let save = modded.save_bytes(&world).unwrap();

    let (mut registry, mut loaded) = (game.clone(), World::new());
    let error = registry.load_bytes(&mut loaded, &save).unwrap_err();
    assert_eq!(
        (error.kind(), error.missing_mods()),
        (DataErrorKind::UnknownType, &["plague".into(), "weather".into()][..])
    );
    assert!(error.to_string().contains("`plague` (for `plague/spot`), `weather` (for `weather/season`)"), "{error}");
    assert_eq!(registry.dropped_mod("plague").load_bytes(&mut loaded, &save).unwrap_err().missing_mods(), ["weather"]);
    registry.dropped_mod("weather").load_bytes(&mut loaded, &save).unwrap();
    assert_eq!((loaded.get(orc), loaded.get::<Place>(orc)), (Some(&Armor(1)), None));

    // A mod that is there, and has lost a type, is not missing.
    let error = game.clone().component::<Legs>("plague/legs").load_bytes(&mut loaded, &save).unwrap_err();
    assert!(error.missing_mods().is_empty() && error.to_string().contains("`plague/spot`"), "{error}");
}
