use dacapo::prelude::*;
use dacapo_net::{Confirmed, Predicted};

use crate::game::{DELTA, Shot, offline};
use crate::link::{BAD, Quality};
use crate::table::{Plan, Table};

#[test]
fn confirmed_events_come_exactly_once_and_predicted_ones_never_twice() {
    let mut table = Table::new(4, BAD, 3, |me| Plan::new(me, 3).setup(|setup| setup.with_last_tick(900)));
    table.run(40.0);
    let (_, shots) = offline(3, 2, 900);
    assert!(shots.len() > 30);
    for (me, seat) in table.seats.iter().enumerate() {
        assert_eq!(seat.confirmed.1, shots);
        let mut heard = seat.predicted.1.clone();
        assert!(heard.iter().any(|shot| !shots.contains(shot)), "some guess should have been wrong");
        assert!(shots.iter().filter(|shot| shot.player == me).all(|shot| heard.contains(shot)));
        heard.sort();
        assert!(heard.windows(2).all(|pair| pair[0] != pair[1]));
    }
}

#[derive(Event, Clone, Debug, PartialEq)]
struct Sound(&'static str);

/// What a reader gets from each of several versions of the same unconfirmed ticks.
fn heard(versions: &[&[&[&'static str]]]) -> Vec<Vec<&'static str>> {
    // A session that never connects confirms nothing.
    let mut table = Table::new(0, Quality { loss: 1.0, ..BAD }, 1, |me| Plan::new(me, 2));
    let world = &mut table.seats[0].world;
    let (start, mut reader) = (world.snapshot().unwrap(), Predicted::<Sound>::new());
    let play = |ticks: &&[&[&'static str]]| {
        world.restore(&start).unwrap();
        for sounds in *ticks {
            sounds.iter().for_each(|sound| world.send(Sound(sound)));
            Schedule::new().run(world, DELTA).unwrap();
        }
        assert_eq!(Confirmed::<Sound>::new().read(world).count(), 0);
        reader.read(world).map(|sound| sound.0).collect()
    };
    versions.iter().map(play).collect()
}

#[test]
fn a_rerun_tick_gives_only_what_is_new_in_it() {
    assert_eq!(heard(&[&[&["a"]], &[&["b", "a"], &["a"]]]), [vec!["a"], vec!["b", "a"]]);
    assert_eq!(heard(&[&[&["a", "a"]], &[&["a", "a", "a"]]]), [vec!["a", "a"], vec!["a"]]);
}

#[test]
fn an_event_that_a_rollback_moves_or_alters_is_not_heard_again() {
    assert_eq!(heard(&[&[&["a"], &[]], &[&[], &["a"]]]), [vec!["a"], vec![]]);
    assert_eq!(heard(&[&[&["a"]], &[&["a, a little to the left"]]]), [vec!["a"], vec![]]);
    assert_eq!(heard(&[&[&["a"]], &[&[]], &[&[], &["a"]]]), [vec!["a"], vec![], vec![]]);
}

#[test]
fn both_readers_work_in_a_view_without_a_session() {
    let (mut confirmed, mut predicted) = (Confirmed::<Shot>::new(), Predicted::<Shot>::new());
    let (mut world, mut counts) = (World::new(), Vec::new());
    let mut view = View::new().with(|world: &World| {
        counts.push((confirmed.read(world).count(), predicted.read(world).count()));
    });
    world.send(Shot { player: 0, tick: 1 });
    for _ in 0..3 {
        view.run(&mut world).unwrap();
        Schedule::new().run(&mut world, DELTA).unwrap();
    }
    drop(view);
    assert_eq!(counts, [(0, 0), (1, 1), (0, 0)]);
}

#[test]
fn a_world_whose_session_was_dropped_confirms_its_ticks_again() {
    let mut seat = Table::new(0, BAD, 1, |me| Plan::new(me, 2)).seats.remove(0);
    seat.world.send(Sound("a"));
    Schedule::new().run(&mut seat.world, DELTA).unwrap();
    let mut reader = Confirmed::<Sound>::new();
    assert_eq!(reader.read(&seat.world).count(), 0);
    drop(seat.session);
    assert_eq!(reader.read(&seat.world).count(), 1);
}
