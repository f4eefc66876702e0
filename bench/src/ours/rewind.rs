//! The Rewind rows.

use dacapo::PagedVec;
use harness::model::NUDGE;
use harness::rewind::{self, Change, DEPTH, Recorder, Stocked};
use harness::{Job, Trial, for_each_kind};

use super::*;

#[derive(Resource, Clone)]
struct Map(PagedVec<u32>);

#[derive(Component, Clone)]
struct Inventory(rewind::Inventory);

pub fn enter(roster: &mut Roster) {
    rewind::enter::<Recorded>(roster, "History");
    roster.enter(Job::SnapshotHeap, "History", rewind::heap::<Recorded>);
    roster.enter(Job::SnapshotIdle, "History", idle);
    roster.enter(Job::SnapshotMap, "PagedVec", map);
}

/// Bodies with a history that can go `TICKS` back.
pub struct Recorded<const TICKS: usize = DEPTH> {
    pub world: World,
    entities: Vec<Entity>,
    pub history: History,
    moving: Schedule,
    idle: Schedule,
}

impl<const TICKS: usize> Recorder for Recorded<TICKS> {
    fn new(size: usize) -> Self {
        let (world, entities) = bodies(size);
        let (moving, idle) = (Schedule::new().with(movement), Schedule::new());
        Self { world, entities, history: History::new(TICKS + 1), moving, idle }
    }

    fn tick(&mut self, change: Change<'_>) {
        let Self { world, entities, .. } = self;
        let mut schedule = &self.idle;
        match change {
            Change::Everything => stir(world),
            Change::Positions => schedule = &self.moving,
            Change::Nudge(picks) => {
                picks.iter().for_each(|&pick| world.get_mut::<Position>(entities[pick]).unwrap().0 += NUDGE);
            }
            Change::Replace(picks) => {
                for &pick in picks {
                    world.despawn(entities[pick]).unwrap();
                    entities[pick] = world.spawn(body(pick));
                }
            }
            Change::Nothing => {}
        }
        schedule.run(world, 1.0 / 60.0).unwrap();
    }

    fn record(&mut self) {
        self.history.record(&mut self.world).unwrap();
    }

    fn go_back(&mut self, ticks: usize) {
        self.history.rewind(&mut self.world, ticks as u64).unwrap();
    }

    fn digest(&mut self) -> u64 {
        let inventories =
            self.world.query::<&Inventory>().iter().map(|it| rewind::digest_inventory(&it.0)).sum::<u64>();
        digest_bodies(&mut self.world) ^ inventories
    }
}

impl Stocked for Recorded {
    fn stocked(size: usize) -> Self {
        let mut recorded = Self::new(0);
        let bodies = (0..size).map(|number| (body(number), Inventory(rewind::inventory(number))));
        recorded.entities = recorded.world.spawn_batch(bodies);
        recorded
    }

    fn inventory_mut(&mut self, number: usize) -> &mut rewind::Inventory {
        &mut self.world.get_mut::<Inventory>(self.entities[number]).unwrap().0
    }
}

fn idle(size: usize) -> Trial {
    let mut recorded = <Recorded>::new(size);
    for (number, &entity) in recorded.entities.iter().enumerate() {
        for_each_kind!(mark(&mut recorded.world, entity, number % 100) 0 1 2 3 4 5 6);
    }
    rewind::idle(recorded)
}

fn map(size: usize) -> Trial {
    let mut recorded = <Recorded>::new(0);
    recorded.world.insert_resource(Map(PagedVec::filled(0, size)));
    let write = move |recorded: &mut Recorded| {
        recorded.tick(Change::Nothing);
        let tick = recorded.world.tick() as u32;
        recorded.world.resource_mut::<Map>().0[rewind::cell_written(tick, size)] = tick;
    };
    Trial::prepared(recorded, write, Recorded::record, |recorded| {
        recorded.go_back(DEPTH - 1);
        rewind::digest_map(recorded.world.resource::<Map>().0.iter())
    })
}
