//! The Rewind rows: a clone of the world for each tick.

use harness::model::{self, NUDGE};
use harness::rewind::{Change, Recorder, Ring};
use shipyard::sparse_set::SparseSet;

use super::*;

pub struct Cloned {
    world: World,
    entities: Vec<EntityId>,
    copies: Ring<World>,
}

fn clonable(mut world: World) -> World {
    world.register_clone::<(SparseSet<Transform>, SparseSet<Position>, SparseSet<Rotation>, SparseSet<Velocity>)>();
    world
}

fn stir(mut t: ViewMut<Transform>, mut p: ViewMut<Position>, mut r: ViewMut<Rotation>, mut v: ViewMut<Velocity>) {
    (&mut t, &mut p, &mut r, &mut v)
        .iter()
        .for_each(|(t, p, r, v)| model::stir(&mut t.0, &mut p.0, &mut r.0, &mut v.0));
}

impl Recorder for Cloned {
    fn new(size: usize) -> Self {
        let (world, entities) = bodies(size);
        Self { world: clonable(world), entities, copies: Ring::default() }
    }

    fn tick(&mut self, change: Change<'_>) {
        let Self { world, entities, .. } = self;
        match change {
            Change::Everything => world.run(stir),
            Change::Positions => world.run(movement),
            Change::Nudge(picks) => world.run(|mut positions: ViewMut<Position>| {
                picks.iter().for_each(|&pick| positions[entities[pick]].0 += NUDGE);
            }),
            Change::Replace(picks) => {
                for &pick in picks {
                    world.delete_entity(entities[pick]);
                    entities[pick] = world.add_entity(body(pick));
                }
            }
            Change::Nothing => {}
        }
    }

    fn record(&mut self) {
        self.copies.record(|oldest| {
            drop(oldest);
            clonable(self.world.clone())
        });
    }

    fn go_back(&mut self, ticks: usize) {
        self.world = clonable(self.copies.go_back(ticks).clone());
    }

    fn digest(&mut self) -> u64 {
        digest_bodies(&mut self.world)
    }
}
