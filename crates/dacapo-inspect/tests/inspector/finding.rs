//! Finding the tick at which a value changed or crossed a number, and pausing there.

use serde_json::{Value, json};

use crate::game::{Cargo, Game, Stunned, each};

const POSITION: &str = "entities/ship/components/position";

/// Paused at tick 20. The ship's x is the tick, and its y became 1 in tick 5.
fn game() -> Game {
    let mut game = Game::new();
    game.play(20);
    game.ok("POST pause", "");
    game
}

#[test]
fn finds_the_previous_and_the_next_change_but_not_the_one_it_starts_at() {
    let mut game = game();
    let mut find = |query: &str| game.get(&format!("{POSITION}/find?field=/y&{query}"));
    assert_eq!(find("direction=previous"), json!({ "tick": 5, "before": 0.0, "after": 1.0, "next": null }));
    assert_eq!(find("direction=previous&from=6")["tick"], 5);
    assert_eq!(find("direction=previous&from=5")["tick"], Value::Null);
    assert_eq!(find("from=4")["tick"], 5);
    assert_eq!(find("from=5"), json!({ "tick": null, "next": null }));
}

#[test]
fn number_is_crossed_by_reaching_or_passing_it_in_either_direction() {
    let mut game = game();
    assert_eq!(game.get("resources/score/find?crosses=70&from=0")["tick"], 7);
    assert_eq!(game.get("resources/score/find?crosses=71&from=0")["tick"], 8);
    game.ok("PUT entities/ship/components/speed", "-2");
    game.ok("POST play", "");
    game.play(10);
    let crossing = format!("{POSITION}/find?field=/x&crosses=12.5&direction=previous");
    assert_eq!(game.get(&crossing), json!({ "tick": 24, "before": 14.0, "after": 12.0, "next": null }));
    assert_eq!(game.get(&format!("{crossing}&from=24"))["tick"], 13);
}

#[test]
fn coming_going_and_disabling_are_changes() {
    let mut game = Game::new();
    game.play(3);
    game.world.insert(game.ship, Stunned).unwrap();
    game.play(3);
    game.world.disable::<Stunned>(game.ship).unwrap();
    game.play(3);
    game.world.remove::<Stunned>(game.ship).unwrap();
    game.play(3);
    let found = [0, 3, 6].map(|from| game.get(&format!("entities/ship/components/stunned/find?from={from}")));
    assert_eq!(each(&found.into_iter().collect(), "tick"), json!([3, 6, 9]));
}

#[test]
fn search_through_large_values_goes_in_steps_and_misses_no_tick() {
    let mut game = Game::new();
    game.world.insert(game.ship, Cargo { crates: vec![0; 20_000], serial: 0 }).unwrap();
    game.play(9);
    game.world.get_mut::<Cargo>(game.ship).unwrap().serial = 1;
    game.play(9);
    for (direction, mut from) in [("next", json!(0)), ("previous", json!(18))] {
        let mut steps = 0;
        let tick = loop {
            let route = format!("entities/ship/components/cargo/find?field=/serial&direction={direction}&from={from}");
            let mut found = game.get(&route);
            (from, steps) = (found["next"].take(), steps + 1);
            if from.is_null() {
                break found["tick"].take();
            }
        };
        assert!(tick == 9 && steps > 2, "{direction}: {tick} after {steps} steps");
    }
}

#[test]
fn watch_pauses_in_the_tick_that_meets_it_and_says_why() {
    let mut game = game();
    let status = game.ok(&format!("POST {POSITION}/watch?field=/x&crosses=25"), "");
    assert_eq!(each(&status["watches"], "field"), json!(["/x"]));
    game.ok("POST play", "");
    game.play(10);
    assert!(game.inspector.is_paused());
    let note = json!({ "tick": 25, "text": "ship position.x crossed 25: 24.0 → 25.0" });
    assert_eq!((game.world.tick(), &game.get("status")["note"]), (25, &note));

    // It does not hold the game there, and meets the same tick again after a rewind.
    assert_eq!(game.ok("POST play", "")["note"], Value::Null);
    game.play(3);
    assert_eq!(game.world.tick(), 28);
    for is_watched in [true, false] {
        game.ok("POST seek?tick=22", "");
        game.ok("POST play", "");
        game.play(6);
        assert_eq!(game.world.tick(), if is_watched { 25 } else { 28 });
        assert_eq!(game.ask("DELETE watches/1", "").status, if is_watched { 200 } else { 404 });
    }
}

#[test]
fn condition_that_could_never_be_met_is_refused() {
    let mut game = game();
    for (method, route) in [("GET", "find"), ("POST", "watch")] {
        let mut ask = |query: &str| game.ask(&format!("{method} {POSITION}/{route}?{query}"), "");
        ask("field=/z").assert_refused(404, "no field");
        ask("crosses=1").assert_refused(422, "only a number");
        ask("field=/x&crosses=NaN").assert_refused(400, "must be a number");
        assert_eq!(game.ask(&format!("{method} resources/nothing/{route}"), "").status, 404);
    }
    game.ask(&format!("GET {POSITION}/find?direction=up"), "").assert_refused(400, "previous or next");
    (0..16).for_each(|limit| _ = game.ok(&format!("POST resources/score/watch?crosses={limit}"), ""));
    game.ask("POST resources/score/watch", "").assert_refused(422, "16 watches");
}
