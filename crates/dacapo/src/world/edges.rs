//! Linking and unlinking one edge, and what follows when a whole list of edges is inserted.

use std::any::Any;

use super::{Commands, Strictness, World};
use crate::base::{Entity, Error, ErrorKind, Result, short_name};
use crate::component::{Component, Edge, EdgeOps, Edges, Info, OnDespawn, Shape};
use crate::store::{Bundle, Values};

const fn ops<E: Edge>() -> EdgeOps {
    Edges::<E>::SPEC.traits.edges.expect("`Edge` is implemented only by deriving it")
}

/// The targets in a component's value: none, a relation's, or those of a list of edges.
pub(crate) fn for_each_target(info: &Info, value: &dyn Any, mut visit: impl FnMut(Entity)) {
    if let Some(relation) = info.relation {
        visit((relation.target)(value));
    } else if let Some(ops) = info.edges {
        (ops.list)(value).targets().for_each(visit);
    }
}

/// What is left to do for a list of edges that was just inserted, once its entity's hooks have run.
pub(super) struct Unsettled {
    info: &'static Info,
    /// Whether it had an edge to an entity that is gone.
    dangled: bool,
    /// For a symmetric kind: a copy of the list, and the edges in it whose targets had no list for the twin.
    copy: Values,
    twinless: Vec<usize>,
}

impl World {
    /// Adds an [`Edge`] from `source` to `target`, or replaces the data on the one that is there.
    ///
    /// The first edge inserts the source's [`Edges`]. Later ones change it in place, which fires no hook and leaves it
    /// enabled or disabled.
    ///
    /// # Errors
    /// If either entity is gone, or only one of them is cosmetic.
    #[inline]
    pub fn link<E: Edge>(&mut self, source: Entity, target: Entity, data: E) -> Result {
        let (info, store) = (Info::of::<Edges<E>>(), self.store_mut(source));
        if store.entities().locate(target).is_none() {
            // The insert refuses it, and says why.
            return self.insert_edge(source, target, data);
        }
        let twin = (const { ops::<E>().symmetric } && source != target).then(|| data.clone());
        if twin.is_some() && store.edge_list(info, target.slot()).is_none() && store.entities().locate(source).is_some()
        {
            // Inserting a list sees to the twins, whichever end it is at.
            return self.insert_edge(target, source, data);
        }
        match store.put_edge(source, target, data) {
            Ok(replaced) => drop((twin.map(|twin| store.put_edge(target, source, twin)), replaced)),
            Err(data) => return self.insert_edge(source, target, data),
        }
        Ok(())
    }

    #[inline(never)]
    fn insert_edge<E: Edge>(&mut self, source: Entity, target: Entity, data: E) -> Result {
        self.insert_parts(source, Edges::starting_with(target, data).into_parts(), Strictness::Strict)
    }

    /// Takes away the edge from `source` to `target`, and returns its data. The last edge takes [`Edges`] with it.
    ///
    /// # Errors
    /// If there is no such edge.
    #[inline]
    pub fn unlink<E: Edge>(&mut self, source: Entity, target: Entity) -> Result<E> {
        self.take_edge(source, target).ok_or_else(|| self.no_such_edge(source, target, std::any::type_name::<E>()))
    }

    #[inline]
    fn take_edge<E: Edge>(&mut self, source: Entity, target: Entity) -> Option<E> {
        let is_only = |from, to| self.get::<Edges<E>>(from).is_some_and(|list| list.len() == 1 && list.contains(to));
        let has_twin = const { ops::<E>().symmetric } && source != target;
        // Removing a list sees to the twins, whichever end it is at.
        if is_only(source, target) {
            return self.take::<Edges<E>>(source)?.take(target);
        } else if has_twin && is_only(target, source) {
            return self.take::<Edges<E>>(target)?.take(source);
        }
        let store = self.store_mut(source);
        let data = store.take_edge(source, target)?;
        if has_twin {
            store.take_edge::<E>(target, source);
        }
        Some(data)
    }

    #[cold]
    fn no_such_edge(&self, source: Entity, target: Entity, kind: &str) -> Error {
        let kind = short_name(kind);
        if let Some(gone) = [source, target].into_iter().find(|&end| !self.contains(end)) {
            let gone = self.no_such_entity(gone);
            return Error::new(gone.kind(), format!("{gone}, so it has no {kind} edge"));
        }
        let (source, target) = (self.label(source), self.label(target));
        Error::new(ErrorKind::MissingComponent, format!("entity {source} has no {kind} edge to {target}"))
    }

    /// Takes in the lists of edges that were just inserted on `entity`. No hook runs yet.
    pub(super) fn adopt_edges(&mut self, entity: Entity, shape: &Shape) -> Vec<Unsettled> {
        let mut unsettled = Vec::new();
        for (&info, ops) in shape.infos.iter().filter_map(|info| Some((info, info.edges?))) {
            let (store, mut losses) = self.changing(entity.is_cosmetic());
            let dangled = store.adopt_edges(info, entity, &mut losses);
            let value = store.get_ref(info, entity).expect("just inserted");
            let (is_empty, mut copy, mut twinless) =
                ((ops.list)(value.as_any()).len() == 0, Values::default(), Vec::new());
            if ops.symmetric {
                copy.push_clone(info, value, true);
                let list = (ops.list)(copy.get(0).1);
                twinless.extend((0..list.len()).filter(|&at| !store.put_twin(info, entity, list, at)));
            }
            if dangled || is_empty || !twinless.is_empty() {
                unsettled.push(Unsettled { info, dangled, copy, twinless });
            }
        }
        unsettled
    }

    /// Finishes what [`adopt_edges`](Self::adopt_edges) began. Hooks may have changed anything in between.
    pub(super) fn settle_edges(&mut self, entity: Entity, Unsettled { info, dangled, copy, twinless }: Unsettled) {
        let ops = info.edges.expect("the type is a list of edges");
        for at in twinless {
            let list = (ops.list)(copy.get(0).1);
            let (target, source) = (list.target(at), entity.slot());
            let index = self.store(entity).edge_index(info).filter(|_| self.contains(entity) && self.contains(target));
            if index
                .is_some_and(|index| index.contains(source, target.slot()) && !index.contains(target.slot(), source))
                && !self.store_mut(entity).put_twin(info, entity, list, at)
            {
                let mut twin = Values::default();
                list.give_twin(at, entity, &mut |info, value| twin.push_owned(info, value, true));
                self.insert_parts(target, twin, Strictness::Lenient).expect("both ends are alive, in one store");
            }
        }
        let list = self.store(entity).get_any(info, entity).map(ops.list);
        if dangled && ops.on_despawn == OnDespawn::Despawn {
            self.despawn_if_alive(entity);
        } else if list.is_some_and(|list| list.len() == 0) {
            self.discard(entity, info).expect("the list was just found");
        }
    }

    /// Adds the edges that `entity` has already to each symmetric list in `values`, so that a scene need give an edge
    /// at only one of its ends.
    #[cfg(feature = "serde")]
    pub(crate) fn keep_twins(&self, entity: Entity, values: &mut Values) {
        for at in 0..values.len() {
            let (tag, value) = values.get_mut(at);
            if let Some(ops) = tag.info.edges.filter(|ops| ops.symmetric)
                && let Some(twins) = self.state.edge_list(tag.info, entity.slot())
            {
                (ops.list_mut)(value).fill_from(twins);
            }
        }
    }
}

impl Commands<'_> {
    /// Adds an edge or replaces its data; see [`World::link`]. If the target is gone by then, the kind's policy applies.
    #[inline]
    pub fn link<E: Edge>(&mut self, source: Entity, target: Entity, data: E) {
        self.queue_for(source, move |world, source| {
            if let Some(mut later) = world.postponed(target) {
                later.link(source, target, data);
            } else if world.contains(source) && world.contains(target) {
                return world.link(source, target, data);
            } else if ops::<E>().on_despawn == OnDespawn::Despawn {
                world.despawn_if_alive(source);
            }
            Ok(())
        });
    }

    /// Takes away an edge, if it is there by then; see [`World::unlink`].
    #[inline]
    pub fn unlink<E: Edge>(&mut self, source: Entity, target: Entity) {
        self.queue_for(source, move |world, source| {
            match world.postponed(target) {
                Some(mut later) => later.unlink::<E>(source, target),
                None => drop(world.take_edge::<E>(source, target)),
            }
            Ok(())
        });
    }
}
