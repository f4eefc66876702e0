//! The Teams rows about relations.

use harness::Job;
use harness::graph::{self, Walk};

use super::*;

// An edge is an entity with a relationship to each of its ends.

#[derive(Component)]
#[relationship(relationship_target = Outgoing)]
struct Source(Entity);

#[derive(Component)]
#[relationship(relationship_target = Incoming)]
struct Target(Entity);

/// Sparse, so that a node does not change tables with its first edge and its last.
#[derive(Component)]
#[component(storage = "SparseSet")]
#[relationship_target(relationship = Source)]
struct Outgoing(Vec<Entity>);

#[derive(Component)]
#[component(storage = "SparseSet")]
#[relationship_target(relationship = Target)]
struct Incoming(Vec<Entity>);

#[derive(Component)]
struct Weight(u32);

/// A plain component, since the look-up needs no reverse side.
#[derive(Component)]
struct Chases(Entity);

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::Edges, "an entity a pair", edges);
    roster.enter(Job::Via, "Query::get", via);
}

/// It keeps each pair's entity, so that unlinking need not search for it.
fn edges(size: usize) -> Trial {
    let (mut world, links, mut pairs) = (World::new(), graph::graph(size), Vec::new());
    let nodes: Vec<_> = world.spawn_batch((0..graph::nodes(size) as u32).map(Number)).collect();
    let mut ends = world.query::<(&Number, Option<&Outgoing>, Option<&Incoming>)>();
    let (mut numbers, mut edges) = (world.query::<&Number>(), world.query::<(&Source, &Target, &Weight)>());
    let round = move |(world, walk): &mut (World, Walk)| {
        let pair = |it: &graph::Link| (Source(nodes[it.source]), Target(nodes[it.target]), Weight(it.weight));
        pairs.extend(links.iter().map(|link| world.spawn(pair(link)).id()));
        let (numbers, edges) = (numbers.query(world), edges.query(world));
        for (here, outgoing, incoming) in ends.iter(world) {
            for &pair in outgoing.map_or(&[][..], |pairs| &pairs.0) {
                let (_, target, weight) = edges.get(pair).unwrap();
                walk.forwards(here.0, weight.0, numbers.get(target.0).unwrap().0);
            }
            for &pair in incoming.map_or(&[][..], |pairs| &pairs.0) {
                walk.backwards(here.0, numbers.get(edges.get(pair).unwrap().0.0).unwrap().0);
            }
        }
        pairs.drain(..).for_each(|pair| assert!(world.despawn(pair)));
        world.clear_trackers();
    };
    Trial::new((world, Walk::default()), round, |state| state.1.0)
}

fn via(size: usize) -> Trial {
    fn aim(mut chasers: Query<(&Position, &Chases, &mut Velocity)>, places: Query<&Position>) {
        for (positions, chases, mut velocities) in chasers.contiguous_iter_mut().unwrap() {
            let velocities = velocities.bypass_change_detection();
            for ((position, chases), velocity) in positions.iter().zip(chases).zip(velocities) {
                if let Ok(target) = places.get(chases.0) {
                    velocity.0 = target.0 - position.0;
                }
            }
        }
    }
    let ((mut world, entities), mut schedule) = (bodies(size), one_thread());
    let chasers = entities.iter().zip(graph::targets(size));
    world.insert_batch(chasers.map(|(&chaser, target)| (chaser, Chases(entities[target]))));
    schedule.add_systems(aim);
    ticking(world, schedule, digest_bodies)
}
