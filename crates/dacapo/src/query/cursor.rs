//! The one cursor behind every way of iterating: it finds the runs of rows that a term matches.

use std::ops::Range;

use super::lookup::TableCache;
use super::term::{Coverage, Extent, Location, Scope, Term};
use crate::base::{SlotIndex, TableId};
use crate::column::bits::{self, BLOCK};
use crate::store::Store;

/// Part of a store. For a dense term it is these rows of each of these tables; for a sparse one, these slots.
#[derive(Clone, Copy)]
pub(super) struct Span<'w> {
    pub store: &'w Store,
    pub tables: &'w [TableId],
    /// A multiple of the block size.
    pub start: usize,
    pub end: usize,
}

impl<'w> Span<'w> {
    #[inline(always)]
    pub fn whole(store: &'w Store, tables: &'w [TableId]) -> Self {
        Self { store, tables, start: 0, end: usize::MAX }
    }
}

/// A search through rows or slots, a block at a time.
#[derive(Clone, Copy, Default)]
pub(super) struct Scan {
    /// The matches not yet yielded in the block that ends at `next`.
    pub word: u64,
    pub next: usize,
    /// Where the search ends. It is zero if none is under way.
    pub limit: usize,
}

impl Scan {
    #[inline(always)]
    pub fn new(range: Range<usize>) -> Self {
        Self { word: 0, next: range.start, limit: range.end }
    }

    /// Takes the lowest match off a word that is not zero.
    #[inline(always)]
    pub fn pop(&mut self) -> usize {
        let index = self.next - BLOCK + self.word.trailing_zeros() as usize;
        self.word &= self.word - 1;
        index
    }

    /// Moves on to the next block of a table, which is before the limit. With `STAMP`, it stamps the matches.
    #[inline(always)]
    fn load<Q: Term, const STAMP: bool>(&mut self, fetch: &Q::Fetch<'_>, slots: &[SlotIndex]) {
        let (block, slots) = (self.next / BLOCK, &slots[self.next..self.limit.min(self.next + BLOCK)]);
        self.word = Q::word(fetch, block, slots) & bits::low(slots.len());
        self.next += BLOCK;
        if STAMP && self.word != 0 {
            Q::stamp(fetch, Extent::Rows(block, self.word));
        }
    }

    /// Moves on until the word has a match, if the table has any more.
    #[inline(always)]
    pub fn seek<Q: Term, const STAMP: bool>(&mut self, fetch: &Q::Fetch<'_>, slots: &[SlotIndex]) -> Option<()> {
        while self.word == 0 {
            self.next = Q::skip(fetch, self.next / BLOCK) * BLOCK;
            if self.next >= self.limit {
                return None;
            }
            self.load::<Q, STAMP>(fetch, slots);
        }
        Some(())
    }

    /// Takes the first run off a word that is not zero. It goes on across blocks, so that a few holes leave long runs.
    #[inline(always)]
    pub fn pop_run<Q: Term, const STAMP: bool>(&mut self, fetch: &Q::Fetch<'_>, slots: &[SlotIndex]) -> Range<usize> {
        let start = self.next - BLOCK + self.word.trailing_zeros() as usize;
        loop {
            let end = self.next - BLOCK + bits::pop_run(&mut self.word).end;
            if end < self.next || end >= self.limit {
                return start..end;
            }
            self.load::<Q, STAMP>(fetch, slots);
            if self.word & 1 == 0 {
                return start..end;
            }
        }
    }

    /// Whether the word has five runs or more. They are then too short to pay for starting a loop.
    #[inline(always)]
    pub fn is_scattered(&self) -> bool {
        (0..4).fold(self.word & !(self.word << 1), |starts, _| starts & starts.wrapping_sub(1)) != 0
    }
}

/// Yields each matching row once. With `STAMP`, it stamps the rows that it yields.
pub(super) struct Cursor<'w, Q: Term, const STAMP: bool> {
    pub scope: Scope<'w>,
    /// Its tables are those that are still to come, except for a sparse term.
    pub span: Span<'w>,
    /// Another store and its tables, for the same rows of each.
    then: Option<(&'w Store, &'w [TableId])>,
    /// For a sparse term, it may be on the page of the last run.
    pub state: Q::State<'w>,
    /// For a sparse term only.
    pub cache: TableCache<'w, Q>,
    /// The fetch for the table that the last run was in. For a sparse term, it is for that run's one row alone.
    pub fetch: Q::Fetch<'w>,
    /// For a dense term, the slots of that table's rows. For a sparse one, the table and the slot of the last run.
    pub slots: &'w [SlotIndex],
    table: TableId,
    pub slot: usize,
    pub scan: Scan,
}

impl<'w, Q: Term, const STAMP: bool> Cursor<'w, Q, STAMP> {
    /// The matches in a span, and then in the same rows of another store's tables.
    #[inline(always)]
    pub fn new(scope: Scope<'w>, span: Span<'w>, then: Option<(&'w Store, &'w [TableId])>) -> Self {
        Self::with_state(scope, span, then, Q::state(scope, span.store))
    }

    /// Like [`new`](Self::new), given the term's state for the span's store.
    #[inline(always)]
    pub fn with_state(
        scope: Scope<'w>,
        span: Span<'w>,
        then: Option<(&'w Store, &'w [TableId])>,
        state: Q::State<'w>,
    ) -> Self {
        let (table, scan) = (TableId::NONE, Scan::default());
        let (fetch, cache) = (Q::fetch(&state, table, false), TableCache::EMPTY);
        let mut cursor = Self { scope, span, then, state, cache, fetch, slots: &[], table, slot: 0, scan };
        cursor.start_span();
        cursor
    }

    /// All the matches in these tables of the state, and then in those of the cosmetic entities.
    #[inline(always)]
    pub fn over(scope: Scope<'w>, tables: &'w [TableId], cosmetic: Option<&'w [TableId]>) -> Self {
        let world = scope.world();
        Self::new(scope, Span::whole(&world.state, tables), cosmetic.map(|tables| (&world.cosmetic, tables)))
    }

    #[inline(always)]
    fn start_span(&mut self) {
        if Q::SPARSE {
            self.scan = Scan::new(self.span.start..self.span.end.min(Q::pages(&self.state).saturating_mul(BLOCK)));
            self.cache = if self.in_cosmetic() { TableCache::EMPTY } else { TableCache::of(self.scope) };
        }
    }

    /// The next run of rows, in the table that `fetch` and [`table_slots`](Self::table_slots) then belong to.
    #[inline(always)]
    pub fn next(&mut self) -> Option<Range<usize>> {
        loop {
            let run = if Q::SPARSE { self.next_by_slot() } else { self.next_by_table() };
            if run.is_some() {
                return run;
            }
            self.next_store()?;
        }
    }

    #[inline(always)]
    pub fn next_store(&mut self) -> Option<()> {
        (self.span.store, self.span.tables) = self.then.take()?;
        self.state = Q::state(self.scope, self.span.store);
        self.start_span();
        Some(())
    }

    /// Whether it can be seen at a glance that no run is left, as for a query that no table with rows matches.
    #[inline(always)]
    pub fn is_over(&self) -> bool {
        self.span.tables.is_empty() && self.then.is_none() && self.scan.limit == 0
    }

    /// Whether the last run was of cosmetic entities.
    #[inline(always)]
    pub fn in_cosmetic(&self) -> bool {
        std::ptr::eq(self.span.store, &self.scope.world().cosmetic)
    }

    /// The slot of each row of the table that the last run was in.
    #[inline(always)]
    pub fn table_slots(&self) -> &'w [SlotIndex] {
        if Q::SPARSE { &self.span.store.tables()[self.table].entities } else { self.slots }
    }

    /// Moves to the span's next table, and returns the span's rows of it.
    #[inline(always)]
    pub fn next_table(&mut self) -> Option<Range<usize>> {
        let table = *self.span.tables.split_off_first()?;
        self.fetch = Q::fetch(&self.state, table, false);
        self.slots = &self.span.store.tables()[table].entities;
        Some(self.span.start..self.span.end.min(self.slots.len()))
    }

    #[inline(always)]
    fn next_by_table(&mut self) -> Option<Range<usize>> {
        loop {
            if self.scan.limit != 0 {
                std::hint::cold_path();
                if self.scan.seek::<Q, STAMP>(&self.fetch, self.slots).is_some() {
                    return Some(self.scan.pop_run::<Q, STAMP>(&self.fetch, self.slots));
                }
                self.scan.limit = 0;
            }
            let rows = self.next_table()?;
            match Q::coverage(&self.fetch) {
                Coverage::All => {
                    if STAMP {
                        Q::stamp(&self.fetch, Extent::Table);
                    }
                    return Some(rows);
                }
                Coverage::Some => {
                    std::hint::cold_path();
                    self.scan = Scan::new(rows);
                }
                Coverage::None => {}
            }
        }
    }

    /// For a sparse term: moves on until the scan's word has a slot that may match, if the span has any more.
    #[inline(always)]
    pub fn seek_page(&mut self) -> Option<()> {
        while self.scan.word == 0 {
            if self.scan.next >= self.scan.limit {
                return None;
            }
            self.scan.word = Q::page(&self.state, self.scan.next / BLOCK);
            self.scan.next += BLOCK;
        }
        Some(())
    }

    #[inline(always)]
    fn next_by_slot(&mut self) -> Option<Range<usize>> {
        loop {
            if self.scan.word == 0 {
                self.seek_page()?;
                self.state = Q::on_page(&self.state, self.scan.next / BLOCK - 1, false);
            }
            let index = self.scan.pop();
            let slot = self.span.store.entities().slots[index];
            let location = Location { row: slot.row.index(), slot: index };
            if let Some(fetch) = self.cache.matching(self.scope, &self.state, slot, location) {
                if STAMP {
                    Q::stamp(&fetch, Extent::Row(location.row));
                }
                (self.fetch, self.table, self.slot) = (fetch, slot.table, index);
                return Some(location.row..location.row + 1);
            }
        }
    }
}
