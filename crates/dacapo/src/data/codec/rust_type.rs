//! Rust's own types, as the codecs see them.

use std::marker::PhantomData;
use std::ops::Range;
use std::slice;

use serde::Serialize;
use serde::de::{DeserializeOwned, DeserializeSeed};

use super::compare::differing_rows;
use super::serde_type::SerdeType;
use crate::column::{AnyVec, Block};
use crate::erased::{Owned, Ref, VTable};

/// The [`SerdeType`] of the Rust type `T`.
pub(crate) struct RustType<T>(PhantomData<fn() -> T>);

impl<T: 'static> RustType<T> {
    pub const ONLY: &'static Self = &Self(PhantomData);
}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> SerdeType for RustType<T> {
    type Views<'a> = slice::Iter<'a, T>;
    type Value = T;

    fn vtable(&self) -> &'static VTable {
        const { &VTable::opaque::<T>() }
    }

    #[inline(always)]
    fn view<'a>(&'a self, value: Ref<'a>) -> slice::Iter<'a, T> {
        slice::from_ref(value.downcast_ref().expect("a codec is given only its own type")).iter()
    }

    #[inline(always)]
    fn view_rows<'a>(&'a self, block: Block<'a>, rows: Range<usize>) -> slice::Iter<'a, T> {
        block.slice(rows).iter()
    }

    #[inline(always)]
    fn seed(&self) -> impl for<'de> DeserializeSeed<'de, Value = T> {
        PhantomData
    }

    #[inline(always)]
    fn erase<R>(&self, value: T, take: impl FnOnce(Owned<'_>) -> R) -> R {
        Owned::with(value, take)
    }

    #[inline(always)]
    fn fill(&self, list: &mut AnyVec, next: impl FnMut() -> Option<T>) {
        list.fill(next);
    }

    fn differing_rows(&self, [one, other]: [Block<'_>; 2], rows: u64, scratch: &mut [Vec<u8>; 2]) -> u64 {
        differing_rows::<T>(one, other, rows, scratch)
    }
}
