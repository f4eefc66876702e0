//! dacapo's entries: the calls that its guide teaches, with default features.

mod basics;
mod data;
mod growth;
mod logic;
mod rewind;

use dacapo::prelude::*;
pub use data::OurHashing;
pub use growth::checks as growth_checks;
use harness::{OURS, Roster};

harness::components!(#[derive(Component, serde::Serialize, serde::Deserialize)]);

pub fn roster() -> Roster {
    let mut roster = Roster::new(OURS);
    basics::enter(&mut roster);
    rewind::enter(&mut roster);
    logic::enter(&mut roster);
    data::enter(&mut roster);
    roster
}

fn bodies(size: usize) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities = world.spawn_batch((0..size).map(body));
    (world, entities)
}

fn digest_bodies(world: &mut World) -> u64 {
    world.query::<(&Transform, &Position, &Rotation, &Velocity)>().iter().map(digest_body).sum()
}

fn movement(mut movers: Query<(&mut Position, &Velocity)>) {
    movers.for_each(|(position, velocity)| position.0 += velocity.0);
}

fn stir(world: &mut World) {
    let mut bodies = world.query::<(&mut Transform, &mut Position, &mut Rotation, &mut Velocity)>();
    bodies.for_each(|(t, p, r, v)| harness::model::stir(&mut t.0, &mut p.0, &mut r.0, &mut v.0));
}

/// A trial whose round is one tick.
fn ticking(world: World, schedule: Schedule, digest: fn(&mut World) -> u64) -> harness::Trial {
    harness::Trial::new(world, move |world| schedule.run(world, 1.0 / 60.0).unwrap(), digest)
}
