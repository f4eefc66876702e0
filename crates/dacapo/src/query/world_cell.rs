//! The one way through which systems and queries reach a world that others may be writing.
#![allow(unsafe_code)]

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::PoisonError;

use crate::base::{Entity, Error, ErrorKind};
use crate::column::Stamps;
use crate::component::{Component, Info, Resource};
use crate::event::{Channel, Event};
use crate::store::{EdgeIndex, Entities, Links};
use crate::world::{self, World};
#[cfg(dacapo_check_borrows)]
use crate::world::{Borrowed, Holder};

/// A world whose structure is frozen, and whose values may be borrowed mutably by several systems or queries at once.
///
/// The safe methods show only what cannot change without `&mut World`: entities, links, indexes, immutable components,
/// events and input. Every other value is reached through an unsafe method, whose caller keeps borrows apart. With
/// `--cfg dacapo_check_borrows`, the cell notes those borrows and panics on an overlap.
#[derive(Clone, Copy)]
pub struct WorldCell<'w> {
    world: &'w World,
    #[cfg(dacapo_check_borrows)]
    holder: Holder,
}

impl<'w> WorldCell<'w> {
    /// A cell through which values may be written.
    #[inline(always)]
    pub(crate) fn new(world: &'w mut World) -> Self {
        #[cfg(dacapo_check_borrows)]
        drop(std::mem::take(&mut world.borrows));
        world.lookup_caches.outdate();
        Self::around(world)
    }

    /// A cell through which values may only be read.
    #[inline(always)]
    pub(crate) fn read_only(world: &'w World) -> Self {
        Self::around(world)
    }

    #[inline(always)]
    fn around(world: &'w World) -> Self {
        Self {
            world,
            #[cfg(dacapo_check_borrows)]
            holder: Holder::default(),
        }
    }

    /// The id allocator of the cosmetic entities, or of the state.
    #[inline(always)]
    pub(crate) fn entities(self, cosmetic: bool) -> &'w Entities {
        if cosmetic { self.world.cosmetic.entities() } else { self.world.state.entities() }
    }

    /// A relation's links among the cosmetic entities, or in the state.
    #[inline(always)]
    pub(crate) fn links(self, cosmetic: bool, relation: &Info) -> Option<&'w Links> {
        if cosmetic { &self.world.cosmetic } else { &self.world.state }.links(relation)
    }

    /// Both directions of a kind of edge among the cosmetic entities, or in the state.
    #[inline(always)]
    pub(crate) fn edge_index(self, cosmetic: bool, edges: &Info) -> Option<&'w EdgeIndex> {
        if cosmetic { &self.world.cosmetic } else { &self.world.state }.edge_index(edges)
    }

    /// See [`World::get`].
    #[inline(always)]
    pub(crate) fn get_immutable<T: Component>(self, entity: Entity) -> Option<&'w T> {
        const { assert!(T::SPEC.traits.immutable) };
        self.world.get(entity)
    }

    /// See [`World::find`]. An indexed type is immutable.
    pub(crate) fn find<T, K>(self, value: &K) -> impl Iterator<Item = Entity> + use<'w, T, K>
    where
        T: Component + Clone + Eq + Hash + Borrow<K>,
        K: Eq + Hash + ?Sized,
    {
        world::find_active::<T, K>(&self.world.state, value)
    }

    /// The events of one type. No parameter borrows a channel mutably.
    #[inline(always)]
    pub(crate) fn channel<E: Event>(self) -> Option<&'w Channel<E>> {
        self.world.resources.get()
    }

    /// The running tick's input.
    pub(crate) fn inputs(self) -> &'w world::Inputs {
        &self.world.journal.inputs
    }

    /// See [`World::label`]. It reads a `Name`, which is immutable.
    pub(crate) fn label(self, entity: Entity) -> String {
        self.world.label(entity)
    }

    /// The error for an entity that is gone, or does not match `query`. It lists types, and reads no value but a `Name`.
    #[cold]
    pub(crate) fn mismatch(self, entity: Entity, query: &str) -> Error {
        match self.world.entity(entity) {
            Ok(view) => {
                let message =
                    format!("entity {} does not match {query}; it has {}", self.label(entity), view.listing());
                Error::new(ErrorKind::NoMatch, message)
            }
            Err(gone) => gone,
        }
    }

    /// Asks for a component to be enabled or disabled when the running system returns.
    pub(crate) fn request_toggle(self, entity: Entity, info: &'static Info, enabled: bool) {
        // Threads may push in any order, but each entity's requests come from one of them.
        self.world.toggles.lock().unwrap_or_else(PoisonError::into_inner).push((entity, info, enabled));
    }

    /// # Safety
    /// Nothing writes the resource during `'w`.
    #[inline(always)]
    pub(crate) unsafe fn resource<T: Resource>(self) -> Option<&'w T> {
        #[cfg(dacapo_check_borrows)]
        self.note(Borrowed::Resource(Info::of_resource::<T>()), false);
        self.world.resources.get()
    }

    /// A resource, and the stamps to touch before writing it.
    ///
    /// # Safety
    /// The cell is from [`new`](Self::new), and nothing else uses the resource during `'w`.
    #[inline(always)]
    pub(crate) unsafe fn resource_mut<T: Resource>(self) -> Option<(&'w mut T, &'w Stamps)> {
        #[cfg(dacapo_check_borrows)]
        self.note(Borrowed::Resource(Info::of_resource::<T>()), true);
        // SAFETY: the caller has the resource to itself. The pointer is its allocation's own, and is not derived from
        // the shared reference to the world, so it may write.
        self.world.resources.find().map(|(value, stamps)| (unsafe { &mut *value }, stamps))
    }

    /// The whole world, for reading.
    ///
    /// # Safety
    /// Nothing writes any value during `'w`.
    #[inline(always)]
    pub(crate) unsafe fn world(self) -> &'w World {
        #[cfg(dacapo_check_borrows)]
        self.note(Borrowed::Everything, false);
        self.world
    }

    /// The world, for a query to find its columns in.
    ///
    /// # Safety
    /// The caller reaches values only through the columns' own pointers, and only those that it has the right to borrow.
    /// It writes only if the cell is from [`new`](Self::new).
    #[inline(always)]
    pub(super) unsafe fn storage(self) -> &'w World {
        self.world
    }

    /// The cell for a `ParamSet`, whose borrows can end before the system does.
    #[inline(always)]
    pub(crate) fn for_set(self) -> Self {
        Self {
            #[cfg(dacapo_check_borrows)]
            holder: self.world.borrows.new_set(self.holder),
            ..self
        }
    }

    /// Notes that the borrows taken through a cell from [`for_set`](Self::for_set) have ended.
    #[inline(always)]
    pub(crate) fn end_borrows(self) {
        #[cfg(dacapo_check_borrows)]
        self.world.borrows.release(self.holder);
    }

    #[cfg(dacapo_check_borrows)]
    pub(super) fn note(self, what: Borrowed, writes: bool) {
        self.world.borrows.note(what, writes, self.holder);
    }
}
