//! The terms about one component, and the term for the entity's id.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{ptr, slice};

use super::access::QueryAccess;
use super::column_view::{ColumnView, TypeColumns};
use super::term::{Coverage, Extent, Location, ReadOnly, Scope, Slices, Term, matches_everything, yields_nothing};
use super::{Mut, Toggle, WorldCell};
use crate::base::{ColumnId, Entity, SlotIndex, TableId};
use crate::column::bits::{self, BLOCK};
use crate::column::{Dense, Rows};
use crate::component::{Component, Inactive, Info, Marks};
use crate::store::{ChangeIndex, ComponentColumn, Entities, Handles, Store, Tables};

// SAFETY: its one pointer is to components, which are `Send + Sync`, and is followed only by `Term::item` and
// `Term::shared`.
unsafe impl Send for TypeColumns<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for TypeColumns<'_> {}

impl ColumnView<'_> {
    /// The value at a location, by its allocation's own pointer.
    ///
    /// # Safety
    /// The location has a value, and it is a `T`.
    #[inline(always)]
    pub(super) unsafe fn find<T>(&self, location: Location, sparse: bool) -> *mut T {
        // SAFETY: the row is within the column. Saying that the value is not null spares `get` a test.
        unsafe {
            let value = match sparse {
                true => self.sparse_value(location.slot, size_of::<T>()).cast(),
                false => self.values.cast::<T>().add(location.row),
            };
            std::hint::assert_unchecked(!value.is_null());
            value
        }
    }
}

/// The word with a bit set for each of a block's rows that passes `test`.
#[inline(always)]
pub(super) fn gather(block: usize, slots: &[SlotIndex], test: impl Fn(Location) -> bool) -> u64 {
    let passes = |at: usize| test(Location { row: block * BLOCK + at, slot: slots[at].index() });
    (0..slots.len().min(BLOCK)).fold(0, |word, at| word | u64::from(passes(at)) << at)
}

/// What a term does with a component that it has matched.
///
/// # Safety
/// `BORROW` is what `item` takes: nothing, or a borrow that writes or not. `shared` takes at most a shared one.
pub unsafe trait Mode<T>: 'static {
    type Item<'q>;
    type Shared<'q>;
    const BORROW: Option<bool>;
    /// Whether rows are stamped before they are handed out.
    const STAMPS: bool = false;

    /// # Safety
    /// As for [`Term::item`].
    unsafe fn item<'q>(column: &ColumnView<'q>, location: Location) -> Self::Item<'q>;

    /// # Safety
    /// As for [`Term::shared`].
    unsafe fn shared<'q>(column: &ColumnView<'q>, location: Location) -> Self::Shared<'q>;
}

/// The mode of `With<T>` and `Has<T>`.
pub struct NoBorrow;
/// The mode of `&T`.
pub struct Read;
/// The mode of `&mut T`.
pub struct Write;
/// The mode of `Mut<T>`.
pub struct LazyWrite;

// SAFETY: it borrows nothing.
unsafe impl<T> Mode<T> for NoBorrow {
    type Item<'q> = ();
    type Shared<'q> = ();
    const BORROW: Option<bool> = None;

    unsafe fn item(_: &ColumnView<'_>, _: Location) {}

    unsafe fn shared(_: &ColumnView<'_>, _: Location) {}
}

macro_rules! shared_is_a_reference {
    () => {
        type Shared<'q> = &'q T;

        #[inline(always)]
        unsafe fn shared<'q>(column: &ColumnView<'q>, location: Location) -> &'q T {
            // SAFETY: the location matched, so it holds a `T`, and the caller keeps writers away.
            unsafe { &*column.find(location, const { T::SPEC.traits.sparse }) }
        }
    };
}

// SAFETY: it hands out only shared references.
unsafe impl<T: Component> Mode<T> for Read {
    type Item<'q> = &'q T;
    const BORROW: Option<bool> = Some(false);

    #[inline(always)]
    unsafe fn item<'q>(column: &ColumnView<'q>, location: Location) -> &'q T {
        // SAFETY: passed on from the caller.
        unsafe { <Self as Mode<T>>::shared(column, location) }
    }

    shared_is_a_reference!();
}

// SAFETY: it declares the write.
unsafe impl<T: Component> Mode<T> for Write {
    type Item<'q> = &'q mut T;
    const BORROW: Option<bool> = Some(true);
    const STAMPS: bool = true;

    #[inline(always)]
    unsafe fn item<'q>(column: &ColumnView<'q>, location: Location) -> &'q mut T {
        let sparse = const { T::SPEC.traits.sparse };
        if sparse {
            let (stamps, row) = column.stamps(location, sparse);
            stamps.touch_row(row);
        }
        // SAFETY: the location holds a `T` that the caller has to itself. The pointer is the allocation's own, not
        // derived from the shared reference to the world, so it may write.
        unsafe { &mut *column.find(location, sparse) }
    }

    shared_is_a_reference!();
}

// SAFETY: it declares the write.
unsafe impl<T: Component> Mode<T> for LazyWrite {
    type Item<'q> = Mut<'q, T>;
    const BORROW: Option<bool> = Some(true);

    #[inline(always)]
    unsafe fn item<'q>(column: &ColumnView<'q>, location: Location) -> Mut<'q, T> {
        let sparse = const { T::SPEC.traits.sparse };
        let (stamps, row) = column.stamps(location, sparse);
        // SAFETY: as for `Write`.
        Mut { value: unsafe { &mut *column.find(location, sparse) }, stamps, row }
    }

    shared_is_a_reference!();
}

/// The term that matches an entity with a `T`, and borrows it in the mode `M`.
pub struct ComponentTerm<T, M>(PhantomData<(T, M)>);

// SAFETY: a match is a row of a table that has `T`'s column, or a slot that the sparse column holds, and unless
// `with_disabled` its bit in the mask is clear. `Mode` vouches for the borrow.
unsafe impl<T: Component, M: Mode<T>> Term for ComponentTerm<T, M> {
    type State<'w> = TypeColumns<'w>;
    type Fetch<'w> = ColumnView<'w>;
    type Item<'q> = M::Item<'q>;
    type Shared<'q> = M::Shared<'q>;
    const SPARSE: bool = T::SPEC.traits.sparse;
    const SEES_INACTIVE: bool = T::SPEC.traits.deactivates;
    const NARROWEST: usize = if M::BORROW.is_some() && size_of::<T>() > 0 { size_of::<T>() } else { usize::MAX };
    const TESTS_ROWS: bool = Self::SPARSE;
    /// The first value; and for a writer, the column, which has the stamps.
    const CACHED_WORDS: usize = if Self::SPARSE { 0 } else { 1 + matches!(M::BORROW, Some(true)) as usize };

    fn describe(access: &mut QueryAccess, with_disabled: bool) {
        const {
            if matches!(M::BORROW, Some(true)) {
                T::SPEC.assert_mutable();
            }
        };
        access.named.push((Info::of::<T>(), M::BORROW.is_some()));
        access.borrows.extend(M::BORROW.map(|writes| (Info::of::<T>(), writes)));
        if !with_disabled {
            access.require(Info::of::<T>());
        }
    }

    fn admits(tables: &Tables, table: TableId, _blind: bool) -> bool {
        Self::SPARSE || tables.column(Info::of::<T>(), table).is_some()
    }

    #[inline(always)]
    fn state<'w>(_: Scope<'w>, store: &'w Store) -> TypeColumns<'w> {
        TypeColumns::new(store, Info::id_of::<T>(), Self::SPARSE)
    }

    #[inline(always)]
    fn pages(columns: &TypeColumns<'_>) -> usize {
        let used = columns.sparse.filter(|column| column.values.rows().count() > 0);
        if Self::SPARSE { used.map_or(0, |column| column.values.blocks()) } else { usize::MAX }
    }

    #[inline(always)]
    fn page(columns: &TypeColumns<'_>, page: usize) -> u64 {
        if Self::SPARSE { columns.sparse.map_or(0, |column| column.values.rows().block(page).1) } else { !0 }
    }

    #[inline(always)]
    fn fetch<'w>(columns: &Self::State<'w>, table: TableId, with_disabled: bool) -> Self::Fetch<'w> {
        columns.view(table, Self::SPARSE, with_disabled)
    }

    #[inline(always)]
    fn at_most(columns: &TypeColumns<'_>) -> usize {
        if Self::SPARSE { columns.sparse.map_or(0, |column| column.values.rows().count()) } else { usize::MAX }
    }

    #[inline(always)]
    fn on_page<'w>(columns: &Self::State<'w>, page: usize, with_disabled: bool) -> Self::State<'w> {
        if Self::SPARSE { columns.on_page(page, with_disabled) } else { *columns }
    }

    #[inline(always)]
    fn save(column: &ColumnView<'_>, words: &[AtomicU64]) -> bool {
        let addresses =
            [column.values.expose_provenance(), column.dense.map_or(0, |it| ptr::from_ref(it).expose_provenance())];
        words.iter().zip(addresses).for_each(|(word, address)| word.store(address as u64, Relaxed));
        Self::SPARSE || column.disabled.is_empty()
    }

    #[inline(always)]
    unsafe fn load<'w>(columns: &Self::State<'w>, words: &[AtomicU64], with_disabled: bool) -> Self::Fetch<'w> {
        if Self::SPARSE {
            return columns.view(TableId::NONE, true, with_disabled);
        }
        let address = |at: usize| words.get(at).map_or(0, |word| word.load(Relaxed) as usize);
        // SAFETY: the word is zero, or the exposed address of a column of this store, which has not moved since.
        let dense = unsafe { ptr::with_exposed_provenance::<ComponentColumn<Dense>>(address(1)).as_ref() };
        ColumnView::unmasked(ptr::with_exposed_provenance_mut(address(0)), dense)
    }

    #[inline(always)]
    fn coverage(column: &ColumnView<'_>) -> Coverage {
        match Self::SPARSE {
            true if column.sparse.is_some_and(|column| column.values.rows().count() > 0) => Coverage::Some,
            false if !column.values.is_null() && column.disabled.is_empty() => Coverage::All,
            false if !column.values.is_null() => Coverage::Some,
            _ => Coverage::None,
        }
    }

    #[inline(always)]
    fn word(column: &ColumnView<'_>, block: usize, slots: &[SlotIndex]) -> u64 {
        match Self::coverage(column) {
            Coverage::None => 0,
            _ if Self::SPARSE => gather(block, slots, |location| Self::test(column, location)),
            _ => !bits::word(column.disabled, block),
        }
    }

    #[inline(always)]
    fn test(column: &ColumnView<'_>, location: Location) -> bool {
        column.has(location, Self::SPARSE)
    }

    #[inline(always)]
    fn stamp(column: &ColumnView<'_>, extent: Extent) {
        let Some(column) = column.dense.filter(|_| M::STAMPS && !Self::SPARSE) else { return };
        match extent {
            Extent::Table => column.values.stamps().touch_all(),
            Extent::Rows(block, rows) => column.values.stamps().touch_rows(block, rows),
            Extent::Row(row) => column.values.stamps().touch_row(row),
        }
    }

    #[inline(always)]
    unsafe fn item<'q, 'w: 'q>(column: &Self::Fetch<'w>, location: Location) -> Self::Item<'q> {
        // SAFETY: passed on from the caller.
        unsafe { M::item(column, location) }
    }

    #[inline(always)]
    unsafe fn shared<'q, 'w: 'q>(column: &Self::Fetch<'w>, location: Location) -> Self::Shared<'q> {
        // SAFETY: passed on from the caller.
        unsafe { M::shared(column, location) }
    }
}

// SAFETY: it borrows nothing.
unsafe impl<T: Component> ReadOnly for ComponentTerm<T, NoBorrow> {}
// SAFETY: it hands out only shared references.
unsafe impl<T: Component> ReadOnly for ComponentTerm<T, Read> {}

// SAFETY: it borrows the rows' values as `item` does.
unsafe impl<T: Component> Slices for ComponentTerm<T, Read> {
    type Slices<'q> = &'q [T];

    #[inline(always)]
    unsafe fn slices<'q, 'w: 'q>(column: &Self::Fetch<'w>, rows: Range<usize>, _: &'w [SlotIndex]) -> Self::Slices<'q> {
        const { T::SPEC.assert_in_tables() };
        // SAFETY: the rows lie side by side in the column, and the caller may read each.
        unsafe { slice::from_raw_parts(column.values.cast::<T>().add(rows.start), rows.len()) }
    }
}

// SAFETY: it borrows the rows' values as `item` does.
unsafe impl<T: Component> Slices for ComponentTerm<T, Write> {
    type Slices<'q> = &'q mut [T];

    #[inline(always)]
    unsafe fn slices<'q, 'w: 'q>(column: &Self::Fetch<'w>, rows: Range<usize>, _: &'w [SlotIndex]) -> Self::Slices<'q> {
        const { T::SPEC.assert_in_tables() };
        // SAFETY: the rows lie side by side in the column, and the caller has each to itself.
        unsafe { slice::from_raw_parts_mut(column.values.cast::<T>().add(rows.start), rows.len()) }
    }
}

/// The term that matches an entity with no `T`.
pub struct WithoutTerm<T>(PhantomData<T>);

// SAFETY: it matches exactly where `ComponentTerm` does not. When `with_disabled`, that is only where `T` is absent altogether.
unsafe impl<T: Component> Term for WithoutTerm<T> {
    type State<'w> = TypeColumns<'w>;
    type Fetch<'w> = ColumnView<'w>;
    const SPARSE: bool = false;
    const TESTS_ROWS: bool = ComponentTerm::<T, NoBorrow>::TESTS_ROWS;
    const CACHED_WORDS: usize = ComponentTerm::<T, NoBorrow>::CACHED_WORDS;

    yields_nothing!();

    fn describe(access: &mut QueryAccess, _: bool) {
        access.forbid(Info::of::<T>());
    }

    fn admits(tables: &Tables, table: TableId, with_disabled: bool) -> bool {
        !with_disabled || tables.column(Info::of::<T>(), table).is_none()
    }

    #[inline(always)]
    fn state<'w>(scope: Scope<'w>, store: &'w Store) -> Self::State<'w> {
        ComponentTerm::<T, NoBorrow>::state(scope, store)
    }

    #[inline(always)]
    fn fetch<'w>(state: &Self::State<'w>, table: TableId, with_disabled: bool) -> Self::Fetch<'w> {
        ComponentTerm::<T, NoBorrow>::fetch(state, table, with_disabled)
    }

    #[inline(always)]
    fn on_page<'w>(state: &Self::State<'w>, page: usize, with_disabled: bool) -> Self::State<'w> {
        ComponentTerm::<T, NoBorrow>::on_page(state, page, with_disabled)
    }

    #[inline(always)]
    fn save(fetch: &Self::Fetch<'_>, words: &[AtomicU64]) -> bool {
        ComponentTerm::<T, NoBorrow>::save(fetch, words)
    }

    #[inline(always)]
    unsafe fn load<'w>(state: &Self::State<'w>, words: &[AtomicU64], with_disabled: bool) -> Self::Fetch<'w> {
        // SAFETY: passed on from the caller.
        unsafe { ComponentTerm::<T, NoBorrow>::load(state, words, with_disabled) }
    }

    #[inline(always)]
    fn coverage(fetch: &ColumnView<'_>) -> Coverage {
        match ComponentTerm::<T, NoBorrow>::coverage(fetch) {
            Coverage::None => Coverage::All,
            Coverage::Some => Coverage::Some,
            Coverage::All => Coverage::None,
        }
    }

    #[inline(always)]
    fn word(fetch: &ColumnView<'_>, block: usize, slots: &[SlotIndex]) -> u64 {
        !ComponentTerm::<T, NoBorrow>::word(fetch, block, slots)
    }

    #[inline(always)]
    fn test(fetch: &ColumnView<'_>, location: Location) -> bool {
        !ComponentTerm::<T, NoBorrow>::test(fetch, location)
    }
}

// SAFETY: it borrows nothing.
unsafe impl<T: Component> ReadOnly for WithoutTerm<T> {}

/// The term that matches an entity that is not [`Inactive`], unless the rest of the query, `Q`, is about that marker.
pub struct ActiveTerm<Q>(PhantomData<Q>);

// SAFETY: it yields nothing, and claims nothing.
unsafe impl<Q: Term> Term for ActiveTerm<Q> {
    /// The marker's column in each table. It is empty in a world that never had one, so that a table costs one comparison.
    type State<'w> = &'w [ColumnId];
    /// Whether the table's entities are hidden.
    type Fetch<'w> = bool;
    const SPARSE: bool = false;
    const TESTS_ROWS: bool = false;

    yields_nothing!();

    fn describe(_: &mut QueryAccess, _: bool) {}

    fn admits(tables: &Tables, table: TableId, _: bool) -> bool {
        Q::SEES_INACTIVE || tables.column(Info::of::<Inactive>(), table).is_none()
    }

    #[inline(always)]
    fn state<'w>(_: Scope<'w>, store: &'w Store) -> Self::State<'w> {
        if Q::SEES_INACTIVE { &[] } else { store.tables().column_ids(Info::id_of::<Inactive>()) }
    }

    #[inline(always)]
    fn fetch<'w>(columns: &Self::State<'w>, table: TableId, _: bool) -> Self::Fetch<'w> {
        columns.get(table.index()).is_some_and(|column| {
            std::hint::cold_path();
            column.some().is_some()
        })
    }

    #[inline(always)]
    fn save(&hidden: &bool, _: &[AtomicU64]) -> bool {
        !hidden
    }

    #[inline(always)]
    unsafe fn load<'w>(_: &Self::State<'w>, _: &[AtomicU64], _: bool) -> Self::Fetch<'w> {
        false
    }

    #[inline(always)]
    fn coverage(&hidden: &bool) -> Coverage {
        if hidden { Coverage::None } else { Coverage::All }
    }

    #[inline(always)]
    fn word(&hidden: &bool, _: usize, _: &[SlotIndex]) -> u64 {
        if hidden { 0 } else { !0 }
    }

    #[inline(always)]
    fn test(&hidden: &bool, _: Location) -> bool {
        !hidden
    }
}

// SAFETY: it yields nothing.
unsafe impl<Q: Term> ReadOnly for ActiveTerm<Q> {}

/// The term that matches an entity whose `T` was added (or else changed) since the system last ran.
pub struct ChangeTerm<T, const ADDED: bool>(PhantomData<T>);

impl<T: Component, const ADDED: bool> ChangeTerm<T, ADDED> {
    const BY_SLOT: bool = T::SPEC.traits.sparse;

    #[inline(always)]
    fn marks() -> &'static Info {
        const { T::SPEC.assert_tracked() };
        Info::of::<T>().companions.expect("the type is tracked")[1]
    }
}

// SAFETY: it yields nothing, and claims nothing. Marks are written only while the world is borrowed mutably.
unsafe impl<T: Component, const ADDED: bool> Term for ChangeTerm<T, ADDED> {
    type State<'w> = (TypeColumns<'w>, u64);
    type Fetch<'w> = (ColumnView<'w>, Option<&'w ChangeIndex>, u64);
    const SPARSE: bool = false;

    yields_nothing!();

    fn describe(access: &mut QueryAccess, _: bool) {
        access.watches.push(Info::of::<T>());
    }

    fn admits(_: &Tables, _: TableId, _: bool) -> bool {
        true
    }

    #[inline(always)]
    fn state<'w>(scope: Scope<'w>, store: &'w Store) -> Self::State<'w> {
        let is_cosmetic = std::ptr::eq(store, &scope.world().cosmetic);
        let since = if is_cosmetic { scope.world().cosmetic_clock.since } else { scope.since };
        (TypeColumns::new(store, Self::marks().id, Self::BY_SLOT), since)
    }

    #[inline(always)]
    fn fetch<'w>((columns, since): &Self::State<'w>, table: TableId, _: bool) -> Self::Fetch<'w> {
        let column = columns.view(table, Self::BY_SLOT, true);
        (column, column.dense.and_then(|column| column.change_index.as_deref()), *since)
    }

    #[inline(always)]
    fn coverage(_: &Self::Fetch<'_>) -> Coverage {
        Coverage::Some
    }

    #[inline(always)]
    fn skip((_, change_index, since): &Self::Fetch<'_>, block: usize) -> usize {
        change_index.map_or(block, |change_index| change_index.skip(block, *since))
    }

    #[inline(always)]
    fn word(fetch: &Self::Fetch<'_>, block: usize, slots: &[SlotIndex]) -> u64 {
        let known =
            fetch.1.and_then(|change_index| change_index.changed(block, fetch.2)).filter(|&rows| rows == 0 || !ADDED);
        known.unwrap_or_else(|| gather(block, slots, |location| Self::test(fetch, location)))
    }

    #[inline(always)]
    fn test((column, _, since): &Self::Fetch<'_>, location: Location) -> bool {
        let present = match Self::BY_SLOT {
            true => column.sparse.is_some_and(|column| column.values.rows().contains(location.slot)),
            false => column.dense.is_some_and(|column| location.row < column.values.len()),
        };
        present && {
            // SAFETY: the location holds a value of the companion's type, which is `Marks`.
            let marks = unsafe { *column.find::<Marks>(location, Self::BY_SLOT) };
            (if ADDED { marks.added } else { marks.changed }) > *since
        }
    }
}

// SAFETY: it yields nothing.
unsafe impl<T: Component, const ADDED: bool> ReadOnly for ChangeTerm<T, ADDED> {}

/// The term that yields the entity's handle.
pub struct EntityTerm;

// SAFETY: it borrows no component.
unsafe impl Term for EntityTerm {
    type State<'w> = Handles<'w>;
    type Fetch<'w> = Handles<'w>;
    type Item<'q> = Entity;
    type Shared<'q> = Entity;

    matches_everything!();

    fn describe(_: &mut QueryAccess, _: bool) {}

    #[inline(always)]
    fn state<'w>(_: Scope<'w>, store: &'w Store) -> Self::State<'w> {
        store.entities().handles()
    }

    #[inline(always)]
    fn fetch<'w>(entities: &Self::State<'w>, _: TableId, _: bool) -> Self::Fetch<'w> {
        *entities
    }

    #[inline(always)]
    fn save(_: &Self::Fetch<'_>, _: &[AtomicU64]) -> bool {
        true
    }

    #[inline(always)]
    unsafe fn load<'w>(entities: &Self::State<'w>, _: &[AtomicU64], _: bool) -> Self::Fetch<'w> {
        *entities
    }

    #[inline(always)]
    unsafe fn item<'q, 'w: 'q>(entities: &Self::Fetch<'w>, location: Location) -> Self::Item<'q> {
        // SAFETY: a row's slot exists. Leaving out the check lets a loop that ignores the id skip the load.
        entities.of(SlotIndex::new(location.slot), unsafe { *entities.slots.get_unchecked(location.slot) })
    }

    #[inline(always)]
    unsafe fn shared<'q, 'w: 'q>(entities: &Self::Fetch<'w>, location: Location) -> Self::Shared<'q> {
        // SAFETY: passed on from the caller.
        unsafe { Self::item(entities, location) }
    }
}

// SAFETY: it borrows no component.
unsafe impl ReadOnly for EntityTerm {}

// SAFETY: it borrows no component.
unsafe impl Slices for EntityTerm {
    type Slices<'q> = (Handles<'q>, &'q [SlotIndex]);

    #[inline(always)]
    unsafe fn slices<'q, 'w: 'q>(
        entities: &Self::Fetch<'w>,
        rows: Range<usize>,
        slots: &'w [SlotIndex],
    ) -> Self::Slices<'q> {
        (*entities, &slots[rows])
    }
}

/// The term that yields a [`Toggle`] for a `T`. It matches everything, so it goes with a term that requires the component.
pub struct ToggleTerm<T>(PhantomData<T>);

// SAFETY: it borrows no component; what it asks for is applied once the system has returned.
unsafe impl<T: Component> Term for ToggleTerm<T> {
    type State<'w> = (TypeColumns<'w>, &'w Entities, WorldCell<'w>);
    type Fetch<'w> = (ColumnView<'w>, &'w Entities, WorldCell<'w>);
    type Item<'q> = Toggle<'q, T>;
    type Shared<'q> = bool;

    matches_everything!();

    fn describe(access: &mut QueryAccess, _: bool) {
        const { assert!(!T::SPEC.traits.managed, "`Cosmetic` cannot be disabled") };
        access.toggles.push(Info::of::<T>());
    }

    #[inline(always)]
    fn state<'w>(scope: Scope<'w>, store: &'w Store) -> Self::State<'w> {
        (ComponentTerm::<T, NoBorrow>::state(scope, store), store.entities(), scope.cell)
    }

    #[inline(always)]
    fn fetch<'w>(state: &Self::State<'w>, table: TableId, _: bool) -> Self::Fetch<'w> {
        (ComponentTerm::<T, NoBorrow>::fetch(&state.0, table, false), state.1, state.2)
    }

    #[inline(always)]
    unsafe fn item<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, location: Location) -> Self::Item<'q> {
        let (entity, enabled) =
            (fetch.1.occupant(SlotIndex::new(location.slot)), ComponentTerm::<T, NoBorrow>::test(&fetch.0, location));
        Toggle { cell: fetch.2, entity, enabled, component: PhantomData }
    }

    #[inline(always)]
    unsafe fn shared<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, location: Location) -> Self::Shared<'q> {
        ComponentTerm::<T, NoBorrow>::test(&fetch.0, location)
    }
}
