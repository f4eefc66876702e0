//! Which types the world must be told about, so that every other type keeps its fast paths.

use std::ops::BitOr;

use super::Store;
use crate::base::set_padded;
use crate::component::{Info, Shape};

/// The changes to a type that something in the world, such as a hook, wants to hear of.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Watch(u8);

impl Watch {
    pub const NOTHING: Self = Self(0);
    /// An entity gains a value, or has it replaced.
    pub const GAIN: Self = Self(1);
    /// An entity loses a value, or has it replaced.
    pub const LOSS: Self = Self(2);
    /// The type has observers of an addition or a replacement; of a removal or a despawn; of an enable or a disable.
    pub const OBSERVED_GAIN: Self = Self(4);
    pub const OBSERVED_LOSS: Self = Self(8);
    pub const OBSERVED_TOGGLE: Self = Self(16);
    /// The type requires another.
    pub const REQUIRES: Self = Self(32);

    #[inline(always)]
    pub fn has(self, any_of: Self) -> bool {
        self.0 & any_of.0 != 0
    }
}

impl BitOr for Watch {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A [`Watch`] for each type, by its index. Columns, tables and spawn plans keep copies of what concerns them.
#[derive(Clone, Default)]
pub(super) struct Watches(Vec<Watch>);

impl Watches {
    #[inline(always)]
    pub fn of(&self, info: &Info) -> Watch {
        self.0.get(info.id.index()).copied().unwrap_or_default()
    }

    #[inline(always)]
    pub fn of_shape(&self, shape: &Shape) -> Watch {
        if self.0.is_empty() {
            Watch::NOTHING
        } else {
            shape.infos.iter().fold(Watch::NOTHING, |all, info| all | self.of(info))
        }
    }

    pub fn add(&mut self, info: &Info, watch: Watch) {
        let all = self.of(info) | watch;
        set_padded(&mut self.0, info.id.index(), all, Watch::NOTHING);
    }
}

impl Store {
    /// Takes these changes to a type off the fast paths. If losses are watched, its values always go to the losses.
    pub(crate) fn watch(&mut self, info: &Info, watch: Watch) {
        self.tables.watch(info, watch);
        if let Some(column) = self.sparse.get_mut(info) {
            column.add_watch(watch);
        }
    }

    #[inline(always)]
    pub(crate) fn watched(&self, info: &Info) -> Watch {
        self.tables.watches.of(info)
    }

    /// All that is watched of any type in a bundle.
    #[inline(always)]
    pub(crate) fn watched_in(&self, shape: &Shape) -> Watch {
        self.tables.watches.of_shape(shape)
    }
}
