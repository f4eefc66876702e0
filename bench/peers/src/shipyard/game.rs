//! The Game rows that shipyard has a way to do. It has no relations, no commands and no moves between tables.

use harness::game::{self, Shape};
use harness::model::{self, Digest, NUDGE, Tally, VELOCITY, Vec3};
use harness::{Job, Trial, for_each_part, with_shot};
use shipyard::Get;
use shipyard::sparse_set::SparseSet;

use super::*;

#[derive(Component)]
struct Frozen;

#[derive(Component)]
struct Chases(EntityId);

#[derive(Component)]
struct Push(Vec3);

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::GameFor, "for", plain_for);
    roster.enter(Job::GameForEach, "iter", |size| moving(game_world(size).0));
    roster.enter(Job::GameSmallTables, "iter", |size| moving(build(&game::small_tables(size)).0));
    roster.enter(Job::GameOptional, "iter, get", optional);
    roster.enter(Job::GameSum, "iter", sum);
    roster.enter(Job::GameGet, "views", get);
    roster.enter(Job::GameChase, "iter, get", chase);
    roster.enter(Job::GameSparseFew, "iter", |size| sparse(size, 10));
    roster.enter(Job::GameSparseMost, "iter", |size| sparse(size, 90));
    roster.enter(Job::GameHalfDisabled, "iter", half_removed);
    roster.enter(Job::GameNewWorld, "add_entity", new_world);
    roster.enter(Job::BatchDespawn, "delete_any", batch_despawn);
}

/// The world of a plan, and its entities by number.
fn build(plan: &[Shape]) -> (World, Vec<EntityId>) {
    let (mut world, mut entities) = (World::new(), Vec::new());
    for (number, shape) in plan.iter().enumerate() {
        let entity =
            world.add_entity((Number(number as u32), Position(model::position(number)), Amount(game::amount(number))));
        if !shape.scenery {
            world.add_component(entity, (Velocity(VELOCITY),));
        }
        for_each_part!(shape, |part| world.add_component(entity, (part,)));
        entities.push(entity);
    }
    (world, entities)
}

fn game_world(size: usize) -> (World, Vec<EntityId>) {
    build(&game::world(size))
}

fn spawn_shots(world: &mut World, count: usize) {
    (0..count).for_each(|number| with_shot!(number, |shot| world.add_entity(shot)));
}

fn digest_positions(world: &mut World) -> u64 {
    world.run(|positions: View<Position>, amounts: View<Amount>| {
        (&positions, &amounts).iter().map(|(position, amount)| Digest::of((position.0, amount.0))).sum()
    })
}

fn digest_shots(world: &mut World) -> u64 {
    world.run(|spots: View<Spot>, speeds: View<Speed>, lives: View<Life>| {
        (&spots, &speeds, &lives).iter().map(digest_dot).sum()
    })
}

fn moving(world: World) -> Trial {
    Trial::new(world, |world| world.run(movement), digest_positions)
}

/// A trial whose result is what its last round read.
fn reading(world: World, mut read: impl FnMut(&World) -> u64 + 'static) -> Trial {
    Trial::new((world, 0), move |(world, seen)| *seen = read(world), |state| state.1)
}

fn plain_for(size: usize) -> Trial {
    fn advance(mut positions: ViewMut<Position>, velocities: View<Velocity>) {
        for (position, velocity) in (&mut positions, &velocities).iter() {
            position.0 += velocity.0;
        }
    }
    Trial::new(game_world(size).0, |world| world.run(advance), digest_positions)
}

fn optional(size: usize) -> Trial {
    fn mend(mut amounts: ViewMut<Amount>, armors: View<Armor>, shields: View<Shield>) {
        (&mut amounts).iter().with_id().for_each(|(entity, amount)| {
            game::mend(&mut amount.0, armors.get(entity).ok().map(|it| it.0), shields.get(entity).ok().map(|it| it.0));
        });
    }
    Trial::new(game_world(size).0, |world| world.run(mend), digest_positions)
}

fn sum(size: usize) -> Trial {
    fn add_up(numbers: View<Number>, frozen: View<Frozen>) -> u32 {
        (&numbers, !&frozen).iter().map(|(number, _)| number.0).sum()
    }
    reading(game_world(size).0, |world| world.run(add_up).into())
}

fn get(size: usize) -> Trial {
    let (world, entities) = game_world(size);
    let entities = model::shuffled(entities);
    reading(world, move |world| {
        let (positions, amounts) = world.borrow::<(View<Position>, View<Amount>)>().unwrap();
        let add = |sum: Tally, &entity: &EntityId| sum.with(positions[entity].0.x + amounts[entity].0);
        entities.iter().fold(Tally::default(), add).digest()
    })
}

fn chase(size: usize) -> Trial {
    fn steer(positions: View<Position>, chases: View<Chases>, mut velocities: ViewMut<Velocity>) {
        (&positions, &chases, &mut velocities).iter().for_each(|(position, chases, velocity)| {
            if let Ok(target) = positions.get(chases.0) {
                velocity.0 = game::steer(position.0, target.0);
            }
        });
    }
    fn digest(positions: View<Position>, velocities: View<Velocity>) -> u64 {
        model::digest((&positions, &velocities).iter().map(|(position, velocity)| (position.0, velocity.0)))
    }
    let plan = game::world(size);
    let (mut world, entities) = build(&plan);
    for mover in game::movers(&plan) {
        world.add_component(entities[mover], (Chases(entities[game::target(mover, false, size)]),));
    }
    Trial::new(world, |world| world.run(steer), |world| world.run(digest))
}

fn sparse(size: usize, percent: usize) -> Trial {
    fn push(mut positions: ViewMut<Position>, pushes: View<Push>) {
        (&mut positions, &pushes).iter().for_each(|(position, push)| position.0 += push.0);
    }
    let (mut world, entities) = game_world(size);
    game::sample(size, percent).into_iter().for_each(|number| world.add_component(entities[number], (Push(NUDGE),)));
    Trial::new(world, |world| world.run(push), digest_positions)
}

fn half_removed(size: usize) -> Trial {
    let (mut world, entities) = game_world(size);
    game::sample(size, 50).into_iter().for_each(|number| world.delete_component::<(Velocity,)>(entities[number]));
    moving(world)
}

fn new_world(size: usize) -> Trial {
    let make = move || {
        let mut world = World::new();
        spawn_shots(&mut world, size);
        let sum = world.run(|spots: View<Spot>| spots.iter().fold(Tally::default(), |sum, spot| sum.with(spot.0.x)));
        (world, sum)
    };
    Trial::making(make, |(world, sum)| digest_shots(world) ^ sum.digest())
}

fn batch_despawn(size: usize) -> Trial {
    Trial::prepared(
        game_world(size).0,
        move |world| spawn_shots(world, size / 4),
        |world| world.delete_any::<SparseSet<Life>>(),
        |world| digest_shots(world) ^ digest_positions(world),
    )
}
