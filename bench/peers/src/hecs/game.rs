//! The Game rows that hecs has a way to do. It has no sparse storage, no relations and no systems.

use harness::game::{self, NAMES, Shape};
use harness::model::{self, Digest, Tally, VELOCITY};
use harness::{Job, Trial, for_each_part, with_shot};
use hecs::{CommandBuffer, PreparedQuery, With, Without};

use super::basics::{by_table, enter_loop, move_columns};
use super::*;

struct Frozen;
struct Door;
struct Wear(#[expect(dead_code)] f32);
struct Chases(Entity);
/// A name is a component like any other here: nothing finds an entity by it.
struct Name(&'static str);

type Mover<'w> = (&'w mut Position, &'w Velocity);
type Mended<'w> = (&'w mut Amount, Option<&'w Armor>, Option<&'w Shield>);

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::GameFor, "query_mut", |size| Trial::new(whole(size), movement, digest_positions));
    roster.enter(Job::GameFor, "PreparedQuery", prepared_for);
    roster.enter(Job::GameForEach, "columns", |size| Trial::new(whole(size), move_columns, digest_positions));
    enter_loop!(roster, Job::GameForEach, whole, Mover, |(p, v)| p.0 += v.0, digest_positions);
    roster.enter(Job::GameSmallTables, "columns", |size| Trial::new(small(size), move_columns, digest_positions));
    enter_loop!(roster, Job::GameSmallTables, small, Mover, |(p, v)| p.0 += v.0, digest_positions);
    enter_loop!(roster, Job::GameOptional, whole, Mended, mend, digest_positions);
    roster.enter(Job::GameSum, "query_mut", sum);
    roster.enter(Job::GameSum, "PreparedQuery", prepared_sum);
    roster.enter(Job::GameGet, "view", get);
    roster.enter(Job::GameChase, "iter_batched, view", chase);
    roster.enter(Job::GameHalfDisabled, "columns", |size| Trial::new(halved(size), move_columns, digest_positions));
    enter_loop!(roster, Job::GameHalfDisabled, halved, Mover, |(p, v)| p.0 += v.0, digest_positions);
    roster.enter(Job::GameCommands, "CommandBuffer", commands);
    roster.enter(Job::GameNamed, "spawn, despawn", named);
    roster.enter(Job::GameNewWorld, "spawn", new_world);
    roster.enter(Job::BatchInsertRemove, "insert_one, remove_one", batch_insert_remove);
    roster.enter(Job::BatchDespawn, "despawn", batch_despawn);
}

/// The world of a plan, and its entities by number.
fn build(plan: &[Shape]) -> (World, Vec<Entity>) {
    let (mut world, mut entities) = (World::new(), Vec::new());
    for (number, shape) in plan.iter().enumerate() {
        let (id, at, amount) = (Number(number as u32), Position(model::position(number)), Amount(game::amount(number)));
        let entity = if shape.scenery {
            world.spawn((id, at, amount, Door, Wear(0.0)))
        } else {
            world.spawn((id, at, amount, Velocity(VELOCITY)))
        };
        for_each_part!(shape, |part| world.insert_one(entity, part).unwrap());
        entities.push(entity);
    }
    (world, entities)
}

fn whole(size: usize) -> World {
    build(&game::world(size)).0
}

fn small(size: usize) -> World {
    build(&game::small_tables(size)).0
}

fn halved(size: usize) -> World {
    let (mut world, entities) = build(&game::world(size));
    game::sample(size, 50).into_iter().for_each(|number| _ = world.remove_one::<Velocity>(entities[number]));
    world
}

fn spawn_shots(world: &mut World, count: usize) {
    (0..count).for_each(|number| with_shot!(number, |shot| world.spawn(shot)));
}

fn digest_positions(world: &mut World) -> u64 {
    world.query_mut::<(&Position, &Amount)>().into_iter().map(|(at, amount)| Digest::of((at.0, amount.0))).sum()
}

/// The digest of the shots, and of who has an `Extra`.
fn digest_edits(world: &mut World) -> u64 {
    let shots: u64 = world.query_mut::<(&Spot, &Speed, &Life)>().into_iter().map(digest_dot).sum();
    shots ^ model::digest(world.query_mut::<(&Position, &Extra)>().into_iter().map(|(at, extra)| (at.0, extra.0)))
}

/// A trial whose result is what its last round read.
fn reading(world: World, mut read: impl FnMut(&mut World) -> u64 + 'static) -> Trial {
    Trial::new((world, 0), move |(world, seen)| *seen = read(world), |state| state.1)
}

fn prepared_for(size: usize) -> Trial {
    let mut movers = PreparedQuery::<Mover>::new();
    let run = move |world: &mut World| {
        for (position, velocity) in movers.query_mut(world) {
            position.0 += velocity.0;
        }
    };
    Trial::new(whole(size), run, digest_positions)
}

#[inline]
fn mend((amount, armor, shield): Mended) {
    game::mend(&mut amount.0, armor.map(|it| it.0), shield.map(|it| it.0));
}

fn sum(size: usize) -> Trial {
    reading(whole(size), |world| {
        world.query_mut::<Without<&Number, &Frozen>>().into_iter().map(|number| number.0).sum::<u32>().into()
    })
}

fn prepared_sum(size: usize) -> Trial {
    let mut thawed = PreparedQuery::<Without<&Number, &Frozen>>::new();
    reading(whole(size), move |world| thawed.query_mut(world).map(|number| number.0).sum::<u32>().into())
}

fn get(size: usize) -> Trial {
    let (world, entities) = build(&game::world(size));
    let entities = model::shuffled(entities);
    reading(world, move |world| {
        let things = world.view_mut::<(&Position, &Amount)>();
        let found = entities.iter().map(|&entity| things.get(entity).unwrap());
        found.fold(Tally::default(), |sum, (position, amount)| sum.with(position.0.x + amount.0)).digest()
    })
}

fn chase(size: usize) -> Trial {
    let plan = game::world(size);
    let (mut world, entities) = build(&plan);
    for mover in game::movers(&plan) {
        world.insert_one(entities[mover], Chases(entities[game::target(mover, false, size)])).unwrap();
    }
    let run = |world: &mut World| {
        let (places, mut chasers) = (world.view::<&Position>(), world.query::<(&Position, &Chases, &mut Velocity)>());
        for table in chasers.iter_batched(1 << 30) {
            table.for_each(|(position, chases, velocity)| {
                if let Some(target) = places.get(chases.0) {
                    velocity.0 = game::steer(position.0, target.0);
                }
            });
        }
    };
    Trial::new(world, run, |world| {
        model::digest(world.query_mut::<(&Position, &Velocity)>().into_iter().map(|(at, velocity)| (at.0, velocity.0)))
    })
}

fn commands(size: usize) -> Trial {
    let plan = game::world(size);
    let (world, entities) = build(&plan);
    let picks = Vec::from_iter(game::some_movers(&plan).into_iter().map(|number| entities[number]));
    Trial::there_and_back(
        (world, CommandBuffer::new(), picks),
        |(world, commands, picks)| {
            (0..picks.len()).for_each(|number| commands.spawn(dot(game::shot(number))));
            picks.iter().for_each(|&pick| commands.insert_one(pick, Extra(1.0)));
            commands.run_on(world);
        },
        |(world, commands, _)| {
            by_table::<With<Entity, &Life>>(world, |shot| commands.despawn(shot));
            by_table::<With<Entity, &Extra>>(world, |holder| commands.remove_one::<Extra>(holder));
            commands.run_on(world);
        },
        |(world, ..)| digest_edits(world),
    )
}

fn named(size: usize) -> Trial {
    Trial::there_and_back(
        (whole(size), Vec::new()),
        move |(world, shots)| {
            shots.extend((0..size / 4).map(|number| {
                let (spot, speed, life) = dot(game::shot(number));
                world.spawn((Name(NAMES[number % 3]), spot, speed, life))
            }));
        },
        |(world, shots)| shots.drain(..).for_each(|shot| world.despawn(shot).unwrap()),
        |(world, _)| {
            let named = world.query_mut::<(&Name, &Spot)>();
            model::digest(named.into_iter().map(|(name, spot)| (name.0.len() as f32, spot.0.x)))
        },
    )
}

fn new_world(size: usize) -> Trial {
    let make = move || {
        let mut world = World::new();
        spawn_shots(&mut world, size);
        let sum = world.query_mut::<&Spot>().into_iter().fold(Tally::default(), |sum, spot| sum.with(spot.0.x));
        (world, sum)
    };
    Trial::making(make, |(world, sum)| digest_edits(world) ^ sum.digest())
}

fn batch_insert_remove(size: usize) -> Trial {
    Trial::there_and_back(
        (whole(size), Vec::<Entity>::new()),
        |(world, matches)| {
            matches.extend(world.query_mut::<Without<With<Entity, &Velocity>, &Frozen>>());
            matches.drain(..).rev().for_each(|entity| world.insert_one(entity, Extra(1.0)).unwrap());
        },
        |(world, matches)| {
            matches.extend(world.query_mut::<With<Entity, &Extra>>());
            matches.drain(..).rev().for_each(|entity| _ = world.remove_one::<Extra>(entity).unwrap());
        },
        |(world, _)| digest_edits(world),
    )
}

fn batch_despawn(size: usize) -> Trial {
    let mut matches = Vec::<Entity>::new();
    let run = move |world: &mut World| {
        matches.extend(world.query_mut::<With<Entity, &Life>>());
        matches.drain(..).rev().for_each(|shot| world.despawn(shot).unwrap());
    };
    let digest = |world: &mut World| digest_edits(world) ^ digest_positions(world);
    Trial::prepared(whole(size), move |world| spawn_shots(world, size / 4), run, digest)
}
