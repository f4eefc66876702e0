//! The inspector's place in the main loop.

use std::io::{Read, Write};
use std::net::SocketAddr;
use std::thread;

use dacapo::prelude::*;
use dacapo_inspect::Options;
use serde_json::{Value, json};

use crate::game::{Game, Position, Score};

#[test]
fn pause_stops_the_ticks_and_a_step_answers_once_its_tick_has_run() {
    let mut game = Game::new();
    game.play(2);
    game.ok("POST pause", "");
    game.play(3);
    assert_eq!(game.world.tick(), 2);
    let status = game.ok("POST step", "");
    assert_eq!((&status["tick"], &status["paused"], &status["history"]["last"]), (&json!(3), &json!(true), &json!(3)));
    game.play(3);
    assert_eq!(game.world.tick(), 3);
    game.ok("POST play", "");
    game.play(3);
    assert_eq!(game.world.tick(), 6);
}

#[test]
fn step_waits_for_a_loop_that_does_not_tick_every_time_round() {
    let mut game = Game::new();
    game.inspector.set_paused(true);
    let mut client = game.connect();
    client.write_all(game.request("POST step", "").as_bytes()).unwrap();
    while !game.serve() {}
    assert!((0..5).all(|_| game.serve()));
    game.play(3);
    assert_eq!(game.world.tick(), 1);
}

#[test]
fn clients_that_stall_hold_up_neither_the_game_nor_other_clients() {
    let mut game = Game::new();
    game.world.spawn(Name::new("x".repeat(8 << 20)));
    let put = game.request("PUT resources/score", "123");
    // One says nothing, one stops in its head, one in its body, and one never reads its large answer.
    let _stalled = ["", &put[..20], &put[..put.len() - 1], &game.request("GET entities/1v1", "")].map(|text| {
        let mut client = game.connect();
        client.write_all(text.as_bytes()).unwrap();
        client
    });
    for round in 1..=3 {
        game.play(100);
        assert_eq!(game.get("status")["tick"], 100 * round);
    }
    assert_eq!(game.world.resource::<Score>().0, 3000);
}

#[test]
fn programs_own_history_is_the_one_that_is_scrubbed() {
    let (mut game, mut history) = (Game::new(), History::new(5));
    for _ in 0..10 {
        game.schedule.run(&mut game.world, 1.0).unwrap();
        history.record(&mut game.world).unwrap();
    }
    let mut client = game.connect();
    client.write_all(game.request("POST seek?tick=7", "").as_bytes()).unwrap();
    while game.inspector.serve_with_history(&mut game.world, &game.schedule, &game.registry, &mut history) {
        thread::yield_now();
    }
    assert_eq!((game.position().x, history.ticks()), (7.0, Some(6..=10)));
}

#[test]
fn history_stays_within_its_budget() {
    let mut game = Game::with(Options::new().with_history_bytes(20_000));
    game.play(500);
    assert!(game.get("status")["history"]["first"].as_u64().unwrap() > 400);
    assert!(game.get("memory")["history"]["bytes"].as_u64().unwrap() <= 20_000);
}

#[test]
fn world_that_cannot_be_copied_is_still_inspected_and_says_why_it_has_no_past() {
    #[derive(Component)]
    #[component(no_clone)]
    struct Socket;

    let mut game = Game::new();
    let socket = game.world.spawn(Socket);
    game.play(2);
    let status = game.get("status");
    assert_eq!((&status["tick"], &status["history"]), (&json!(2), &Value::Null));
    assert!(status["history_error"].as_str().unwrap().contains("Socket"));
    game.ok("PUT resources/score", "1");
    game.world.despawn(socket).unwrap();
    game.play(1);
    assert_eq!(game.get("status")["history_error"], Value::Null);
}

#[test]
fn new_world_starts_a_new_history() {
    let mut game = Game::new();
    game.play(5);
    game.world = World::new();
    game.world.spawn(Position::default());
    assert_eq!(game.get("status")["history"], json!({ "first": 0, "last": 0, "records": 1 }));
}

#[test]
fn port_in_use_is_an_error_that_names_it() {
    let game = Game::new();
    let address: SocketAddr = game.address().0.parse().unwrap();
    let error = Options::new().with_address(address).start().unwrap_err().to_string();
    assert!(error.starts_with(&format!("the inspector cannot listen on {address}")), "{error}");
}

#[test]
fn dropping_the_inspector_ends_its_connections() {
    let game = Game::new();
    let mut client = game.connect();
    drop(game);
    assert_eq!(client.read(&mut [0]).unwrap_or(0), 0);
}
