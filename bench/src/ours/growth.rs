//! How dacapo's costs grow. A job that is linear may cost 15 times as much at ten times the size, which leaves
//! room for the larger size to fall out of a cache; a job that should not grow may cost twice as much.

use harness::rewind::{self, Change, Recorder};
use harness::{Growth, Trial, Unit, for_each_kind};

use super::basics::{self, Kind};
use super::data::{self, Hashed};
use super::rewind::Recorded;
use super::*;

const LINEAR: f64 = 15.0;
const FLAT: f64 = 2.0;

#[rustfmt::skip]
pub fn checks() -> Vec<Growth> {
    vec![
        Growth::tenfold("iterate", "10,000 to 100,000 bodies", iterate, 10_000, LINEAR),
        Growth::tenfold("spawn_despawn", "10,000 to 100,000 bodies", basics::spawn_despawn, 10_000, LINEAR),
        Growth::tenfold("tree_walk", "10,000 to 100,000 nodes", logic::tree_walk, 10_000, LINEAR),
        Growth::tenfold("tree_churn", "10,000 to 100,000 nodes", logic::tree_churn, 10_000, LINEAR),
        Growth::tenfold("save", "10,000 to 100,000 bodies", data::save, 10_000, LINEAR),
        Growth::tenfold("load", "10,000 to 100,000 bodies", data::load, 10_000, LINEAR),
        Growth::tenfold("scene_time", "10,000 to 100,000 named bodies", data::scene, 10_000, 12.0),
        Growth::tenfold("scene_memory", "the same, at the peak", data::scene, 10_000, 12.0).counting(Unit::PeakBytes),
        Growth::tenfold("changed_100", "among 100,000 to 1,000,000 bodies", logic::changed_few, 100_000, FLAT),
        Growth::tenfold("checksum_clustered", "1,000 moved, of 100,000 to 1,000,000", clustered, 100_000, FLAT),
        Growth::tenfold("snapshot_idle", "100,000 to 1,000,000 bodies", rewind::idle::<Recorded>, 100_000, FLAT),
        Growth::tenfold("tables_make", "200 to 2,000 tables", |count| Trial::making(move || tables(count), |_| 0), 200, LINEAR),
        Growth::tenfold("tables_iterate", "200 to 2,000 tables", iterate_tables, 200, LINEAR),
        Growth::tenfold("tables_unrelated", "a spawn, a query and a despawn beside 200 to 2,000", unrelated, 200, FLAT),
        Growth::tenfold("tables_record", "an idle tick of 200 to 2,000 tables", record_tables, 200, LINEAR),
        Growth::between("tables_get", "100,000 look-ups in 1 table, in 26", (get::<false>, 100_000), (get::<true>, 100_000), FLAT),
        Growth::tenfold("systems_run", "100 to 1,000 systems", logic::tiny_systems, 100, LINEAR),
        Growth::tenfold("systems_plan", "building and first running 100 to 1,000", plan, 100, LINEAR),
        Growth::between("history_record", "a history of 60 to 600 ticks", (record::<60>, 100_000), (record::<600>, 100_000), FLAT),
        Growth::between("history_rewind", "going back 59 to 599 ticks and forth", (seek::<60>, 100_000), (seek::<600>, 100_000), FLAT),
        Growth::between("history_memory", "100,000 bodies, then 600 ticks in which 1,000 move", (world, 100_000), (history, 100_000), 2.0)
            .counting(Unit::Bytes),
    ]
}

fn iterate(size: usize) -> Trial {
    Trial::new(bodies(size).0, basics::advance, digest_bodies)
}

fn clustered(size: usize) -> Trial {
    harness::data::clustered::<Hashed>(size, size.min(1_000))
}

/// One body in each of `count` tables.
fn tables(count: usize) -> World {
    fn mark<const N: usize>(world: &mut World, entity: Entity, bits: usize) {
        if bits >> N & 1 != 0 {
            world.insert(entity, Kind::<N>).unwrap();
        }
    }
    let mut world = World::new();
    for number in 0..count {
        let entity = world.spawn(body(number));
        for_each_kind!(mark(&mut world, entity, number) 0 1 2 3 4 5 6 7 8 9 10);
    }
    world
}

fn iterate_tables(count: usize) -> Trial {
    Trial::new(tables(count), basics::advance, digest_bodies)
}

fn unrelated(count: usize) -> Trial {
    let run = |world: &mut World| {
        let entity = world.spawn(Amount(1.0));
        world.query::<&mut Amount>().for_each(|amount| amount.0 += 1.0);
        world.despawn(entity).unwrap();
    };
    Trial::new(tables(count), run, digest_bodies)
}

fn record_tables(count: usize) -> Trial {
    let (idle, mut history) = (Schedule::new(), History::new(8));
    let record = move |world: &mut World| history.record(world).unwrap();
    Trial::prepared(tables(count), move |world| idle.run(world, 1.0).unwrap(), record, digest_bodies)
}

fn get<const SPREAD: bool>(size: usize) -> Trial {
    fn spawn<const N: usize>(world: &mut World, size: usize, entities: &mut Vec<Entity>) {
        entities.extend(world.spawn_batch((N..size).step_by(26).map(|number| (body(number), Kind::<N>))));
    }
    if !SPREAD {
        return basics::query_get(bodies(size));
    }
    let (mut world, mut entities) = (World::new(), Vec::new());
    for_each_kind!(spawn(&mut world, size, &mut entities));
    basics::query_get((world, entities))
}

fn plan(count: usize) -> Trial {
    let run = move |world: &mut World| {
        (0..count).fold(Schedule::new(), |schedule, _| schedule.with(movement)).run(world, 1.0).unwrap();
    };
    Trial::new(bodies(10).0, run, digest_bodies)
}

/// A tick in which the first hundredth of the bodies move.
fn nudge<const TICKS: usize>(size: usize) -> impl Fn(&mut Recorded<TICKS>) {
    let neighbours = Vec::from_iter(0..size / 100);
    move |world| world.tick(Change::Nudge(&neighbours))
}

fn fill<const TICKS: usize>(world: &mut Recorded<TICKS>, size: usize) {
    let tick = nudge(size);
    for _ in 0..TICKS {
        tick(world);
        world.record();
    }
}

fn filled<const TICKS: usize>(size: usize) -> Recorded<TICKS> {
    let mut world = Recorded::new(size);
    fill(&mut world, size);
    world
}

fn record<const TICKS: usize>(size: usize) -> Trial {
    Trial::prepared(filled::<TICKS>(size), nudge(size), Recorded::record, Recorded::digest)
}

fn seek<const TICKS: usize>(size: usize) -> Trial {
    let run = |recorded: &mut Recorded<TICKS>| {
        for tick in [1, TICKS as u64] {
            recorded.history.seek(&mut recorded.world, tick).unwrap();
        }
    };
    Trial::new(filled(size), run, Recorded::digest)
}

fn world(size: usize) -> Trial {
    Trial::making(move || bodies(size).0, digest_bodies)
}

/// Counts what the history adds to a world that is there already.
fn history(size: usize) -> Trial {
    Trial::new(Recorded::<600>::new(size), move |world| fill(world, size), Recorded::digest)
}
