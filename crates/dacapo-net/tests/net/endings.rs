use dacapo::prelude::*;
use dacapo_net::{Error, Notice, Peer, Status};

use crate::game::{self, DELTA, Walker, offline};
use crate::link::{BAD, GOOD};
use crate::table::{Plan, Seat, Table};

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
        // Even the shortest history holds that tick.
        let plan = |me| Plan::new(me, 4).setup(|setup| setup.with_history(seed as usize * 128));
        let mut table = Table::new(seed, BAD, 4, |me| if me == 2 { faulty(plan(2)) } else { plan(me) });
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
fn a_spectator_catches_up_after_any_break_shorter_than_the_timeout() {
    for (seconds, rate, hangs) in [(1.1, 60, false), (4.4, 60, false), (4.4, 60, true), (4.4, 240, false)] {
        let (delta, ticks) = (1.0 / rate as f32, 10 * rate);
        let mut table = Table::new(1, GOOD, 3, |me| {
            let plan = Plan::new(me, 2).serial().setup(|setup| setup.with_delta(delta).with_last_tick(ticks));
            if me == 0 { plan.setup(|setup| setup.with_spectator(2)) } else { plan }
        });
        table.run(1.0);
        if hangs {
            table.seats[2].speed = 0.0
        } else {
            table.link.cut_off(2)
        }
        table.run(seconds);
        (table.seats[2].speed, table.link.wires().meddler) = (1.0, None);
        table.run(3.0);
        let [host, spectator] = [0, 2].map(|me| table.seats[me].world.tick());
        assert!(host < spectator + rate / 2, "{seconds} s at {rate} Hz: {host} and {spectator}");
        table.run(20.0);
        let (checksums, _) = game::offline_with(&[2, 2], delta, ticks);
        table.seats.iter().for_each(|seat| seat.assert_finished_with(&checksums));
    }
}

#[test]
fn those_who_remain_end_at_one_tick_and_can_start_a_new_session() {
    for seed in 0..16 {
        let (players, vanishes) = (3 + seed as usize % 2, seed % 4 >= 2);
        let mut table = Table::new(seed, BAD, players, |me| Plan::new(me, players).serial());
        table.run(3.0);
        // The last player is heard for longer by some than by others.
        let deaf = seed as usize / 4;
        table.link.wires().meddler = Some(Box::new(move |from, to, message| {
            Vec::from_iter(((from, to) != (players - 1, deaf)).then(|| message.clone()))
        }));
        table.run(0.4);
        let leaver = table.seats.pop().unwrap();
        table.link.wires().meddler = None;
        if vanishes {
            table.link.cut_off(players - 1);
        }
        drop(leaver);
        let confirmed = table.seats.iter().map(|seat| seat.session.confirmed_tick()).max().unwrap();

        // Each starts anew as soon as its own session ends, while the old one's datagrams are still under way.
        let mut ends = Vec::new();
        for _ in 0..1200 {
            table.run(DELTA);
            for seat in table.seats.iter_mut().filter(|seat| seat.outcome.is_err()) {
                assert!(seat.error().contains(&format!("player {}", players - 1)), "seed {seed}: {}", seat.error());
                let (mut world, me) = (std::mem::take(&mut seat.world), seat.address);
                let tick = world.tick();
                assert_eq!(game::registry().checksum(&mut world).ok(), offline(players, 2, tick).0.pop());
                ends.push(tick);
                world.despawn(world.named(&format!("walker{}", players - 1)).unwrap()).unwrap();
                let plan = Plan::new(me, players - 1).serial().setup(|setup| setup.with_last_tick(tick + 20));
                *seat = Seat::new(&table.link, me, Plan { world, ..plan });
            }
        }
        assert_eq!(ends, vec![ends[0]; players - 1], "seed {seed}");
        assert!(ends[0] >= confirmed, "seed {seed}: tick {confirmed} was confirmed, and then undone");
        assert!(table.seats.iter().all(|seat| matches!(seat.outcome, Ok(Status::Finished))), "seed {seed}");
    }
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
    assert!((4.9..5.7).contains(&table.run(20.0)));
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

#[test]
fn a_scene_is_reloaded_only_once_the_match_is_over() {
    let mut scene = game::registry().parse_scene("rules.json", r#"{ "version": 1 }"#).unwrap().linked("rules");
    let mut table = Table::new(1, GOOD, 2, |me| Plan::new(me, 2).setup(|setup| setup.with_last_tick(10)));
    let refusal = scene.reload(&mut table.seats[0].world, scene.clone()).unwrap_err();
    assert!(refusal.to_string().contains("during a network match"), "{refusal}");
    table.run(20.0);
    assert_eq!(scene.reload(&mut table.seats[0].world, scene.clone()).unwrap(), 0);
}
