//! The sealed core of a query.
#![allow(unsafe_code)]

use super::access::Access;
use crate::storage::{Store, Tables};
use crate::world::World;

/// What a query runs in.
#[derive(Clone, Copy)]
pub struct Scope<'w> {
    pub(crate) world: &'w World,
    /// The change clock's reading when the system last ran.
    pub(crate) since: u64,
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
pub enum Reach {
    Table,
    Block(usize),
    Row(usize),
}

/// A row of a table, and its entity's slot.
#[derive(Clone, Copy)]
pub struct Spot {
    pub(crate) row: usize,
    pub(crate) slot: usize,
}

/// One part of a query. `blind`, wherever it is passed, means that disabled components count as present.
///
/// # Safety
/// `describe` lists all that `item` and `shared` borrow, and claims only what every match satisfies.
/// `coverage`, `word` and `test` agree, and match only rows where `item` is sound.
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

    /// The size of the smallest component that it borrows, leaving out those of no size.
    const NARROWEST: usize = usize::MAX;

    fn describe(access: &mut Access, blind: bool);

    /// Whether a table could ever hold a match.
    fn admits(tables: &Tables, table: u32, blind: bool) -> bool;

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

    /// Any number will do for `table`; a term that needs what is not there matches nothing.
    fn fetch<'w>(state: &Self::State<'w>, table: u32, blind: bool) -> Self::Fetch<'w>;

    fn coverage(fetch: &Self::Fetch<'_>) -> Coverage;

    /// The first block from `block` on that may hold a match.
    #[inline(always)]
    fn skip(_fetch: &Self::Fetch<'_>, block: usize) -> usize {
        block
    }

    /// The matches in a block, whose rows have these `slots`. Bits past the last row mean nothing.
    fn word(fetch: &Self::Fetch<'_>, block: usize, slots: &[u32]) -> u64;

    fn test(fetch: &Self::Fetch<'_>, spot: Spot) -> bool;

    /// Stamps what `item` will hand out for writing.
    #[inline(always)]
    fn stamp(_fetch: &Self::Fetch<'_>, _reach: Reach) {}

    /// # Safety
    /// `spot` is a row of the fetched table, and matches. For `'q`, nothing else writes what the item borrows,
    /// or reads what it writes. The row's block was stamped.
    unsafe fn item<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, spot: Spot) -> Self::Item<'q>;

    /// # Safety
    /// `spot` is a row of the fetched table, and matches. For `'q`, nothing writes what the item borrows.
    unsafe fn shared<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, spot: Spot) -> Self::Shared<'q>;
}

/// A term whose `item` writes nothing.
///
/// # Safety
/// That is so.
#[diagnostic::on_unimplemented(
    message = "this query writes, so it needs `&mut World`",
    note = "use `World::query` instead of `World::query_ref`"
)]
pub unsafe trait ReadOnly: Term {}
