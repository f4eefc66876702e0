//! The query that users hold.

use std::any::type_name;
use std::fmt;

use super::component_terms::ActiveTerm;
use super::lookup::RawQuery;
use super::term::Term;
use super::{Iter, IterMut, QueryData, QueryFilter, WorldCell};
use crate::base::{Entity, Error, ErrorKind, Result, SlotIndex, short_name};

/// A query's data and filter as one term. The filter is joined by the one that every query has.
pub(crate) type Terms<D, F> = (<D as QueryData>::Term, (<F as QueryFilter>::Term, ActiveTerm<Written<D, F>>));

type Written<D, F> = (<D as QueryData>::Term, <F as QueryFilter>::Term);

/// The entities that match `D` and `F`, with access to the components that `D` names.
///
/// Take one as a system's parameter, or get one from [`World::query`](crate::World::query).
/// [`for_each`](Self::for_each) is the fast way through it: its loop uses the processor's vector instructions.
///
/// It also works in a `for` loop: by value or as `&mut query` to write, and as `&query` to read.
///
/// Entities are visited in an order that follows from the state alone: table by table, or by entity index if
/// the query requires a sparse component.
///
/// ```
/// # use dacapo::prelude::*;
/// # #[derive(Component, Clone)] struct Position(f32);
/// # #[derive(Component, Clone)] struct Velocity(f32);
/// # #[derive(Component, Clone)] struct Frozen;
/// fn movement(mut movers: Query<(&mut Position, &Velocity), Without<Frozen>>) {
///     movers.for_each(|(position, velocity)| position.0 += velocity.0);
/// }
/// # World::new().run(movement).unwrap();
/// ```
pub struct Query<'w, D: QueryData, F: QueryFilter = ()> {
    pub(crate) raw: RawQuery<'w, Terms<D, F>>,
}

impl<'w, D: QueryData, F: QueryFilter> Query<'w, D, F> {
    /// Calls `visit` for each match, in a loop that can use vector instructions. It takes `&mut self` even if
    /// the query only reads; [`iter`](Self::iter) does not.
    #[inline(always)]
    pub fn for_each<'q>(&'q mut self, mut visit: impl FnMut(D::Item<'q>)) {
        self.raw.for_each(
            D::Term::NARROWEST,
            #[inline(always)]
            |(item, _)| visit(D::item(item)),
        );
    }

    /// An iterator that only reads, whatever the query may write.
    #[inline]
    pub fn iter(&self) -> Iter<'_, D, F> {
        Iter(self.raw.iter())
    }

    /// An iterator that may write. Where speed matters, prefer [`for_each`](Self::for_each).
    #[inline]
    pub fn iter_mut(&mut self) -> IterMut<'_, D, F> {
        IterMut(self.raw.iter_mut())
    }

    /// How many entities match. It takes time for each table, and for each block that has holes.
    pub fn count(&self) -> usize {
        self.raw.count()
    }

    /// Whether no entity matches.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// Whether this entity matches.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.raw.contains(entity)
    }

    /// One entity's item, for reading, if it matches.
    #[inline(always)]
    pub fn get(&self, entity: Entity) -> Option<D::ReadOnlyItem<'_>> {
        Some(D::read_only_item(self.raw.get(entity)?.0))
    }

    /// One entity's item, for writing, if it matches.
    #[inline(always)]
    pub fn get_mut(&mut self, entity: Entity) -> Option<D::Item<'_>> {
        Some(D::item(self.raw.get_mut(entity)?.0))
    }

    /// Like [`get`](Self::get), with an error that names the entity and says what it has.
    #[inline]
    pub fn require(&self, entity: Entity) -> Result<D::ReadOnlyItem<'_>> {
        self.get(entity).ok_or_else(|| Self::refusal(self.cell(), &[], entity))
    }

    /// Like [`get_mut`](Self::get_mut), with the error of [`require`](Self::require).
    #[inline]
    pub fn require_mut(&mut self, entity: Entity) -> Result<D::Item<'_>> {
        let cell = self.cell();
        self.get_mut(entity).ok_or_else(|| Self::refusal(cell, &[], entity))
    }

    /// The items of several different entities at once, for writing.
    ///
    /// # Errors
    /// If an entity is given twice, is gone, or does not match.
    pub fn get_disjoint_mut<const N: usize>(&mut self, entities: [Entity; N]) -> Result<[D::Item<'_>; N]> {
        let cell = self.cell();
        match self.raw.get_disjoint_mut(entities) {
            Ok(items) => Ok(items.map(|(item, _)| D::item(item))),
            Err(at) => Err(Self::refusal(cell, &entities[..at], entities[at])),
        }
    }

    /// [`get_disjoint_mut`](Self::get_disjoint_mut), for items that outlive the query.
    #[inline]
    pub(super) fn into_disjoint<const N: usize>(self, entities: [Entity; N]) -> Result<[D::Item<'w>; N]> {
        match self.raw.uncached().into_disjoint(entities) {
            Ok(items) => Ok(items.map(|(item, _)| D::item(item))),
            Err((cell, at)) => Err(Self::refusal(cell, &entities[..at], entities[at])),
        }
    }

    /// The item of the one entity that matches, for reading.
    ///
    /// # Errors
    /// If none does, or several.
    pub fn single(&self) -> Result<D::ReadOnlyItem<'_>> {
        let mut items = self.iter();
        items.next().filter(|_| items.next().is_none()).ok_or_else(|| self.not_single())
    }

    /// The item of the one entity that matches, for writing. The errors are those of [`single`](Self::single).
    pub fn single_mut(&mut self) -> Result<D::Item<'_>> {
        self.single()?;
        Ok(self.iter_mut().next().expect("checked above"))
    }

    /// Calls `visit` once for each pair of different matches, the earlier one first.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// # #[derive(Component, Clone)] struct Heat(f32);
    /// fn conduct(mut bodies: Query<&mut Heat>) {
    ///     bodies.for_each_pair(|one, other| {
    ///         let flow = (one.0 - other.0) * 0.1;
    ///         one.0 -= flow;
    ///         other.0 += flow;
    ///     });
    /// }
    /// # World::new().run(conduct).unwrap();
    /// ```
    pub fn for_each_pair(&mut self, mut visit: impl for<'a> FnMut(D::Item<'a>, D::Item<'a>)) {
        self.raw.for_each_pair(|(one, _), (other, _)| visit(D::item(one), D::item(other)));
    }

    /// The slots of each run of matches, and whether they are of cosmetic entities.
    pub(crate) fn for_each_run(&self, visit: impl FnMut(bool, &[SlotIndex])) {
        self.raw.for_each_run(visit);
    }

    /// [`get_mut`](Self::get_mut) for whichever entity is in a slot.
    #[inline(always)]
    pub(crate) fn at_slot_mut(&mut self, cosmetic: bool, index: SlotIndex) -> Option<D::Item<'_>> {
        Some(D::item(self.raw.at_slot_mut(cosmetic, index)?.0))
    }

    pub(crate) fn cell(&self) -> WorldCell<'w> {
        self.raw.scope.cell
    }

    /// Tells the cell which rows the query borrows.
    #[cfg(dacapo_check_borrows)]
    pub(crate) fn note_borrows(&self, info: &super::QueryInfo) {
        let mut indices = Vec::new();
        self.for_each_run(|cosmetic, slots| {
            indices.extend(slots.iter().map(|&slot| self.cell().entities(cosmetic).occupant(slot).index()));
        });
        indices.sort_unstable();
        for &followed in &info.access.followed {
            let world = self.raw.scope.world();
            let everyone = world.state.iter().chain(world.cosmetic.iter());
            let mut indices: Vec<_> = everyone.map(Entity::index).collect();
            indices.sort_unstable();
            self.cell().note(crate::world::Borrowed::Rows(followed, indices), false);
        }
        for &(info, writes) in &info.access.borrows {
            self.cell().note(crate::world::Borrowed::Rows(info, indices.clone()), writes);
        }
    }

    /// The error for an entity that does not match, or that is among those asked for `before`.
    #[cold]
    fn refusal(cell: WorldCell<'_>, before: &[Entity], entity: Entity) -> Error {
        if before.contains(&entity) {
            let message = format!("entity {} is asked for twice, and can be borrowed only once", cell.label(entity));
            return Error::new(ErrorKind::Conflict, message);
        }
        cell.mismatch(entity, &query_name(type_name::<D>(), type_name::<F>()))
    }

    #[cold]
    fn not_single(&self) -> Error {
        let query = query_name(type_name::<D>(), type_name::<F>());
        Error::new(ErrorKind::NotSingle, format!("{query} should match one entity, but matches {}", self.count()))
    }
}

fn query_name(data: &str, filter: &str) -> String {
    let filter = if filter == "()" { String::new() } else { format!(", {}", short_name(filter)) };
    format!("Query<{}{filter}>", short_name(data))
}

impl<D: QueryData, F: QueryFilter> fmt::Debug for Query<'_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&query_name(type_name::<D>(), type_name::<F>()))
    }
}
