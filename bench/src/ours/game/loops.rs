//! The Game rows that loop and look up.

use harness::model::{NUDGE, Tally, Vec3};

use super::*;

#[derive(Component, Clone, Copy)]
struct Chases(Entity);

#[derive(Component, Clone, Copy)]
#[component(sparse)]
struct Push(Vec3);

#[derive(Component, Clone)]
struct Parent;

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::GameFor, "for", plain_for);
    roster.enter(Job::GameForEach, "for_each", |size| recorded(game_world(size).0, advance, digest_positions));
    roster.enter(Job::GameSmallTables, "for_each", |size| {
        recorded(build(&game::small_tables(size)).0, advance, digest_positions)
    });
    roster.enter(Job::GameOptional, "for_each", optional);
    roster.enter(Job::GameSum, "iter", sum);
    roster.enter(Job::GameGet, "Query::get", get);
    roster.enter(Job::GameChase, "for_each, Query::get", chase);
    roster.enter(Job::GameSparseFew, "for_each", |size| sparse(size, 10));
    roster.enter(Job::GameSparseMost, "for_each", |size| sparse(size, 90));
    roster.enter(Job::GameHalfDisabled, "for_each", half_disabled);
    roster.enter(Job::GameChildren, "Relations::sources, Query::get", children);
    roster.enter(Job::GameRelationLoop, "for_each", relation_loop);
}

/// A trial whose result is what its last round read.
fn reading(world: World, mut read: impl FnMut(&mut World) -> u64 + 'static) -> Trial {
    let mut record = recorder();
    Trial::prepared((world, 0), move |(world, _)| record(world), move |(world, seen)| *seen = read(world), |it| it.1)
}

fn digest_velocities(world: &mut World) -> u64 {
    world
        .query::<(&Position, &Velocity)>()
        .iter()
        .map(|(position, velocity)| Digest::of((position.0, velocity.0)))
        .sum()
}

fn plain_for(size: usize) -> Trial {
    let run = |world: &mut World| {
        for (position, velocity) in &mut world.query::<(&mut Position, &Velocity)>() {
            position.0 += velocity.0;
        }
    };
    recorded(game_world(size).0, run, digest_positions)
}

fn optional(size: usize) -> Trial {
    let run = |world: &mut World| {
        world.query::<(&mut Amount, Option<&Armor>, Option<&Shield>)>().for_each(|(amount, armor, shield)| {
            game::mend(&mut amount.0, armor.map(|it| it.0), shield.map(|it| it.0));
        });
    };
    recorded(game_world(size).0, run, digest_positions)
}

fn sum(size: usize) -> Trial {
    reading(game_world(size).0, |world| {
        world.query_filtered::<&Number, Without<Frozen>>().iter().map(|number| number.0).sum::<u32>().into()
    })
}

fn get(size: usize) -> Trial {
    let (world, entities) = game_world(size);
    let entities = model::shuffled(entities);
    reading(world, move |world| {
        let things = world.query::<(&Position, &Amount)>();
        let found = entities.iter().map(|&entity| things.get(entity).unwrap());
        found.fold(Tally::default(), |sum, (position, amount)| sum.with(position.0.x + amount.0)).digest()
    })
}

fn chase(size: usize) -> Trial {
    fn steer(mut chasers: Query<(&Position, &Chases, &mut Velocity)>, places: Query<&Position>) {
        chasers.for_each(|(position, chases, velocity)| {
            if let Some(target) = places.get(chases.0) {
                velocity.0 = game::steer(position.0, target.0);
            }
        });
    }
    recorded_ticks(linked(size, Chases).0, Schedule::new().with(steer), digest_velocities)
}

fn sparse(size: usize, percent: usize) -> Trial {
    let (mut world, entities) = game_world(size);
    game::sample(size, percent).into_iter().for_each(|number| world.insert(entities[number], Push(NUDGE)).unwrap());
    let run = |world: &mut World| world.query::<(&mut Position, &Push)>().for_each(|(at, push)| at.0 += push.0);
    recorded(world, run, digest_positions)
}

fn half_disabled(size: usize) -> Trial {
    let plan = game::world(size);
    let (mut world, entities) = build(&plan);
    for mover in game::sample(size, 50).into_iter().filter(|&number| !plan[number].scenery) {
        world.disable::<Velocity>(entities[mover]).unwrap();
    }
    recorded(world, advance, digest_positions)
}

fn children(size: usize) -> Trial {
    let (mut world, entities) = game_world(size);
    for family in game::families(size) {
        let parent = world.spawn(Parent);
        family.into_iter().for_each(|child| world.insert(entities[child], ChildOf(parent)).unwrap());
    }
    reading(world, |world| {
        let (tree, places) = (world.relations::<ChildOf>(), world.query_ref::<&Position, ()>());
        let mut sum = Tally::default();
        for parent in &world.query_ref::<Entity, With<Parent>>() {
            for child in tree.sources(parent) {
                sum = sum.with(places.get(child).unwrap().0.x);
            }
        }
        sum.digest()
    })
}

fn relation_loop(size: usize) -> Trial {
    let (world, entities) = linked(size, Targets);
    let leader = entities[game::target(game::movers(&game::world(size))[0], false, size)];
    let run = move |world: &mut World| {
        world.query::<(&Targets, &Position, &mut Velocity)>().for_each(|(target, position, velocity)| {
            velocity.0 = game::face(position.0, target.0 == leader);
        });
    };
    recorded(world, run, digest_velocities)
}
