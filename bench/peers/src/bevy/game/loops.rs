//! The Game rows that loop and look up.

use harness::model::{NUDGE, Tally, Vec3};

use super::super::basics::moving;
use super::*;

#[derive(Component)]
struct Chases(Entity);

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Push(Vec3);

pub fn enter(roster: &mut Roster) {
    const SLICES: &str = "contiguous_iter_mut";
    roster.enter(Job::GameFor, "for", |size| moving_by_row::<false>(game_world(size).0));
    roster.enter(Job::GameForEach, SLICES, |size| moving(game_world(size).0, digest_positions));
    roster.enter(Job::GameForEach, "for_each", |size| moving_by_row::<true>(game_world(size).0));
    roster.enter(Job::GameSmallTables, SLICES, |size| moving(build(&game::small_tables(size)).0, digest_positions));
    roster.enter(Job::GameSmallTables, "for_each", |size| moving_by_row::<true>(build(&game::small_tables(size)).0));
    roster.enter(Job::GameOptional, SLICES, optional_slices);
    roster.enter(Job::GameOptional, "for_each", optional);
    roster.enter(Job::GameSum, "iter", sum);
    roster.enter(Job::GameGet, "Query::get", get);
    roster.enter(Job::GameChase, "contiguous_iter_mut, Query::get", chase);
    roster.enter(Job::GameSparseFew, "for_each", |size| sparse(size, 10));
    roster.enter(Job::GameSparseMost, "for_each", |size| sparse(size, 90));
    roster.enter(Job::GameHalfDisabled, SLICES, half_removed);
    roster.enter(Job::GameChildren, "Children, Query::get", children);
    roster.enter(Job::GameRelationLoop, SLICES, relation_loop);
}

/// A trial whose result is what its last round read.
fn reading(world: World, mut read: impl FnMut(&World) -> u64 + 'static) -> Trial {
    Trial::new((world, 0), move |(world, seen)| *seen = read(world), |state| state.1)
}

fn digest_velocities(world: &mut World) -> u64 {
    let mut movers = world.query::<(&Position, &Velocity)>();
    movers.iter(world).map(|(position, velocity)| Digest::of((position.0, velocity.0))).sum()
}

fn moving_by_row<const FOR_EACH: bool>(mut world: World) -> Trial {
    let mut movers = world.query::<(&mut Position, &Velocity)>();
    let run = move |world: &mut World| {
        if FOR_EACH {
            movers.iter_mut(world).for_each(|(mut at, velocity)| at.bypass_change_detection().0 += velocity.0);
        } else {
            for (mut at, velocity) in movers.iter_mut(world) {
                at.bypass_change_detection().0 += velocity.0;
            }
        }
    };
    Trial::new(world, run, digest_positions)
}

fn optional(size: usize) -> Trial {
    let mut world = game_world(size).0;
    let mut query = world.query::<(&mut Amount, Option<&Armor>, Option<&Shield>)>();
    let run = move |world: &mut World| {
        query.iter_mut(world).for_each(|(mut amount, armor, shield)| {
            game::mend(&mut amount.bypass_change_detection().0, armor.map(|it| it.0), shield.map(|it| it.0));
        });
    };
    Trial::new(world, run, digest_positions)
}

fn optional_slices(size: usize) -> Trial {
    let mut world = game_world(size).0;
    let mut query = world.query::<(&mut Amount, Option<&Armor>, Option<&Shield>)>();
    let run = move |world: &mut World| {
        for (mut amounts, armors, shields) in query.contiguous_iter_mut(world).unwrap() {
            for (row, amount) in amounts.bypass_change_detection().iter_mut().enumerate() {
                game::mend(&mut amount.0, armors.map(|it| it[row].0), shields.map(|it| it[row].0));
            }
        }
    };
    Trial::new(world, run, digest_positions)
}

fn sum(size: usize) -> Trial {
    let mut world = game_world(size).0;
    let mut thawed = world.query_filtered::<&Number, Without<Frozen>>();
    reading(world, move |world| thawed.iter(world).map(|number| number.0).sum::<u32>().into())
}

fn get(size: usize) -> Trial {
    let (mut world, entities) = game_world(size);
    let (mut things, entities) = (world.query::<(&Position, &Amount)>(), model::shuffled(entities));
    reading(world, move |world| {
        let things = things.query(world);
        let found = entities.iter().map(|&entity| things.get(entity).unwrap());
        found.fold(Tally::default(), |sum, (position, amount)| sum.with(position.0.x + amount.0)).digest()
    })
}

fn chase(size: usize) -> Trial {
    fn steer(mut chasers: Query<(&Position, &Chases, &mut Velocity)>, places: Query<&Position>) {
        for (positions, chases, mut velocities) in chasers.contiguous_iter_mut().unwrap() {
            for ((position, chases), velocity) in positions.iter().zip(chases).zip(velocities.bypass_change_detection())
            {
                if let Ok(target) = places.get(chases.0) {
                    velocity.0 = game::steer(position.0, target.0);
                }
            }
        }
    }
    ticking(linked(size, Chases).0, schedule_of(steer), digest_velocities)
}

fn sparse(size: usize, percent: usize) -> Trial {
    let (mut world, entities) = game_world(size);
    world.insert_batch(game::sample(size, percent).into_iter().map(|number| (entities[number], Push(NUDGE))));
    let mut pushed = world.query::<(&mut Position, &Push)>();
    let run = move |world: &mut World| {
        pushed.iter_mut(world).for_each(|(mut at, push)| at.bypass_change_detection().0 += push.0);
    };
    Trial::new(world, run, digest_positions)
}

fn half_removed(size: usize) -> Trial {
    let (mut world, entities) = game_world(size);
    game::sample(size, 50).into_iter().for_each(|number| _ = world.entity_mut(entities[number]).remove::<Velocity>());
    moving(world, digest_positions)
}

fn children(size: usize) -> Trial {
    let (mut world, entities) = game_world(size);
    for family in game::families(size) {
        let parent = world.spawn_empty().id();
        family.into_iter().for_each(|child| _ = world.entity_mut(entities[child]).insert(ChildOf(parent)));
    }
    let (mut families, mut places) = (world.query::<&Children>(), world.query::<&Position>());
    reading(world, move |world| {
        let places = places.query(world);
        let add = |sum: Tally, child| sum.with(places.get(child).unwrap().0.x);
        families.iter(world).fold(Tally::default(), |sum, children| children.iter().fold(sum, add)).digest()
    })
}

fn relation_loop(size: usize) -> Trial {
    let (mut world, entities) = linked(size, Targets);
    let leader = entities[game::target(game::movers(&game::world(size))[0], false, size)];
    let mut hunters = world.query::<(&Targets, &Position, &mut Velocity)>();
    let run = move |world: &mut World| {
        for (targets, positions, mut velocities) in hunters.contiguous_iter_mut(world).unwrap() {
            for ((target, position), velocity) in
                targets.iter().zip(positions).zip(velocities.bypass_change_detection())
            {
                velocity.0 = game::face(position.0, target.0 == leader);
            }
        }
    };
    Trial::new(world, run, digest_velocities)
}
