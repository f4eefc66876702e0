//! One component of each sort, all of which stand for a number.

use std::cell::Cell;

use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

use crate::support::{A, B, Cache, Owned, Sparse, SparseOwned, Sprite, Token};

/// A component that the model can make and read.
pub trait Kind: Component {
    const ID: usize;
    fn make(value: u32) -> Self;
    fn value(&self) -> u32;
}

#[derive(Component, Clone, Copy)]
#[repr(align(256))]
pub struct Wide(pub u32);

thread_local!(static MARKERS: Cell<isize> = const { Cell::new(0) });

pub fn live_markers() -> isize {
    MARKERS.get()
}

/// Zero-sized, over-aligned, and counted.
#[derive(Component)]
#[repr(align(32))]
pub struct Marker(());

impl Clone for Marker {
    fn clone(&self) -> Self {
        Self::make(self.value())
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        assert!(std::ptr::from_mut(self).is_aligned());
        MARKERS.set(MARKERS.get() - 1);
    }
}

#[derive(Component, Clone, Copy, PartialEq, Debug)]
#[component(tracked)]
pub struct Watched(pub u32);

#[derive(Component, Clone, PartialEq, Debug)]
#[component(tracked, sparse)]
pub struct WatchedText(pub String);

#[derive(Component, Clone, PartialEq, Eq, Hash)]
#[component(indexed)]
pub struct Tile(pub u32);

/// A relation that allows cycles, and unlinks.
#[derive(Relation, Clone, Serialize, Deserialize)]
pub struct Likes(pub Entity);

macro_rules! kinds {
    ($($id:literal $kind:ident: |$value:pat_param| $make:expr, |$this:pat_param| $read:expr;)*) => {
        $(impl Kind for $kind {
            const ID: usize = $id;

            fn make($value: u32) -> Self {
                $make
            }

            fn value(&self) -> u32 {
                assert!(std::hint::black_box(std::ptr::from_ref(self)).is_aligned());
                let $this = self;
                $read
            }
        })*
    };
}

kinds! {
    0 A: |value| A(value), |this| this.0;
    1 B: |value| B(value), |this| this.0;
    2 Owned: |value| Owned(Token::new(value)), |this| this.0.value;
    3 Wide: |value| Wide(value), |this| this.0;
    4 Marker: |_| { MARKERS.set(MARKERS.get() + 1); Marker(()) }, |_| 0;
    5 Sparse: |value| Sparse(value), |this| this.0;
    6 SparseOwned: |value| SparseOwned(Token::new(value)), |this| this.0.value;
    7 Watched: |value| Watched(value), |this| this.0;
    8 WatchedText: |value| WatchedText(value.to_string()), |this| this.0.parse().unwrap();
    9 Tile: |value| Tile(value), |this| this.0;
    10 Sprite: |value| Sprite(value), |this| this.0;
    11 Cache: |value| Cache(value), |this| this.0;
}

pub const KINDS: usize = 12;

/// Calls a generic method with the kind that has this id.
macro_rules! with_kind {
    ($id:expr, $this:ident . $method:ident $arguments:tt) => {{
        use $crate::model::kinds::*;
        use $crate::support::*;
        match $id {
            0 => $this.$method::<A> $arguments,
            1 => $this.$method::<B> $arguments,
            2 => $this.$method::<Owned> $arguments,
            3 => $this.$method::<Wide> $arguments,
            4 => $this.$method::<Marker> $arguments,
            5 => $this.$method::<Sparse> $arguments,
            6 => $this.$method::<SparseOwned> $arguments,
            7 => $this.$method::<Watched> $arguments,
            8 => $this.$method::<WatchedText> $arguments,
            9 => $this.$method::<Tile> $arguments,
            10 => $this.$method::<Sprite> $arguments,
            _ => $this.$method::<Cache> $arguments,
        }
    }};
}
pub(super) use with_kind;
