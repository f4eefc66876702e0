//! Memory for whole groups of one column, kept to be used again.
//!
//! An allocator tends to give buffers this large back to the system, and then each snapshot pays for page faults.

use std::alloc::Layout;
use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::erased::RawBuf;

/// Spare buffers, as many as recent snapshots of the column took.
#[derive(Default)]
pub(super) struct BufferPool(Mutex<Stock>);

#[derive(Default)]
struct Stock {
    spare: VecDeque<RawBuf>,
    /// How many were taken for the latest snapshot, and how many to keep.
    taken: usize,
    wanted: usize,
}

impl BufferPool {
    fn lock(&self) -> MutexGuard<'_, Stock> {
        // No user code runs under the lock.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn take(&self, layout: Layout) -> RawBuf {
        let mut stock = self.lock();
        stock.taken += 1;
        let fitting = stock.spare.iter().position(|buffer| buffer.layout() == layout);
        fitting.and_then(|at| stock.spare.remove(at)).unwrap_or_else(|| {
            // Sizes that are no longer asked for must not fill the stock.
            stock.spare.pop_back();
            RawBuf::new(layout)
        })
    }

    pub fn give_back(&self, buffer: RawBuf) {
        let mut stock = self.lock();
        if stock.spare.len() < stock.wanted {
            stock.spare.push_back(buffer);
        }
    }

    /// Notes that a snapshot is complete, so that the stock follows demand.
    pub fn finish_snapshot(&self) {
        let stock = &mut *self.lock();
        let taken = std::mem::take(&mut stock.taken);
        stock.wanted = (taken + taken.div_ceil(4)).max(stock.wanted - stock.wanted.div_ceil(8));
        stock.spare.truncate(stock.wanted);
    }
}
