//! The Game rows, and the world that they share.

mod edits;
mod loops;

pub use edits::idle_tables;
use harness::game::{self, Shape};
use harness::model::{self, Digest, VELOCITY};
use harness::{Job, Trial, for_each_part};

use super::*;

#[derive(Component, Clone)]
struct Frozen;

#[derive(Relation, Clone)]
struct Targets(Entity);

// The types that no row uses.

#[derive(Component, Clone)]
struct Door;

#[derive(Resource, Clone)]
struct Doors(u32);

#[derive(Component, Clone, Copy, PartialEq, Debug)]
#[component(tracked)]
struct Wear(f32);

#[derive(Component, Clone)]
#[component(sparse)]
struct Burning;

#[derive(Component, Clone)]
#[component(sparse)]
struct Selected;

#[derive(Relation, Clone)]
struct OwnedBy(Entity);

pub fn enter(roster: &mut Roster) {
    loops::enter(roster);
    edits::enter(roster);
}

/// The world of a plan, and its entities by number.
fn build(plan: &[Shape]) -> (World, Vec<Entity>) {
    let mut world = World::new();
    world.insert_resource(Doors(0));
    world.on_add(|_: &Door, hook| hook.resource_mut::<Doors>().0 += 1);
    world.on_remove(|_: &Door, hook| hook.resource_mut::<Doors>().0 -= 1);
    let mut entities = Vec::new();
    for (number, shape) in plan.iter().enumerate() {
        let common = (Number(number as u32), Position(model::position(number)), Amount(game::amount(number)));
        let entity = if shape.scenery {
            world.spawn((common, Door, Wear(0.0)))
        } else {
            world.spawn((common, Velocity(VELOCITY)))
        };
        for_each_part!(shape, |part| world.insert(entity, part).unwrap());
        entities.push(entity);
    }
    let some = |percent| game::sample(plan.len(), percent).into_iter().map(|number| entities[number]);
    some(1).for_each(|entity| world.insert(entity, Name::new(format!("thing{}", entity.index()))).unwrap());
    some(2).for_each(|entity| world.insert(entity, Selected).unwrap());
    some(4).for_each(|entity| world.insert(entity, Burning).unwrap());
    let owner = world.spawn(Name::new("player"));
    some(5).for_each(|entity| world.insert(entity, OwnedBy(owner)).unwrap());
    (world, entities)
}

fn game_world(size: usize) -> (World, Vec<Entity>) {
    build(&game::world(size))
}

/// A game's world in which each mover has a link to its target.
fn linked<C: Component>(size: usize, link: fn(Entity) -> C) -> (World, Vec<Entity>) {
    let plan = game::world(size);
    let (mut world, entities) = build(&plan);
    for mover in game::movers(&plan) {
        world.insert(entities[mover], link(entities[game::target(mover, false, size)])).unwrap();
    }
    (world, entities)
}

/// A trial whose world is recorded between rounds.
fn recorded(world: World, run: impl FnMut(&mut World) + 'static, digest: fn(&mut World) -> u64) -> Trial {
    Trial::prepared(world, recorder(), run, digest)
}

/// A trial whose round is one tick, and whose world is recorded between rounds.
fn recorded_ticks(world: World, schedule: Schedule, digest: fn(&mut World) -> u64) -> Trial {
    recorded(world, move |world| schedule.run(world, 1.0 / 60.0).unwrap(), digest)
}

fn digest_positions(world: &mut World) -> u64 {
    world.query::<(&Position, &Amount)>().iter().map(|(position, amount)| Digest::of((position.0, amount.0))).sum()
}
