//! The Core rows. shipyard has no tables, so it does not enter for moves between them.

use harness::model::{self, NUDGE, Tally};
use harness::{Job, Trial, for_each_kind, swarm};
use rayon::prelude::*;
use shipyard::{AddComponent, EntitiesViewMut, Remove};

use super::*;

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::Iter, "iter", |size| Trial::new(bodies(size).0, |world| world.run(movement), digest_bodies));
    roster.enter(Job::Scalar, "iter", scalar);
    roster.enter(Job::IterDisabled, "iter", iter_disabled);
    roster.enter(Job::Fragmented, "iter", fragmented);
    roster.enter(Job::Parallel, "par_iter", parallel);
    roster.enter(Job::SpawnBatch, "bulk_add_entity", spawn_batch);
    roster.enter(Job::SpawnDespawn, "views, delete_entity", spawn_despawn);
    roster.enter(Job::AddRemoveSparse, "view", |size| Trial::there_and_back(bodies(size), add, remove, digest_extras));
    roster.enter(Job::Toggle, "view", toggle);
    roster.enter(Job::Get, "view", get);
    roster.enter(Job::GetMut, "view", get_mut);
    roster.enter(Job::Swarm, "iter", swarming::<false>);
    roster.enter(Job::Swarm, "par_iter", swarming::<true>);
}

fn digest_amounts(world: &mut World) -> u64 {
    world.run(|amounts: View<Amount>| model::digest(amounts.iter().map(|amount| amount.0)))
}

fn scalar(size: usize) -> Trial {
    fn blend(mut amounts: ViewMut<Amount>, gains: View<Gain>) {
        (&mut amounts, &gains).iter().for_each(|(amount, gain)| amount.0 = model::blend(amount.0, gain.0));
    }
    let mut world = World::new();
    world.bulk_add_entity((0..size).map(scalars));
    Trial::new(world, |world| world.run(blend), digest_amounts)
}

fn iter_disabled(size: usize) -> Trial {
    let (mut world, entities) = bodies(size);
    model::one_in_a_hundred(&entities).into_iter().for_each(|entity| world.delete_component::<(Velocity,)>(entity));
    let digest = |positions: View<Position>| model::digest(positions.iter().map(|position| position.0));
    Trial::new(world, |world| world.run(movement), move |world| world.run(digest))
}

fn fragmented(size: usize) -> Trial {
    fn spawn<const N: usize>(world: &mut World, size: usize) {
        world.bulk_add_entity((0..size).map(|_| (Kind::<N>, Amount(1.0))));
    }
    let mut world = World::new();
    for_each_kind!(spawn(&mut world, size));
    let double = |mut amounts: ViewMut<Amount>| (&mut amounts).iter().for_each(|amount| model::flip(&mut amount.0));
    Trial::new(world, move |world| world.run(double), digest_amounts)
}

fn parallel(size: usize) -> Trial {
    let invert = |mut transforms: ViewMut<Transform>| (&mut transforms).par_iter().for_each(|it| it.0 = it.0.inverse());
    Trial::new(bodies(size).0, move |world| world.run(invert), digest_bodies)
}

fn spawn_batch(size: usize) -> Trial {
    let make = move || {
        let mut world = World::new();
        world.bulk_add_entity((0..size).map(body));
        world
    };
    Trial::making(make, digest_bodies)
}

fn spawn_despawn(size: usize) -> Trial {
    type Views<'w> = (ViewMut<'w, Transform>, ViewMut<'w, Position>, ViewMut<'w, Rotation>, ViewMut<'w, Velocity>);
    Trial::there_and_back(
        (World::new(), Vec::new()),
        move |(world, entities)| {
            let (mut ids, (mut t, mut p, mut r, mut v)) = world.borrow::<(EntitiesViewMut, Views)>().unwrap();
            entities.extend((0..size).map(|number| ids.add_entity((&mut t, &mut p, &mut r, &mut v), body(number))));
        },
        |(world, entities)| entities.drain(..).for_each(|entity| assert!(world.delete_entity(entity))),
        |(world, _)| digest_bodies(world),
    )
}

fn add((world, entities): &mut (World, Vec<EntityId>)) {
    let mut extras = world.borrow::<ViewMut<Extra>>().unwrap();
    entities.iter().for_each(|&entity| extras.add_component_unchecked(entity, Extra(1.0)));
}

fn remove((world, entities): &mut (World, Vec<EntityId>)) {
    let mut extras = world.borrow::<ViewMut<Extra>>().unwrap();
    entities.iter().for_each(|&entity| _ = extras.remove(entity).unwrap());
}

fn digest_extras((world, _): &mut (World, Vec<EntityId>)) -> u64 {
    world.run(|positions: View<Position>, extras: View<Extra>| {
        model::digest((&positions, &extras).iter().map(|(position, extra)| (position.0, extra.0)))
    })
}

fn toggle(size: usize) -> Trial {
    let mut state = bodies(size);
    add(&mut state);
    Trial::there_and_back(state, remove, add, digest_extras)
}

fn get(size: usize) -> Trial {
    let (world, entities) = bodies(size);
    let entities = model::shuffled(entities);
    let run = move |(world, tally): &mut (World, Tally)| {
        let positions = world.borrow::<View<Position>>().unwrap();
        *tally = entities.iter().fold(Tally::default(), |sum, &entity| sum.with(positions[entity].0.x));
    };
    Trial::new((world, Tally::default()), run, |state| state.1.digest())
}

fn get_mut(size: usize) -> Trial {
    let (world, entities) = bodies(size);
    let entities = model::shuffled(entities);
    let run = move |world: &mut World| {
        let mut positions = world.borrow::<ViewMut<Position>>().unwrap();
        entities.iter().for_each(|&entity| positions[entity].0 += NUDGE);
    };
    Trial::new(world, run, digest_bodies)
}

/// It has no commands, so deaths are listed and then applied.
fn swarming<const PARALLEL: bool>(size: usize) -> Trial {
    let (mut tick, mut deaths) = (0, Vec::new());
    let run = move |world: &mut World| {
        tick += 1;
        let attractors = swarm::attractors(tick);
        world.run(|mut spots: ViewMut<Spot>, mut speeds: ViewMut<Speed>, mut lives: ViewMut<Life>| {
            let steer = move |(spot, speed): (&Spot, &mut Speed)| swarm::steer(spot.0, &mut speed.0, &attractors);
            let advance = |(spot, speed): (&mut Spot, &Speed)| swarm::advance(&mut spot.0, speed.0);
            if PARALLEL {
                (&spots, &mut speeds).par_iter().for_each(steer);
                (&mut spots, &speeds).par_iter().for_each(advance);
            } else {
                (&spots, &mut speeds).iter().for_each(steer);
                (&mut spots, &speeds).iter().for_each(advance);
            }
            (&mut lives).iter().with_id().for_each(|(entity, life)| {
                if swarm::age(&mut life.0) {
                    deaths.push((entity, spots[entity].0));
                }
            });
        });
        for (entity, spot) in deaths.drain(..) {
            world.delete_entity(entity);
            world.add_entity(dot(swarm::heir(spot)));
        }
    };
    let mut world = World::new();
    world.bulk_add_entity((0..size as u32).map(swarm::dot).map(dot));
    Trial::new(world, run, |world| {
        world.run(|spots: View<Spot>, speeds: View<Speed>, lives: View<Life>| {
            (&spots, &speeds, &lives).iter().map(digest_dot).sum()
        })
    })
}
