//! What the codecs need to know of a type, whether Rust or a schema defines it.

use std::ops::Range;

use serde::{Serialize, de::DeserializeSeed};

use super::hash::append_exact;
use crate::column::{AnyVec, Block, bits};
use crate::erased::{Owned, Ref, VTable};

/// A type whose erased values serde can write and read. Each implementation gets every codec, as a
/// [`Codec`](super::Codec). The provided methods go value by value, and may be replaced by faster ones.
///
/// A method that is given a value of another type panics.
pub(crate) trait SerdeType: Send + Sync + 'static {
    /// Some values, each as something that serde can write. One value and a run of them share this type, so that each
    /// encoder is compiled once.
    type Views<'a>: Iterator<Item: Serialize>;
    /// A value that serde has read.
    type Value;

    fn vtable(&self) -> &'static VTable;
    fn view<'a>(&'a self, value: Ref<'a>) -> Self::Views<'a>;
    /// Each of these rows holds a value.
    fn view_rows<'a>(&'a self, block: Block<'a>, rows: Range<usize>) -> Self::Views<'a>;
    fn seed(&self) -> impl for<'de> DeserializeSeed<'de, Value = Self::Value>;
    /// Erases a value for the length of a call.
    fn erase<R>(&self, value: Self::Value, take: impl FnOnce(Owned<'_>) -> R) -> R;

    /// Adds values to a list until `next` has no more.
    fn fill(&self, list: &mut AnyVec, next: impl FnMut() -> Option<Self::Value>) {
        std::iter::from_fn(next).for_each(|value| self.erase(value, |value| list.push(value)));
    }

    /// Those of `rows` that hold a value in both blocks, where the two serialise differently or not at all.
    fn differing_rows(&self, blocks: [Block<'_>; 2], rows: u64, [ours, theirs]: &mut [Vec<u8>; 2]) -> u64 {
        let write = |side: usize, row: usize, bytes: &mut Vec<u8>| {
            bytes.clear();
            append_exact(self.view_rows(blocks[side], row..row + 1), bytes).is_ok()
        };
        let held = bits::ones(rows & blocks[0].rows() & blocks[1].rows());
        let differing = held.filter(|&row| !(write(0, row, ours) && write(1, row, theirs) && ours == theirs));
        differing.fold(0, |rows, row| rows | 1 << row)
    }
}
