//! The Core rows.

use harness::model::{self, NUDGE, Tally};
use harness::{Job, for_each_kind, swarm};

use super::*;

#[derive(Component)]
#[component(storage = "SparseSet")]
struct SparseExtra(f32);

#[derive(Resource)]
struct Attractors(swarm::Attractors);

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::Iter, "contiguous_iter_mut", |size| moving(bodies(size).0, digest_bodies));
    roster.enter(Job::Scalar, "contiguous_iter_mut", scalar);
    roster.enter(Job::IterDisabled, "contiguous_iter_mut", iter_disabled);
    roster.enter(Job::Fragmented, "contiguous_iter_mut", fragmented);
    roster.enter(Job::Parallel, "contiguous_par_iter_mut", parallel);
    roster.enter(Job::SpawnBatch, "spawn_batch", spawn_batch);
    roster.enter(Job::SpawnDespawn, "spawn, despawn", spawn_despawn);
    roster.enter(Job::AddRemove, "insert, remove", |size| add_remove(size, false, Extra, |it| it.0));
    roster.enter(Job::AddRemoveSparse, "insert, remove", |size| add_remove(size, false, SparseExtra, |it| it.0));
    roster.enter(Job::Toggle, "sparse remove, insert", |size| add_remove(size, true, SparseExtra, |it| it.0));
    roster.enter(Job::Get, "Query::get", get);
    roster.enter(Job::GetMut, "Query::get_mut", get_mut);
    roster.enter(Job::Swarm, "contiguous_iter_mut", swarming::<false>);
    roster.enter(Job::Swarm, "contiguous_par_iter_mut", swarming::<true>);
}

pub fn moving(mut world: World, digest: fn(&mut World) -> u64) -> Trial {
    let mut movers = world.query();
    Trial::new(world, move |world| movement(movers.query_mut(world)), digest)
}

fn digest_amounts(world: &mut World) -> u64 {
    model::digest(world.query::<&Amount>().iter(world).map(|amount| amount.0))
}

fn scalar(size: usize) -> Trial {
    let mut world = World::new();
    world.spawn_batch((0..size).map(scalars));
    let mut query = world.query::<(&mut Amount, &Gain)>();
    let run = move |world: &mut World| {
        for (mut amounts, gains) in query.contiguous_iter_mut(world).unwrap() {
            for (amount, gain) in amounts.bypass_change_detection().iter_mut().zip(gains) {
                amount.0 = model::blend(amount.0, gain.0);
            }
        }
    };
    Trial::new(world, run, digest_amounts)
}

fn iter_disabled(size: usize) -> Trial {
    let (mut world, entities) = bodies(size);
    for entity in model::one_in_a_hundred(&entities) {
        world.entity_mut(entity).remove::<Velocity>();
    }
    moving(world, |world| model::digest(world.query::<&Position>().iter(world).map(|position| position.0)))
}

fn fragmented(size: usize) -> Trial {
    fn spawn<const N: usize>(world: &mut World, size: usize) {
        world.spawn_batch((0..size).map(|_| (Kind::<N>, Amount(1.0))));
    }
    let mut world = World::new();
    for_each_kind!(spawn(&mut world, size));
    let mut query = world.query::<&mut Amount>();
    let run = move |world: &mut World| {
        for mut amounts in query.contiguous_iter_mut(world).unwrap() {
            amounts.bypass_change_detection().iter_mut().for_each(|amount| model::flip(&mut amount.0));
        }
    };
    Trial::new(world, run, digest_amounts)
}

fn parallel(size: usize) -> Trial {
    let mut world = bodies(size).0;
    let mut query = world.query::<&mut Transform>();
    let run = move |world: &mut World| {
        query.contiguous_par_iter_mut(world).unwrap().for_each(|mut transforms| {
            transforms.bypass_change_detection().iter_mut().for_each(|it| it.0 = it.0.inverse());
        });
    };
    Trial::new(world, run, digest_bodies)
}

fn spawn_batch(size: usize) -> Trial {
    let make = move || {
        let mut world = World::new();
        world.spawn_batch((0..size).map(body));
        world
    };
    Trial::making(make, digest_bodies)
}

fn spawn_despawn(size: usize) -> Trial {
    Trial::there_and_back(
        (World::new(), Vec::new()),
        move |(world, entities)| entities.extend((0..size).map(|number| world.spawn(body(number)).id())),
        |(world, entities)| {
            entities.drain(..).for_each(|entity| assert!(world.despawn(entity)));
            world.clear_trackers();
        },
        |(world, _)| digest_bodies(world),
    )
}

fn add_remove<T: Component>(
    size: usize,
    remove_first: bool,
    new: impl Fn(f32) -> T + Copy + 'static,
    value: fn(&T) -> f32,
) -> Trial {
    let add = move |(world, entities): &mut (World, Vec<Entity>)| {
        entities.iter().for_each(|&entity| _ = world.entity_mut(entity).insert(new(1.0)));
    };
    let remove = |(world, entities): &mut (World, Vec<Entity>)| {
        entities.iter().for_each(|&entity| _ = world.entity_mut(entity).remove::<T>());
        world.clear_trackers();
    };
    let digest = move |(world, _): &mut (World, Vec<Entity>)| {
        model::digest(world.query::<(&Position, &T)>().iter(world).map(|(position, extra)| (position.0, value(extra))))
    };
    let mut state = bodies(size);
    if remove_first {
        add(&mut state);
        return Trial::there_and_back(state, remove, add, digest);
    }
    Trial::there_and_back(state, add, remove, digest)
}

fn get(size: usize) -> Trial {
    let (mut world, entities) = bodies(size);
    let (mut query, entities) = (world.query::<&Position>(), model::shuffled(entities));
    let run = move |(world, tally): &mut (World, Tally)| {
        let positions = query.query(world);
        *tally = entities.iter().fold(Tally::default(), |sum, &entity| sum.with(positions.get(entity).unwrap().0.x));
    };
    Trial::new((world, Tally::default()), run, |state| state.1.digest())
}

fn get_mut(size: usize) -> Trial {
    let (mut world, entities) = bodies(size);
    let (mut query, entities) = (world.query::<&mut Position>(), model::shuffled(entities));
    let run = move |world: &mut World| {
        let mut positions = query.query_mut(world);
        entities.iter().for_each(|&entity| positions.get_mut(entity).unwrap().bypass_change_detection().0 += NUDGE);
    };
    Trial::new(world, run, digest_bodies)
}

/// Calls a closure with a query's slices, on one thread or on all.
macro_rules! slices {
    ($parallel:expr, $query:expr, $visit:expr) => {
        if $parallel {
            $query.contiguous_par_iter_mut().unwrap().for_each($visit);
        } else {
            $query.contiguous_iter_mut().unwrap().for_each($visit);
        }
    };
}

fn swarming<const PARALLEL: bool>(size: usize) -> Trial {
    let orbit = |mut attractors: ResMut<Attractors>, mut tick: Local<u32>| {
        *tick += 1;
        attractors.0 = swarm::attractors(*tick);
    };
    let steer = |mut dots: Query<(&Spot, &mut Speed)>, attractors: Res<Attractors>| {
        let attractors = attractors.0;
        slices!(PARALLEL, dots, |(spots, mut speeds)| {
            for (spot, speed) in spots.iter().zip(speeds.bypass_change_detection()) {
                swarm::steer(spot.0, &mut speed.0, &attractors);
            }
        });
    };
    let advance = |mut dots: Query<(&mut Spot, &Speed)>| {
        slices!(PARALLEL, dots, |(mut spots, speeds)| {
            for (spot, speed) in spots.bypass_change_detection().iter_mut().zip(speeds) {
                swarm::advance(&mut spot.0, speed.0);
            }
        });
    };
    let age = |mut dots: Query<(Entity, &Spot, &mut Life)>, commands: ParallelCommands| {
        slices!(PARALLEL, dots, |(entities, spots, mut lives)| commands.command_scope(|mut commands| {
            for ((&entity, spot), life) in entities.iter().zip(spots).zip(lives.bypass_change_detection()) {
                if swarm::age(&mut life.0) {
                    commands.entity(entity).despawn();
                    commands.spawn(dot(swarm::heir(spot.0)));
                }
            }
        }));
    };
    let (mut world, mut schedule) = (World::new(), one_thread());
    world.insert_resource(Attractors(swarm::attractors(0)));
    world.spawn_batch((0..size as u32).map(swarm::dot).map(dot));
    schedule.add_systems((orbit, steer, advance, age).chain());
    let run = move |world: &mut World| {
        schedule.run(world);
        world.clear_trackers();
    };
    Trial::new(world, run, |world| world.query::<(&Spot, &Speed, &Life)>().iter(world).map(digest_dot).sum())
}
