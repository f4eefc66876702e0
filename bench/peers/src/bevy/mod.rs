//! bevy_ecs: cached queries, contiguous iteration, and change detection bypassed unless it is the job.

mod basics;
mod game;
mod logic;
mod mods;
mod observers;
mod relations;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{MultiThreadedExecutor, SingleThreadedExecutor};
use bevy_tasks::{ComputeTaskPool, TaskPool};
use harness::{Roster, Trial};

harness::components!(#[derive(Component)]);

#[derive(Component)]
struct Kind<const N: usize>;

pub fn roster() -> Roster {
    ComputeTaskPool::get_or_init(TaskPool::new);
    let mut roster = Roster::new("bevy");
    game::enter(&mut roster);
    basics::enter(&mut roster);
    logic::enter(&mut roster);
    observers::enter(&mut roster);
    relations::enter(&mut roster);
    mods::enter(&mut roster);
    roster
}

fn bodies(size: usize) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities = world.spawn_batch((0..size).map(body)).collect();
    (world, entities)
}

fn digest_bodies(world: &mut World) -> u64 {
    world.query::<(&Transform, &Position, &Rotation, &Velocity)>().iter(world).map(digest_body).sum()
}

#[inline]
fn movement(mut movers: Query<(&mut Position, &Velocity)>) {
    for (mut positions, velocities) in movers.contiguous_iter_mut().unwrap() {
        for (position, velocity) in positions.bypass_change_detection().iter_mut().zip(velocities) {
            position.0 += velocity.0;
        }
    }
}

fn one_thread() -> Schedule {
    let mut schedule = Schedule::default();
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule
}

fn all_threads() -> Schedule {
    let mut schedule = Schedule::default();
    schedule.set_executor(MultiThreadedExecutor::new());
    schedule
}

/// A trial whose round is one run of the schedule.
fn ticking(world: World, mut schedule: Schedule, digest: fn(&mut World) -> u64) -> Trial {
    Trial::new(world, move |world| schedule.run(world), digest)
}
