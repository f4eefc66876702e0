//! Finding out whether a tracked resource really changed.
//!
//! Like a tracked component, it has two hidden companions that are state: a copy of its value at the last sweep, and the
//! change clock's reading when it last differed from that. Both are resources, and are absent before its first sweep.

use super::{Resources, Values};
use crate::component::Info;
use crate::erased::Owned;

/// The tracked types among a world's resources. A cache, never state.
#[derive(Default)]
pub(super) struct TrackedResources {
    /// Each with the readings of its value's and its copy's stamps at the last sweep.
    types: Vec<(&'static Info, Option<[u64; 2]>)>,
    /// How many of the columns have been looked through.
    columns: usize,
}

impl Resources {
    /// The tracked types that have been stored here, in no meaningful order.
    pub(crate) fn tracked(&mut self) -> impl Iterator<Item = &'static Info> {
        self.list_tracked();
        self.tracked.types.iter().map(|&(info, _)| info)
    }

    #[inline]
    pub(crate) fn may_have_tracked(&self) -> bool {
        !self.tracked.types.is_empty() || self.tracked.columns != self.map.columns.len()
    }

    fn list_tracked(&mut self) {
        let new = &self.map.columns[std::mem::replace(&mut self.tracked.columns, self.map.columns.len())..];
        // A save may hold only the copy, of a resource that has just been removed.
        for info in new.iter().filter_map(|column| Some((column.info.resource_tracking?.resource)())) {
            if self.tracked.types.iter().all(|known| known.0 != info) {
                self.tracked.types.push((info, None));
            }
        }
    }

    /// The change clock's reading when a tracked resource was last inserted, changed or removed, or else zero.
    pub(crate) fn changed_at(&self, info: &Info) -> u64 {
        let mark = info.companions.and_then(|[_, mark]| self.get_ref(mark)?.downcast_ref::<u64>());
        mark.copied().unwrap_or(0)
    }

    /// Marks a tracked resource with `number` if it differs from its copy, and returns whether it did. Any other type
    /// is passed over.
    pub(crate) fn sweep(&mut self, info: &'static Info, number: u64) -> bool {
        let (Some(tracking), Some([copy, mark])) = (info.resource_tracking, info.companions) else { return false };
        self.list_tracked();
        let Some(at) = self.tracked.types.iter().position(|known| known.0 == info) else { return false };
        let is_stamped = |info, seen| self.map.get(info).is_some_and(|column| column.values.stamps().changed(seen));
        let changed = match (self.get_ref(info), self.get_ref(copy), self.tracked.types[at].1) {
            (Some(_), Some(_), Some(seen)) if !is_stamped(info, seen[0]) && !is_stamped(copy, seen[1]) => return false,
            (Some(value), Some(copy), _) => !(tracking.same)(value, copy),
            (value, copy, _) => value.is_some() != copy.is_some(),
        };
        if changed {
            self.keep_copy(info, copy);
            let marks = &mut self.column(mark).values;
            Owned::with(number, |number| drop(marks.put(0, number)));
        }
        let seen = [info, copy].map(|info| self.map.get_mut(info).map_or(0, |column| column.values.checkpoint()));
        self.tracked.types[at].1 = Some(seen);
        changed
    }

    fn keep_copy(&mut self, info: &'static Info, copy: &'static Info) {
        let mut clone = Values::default();
        self.get_ref(info).into_iter().for_each(|value| clone.push_clone(copy, value, true));
        let column = &mut self.column(copy).values;
        drop(match clone.pop() {
            Some((_, value)) => column.put(0, value),
            None => Some(column.swap_remove(0)),
        });
    }
}
