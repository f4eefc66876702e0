//! The Core rows.

use harness::model::{self, NUDGE, Tally};
use harness::{Job, Trial, for_each_kind, swarm};

use super::*;

#[derive(Component, Clone, Copy)]
#[component(sparse)]
struct SparseExtra(f32);

#[derive(Resource, Clone)]
struct Attractors(swarm::Attractors);

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::Iter, "for_each", |size| Trial::new(bodies(size).0, advance, digest_bodies));
    roster.enter(Job::Scalar, "for_each", scalar);
    roster.enter(Job::IterDisabled, "for_each", iter_disabled);
    roster.enter(Job::Fragmented, "for_each", fragmented);
    roster.enter(Job::Parallel, "par_for_each", parallel);
    roster.enter(Job::SpawnBatch, "spawn_batch", |size| Trial::making(move || bodies(size).0, digest_bodies));
    roster.enter(Job::SpawnDespawn, "spawn, despawn", spawn_despawn);
    roster.enter(Job::AddRemove, "insert, remove", |size| add_remove(size, Extra, |extra| extra.0));
    roster.enter(Job::AddRemoveSparse, "insert, remove", |size| add_remove(size, SparseExtra, |extra| extra.0));
    roster.enter(Job::Toggle, "disable, enable", toggle);
    roster.enter(Job::Get, "Query::get", |size| query_get(bodies(size)));
    roster.enter(Job::Get, "World::get", world_get);
    roster.enter(Job::GetMut, "Query::get_mut", |size| writing(size, query_get_mut));
    roster.enter(Job::GetMut, "World::get_mut", |size| writing(size, world_get_mut));
    roster.enter(Job::Swarm, "for_each", serial_swarm);
    roster.enter(Job::Swarm, "par_for_each", parallel_swarm);
}

fn digest_amounts(world: &mut World) -> u64 {
    model::digest(world.query::<&Amount>().iter().map(|amount| amount.0))
}

fn scalar(size: usize) -> Trial {
    let mut world = World::new();
    world.spawn_batch((0..size).map(scalars));
    let run = |world: &mut World| {
        world.query::<(&mut Amount, &Gain)>().for_each(|(amount, gain)| amount.0 = model::blend(amount.0, gain.0));
    };
    Trial::new(world, run, digest_amounts)
}

fn iter_disabled(size: usize) -> Trial {
    let (mut world, entities) = bodies(size);
    for entity in model::one_in_a_hundred(&entities) {
        world.disable::<Velocity>(entity).unwrap();
    }
    Trial::new(world, advance, |world| model::digest(world.query::<&Position>().iter().map(|position| position.0)))
}

fn fragmented(size: usize) -> Trial {
    fn spawn<const N: usize>(world: &mut World, size: usize) {
        world.spawn_batch((0..size).map(|_| (Kind::<N>, Amount(1.0))));
    }
    let mut world = World::new();
    for_each_kind!(spawn(&mut world, size));
    Trial::new(
        world,
        |world| world.query::<&mut Amount>().for_each(|amount| model::flip(&mut amount.0)),
        digest_amounts,
    )
}

fn parallel(size: usize) -> Trial {
    let run = |world: &mut World| world.query::<&mut Transform>().par_for_each(|it| it.0 = it.0.inverse());
    Trial::new(bodies(size).0, run, digest_bodies)
}

pub fn spawn_despawn(size: usize) -> Trial {
    Trial::there_and_back(
        (World::new(), Vec::new()),
        move |(world, entities)| entities.extend((0..size).map(|number| world.spawn(body(number)))),
        |(world, entities)| entities.drain(..).for_each(|entity| world.despawn(entity).unwrap()),
        |(world, _)| digest_bodies(world),
    )
}

fn add_remove<T: Component>(size: usize, new: impl Fn(f32) -> T + Copy + 'static, value: fn(&T) -> f32) -> Trial {
    Trial::there_and_back(
        bodies(size),
        move |(world, entities)| entities.iter().for_each(|&entity| world.insert(entity, new(1.0)).unwrap()),
        |(world, entities)| entities.iter().for_each(|&entity| drop(world.remove::<T>(entity).unwrap())),
        move |(world, _)| digest_extras(world, value),
    )
}

fn digest_extras<T: Component>(world: &mut World, value: fn(&T) -> f32) -> u64 {
    model::digest(world.query::<(&Position, &T)>().iter().map(|(position, extra)| (position.0, value(extra))))
}

fn toggle(size: usize) -> Trial {
    let mut world = World::new();
    let entities = world.spawn_batch((0..size).map(|number| (body(number), Extra(1.0))));
    Trial::there_and_back(
        (world, entities),
        |(world, entities)| entities.iter().for_each(|&entity| world.disable::<Extra>(entity).unwrap()),
        |(world, entities)| entities.iter().for_each(|&entity| world.enable::<Extra>(entity).unwrap()),
        |(world, _)| digest_extras::<Extra>(world, |extra| extra.0),
    )
}

fn reading((world, entities): (World, Vec<Entity>), sum: fn(&mut World, &[Entity]) -> Tally) -> Trial {
    let entities = model::shuffled(entities);
    Trial::new((world, Tally::default()), move |(world, tally)| *tally = sum(world, &entities), |it| it.1.digest())
}

pub fn query_get(bodies: (World, Vec<Entity>)) -> Trial {
    reading(bodies, |world, entities| {
        let positions = world.query::<&Position>();
        entities.iter().fold(Tally::default(), |sum, &entity| sum.with(positions.get(entity).unwrap().0.x))
    })
}

fn world_get(size: usize) -> Trial {
    reading(bodies(size), |world, entities| {
        entities.iter().fold(Tally::default(), |sum, &entity| sum.with(world.get::<Position>(entity).unwrap().0.x))
    })
}

fn writing(size: usize, nudge: fn(&mut World, &[Entity])) -> Trial {
    let (world, entities) = bodies(size);
    let entities = model::shuffled(entities);
    Trial::new(world, move |world| nudge(world, &entities), digest_bodies)
}

pub fn query_get_mut(world: &mut World, entities: &[Entity]) {
    let mut positions = world.query::<&mut Position>();
    entities.iter().for_each(|&entity| positions.get_mut(entity).unwrap().0 += NUDGE);
}

pub fn world_get_mut(world: &mut World, entities: &[Entity]) {
    entities.iter().for_each(|&entity| world.get_mut::<Position>(entity).unwrap().0 += NUDGE);
}

fn swarming(size: usize, rules: impl FnOnce(Schedule) -> Schedule) -> Trial {
    fn orbit(mut attractors: ResMut<Attractors>, time: Res<Time>) {
        attractors.0 = swarm::attractors(time.tick() as u32);
    }
    let mut world = World::new();
    world.insert_resource(Attractors(swarm::attractors(0)));
    world.spawn_batch((0..size as u32).map(swarm::dot).map(dot));
    let digest = |world: &mut World| world.query::<(&Spot, &Speed, &Life)>().iter().map(digest_dot).sum();
    ticking(world, rules(Schedule::new().with(orbit)), digest)
}

fn serial_swarm(size: usize) -> Trial {
    fn steer(mut dots: Query<(&Spot, &mut Speed)>, attractors: Res<Attractors>) {
        let attractors = attractors.0;
        dots.for_each(|(spot, speed)| swarm::steer(spot.0, &mut speed.0, &attractors));
    }
    fn advance(mut dots: Query<(&mut Spot, &Speed)>) {
        dots.for_each(|(spot, speed)| swarm::advance(&mut spot.0, speed.0));
    }
    fn age(mut dots: Query<(Entity, &Spot, &mut Life)>, mut commands: Commands) {
        dots.for_each(|(entity, spot, life)| {
            if swarm::age(&mut life.0) {
                commands.despawn(entity);
                commands.spawn(dot(swarm::heir(spot.0)));
            }
        });
    }
    swarming(size, |schedule| schedule.with(steer).with(advance).with(age))
}

fn parallel_swarm(size: usize) -> Trial {
    fn steer(mut dots: Query<(&Spot, &mut Speed)>, attractors: Res<Attractors>) {
        let attractors = attractors.0;
        dots.par_for_each(|(spot, speed)| swarm::steer(spot.0, &mut speed.0, &attractors));
    }
    fn advance(mut dots: Query<(&mut Spot, &Speed)>) {
        dots.par_for_each(|(spot, speed)| swarm::advance(&mut spot.0, speed.0));
    }
    fn age(mut dots: Query<(Entity, &Spot, &mut Life)>, mut commands: Commands) {
        dots.par_for_each_with(&mut commands, |(entity, spot, life), commands| {
            if swarm::age(&mut life.0) {
                commands.despawn(entity);
                commands.spawn(dot(swarm::heir(spot.0)));
            }
        });
    }
    swarming(size, |schedule| schedule.with(steer).with(advance).with(age))
}
