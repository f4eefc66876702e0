//! The rows that a search has found.

use std::ops::Range;

const INLINE: usize = 64;

/// A list of rows that needs no allocation while it is short.
pub(super) struct Found {
    /// The rows that did not fit in `recent`.
    earlier: Vec<u32>,
    recent: [u32; INLINE],
    count: usize,
}

impl Found {
    #[inline(always)]
    pub fn new() -> Self {
        Self { earlier: Vec::new(), recent: [0; INLINE], count: 0 }
    }

    /// Adds those of `rows` whose spots pass `test`. Which ones do is hard to predict, so the loop has no branch on it.
    #[inline(always)]
    pub fn keep<S>(&mut self, spots: &[S], mut rows: Range<usize>, test: impl Fn(&S) -> bool) {
        while !rows.is_empty() {
            let end = rows.end.min(rows.start + INLINE / 2);
            if self.count + (end - rows.start) > INLINE {
                self.spill();
            }
            let mut count = self.count;
            for (row, spot) in (rows.start as u32..).zip(&spots[rows.start..end]) {
                self.recent[count % INLINE] = row;
                count += usize::from(test(spot));
            }
            (self.count, rows.start) = (count, end);
        }
    }

    #[inline(never)]
    fn spill(&mut self) {
        self.earlier.reserve(4 * INLINE);
        self.earlier.extend_from_slice(&self.recent[..std::mem::take(&mut self.count)]);
    }

    #[inline(always)]
    pub fn rows(&mut self) -> &mut [u32] {
        if self.earlier.is_empty() {
            return &mut self.recent[..self.count];
        }
        if self.count > 0 {
            self.spill();
        }
        &mut self.earlier
    }

    #[inline(always)]
    pub fn into_spots<S>(mut self, spots: &[S]) -> impl ExactSizeIterator<Item = &S> {
        let count = self.rows().len();
        (0..count).map(move |at| &spots[*self.earlier.get(at).unwrap_or(&self.recent[at % INLINE]) as usize])
    }
}
