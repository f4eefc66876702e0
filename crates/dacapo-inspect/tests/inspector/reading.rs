//! The present: the tree, searches, values, systems, memory and the save.

use dacapo::prelude::*;
use serde_json::json;

use crate::game::{Cargo, Game, Position, Speed, Stunned, each};

#[test]
fn tree_lists_roots_and_then_children_in_their_order() {
    let mut game = Game::new();
    game.world.spawn((Name::new("left"), ChildOf(game.ship)));
    let right = game.world.spawn((Name::new("right"), ChildOf(game.ship)));
    game.world.reorder::<ChildOf>(right, 0).unwrap();
    let row = json!({ "id": "0v1", "name": "ship", "components": ["name", "position", "speed"], "children": 2 });
    assert_eq!(game.get("entities?parent=none"), json!({ "total": 1, "entities": [row] }));
    assert_eq!(each(&game.get("entities?parent=0v1")["entities"], "name"), json!(["right", "left"]));
    assert_eq!(game.get("entities/ship%2Fleft")["parent"], json!({ "id": "0v1", "name": "ship" }));
}

#[test]
fn search_matches_part_of_a_name_an_id_and_components() {
    let mut game = Game::new();
    game.world.spawn((Name::new("Mother Ship"), Position::default(), Stunned));
    game.world.spawn((Name::new("ÉCLAIR"), Stunned));
    game.world.disable::<Speed>(game.ship).unwrap();
    for (query, names) in [
        ("name=SHIP", json!(["ship", "Mother Ship"])),
        ("name=r+s", json!(["Mother Ship"])),
        ("name=%C3%A9cl", json!(["ÉCLAIR"])),
        ("name=2v1", json!(["ÉCLAIR"])),
        ("name=+2v1+", json!(["ÉCLAIR"])),
        ("name=2v2", json!([])),
        ("name=2", json!(["ÉCLAIR"])),
        ("name=+1", json!(["Mother Ship"])),
        ("name=0v", json!(["ship"])),
        ("name=2&with=position", json!([])),
        ("with=speed", json!(["ship"])),
        ("with=stunned&with=position", json!(["Mother Ship"])),
        ("with=stunned&name=ship", json!(["Mother Ship"])),
        ("with=cargo", json!([])),
    ] {
        assert_eq!(each(&game.get(&format!("entities?{query}"))["entities"], "name"), names, "{query}");
    }
}

#[test]
fn pages_go_by_index_whatever_the_tables_do() {
    let mut game = Game::new();
    let all: Vec<_> = (0..250).map(|_| game.world.spawn(Position::default())).collect();
    game.world.despawn(all[0]).unwrap();
    game.world.insert(all[1], Speed(0.0)).unwrap();
    let page = game.get("entities?offset=1&limit=2");
    assert_eq!((&page["total"], each(&page["entities"], "id")), (&json!(250), json!(["2v1", "3v1"])));
    assert_eq!(each(&game.get("entities?offset=249")["entities"], "id"), json!(["250v1"]));
    assert_eq!(game.get("entities?offset=18446744073709551615")["entities"], json!([]));
}

#[test]
fn entity_shows_values_enabled_bits_and_what_is_not_registered() {
    #[derive(Component)]
    #[component(transient)]
    struct Sprite(#[expect(dead_code)] u32);

    let mut game = Game::new();
    let barge = game.world.spawn((Cargo { crates: vec![1], serial: u64::MAX }, Sprite(3)));
    game.world.disable::<Cargo>(barge).unwrap();
    let cargo = json!({ "crates": [1], "serial": u64::MAX });
    let components = json!([
        { "name": "Sprite", "registered": false, "marker": false, "enabled": true },
        { "name": "cargo", "registered": true, "marker": false, "enabled": false, "value": cargo },
    ]);
    assert_eq!(
        game.get("entities/1v1"),
        json!({ "id": "1v1", "name": null, "parent": null, "components": components })
    );
    assert_eq!(game.get("entities/1v1/components/cargo?field=/crates/0"), 1);
}

#[test]
fn resources_leave_out_the_librarys_own() {
    let mut game = Game::new();
    game.play(2);
    let score = json!({ "name": "score", "registered": true, "marker": false, "value": 20 });
    assert_eq!(game.get("resources"), json!({ "resources": [score] }));
}

#[test]
fn systems_come_with_their_batches_and_the_plan() {
    let mut game = Game::new();
    let answer = game.get("systems");
    assert_eq!(each(&answer["systems"], "name"), json!(["movement", "bump", "steer", "count"]));
    assert_eq!(each(&answer["systems"], "batch"), json!([1, 2, 3, 3]));
    assert_eq!(answer["plan"], game.schedule.to_string());
}

#[test]
fn systems_are_timed_only_once_someone_asks() {
    let mut game = Game::new();
    game.schedule = Schedule::new().with(|| std::thread::sleep(std::time::Duration::from_millis(2)));
    game.play(1);
    assert!(game.schedule.systems().unwrap()[0].time().is_zero());
    game.ok("POST step", "");
    assert!(game.get("systems")["systems"][0]["seconds"].as_f64().unwrap() >= 0.002);
}

#[test]
fn memory_counts_each_table_and_the_history() {
    let mut game = Game::new();
    game.world.spawn_batch((0..10_000).map(|_| Position::default()));
    game.play(3);
    let memory = game.get("memory");
    assert_eq!(each(&memory["tables"], "components"), json!([["position"], ["position", "speed"]]));
    assert_eq!(each(&memory["tables"], "rows"), json!([10_000, 1]));
    // Eight bytes of position and four of entity index in each row.
    assert!((120_000..240_000).contains(&memory["tables"][0]["bytes"].as_u64().unwrap()));
    assert_eq!(each(&memory["sparse"], "component"), json!(["name"]));
    assert_eq!(memory["history"]["records"], 4);
    assert!(memory["history"]["bytes"].as_u64().unwrap() > 200_000);
}

#[test]
fn save_is_of_the_tick_on_show() {
    let mut game = Game::new();
    game.play(9);
    game.ok("POST seek?tick=4", "");
    let (save, mut loaded) = (game.ask("GET save", ""), World::new());
    assert!(save.head.contains("filename=\"test-4.sav\""));
    game.registry.load_bytes(&mut loaded, &save.body).unwrap();
    assert_eq!(loaded.get(game.ship), Some(&Position { x: 4.0, y: 0.0 }));
    assert_eq!(game.registry.checksum(&mut loaded).unwrap(), game.registry.checksum(&mut game.world).unwrap());
}

#[test]
fn save_names_the_state_that_is_not_registered() {
    #[derive(Component, Clone)]
    struct Forgotten;

    let mut game = Game::new();
    game.world.spawn(Forgotten);
    game.ask("GET save", "").assert_refused(422, "Forgotten");
}
