//! From a component's value to the slots that hold it. A cache: never state, and repaired after a restore.

use std::any::Any;
use std::borrow::Borrow;
use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use crate::base::SlotIndex;

/// An index whose type of value is known only at run time.
pub trait AnyIndex: Any + Send + Sync {
    /// Records what a slot holds now, and whether that is enabled.
    fn set(&mut self, slot: SlotIndex, value: Option<&dyn Any>, enabled: bool);
}

/// The maps are only ever looked up, so their order shows nowhere.
pub(crate) struct ValueIndex<T> {
    holders: HashMap<T, Holders>,
    values: HashMap<SlotIndex, T>,
}

/// The lowest slot is kept apart, so that a value with one holder allocates nothing.
struct Holders {
    lowest: SlotIndex,
    others: BTreeSet<SlotIndex>,
}

impl<T: Clone + Eq + Hash + Send + Sync + 'static> ValueIndex<T> {
    pub fn boxed() -> Box<dyn AnyIndex> {
        Box::new(Self { holders: HashMap::new(), values: HashMap::new() })
    }

    /// The slots that hold an enabled `value`, lowest first.
    pub fn find<'a, K>(&'a self, value: &K) -> impl Iterator<Item = SlotIndex> + use<'a, T, K>
    where
        T: Borrow<K>,
        K: Eq + Hash + ?Sized,
    {
        let holders = self.holders.get(value).into_iter();
        holders.flat_map(|holders| std::iter::once(holders.lowest).chain(holders.others.iter().copied()))
    }

    fn forget(&mut self, slot: SlotIndex) {
        let Some(old) = self.values.remove(&slot) else { return };
        let Some(holders) = self.holders.get_mut(&old) else { return };
        if holders.lowest != slot {
            holders.others.remove(&slot);
        } else if let Some(next) = holders.others.pop_first() {
            holders.lowest = next;
        } else {
            // `remove` would leak its result if the key's `Drop` panicked.
            self.holders.remove_entry(&old);
        }
    }
}

impl<T> Drop for ValueIndex<T> {
    /// A `HashMap` leaks its table and its other entries if an entry's `Drop` panics in it, so each is taken out first.
    fn drop(&mut self) {
        for entry in self.holders.drain() {
            drop(entry);
        }
        for entry in self.values.drain() {
            drop(entry);
        }
    }
}

impl<T: Clone + Eq + Hash + Send + Sync + 'static> AnyIndex for ValueIndex<T> {
    fn set(&mut self, slot: SlotIndex, value: Option<&dyn Any>, enabled: bool) {
        let value = value.filter(|_| enabled).and_then(<dyn Any>::downcast_ref::<T>);
        if self.values.get(&slot) == value {
            return;
        }
        self.forget(slot);
        let Some(value) = value else { return };
        self.values.insert(slot, value.clone());
        if let Some(holders) = self.holders.get_mut(value) {
            holders.others.insert(slot.max(holders.lowest));
            holders.lowest = slot.min(holders.lowest);
        } else {
            self.holders.insert(value.clone(), Holders { lowest: slot, others: BTreeSet::new() });
        }
    }
}
