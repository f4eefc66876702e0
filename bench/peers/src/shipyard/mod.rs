//! shipyard: views borrowed once for a loop, bulk spawns, and no tracking unless it is the job.

mod basics;
mod game;
mod logic;
mod rewind;

use harness::rewind::Recorder;
use harness::{Job, Roster};
use shipyard::{Component, EntityId, IntoIter, View, ViewMut, World};

harness::components!(#[derive(Component)]);

#[derive(Component)]
struct Kind<const N: usize>;

pub fn roster() -> Roster {
    let mut roster = Roster::new("shipyard");
    game::enter(&mut roster);
    basics::enter(&mut roster);
    harness::rewind::enter::<rewind::Cloned>(&mut roster, "clone");
    roster.enter(Job::SnapshotIdle, "clone", |size| harness::rewind::idle(rewind::Cloned::new(size)));
    logic::enter(&mut roster);
    roster
}

fn bodies(size: usize) -> (World, Vec<EntityId>) {
    let mut world = World::new();
    let entities = world.bulk_add_entity((0..size).map(body)).collect();
    (world, entities)
}

fn digest_bodies(world: &mut World) -> u64 {
    world.run(|t: View<Transform>, p: View<Position>, r: View<Rotation>, v: View<Velocity>| {
        (&t, &p, &r, &v).iter().map(digest_body).sum()
    })
}

fn movement(mut positions: ViewMut<Position>, velocities: View<Velocity>) {
    (&mut positions, &velocities).iter().for_each(|(position, velocity)| position.0 += velocity.0);
}
