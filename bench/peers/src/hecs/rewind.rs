//! The Rewind rows: a full copy of the world for each tick, by column batches.

use harness::model::NUDGE;
use harness::rewind::{Change, Recorder, Ring};
use hecs::Archetype;

use super::*;

pub struct Copied {
    world: World,
    entities: Vec<Entity>,
    copies: Ring<World>,
}

/// It hands out new ids instead of keeping the old, which is quicker than a true restore could be.
fn copy(world: &World) -> World {
    fn column<T: Component + Copy>(table: &Archetype, batch: &ColumnBatchBuilder) {
        fill(batch, table.get::<&T>().unwrap().iter().copied());
    }
    let mut copy = World::new();
    for table in world.archetypes().filter(|table| !table.is_empty()) {
        let batch = batch_of_bodies(table.len() as usize);
        column::<Transform>(table, &batch);
        column::<Position>(table, &batch);
        column::<Rotation>(table, &batch);
        column::<Velocity>(table, &batch);
        copy.spawn_column_batch(batch.build().unwrap());
    }
    copy
}

impl Recorder for Copied {
    fn new(size: usize) -> Self {
        let (world, entities) = bodies(size);
        Self { world, entities, copies: Ring::default() }
    }

    fn tick(&mut self, change: Change<'_>) {
        let Self { world, entities, .. } = self;
        match change {
            Change::Everything => stir(world),
            Change::Positions => movement(world),
            Change::Nudge(picks) => {
                picks.iter().for_each(|&pick| world.get::<&mut Position>(entities[pick]).unwrap().0 += NUDGE);
            }
            Change::Replace(picks) => {
                for &pick in picks {
                    world.despawn(entities[pick]).unwrap();
                    entities[pick] = world.spawn(body(pick));
                }
            }
            Change::Nothing => {}
        }
    }

    fn record(&mut self) {
        self.copies.record(|oldest| {
            drop(oldest);
            copy(&self.world)
        });
    }

    fn go_back(&mut self, ticks: usize) {
        self.world = copy(self.copies.go_back(ticks));
    }

    fn digest(&mut self) -> u64 {
        digest_bodies(&mut self.world)
    }
}
