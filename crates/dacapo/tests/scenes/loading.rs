//! What a scene means.

use super::*;

const FORMAT_1: &str = include_str!("format1.json");

fn dump_of(text: impl AsRef<[u8]>) -> String {
    let mut world = World::new();
    world.spawn_scene(&registry().parse_scene("test.json", text).unwrap()).unwrap();
    registry().dump(&world).unwrap()
}

#[test]
fn a_scene_of_format_1_opens() {
    let scene = registry().open_scene(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scenes/format1.json")).unwrap();
    assert_eq!((scene.len(), scene.prefabs().collect()), (8, vec!["heavy", "tank"]));
    let mut world = World::new();
    let spawned = world.spawn_scene(&scene).unwrap();
    let at = |path| spawned.find(path).unwrap();

    assert_eq!(world.get(at("tank0")), Some(&Transform { x: 100.5, y: 0.0 }));
    assert_eq!(world.get(at("tank0")), Some(&Turret { gun_power: 20, reload: 10, bullet: Some(at("bullet0")) }));
    assert_eq!(world.get(at("tänk1")), Some(&Turret { gun_power: 9, reload: 10, bullet: Some(at("tänk1/shell")) }));
    assert_eq!(world.get(at("tank0/flag")), Some(&Transform { x: 2.0, y: -8.0 }));
    assert_eq!(world.get(at("tank0/shell")), Some(&Chases(at("tank0"))));
    assert_eq!(world.get(at("bullet0")), Some(&Transform { x: f32::NEG_INFINITY, y: 0.0 }));
    let enabled = ["bullet0", "tank0/shell", "tänk1/shell"].map(|path| world.is_enabled::<Transform>(at(path)));
    assert_eq!(enabled, [false, false, true]);
    assert_eq!(children(&world, at("tänk1")), ["flag", "shell", "*"]);
    assert_eq!(
        world.get::<Squad>(at("#squad")).unwrap().members,
        [at("tank0/flag"), Entity::PLACEHOLDER, at("#squad")]
    );
    assert_eq!((world.resource(), world.resource()), (&Score(7), &Leader(at("#squad"))));
}

#[test]
fn the_way_an_editor_saved_a_scene_does_not_matter() {
    let windows = format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n"));
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    for bytes in [
        windows.clone().into_bytes(),
        FORMAT_1.replace('\n', "\r").into_bytes(),
        FORMAT_1.replace(' ', "\t").into_bytes(),
        utf16(&windows, u16::to_le_bytes),
        utf16(&windows, u16::to_be_bytes),
        utf16(FORMAT_1, u16::to_le_bytes),
        FORMAT_1.chars().map(|latin| latin as u8).collect(),
    ] {
        assert_eq!(dump_of(bytes), dump_of(FORMAT_1));
    }
}

#[test]
fn the_order_of_keys_does_not_matter() {
    let sorted = dacapo::data::parse_json(FORMAT_1).unwrap().to_string();
    assert!(sorted.starts_with("{\"entities\""));
    assert_eq!(dump_of(sorted), dump_of(FORMAT_1));
}

#[test]
fn prefabs_within_prefabs_give_one_instance_of_each_in_the_written_order() {
    let (world, spawned) = load(
        r#""prefabs": {
            "car": { "children": [{ "name": "front", "prefab": "axle" }, { "name": "back", "prefab": "axle" }] },
            "truck": { "extends": "car", "children": [{ "name": "spare", "prefab": "wheel" }] },
            "axle": { "children": [{ "name": "left", "prefab": "wheel" }, { "name": "right", "prefab": "wheel" }] },
            "wheel": { "children": [{ "name": "nut" }] }
        },
        "entities": [{ "name": "truck", "prefab": "truck" }]"#,
    );
    let names: Vec<_> = spawned.entities().iter().map(|&it| world.get::<Name>(it).unwrap().as_str()).collect();
    assert_eq!(names.join(" "), "truck front left nut right nut back left nut right nut spare nut");
    assert_eq!(world.len(), 13);
    assert_eq!(children(&world, spawned.entities()[0]), ["front", "back", "spare"]);
}

#[test]
fn a_prefab_may_leave_fields_for_its_instances_to_give() {
    let (world, spawned) = load(
        r#""prefabs": { "orc": { "components": { "health": { "most": 9 } } } },
        "entities": [{ "prefab": "orc", "components": { "health": { "now": 4 } } }]"#,
    );
    assert_eq!(world.get(spawned.entities()[0]), Some(&Health { now: 4, most: 9 }));
}

#[test]
fn a_reference_means_the_nearest_entity_of_that_name() {
    let (world, spawned) = load(
        r#""entities": [
            { "name": "a", "components": { "squad": { "members": ["x", "b/x", "deep", "a/b"] } },
              "children": [{ "name": "x" }, { "name": "y", "components": { "squad": { "members": ["x", "../x"] } } }] },
            { "name": "b", "components": { "chases": "a/y" }, "children": [{ "name": "x" }, { "name": "deep" }] },
            { "name": "x", "components": { "chases": "x" } },
            { "name": "a/b" }
        ]"#,
    );
    let [a, ax, ay, b, bx, deep, x, slashed] = spawned.entities().try_into().unwrap();
    assert_eq!(world.get::<Squad>(a).unwrap().members, [ax, bx, deep, slashed]);
    assert_eq!(world.get::<Squad>(ay).unwrap().members, [ax, ax]);
    assert_eq!((world.get(b), world.get(x)), (Some(&Chases(ay)), Some(&Chases(x))));
}

#[test]
fn references_are_followed_in_tagged_enums_and_may_be_left_to_a_default() {
    #[derive(Component, Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    #[serde(tag = "type")]
    enum Order {
        Guard { who: Entity, shifts: std::collections::BTreeMap<Entity, u8> },
    }

    let mut registry = registry();
    registry.component::<Order>("order").default_value(|| Leader(Entity::PLACEHOLDER));
    let text = r#"{ "version": 1, "resources": { "leader": {} }, "entities": [
        { "name": "a", "components": { "order": { "type": "Guard", "who": "b", "shifts": { "a": 2 } } } }, { "name": "b" }
    ] }"#;
    let mut world = World::new();
    let spawned = world.spawn_scene(&registry.parse_scene("test.json", text).unwrap()).unwrap();
    let [a, b] = spawned.entities().try_into().unwrap();
    assert_eq!(world.get(a), Some(&Order::Guard { who: b, shifts: [(a, 2)].into() }));
    assert_eq!(world.resource::<Leader>().0, Entity::PLACEHOLDER);

    let error = registry.parse_scene("test.json", text.replace("\"who\"", "\"wait\": 1, \"who\"")).unwrap_err();
    assert!(error.to_string().contains("order has no field `wait`"), "{error}");
}

#[test]
fn copies_of_a_scene_keep_to_themselves_and_unload_separately() {
    let scene = registry().parse_scene("test.json", FORMAT_1).unwrap();
    let mut world = World::new();
    let [first, second] = [(); 2].map(|()| world.spawn_scene(&scene).unwrap());
    let bullet_of = |world: &World, copy: &SpawnedScene| world.get::<Turret>(copy.find("tank0")?)?.bullet;
    assert_eq!(bullet_of(&world, &second), second.find("bullet0"));
    assert_ne!(bullet_of(&world, &first), bullet_of(&world, &second));

    world.despawn(first.find("bullet0").unwrap()).unwrap();
    let successor = world.spawn(());
    first.unload(&mut world);
    assert_eq!(world.len(), scene.len() + 1);
    assert!(world.contains(successor) && second.entities().iter().all(|&entity| world.contains(entity)));
}

#[test]
fn hooks_may_spawn_and_despawn_meanwhile_and_the_scenes_resources_end_up_as_written() {
    let mut world = World::new();
    world.on_add(|_: &Turret, hook| {
        hook.resource_mut::<Score>().0 += 1;
        let tank = hook.entity();
        hook.commands().despawn(tank);
        hook.commands().spawn(Name::new("wreck"));
    });
    world.spawn_scene(&registry().parse_scene("test.json", FORMAT_1).unwrap()).unwrap();
    let mut names: Vec<_> = world.entities().map(|entity| world.get::<Name>(entity).unwrap().as_str()).collect();
    names.sort_unstable();
    assert_eq!((names, world.resource()), (vec!["bullet0", "wreck", "wreck"], &Score(7)));
}

#[test]
fn a_spawned_scene_is_rewound_like_any_other_change() {
    let (mut world, mut history) = (World::new(), History::new(4));
    history.record(&mut world).unwrap();
    let scene = registry().parse_scene("test.json", FORMAT_1).unwrap();
    let before = world.spawn_scene(&scene).unwrap();
    history.rewind(&mut world, 0).unwrap();
    assert!(world.is_empty() && world.get_resource::<Score>().is_none());
    assert_eq!(world.spawn_scene(&scene).unwrap().entities(), before.entities());
}
