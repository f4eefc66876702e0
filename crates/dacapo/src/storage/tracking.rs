//! Finding the rows of a tracked component whose values really changed.
//!
//! A tracked component has two hidden companions that move with it: a kept copy (`Option<T>`, `None` in a
//! new row) and [`Marks`]. Both are state. A sweep compares the stamped blocks with the copy.

use std::fmt::Debug;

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
}

/// Enough about a block's marks to answer most readers without looking at them.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub newest: u64,
    /// The rows that changed at `newest`.
    pub rows: u64,
    /// No other row changed after this.
    pub older: u64,
}

impl Summary {
    fn of(marks: Block<'_>) -> Self {
        let mut summary = Self::default();
        for (first, run) in marks.runs::<Marks>() {
            for (row, marks) in (first..).zip(run) {
                if marks.changed > summary.newest {
                    summary = Self { newest: marks.changed, rows: 1 << row, older: summary.newest };
                } else if marks.changed == summary.newest {
                    summary.rows |= 1 << row;
                } else {
                    summary.older = summary.older.max(marks.changed);
                }
            }
        }
        summary
    }
}

impl Watch {
    pub(crate) fn summaries(&self) -> &[Summary] {
        &self.blocks
    }
}

/// Copies those of a block's `rows` that differ from their kept copy, marks them with `number`, and returns them.
pub(crate) fn sweep_rows<T: Clone + PartialEq + Debug + 'static>(
    values: Block<'_>,
    rows: u64,
    [mut kept, mut marks]: [BlockMut<'_>; 2],
    number: u64,
) -> u64 {
    let mut changed = 0;
    for run in bits::runs(values.rows() & rows) {
        // Nothing is borrowed mutably, and so stamped, until a row differs.
        let mut pairs = values.slice::<T>(run.clone()).iter().zip(kept.as_block().slice(run.clone()));
        let Some(skipped) = pairs.position(|(value, kept)| !same(value, kept)) else { continue };
        let rest = run.start + skipped..run.end;
        let companions = kept.slice::<Option<T>>(rest.clone()).iter_mut().zip(marks.slice::<Marks>(rest.clone()));
        let mut bit = 1 << rest.start;
        for (value, (kept, marks)) in values.slice::<T>(rest).iter().zip(companions) {
            if !same(value, kept) {
                match kept {
                    Some(kept) => kept.clone_from(value),
                    None => {
                        std::hint::cold_path();
                        (*kept, marks.added) = (Some(value.clone()), number);
                    }
                }
                marks.changed = number;
                changed |= bit;
            }
            bit <<= 1;
        }
    }
    changed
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
        Some(kept) if value == value => value == kept,
        Some(kept) => print_alike(value, kept),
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
        for block in marks.values.dirty(watch.seen[2]) {
            watch.blocks[block] = Summary::of(marks.values.block(block));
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
    let mut found = false;
    for group in 0..values.blocks().div_ceil(BLOCK) {
        // A restore can change the kept copy alone.
        let moved = kept.stamps().dirty_in_group(group, kept_seen);
        let dirty = values.stamps().dirty_in_group(group, values_seen) | moved;
        for block in bits::ones(dirty & bits::low(values.blocks() - group * BLOCK)).map(|at| group * BLOCK + at) {
            let companions = [kept.block_mut(block), marks.values.block_mut(block)];
            let whole = moved >> (block % BLOCK) & 1 != 0;
            let rows = if whole { !0 } else { values.stamps().unswept_rows(block, values_seen) };
            let changed = (tracking.sweep)(values.block(block), rows, companions, number);
            values.stamps.swept(block);
            if changed == 0 {
                continue;
            }
            let summary = &mut watch.blocks[block];
            *summary = Summary { newest: number, rows: changed, older: summary.newest };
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
