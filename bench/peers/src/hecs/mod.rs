//! hecs: `query_mut` and prepared queries, views, column batches, and rayon for threads.

mod basics;
mod data;
mod game;
mod logic;
mod rewind;

use harness::Roster;
use hecs::{ColumnBatchBuilder, ColumnBatchType, Component, Entity, World};

harness::components!(#[derive(PartialEq, serde::Serialize, serde::Deserialize)]);

struct Kind<const N: usize>;

pub fn roster() -> Roster {
    let mut roster = Roster::new("hecs");
    game::enter(&mut roster);
    basics::enter(&mut roster);
    harness::rewind::enter::<rewind::Copied>(&mut roster, "column batch");
    logic::enter(&mut roster);
    data::enter(&mut roster);
    roster
}

pub fn checksums<H: crate::Hashing>() -> Roster {
    let mut roster = Roster::new("hecs");
    data::enter_checksums::<H>(&mut roster);
    roster
}

fn bodies(size: usize) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities = world.spawn_batch((0..size).map(body)).collect();
    (world, entities)
}

fn digest_bodies(world: &mut World) -> u64 {
    world.query_mut::<(&Transform, &Position, &Rotation, &Velocity)>().into_iter().map(digest_body).sum()
}

fn movement(world: &mut World) {
    for (position, velocity) in world.query_mut::<(&mut Position, &Velocity)>() {
        position.0 += velocity.0;
    }
}

fn stir(world: &mut World) {
    for (t, p, r, v) in world.query_mut::<(&mut Transform, &mut Position, &mut Rotation, &mut Velocity)>() {
        harness::model::stir(&mut t.0, &mut p.0, &mut r.0, &mut v.0);
    }
}

fn batch_of_bodies(size: usize) -> ColumnBatchBuilder {
    let mut types = ColumnBatchType::new();
    types.add_bundle::<Body>();
    types.into_batch(size as u32)
}

fn fill<T: Component>(batch: &ColumnBatchBuilder, values: impl Iterator<Item = T>) {
    let mut column = batch.writer().unwrap();
    values.for_each(|value| _ = column.push(value));
}
