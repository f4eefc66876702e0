//! The loops that turn a cursor's rows into items. Each hands a row out once, which is what makes it sound.
#![allow(unsafe_code)]

use std::ops::Range;

use super::cursor::{Cursor, Scan, Span};
use super::lookup::RawQuery;
use super::term::{Coverage, Extent, Location, Scope, Slices, Term};
use crate::base::{SlotIndex, vectorised, vectorised_rows};
use crate::column::bits::BLOCK;

/// Rows in a split. Reductions are grouped by it, so changing it would change users' results.
const SPLIT: usize = 1024;

/// The items of a query that are still to come. With `WRITE` it has their rows to itself for `'q`, and yields
/// `Term::Item`s. Without, nothing writes them, and it yields `Term::Shared`s.
pub(super) struct Items<'q, Q: Term, const WRITE: bool> {
    cursor: Cursor<'q, Q, WRITE>,
    /// What is left of the cursor's last run.
    run: Range<usize>,
}

/// The search through a table that does not match as a whole. It lives in memory, and leaves the registers to the loop.
struct Holes<'q, Q: Term> {
    fetch: Q::Fetch<'q>,
    slots: &'q [SlotIndex],
    scan: Scan,
}

impl<Q: Term> Holes<'_, Q> {
    /// The next run; or else an empty one, and a scan of one block whose rows are to be visited singly.
    #[inline(never)]
    fn next<const STAMP: bool>(&mut self) -> Option<(Range<usize>, Scan)> {
        self.scan.seek::<Q, STAMP>(&self.fetch, self.slots)?;
        if self.scan.is_scattered() || Q::varies(&self.fetch) {
            let singles = self.scan;
            self.scan.word = 0;
            return Some((0..0, singles));
        }
        Some((self.scan.pop_run::<Q, STAMP>(&self.fetch, self.slots), Scan::default()))
    }
}

impl<'q, Q: Term, const WRITE: bool> Items<'q, Q, WRITE> {
    #[inline(always)]
    fn new(cursor: Cursor<'q, Q, WRITE>) -> Self {
        Self { cursor, run: 0..0 }
    }

    /// How many items are sure to come.
    pub fn at_least(&self) -> usize {
        self.run.len()
    }

    /// Whether it can be seen at a glance that no item is left.
    #[inline(always)]
    pub fn is_over(&self) -> bool {
        self.run.is_empty() && self.cursor.is_over()
    }

    /// # Safety
    /// The term is dense, and `row` is in the cursor's table.
    #[inline(always)]
    unsafe fn location(&self, row: usize) -> Location {
        // SAFETY: the table has a slot for each row. Leaving out the check lets a loop skip a load that it does not use.
        Location { row, slot: unsafe { self.cursor.slots.get_unchecked(row) }.index() }
    }

    /// The next match, which belongs to the cursor's fetch.
    #[inline(always)]
    fn next_location(&mut self) -> Option<Location> {
        if const { Q::SPARSE } {
            return Some(Location { row: self.cursor.next()?.start, slot: self.cursor.slot });
        }
        loop {
            if let Some(row) = self.run.next() {
                // SAFETY: the row was just taken off the last run.
                return Some(unsafe { self.location(row) });
            }
            // The registers then go to the loop over a run.
            std::hint::cold_path();
            self.run = self.cursor.next()?;
        }
    }

    /// Folds the matches that are left.
    #[inline(always)]
    fn fold_locations<B>(self, start: B, visit: impl FnMut(B, &Q::Fetch<'q>, Location) -> B) -> B {
        if const { Q::SPARSE } { self.fold_by_slot(start, visit) } else { self.fold_by_table(start, visit) }
    }

    /// The loop that the vector path is about.
    #[inline(always)]
    fn fold_by_table<B>(mut self, mut folded: B, mut visit: impl FnMut(B, &Q::Fetch<'q>, Location) -> B) -> B {
        // What `next` left of its table is searched again, since a run of its may be one whose items vary.
        let (mut rows, mut holes) = (0..0, None);
        let mut resumed = (!self.run.is_empty() || self.cursor.scan.limit != 0).then(|| self.rest_of_table());
        loop {
            if let Some(scan) = resumed.take() {
                holes = Some(Holes::<Q> { fetch: self.cursor.fetch, slots: self.cursor.slots, scan });
            } else {
                let Some(all) = self.cursor.next_table() else {
                    if self.cursor.next_store().is_none() {
                        return folded;
                    }
                    continue;
                };
                let fetch = &self.cursor.fetch;
                match Q::coverage(fetch) {
                    Coverage::None => continue,
                    Coverage::All if !Q::varies(fetch) => {
                        if WRITE {
                            Q::stamp(fetch, Extent::Table);
                        }
                        rows = all;
                    }
                    _ => {
                        std::hint::cold_path();
                        holes = Some(Holes { fetch: *fetch, slots: self.cursor.slots, scan: Scan::new(all) });
                    }
                }
            }
            loop {
                let fetch = Q::for_run(&self.cursor.fetch, rows.start);
                for row in std::mem::replace(&mut rows, 0..0) {
                    // SAFETY: the row is in the cursor's table.
                    folded = visit(folded, &fetch, unsafe { self.location(row) });
                }
                let Some(search) = &mut holes else { break };
                let Some((run, mut singles)) = search.next::<WRITE>() else {
                    holes = None;
                    break;
                };
                rows = run;
                while singles.word != 0 {
                    let row = singles.pop();
                    // SAFETY: the row is in the cursor's table.
                    folded = visit(folded, &Q::for_run(&self.cursor.fetch, row), unsafe { self.location(row) });
                }
            }
        }
    }

    /// A scan of the matches that `next` has not yet yielded from its table.
    #[inline(always)]
    fn rest_of_table(&self) -> Scan {
        let Cursor { fetch, slots, span, .. } = &self.cursor;
        let mut scan = Scan::new(self.run.start / BLOCK * BLOCK..span.end.min(slots.len()));
        let first = scan.next;
        if scan.seek::<Q, false>(fetch, slots).is_some() && scan.next == first + BLOCK {
            scan.word &= !0 << (self.run.start % BLOCK);
        }
        if WRITE && scan.word != 0 {
            Q::stamp(fetch, Extent::Rows(scan.next / BLOCK - 1, scan.word));
        }
        scan
    }

    /// The loop of a query that requires a sparse component. `next` leaves nothing of a run here, as each has one row.
    #[inline(always)]
    fn fold_by_slot<B>(self, mut folded: B, mut visit: impl FnMut(B, &Q::Fetch<'q>, Location) -> B) -> B {
        let mut cursor = self.cursor;
        loop {
            let (slots, first): (&[_], _) = (&cursor.span.store.entities().slots, cursor.scan.next);
            let may_fill_tables =
                WRITE && !cursor.span.tables.is_empty() && Q::at_most(&cursor.state) >= slots.len() / 2;
            let (mut matches, mut stamps_rows) = (0, WRITE);
            while cursor.seek_page().is_some() {
                // Once most entities are seen to match, nearly every block will be written. Stamping whole tables then
                // costs snapshots little, and spares each row its own stamp.
                if may_fill_tables && stamps_rows && matches >= (4 * BLOCK).max((cursor.scan.next - first) / 2) {
                    stamps_rows = false;
                    for &table in cursor.span.tables {
                        Q::stamp(&Q::fetch(&cursor.state, table, false), Extent::Table);
                    }
                }
                let state = Q::on_page(&cursor.state, cursor.scan.next / BLOCK - 1, false);
                matches += cursor.scan.word.count_ones() as usize;
                while cursor.scan.word != 0 {
                    let index = cursor.scan.pop();
                    // SAFETY: a sparse column has rows only at occupied slots.
                    let slot = unsafe { *slots.get_unchecked(index) };
                    let location = Location { row: slot.row.index(), slot: index };
                    let Some(fetch) = cursor.cache.matching(cursor.scope, &state, slot, location) else {
                        matches -= 1;
                        continue;
                    };
                    if stamps_rows {
                        Q::stamp(&fetch, Extent::Row(location.row));
                    }
                    folded = visit(folded, &fetch, location);
                }
            }
            if cursor.next_store().is_none() {
                return folded;
            }
        }
    }
}

impl<'q, Q: Term> Items<'q, Q, false> {
    #[inline(always)]
    pub fn next(&mut self) -> Option<Q::Shared<'q>> {
        let location = self.next_location()?;
        // SAFETY: the location matches, and nothing writes its row during `'q`.
        Some(unsafe { Q::shared(&self.cursor.fetch, location) })
    }

    #[inline(always)]
    pub fn fold<B>(self, start: B, mut fold: impl FnMut(B, Q::Shared<'q>) -> B) -> B {
        self.fold_locations(
            start,
            #[inline(always)]
            // SAFETY: as in `next`.
            |folded, fetch, location| fold(folded, unsafe { Q::shared(fetch, location) }),
        )
    }
}

impl<'q, Q: Term> Items<'q, Q, true> {
    #[inline(always)]
    pub fn next(&mut self) -> Option<Q::Item<'q>> {
        let location = self.next_location()?;
        // SAFETY: the location matches, was stamped and comes once, and this has its row to itself for `'q`.
        Some(unsafe { Q::item(&self.cursor.fetch, location) })
    }

    #[inline(always)]
    pub fn fold<B>(self, start: B, mut fold: impl FnMut(B, Q::Item<'q>) -> B) -> B {
        self.fold_locations(
            start,
            #[inline(always)]
            // SAFETY: as in `next`.
            |folded, fetch, location| fold(folded, unsafe { Q::item(fetch, location) }),
        )
    }
}

/// A share of a query's rows, for one thread. It has them to itself for `'q`.
pub(super) struct Split<'q, Q> {
    scope: Scope<'q>,
    span: Span<'q>,
    term: std::marker::PhantomData<fn(Q) -> Q>,
}

impl<'q, Q: Term> Split<'q, Q> {
    /// The items are made on the calling thread, from components that are `Send + Sync`.
    #[inline(always)]
    pub fn items(self) -> Items<'q, Q, true> {
        Items::new(Cursor::new(self.scope, self.span, None))
    }
}

/// Cuts a span into parts that share no row. `slots` bounds a sparse term's.
fn split<'w>(span: Span<'w>, slots: Option<usize>, splits: &mut Vec<Span<'w>>) {
    let mut cut = |tables, len| {
        splits.extend((0..len).step_by(SPLIT).map(|start| Span { tables, start, end: start + SPLIT, ..span }))
    };
    match slots {
        Some(slots) => cut(&[], slots),
        None => span.tables.chunks(1).for_each(|table| cut(table, span.store.tables()[table[0]].entities.len())),
    }
}

impl<'w, Q: Term> RawQuery<'w, Q> {
    #[inline(always)]
    fn cursor<const STAMP: bool>(&self) -> Cursor<'_, Q, STAMP> {
        Cursor::over(self.scope, self.tables, self.cosmetic)
    }

    #[inline(always)]
    pub(super) fn iter(&self) -> Items<'_, Q, false> {
        Items::new(self.cursor())
    }

    #[inline(always)]
    pub(super) fn iter_mut(&mut self) -> Items<'_, Q, true> {
        Items::new(self.cursor())
    }

    /// The query is used up, so its right to the rows passes to the items for all of `'w`.
    #[inline(always)]
    pub(super) fn into_items(self) -> Items<'w, Q, true> {
        Items::new(Cursor::over(self.scope, self.tables, self.cosmetic))
    }

    /// Visits every item on the vector path, if `narrowest` is small enough to gain from it.
    #[inline(always)]
    pub(super) fn for_each<'q>(&'q mut self, narrowest: usize, mut visit: impl FnMut(Q::Item<'q>)) {
        // Taking only these leaves the rest of the query unused, so that a small system need not make it.
        let (scope, tables, cosmetic) = (self.scope, self.tables, self.cosmetic);
        vectorised_rows(
            narrowest,
            #[inline(always)]
            move || {
                Items::<'q, Q, true>::new(Cursor::over(scope, tables, cosmetic)).fold(
                    (),
                    #[inline(always)]
                    |(), item| visit(item),
                );
            },
        );
    }

    /// All the rows that may match, in order, in parts that share none.
    pub(super) fn splits(&mut self) -> impl Iterator<Item = Split<'_, Q>> {
        let (scope, world, mut spans) = (self.scope, self.scope.world(), Vec::new());
        let cosmetic = self.cosmetic.map(|tables| Span::whole(&world.cosmetic, tables));
        for span in [Span::whole(&world.state, self.tables)].into_iter().chain(cosmetic) {
            split(span, Q::SPARSE.then(|| Q::pages(&Q::state(scope, span.store)) * BLOCK), &mut spans);
        }
        spans.into_iter().map(move |span| Split { scope, span, term: std::marker::PhantomData })
    }

    pub(super) fn count(&self) -> usize {
        let mut cursor = self.cursor::<false>();
        std::iter::from_fn(|| cursor.next()).map(|run| run.len()).sum()
    }

    /// The slots of each run of matches, and whether they are of cosmetic entities.
    pub(super) fn for_each_run(&self, mut visit: impl FnMut(bool, &[SlotIndex])) {
        let mut cursor = self.cursor::<false>();
        while let Some(run) = cursor.next() {
            visit(cursor.in_cosmetic(), &cursor.table_slots()[run]);
        }
    }

    /// Visits each pair of different matches, the earlier one first.
    pub(super) fn for_each_pair(&mut self, mut visit: impl for<'a> FnMut(Q::Item<'a>, Q::Item<'a>)) {
        let mut cursor = self.cursor::<true>();
        let all: Vec<_> =
            std::iter::from_fn(|| cursor.next().map(|run| (cursor.fetch, cursor.table_slots(), run))).collect();
        let item = |fetch, slots: &[SlotIndex], row| {
            // SAFETY: every row matches and was stamped. A pair is of two different rows, and its items cannot
            // outlive the call, because `visit` takes any lifetime.
            unsafe { Q::item(fetch, Location { row, slot: slots[row].index() }) }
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
}

impl<D: Slices, F: Term> RawQuery<'_, (D, F)> {
    /// Visits each run of matches as slices, on the vector path.
    #[inline(always)]
    pub(super) fn for_each_chunk<'q>(&'q mut self, mut visit: impl FnMut(D::Slices<'q>)) {
        let this = &*self;
        vectorised(
            #[inline(always)]
            move || {
                let mut cursor = this.cursor::<true>();
                while let Some(rows) = cursor.next() {
                    // SAFETY: the rows match, were stamped and come once, and the query is borrowed mutably for `'q`.
                    visit(unsafe { D::slices(&cursor.fetch.0, rows, cursor.table_slots()) });
                }
            },
        );
    }
}
