use dacapo::prelude::*;
use dacapo_net::{Error, Notice, Peer, Status};

use crate::game::{self, DELTA, Walker, offline};
use crate::link::{BAD, GOOD};
use crate::table::{Plan, Table};

/// The same game, but for one round of ammunition in tick 100.
fn faulty(plan: Plan) -> Plan {
    let fault = |mut walkers: Query<&mut Walker>, time: Res<Time>| {
        walkers.for_each(|walker| walker.ammo += u32::from(time.tick() == 100 && walker.player == 1));
    };
    Plan { schedule: plan.schedule.with(fault), ..plan }
}

#[test]
fn a_planted_desync_leaves_every_peer_at_its_first_tick() {
    for seed in 0..3 {
        let mut table = Table::new(seed, BAD, 4, |me| if me == 2 { faulty(Plan::new(2, 4)) } else { Plan::new(me, 4) });
        table.run(20.0);
        let right = offline(4, 2, 100).0[99];
        for (me, seat) in table.seats.iter_mut().enumerate() {
            let Err(Error::Desync { tick: 100, between, .. }) = seat.outcome else { panic!("{:?}", seat.outcome) };
            assert!(between.contains(&Peer::Player(2)) && seat.error().starts_with("desync at tick 100: player"));
            assert_eq!(seat.world.tick(), 100);
            assert_eq!(game::registry().checksum(&mut seat.world).unwrap() == right, me != 2);
        }
    }
}

#[test]
fn a_desync_in_the_last_tick_is_not_a_finish() {
    let plan = |me| Plan::new(me, 2).setup(|setup| setup.with_last_tick(100));
    let mut table = Table::new(1, BAD, 2, |me| if me == 1 { faulty(plan(1)) } else { plan(0) });
    table.run(20.0);
    table.seats.iter().for_each(|seat| assert!(seat.error().starts_with("desync at tick 100")));
}

#[test]
fn without_detection_a_desync_goes_unseen() {
    let plan = |me| Plan::new(me, 2).setup(|setup| setup.with_last_tick(120).with_desync_detection(false));
    let mut table = Table::new(1, GOOD, 2, |me| if me == 1 { faulty(plan(1)) } else { plan(0) });
    table.run(20.0);
    assert!(table.seats.iter().all(|seat| matches!(seat.outcome, Ok(Status::Finished)) && seat.checksums.is_empty()));
}

fn watched(spectator: fn(Plan) -> Plan) -> Table {
    Table::new(1, BAD, 3, |me| {
        let plan = Plan::new(me, 2).setup(|setup| setup.with_last_tick(500));
        [|plan: Plan| plan.setup(|setup| setup.with_spectator(2)), |plan| plan, spectator][me](plan)
    })
}

#[track_caller]
fn assert_players_finish_alone(table: &mut Table) {
    table.run(30.0);
    table.seats[..2].iter().for_each(|seat| seat.assert_finished_with(&offline(2, 2, 500).0));
    let gone = Notice::Disconnected(Peer::Spectator(0));
    assert_eq!(table.seats[0].notices.iter().filter(|&&notice| notice == gone).count(), 1);
}

#[test]
fn a_spectators_desync_ends_only_its_own_session() {
    let mut table = watched(faulty);
    assert_players_finish_alone(&mut table);
    assert!(table.seats[2].error().starts_with("desync at tick 100"));
}

#[test]
fn the_game_goes_on_when_a_spectator_vanishes() {
    let mut table = watched(|plan| plan);
    table.run(4.0);
    table.seats[2].speed = 0.0;
    assert_players_finish_alone(&mut table);
}

#[test]
fn a_spectator_that_cannot_keep_up_is_told_so() {
    let mut table = watched(|plan| plan);
    table.run(4.0);
    table.seats[2].speed = 0.1;
    assert_players_finish_alone(&mut table);
    assert!(matches!(table.seats[2].outcome, Err(Error::FellBehind)), "{:?}", table.seats[2].outcome);
}

#[test]
fn everyone_names_a_player_that_vanishes_after_five_seconds() {
    let mut table = Table::new(1, BAD, 4, |me| Plan::new(me, 4));
    table.run(4.0);
    table.seats[3].speed = 0.0;
    assert!((4.9..5.3).contains(&table.run(20.0)));
    for seat in &mut table.seats[..3] {
        assert_eq!(seat.error(), "lost player 3: nothing heard for 5s");
        assert!(seat.notices.contains(&Notice::Interrupted(Peer::Player(3))));
        let tick = seat.world.tick();
        assert_eq!(game::registry().checksum(&mut seat.world).ok(), offline(4, 2, tick).0.pop());
        assert!(matches!(seat.session.advance(&mut seat.world, DELTA, |_| unreachable!()), Err(Error::Over)));
    }
}

#[test]
fn a_player_that_leaves_is_named_at_once_and_keeps_a_confirmed_world() {
    let mut table = Table::new(1, BAD, 3, |me| Plan::new(me, 3));
    table.run(4.0);
    let mut leaver = table.seats.remove(2);
    let confirmed = leaver.session.confirmed_tick();
    assert!(leaver.world.tick() > confirmed);
    leaver.session.leave(&mut leaver.world).unwrap();
    assert_eq!(leaver.world.tick(), confirmed);
    assert!(table.run(20.0) < 0.5);
    table.seats.iter().for_each(|seat| assert_eq!(seat.error(), "player 2 left the game"));
}

#[test]
fn a_failing_system_ends_the_session_for_both() {
    fn explode(time: Res<Time>) -> Result {
        if time.tick() == 50 { Err(dacapo::Error::other("boom")) } else { Ok(()) }
    }
    let failing = |plan: Plan| Plan { schedule: plan.schedule.with(explode), ..plan };
    let mut table = Table::new(1, GOOD, 2, |me| if me == 1 { failing(Plan::new(1, 2)) } else { Plan::new(0, 2) });
    table.run(5.0);
    assert!(table.seats[1].error().contains("boom") && table.seats[1].world.tick() < 50);
    assert_eq!(table.seats[0].error(), "player 1 left the game");
}

#[test]
fn the_timeout_can_be_set() {
    let timeout = std::time::Duration::from_secs(2);
    let mut table = Table::new(1, BAD, 2, |me| Plan::new(me, 2).setup(|setup| setup.with_timeout(timeout)));
    table.run(4.0);
    table.seats[1].speed = 0.0;
    assert!((1.9..2.3).contains(&table.run(20.0)));
    assert_eq!(table.seats[0].error(), "lost player 1: nothing heard for 2s");
}
