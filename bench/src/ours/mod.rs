//! dacapo's entries: the calls that its guide teaches, with default features.

mod basics;
#[cfg(feature = "colony")]
mod colony;
mod data;
mod game;
mod growth;
mod logic;
mod mods;
mod observers;
mod relations;
mod rewind;
#[cfg(feature = "spatial")]
mod spatial;

#[cfg(feature = "colony")]
pub use self::colony::port_roster;
use dacapo::prelude::*;
pub use data::OurHashing;
pub use growth::checks as growth_checks;
use harness::{OURS, Roster};

harness::components!(#[derive(Component, serde::Serialize, serde::Deserialize)]);

#[derive(Component, Clone)]
struct Kind<const N: usize>;

/// The entries of the groups whose features are on. The others are type-checked, but no code is made for them.
pub fn roster() -> Roster {
    let mut roster = Roster::new(OURS);
    if cfg!(feature = "game") {
        game::enter(&mut roster);
    }
    #[cfg(feature = "colony")]
    colony::enter(&mut roster);
    if cfg!(feature = "core") {
        basics::enter(&mut roster);
    }
    if cfg!(feature = "rewind") {
        rewind::enter(&mut roster);
    }
    if cfg!(feature = "logic") {
        logic::enter(&mut roster);
    }
    if cfg!(feature = "teams") {
        observers::enter(&mut roster);
        relations::enter(&mut roster);
    }
    if cfg!(feature = "data") {
        data::enter(&mut roster);
    }
    #[cfg(feature = "spatial")]
    spatial::enter(&mut roster);
    if cfg!(feature = "mods") {
        mods::enter(&mut roster);
    }
    roster
}

/// Gives an entity `Kind<N>` if bit `N` is set.
fn mark<const N: usize>(world: &mut World, entity: Entity, bits: usize) {
    if bits >> N & 1 != 0 {
        world.insert(entity, Kind::<N>).unwrap();
    }
}

/// A function that ends a tick, and records it in a history of its own.
fn recorder() -> impl FnMut(&mut World) {
    let (idle, mut history) = (Schedule::new(), History::new(harness::rewind::DEPTH + 1));
    move |world| {
        idle.run(world, 1.0 / 60.0).unwrap();
        history.record(world).unwrap();
    }
}

fn advance(world: &mut World) {
    world.query::<(&mut Position, &Velocity)>().for_each(|(position, velocity)| position.0 += velocity.0);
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
