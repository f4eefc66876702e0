//! How dacapo's costs grow. A job that is linear may cost 15 times as much at ten times the size, which leaves
//! room for the larger size to fall out of a cache; a job that should not grow may cost twice as much.

use harness::rewind::{self, Change, Recorder};
use harness::{Growth, Trial, Unit, for_each_kind};

use super::data::{self, Hashed};
use super::rewind::Recorded;
use super::*;

const LINEAR: f64 = 15.0;
const FLAT: f64 = 2.0;
/// What marking the written rows for a history may add to a write.
const MARKING: f64 = 1.3;

#[rustfmt::skip]
pub fn checks() -> Vec<Growth> {
    vec![
        Growth::tenfold("iterate", "10,000 to 100,000 bodies", iterate, 10_000, LINEAR),
        Growth::tenfold("spawn_despawn", "10,000 to 100,000 bodies", basics::spawn_despawn, 10_000, LINEAR),
        Growth::tenfold("tree_walk", "10,000 to 100,000 nodes", logic::tree_walk, 10_000, LINEAR),
        Growth::tenfold("tree_churn", "10,000 to 100,000 nodes", logic::tree_churn, 10_000, LINEAR),
        Growth::tenfold("save", "10,000 to 100,000 bodies", data::save, 10_000, LINEAR),
        Growth::tenfold("load", "10,000 to 100,000 bodies", data::load, 10_000, LINEAR),
        Growth::tenfold("scene_time", "10,000 to 100,000 named bodies", data::scene::<0>, 10_000, 12.0),
        Growth::tenfold("scene_memory", "the same, at the peak", data::scene::<0>, 10_000, 12.0).counting(Unit::PeakBytes),
        Growth::between("scene_depth", "10,000 named bodies under 1 level, under 90", (data::scene::<1>, 10_000), (data::scene::<90>, 10_000), FLAT),
        Growth::between("query_get_mut_recorded", "100,000 writes by entity, without and with a history", (query_get_mut::<false>, 100_000), (query_get_mut::<true>, 100_000), MARKING),
        Growth::between("world_get_mut_recorded", "the same, with no query", (world_get_mut::<false>, 100_000), (world_get_mut::<true>, 100_000), MARKING),
        Growth::tenfold("changed_100", "among 100,000 to 1,000,000 bodies", logic::changed_few, 100_000, FLAT),
        Growth::tenfold("checksum_clustered", "1,000 moved, of 100,000 to 1,000,000", clustered, 100_000, FLAT),
        Growth::tenfold("snapshot_idle", "100,000 to 1,000,000 bodies", |size| rewind::idle(<Recorded>::new(size)), 100_000, FLAT),
        Growth::tenfold("tables_make", "200 to 2,000 tables", |count| Trial::making(move || tables(count), |_| 0), 200, LINEAR),
        Growth::tenfold("tables_iterate", "200 to 2,000 tables", iterate_tables, 200, LINEAR),
        Growth::tenfold("tables_unrelated", "a spawn, a query and a despawn beside 200 to 2,000", unrelated, 200, FLAT),
        Growth::tenfold("tables_record", "an idle tick of 200 to 2,000 tables", record_tables, 200, LINEAR),
        Growth::tenfold("tables_idle", "a tick of 20 idle systems beside 800 to 8,000 tables", game::idle_tables, 800, FLAT),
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
    Trial::new(bodies(size).0, advance, digest_bodies)
}

fn query_get_mut<const RECORDED: bool>(size: usize) -> Trial {
    writing(size, RECORDED, basics::query_get_mut)
}

fn world_get_mut<const RECORDED: bool>(size: usize) -> Trial {
    writing(size, RECORDED, basics::world_get_mut)
}

fn writing(size: usize, recorded: bool, nudge: fn(&mut World, &[Entity])) -> Trial {
    let (world, entities) = bodies(size);
    let (entities, mut record) = (harness::model::shuffled(entities), recorder());
    let prepare = move |world: &mut World| {
        if recorded {
            record(world);
        }
    };
    Trial::prepared(world, prepare, move |world| nudge(world, &entities), digest_bodies)
}

fn clustered(size: usize) -> Trial {
    harness::data::clustered::<Hashed>(size, size.min(1_000))
}

/// One body in each of `count` tables.
fn tables(count: usize) -> World {
    let mut world = World::new();
    for number in 0..count {
        let entity = world.spawn(body(number));
        for_each_kind!(mark(&mut world, entity, number) 0 1 2 3 4 5 6 7 8 9 10);
    }
    world
}

fn iterate_tables(count: usize) -> Trial {
    Trial::new(tables(count), advance, digest_bodies)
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
