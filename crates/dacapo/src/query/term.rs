//! The sealed core of a query: the trait of its terms, and the terms that are made of other terms.
//!
//! A term is looked up in steps, each of which a loop can hoist: its `State` for a store, its `Fetch` for a table, and
//! its `Item` for a row.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::AtomicU64;

use super::access::QueryAccess;
use super::world_cell::WorldCell;
use crate::base::{SlotIndex, TableId, for_tuples};
use crate::store::{Store, Tables};
use crate::world::World;

/// The world that a query runs in, and the moment from which its change filters count.
#[derive(Clone, Copy)]
pub struct Scope<'w> {
    pub(super) cell: WorldCell<'w>,
    /// The change clock's reading when the system last ran.
    pub(crate) since: u64,
    /// Keeps other modules from making one without `new`.
    _private: (),
}

impl<'w> Scope<'w> {
    /// # Safety
    /// It is for a query that is made on the terms of `RawQuery::new`.
    #[inline(always)]
    pub(super) unsafe fn new(cell: WorldCell<'w>, since: u64) -> Self {
        Self { cell, since, _private: () }
    }

    /// The world, to find tables and columns in. Others may be writing it, so read values only through a term.
    #[inline(always)]
    pub(super) fn world(self) -> &'w World {
        // SAFETY: only this folder can call this. It borrows a value that a system could write only through
        // `Term::item`, `Term::shared`, `Slices::slices` and `RawDynamic`, each of which has the right to it.
        unsafe { self.cell.storage() }
    }
}

/// How many of a table's rows a term matches, as far as can be told at a glance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coverage {
    None,
    Some,
    All,
}

/// How much of a table is about to be handed out.
#[derive(Clone, Copy)]
pub enum Extent {
    Table,
    /// A block, and a bit for each of those rows of it.
    Rows(usize, u64),
    Row(usize),
}

/// Where an entity is: its row in its table, and its slot, which is its row in a sparse column.
#[derive(Clone, Copy)]
pub struct Location {
    pub(crate) row: usize,
    pub(crate) slot: usize,
}

/// One part of a query. `with_disabled`, wherever it is passed, means that disabled components count as present.
///
/// # Safety
/// `describe` lists all that `item` and `shared` borrow, and claims only what every match satisfies.
/// `coverage`, `word` and `test` agree, and match only rows where `item` is sound. `load`, `on_page`,
/// `for_run` and `for_row` give what matches and yields as the original does, wherever they may be used.
/// Unless the term tests rows, a fetch that `save` accepts has a coverage of `None` or `All`.
pub unsafe trait Term: 'static {
    /// What is looked up once for a store.
    type State<'w>: Copy + Send + Sync;
    /// What is looked up once for a table.
    type Fetch<'w>: Copy;
    type Item<'q>;
    /// `Item`, with every borrow a shared one.
    type Shared<'q>;

    /// Whether it requires a sparse component, so that the query is visited by entity index.
    const SPARSE: bool;

    /// Whether it is about the `Inactive` marker, so that its query does not skip inactive entities.
    const SEES_INACTIVE: bool = false;

    /// The size of the smallest component that it borrows, leaving out those of no size.
    const NARROWEST: usize = usize::MAX;

    /// Whether, even in a table with no disabled rows, it may match some rows and not others.
    const TESTS_ROWS: bool = true;

    /// How many words `save` writes.
    const CACHED_WORDS: usize = 0;

    /// Lists what it borrows, and what every match has or lacks.
    fn describe(access: &mut QueryAccess, with_disabled: bool);

    /// Whether a table could ever hold a match.
    fn admits(tables: &Tables, table: TableId, with_disabled: bool) -> bool;

    fn state<'w>(scope: Scope<'w>, store: &'w Store) -> Self::State<'w>;

    /// A bound on the blocks of slots that can hold a match.
    #[inline(always)]
    fn pages(_state: &Self::State<'_>) -> usize {
        usize::MAX
    }

    /// The slots of a block that have every required sparse component.
    #[inline(always)]
    fn page(_state: &Self::State<'_>, _page: usize) -> u64 {
        !0
    }

    /// A bound on the number of matches, if it requires a sparse component.
    #[inline(always)]
    fn at_most(_state: &Self::State<'_>) -> usize {
        usize::MAX
    }

    /// A state for use only with the slots of one block, in which sparse components are quicker to find.
    #[inline(always)]
    fn on_page<'w>(state: &Self::State<'w>, _page: usize, _with_disabled: bool) -> Self::State<'w> {
        *state
    }

    /// Any number will do for `table`; a term that needs what is not there matches nothing.
    fn fetch<'w>(state: &Self::State<'w>, table: TableId, with_disabled: bool) -> Self::Fetch<'w>;

    /// Writes what `load` needs to make this fetch again, if it can.
    #[inline(always)]
    fn save(_fetch: &Self::Fetch<'_>, _words: &[AtomicU64]) -> bool {
        false
    }

    /// # Safety
    /// `save` wrote these words and returned true, for the state's store, whose structure has not changed since.
    unsafe fn load<'w>(_state: &Self::State<'w>, _words: &[AtomicU64], _with_disabled: bool) -> Self::Fetch<'w> {
        unreachable!("the term saves nothing")
    }

    fn coverage(fetch: &Self::Fetch<'_>) -> Coverage;

    /// Whether `for_run` holds only for single rows of this table, because an optional component is disabled in some.
    #[inline(always)]
    fn varies(_fetch: &Self::Fetch<'_>) -> bool {
        false
    }

    /// A fetch for use only with the run that starts at `row`. It knows which optional components are there, so that
    /// the loop over the run has nothing to test.
    #[inline(always)]
    fn for_run<'w>(fetch: &Self::Fetch<'w>, _row: usize) -> Self::Fetch<'w> {
        *fetch
    }

    /// The first block from `block` on that may hold a match.
    #[inline(always)]
    fn skip(_fetch: &Self::Fetch<'_>, block: usize) -> usize {
        block
    }

    /// The matches in a block, whose rows have these `slots`. Bits past the last row mean nothing.
    fn word(fetch: &Self::Fetch<'_>, block: usize, slots: &[SlotIndex]) -> u64;

    /// Whether one row matches.
    fn test(fetch: &Self::Fetch<'_>, location: Location) -> bool;

    /// A fetch for use only with one row, if that matches. It keeps what the test found out, for the item. `covered` says
    /// that the fetch was saved, and that its coverage is not `None`.
    #[inline(always)]
    fn for_row<'w>(fetch: &Self::Fetch<'w>, location: Location, covered: bool) -> Option<Self::Fetch<'w>> {
        (covered && !Self::TESTS_ROWS || Self::test(fetch, location)).then_some(*fetch)
    }

    /// Stamps what `item` will hand out for writing.
    #[inline(always)]
    fn stamp(_fetch: &Self::Fetch<'_>, _reach: Extent) {}

    /// # Safety
    /// `location` is a row of the fetched table, and matches. For `'q`, nothing else writes what the item borrows,
    /// or reads what it writes. The row was stamped.
    unsafe fn item<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, location: Location) -> Self::Item<'q>;

    /// # Safety
    /// `location` is a row of the fetched table, and matches. For `'q`, nothing writes what the item borrows.
    unsafe fn shared<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, location: Location) -> Self::Shared<'q>;
}

/// A term whose `item` writes nothing.
///
/// # Safety
/// That is so.
#[diagnostic::on_unimplemented(
    message = "this query writes, so it needs `&mut World`",
    note = "use `World::query` instead of `World::query_ref`",
    note = "inside `Via` and `Up`, nothing may write: yield the `Entity` there, and write through a second query"
)]
pub unsafe trait ReadOnly: Term {}

/// A term that can hand out a run of rows at once.
///
/// # Safety
/// `slices` borrows no more than `item` would for each of the rows.
pub unsafe trait Slices: Term {
    type Slices<'q>;

    /// `slots` are those of all the table's rows.
    ///
    /// # Safety
    /// `Term::item` would be sound for each of the rows.
    unsafe fn slices<'q, 'w: 'q>(
        fetch: &Self::Fetch<'w>,
        rows: Range<usize>,
        slots: &'w [SlotIndex],
    ) -> Self::Slices<'q>;
}

/// The items of a term that only filters.
macro_rules! yields_nothing {
    () => {
        type Item<'q> = ();
        type Shared<'q> = ();

        #[inline(always)]
        unsafe fn item<'q, 'w: 'q>(_: &Self::Fetch<'w>, _: Location) -> Self::Item<'q> {}

        #[inline(always)]
        unsafe fn shared<'q, 'w: 'q>(_: &Self::Fetch<'w>, _: Location) -> Self::Shared<'q> {}
    };
}
pub(super) use yields_nothing;

/// The items of a term that matches every row and borrows nothing.
macro_rules! matches_everything {
    () => {
        const SPARSE: bool = false;
        const TESTS_ROWS: bool = false;

        fn admits(_: &Tables, _: TableId, _: bool) -> bool {
            true
        }

        #[inline(always)]
        fn coverage(_: &Self::Fetch<'_>) -> Coverage {
            Coverage::All
        }

        #[inline(always)]
        fn word(_: &Self::Fetch<'_>, _: usize, _: &[SlotIndex]) -> u64 {
            !0
        }

        #[inline(always)]
        fn test(_: &Self::Fetch<'_>, _: Location) -> bool {
            true
        }
    };
}
pub(super) use matches_everything;

/// `Q`'s item where it matches, and `None` elsewhere.
pub struct Optional<Q>(PhantomData<Q>);

// SAFETY: it declares `Q`'s borrows, and asks `Q` for an item only where `Q` matches.
unsafe impl<Q: Term> Term for Optional<Q> {
    type State<'w> = Q::State<'w>;
    /// With whether `Q` matches, once that is known for a run.
    type Fetch<'w> = (Q::Fetch<'w>, Option<bool>);
    type Item<'q> = Option<Q::Item<'q>>;
    type Shared<'q> = Option<Q::Shared<'q>>;
    const SEES_INACTIVE: bool = Q::SEES_INACTIVE;
    const NARROWEST: usize = Q::NARROWEST;
    const CACHED_WORDS: usize = Q::CACHED_WORDS;

    matches_everything!();

    fn describe(access: &mut QueryAccess, with_disabled: bool) {
        access.optional(Q::describe, with_disabled);
    }

    #[inline(always)]
    fn state<'w>(scope: Scope<'w>, store: &'w Store) -> Self::State<'w> {
        Q::state(scope, store)
    }

    #[inline(always)]
    fn fetch<'w>(state: &Self::State<'w>, table: TableId, with_disabled: bool) -> Self::Fetch<'w> {
        (Q::fetch(state, table, with_disabled), None)
    }

    #[inline(always)]
    fn on_page<'w>(state: &Self::State<'w>, page: usize, with_disabled: bool) -> Self::State<'w> {
        Q::on_page(state, page, with_disabled)
    }

    #[inline(always)]
    fn save(fetch: &Self::Fetch<'_>, words: &[AtomicU64]) -> bool {
        Q::save(&fetch.0, words)
    }

    #[inline(always)]
    unsafe fn load<'w>(state: &Self::State<'w>, words: &[AtomicU64], with_disabled: bool) -> Self::Fetch<'w> {
        // SAFETY: passed on from the caller.
        let fetch = unsafe { Q::load(state, words, with_disabled) };
        (fetch, None)
    }

    #[inline(always)]
    fn varies((fetch, _): &Self::Fetch<'_>) -> bool {
        !Q::TESTS_ROWS && Q::coverage(fetch) == Coverage::Some || Q::varies(fetch)
    }

    #[inline(always)]
    fn for_run<'w>((fetch, _): &Self::Fetch<'w>, row: usize) -> Self::Fetch<'w> {
        // A term that needs the slot tests rows, and is asked for each.
        (Q::for_run(fetch, row), (!Q::TESTS_ROWS).then(|| Q::test(fetch, Location { row, slot: 0 })))
    }

    #[inline(always)]
    fn stamp(fetch: &Self::Fetch<'_>, extent: Extent) {
        Q::stamp(&fetch.0, extent);
    }

    #[inline(always)]
    unsafe fn item<'q, 'w: 'q>((fetch, known): &Self::Fetch<'w>, location: Location) -> Self::Item<'q> {
        // SAFETY: `Q` matches; the rest is the caller's promise.
        if known.unwrap_or_else(|| Q::test(fetch, location)) { Some(unsafe { Q::item(fetch, location) }) } else { None }
    }

    #[inline(always)]
    unsafe fn shared<'q, 'w: 'q>((fetch, known): &Self::Fetch<'w>, location: Location) -> Self::Shared<'q> {
        if known.unwrap_or_else(|| Q::test(fetch, location)) {
            // SAFETY: as above.
            Some(unsafe { Q::shared(fetch, location) })
        } else {
            None
        }
    }
}

// SAFETY: its items are `Q`'s.
unsafe impl<Q: ReadOnly> ReadOnly for Optional<Q> {}

/// `Q`, with disabled components counting as present.
pub struct WithDisabled<Q>(PhantomData<Q>);

// SAFETY: it is `Q`, told the same thing in `describe` as in `fetch`.
unsafe impl<Q: Term> Term for WithDisabled<Q> {
    type State<'w> = Q::State<'w>;
    type Fetch<'w> = Q::Fetch<'w>;
    type Item<'q> = Q::Item<'q>;
    type Shared<'q> = Q::Shared<'q>;
    const SPARSE: bool = Q::SPARSE;
    const SEES_INACTIVE: bool = Q::SEES_INACTIVE;
    const NARROWEST: usize = Q::NARROWEST;
    const TESTS_ROWS: bool = Q::TESTS_ROWS;
    const CACHED_WORDS: usize = Q::CACHED_WORDS;

    fn describe(access: &mut QueryAccess, _: bool) {
        Q::describe(access, true);
    }

    fn admits(tables: &Tables, table: TableId, _: bool) -> bool {
        Q::admits(tables, table, true)
    }

    #[inline(always)]
    fn state<'w>(scope: Scope<'w>, store: &'w Store) -> Self::State<'w> {
        Q::state(scope, store)
    }

    #[inline(always)]
    fn pages(state: &Self::State<'_>) -> usize {
        Q::pages(state)
    }

    #[inline(always)]
    fn page(state: &Self::State<'_>, page: usize) -> u64 {
        Q::page(state, page)
    }

    #[inline(always)]
    fn fetch<'w>(state: &Self::State<'w>, table: TableId, _: bool) -> Self::Fetch<'w> {
        Q::fetch(state, table, true)
    }

    #[inline(always)]
    fn at_most(state: &Self::State<'_>) -> usize {
        Q::at_most(state)
    }

    #[inline(always)]
    fn on_page<'w>(state: &Self::State<'w>, page: usize, _: bool) -> Self::State<'w> {
        Q::on_page(state, page, true)
    }

    #[inline(always)]
    fn save(fetch: &Self::Fetch<'_>, words: &[AtomicU64]) -> bool {
        Q::save(fetch, words)
    }

    #[inline(always)]
    unsafe fn load<'w>(state: &Self::State<'w>, words: &[AtomicU64], _: bool) -> Self::Fetch<'w> {
        // SAFETY: passed on from the caller.
        unsafe { Q::load(state, words, true) }
    }

    #[inline(always)]
    fn varies(fetch: &Self::Fetch<'_>) -> bool {
        Q::varies(fetch)
    }

    #[inline(always)]
    fn for_run<'w>(fetch: &Self::Fetch<'w>, row: usize) -> Self::Fetch<'w> {
        Q::for_run(fetch, row)
    }

    #[inline(always)]
    fn coverage(fetch: &Self::Fetch<'_>) -> Coverage {
        Q::coverage(fetch)
    }

    #[inline(always)]
    fn word(fetch: &Self::Fetch<'_>, block: usize, slots: &[SlotIndex]) -> u64 {
        Q::word(fetch, block, slots)
    }

    #[inline(always)]
    fn test(fetch: &Self::Fetch<'_>, location: Location) -> bool {
        Q::test(fetch, location)
    }

    #[inline(always)]
    fn stamp(fetch: &Self::Fetch<'_>, extent: Extent) {
        Q::stamp(fetch, extent);
    }

    #[inline(always)]
    unsafe fn item<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, location: Location) -> Self::Item<'q> {
        // SAFETY: passed on from the caller.
        unsafe { Q::item(fetch, location) }
    }

    #[inline(always)]
    unsafe fn shared<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, location: Location) -> Self::Shared<'q> {
        // SAFETY: passed on from the caller.
        unsafe { Q::shared(fetch, location) }
    }
}

// SAFETY: its items are `Q`'s.
unsafe impl<Q: ReadOnly> ReadOnly for WithDisabled<Q> {}

// SAFETY: its slices are `Q`'s.
unsafe impl<Q: Slices> Slices for WithDisabled<Q> {
    type Slices<'q> = Q::Slices<'q>;

    #[inline(always)]
    unsafe fn slices<'q, 'w: 'q>(
        fetch: &Self::Fetch<'w>,
        rows: Range<usize>,
        slots: &'w [SlotIndex],
    ) -> Self::Slices<'q> {
        // SAFETY: passed on from the caller.
        unsafe { Q::slices(fetch, rows, slots) }
    }
}

/// At least one of a tuple of terms matches.
pub struct AnyOf<Q>(PhantomData<Q>);

/// Takes a member's words off the front.
#[inline(always)]
fn take<'a>(words: &mut &'a [AtomicU64], count: usize) -> &'a [AtomicU64] {
    let (first, rest) = words.split_at(count);
    *words = rest;
    first
}

/// The items that a tuple and an `AnyOf` have in common: each looks up all of its members.
macro_rules! looks_up_each {
    ($($Q:ident $i:tt,)*) => {
        type State<'w> = ($($Q::State<'w>,)*);
        type Fetch<'w> = ($($Q::Fetch<'w>,)*);
        const SEES_INACTIVE: bool = false $(|| $Q::SEES_INACTIVE)*;
        const TESTS_ROWS: bool = false $(|| $Q::TESTS_ROWS)*;
        const CACHED_WORDS: usize = 0 $(+ $Q::CACHED_WORDS)*;

        #[inline(always)]
        fn on_page<'w>(state: &Self::State<'w>, page: usize, with_disabled: bool) -> Self::State<'w> {
            ($($Q::on_page(&state.$i, page, with_disabled),)*)
        }

        #[inline(always)]
        fn save(fetch: &Self::Fetch<'_>, mut words: &[AtomicU64]) -> bool {
            true $(&& $Q::save(&fetch.$i, take(&mut words, $Q::CACHED_WORDS)))*
        }

        #[inline(always)]
        unsafe fn load<'w>(state: &Self::State<'w>, mut words: &[AtomicU64], with_disabled: bool) -> Self::Fetch<'w> {
            // SAFETY: each member gets the words that it saved.
            unsafe { ($($Q::load(&state.$i, take(&mut words, $Q::CACHED_WORDS), with_disabled),)*) }
        }

        #[inline(always)]
        fn state<'w>(scope: Scope<'w>, store: &'w Store) -> Self::State<'w> {
            ($($Q::state(scope, store),)*)
        }

        #[inline(always)]
        fn fetch<'w>(state: &Self::State<'w>, table: TableId, with_disabled: bool) -> Self::Fetch<'w> {
            ($($Q::fetch(&state.$i, table, with_disabled),)*)
        }
    };
}

macro_rules! tuple {
    ($($Q:ident $i:tt,)*) => {
        // SAFETY: it matches where every member does, and describes them all. A query whose members alias
        // one another is refused before it runs.
        #[allow(unused_variables, unused_unsafe, unused_mut, clippy::unused_unit, clippy::let_and_return)]
        unsafe impl<$($Q: Term),*> Term for ($($Q,)*) {
            type Item<'q> = ($($Q::Item<'q>,)*);
            type Shared<'q> = ($($Q::Shared<'q>,)*);
            const SPARSE: bool = false $(|| $Q::SPARSE)*;
            const NARROWEST: usize = {
                let mut least = usize::MAX;
                $(if $Q::NARROWEST < least { least = $Q::NARROWEST; })*
                least
            };

            looks_up_each!($($Q $i,)*);

            fn describe(access: &mut QueryAccess, with_disabled: bool) {
                $($Q::describe(access, with_disabled);)*
            }

            fn admits(tables: &Tables, table: TableId, with_disabled: bool) -> bool {
                true $(&& $Q::admits(tables, table, with_disabled))*
            }

            #[inline(always)]
            fn pages(state: &Self::State<'_>) -> usize {
                usize::MAX $(.min($Q::pages(&state.$i)))*
            }

            #[inline(always)]
            fn page(state: &Self::State<'_>, page: usize) -> u64 {
                u64::MAX $(& $Q::page(&state.$i, page))*
            }

            #[inline(always)]
            fn coverage(fetch: &Self::Fetch<'_>) -> Coverage {
                let mut least = Coverage::All;
                $(match $Q::coverage(&fetch.$i) {
                    Coverage::None => return Coverage::None,
                    Coverage::Some => least = Coverage::Some,
                    Coverage::All => {}
                })*
                least
            }

            #[inline(always)]
            fn at_most(state: &Self::State<'_>) -> usize {
                usize::MAX $(.min($Q::at_most(&state.$i)))*
            }

            #[inline(always)]
            fn varies(fetch: &Self::Fetch<'_>) -> bool {
                false $(|| $Q::varies(&fetch.$i))*
            }

            #[inline(always)]
            fn for_run<'w>(fetch: &Self::Fetch<'w>, row: usize) -> Self::Fetch<'w> {
                ($($Q::for_run(&fetch.$i, row),)*)
            }

            #[inline(always)]
            fn skip(fetch: &Self::Fetch<'_>, block: usize) -> usize {
                $(let block = $Q::skip(&fetch.$i, block);)*
                block
            }

            #[inline(always)]
            fn word(fetch: &Self::Fetch<'_>, block: usize, slots: &[SlotIndex]) -> u64 {
                u64::MAX $(& $Q::word(&fetch.$i, block, slots))*
            }

            #[inline(always)]
            fn test(fetch: &Self::Fetch<'_>, location: Location) -> bool {
                true $(&& $Q::test(&fetch.$i, location))*
            }

            #[inline(always)]
            fn for_row<'w>(fetch: &Self::Fetch<'w>, location: Location, covered: bool) -> Option<Self::Fetch<'w>> {
                Some(($($Q::for_row(&fetch.$i, location, covered)?,)*))
            }

            #[inline(always)]
            fn stamp(fetch: &Self::Fetch<'_>, extent: Extent) {
                $($Q::stamp(&fetch.$i, extent);)*
            }

            #[inline(always)]
            unsafe fn item<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, location: Location) -> Self::Item<'q> {
                // SAFETY: the tuple matches, so each member does; the rest is the caller's promise.
                unsafe { ($($Q::item(&fetch.$i, location),)*) }
            }

            #[inline(always)]
            unsafe fn shared<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, location: Location) -> Self::Shared<'q> {
                // SAFETY: as above.
                unsafe { ($($Q::shared(&fetch.$i, location),)*) }
            }
        }

        // SAFETY: its items are its members'.
        unsafe impl<$($Q: ReadOnly),*> ReadOnly for ($($Q,)*) {}

        // SAFETY: its slices are its members'.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<$($Q: Slices),*> Slices for ($($Q,)*) {
            type Slices<'q> = ($($Q::Slices<'q>,)*);

            #[inline(always)]
            unsafe fn slices<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, rows: Range<usize>, slots: &'w [SlotIndex]) -> Self::Slices<'q> {
                // SAFETY: passed on from the caller.
                unsafe { ($($Q::slices(&fetch.$i, rows.clone(), slots),)*) }
            }
        }

        // SAFETY: it yields nothing, and claims only that one member's claims hold.
        #[allow(unused_variables, unused_unsafe, unused_mut, clippy::unused_unit)]
        unsafe impl<$($Q: Term),*> Term for AnyOf<($($Q,)*)> {
            const SPARSE: bool = false;

            looks_up_each!($($Q $i,)*);
            yields_nothing!();

            fn describe(access: &mut QueryAccess, with_disabled: bool) {
                access.any_of(&[$($Q::describe),*], with_disabled);
            }

            fn admits(tables: &Tables, table: TableId, with_disabled: bool) -> bool {
                false $(|| $Q::admits(tables, table, with_disabled))*
            }

            #[inline(always)]
            fn coverage(fetch: &Self::Fetch<'_>) -> Coverage {
                Coverage::None $(.max($Q::coverage(&fetch.$i)))*
            }

            #[inline(always)]
            fn word(fetch: &Self::Fetch<'_>, block: usize, slots: &[SlotIndex]) -> u64 {
                u64::MIN $(| $Q::word(&fetch.$i, block, slots))*
            }

            #[inline(always)]
            fn test(fetch: &Self::Fetch<'_>, location: Location) -> bool {
                false $(|| $Q::test(&fetch.$i, location))*
            }
        }

        // SAFETY: it yields nothing.
        unsafe impl<$($Q: Term),*> ReadOnly for AnyOf<($($Q,)*)> {}
    };
}

for_tuples!(tuple);
