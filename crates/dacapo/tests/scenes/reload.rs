//! Applying a changed scene to a running world.

use std::collections::BTreeMap;

use dacapo::__private::ReloadLock;
use dacapo::data::{DataErrorKind, Origin, Value, json};
use serde::{Deserialize, Serialize};

use super::*;

#[derive(Component, Resource, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Tuning {
    range: (u8, u8),
    prices: BTreeMap<String, u8>,
    route: Vec<u8>,
    stance: Stance,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Stance {
    #[default]
    Idle,
    Guard {
        radius: u8,
        patience: u8,
    },
}

fn linked_registry() -> Registry {
    registry().component::<Origin>("origin").component::<Tuning>("tuning").resource::<Tuning>("tuning").clone()
}

fn read(mut scene: Value) -> Scene {
    scene["version"] = 1.into();
    linked_registry().parse_scene("test.json", scene.to_string()).unwrap()
}

/// A linked scene of one prefab, and a world with two instances of it.
fn two_of(prefab: Value) -> (Scene, World, [Entity; 2]) {
    let (scene, mut world) = (read(json!({ "prefabs": { "tank": prefab } })).linked("units"), World::new());
    let tanks = world.spawn_prefab_batch(&scene.prefab("tank").unwrap(), 2).unwrap();
    (scene, world, [tanks[0], tanks[1]])
}

fn reload(scene: &mut Scene, world: &mut World, prefab: Value) -> usize {
    scene.reload(world, read(json!({ "prefabs": { "tank": prefab } }))).unwrap()
}

#[test]
fn a_field_that_still_equals_the_old_prefabs_follows_and_the_others_stay() {
    let tank = |most: u32| json!({ "components": { "health": { "now": most, "most": most }, "turret": {} } });
    let (mut scene, mut world, [fresh, hurt]) = two_of(tank(10));
    let unlinked = world.spawn_prefab(&read(json!({ "prefabs": { "tank": tank(10) } })).prefab("tank").unwrap(), ());
    let foreign = read(json!({ "prefabs": { "tank": tank(10) } })).linked("others").prefab("tank").unwrap();
    let others = [unlinked.unwrap(), world.spawn_prefab(&foreign, ()).unwrap()];
    world.get_mut::<Health>(hurt).unwrap().now = 4;
    assert_eq!(reload(&mut scene, &mut world, tank(20)), 2);
    assert_eq!(reload(&mut scene, &mut world, tank(20)), 0);
    assert_eq!(reload(&mut scene, &mut world, tank(30)), 2);
    let health = |entity| world.get::<Health>(entity).map(|health| (health.now, health.most)).unwrap();
    assert_eq!([fresh, hurt, others[0], others[1]].map(health), [(30, 30), (4, 30), (10, 10), (10, 10)]);
    assert!(world.get::<Origin>(others[0]).is_none());
    assert_eq!(
        world.get::<Origin>(hurt).map(|origin| (origin.scene(), origin.prefab())),
        Some(("units", Some("tank")))
    );
    assert_eq!(scene.prefab("tank").unwrap().get(), Some(&Health { now: 30, most: 30 }));
}

#[test]
fn tuples_maps_and_variants_follow_part_by_part_and_lists_whole() {
    let old = json!({ "range": [1, 2], "prices": { "a": 1, "b": 1, "c": 1, "d": 1 }, "route": [1, 2],
        "stance": { "Guard": { "radius": 1, "patience": 1 } } });
    let new = json!({ "range": [3, 4], "prices": { "a": 2, "b": 2, "e": 2 }, "route": [3, 4],
        "stance": { "Guard": { "radius": 2, "patience": 2 } } });
    let own = json!({ "range": [9, 2], "prices": { "a": 9, "b": 1, "c": 1, "d": 9, "f": 9 }, "route": [9, 2],
        "stance": { "Guard": { "radius": 9, "patience": 1 } } });
    let expected = json!({ "range": [9, 4], "prices": { "a": 9, "b": 2, "d": 9, "e": 2, "f": 9 }, "route": [9, 2],
        "stance": { "Guard": { "radius": 9, "patience": 2 } } });
    let scene = |tuning: &Value| {
        read(json!({ "entities": [{ "components": { "tuning": tuning } }], "resources": { "tuning": tuning } }))
    };
    let (registry, mut level, mut world) = (linked_registry(), scene(&old).linked("level"), World::new());
    let [guard, idler] = [(); 2].map(|()| world.spawn_scene(&level).unwrap().entities()[0]);
    registry.insert(&mut world, guard, "tuning", &own).unwrap();
    registry.insert_resource(&mut world, "tuning", &own).unwrap();
    world.get_mut::<Tuning>(idler).unwrap().stance = Stance::Idle;
    assert_eq!(level.reload(&mut world, scene(&new)).unwrap(), 3);
    assert_eq!(registry.get(&world, guard, "tuning").unwrap(), expected);
    assert_eq!(registry.get_resource(&world, "tuning").unwrap(), expected);
    assert_eq!(world.get::<Tuning>(idler).map(|it| (&it.stance, &*it.route)), Some((&Stance::Idle, &[3, 4][..])));
}

#[test]
fn components_come_and_go_but_not_against_what_the_game_did() {
    let (mut scene, mut world, [plain, changed]) =
        two_of(json!({ "name": "old", "components": { "transform": {}, "turret": {}, "squad": {} } }));
    world.remove::<Turret>(changed).unwrap();
    world.insert(changed, (Key("own".into()), Name::new("renamed"))).unwrap();
    let components = json!({ "turret": { "reload": 1 }, "key": "new", "squad": {} });
    reload(&mut scene, &mut world, json!({ "name": "new", "components": components, "disabled": ["squad"] }));
    let whole = |entity| {
        let mut whole = linked_registry().get_entity(&world, entity).unwrap();
        let components = whole["components"].take();
        json!([
            whole["name"],
            whole["disabled"],
            components["key"],
            components["turret"]["reload"],
            components["transform"]
        ])
    };
    assert_eq!(whole(plain), json!(["new", ["squad"], "new", 1, null]));
    assert_eq!(whole(changed), json!(["renamed", ["squad"], "own", null, null]));
}

#[test]
fn children_come_and_go_and_references_stay_within_their_instance() {
    let tank = |bullet: &str, children: Value| json!({ "components": { "turret": { "bullet": bullet } }, "children": children });
    let (mut scene, mut world, tanks) =
        two_of(tank("shell", json!([{ "name": "shell" }, { "name": "flag" }, { "name": "horn" }])));
    let horn = world.relations::<ChildOf>().sources(tanks[1]).last().unwrap();
    world.despawn(horn).unwrap();
    let rocket = json!({ "name": "rocket", "components": { "chases": "../flag" } });
    let flag = json!({ "name": "flag", "components": { "transform": { "x": 3 } } });
    reload(&mut scene, &mut world, tank("rocket", json!([rocket, flag, { "name": "horn", "children": [{}] }])));
    assert_eq!(tanks.map(|tank| children(&world, tank)), [vec!["flag", "horn", "rocket"], vec!["flag", "rocket"]]);
    for tank in tanks {
        let all = Vec::from_iter(world.relations::<ChildOf>().sources(tank));
        let (flag, rocket) = (all[0], all[all.len() - 1]);
        assert_eq!(world.get::<Turret>(tank).unwrap().bullet, Some(rocket));
        assert_eq!((world.get(rocket), world.get(flag)), (Some(&Chases(flag)), Some(&Transform { x: 3.0, y: 0.0 })));
    }
    assert_eq!(world.len(), 8);
    reload(&mut scene, &mut world, json!({}));
    assert_eq!(world.len(), 2);
}

/// A level that nothing has touched must become the new level, whatever the edit.
#[test]
fn an_untouched_level_ends_as_the_new_one_would_start() {
    fn level(rng: &mut fastrand::Rng) -> Scene {
        let mut entity = |name: Option<&str>| {
            let mut entity =
                json!({ "name": name, "prefab": ([None, Some("unit")][rng.usize(..2)]), "components": {} });
            let values = [
                ("transform", json!({ "x": rng.u8(..2) })),
                ("chases", json!("hub")),
                ("turret", json!({ "bullet": "." })),
            ];
            values.into_iter().filter(|_| rng.bool()).for_each(|(key, value)| entity["components"][key] = value);
            rng.bool().then_some(entity)
        };
        let mut entities = vec![json!({ "name": "hub" })];
        entities.extend([Some("a"), Some("a"), Some("b"), None, None].into_iter().filter_map(&mut entity));
        entities[0]["children"] = [Some("c"), None].into_iter().filter_map(entity).collect();
        let unit =
            json!({ "components": { "transform": { "y": rng.u8(..2) } }, "children": vec![json!({}); rng.usize(..3)] });
        read(
            json!({ "prefabs": { "unit": unit }, "entities": entities, "resources": { "leader": "hub", "score": rng.u8(..2) } }),
        )
    }
    /// Each entity's components by its part, with references as parts too.
    fn contents(world: &World) -> (BTreeMap<String, String>, Score) {
        let registry = linked_registry();
        let part = |entity| registry.get(world, entity, "origin").unwrap()["part"].to_string();
        let spell =
            |text: String| world.entities().fold(text, |text, it| text.replace(&format!("\"{it}\""), &part(it)));
        let components = |entity| spell(registry.get_entity(world, entity).unwrap()["components"].to_string());
        (world.entities().map(|entity| (part(entity), components(entity))).collect(), world.resource::<Score>().clone())
    }
    let (mut rng, mut world) = (fastrand::Rng::with_seed(3), World::new());
    let mut scene = level(&mut rng).linked("level");
    world.spawn_scene(&scene).unwrap();
    for _ in 0..150 {
        scene.reload(&mut world, level(&mut rng)).unwrap();
        let mut fresh = World::new();
        fresh.spawn_scene(&scene).unwrap();
        assert_eq!((world.len(), contents(&world)), (fresh.len(), contents(&fresh)));
    }
}

#[test]
fn a_reload_that_fails_changes_neither_the_world_nor_the_scene() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[serde(try_from = "(u8, u8)")]
    struct Span(u8, u8);
    impl TryFrom<(u8, u8)> for Span {
        type Error = &'static str;
        fn try_from((low, high): (u8, u8)) -> Result<Self, Self::Error> {
            if low <= high { Ok(Self(low, high)) } else { Err("it ends before it starts") }
        }
    }
    let registry = linked_registry().component::<Span>("span").clone();
    let read = |components: Value| {
        let scene = json!({ "version": 1, "prefabs": { "tank": { "components": components, "children": [{}] } } });
        registry.parse_scene("test.json", scene.to_string()).unwrap()
    };
    let (mut scene, mut world) = (read(json!({ "span": [0, 9] })).linked("units"), World::new());
    let tanks = world.spawn_prefab_batch(&scene.prefab("tank").unwrap(), 2).unwrap();
    world.get_mut::<Span>(tanks[1]).unwrap().0 = 8;
    let before = registry.checksum(&mut world).unwrap();
    for (components, message) in [
        (json!({ "span": [0, 5], "turret": {} }), "span: it ends before it starts (entity 2v1)"),
        (json!({ "health": { "now": 1 } }), "health lacks the field `most`"),
    ] {
        let error = scene.reload(&mut world, read(components)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
        assert_eq!(registry.checksum(&mut world).unwrap(), before);
        assert_eq!(scene.prefab("tank").unwrap().components(".").unwrap(), json!({ "span": [0, 9] }));
    }
}

#[test]
fn a_reload_is_refused_for_an_unlinked_scene_and_while_any_lock_is_held() {
    let (mut scene, mut world, _) = two_of(json!({}));
    let unlinked = read(json!({})).reload(&mut world, scene.clone()).unwrap_err();
    assert!(unlinked.to_string().contains("scene.linked(name)"), "{unlinked}");
    for _lock in [ReloadLock::new(&mut world), ReloadLock::new(&mut world)] {
        assert_eq!(scene.reload(&mut world, scene.clone()).unwrap_err().kind(), DataErrorKind::NotAllowed);
    }
    assert_eq!(reload(&mut scene, &mut world, json!({ "components": { "turret": {} } })), 2);
}

#[test]
fn links_survive_a_save_and_a_dump() {
    let tank = |x: u8| json!({ "children": [{ "name": "flag", "components": { "transform": { "x": x } } }] });
    let ((scene, world, _), registry) = (two_of(tank(1)), linked_registry());
    let [mut loaded, mut dumped] = [World::new(), World::new()];
    registry.load_bytes(&mut loaded, &registry.save_bytes(&world).unwrap()).unwrap();
    dumped
        .spawn_scene(&registry.parse_scene("dump.json", registry.dump(&world).unwrap()).unwrap().linked("dump"))
        .unwrap();
    for mut world in [loaded, dumped] {
        assert_eq!(reload(&mut scene.clone(), &mut world, tank(2)), 2);
        assert_eq!(Vec::from_iter(world.query::<&Transform>().iter().map(|it| it.x)), [2.0, 2.0]);
    }
}

#[test]
fn a_reload_is_an_edit_that_the_history_keeps_and_can_undo() {
    let tank = |reload: u32| json!({ "components": { "turret": { "reload": reload } } });
    let ((mut scene, mut world, [tank0, _]), rules, mut history) = (two_of(tank(1)), Schedule::new(), History::new(10));
    for tick in 1..=3 {
        rules.run(&mut world, 0.1).unwrap();
        history.record(&mut world).unwrap();
        if tick == 2 {
            reload(&mut scene, &mut world, tank(5));
        }
    }
    assert_eq!(history.fork_before(&world, 3).map(drop).unwrap_err().kind(), dacapo::ErrorKind::Edited);
    for (tick, reload) in [(1, 1), (3, 5)] {
        history.seek(&mut world, tick).unwrap();
        assert_eq!(world.get::<Turret>(tank0).unwrap().reload, reload);
    }
}

#[cfg(feature = "watch")]
#[test]
fn a_watcher_sees_a_file_written_in_place_and_one_replaced() {
    use dacapo::data::{FileWatcher, write_file};
    use std::time::Duration;

    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("watched");
    let file = folder.join("units.json");
    std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(&file, "1")).unwrap();
    assert!(FileWatcher::new([folder.join("none.json")]).unwrap_err().to_string().contains("none.json: cannot watch"));
    for replace in [false, true] {
        let watcher = FileWatcher::new([&file]).unwrap();
        if replace {
            write_file(&file, "2").unwrap()
        } else {
            std::fs::write(&file, "3").unwrap()
        }
        let mut polls = (0..6000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
        assert!(polls.any(|_| watcher.changed()));
    }
}
