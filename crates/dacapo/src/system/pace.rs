//! Learning whether a batch gains from running its systems on several threads.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

/// A batch is timed once in this many runs.
const SAMPLE_EVERY: u32 = 128;

/// What overlapping must save before it is worth waking another thread.
const WORTHWHILE_NANOS: u64 = 50_000;

/// What timing a batch has shown. Worlds that share a schedule may race on it, and only speed depends on it.
#[derive(Default)]
pub(super) struct Pace {
    runs: AtomicU32,
    overlap: AtomicBool,
}

impl Pace {
    /// Counts a run, and returns whether to time it.
    pub fn start_run(&self) -> bool {
        let runs = self.runs.load(Relaxed);
        self.runs.store(runs.wrapping_add(1), Relaxed);
        runs < 4 || runs.is_multiple_of(SAMPLE_EVERY)
    }

    pub fn gains_from_threads(&self) -> bool {
        self.overlap.load(Relaxed)
    }

    /// Takes in how long each system took.
    pub fn learn(&self, nanos: impl ExactSizeIterator<Item = u64> + Clone) {
        // Each job has a price too, and the clock's own cost must not pass for work.
        let price = WORTHWHILE_NANOS + 500 * nanos.len() as u64;
        let saving = nanos.clone().sum::<u64>().saturating_sub(nanos.max().unwrap_or(0));
        self.overlap.store(saving > price, Relaxed);
    }
}
