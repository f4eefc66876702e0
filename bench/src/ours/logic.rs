//! The Logic rows.

use harness::model::{self, FEW_BODIES, FEW_WRITES, NUDGE, Node, Picker, Tally, Vec3};
use harness::{Job, Trial};

use super::*;

/// A position that change filters can see.
#[derive(Component, Clone, Copy, PartialEq, Debug)]
#[component(tracked)]
struct Watched(Vec3);

#[derive(Resource, Clone)]
struct Writes(Picker<Entity>);

/// What reader `N` has seen.
#[derive(Resource, Clone, Default)]
struct Seen<const N: usize>(Tally);

#[derive(Event, Clone, Copy)]
struct Hit(f32);

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::TinySystems, "Schedule", tiny_systems);
    roster.enter(Job::ParallelSystems, "Schedule", parallel_systems);
    roster.enter(Job::ChangedFew, "Changed", changed_few);
    roster.enter(Job::ChangedAll, "Changed", changed_all);
    roster.enter(Job::Events, "EventWriter, EventReader", events);
    roster.enter(Job::TreeWalk, "walk", tree_walk);
    roster.enter(Job::TreeChurn, "ChildOf", tree_churn);
}

pub fn tiny_systems(count: usize) -> Trial {
    let schedule = (0..count).fold(Schedule::new(), |schedule, _| schedule.with(movement));
    ticking(bodies(FEW_BODIES).0, schedule, digest_bodies)
}

fn parallel_systems(size: usize) -> Trial {
    let mut world = World::new();
    world.spawn_batch((0..size).map(|_| matrices()));
    let schedule = Schedule::new()
        .with(|mut query: Query<&mut MatrixA>| query.for_each(|it| it.0 = it.0.inverse()))
        .with(|mut query: Query<&mut MatrixB>| query.for_each(|it| it.0 = it.0.inverse()))
        .with(|mut query: Query<&mut MatrixC>| query.for_each(|it| it.0 = it.0.inverse()))
        .with(|mut query: Query<&mut MatrixD>| query.for_each(|it| it.0 = it.0.inverse()));
    ticking(world, schedule, |world| {
        world.query::<(&MatrixA, &MatrixB, &MatrixC, &MatrixD)>().iter().map(digest_matrices).sum()
    })
}

/// Runs `writer`, and then a system that visits what it changed.
fn watching(size: usize, writer: Schedule) -> Trial {
    fn visit(mut changed: Query<&Watched, Changed<Watched>>, mut seen: ResMut<Seen<0>>) {
        let mut tally = Tally::default();
        changed.for_each(|position| tally = tally.with(position.0.x));
        seen.0 = tally;
    }
    let mut world = World::new();
    let entities = world.spawn_batch((0..size).map(body).map(|(t, p, r, v)| (t, Watched(p.0), r, v)));
    world.insert_resource(Writes(Picker::new(entities)));
    world.insert_resource(Seen::<0>::default());
    ticking(world, writer.with(visit), |world| world.resource::<Seen<0>>().0.digest())
}

pub fn changed_few(size: usize) -> Trial {
    fn write(mut positions: Query<&mut Watched>, mut writes: ResMut<Writes>) {
        writes.0.pick(FEW_WRITES).for_each(|entity| positions.get_mut(entity).unwrap().0 += NUDGE);
    }
    watching(size, Schedule::new().with(write))
}

fn changed_all(size: usize) -> Trial {
    fn write(mut movers: Query<(&mut Watched, &Velocity)>) {
        movers.for_each(|(position, velocity)| position.0 += velocity.0);
    }
    watching(size, Schedule::new().with(write))
}

fn events(size: usize) -> Trial {
    fn read<const N: usize>(mut hits: EventReader<Hit>, mut seen: ResMut<Seen<N>>) {
        seen.0 = hits.read().fold(seen.0, |tally, hit| tally.with(hit.0));
    }
    let send = move |mut hits: EventWriter<Hit>| (0..size as u32).for_each(|number| hits.send(Hit(number as f32)));
    let mut world = World::new();
    world.insert_resource(Seen::<0>::default());
    world.insert_resource(Seen::<1>::default());
    let schedule = Schedule::new().with(send).with(read::<0>).with(read::<1>);
    ticking(world, schedule, |world| world.resource::<Seen<0>>().0.digest() + world.resource::<Seen<1>>().0.digest())
}

fn plant(world: &mut World, nodes: &[Node], entities: &mut Vec<Entity>) {
    entities.clear();
    for node in nodes {
        let parts = (Offset(node.offset), Place(Vec3::ZERO));
        entities.push(match node.parent {
            Some(parent) => world.spawn((parts, ChildOf(entities[parent]))),
            None => world.spawn(parts),
        });
    }
}

fn propagate(mut nodes: Query<(&Offset, &mut Place)>) {
    nodes.walk::<ChildOf, Vec3>(|(offset, place), parent| {
        place.0 = parent.map_or(offset.0, |parent| *parent + offset.0);
        place.0
    });
}

fn digest_places(world: &mut World) -> u64 {
    model::digest(world.query::<&Place>().iter().map(|place| place.0))
}

pub fn tree_walk(size: usize) -> Trial {
    let mut world = World::new();
    plant(&mut world, &model::forest(size), &mut Vec::new());
    ticking(world, Schedule::new().with(propagate), digest_places)
}

pub fn tree_churn(size: usize) -> Trial {
    let nodes = model::forest(size);
    Trial::there_and_back(
        (World::new(), model::roots(&nodes), nodes, Vec::new()),
        |(world, _, nodes, entities)| plant(world, nodes, entities),
        |(world, roots, _, entities)| roots.iter().for_each(|&root| world.despawn(entities[root]).unwrap()),
        |(world, ..)| {
            world.run(propagate).unwrap();
            digest_places(world)
        },
    )
}
