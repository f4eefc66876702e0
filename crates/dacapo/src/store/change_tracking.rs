//! Finding the rows of a tracked component whose values really changed.
//!
//! A tracked component has two hidden companions that move with it: a kept copy (`Option<T>`, `None` in a
//! new row) and [`Marks`]. Both are state. A sweep compares the dirty rows with the copy.

use std::cmp::Ordering;

use super::{ComponentColumn, Store};
use crate::base::ColumnId;
use crate::column::bits::{self, BLOCK, GROUP};
use crate::column::{RowConsumer, RowSet, Rows};
use crate::component::{Info, Marks};

/// Summaries of a tracked column's marks, so that a `Changed` filter can skip whole blocks. A cache, never state.
#[derive(Default)]
pub struct ChangeIndex {
    /// When the values, the kept copy and the marks had their last checkpoint.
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
    /// Builds a summary from pairs of a row and the clock reading at which it changed.
    fn of(rows: impl Iterator<Item = (usize, u64)>) -> Self {
        rows.fold(Self::default(), |summary, (row, changed)| match changed.cmp(&summary.newest) {
            Ordering::Greater => summary.then(1 << row, changed),
            Ordering::Equal => Self { rows: summary.rows | 1 << row, ..summary },
            Ordering::Less => Self { older: summary.older.max(changed), ..summary },
        })
    }

    /// The summary once `rows` have changed at the later reading `number`.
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

impl ChangeIndex {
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

/// Brings the summaries of a column of marks up to date with rows that moved or were restored.
fn summarise<R: Rows>(marks: &mut ComponentColumn<R>) -> &mut ChangeIndex {
    let change_index = marks.change_index.get_or_insert_default();
    // A filter on a sparse type reads the marks of each entity that it visits.
    if R::CONTIGUOUS && marks.values.stamps().changed(change_index.seen[2]) {
        let seen = std::mem::replace(&mut change_index.seen[2], marks.values.checkpoint());
        change_index.blocks.resize(marks.values.blocks(), Summary::default());
        change_index.groups.resize(change_index.blocks.len().div_ceil(BLOCK), Summary::default());
        for (group, blocks) in change_index.blocks.chunks_mut(BLOCK).enumerate() {
            let dirty = marks.values.stamps().dirty_in_group(group, seen) & bits::low(blocks.len());
            for at in bits::ones(dirty) {
                let rows = marks.values.block(group * BLOCK + at).runs::<Marks>();
                blocks[at] = Summary::of(rows.flat_map(|(first, run)| (first..).zip(run.iter().map(|it| it.changed))));
            }
            if dirty != 0 {
                change_index.groups[group] = Summary::of(blocks.iter().map(|block| block.newest).enumerate());
            }
        }
    }
    change_index
}

/// Marks the rows that differ from their kept copy with `number`, and returns whether there were any.
fn sweep<R: Rows>([values, kept, marks]: [&mut ComponentColumn<R>; 3], number: u64) -> bool {
    let tracking = values.info.tracking.as_ref().expect("only tracked types have companions");
    let [values_seen, kept_seen, _] = summarise(marks).seen;
    let (values, kept, change_index) =
        (&mut values.values, &mut kept.values, marks.change_index.as_mut().expect("summarised"));
    if !values.stamps().changed(values_seen) && !kept.stamps().changed(kept_seen) {
        return false;
    }
    values.checkpoint();
    kept.checkpoint();
    // A restore can change the kept copy alone.
    let all = values.stamps().all_changed(values_seen) || kept.stamps().all_changed(kept_seen);
    // Listing the blocks first lets scattered rows be fetched side by side, instead of one after another.
    change_index.unswept.clear();
    if all {
        change_index.unswept.extend(values.used_blocks().map(|block| (block, !0)));
    }
    for group in 0..if all { 0 } else { values.groups() } {
        if [&*values, kept].iter().any(|column| column.stamps().has_waiting(RowConsumer::Sweep, group)) {
            let mut written = RowSet::EMPTY;
            [&*values, kept]
                .iter()
                .for_each(|column| column.stamps().add_waiting(RowConsumer::Sweep, group, &mut written));
            written.truncate(values.rows().extent() - group * GROUP);
            for (block, rows) in written.iter().map(|(at, rows)| (group * BLOCK + at, rows)) {
                change_index.unswept.push((block, rows));
                kept.block(block).prefetch(rows.trailing_zeros() as usize);
                marks.values.block(block).prefetch(rows.trailing_zeros() as usize);
            }
        }
    }
    let mut found = false;
    for group in change_index.unswept.chunk_by(|one, other| one.0 / BLOCK == other.0 / BLOCK) {
        let mut blocks_changed = 0;
        for &(block, rows) in group {
            let companions = [kept.block_mut(block), marks.values.block_mut(block)];
            let changed = (tracking.sweep)(values.block(block), rows, companions, number);
            found |= changed != 0;
            if changed != 0 && R::CONTIGUOUS {
                change_index.blocks[block] = change_index.blocks[block].then(changed, number);
                blocks_changed |= 1 << (block % BLOCK);
            }
        }
        if blocks_changed != 0 {
            let summary = &mut change_index.groups[group[0].0 / BLOCK];
            *summary = summary.then(blocks_changed, number);
        }
    }
    change_index.seen = [values.checkpoint(), kept.checkpoint(), marks.values.checkpoint()];
    [values, kept].into_iter().for_each(|column| column.stamps_mut().clear_waiting(RowConsumer::Sweep));
    found
}

impl Store {
    /// Sweeps a tracked type, and returns whether any row had changed.
    pub(crate) fn sweep(&mut self, info: &'static Info, number: u64) -> bool {
        let Some([kept, marks]) = info.companions else { return false };
        if info.sparse {
            let places = [info, kept, marks].map(|info| self.sparse.place(info));
            return self.sparse.columns.get_disjoint_mut(places).is_ok_and(|columns| sweep(columns, number));
        }
        let mut found = false;
        for at in 0..self.tables.tracked_columns(info).len() {
            let ids = self.tables.tracked_columns(info)[at].map(ColumnId::index);
            found |= self.tables.columns.get_disjoint_mut(ids).is_ok_and(|columns| sweep(columns, number));
        }
        found
    }

    /// Readies a tracked type's summaries for a change filter. No state changes.
    pub(crate) fn summarise(&mut self, info: &'static Info) {
        for at in 0..self.tables.tracked_columns(info).len() {
            let [.., marks] = self.tables.tracked_columns(info)[at];
            summarise(&mut self.tables.columns[marks.index()]);
        }
    }
}
