//! A sorted set of slots for each slot.

use std::collections::{BTreeSet, btree_set};
use std::slice;

use crate::base::SlotIndex;
use crate::column::bits::BLOCK;

/// As many slots as fit in the bytes that a `BTreeSet` and the enum's tag take anyway.
const INLINE: usize = 7;

/// A sorted set of slots, which allocates only once it has held more than a few.
pub(super) enum SlotSet {
    Few(u8, [SlotIndex; INLINE]),
    Many(BTreeSet<SlotIndex>),
}

impl Default for SlotSet {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl SlotSet {
    /// The unused places hold `NONE`, which sorts last, so that every loop over them has a fixed length.
    const EMPTY: Self = Self::Few(0, [SlotIndex::NONE; INLINE]);

    #[inline]
    pub fn contains(&self, slot: SlotIndex) -> bool {
        match self {
            Self::Few(_, slots) => slots.contains(&slot),
            Self::Many(slots) => slots.contains(&slot),
        }
    }

    /// Returns whether the slot is new to the set.
    #[inline]
    pub fn insert(&mut self, slot: SlotIndex) -> bool {
        match self {
            Self::Few(_, slots) if slots.contains(&slot) => return false,
            Self::Few(len, slots) if usize::from(*len) < INLINE => {
                let mut carried = slot;
                for held in slots {
                    (*held, carried) = (carried.min(*held), carried.max(*held));
                }
                *len += 1;
            }
            Self::Few(_, slots) => {
                let mut many = BTreeSet::new();
                many.extend(slots.iter().copied().chain([slot]));
                *self = Self::Many(many);
            }
            Self::Many(slots) => return slots.insert(slot),
        }
        true
    }

    /// Returns whether the slot was in the set.
    #[inline]
    pub fn remove(&mut self, slot: SlotIndex) -> bool {
        match self {
            Self::Few(len, slots) if slots.contains(&slot) => {
                let after = |at: usize| slots.get(at + 1).copied().unwrap_or(SlotIndex::NONE);
                *slots = std::array::from_fn(|at| if slots[at] < slot { slots[at] } else { after(at) });
                *len -= 1;
                true
            }
            Self::Few(..) => false,
            Self::Many(slots) => {
                let removed = slots.remove(&slot);
                if slots.is_empty() {
                    *self = Self::EMPTY;
                }
                removed
            }
        }
    }

    /// The slots, lowest first.
    #[inline]
    pub fn iter(&self) -> Slots<'_> {
        match self {
            Self::Few(len, slots) => Slots::Few(slots[..usize::from(*len)].iter()),
            Self::Many(slots) => Slots::Many(slots.iter()),
        }
    }
}

/// The slots of a [`SlotSet`].
pub(crate) enum Slots<'a> {
    Few(slice::Iter<'a, SlotIndex>),
    Many(btree_set::Iter<'a, SlotIndex>),
}

impl Default for Slots<'_> {
    fn default() -> Self {
        Self::Few([].iter())
    }
}

impl Iterator for Slots<'_> {
    type Item = SlotIndex;

    #[inline]
    fn next(&mut self) -> Option<SlotIndex> {
        match self {
            Self::Few(slots) => slots.next().copied(),
            Self::Many(slots) => slots.next().copied(),
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Self::Few(slots) => slots.size_hint(),
            Self::Many(slots) => slots.size_hint(),
        }
    }
}

impl ExactSizeIterator for Slots<'_> {}

/// A set for each slot, in pages that are allocated when first used.
#[derive(Default)]
pub(super) struct SlotSets(Vec<Option<Box<[SlotSet; BLOCK]>>>);

impl SlotSets {
    #[inline]
    pub fn get(&self, slot: SlotIndex) -> &SlotSet {
        static EMPTY: SlotSet = SlotSet::EMPTY;
        let page = self.0.get(slot.index() / BLOCK).and_then(Option::as_ref);
        page.map_or(&EMPTY, |page| &page[slot.index() % BLOCK])
    }

    /// A slot's set, unless its page was never used.
    #[inline]
    pub fn get_mut(&mut self, slot: SlotIndex) -> Option<&mut SlotSet> {
        Some(&mut self.0.get_mut(slot.index() / BLOCK)?.as_mut()?[slot.index() % BLOCK])
    }

    #[inline]
    pub fn get_or_add(&mut self, slot: SlotIndex) -> &mut SlotSet {
        let at = slot.index() / BLOCK;
        if self.0.len() <= at {
            self.0.resize_with(at + 1, || None);
        }
        &mut self.0[at].get_or_insert_with(new_page)[slot.index() % BLOCK]
    }
}

#[cold]
fn new_page() -> Box<[SlotSet; BLOCK]> {
    Box::new([SlotSet::EMPTY; BLOCK])
}
