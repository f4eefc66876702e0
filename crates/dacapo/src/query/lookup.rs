//! The right to borrow what a query names, looking single entities up with it, and the terms that look up the
//! entity at the other end of a relation.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::slice;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::access::{QueryAccess, QueryInfo};
use super::component_terms::gather;
use super::routes::{Probe, Route, edges_in};
use super::term::{Coverage, Extent, Location, ReadOnly, Scope, Term, matches_everything};
use super::world_cell::WorldCell;
use crate::base::{Entity, QueryId, Result, SlotIndex, TableId};
use crate::component::Edge;
use crate::store::{Slot, Store, Tables};
use crate::world::World;

/// The core of a `Query`: the right to borrow, for `'w`, what the term `Q` names from the entities that it matches.
///
/// Its safe methods lend that right as `&self` or `&mut self` allows.
pub(crate) struct RawQuery<'w, Q: Term> {
    pub(super) scope: Scope<'w>,
    state: Q::State<'w>,
    /// Every table of the state that can hold a match, and perhaps others.
    pub(super) tables: &'w [TableId],
    /// The same for cosmetic entities, if the query sees those.
    pub(super) cosmetic: Option<&'w [TableId]>,
    slots: &'w [Slot],
    only_table: OnlyTable<'w, Q>,
    cache: TableCache<'w, Q>,
}

/// The fetch of a query that has one table and matches all of it, which a loop of look-ups can keep in registers.
struct OnlyTable<'w, Q: Term> {
    /// That table, or a number that no slot has.
    table: TableId,
    fetch: Q::Fetch<'w>,
}

// SAFETY: a fetch is what its `State`, which is `Send + Sync`, leads to. Its pointers are to components, which are
// `Send + Sync` too, and are followed only on the terms of `Term::item` and `Term::shared`.
unsafe impl<Q: Term> Send for OnlyTable<'_, Q> {}
// SAFETY: as for `Send`.
unsafe impl<Q: Term> Sync for OnlyTable<'_, Q> {}

/// A query's column pointers for each table of the state, so that a look-up finds them in one load.
///
/// An entry is filled when a look-up first meets its table, and is tagged with the world's epoch. The epoch rose when
/// the world's structure was last frozen, so an entry with this query's epoch or a later one was written since. Queries
/// of one type share the entries. If several fill one at once, they all store the same pointers.
pub(super) struct TableCache<'w, Q> {
    /// `STRIDE` words for each table: the two tags, and what `Term::save` writes.
    words: &'w [AtomicU64],
    tables: usize,
    epoch: u64,
    /// For whom to ask for room. It is `NONE` in a cache that stays empty.
    query: QueryId,
    term: PhantomData<fn() -> Q>,
}

/// The tag that holds the epoch at which an entry's pointers were saved.
const SAVED: usize = 0;
/// The tag that holds the epoch at which the table was last considered. One that has no match, or has disabled rows, is
/// not saved.
const CONSIDERED: usize = 1;
const TAGS: usize = 2;

impl<'w, Q: Term> TableCache<'w, Q> {
    const STRIDE: usize = TAGS + Q::CACHED_WORDS;

    /// A cache that always misses, which is right for any store.
    pub const EMPTY: Self = Self { words: &[], tables: 0, epoch: 0, query: QueryId::NONE, term: PhantomData };

    /// The cache for the scope's state.
    #[inline(always)]
    pub fn of(scope: Scope<'w>) -> Self {
        Self::new(scope, QueryInfo::of::<Q>().id)
    }

    /// `query` is `Q`'s.
    #[inline(always)]
    fn new(scope: Scope<'w>, query: QueryId) -> Self {
        let caches = &scope.world().lookup_caches;
        let words = caches.words(query);
        Self { words, tables: words.len() / Self::STRIDE, epoch: caches.epoch(), query, term: PhantomData }
    }

    /// The fetch that was saved for a table, whose coverage is then not `None`. `state` is of the cache's store.
    #[inline(always)]
    fn saved(&self, state: &Q::State<'w>, table: TableId) -> Option<Q::Fetch<'w>> {
        let entry = self.entry(table).filter(|entry| entry[SAVED].load(Acquire) >= self.epoch)?;
        // SAFETY: the tag says that `Q` saved these words for this table since the structure was frozen, which it stays
        // for `'w`. Acquiring the tag makes them visible.
        Some(unsafe { Q::load(state, &entry[TAGS..], false) })
    }

    #[inline(always)]
    fn entry(&self, table: TableId) -> Option<&'w [AtomicU64]> {
        // SAFETY: there are `STRIDE` words for each of `tables`.
        (table.index() < self.tables)
            .then(|| unsafe { self.words.get_unchecked(table.index() * Self::STRIDE..).get_unchecked(..Self::STRIDE) })
    }

    /// [`matching`](Self::matching) where no fetch is saved for the slot's table. It tries to save one for the next time.
    #[inline(always)]
    fn unsaved(&self, scope: Scope<'w>, state: &Q::State<'w>, slot: Slot, at: Location) -> Option<Q::Fetch<'w>> {
        let world = scope.world();
        if let Some(entry) = self.entry(slot.table) {
            if entry[CONSIDERED].load(Relaxed) < self.epoch {
                Self::fill(scope, slot.table, entry, self.epoch);
            }
        } else if !slot.is_occupied() {
            return None;
        } else if self.query != QueryId::NONE && world.lookup_caches.takes_requests() {
            let tables = world.state.tables().tables.len().next_power_of_two();
            world.lookup_caches.ask_for_room(self.query, tables * Self::STRIDE);
        }
        Q::for_row(&Q::fetch(state, slot.table, false), at, false)
    }

    /// A fetch for the slot's occupant alone, if it has one and that matches. `state` is of the cache's store.
    #[inline(always)]
    pub fn matching(&self, scope: Scope<'w>, state: &Q::State<'w>, slot: Slot, at: Location) -> Option<Q::Fetch<'w>> {
        if let Some(fetch) = self.saved(state, slot.table) {
            return Q::for_row(&fetch, at, true);
        }
        std::hint::cold_path();
        self.unsaved(scope, state, slot, at)
    }

    #[cold]
    #[inline(never)]
    fn fill(scope: Scope<'w>, table: TableId, entry: &[AtomicU64], epoch: u64) {
        let fetch = Q::fetch(&Q::state(scope, &scope.world().state), table, false);
        let needed = if Q::TESTS_ROWS { Coverage::Some } else { Coverage::All };
        if Q::coverage(&fetch) >= needed && Q::save(&fetch, &entry[TAGS..]) {
            entry[SAVED].store(epoch, Release);
        } else {
            entry[CONSIDERED].store(epoch, Relaxed);
        }
    }
}

/// Runs a look-up's rare path in a function of its own, so that a closure with a look-up in it is small enough to be
/// inlined. The result passes through a place of its own, which leaves that of the usual path in registers.
#[inline(always)]
fn out_of_line<T>(find: impl FnOnce() -> Option<T>) -> Option<T> {
    #[cold]
    #[inline(never)]
    fn call<T>(found: &mut Option<T>, find: impl FnOnce() -> Option<T>) {
        *found = find();
    }
    let mut found = None;
    call(&mut found, find);
    found.take()
}

impl<'w, Q: Term> RawQuery<'w, Q> {
    /// `since` is the change clock's reading when the system last ran.
    ///
    /// # Safety
    /// `info` is `Q`'s, and has no aliased type. The cell is from `WorldCell::new`; or `Q` only reads, and the look-up
    /// caches were outdated during the cell's borrow. For `'w`, nothing else writes what the query borrows from the
    /// entities that it matches, or reads what it writes.
    #[inline(always)]
    pub(crate) unsafe fn new(cell: WorldCell<'w>, info: &QueryInfo, since: u64, sees_cosmetic: bool) -> Self {
        // SAFETY: passed on from the caller.
        let scope = unsafe { Scope::new(cell, since) };
        let world = scope.world();
        let (state, tables) = (Q::state(scope, &world.state), world.state.tables().cached_for(info.id));
        let table = if let [only] = *tables { only } else { TableId::IN_NO_SLOT };
        let fetch = Q::fetch(&state, table, false);
        let table = if Q::coverage(&fetch) == Coverage::All { table } else { TableId::IN_NO_SLOT };
        Self {
            scope,
            state,
            tables,
            cosmetic: sees_cosmetic.then(|| world.cosmetic.tables().cached_for(info.id)),
            slots: &world.state.entities().slots,
            only_table: OnlyTable { table, fetch },
            cache: TableCache::new(scope, info.id),
        }
    }

    /// A query outside any system. It sees cosmetic entities if told to, or if it matches no others.
    #[inline(always)]
    pub(super) fn exclusive(world: &'w mut World, sees_cosmetic: bool) -> Result<Self> {
        let info = QueryInfo::of::<Q>();
        info.check_standalone()?;
        let sees_cosmetic = sees_cosmetic || info.cosmetic;
        world.prepare_query(info, sees_cosmetic);
        // SAFETY: the query has no aliased type, and the world is borrowed mutably for it alone.
        Ok(unsafe { Self::new(WorldCell::new(world), info, 0, sees_cosmetic) })
    }

    /// A query outside any system that only reads.
    #[inline(always)]
    pub(super) fn read_only(world: &'w World) -> Result<Self>
    where
        Q: ReadOnly,
    {
        let info = QueryInfo::of::<Q>();
        info.check_standalone()?;
        world.lookup_caches.outdate_shared();
        // SAFETY: the query writes nothing, and a `&World` is never handed out while any value can be written.
        Ok(unsafe { Self::new(WorldCell::read_only(world), info, 0, info.cosmetic) })
    }

    /// For a query that will make too few look-ups to gain from a cache.
    #[inline(always)]
    pub(super) fn uncached(self) -> Self {
        Self { cache: TableCache::EMPTY, ..self }
    }

    #[inline(always)]
    fn locate(&self, entity: Entity) -> Option<(Q::Fetch<'w>, Location)> {
        let Some(slot) = self.slots.get(entity.index() as usize) else {
            let scope = self.cosmetic.map(|_| self.scope)?;
            return out_of_line(move || Self::locate_cosmetic(scope, entity));
        };
        if slot.generation.get() == entity.generation() { self.in_slot(entity.slot().index(), slot) } else { None }
    }

    /// The occupant of the state's slot `index`, if it matches.
    #[inline(always)]
    fn in_slot(&self, index: usize, slot: &Slot) -> Option<(Q::Fetch<'w>, Location)> {
        let location = Location { row: slot.row.index(), slot: index };
        if !Q::SPARSE && slot.table == self.only_table.table {
            return Some((self.only_table.fetch, location));
        }
        if let Some(fetch) = self.cache.saved(&self.state, slot.table) {
            return Some((Q::for_row(&fetch, location, true)?, location));
        }
        let (scope, cache, slot) = (self.scope, TableCache { ..self.cache }, *slot);
        let fetch = out_of_line(move || cache.unsaved(scope, &Q::state(scope, &scope.world().state), slot, location));
        Some((fetch?, location))
    }

    fn locate_cosmetic(scope: Scope<'w>, entity: Entity) -> Option<(Q::Fetch<'w>, Location)> {
        let store = &scope.world().cosmetic;
        let slot = store.entities().locate(entity)?;
        let location = Location { row: slot.row.index(), slot: entity.slot().index() };
        Some((Q::for_row(&Q::fetch(&Q::state(scope, store), slot.table, false), location, false)?, location))
    }

    /// # Safety
    /// The location matches, and no other item of its entity exists during `'q`.
    #[inline(always)]
    unsafe fn item_at<'q>((fetch, location): (Q::Fetch<'w>, Location)) -> Q::Item<'q>
    where
        'w: 'q,
    {
        Q::stamp(&fetch, Extent::Row(location.row));
        // SAFETY: the row was just stamped; the rest is the caller's promise and `new`'s.
        unsafe { Q::item(&fetch, location) }
    }

    #[inline(always)]
    pub(super) fn contains(&self, entity: Entity) -> bool {
        self.locate(entity).is_some()
    }

    #[inline(always)]
    pub(super) fn get(&self, entity: Entity) -> Option<Q::Shared<'_>> {
        let (fetch, location) = self.locate(entity)?;
        // SAFETY: the location matches, and a shared borrow of the query keeps its writing items away.
        Some(unsafe { Q::shared(&fetch, location) })
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, entity: Entity) -> Option<Q::Item<'_>> {
        let found = self.locate(entity)?;
        // SAFETY: the location matches, and the query is borrowed mutably.
        Some(unsafe { Self::item_at(found) })
    }

    /// [`get_mut`](Self::get_mut) for whichever entity is in a slot.
    #[inline(always)]
    pub(super) fn at_slot_mut(&mut self, cosmetic: bool, index: SlotIndex) -> Option<Q::Item<'_>> {
        if cosmetic {
            std::hint::cold_path();
            return self.get_mut(self.scope.cell.entities(true).occupant(index));
        }
        let found = self.in_slot(index.index(), self.slots.get(index.index())?)?;
        // SAFETY: the location matches, and the query is borrowed mutably.
        Some(unsafe { Self::item_at(found) })
    }

    /// The items of several entities, or the place of the first that does not match or was given before.
    #[inline]
    pub(super) fn get_disjoint_mut<const N: usize>(
        &mut self,
        entities: [Entity; N],
    ) -> Result<[Q::Item<'_>; N], usize> {
        // SAFETY: the query is borrowed mutably for as long as the items live.
        unsafe { self.disjoint(entities) }
    }

    /// [`get_disjoint_mut`](Self::get_disjoint_mut), for items that outlive the query.
    #[inline]
    pub(super) fn into_disjoint<const N: usize>(
        self,
        entities: [Entity; N],
    ) -> Result<[Q::Item<'w>; N], (WorldCell<'w>, usize)> {
        // SAFETY: the query is used up if there are any items.
        unsafe { self.disjoint(entities) }.map_err(|at| (self.scope.cell, at))
    }

    /// # Safety
    /// If it succeeds, the query yields no other item during `'q`.
    #[inline(always)]
    unsafe fn disjoint<'q, const N: usize>(&self, entities: [Entity; N]) -> Result<[Q::Item<'q>; N], usize>
    where
        'w: 'q,
    {
        let found = entities.map(|entity| self.locate(entity));
        if let Some(at) = (0..N).find(|&at| found[at].is_none() || entities[..at].contains(&entities[at])) {
            return Err(at);
        }
        // SAFETY: each matches, and living entities with different handles have different rows.
        Ok(found.map(|found| unsafe { Self::item_at(found.expect("checked above")) }))
    }
}

/// `Q`'s item from the first entity along the route `R` that matches it.
pub struct Follow<R, Q>(PhantomData<(R, Q)>);

impl<R: Route, Q: ReadOnly> Follow<R, Q> {
    #[inline(always)]
    fn find<'w>(fetch: &<Self as Term>::Fetch<'w>, location: Location) -> Option<(Q::Fetch<'w>, Location)> {
        let &((ref route, ref probe), with_disabled, found) = fetch;
        if found.is_some() {
            return found;
        }
        R::find(
            route,
            SlotIndex::new(location.slot),
            with_disabled,
            #[inline(always)]
            |slot| probe.at(slot, with_disabled),
        )
    }
}

// SAFETY: it declares `Q`'s borrows as reads of every entity, claims nothing about the one that it starts from, and asks
// `Q` for an item only at a location that `Probe` has found to match. `Q` writes nothing, so it needs no stamp.
unsafe impl<R: Route, Q: ReadOnly> Term for Follow<R, Q> {
    type State<'w> = (R::State<'w>, Probe<'w, Q>);
    /// With what was found, once that is known for a row.
    type Fetch<'w> = (Self::State<'w>, bool, Option<(Q::Fetch<'w>, Location)>);
    type Item<'q> = Q::Item<'q>;
    type Shared<'q> = Q::Shared<'q>;
    const SPARSE: bool = false;

    fn describe(access: &mut QueryAccess, with_disabled: bool) {
        access.follow(Q::describe, with_disabled);
    }

    fn admits(_: &Tables, _: TableId, _: bool) -> bool {
        true
    }

    #[inline(always)]
    fn state<'w>(scope: Scope<'w>, store: &'w Store) -> Self::State<'w> {
        (R::state(scope, store), Probe::new(scope, store))
    }

    #[inline(always)]
    fn fetch<'w>(state: &Self::State<'w>, _: TableId, with_disabled: bool) -> Self::Fetch<'w> {
        (*state, with_disabled, None)
    }

    #[inline(always)]
    fn save(_: &Self::Fetch<'_>, _: &[AtomicU64]) -> bool {
        true
    }

    #[inline(always)]
    unsafe fn load<'w>(state: &Self::State<'w>, _: &[AtomicU64], with_disabled: bool) -> Self::Fetch<'w> {
        (*state, with_disabled, None)
    }

    #[inline(always)]
    fn coverage(_: &Self::Fetch<'_>) -> Coverage {
        Coverage::Some
    }

    #[inline(always)]
    fn word(fetch: &Self::Fetch<'_>, block: usize, slots: &[SlotIndex]) -> u64 {
        gather(block, slots, |location| Self::test(fetch, location))
    }

    #[inline(always)]
    fn test(fetch: &Self::Fetch<'_>, location: Location) -> bool {
        Self::find(fetch, location).is_some()
    }

    #[inline(always)]
    fn for_row<'w>(fetch: &Self::Fetch<'w>, location: Location, _: bool) -> Option<Self::Fetch<'w>> {
        Some((fetch.0, fetch.1, Some(Self::find(fetch, location)?)))
    }

    #[inline(always)]
    unsafe fn item<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, location: Location) -> Self::Item<'q> {
        let (fetch, there) = Self::find(fetch, location).expect("the location matched");
        // SAFETY: `Q` matches there, and the caller keeps the writers of its types away from every entity.
        unsafe { Q::item(&fetch, there) }
    }

    #[inline(always)]
    unsafe fn shared<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, location: Location) -> Self::Shared<'q> {
        let (fetch, there) = Self::find(fetch, location).expect("the location matched");
        // SAFETY: as above.
        unsafe { Q::shared(&fetch, there) }
    }
}

// SAFETY: its items are `Q`'s.
unsafe impl<R: Route, Q: ReadOnly> ReadOnly for Follow<R, Q> {}

/// An iterator over `Q`'s items from the targets of the entity's edges `E`. It matches everything.
pub struct EachTarget<E, Q>(PhantomData<(E, Q)>);

/// The item of [`EachTarget`], which alone makes one. For `'q`, nothing writes what `Q` borrows from any entity.
pub struct TargetItems<'q, E, Q: Term> {
    edges: slice::Iter<'q, (Entity, E)>,
    probe: Probe<'q, Q>,
    with_disabled: bool,
}

impl<'q, E, Q: ReadOnly> TargetItems<'q, E, Q> {
    #[inline]
    pub(super) fn next(&mut self) -> Option<(&'q E, Q::Item<'q>)> {
        self.edges.find_map(|(target, data)| {
            let (fetch, there) = self.probe.at(target.slot(), self.with_disabled)?;
            // SAFETY: `Q` matches there and writes nothing, and whoever made this keeps writers away for `'q`.
            Some((data, unsafe { Q::item(&fetch, there) }))
        })
    }
}

// SAFETY: it declares `Q`'s borrows as reads of every entity, which is what a `TargetItems` needs.
unsafe impl<E: Edge, Q: ReadOnly> Term for EachTarget<E, Q> {
    type State<'w> = (Scope<'w>, &'w Store);
    type Fetch<'w> = (Scope<'w>, &'w Store, bool);
    type Item<'q> = TargetItems<'q, E, Q>;
    type Shared<'q> = TargetItems<'q, E, Q>;

    matches_everything!();

    fn describe(access: &mut QueryAccess, with_disabled: bool) {
        access.follow(Q::describe, with_disabled);
    }

    #[inline(always)]
    fn state<'w>(scope: Scope<'w>, store: &'w Store) -> Self::State<'w> {
        (scope, store)
    }

    #[inline(always)]
    fn fetch<'w>(state: &Self::State<'w>, _: TableId, with_disabled: bool) -> Self::Fetch<'w> {
        (state.0, state.1, with_disabled)
    }

    #[inline(always)]
    unsafe fn item<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, location: Location) -> Self::Item<'q> {
        let &(scope, store, with_disabled) = fetch;
        let edges = edges_in(store, SlotIndex::new(location.slot)).iter();
        TargetItems { edges, probe: Probe::new(scope, store), with_disabled }
    }

    #[inline(always)]
    unsafe fn shared<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, location: Location) -> Self::Shared<'q> {
        // SAFETY: passed on from the caller; the item writes nothing.
        unsafe { Self::item(fetch, location) }
    }
}

// SAFETY: its items are `Q`'s.
unsafe impl<E: Edge, Q: ReadOnly> ReadOnly for EachTarget<E, Q> {}
