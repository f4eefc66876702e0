//! The Teams rows about relations.

use dacapo::{Edge, Via};
use harness::graph::{self, Walk};
use harness::{Job, Trial};

use super::*;

#[derive(Edge, Clone)]
struct Weight(u32);

#[derive(Relation, Clone, Copy)]
struct Chases(Entity);

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::Edges, "link, Graph, unlink", edges);
    roster.enter(Job::Via, "Via", via);
}

fn edges(size: usize) -> Trial {
    let (mut world, links) = (World::new(), graph::graph(size));
    let nodes = world.spawn_batch((0..graph::nodes(size) as u32).map(Number));
    let round = move |(world, walk): &mut (World, Walk)| {
        links.iter().for_each(|it| world.link(nodes[it.source], nodes[it.target], Weight(it.weight)).unwrap());
        let (numbers, graph) = (world.query_ref::<(Entity, &Number), ()>(), world.graph::<Weight>());
        let number = |node| numbers.get(node).unwrap().1.0;
        for (node, here) in &numbers {
            graph.edges(node).for_each(|(target, weight)| walk.forwards(here.0, weight.0, number(target)));
            graph.sources(node).for_each(|source| walk.backwards(here.0, number(source)));
        }
        links.iter().for_each(|it| _ = world.unlink::<Weight>(nodes[it.source], nodes[it.target]).unwrap());
    };
    Trial::new((world, Walk::default()), round, |state| state.1.0)
}

fn via(size: usize) -> Trial {
    fn aim(mut chasers: Query<(&Position, &mut Velocity, Via<Chases, &Position>)>) {
        chasers.for_each(|(position, velocity, target)| velocity.0 = target.0 - position.0);
    }
    let (mut world, entities) = bodies(size);
    for (&chaser, target) in entities.iter().zip(graph::targets(size)) {
        world.insert(chaser, Chases(entities[target])).unwrap();
    }
    ticking(world, Schedule::new().with(aim), digest_bodies)
}
