//! Changing the world through the routes.

use dacapo::prelude::*;
use serde_json::json;

use crate::game::{Cargo, Game, Position, Score, Speed, Stunned};

#[test]
fn edit_changes_one_field_and_the_game_goes_on_from_it() {
    let mut game = Game::new();
    game.play(3);
    game.ok("PUT entities/ship/components/position?field=/y", "40");
    game.ok("PUT entities/ship/components/speed", "10");
    game.ok("PUT resources/score", "1");
    game.play(1);
    assert_eq!(game.position(), Position { x: 13.0, y: 40.0 });
    assert_eq!(game.world.resource::<Score>().0, 11);
}

#[test]
fn bad_edit_is_refused_with_its_reason_and_changes_nothing() {
    let mut game = Game::new();
    game.world.insert(game.ship, Cargo { crates: vec![1, 2], serial: 9 }).unwrap();
    game.world.spawn((Name::new("flame"), ChildOf(game.ship)));
    game.play(8);
    game.ok("POST seek?tick=4", "");
    let look =
        |game: &mut Game| ["status", "entities/ship", "entities/flame", "resources"].map(|route| game.get(route));
    let before = look(&mut game);
    for (method, route, body, status, reason) in [
        ("PUT", "position?field=/x", "\"far\"", 422, "position.x"),
        ("PUT", "position?field=/z", "1", 404, "no field at \"/z\""),
        ("PUT", "position", r#"{"x": 9, "why": 1}"#, 422, "no field `why`"),
        ("PUT", "position?field=/x", "1.2.3", 400, "not JSON"),
        ("PUT", "cargo?field=/crates/1", "256", 422, "crates[1]"),
        ("PUT", "cargo?field=/serial", "-1", 422, "serial"),
        ("PUT", "stunned", "null", 404, "has no Stunned"),
        ("POST", "position", "", 409, "there already"),
        ("POST", "child_of", "\"1v1\"", 422, "ancestor"),
        ("POST", "stunned/disable", "", 404, "has no Stunned"),
        ("DELETE", "shield", "", 404, "no component is registered as `shield`"),
    ] {
        game.ask(&format!("{method} entities/ship/components/{route}"), body).assert_refused(status, reason);
    }
    game.ask("PUT resources/score", "1.5").assert_refused(422, "score");
    assert_eq!(look(&mut game), before);
}

#[test]
fn components_are_added_disabled_enabled_and_removed() {
    let mut game = Game::new();
    game.ok("POST entities/ship/components/stunned", "");
    assert!(game.world.has::<Stunned>(game.ship));
    game.ask("POST entities/ship/components/cargo", "").assert_refused(422, "crates");
    game.ok("POST entities/ship/components/cargo", r#"{"crates": [], "serial": 18446744073709551615}"#);
    assert_eq!(game.world.get(game.ship), Some(&Cargo { crates: vec![], serial: u64::MAX }));

    game.ok("POST entities/ship/components/speed/disable", "");
    game.ok("PUT entities/ship/components/speed", "2");
    game.play(3);
    assert_eq!(game.position().x, 0.0);
    game.ok("POST entities/ship/components/speed/enable", "");
    game.play(1);
    assert_eq!(game.position().x, 2.0);

    game.ok("DELETE entities/ship/components/speed", "");
    assert!(!game.world.has::<Speed>(game.ship));
}

#[test]
fn renaming_keeps_any_text_and_updates_the_index() {
    let mut game = Game::new();
    let name = "<b>\"a/b\" & c</b>";
    game.ok("PUT entities/ship/components/name", &json!(name).to_string());
    assert_eq!(game.world.named(name), Some(game.ship));
    assert_eq!(game.get("entities?name=%3Cb%3E")["entities"][0]["name"], name);
}

#[test]
fn despawn_takes_the_children_and_scrubbing_back_undoes_it() {
    let mut game = Game::new();
    game.world.spawn(ChildOf(game.ship));
    game.play(2);
    assert_eq!(game.ok("DELETE entities/ship", "")["entities"], 0);
    game.ask("DELETE entities/0v1", "").assert_refused(404, "despawned");
    assert_eq!(game.ok("POST seek?tick=1", "")["entities"], 2);
    assert_eq!(game.ok("POST seek?tick=2", "")["entities"], 0);
}

#[test]
fn panic_in_a_types_own_code_does_not_end_the_game() {
    #[derive(Resource, Clone, serde::Serialize, serde::Deserialize)]
    struct Fuse(u8);

    let mut game = Game::new();
    game.registry.resource::<Fuse>("fuse").after_load(|_: &mut Fuse| panic!("blown"));
    game.world.insert_resource(Fuse(1));
    game.ask("PUT resources/fuse", "2").assert_refused(500, "panicked");
    game.play(1);
    assert_eq!(game.get("resources/fuse"), 1);
}
