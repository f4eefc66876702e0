//! Change tracking for cosmetic entities, whose clock is not state: no restore or load moves it.

use std::sync::Arc;

use super::World;
use crate::component::Info;
use crate::event::ViewReaders;

/// The clock that numbers the changes to cosmetic entities' tracked components, and its readers' positions.
#[derive(Default)]
pub(crate) struct CosmeticClock {
    now: u64,
    /// The position of the system that is running. A view's systems run one at a time.
    pub since: u64,
    /// The reading when each system last ran.
    readers: ViewReaders,
}

impl World {
    /// Marks the cosmetic entities whose values of these tracked types have changed.
    pub(crate) fn sweep_cosmetic(&mut self, types: &[&'static Info]) {
        self.cosmetic_clock.now += 1;
        types.iter().for_each(|info| _ = self.cosmetic.sweep(info, self.cosmetic_clock.now));
    }

    /// Readies the change filters of a view's system that is about to run.
    pub(crate) fn prepare_cosmetic_filters(&mut self, reader: &Arc<str>, types: &[&'static Info]) {
        self.sweep_cosmetic(types);
        self.cosmetic_clock.since = self.cosmetic_clock.readers.get(reader).unwrap_or(0);
    }

    /// Notes that a view's system has seen every change that is marked.
    pub(crate) fn set_cosmetic_changes_seen(&mut self, reader: &Arc<str>) {
        self.cosmetic_clock.readers.set(reader, self.cosmetic_clock.now);
    }
}
