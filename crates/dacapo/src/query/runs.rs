//! The one cursor behind every way of iterating: it finds the runs of rows that a term matches.
#![allow(unsafe_code)]

use std::ops::Range;
use std::slice;

use super::term::{Coverage, Reach, Scope, Spot, Term};
use crate::storage::bits::{self, BLOCK};
use crate::storage::{NONE, Store};

/// Part of a store. For a dense term it is these rows of each of these tables; for a sparse one, these slots.
#[derive(Clone, Copy)]
pub(super) struct Span<'w> {
    pub store: &'w Store,
    pub tables: &'w [u32],
    /// A multiple of the block size.
    pub start: usize,
    pub end: usize,
}

impl<'w> Span<'w> {
    #[inline(always)]
    pub fn whole(store: &'w Store, tables: &'w [u32]) -> Self {
        Self { store, tables, start: 0, end: usize::MAX }
    }
}

/// Yields each matching row once. With `STAMP`, it stamps the blocks that it yields.
pub(super) struct Runs<'w, Q: Term, const STAMP: bool> {
    scope: Scope<'w>,
    span: Span<'w>,
    /// Another store and its tables, for the same rows of each.
    then: Option<(&'w Store, &'w [u32])>,
    state: Q::State<'w>,
    /// The table that the last run was in, its lookup, and the slots of its rows.
    table: u32,
    pub fetch: Q::Fetch<'w>,
    pub slots: &'w [u32],
    /// The matches not yet yielded in the block that ends at `next`. Rows from `limit` on are not searched.
    word: u64,
    next: usize,
    limit: usize,
}

impl<'w, Q: Term, const STAMP: bool> Runs<'w, Q, STAMP> {
    /// `state` is that of the first span's store. `then` has the same bounds as `span`.
    #[inline(always)]
    pub fn new(scope: Scope<'w>, state: Q::State<'w>, span: Span<'w>, then: Option<Span<'w>>) -> Self {
        let (fetch, then) = (Q::fetch(&state, NONE, false), then.map(|then| (then.store, then.tables)));
        let mut runs = Self { scope, span, then, state, table: NONE, fetch, slots: &[], word: 0, next: 0, limit: 0 };
        runs.start_span();
        runs
    }

    /// All the matches in these tables of the state, and then in those of the cosmetic entities.
    #[inline(always)]
    pub fn over(scope: Scope<'w>, tables: &'w [u32], cosmetic: Option<&'w [u32]>) -> Self {
        let (first, then) = (&scope.world.state, cosmetic.map(|tables| Span::whole(&scope.world.cosmetic, tables)));
        Self::new(scope, Q::state(scope, first), Span::whole(first, tables), then)
    }

    #[inline(always)]
    fn start_span(&mut self) {
        if Q::SPARSE {
            (self.next, self.limit) = (self.span.start, self.span.end.min(Q::pages(&self.state).saturating_mul(BLOCK)));
            self.table = NONE;
        }
    }

    /// The next run of rows, in the table that `fetch` and `slots` then belong to.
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
    fn next_store(&mut self) -> Option<()> {
        (self.span.store, self.span.tables) = self.then.take()?;
        self.state = Q::state(self.scope, self.span.store);
        self.start_span();
        Some(())
    }

    /// The store that the last run was in.
    #[inline(always)]
    pub fn store(&self) -> &'w Store {
        self.span.store
    }

    /// # Safety
    /// `row` is in the last run.
    #[inline(always)]
    pub unsafe fn spot(&self, row: usize) -> Spot {
        // SAFETY: a run lies within its table. Leaving out the check lets a loop skip a load that it does not use.
        Spot { row, slot: unsafe { *self.slots.get_unchecked(row) } as usize }
    }

    #[inline(always)]
    fn enter(&mut self, table: u32) {
        self.table = table;
        self.fetch = Q::fetch(&self.state, table, false);
        self.slots = &self.span.store.tables.tables[table as usize].entities;
    }

    /// The span's part of the table that was entered.
    #[inline(always)]
    fn rows(&self) -> Range<usize> {
        self.span.start..self.span.end.min(self.slots.len())
    }

    #[inline(always)]
    fn next_by_table(&mut self) -> Option<Range<usize>> {
        loop {
            if self.limit != 0 {
                std::hint::cold_path();
                if let Some(run) = self.next_in_table() {
                    return Some(run);
                }
                self.limit = 0;
            }
            self.span.tables.split_off_first().map(|&table| self.enter(table))?;
            let rows = self.rows();
            match Q::coverage(&self.fetch) {
                Coverage::All => {
                    if STAMP {
                        Q::stamp(&self.fetch, Reach::Table);
                    }
                    return Some(rows);
                }
                Coverage::Some => {
                    std::hint::cold_path();
                    (self.next, self.limit) = (rows.start, rows.end);
                }
                Coverage::None => {}
            }
        }
    }

    /// A run goes on across blocks, so that a few holes leave the loop long stretches.
    #[inline(always)]
    fn next_in_table(&mut self) -> Option<Range<usize>> {
        let mut run = 0..0;
        loop {
            if self.word == 0 {
                if run.end == 0 {
                    self.next = Q::skip(&self.fetch, self.next / BLOCK) * BLOCK;
                }
                if self.next >= self.limit {
                    return (run.end != 0).then_some(run);
                }
                let (block, slots) = (self.next / BLOCK, &self.slots[self.next..self.limit.min(self.next + BLOCK)]);
                self.word = Q::word(&self.fetch, block, slots) & bits::low(slots.len());
                self.next += BLOCK;
                if STAMP && self.word != 0 {
                    Q::stamp(&self.fetch, Reach::Block(block));
                }
                if run.end != 0 && self.word & 1 == 0 {
                    return Some(run);
                }
                if self.word == 0 {
                    continue;
                }
            }
            let (first, part) = (self.next - BLOCK, bits::pop_run(&mut self.word));
            run = if run.end == 0 { first + part.start } else { run.start }..first + part.end;
            if part.end < BLOCK {
                return Some(run);
            }
        }
    }

    #[inline(always)]
    fn next_by_slot(&mut self) -> Option<Range<usize>> {
        loop {
            while self.word == 0 {
                if self.next >= self.limit {
                    return None;
                }
                self.word = Q::page(&self.state, self.next / BLOCK);
                self.next += BLOCK;
            }
            let index = self.next - BLOCK + self.word.trailing_zeros() as usize;
            self.word &= self.word - 1;
            let slot = self.span.store.entities.slots[index];
            if slot.table != self.table || slot.table == NONE {
                self.enter(slot.table);
            }
            let row = slot.row as usize;
            if Q::test(&self.fetch, Spot { row, slot: index }) {
                if STAMP {
                    Q::stamp(&self.fetch, Reach::Row(row));
                }
                return Some(row..row + 1);
            }
        }
    }
}

impl<'w, Q: Term> Runs<'w, Q, true> {
    /// The loop that the vector path is about. For any one term it calls `visit` in one place, so that it is inlined.
    /// Returns whether anything matched.
    ///
    /// # Safety
    /// For `'q`, nothing else writes what the term borrows in these rows, or reads what it writes.
    #[inline(always)]
    pub unsafe fn for_each<'q>(mut self, mut visit: impl FnMut(Q::Item<'q>)) -> bool
    where
        'w: 'q,
    {
        let mut matched = false;
        if const { Q::SPARSE } {
            while let Some(run) = self.next() {
                matched = true;
                // SAFETY: the run is one row that matches, was stamped, and comes once; the rest is the caller's promise.
                visit(unsafe { Q::item(&self.fetch, self.spot(run.start)) });
            }
            return matched;
        }
        loop {
            // Whole tables take a short way. One with holes gets a cursor of its own, which stays out of the registers.
            for table in self.span.tables {
                self.enter(*table);
                let (mut rows, mut holes) = (self.rows(), None);
                match Q::coverage(&self.fetch) {
                    Coverage::All => Q::stamp(&self.fetch, Reach::Table),
                    Coverage::Some => {
                        std::hint::cold_path();
                        let span = Span { tables: slice::from_ref(table), ..self.span };
                        (rows, holes) = (0..0, Some(Self::new(self.scope, self.state, span, None)));
                    }
                    Coverage::None => continue,
                }
                loop {
                    matched |= !rows.is_empty();
                    for row in rows {
                        // SAFETY: the row matches, was stamped, and comes once; the rest is the caller's promise.
                        visit(unsafe { Q::item(&self.fetch, self.spot(row)) });
                    }
                    let Some(run) = holes.as_mut().and_then(Self::next_apart) else { break };
                    rows = run;
                }
            }
            if self.next_store().is_none() {
                return matched;
            }
        }
    }

    #[inline(never)]
    fn next_apart(&mut self) -> Option<Range<usize>> {
        self.next_by_table()
    }
}
