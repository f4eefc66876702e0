//! The Rewind rows.

use dacapo::PagedVec;
use harness::model::NUDGE;
use harness::rewind::{self, Change, DEPTH, Recorder};
use harness::{Job, Trial};

use super::*;

#[derive(Resource, Clone)]
struct Map(PagedVec<u32>);

pub fn enter(roster: &mut Roster) {
    rewind::enter::<Recorded>(roster, "History");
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
        digest_bodies(&mut self.world)
    }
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
