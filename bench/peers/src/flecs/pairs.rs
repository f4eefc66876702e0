//! flecs's pairs, through its C API as a C program would use it, since this row makes a call for each edge.
#![allow(unsafe_code)]

use std::{mem, ptr, slice};

use flecs_ecs_sys::*;
use harness::graph::{self, Link, Walk};
use harness::{Job, Roster, Trial};

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::Edges, "pairs", |size| edges(size, true));
    roster.enter(Job::Edges, "DontFragment pairs", |size| edges(size, false));
}

/// A world of numbered nodes. `number` and `weight` are components of one `u32`, and `weight` is the relationship.
struct Graph {
    world: *mut ecs_world_t,
    number: ecs_entity_t,
    weight: ecs_entity_t,
    nodes: Vec<ecs_entity_t>,
    /// For pairs that are in no table, which `ecs_each_id` cannot find: a query for sources, and its variable.
    sources: Option<(*mut ecs_query_t, i32)>,
    walk: Walk,
}

fn edges(size: usize, fragments: bool) -> Trial {
    let links = graph::graph(size);
    Trial::new(Graph::new(graph::nodes(size), fragments), move |graph| graph.round(&links), |graph| graph.walk.0)
}

impl Graph {
    fn new(nodes: usize, fragments: bool) -> Self {
        // SAFETY: the world is new, all zeros is the default of a C descriptor, and each value has its component's size.
        unsafe {
            let world = ecs_mini();
            let [number, weight] = [(); 2].map(|()| {
                let mut component: ecs_component_desc_t = mem::zeroed();
                (component.type_.size, component.type_.alignment) = (4, 4);
                ecs_component_init(world, &component)
            });
            let sources = (!fragments).then(|| {
                ecs_add_id(world, weight, EcsDontFragment);
                let mut query: ecs_query_desc_t = mem::zeroed();
                (query.terms[0].first.id, query.terms[0].second.name) = (weight, c"$target".as_ptr());
                let query = ecs_query_init(world, &query);
                assert!(!query.is_null());
                (query, ecs_query_find_var(query, c"target".as_ptr()))
            });
            let node = |value: u32| {
                let node = ecs_new(world);
                ecs_set_id(world, node, number, 4, ptr::from_ref(&value).cast());
                node
            };
            Self { world, number, weight, nodes: (0..nodes as u32).map(node).collect(), sources, walk: Walk::default() }
        }
    }

    fn round(&mut self, links: &[Link]) {
        let Self { world, number, weight, ref nodes, sources, ref mut walk } = *self;
        // SAFETY: the world and the nodes are alive, each `get` is of a `u32` component that its entity has, and an
        // iterator's `entities` has `count` entries while the world does not change.
        unsafe {
            let (pair, get) = (|to| ecs_make_pair(weight, to), |of, id| *ecs_get_id(world, of, id).cast::<u32>());
            for link in links {
                ecs_set_id(world, nodes[link.source], pair(nodes[link.target]), 4, ptr::from_ref(&link.weight).cast());
            }
            for &node in nodes {
                let here = get(node, number);
                for target in (0..).map(|at| ecs_get_target(world, node, weight, at)).take_while(|&it| it != 0) {
                    walk.forwards(here, get(node, pair(target)), get(target, number));
                }
                let (mut found, next): (_, unsafe extern "C-unwind" fn(_) -> _) = match sources {
                    Some((query, _)) => (ecs_query_iter(world, query), ecs_query_next),
                    None => (ecs_each_id(world, pair(node)), ecs_each_next),
                };
                sources.inspect(|&(_, variable)| ecs_iter_set_var(&mut found, variable, node));
                while next(&raw mut found) {
                    if found.count > 0 {
                        let sources = slice::from_raw_parts(found.entities, found.count as usize);
                        sources.iter().for_each(|&source| walk.backwards(here, get(source, number)));
                    }
                }
            }
            links.iter().for_each(|link| ecs_remove_id(world, nodes[link.source], pair(nodes[link.target])));
        }
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: nothing uses the query or the world again.
        unsafe {
            self.sources.inspect(|&(query, _)| ecs_query_fini(query));
            ecs_fini(self.world);
        }
    }
}
