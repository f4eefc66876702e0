//! Sets of up to 64 rows, as the bits of a word.

use std::iter;
use std::ops::Range;

/// Rows in a block: one bit each in a word.
pub(crate) const BLOCK: usize = 64;

/// Rows in a group, which is 64 blocks.
pub(crate) const GROUP: usize = BLOCK * BLOCK;

/// The word with its lowest `count` bits set, or all of them.
#[inline]
pub(crate) fn low(count: usize) -> u64 {
    if count >= BLOCK { !0 } else { (1 << count) - 1 }
}

/// One more than the highest set bit.
#[inline]
pub(crate) fn span(word: u64) -> usize {
    BLOCK - word.leading_zeros() as usize
}

/// The word with the bits of a run set.
#[inline(always)]
pub(crate) fn of_run(run: &Range<usize>) -> u64 {
    low(run.end) & !low(run.start)
}

/// Bit `at` of a list of words that goes on with zeros.
#[inline(always)]
pub(crate) fn get(words: &[u64], at: usize) -> bool {
    words.get(at / BLOCK).is_some_and(|word| word >> (at % BLOCK) & 1 != 0)
}

/// Word `at` of a list that goes on with zeros.
#[inline(always)]
pub(crate) fn word(words: &[u64], at: usize) -> u64 {
    words.get(at).copied().unwrap_or(0)
}

/// The set bits, lowest first.
#[inline]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}

/// The rows of `block` whose bits are set in `word`, lowest first.
#[inline]
pub(crate) fn rows_of(block: usize, word: u64) -> impl Iterator<Item = usize> {
    ones(word).map(move |row| block * BLOCK + row)
}

/// Clears the lowest run of set bits in a word that is not zero, and returns it.
#[inline(always)]
pub(crate) fn pop_run(word: &mut u64) -> Range<usize> {
    let start = word.trailing_zeros() as usize;
    let carried = word.wrapping_add(1 << start);
    *word &= carried;
    start..carried.trailing_zeros() as usize
}

/// The runs of set bits, lowest first.
#[inline]
pub(crate) fn runs(mut word: u64) -> impl Iterator<Item = Range<usize>> {
    iter::from_fn(move || (word != 0).then(|| pop_run(&mut word)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_cover_exactly_the_set_bits() {
        assert_eq!(runs(0b1110_0101 | 3 << 62).collect::<Vec<_>>(), [0..1, 2..3, 5..8, 62..64]);
        assert!(runs(!0).flatten().eq(0..64));
        assert_eq!(runs(0).count(), 0);
    }
}
