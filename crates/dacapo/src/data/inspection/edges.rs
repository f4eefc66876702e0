//! An entity's edges in both directions, by registered name.

use crate::component::AnyEdges;
use crate::data::Registry;
use crate::data::registry::entry::Role;
use crate::{Entity, World};

/// The entities that one kind of edge joins an entity to.
#[derive(Debug)]
pub struct Neighbours<'a> {
    /// The registered name of the kind's list.
    pub name: &'a str,
    /// Whether each edge has a twin. `sources` is empty then, since it would repeat `targets`.
    pub symmetric: bool,
    /// By rising index.
    pub targets: Vec<Entity>,
    /// By rising index.
    pub sources: Vec<Entity>,
}

/// A living entity's neighbours by each registered kind of edge.
pub fn neighbours<'a>(world: &World, registry: &'a Registry, entity: Entity) -> Vec<Neighbours<'a>> {
    let store = &world.state;
    if entity.is_cosmetic() || store.entities().locate(entity).is_none() {
        return Vec::new();
    }
    let of_kind = |name: &'a str| {
        let info = registry.entry(Role::Component, name).ok()?.info;
        let symmetric = info.edges?.symmetric;
        let targets = store.edge_list(info, entity.slot()).into_iter().flat_map(<dyn AnyEdges>::targets).collect();
        let index = store.edge_index(info).filter(|_| !symmetric);
        let sources = index.into_iter().flat_map(|index| index.sources(entity.slot()));
        let sources = sources.map(|slot| store.entities().handles().occupant(slot)).collect();
        Some(Neighbours { name, symmetric, targets, sources })
    };
    registry.components().filter_map(of_kind).collect()
}
