//! Taking a column's snapshot, and putting one back.
#![allow(unsafe_code)]

use std::mem::{self, MaybeUninit};
use std::ptr;
use std::sync::Arc;

use crate::column::bits::{self, BLOCK};
use crate::column::dense::copy_bytes;
use crate::column::rows::drop_block;
use crate::column::{Column, ColumnSnapshot, DirtyFlag, RowConsumer, RowSet, Rows};
use crate::erased::{RawBuf, VTable};

/// What a snapshot or a restore needs from a column, whatever its layout.
pub(crate) trait Rewind {
    /// See [`Column::checkpoint`].
    fn checkpoint(&mut self) -> u64;

    /// Has the first touch after each checkpoint raise this flag.
    fn set_flag(&mut self, flag: Option<DirtyFlag>);

    /// Takes a checkpoint of the column, and returns whether it was touched since the last call.
    fn settle(&mut self) -> bool;

    /// Brings the column's own snapshot up to date, and returns it. An empty column has none.
    fn freeze(&mut self) -> Option<&Arc<ColumnSnapshot>>;

    /// Does all of a restore that can panic, without changing a row. `None` if there is nothing to do.
    fn stage(&mut self, target: Option<&Arc<ColumnSnapshot>>) -> Option<Staged>;

    /// Swaps in the staged clones, and leaves the old values in `staged`; or copies the rows of a `Copy` type from the
    /// target. It calls no user code.
    ///
    /// Panics, with nothing changed, if it was staged for a column of another type or length, or was committed already.
    fn commit(&mut self, staged: &mut Staged);
}

/// A restore of one column that is ready to be committed.
pub(crate) struct Staged {
    target: Option<Arc<ColumnSnapshot>>,
    /// The type and layout of the column, and for a dense one its length, until this is committed.
    fits: Option<(&'static VTable, Option<usize>)>,
    /// The rows to replace, by block.
    rows: Vec<(usize, u64)>,
    /// For each of those blocks, clones of the target's values, unless the type is `Copy`.
    clones: Vec<Loose>,
}

impl Staged {
    /// The rows that the restore replaces, as blocks with a mask each.
    pub(crate) fn rows(&self) -> &[(usize, u64)] {
        &self.rows
    }
}

/// A block of values outside any column, of which `rows` hold one.
struct Loose {
    vtable: &'static VTable,
    values: RawBuf,
    rows: u64,
}

impl Loose {
    /// Clones of a snapshot's values in `rows` of a block, with room for all of `rows`.
    fn cloned(vtable: &'static VTable, from: Option<&ColumnSnapshot>, block: usize, rows: u64) -> Self {
        assert!(from.is_none_or(|from| from.vtable.same_type(vtable)));
        let mut loose = Self { vtable, values: RawBuf::new(vtable.array(bits::span(rows), 1)), rows: 0 };
        let Some(from) = from else { return loose };
        from.for_each_piece(block, rows, |piece| {
            for run in bits::runs(piece.rows()) {
                let offset = run.start * vtable.size();
                // SAFETY: the run holds values of this type. It is among `rows`, so there is room, and no other piece
                // has it.
                unsafe {
                    vtable.clone(piece.as_ptr().wrapping_add(offset), 1, loose.values.as_ptr().add(offset), run.len())
                };
                loose.rows |= bits::of_run(&run);
            }
        });
        loose
    }
}

impl Drop for Loose {
    fn drop(&mut self) {
        // SAFETY: these rows hold values that nothing else owns.
        unsafe { drop_block(self.vtable, self.values.as_ptr(), self.rows) }
    }
}

impl<R: Rows> Column<R> {
    /// The rows that may differ from `target`: those touched since the column's own snapshot, those that the two
    /// snapshots do not share, and for a dense column those between its length and the target's. They come as blocks
    /// with a mask each. The column has just had a checkpoint.
    fn rows_unlike(&self, target: Option<&ColumnSnapshot>) -> Vec<(usize, u64)> {
        let (base, all) = (self.base.as_deref(), self.stamps.all_changed(self.base_seen));
        let touched = |group| {
            let blocks =
                self.rows.blocks_in(group).max(if base.is_some_and(|it| it.top(group).is_some()) { BLOCK } else { 0 });
            (all && blocks > 0 || self.stamps.has_waiting(RowConsumer::Snapshot, group)).then_some(
                move |rows: &mut RowSet| {
                    rows.add_range(0..if all { blocks * BLOCK } else { 0 });
                    self.stamps.add_waiting(RowConsumer::Snapshot, group, rows);
                },
            )
        };
        ColumnSnapshot::difference_with(
            base,
            target,
            [self.rows.extent(), target.map_or(0, ColumnSnapshot::extent)],
            touched,
        )
    }

    fn dense_len(&self) -> Option<usize> {
        R::CONTIGUOUS.then(|| self.rows.count())
    }

    /// Notes that the rows now equal `base`, and returns the snapshot that they matched before.
    fn match_snapshot(&mut self, base: Option<Arc<ColumnSnapshot>>) -> Option<Arc<ColumnSnapshot>> {
        self.base_seen = self.checkpoint();
        self.stamps.clear_waiting(RowConsumer::Snapshot);
        mem::replace(&mut self.base, base)
    }
}

impl<R: Rows> Rewind for Column<R> {
    fn checkpoint(&mut self) -> u64 {
        Column::checkpoint(self)
    }

    fn set_flag(&mut self, flag: Option<DirtyFlag>) {
        self.stamps.set_flag(flag);
    }

    #[inline]
    fn settle(&mut self) -> bool {
        if !self.stamps.changed(self.settled) {
            return false;
        }
        let unused = self.settled == 0 && self.rows.extent() == 0;
        self.settled = self.checkpoint();
        !unused
    }

    #[inline]
    fn freeze(&mut self) -> Option<&Arc<ColumnSnapshot>> {
        if self.stamps.changed(self.base_seen) {
            self.checkpoint();
            let snapshot = (self.rows.count() > 0).then(|| Arc::new(ColumnSnapshot::of(self)));
            drop(self.match_snapshot(snapshot));
        }
        self.base.as_ref()
    }

    fn stage(&mut self, target: Option<&Arc<ColumnSnapshot>>) -> Option<Staged> {
        if self.base.as_ref().map(Arc::as_ptr) == target.map(Arc::as_ptr) && !self.stamps.changed(self.base_seen) {
            return None;
        }
        let (vtable, snapshot) = (self.rows.vtable(), target.map(|target| &**target));
        assert!(
            snapshot.is_none_or(|snapshot| snapshot.vtable.same_type(vtable) && snapshot.contiguous == R::CONTIGUOUS)
        );
        self.checkpoint();
        let rows = self.rows_unlike(snapshot);
        let cloned = if vtable.is_copy() { &[][..] } else { &rows };
        let clones = cloned.iter().map(|&(block, rows)| Loose::cloned(vtable, snapshot, block, rows)).collect();
        Some(Staged { target: target.cloned(), fits: Some((vtable, self.dense_len())), rows, clones })
    }

    fn commit(&mut self, staged: &mut Staged) {
        let (vtable, size) = (self.rows.vtable(), self.rows.vtable().size());
        assert!(staged.fits.take().is_some_and(|(theirs, len)| ptr::eq(vtable, theirs) && len == self.dense_len()));
        let target = staged.target.as_deref();
        let (extent, mut held) = (target.map_or(0, ColumnSnapshot::extent), Vec::new());
        if R::CONTIGUOUS {
            self.rows.make_room(0, extent);
        }
        for (at, &(block, rows)) in staged.rows.iter().enumerate() {
            let (old, mut new) = (self.rows.block(block).1, 0);
            if let Some(loose) = staged.clones.get_mut(at) {
                new = mem::replace(&mut loose.rows, old & rows);
                if new != 0 {
                    self.rows.make_room(block, extent);
                }
                for run in bits::runs(new | loose.rows) {
                    let [ours, theirs] =
                        [self.rows.block(block).0, loose.values.as_ptr()].map(<*mut u8>::cast::<MaybeUninit<u8>>);
                    // SAFETY: the column has room for its old and its new rows, and the loose block for all of `rows`.
                    unsafe {
                        ptr::swap_nonoverlapping(
                            ours.add(run.start * size),
                            theirs.add(run.start * size),
                            run.len() * size,
                        )
                    };
                }
            } else if let Some(target) = target {
                target.for_each_piece(block, rows, |piece| {
                    self.rows.make_room(block, extent);
                    for offset in bits::runs(piece.rows()).map(|run| run.start * size..run.end * size) {
                        let [from, to] =
                            [piece.as_ptr(), self.rows.block(block).0].map(|it| it.wrapping_add(offset.start));
                        // SAFETY: the run holds values of the column's type, which is `Copy`, and room was made for it.
                        unsafe { copy_bytes(from, to, offset.len()) }
                    }
                    new |= piece.rows();
                });
            }
            if R::CONTIGUOUS {
                debug_assert_eq!(new, rows & bits::low(extent.saturating_sub(block * BLOCK)));
            } else {
                held.push((block, old & !rows | new));
            }
            self.stamps.touch_rows(block, rows);
        }
        // SAFETY: each listed row now holds the target's value, or nothing where the target has none. For a dense
        // column they include all between its length and the target's, which has no gaps.
        unsafe { self.rows.assume(held.into_iter(), extent) };
        staged.target = self.match_snapshot(staged.target.take());
    }
}
