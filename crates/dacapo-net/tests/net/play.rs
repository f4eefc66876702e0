use dacapo_net::{Notice, Peer, Status};

use crate::game::offline;
use crate::link::{BAD, GOOD, Quality};
use crate::table::{Plan, Table};

#[test]
fn four_peers_on_a_bad_link_confirm_the_checksums_of_an_offline_run() {
    const TICKS: u64 = 10_000;
    let mut table = Table::new(1, BAD, 4, |me| Plan::new(me, 4).setup(|setup| setup.with_last_tick(TICKS)));
    for (seat, threads) in table.seats.iter_mut().zip([1, 2, 3, 8]) {
        seat.pool = Some(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    }
    let seconds = table.run(400.0);

    let (checksums, _) = offline(4, 2, TICKS);
    for seat in &table.seats {
        seat.assert_finished_with(&checksums);
        assert!(seat.session.rerun_ticks() > TICKS / 2, "{}", seat.session.rerun_ticks());
    }
    let wires = table.link.wires();
    assert!(wires.lost > wires.sent / 11 && wires.reordered > wires.sent / 10);
    let reruns: Vec<_> = table.seats.iter().map(|seat| seat.session.rerun_ticks()).collect();
    println!("{seconds} s of play, {} datagrams, {} lost, ticks run again {reruns:?}", wires.sent, wires.lost);
}

#[test]
fn the_limits_of_delay_and_prediction_survive_heavy_loss() {
    let awful = Quality { loss: 0.4, ..BAD };
    for (seed, (delay, prediction)) in (0..).zip([(0, 2), (0, 32), (15, 2), (15, 32)]) {
        let mut table = Table::new(seed, awful, 3, |me| {
            Plan::new(me, 3).setup(|it| it.with_last_tick(150).with_input_delay(delay).with_max_prediction(prediction))
        });
        table.run(200.0);
        let (checksums, _) = offline(3, delay as u64, 150);
        table.seats.iter().for_each(|seat| seat.assert_finished_with(&checksums));
    }
}

#[test]
fn an_input_delay_longer_than_the_link_needs_no_rollback() {
    let reruns = |delay| {
        let plan = |me| Plan::new(me, 2).setup(|setup| setup.with_last_tick(300).with_input_delay(delay));
        let mut table = Table::new(1, GOOD, 2, plan);
        table.run(10.0);
        table.seats[0].assert_finished_with(&offline(2, delay as u64, 300).0);
        table.seats[0].session.rerun_ticks()
    };
    assert!(reruns(0) > 0);
    assert_eq!(reruns(4), 0);
}

#[test]
fn a_peer_whose_clock_is_fast_slows_down_before_it_has_to_wait() {
    let mut table = Table::new(1, GOOD, 2, |me| Plan::new(me, 2));
    table.seats[0].speed = 1.05;
    table.run(15.0);
    // Unchecked it would be 45 ticks ahead, and at its limit of prediction 12.
    let [fast, slow] = [0, 1].map(|me| table.seats[me].world.tick());
    assert!(fast.abs_diff(slow) <= 3 && slow > 870, "{fast} and {slow}");
}

#[test]
fn a_spectator_sees_the_same_game_and_never_rolls_back() {
    let mut table = Table::new(2, BAD, 3, |me| {
        let plan = Plan::new(me, 2).setup(|setup| setup.with_last_tick(600));
        if me == 0 { plan.setup(|setup| setup.with_spectator(2)) } else { plan }
    });
    table.run(30.0);
    let (checksums, _) = offline(2, 2, 600);
    table.seats.iter().for_each(|seat| seat.assert_finished_with(&checksums));
    assert_eq!(table.seats[2].session.rerun_ticks(), 0);
    assert_eq!(table.seats[2].notices, [Notice::Connected(Peer::Host)]);
}

#[test]
fn a_short_outage_is_reported_and_survived() {
    let mut table = Table::new(1, GOOD, 2, |me| Plan::new(me, 2).setup(|setup| setup.with_last_tick(200)));
    table.run(1.0);
    table.link.wires().quality.loss = 1.0;
    table.run(3.0);
    assert!(matches!(table.seats[0].outcome, Ok(Status::Waiting)));
    table.link.wires().quality.loss = 0.0;
    table.run(10.0);
    let (seat, other) = (&table.seats[0], Peer::Player(1));
    seat.assert_finished_with(&offline(2, 2, 200).0);
    assert_eq!(seat.notices, [Notice::Connected(other), Notice::Interrupted(other), Notice::Resumed(other)]);
}

#[test]
fn ping_is_the_round_trip() {
    let mut table = Table::new(1, Quality { delay: 0.1, ..GOOD }, 2, |me| Plan::new(me, 2));
    assert_eq!(table.seats[0].session.ping(Peer::Player(1)), None);
    table.run(1.0);
    let ping = table.seats[0].session.ping(Peer::Player(1)).unwrap().as_millis();
    assert!((199..=250).contains(&ping), "{ping}");
}

#[test]
fn a_last_tick_of_zero_finishes_after_the_handshake() {
    let mut table = Table::new(1, BAD, 2, |me| Plan::new(me, 2).setup(|setup| setup.with_last_tick(0)));
    table.run(10.0);
    table.seats.iter().for_each(|seat| seat.assert_finished_with(&[]));
}

#[test]
fn the_real_clock_changes_nothing() {
    let play = |pause| {
        let mut table = Table::new(5, BAD, 3, |me| Plan::new(me, 3));
        for seconds in [0.5, 3.0, 1.0] {
            table.run(seconds);
            // Longer than ggrs's timers, in the handshake and in the game.
            std::thread::sleep(std::time::Duration::from_millis(pause));
        }
        let sent = table.link.wires().sent;
        (sent, table.seats.iter().map(|seat| (seat.world.tick(), seat.session.rerun_ticks())).collect::<Vec<_>>())
    };
    assert_eq!(play(0), play(250));
}
