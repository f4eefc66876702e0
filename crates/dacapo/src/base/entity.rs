//! The handle that names an entity.

use std::fmt;
use std::num::NonZeroU32;

use super::SlotIndex;

/// The indices of [`Cosmetic`](crate::Cosmetic) entities start here.
pub(crate) const FIRST_COSMETIC: u32 = 1 << 31;

/// A handle to an entity: a slot's index, and which of that slot's occupants is meant.
///
/// It prints as `3v1`, for index 3 and generation 1. A handle to a despawned entity never names a
/// later one. A handle from a future that was rolled back may, because the same ids are given out again.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity {
    index: u32,
    generation: NonZeroU32,
}

impl Entity {
    /// A handle that names no entity in any world, for a field that is filled in later.
    pub const PLACEHOLDER: Self = Self::new(u32::MAX, NonZeroU32::MAX);

    #[inline]
    pub(crate) const fn new(index: u32, generation: NonZeroU32) -> Self {
        Self { index, generation }
    }

    /// The slot's index. No two living entities of a world share one.
    #[inline]
    pub const fn index(self) -> u32 {
        self.index
    }

    /// How many entities have had this slot, this one included.
    #[inline]
    pub const fn generation(self) -> u32 {
        self.generation.get()
    }

    /// The handle as one number, to pass through code that knows nothing of entities.
    pub const fn to_bits(self) -> u64 {
        (self.generation.get() as u64) << 32 | self.index as u64
    }

    /// The reverse of [`to_bits`](Self::to_bits); `None` for a number that it never returns.
    pub const fn from_bits(bits: u64) -> Option<Self> {
        match NonZeroU32::new((bits >> 32) as u32) {
            Some(generation) => Some(Self::new(bits as u32, generation)),
            None => None,
        }
    }

    /// Whether the id comes from the range of [`Cosmetic`](crate::Cosmetic) entities.
    #[inline]
    pub const fn is_cosmetic(self) -> bool {
        self.index >= FIRST_COSMETIC
    }

    /// The index within the entity's own range.
    #[inline]
    pub(crate) const fn slot(self) -> SlotIndex {
        SlotIndex(self.index & !FIRST_COSMETIC)
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::PLACEHOLDER {
            return f.write_str("placeholder");
        }
        let range = if self.is_cosmetic() { "c" } else { "" };
        write!(f, "{range}{}v{}", self.slot().0, self.generation)
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
