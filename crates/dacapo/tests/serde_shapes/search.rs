//! Takes every shape down every path that writes a value and reads it again.

use std::fmt::Debug;

use dacapo::data::{DataError, DeltaSender, Replica, json};
use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

use crate::shapes::{CHOICE, ENTITIES, LEAVES, Sample, Shape, WRAPPERS};

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
struct Holder {
    shape: Shape,
    count: u8,
    added: u8,
}

/// The same in an older program.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Older {
    shape: Shape,
    count: u8,
}

fn holder(second: bool) -> Holder {
    Holder { shape: Shape::sample(second), count: 1, added: 5 }
}

fn world_of(second: bool) -> (World, Entity) {
    let mut world = World::new();
    ENTITIES.set([(); 2].map(|()| world.spawn(())));
    let entity = world.spawn(holder(second));
    (world, entity)
}

/// Its default is the first or the second sample.
fn registry(default: Option<bool>) -> Registry {
    let mut registry = Registry::new();
    registry.component::<Holder>("holder");
    match default {
        Some(false) => registry.default_value(|| holder(false)).clone(),
        Some(true) => registry.default_value(|| holder(true)).clone(),
        None => registry,
    }
}

fn text(value: impl Debug) -> String {
    format!("{value:?}")
}

/// Returns whether the value could be saved, and adds what went wrong to `faults`.
fn try_sample(second: bool, faults: &mut Vec<String>) -> bool {
    let ((world, entity), plain) = (world_of(second), registry(None));
    let (value, expected) = (holder(second), text(Some(holder(second))));
    let mut check = |path: &str, read: Result<World, DataError>| match read.map(|it| text(it.get::<Holder>(entity))) {
        Ok(found) if found == expected => {}
        other => faults.push(format!("{path}: {expected} came back as {other:?}")),
    };
    let load = |registry: &Registry, bytes: &[u8]| {
        let mut world = World::new();
        registry.load_bytes(&mut world, bytes).map(|()| world)
    };
    let spawn = |registry: &Registry, text: &str| {
        let mut world = World::new();
        world.spawn_scene(&registry.parse_scene("dump.json", text)?)?;
        Ok(world)
    };
    let upgraded = plain.clone().upgrade::<Holder>(1, |_| Ok(())).clone();

    // What serde_json gives back must be saved, and what is saved must go everywhere else.
    let by_json = serde_json::to_string(&value).and_then(|json| serde_json::from_str::<Holder>(&json));
    let save = plain.save_bytes(&world);
    let saved = save.is_ok();
    if saved || text(by_json.ok()) == expected {
        check(
            "save",
            save.and_then(|bytes| load(&upgraded, &bytes).map(|it| (it, bytes))).and_then(|(later, bytes)| {
                let direct = load(&plain, &bytes)?;
                Ok(if text(later.get::<Holder>(entity)) == expected { direct } else { later })
            }),
        );
    }
    if saved {
        let (mut earlier, _) = world_of(second);
        let Holder { shape, count, .. } = earlier.remove(entity).unwrap();
        earlier.insert(entity, Older { shape, count }).unwrap();
        let older = Registry::new().component::<Older>("holder").save_bytes(&earlier);
        // The newer program's default is the other sample, none of which may show but for the new field.
        let newer = registry(Some(!second));
        if plain.save_bytes(&world_of(!second).0).is_ok() {
            check("new field", older.and_then(|bytes| load(&newer, &bytes)));
        }
    }
    for default in [None, Some(!second)] {
        let registry = registry(default);
        let writable = saved && registry.save_bytes(&world_of(!second).0).is_ok();
        match registry.dump(&world) {
            Ok(dump) => {
                check("dump", spawn(&registry, &dump));
                check("upgraded dump", spawn(registry.clone().upgrade::<Holder>(1, |_| Ok(())), &dump));
            }
            Err(error) if writable => check("dump", Err(error)),
            Err(_) => {}
        }
    }
    let (mut patched, _) = world_of(second);
    patched.get_mut::<Holder>(entity).unwrap().count = 0;
    match plain.patch(&mut patched, entity, "holder", &json!({ "count": 1 })) {
        // Here the second variant fits any object, and takes what the first one's unit structs are written as.
        Err(_) if !saved || CHOICE.get() == ["Untagged", "Optional", "Units"] => {}
        outcome => check("patch", outcome.map(|()| patched)),
    }

    // The receiver has the other sample if that can be sent, and then only the change must arrive.
    let (mut server, mut sender) = (world_of(!second).0, DeltaSender::new(&plain));
    let (mut client, mut replica) = (World::new(), Replica::new());
    let mut send = |server: &mut World| {
        let now = server.snapshot().unwrap();
        let bytes = sender.delta(server, &now).ok()?;
        let applied = replica.apply(&plain, &mut client, &bytes);
        sender.acknowledge(replica.receipt());
        Some(applied)
    };
    send(&mut server);
    server.insert(entity, value).unwrap();
    match send(&mut server) {
        Some(applied) => check("delta", applied.map(|_| client)),
        None => faults.extend(saved.then(|| format!("delta: {expected} was refused"))),
    }

    for (other, same) in [(second, true), (!second, false)] {
        if plain.diff(&world, &world_of(other).0).is_ok_and(|diff| diff.is_empty() != same) {
            faults.push(format!("diff: {expected} against {:?}", holder(other)));
        }
    }
    saved
}

/// Takes every other outer wrapper. Each two of the three parts meet, and with `DACAPO_ALL_SHAPES` each three do.
fn search(first: usize) {
    let (mut faults, mut tried, mut saved) = (Vec::new(), 0, 0);
    let step = if std::env::var_os("DACAPO_ALL_SHAPES").is_some() { 1 } else { 5 };
    for (number, outer) in WRAPPERS.iter().enumerate().skip(first).step_by(2) {
        let pairs = WRAPPERS.iter().flat_map(|inner| LEAVES.iter().map(move |leaf| (inner, leaf)));
        for (inner, leaf) in pairs.skip(number % step).step_by(step) {
            CHOICE.set([outer, inner, leaf]);
            for second in [false, true] {
                (tried, saved) = (tried + 1, saved + usize::from(try_sample(second, &mut faults)));
            }
        }
    }
    let shown: Vec<_> = faults.iter().step_by(faults.len() / 20 + 1).map(String::as_str).collect();
    assert!(faults.is_empty(), "{} faults, such as:\n{}", faults.len(), shown.join("\n"));
    assert!(tried * 3 / 4 < saved && saved < tried, "{saved} of {tried} were saved");
}

#[test]
fn half_of_the_shapes_come_back_equal_or_are_refused_when_written() {
    search(0);
}

#[test]
fn the_other_half_do_too() {
    search(1);
}
