//! The memory that a scene's values take, which its text does not show: a default can be of any size.

use crate::component::Info;
use crate::data::codec::binary::Survey;
use crate::data::registry::entry::Entry;
use crate::erased::Ref;

/// An estimate of the memory in one value.
#[derive(Clone, Copy)]
pub(super) struct ValueSize {
    /// What each instance takes.
    pub each: u64,
    /// The heap data that the value's clones share, which is taken only once.
    pub shared: u64,
}

impl ValueSize {
    /// `cloned` says whether instances get clones of `value`, or are each deserialised.
    pub fn of(entry: &Entry, value: Ref<'_>, cloned: bool) -> Self {
        let vtable = &entry.info.vtable;
        let (heap, whole) = match vtable.measure {
            Some(measure) => (measure(value, cloned.then_some(value)), measure(value, None)),
            None if vtable.needs_drop() => (serialised_len(entry, value), 0),
            None => (0, 0),
        };
        Self { each: (vtable.size() as u64).saturating_add(heap as u64), shared: whole.saturating_sub(heap) as u64 }
    }

    pub fn whole(self) -> u64 {
        self.each.saturating_add(self.shared)
    }
}

/// An estimate of the memory in one entity's components.
#[derive(Clone, Copy, Default)]
pub(super) struct Footprint {
    pub bytes: u64,
    /// The component that takes the most, with its bytes.
    pub largest: Option<(u64, &'static Info)>,
}

impl Footprint {
    pub fn add(&mut self, info: &'static Info, bytes: u64) {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.largest.is_none_or(|largest| largest.0 < bytes) {
            self.largest = Some((bytes, info));
        }
    }
}

/// Stands in for a `HeapSize`. The checksum's form has numbers at their full width, and only a save's has maps whole.
fn serialised_len(entry: &Entry, value: Ref<'_>) -> usize {
    let (mut hashed, mut saved) = (Vec::new(), Vec::new());
    // A value that cannot be written can still be spawned.
    _ = entry.codec.hash(value, &mut hashed);
    _ = entry.codec.encode(value, &mut saved, &mut Survey::discarded());
    hashed.len().max(saved.len())
}
