#![no_main]

#[path = "../../crates/dacapo/tests/scenes/types.rs"]
mod types;

use std::sync::LazyLock;

use dacapo::data::{DataErrorKind, Scene};
use dacapo::prelude::*;
use dacapo_fuzz::game::Bag;
use serde::{Deserialize, Serialize};

/// Serde buffers a tagged enum, which takes a path of its own through the reader.
#[derive(Component, Clone, Serialize, Deserialize)]
#[serde(tag = "type")]
enum Order {
    Rest,
    Guard { who: Entity, radius: f32 },
}

/// At version 2, and once called `gun`.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Cannon {
    force: u32,
}

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut registry = types::registry();
    registry.component::<Bag>("bag").component::<Order>("order").component::<Cannon>("cannon").dropped("smoke");
    registry.renamed_from::<Cannon>("gun").upgrade::<Cannon>(1, |cannon| {
        let fields = cannon.as_object_mut().ok_or("expected an object")?;
        if let Some(power) = fields.remove("power") {
            fields.insert("force".into(), power);
        }
        Ok(())
    });
    registry.migrate("stats", 1, |entity| {
        let stats = entity["stats"].take();
        entity["health"] = dacapo::data::json!({ "now": stats["hp"], "most": stats["hp"] });
        Ok(())
    });
    registry
});

/// The stated limit allows millions, which would only slow the search.
const MOST_ENTITIES: usize = 10_000;

fn dump_of(scene: &Scene) -> Option<String> {
    let mut world = World::new();
    let spawned = world.spawn_scene(scene).unwrap();
    assert_eq!(world.len(), scene.len());
    let dump = REGISTRY.dump(&world);
    spawned.unload(&mut world);
    assert!(world.is_empty());
    // A value may be read that is nested too deeply to be written.
    dump.map_err(|error| assert_eq!(error.kind(), DataErrorKind::Limit, "{error}")).ok()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let scene = match REGISTRY.parse_scene("fuzz.json", bytes) {
        Ok(scene) if scene.len() <= MOST_ENTITIES => scene,
        Ok(_) => return,
        Err(error) => return assert!(error.to_string().starts_with("fuzz.json:"), "{error}"),
    };
    for prefab in scene.prefabs().filter_map(|name| scene.prefab(name).ok()) {
        World::new().spawn_prefab_batch(&prefab, 2).unwrap();
    }
    let (mut linked, mut world) = (scene.clone().linked("fuzz"), World::new());
    world.spawn_scene(&linked).unwrap();
    assert_eq!(linked.reload(&mut world, scene.clone()).unwrap(), 0);
    if let Some(dump) = dump_of(&scene) {
        assert_eq!(dump_of(&REGISTRY.parse_scene("dump.json", &dump).unwrap()), Some(dump));
    }
});
