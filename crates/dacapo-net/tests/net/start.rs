use std::time::Duration;

use dacapo::prelude::*;
use dacapo_net::{Error, NetInput, Session, Setup, Status};

use crate::game::{self, Move};
use crate::link::{BAD, GOOD, Link};
use crate::table::{Plan, Seat, Table};

/// Both peers refuse to play when player 1 starts from a changed plan.
#[track_caller]
fn assert_both_are_told(change: fn(Plan) -> Plan, words: &str) {
    let mut table = Table::new(3, BAD, 2, |me| if me == 1 { change(Plan::new(1, 2)) } else { Plan::new(0, 2) });
    assert!(table.run(10.0) < 3.0);
    for seat in &table.seats {
        assert!(matches!(seat.outcome, Err(Error::Mismatch { .. })), "{:?}", seat.outcome);
        assert!(seat.error().contains(words), "{}", seat.error());
        assert_eq!(seat.world.tick(), 0);
    }
}

#[test]
fn peers_with_different_registries_are_told_so() {
    #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
    struct Hat;
    let with_hats = |mut plan: Plan| {
        plan.registry.component::<Hat>("hat");
        plan
    };
    assert_both_are_told(with_hats, "the registry's fingerprint is");
}

#[test]
fn peers_with_different_worlds_are_told_so() {
    assert_both_are_told(|plan| Plan { world: game::world(3), ..plan }, "the starting world's checksum is");
}

#[test]
fn peers_with_different_settings_are_told_so() {
    assert_both_are_told(|plan| plan.setup(|setup| setup.with_delta(0.5)), "0.5 seconds");
    assert_both_are_told(|plan| plan.setup(|setup| setup.with_desync_detection(false)), "desync detection is o");
    assert_both_are_told(|plan| plan.setup(|_| Setup::player(1, [0, 2])), "the number of players is");
    assert_both_are_told(|plan| plan.setup(|_| Setup::player(0, [0])), "takes itself for player 0");
}

#[test]
fn a_peer_that_never_comes_is_named_after_the_stated_time() {
    let plan = |me| Plan::new(me, 3).setup(|setup| setup.with_connect_timeout(Duration::from_secs(8)));
    let mut table = Table::new(1, GOOD, 2, plan);
    assert!((8.0..8.1).contains(&table.run(20.0)));
    table.seats.iter().for_each(|seat| assert!(seat.error().starts_with("player 2 did not answer within 8s")));
}

#[test]
fn a_peer_may_come_late() {
    let plan = |me| Plan::new(me, 3).setup(|setup| setup.with_last_tick(60));
    let mut table = Table::new(1, BAD, 2, plan);
    table.run(30.0);
    assert!(matches!(table.seats[0].outcome, Ok(Status::Connecting)));
    table.seats.push(Seat::new(&table.link, 2, plan(2)));
    table.run(10.0);
    table.seats.iter().for_each(|seat| seat.assert_finished_with(&game::offline(3, 2, 60).0));
}

#[test]
fn a_session_may_start_from_a_later_tick() {
    let mut table = Table::new(1, BAD, 2, |me| {
        let mut plan = Plan::new(me, 2).setup(|setup| setup.with_last_tick(150));
        (0..100).for_each(|_| Schedule::new().run(&mut plan.world, game::DELTA).unwrap());
        plan
    });
    table.run(10.0);
    let ends = table.seats.iter().map(|seat| (seat.world.tick(), seat.session.checksum(150).unwrap()));
    let [one, other] = ends.collect::<Vec<_>>()[..] else { unreachable!() };
    assert!(one == other && one.0 == 150);
}

fn refusal<I: NetInput>(setup: Setup<usize>, registry: Registry) -> String {
    let socket = Link::new(0, GOOD).socket(0);
    Session::<I>::start(setup, socket, &mut game::world(2), game::schedule(), registry).unwrap_err().to_string()
}

#[test]
fn settings_out_of_range_are_refused() {
    let two = || Setup::player(0, [1]);
    for (setup, message) in [
        (Setup::player(0, []), "the number of players must be from 2 to 4, not 1"),
        (Setup::player(0, 1..5), "the number of players must be from 2 to 4, not 5"),
        (Setup::player(2, [1]), "the player's number must be from 0 to 1, not 2"),
        (Setup::player(1, [5, 5]), "player 0 and player 2 both have the address 5"),
        (two().with_spectator(1), "player 1 and spectator 0 both have the address 1"),
        (Setup::spectator(1, 2).with_spectator(2), "a spectator cannot have spectators"),
        (two().with_input_delay(16), "the input delay must be from 0 to 15, not 16"),
        (two().with_max_prediction(0), "the most ticks of prediction must be from 2 to 32, not 0"),
        (two().with_delta(f32::NAN), "to 1, not NaN"),
        (two().with_last_tick(u64::MAX), "the last tick must be from 0 to"),
    ] {
        let refusal = refusal::<Move>(setup, game::registry());
        assert!(refusal.contains(message), "{refusal}");
    }
    assert!(refusal::<[u64; 5]>(two(), game::registry()).ends_with("[u64; 5] takes 40 bytes, and the most is 32"));
    assert!(refusal::<Move>(two(), Registry::new()).contains("Walker"));
}
