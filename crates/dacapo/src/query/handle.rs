//! The query that users hold.
#![allow(unsafe_code)]

use std::any::type_name;
use std::fmt;
use std::ops::Range;

use super::runs::{Runs, Span};
use super::term::{Coverage, Reach, Scope, Spot, Term};
use super::{Iter, IterMut, QueryData, QueryFilter, QueryInfo};
use crate::entity::Entity;
use crate::error::{Error, ErrorKind, Result};
use crate::intern::short_name;
use crate::storage::{NO_SLOTS_TABLE, Slot};
use crate::vector::vectorised_rows;
use crate::world::World;

/// A query's data and filter as one term.
pub(crate) type Terms<D, F> = (<D as QueryData>::Term, <F as QueryFilter>::Term);

type State<'w, D, F> = <Terms<D, F> as Term>::State<'w>;
type Fetch<'w, D, F> = <Terms<D, F> as Term>::Fetch<'w>;

/// The entities that match `D` and `F`, with access to the components that `D` names.
///
/// Take one as a system's parameter, or get one from [`World::query`].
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
    pub(super) scope: Scope<'w>,
    state: State<'w, D, F>,
    /// Every table that can hold a match, and perhaps others.
    pub(super) tables: &'w [u32],
    /// The tables of cosmetic entities, if the query sees those.
    pub(super) cosmetic: Option<&'w [u32]>,
    slots: &'w [Slot],
    sole: Sole<'w, Terms<D, F>>,
}

/// A shortcut for look-ups, for a query that has one table and matches all of it.
struct Sole<'w, Q: Term> {
    /// That table, or a number that no slot has.
    table: u32,
    fetch: Q::Fetch<'w>,
}

// SAFETY: a fetch is what its `State`, which is `Send + Sync`, leads to. Its pointers are to components, which are
// `Send + Sync` too, and are followed only on the terms of `Term::item` and `Term::shared`.
unsafe impl<Q: Term> Send for Sole<'_, Q> {}
// SAFETY: as for `Send`.
unsafe impl<Q: Term> Sync for Sole<'_, Q> {}

impl<'w, Q: Term> Sole<'w, Q> {
    #[inline(always)]
    fn new(state: &Q::State<'w>, tables: &[u32]) -> Self {
        let table = if let [only] = *tables { only } else { NO_SLOTS_TABLE };
        let fetch = Q::fetch(state, table, false);
        Self { table: if Q::coverage(&fetch) == Coverage::All { table } else { NO_SLOTS_TABLE }, fetch }
    }
}

impl<'w, D: QueryData, F: QueryFilter> Query<'w, D, F> {
    /// # Safety
    /// `info` is this query's, and has no aliased type. For `'w`, nothing else writes what the query borrows
    /// from the entities that it matches, or reads what it writes.
    #[inline(always)]
    pub(crate) unsafe fn new(world: &'w World, info: &QueryInfo, since: u64, sees_cosmetic: bool) -> Self {
        let scope = Scope { world, since };
        let (state, tables) = (<Terms<D, F>>::state(scope, &world.state), world.state.tables.selected(info.id));
        Self {
            scope,
            state,
            sole: Sole::new(&state, tables),
            slots: &world.state.entities.slots,
            tables,
            cosmetic: sees_cosmetic.then(|| world.cosmetic.tables.selected(info.id)),
        }
    }

    #[inline(always)]
    pub(super) fn spans(&self) -> (Span<'_>, Option<Span<'_>>) {
        let world = self.scope.world;
        (Span::whole(&world.state, self.tables), self.cosmetic.map(|tables| Span::whole(&world.cosmetic, tables)))
    }

    #[inline(always)]
    pub(super) fn runs<const STAMP: bool>(&self) -> Runs<'_, Terms<D, F>, STAMP> {
        Runs::over(self.scope, self.tables, self.cosmetic)
    }

    /// Calls `visit` for each match, in a loop that can use vector instructions. It takes `&mut self` even if
    /// the query only reads; [`iter`](Self::iter) does not.
    #[inline(always)]
    pub fn for_each<'q>(&'q mut self, mut visit: impl FnMut(D::Item<'q>)) {
        // Taking only these leaves the rest of the query unused, so that a small system need not make it.
        let (scope, tables, cosmetic) = (self.scope, self.tables, self.cosmetic);
        vectorised_rows(
            D::Term::NARROWEST,
            #[inline(always)]
            // SAFETY: the query is borrowed mutably for `'q`, so these are its only items.
            move || unsafe {
                Runs::<Terms<D, F>, true>::over(scope, tables, cosmetic).for_each(
                    #[inline(always)]
                    |(item, _)| visit(D::item(item)),
                );
            },
        );
    }

    /// An iterator that only reads, whatever the query may write.
    #[inline]
    pub fn iter(&self) -> Iter<'_, D, F> {
        Iter::new(self)
    }

    /// An iterator that may write. Where speed matters, prefer [`for_each`](Self::for_each).
    #[inline]
    pub fn iter_mut(&mut self) -> IterMut<'_, D, F> {
        IterMut::new(self)
    }

    /// How many entities match. It takes time for each table, and for each block that has holes.
    pub fn count(&self) -> usize {
        let mut runs = self.runs::<false>();
        std::iter::from_fn(|| runs.next()).map(|run| run.len()).sum()
    }

    /// Whether no entity matches.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// Whether this entity matches.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.locate(entity).is_some()
    }

    #[inline(always)]
    fn locate(&self, entity: Entity) -> Option<(Fetch<'w, D, F>, Spot)> {
        let Some(slot) = self.slots.get(entity.index() as usize) else {
            std::hint::cold_path();
            // Hiding the world keeps the compiler from holding the second store's look-ups in a loop's registers.
            let store = self.cosmetic.map(|_| &std::hint::black_box(self.scope.world).cosmetic)?;
            let slot = store.entities.locate(entity)?;
            let spot = Spot { row: slot.row as usize, slot: entity.slot() };
            return Self::matching(&<Terms<D, F>>::state(self.scope, store), slot.table, spot);
        };
        if slot.generation.get() == entity.generation() { self.in_slot(entity.slot(), slot) } else { None }
    }

    /// The occupant of the state's slot `index`, if it matches.
    #[inline(always)]
    fn in_slot(&self, index: usize, slot: &Slot) -> Option<(Fetch<'w, D, F>, Spot)> {
        let spot = Spot { row: slot.row as usize, slot: index };
        if slot.table == self.sole.table {
            return Some((self.sole.fetch, spot));
        }
        // Not rare, but it reloads what it needs anyway, and the shortcut should have the registers.
        std::hint::cold_path();
        if slot.is_occupied() { Self::matching(&self.state, slot.table, spot) } else { None }
    }

    #[inline(always)]
    fn matching(state: &State<'w, D, F>, table: u32, spot: Spot) -> Option<(Fetch<'w, D, F>, Spot)> {
        let fetch = <Terms<D, F>>::fetch(state, table, false);
        <Terms<D, F>>::test(&fetch, spot).then_some((fetch, spot))
    }

    /// # Safety
    /// The spot matches, and no other item of its entity exists during `'q`.
    #[inline(always)]
    unsafe fn item_at<'q, 'a: 'q>((fetch, spot): &(Fetch<'a, D, F>, Spot)) -> D::Item<'q> {
        <Terms<D, F>>::stamp(fetch, Reach::Row(spot.row));
        // SAFETY: the block was just stamped; the rest is the caller's promise and `new`'s.
        D::item(unsafe { D::Term::item(&fetch.0, *spot) })
    }

    /// One entity's item, for reading, if it matches.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<D::ReadOnlyItem<'_>> {
        let (fetch, spot) = self.locate(entity)?;
        // SAFETY: the spot matches, and a shared borrow of the query keeps its writing items away.
        Some(D::read_only_item(unsafe { D::Term::shared(&fetch.0, spot) }))
    }

    /// One entity's item, for writing, if it matches.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<D::Item<'_>> {
        let found = self.locate(entity)?;
        // SAFETY: the spot matches, and the query is borrowed mutably.
        Some(unsafe { Self::item_at(&found) })
    }

    /// Like [`get`](Self::get), with an error that names the entity and says what it has.
    #[inline]
    pub fn require(&self, entity: Entity) -> Result<D::ReadOnlyItem<'_>> {
        self.get(entity).ok_or_else(|| self.mismatch(entity))
    }

    /// Like [`get_mut`](Self::get_mut), with the error of [`require`](Self::require).
    #[inline]
    pub fn require_mut(&mut self, entity: Entity) -> Result<D::Item<'_>> {
        let world = self.scope.world;
        self.get_mut(entity).ok_or_else(|| mismatch(world, entity, type_name::<D>(), type_name::<F>()))
    }

    /// The items of several different entities at once, for writing.
    ///
    /// # Errors
    /// If an entity is given twice, is gone, or does not match.
    pub fn get_disjoint_mut<const N: usize>(&mut self, entities: [Entity; N]) -> Result<[D::Item<'_>; N]> {
        // SAFETY: the query is borrowed mutably for as long as the items live.
        unsafe { self.disjoint(entities) }
    }

    /// # Safety
    /// The query yields no other item during `'q`.
    pub(super) unsafe fn disjoint<'q, const N: usize>(&self, entities: [Entity; N]) -> Result<[D::Item<'q>; N]>
    where
        'w: 'q,
    {
        for (at, &entity) in entities.iter().enumerate() {
            if !self.contains(entity) {
                return Err(self.mismatch(entity));
            }
            if entities[..at].contains(&entity) {
                let message = format!(
                    "entity {} is asked for twice, and can be borrowed only once",
                    self.scope.world.label(entity)
                );
                return Err(Error::new(ErrorKind::Conflict, message));
            }
        }
        // SAFETY: each matches, and living entities with different handles have different rows.
        Ok(entities.map(|entity| unsafe { Self::item_at(&self.locate(entity).expect("checked above")) }))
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
        let mut runs = self.runs::<true>();
        let all: Vec<(_, _, Range<usize>)> =
            std::iter::from_fn(|| runs.next().map(|run| (runs.fetch.0, runs.slots, run))).collect();
        let item = |fetch, slots: &[u32], row| {
            // SAFETY: every row matches and was stamped. A pair is of two different rows, and its items cannot
            // outlive the call, because `visit` takes any lifetime.
            D::item(unsafe { D::Term::item(fetch, Spot { row, slot: slots[row] as usize }) })
        };
        for (at, (fetch, slots, run)) in all.iter().enumerate() {
            for row in run.clone() {
                (row + 1..run.end).for_each(|later| visit(item(fetch, slots, row), item(fetch, slots, later)));
                for (other, other_slots, run) in &all[at + 1..] {
                    run.clone().for_each(|later| visit(item(fetch, slots, row), item(other, other_slots, later)));
                }
            }
        }
    }

    /// The slots of each run of matches, and whether they are of cosmetic entities.
    pub(crate) fn for_each_run(&self, mut visit: impl FnMut(bool, &[u32])) {
        let mut runs = self.runs::<false>();
        while let Some(run) = runs.next() {
            visit(std::ptr::eq(runs.store(), &self.scope.world.cosmetic), &runs.slots[run]);
        }
    }

    /// [`get_mut`](Self::get_mut) for whichever entity is in a slot.
    #[inline(always)]
    pub(crate) fn at_slot_mut(&mut self, cosmetic: bool, index: u32) -> Option<D::Item<'_>> {
        if cosmetic {
            std::hint::cold_path();
            return self.get_mut(self.scope.world.cosmetic.entities.occupant(index));
        }
        let found = self.in_slot(index as usize, self.slots.get(index as usize)?)?;
        // SAFETY: the spot matches, and the query is borrowed mutably.
        Some(unsafe { Self::item_at(&found) })
    }

    pub(crate) fn world(&self) -> &'w World {
        self.scope.world
    }

    #[cold]
    fn mismatch(&self, entity: Entity) -> Error {
        mismatch(self.scope.world, entity, type_name::<D>(), type_name::<F>())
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

fn mismatch(world: &World, entity: Entity, data: &str, filter: &str) -> Error {
    world.entity(entity).map_or_else(
        |gone| gone,
        |view| {
            let (entity, query) = (world.label(entity), query_name(data, filter));
            Error::new(ErrorKind::NoMatch, format!("entity {entity} does not match {query}; it has {}", view.listing()))
        },
    )
}

impl<D: QueryData, F: QueryFilter> fmt::Debug for Query<'_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&query_name(type_name::<D>(), type_name::<F>()))
    }
}
