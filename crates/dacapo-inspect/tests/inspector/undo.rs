//! Taking edits back.

use serde_json::{Value, json};

use crate::game::{Game, Position};

const X: &str = "PUT entities/ship/components/position?field=/x";

#[test]
fn edits_at_the_first_tick_are_undone_newest_first() {
    let mut game = Game::new();
    game.play(4);
    game.ok("POST seek?tick=0", "");
    let checksum = |game: &mut Game| game.registry.checksum(&mut game.world).unwrap();
    let mut checksums = Vec::new();
    for (line, body) in [(X, "50"), ("PUT resources/score", "7"), ("DELETE entities/ship", "")] {
        checksums.push(checksum(&mut game));
        assert_eq!(game.ok(line, body)["undo"], 0);
    }
    game.ask(X, "1").assert_refused(404, "ship");
    while let Some(expected) = checksums.pop() {
        game.ok("POST undo", "");
        assert_eq!(checksum(&mut game), expected);
    }
    assert_eq!(game.get("status")["undo"], Value::Null);
    game.ask("POST undo", "").assert_refused(404, "no edit");
    assert_eq!(game.get("entities/ship/components/position?tick=0&field=/x"), 0.0);
}

#[test]
fn undo_after_playing_on_pauses_at_the_tick_of_the_edit() {
    let mut game = Game::new();
    game.play(2);
    game.ok(X, "50");
    game.play(3);
    let status = game.ok("POST undo", "");
    assert_eq!([&status["tick"], &status["history"]["last"], &status["paused"]], [&json!(2), &json!(2), &json!(true)]);
    assert_eq!(game.position(), Position { x: 2.0, y: 0.0 });
    assert_eq!(game.get("entities/ship/components/position/writers")["outside"], Value::Null);
}

#[test]
fn edit_whose_tick_was_played_over_is_not_undone() {
    let mut game = Game::new();
    game.play(1);
    game.ok(X, "20");
    game.play(3);
    game.ok(X, "50");
    game.ok("POST seek?tick=2", "");
    game.ok("POST play", "");
    game.play(5);
    assert_eq!(game.get("status")["undo"], 1);
    game.ok("POST undo", "");
    assert_eq!((game.world.tick(), game.position().x), (1, 1.0));
}

#[test]
fn edit_whose_tick_has_left_the_history_is_not_undone() {
    let mut game = Game::with(dacapo_inspect::Options::new().with_history_bytes(0));
    assert_eq!(game.ok(X, "50")["undo"], 0);
    game.play(1);
    game.ask("POST undo", "").assert_refused(404, "no edit");
}
