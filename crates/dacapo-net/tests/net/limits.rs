//! The sizes of inputs, datagrams and the history.

use dacapo::prelude::*;
use dacapo_net::{Error, NetInput, Session, Setup, Status};
use serde::{Deserialize, Serialize};

use crate::game::{DELTA, offline};
use crate::link::{BAD, GOOD, Link};
use crate::table::{Plan, Table};

/// Sessions of a game with no rules, whose input is any type.
fn sessions<I: NetInput>(link: &Link, setups: impl IntoIterator<Item = Setup<usize>>) -> Vec<(World, Session<I>)> {
    let start = |(me, setup)| {
        let mut world = World::new();
        let session = Session::start(setup, link.socket(me), &mut world, Schedule::new(), Registry::new()).unwrap();
        (world, session)
    };
    setups.into_iter().enumerate().map(start).collect()
}

#[test]
fn busy_inputs_arrive_through_an_outage_in_datagrams_of_at_most_1200_bytes() {
    let busy = |player: usize, tick: u64| -> [u64; 4] {
        let mut rng = fastrand::Rng::with_seed(tick * 4 + player as u64);
        std::array::from_fn(|_| rng.u64(..))
    };
    for cut in [1, 4] {
        let link = Link::new(1, BAD);
        let setups = (0..5).map(|me| {
            let setup = Plan::new(me, 4).setup.with_input_delay(15).with_max_prediction(32).with_last_tick(250);
            if me == 0 { setup.with_spectator(4) } else { setup }
        });
        let mut peers = sessions(&link, setups);
        let mut statuses = [Status::Connecting; 5];
        for frame in 0..900 {
            match frame {
                160 => link.cut_off(cut),
                340 => link.wires().meddler = None,
                _ => {}
            }
            link.wires().now += f64::from(DELTA);
            for (me, (world, session)) in peers.iter_mut().enumerate() {
                // The tick to which this input leads, after the delay.
                statuses[me] = session.advance(world, DELTA, |world| busy(me, world.tick() + 16)).unwrap();
            }
            assert!(link.wires().largest <= 1200, "a datagram of {} bytes", link.wires().largest);
        }
        assert_eq!(statuses, [Status::Finished; 5]);
        for (tick, player) in (16..=250).flat_map(|tick| (0..4).map(move |player| (tick, player))) {
            assert!(peers.iter().all(|it| it.1.history().input(tick, player) == Some(&busy(player, tick))));
        }
    }
}

#[test]
fn an_input_that_outgrows_the_limit_is_named_with_its_tick_and_size() {
    let link = Link::new(1, GOOD);
    let mut peers = sessions(&link, (0..2).map(|me| Plan::new(me, 2).setup));
    let error = (0..200).find_map(|_| {
        link.wires().now += f64::from(DELTA);
        let input = |world: &World| vec![0_u8; if world.tick() == 9 { 40 } else { 24 }];
        peers.iter_mut().find_map(|(world, session)| session.advance(world, DELTA, input).err())
    });
    let Some(Error::Setup { problem, .. }) = error else { panic!("{error:?}") };
    assert!(problem.starts_with("the input given at tick 9, a value of"), "{problem}");
    assert!(problem.contains("Vec<u8>, takes 48 bytes, and the most is 32\nhelp: "), "{problem}");
}

/// A megabyte that changes each tick.
#[derive(Resource, Clone, Serialize, Deserialize)]
struct Terrain(Vec<u8>);

impl dacapo::HeapSize for Terrain {
    fn heap_size(&self) -> usize {
        self.0.len()
    }
}

fn large(me: usize) -> Plan {
    let mut plan = Plan::new(me, 2).serial().setup(|setup| setup.with_desync_detection(false).with_last_tick(100));
    plan.world.insert_resource(Terrain(vec![0; 1 << 20]));
    plan.registry.resource::<Terrain>("terrain");
    Plan { schedule: plan.schedule.with(|mut terrain: ResMut<Terrain>| terrain.0[0] ^= 1), ..plan }
}

#[test]
fn a_large_world_keeps_a_short_history_and_a_small_one_256_ticks() {
    let mut table = Table::new(1, GOOD, 2, large);
    table.run(10.0);
    let history = table.seats[0].session.history();
    assert_eq!(history.ticks().map(|ticks| *ticks.end()), Some(100));
    assert!((16 << 20..=32 << 20).contains(&history.bytes()), "{} bytes", history.bytes());

    let mut table = Table::new(1, GOOD, 2, |me| Plan::new(me, 2).serial());
    table.run(6.0);
    assert_eq!(table.seats[0].session.history().len(), 256);
}

#[test]
fn the_history_can_be_made_longer_or_cut_to_what_rollbacks_need() {
    let mut table = Table::new(1, BAD, 3, |me| {
        let plan = Plan::new(me, 3).serial().setup(|setup| setup.with_last_tick(400));
        plan.setup(|it| {
            [it.clone().with_history(0), it.clone().with_history_budget(0), it.with_history(300)][me].clone()
        })
    });
    table.run(20.0);
    table.seats.iter().for_each(|seat| seat.assert_finished_with(&offline(3, 2, 400).0));
    let lengths: Vec<_> = table.seats.iter().map(|seat| seat.session.history().len()).collect();
    assert!(lengths[0] < 20 && lengths[1] < 20 && lengths[2] == 300, "{lengths:?}");
}
