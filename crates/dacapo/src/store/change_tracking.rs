//! Finding the rows of a tracked component whose values really changed.
//!
//! A tracked component has two hidden companions that move with it: a kept copy (`Option<T>`, `None` in a
//! new row) and [`Marks`]. Both are state. A sweep compares the stamped blocks with the copy.

use std::cmp::Ordering;
use std::fmt::Debug;
use std::ops::Range;

use super::bits::{self, BLOCK};
use super::{Block, BlockMut, Field, Rows, Store};
use crate::component::Info;

/// The change clock's readings when a row was added and when it last changed.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub(crate) struct Marks {
    pub added: u64,
    pub changed: u64,
}

/// A cache on a column of marks.
#[derive(Default)]
pub struct Watch {
    /// When the values, the kept copy and the marks were last observed.
    seen: [u64; 3],
    blocks: Vec<Summary>,
    /// For each group of 64 blocks, a summary whose rows are those blocks.
    groups: Vec<Summary>,
    /// Room for a sweep's list of blocks, each with the rows to compare.
    unswept: Vec<(usize, u64)>,
}

/// Enough about a block's marks to answer most readers without looking at them.
#[derive(Clone, Copy, Default)]
struct Summary {
    newest: u64,
    /// The rows that changed at `newest`.
    rows: u64,
    /// No other row changed after this.
    older: u64,
}

impl Summary {
    /// From each row, and when it changed.
    fn of(rows: impl Iterator<Item = (usize, u64)>) -> Self {
        rows.fold(Self::default(), |summary, (row, changed)| match changed.cmp(&summary.newest) {
            Ordering::Greater => summary.then(1 << row, changed),
            Ordering::Equal => Self { rows: summary.rows | 1 << row, ..summary },
            Ordering::Less => Self { older: summary.older.max(changed), ..summary },
        })
    }

    /// After these rows changed at `number`.
    #[inline(always)]
    fn then(self, rows: u64, number: u64) -> Self {
        Self { newest: number, rows, older: self.newest }
    }

    /// The rows that changed after `since`, if it can tell.
    #[inline(always)]
    fn changed(&self, since: u64) -> Option<u64> {
        if self.newest <= since { Some(0) } else { (self.older <= since).then_some(self.rows) }
    }
}

impl Watch {
    /// The rows of a block that changed after `since`, if that is known without reading their marks.
    #[inline(always)]
    pub(crate) fn changed(&self, block: usize, since: u64) -> Option<u64> {
        self.blocks.get(block)?.changed(since)
    }

    /// The first block from `block` on that may have changed after `since`.
    pub(crate) fn skip(&self, mut block: usize, since: u64) -> usize {
        while block < self.blocks.len() {
            let ahead = self.groups[block / BLOCK].changed(since).unwrap_or(!0) >> (block % BLOCK);
            let next = if ahead == 0 { (block | (BLOCK - 1)) + 1 } else { block + ahead.trailing_zeros() as usize };
            match self.blocks.get(next) {
                None => return self.blocks.len(),
                Some(summary) if summary.newest > since => return next,
                Some(_) => block = next + 1,
            }
        }
        block
    }
}

/// Copies those of a block's `rows` that differ from their kept copy, marks them with `number`, and returns them.
pub(crate) fn sweep_rows<T: Clone + PartialEq + Debug + 'static>(
    values: Block<'_>,
    rows: u64,
    [mut kept, mut marks]: [BlockMut<'_>; 2],
    number: u64,
) -> u64 {
    // Nothing is borrowed mutably, and so stamped, until a row differs.
    if rows != !0 {
        let mut changed = 0;
        for row in bits::ones(values.rows() & rows) {
            let value = values.value::<T>(row).expect("the row holds a value");
            if !same(value, kept.as_block().value(row).expect("each value has a copy")) {
                keep(value, kept.value(row), marks.value(row), number);
                changed |= 1 << row;
            }
        }
        return changed;
    }
    // Most blocks are full, and a constant run spares them the checks on its ends.
    if values.rows() == !0 {
        return sweep_run::<T>(values, 0..BLOCK, [&mut kept, &mut marks], number);
    }
    bits::runs(values.rows())
        .fold(0, |changed, run| changed | sweep_run::<T>(values, run, [&mut kept, &mut marks], number))
}

#[inline(always)]
fn sweep_run<T: Clone + PartialEq + Debug + 'static>(
    values: Block<'_>,
    run: Range<usize>,
    [kept, marks]: [&mut BlockMut<'_>; 2],
    number: u64,
) -> u64 {
    let values = values.slice::<T>(run.clone());
    let mut pairs = values.iter().zip(kept.as_block().slice(run.clone()));
    let Some(skipped) = pairs.position(|(value, kept)| !same(value, kept)) else { return 0 };
    let (kept, marks) = (kept.slice(run.clone()), marks.slice(run.clone()));
    let alike = keep_run(&values[skipped..], &mut kept[skipped..], &mut marks[skipped..], number);
    (bits::low(run.len() - skipped) & !alike) << (run.start + skipped)
}

/// Returns the rows that were alike. It stands apart so that its loop has the registers to itself.
#[inline(never)]
fn keep_run<T: Clone + PartialEq + Debug>(
    values: &[T],
    kept: &mut [Option<T>],
    marks: &mut [Marks],
    number: u64,
) -> u64 {
    let mut alike = 0;
    for (row, (value, (kept, marks))) in values.iter().zip(kept.iter_mut().zip(marks)).enumerate() {
        if same(value, kept) {
            std::hint::cold_path();
            alike |= 1 << row;
        } else {
            keep(value, kept, marks, number);
        }
    }
    alike
}

#[inline(always)]
fn keep<T: Clone>(value: &T, kept: &mut Option<T>, marks: &mut Marks, number: u64) {
    match kept {
        Some(kept) => kept.clone_from(value),
        None => {
            std::hint::cold_path();
            (*kept, marks.added) = (Some(value.clone()), number);
        }
    }
    marks.changed = number;
}

/// A value with a NaN in it equals nothing, not even itself. Two such values are told apart by how they print.
#[inline(always)]
#[expect(clippy::eq_op, reason = "this is the test for NaN")]
fn same<T: PartialEq + Debug>(value: &T, kept: &Option<T>) -> bool {
    #[cold]
    #[inline(never)]
    fn print_alike(one: &dyn Debug, other: &dyn Debug) -> bool {
        format!("{one:?}") == format!("{other:?}")
    }
    match kept {
        Some(kept) => value == kept || value != value && print_alike(value, kept),
        None => {
            std::hint::cold_path();
            false
        }
    }
}

/// Brings the summaries of a field of marks up to date with rows that moved or were restored.
fn summarise<R: Rows>(marks: &mut Field<R>) -> &mut Watch {
    let watch = marks.watch.get_or_insert_default();
    if marks.values.stamps().changed(watch.seen[2]) {
        watch.blocks.resize(marks.values.blocks(), Summary::default());
        watch.groups.resize(watch.blocks.len().div_ceil(BLOCK), Summary::default());
        for (group, blocks) in watch.blocks.chunks_mut(BLOCK).enumerate() {
            let dirty = marks.values.stamps().dirty_in_group(group, watch.seen[2]) & bits::low(blocks.len());
            for at in bits::ones(dirty) {
                let rows = marks.values.block(group * BLOCK + at).runs::<Marks>();
                blocks[at] = Summary::of(rows.flat_map(|(first, run)| (first..).zip(run.iter().map(|it| it.changed))));
            }
            if dirty != 0 {
                watch.groups[group] = Summary::of(blocks.iter().map(|block| block.newest).enumerate());
            }
        }
        watch.seen[2] = marks.values.observe();
    }
    watch
}

/// Marks the rows that differ from their kept copy with `number`, and returns whether there were any.
fn sweep<R: Rows>([values, kept, marks]: [&mut Field<R>; 3], number: u64) -> bool {
    let tracking = values.info.tracking.as_ref().expect("only tracked types have companions");
    let [values_seen, kept_seen, _] = summarise(marks).seen;
    let (values, kept, watch) = (&mut values.values, &mut kept.values, marks.watch.as_mut().expect("summarised"));
    if !values.stamps().changed(values_seen) && !kept.stamps().changed(kept_seen) {
        return false;
    }
    // Listing the blocks first lets scattered rows be fetched side by side, instead of one after another.
    watch.unswept.clear();
    for group in 0..values.blocks().div_ceil(BLOCK) {
        // A restore can change the kept copy alone.
        let moved = kept.stamps().dirty_in_group(group, kept_seen);
        let dirty = values.stamps().dirty_in_group(group, values_seen) | moved;
        for at in bits::ones(dirty & bits::low(values.blocks() - group * BLOCK)) {
            let block = group * BLOCK + at;
            let rows = if moved >> at & 1 != 0 { !0 } else { values.stamps.unswept_rows(block, values_seen) };
            watch.unswept.push((block, rows));
            if rows != !0 {
                let row = rows.trailing_zeros() as usize;
                kept.block(block).prefetch(row);
                marks.values.block(block).prefetch(row);
            }
        }
    }
    let mut found = false;
    for group in watch.unswept.chunk_by(|one, other| one.0 / BLOCK == other.0 / BLOCK) {
        let mut blocks_changed = 0;
        for &(block, rows) in group {
            let companions = [kept.block_mut(block), marks.values.block_mut(block)];
            let changed = (tracking.sweep)(values.block(block), rows, companions, number);
            values.stamps.swept(block);
            if changed != 0 {
                watch.blocks[block] = watch.blocks[block].then(changed, number);
                blocks_changed |= 1 << (block % BLOCK);
            }
        }
        if blocks_changed != 0 {
            let summary = &mut watch.groups[group[0].0 / BLOCK];
            *summary = summary.then(blocks_changed, number);
            found = true;
        }
    }
    watch.seen = [values.observe(), kept.observe(), marks.values.observe()];
    found
}

impl Store {
    /// Sweeps a tracked type, and returns whether any row had changed.
    pub(crate) fn sweep(&mut self, info: &'static Info, number: u64) -> bool {
        let Some([kept, marks]) = info.companions else { return false };
        if info.sparse {
            let places = [info, kept, marks].map(|info| self.sparse.place(info));
            return self.sparse.fields.get_disjoint_mut(places).is_ok_and(|fields| sweep(fields, number));
        }
        let mut found = false;
        for table in 0..self.tables.homes(info).len() as u32 {
            let homes = [info, kept, marks].map(|info| self.tables.home(info, table));
            found |= self.tables.fields.get_disjoint_mut(homes).is_ok_and(|fields| sweep(fields, number));
        }
        found
    }

    /// Readies a tracked type's summaries for a change filter. No state changes.
    pub(crate) fn summarise(&mut self, info: &'static Info) {
        let Some([_, marks]) = info.companions else { return };
        for table in 0..self.tables.homes(marks).len() as u32 {
            self.tables.field_mut(marks, table).map(summarise);
        }
    }
}
