//! What a running system knows about itself.

use std::sync::Arc;

use super::access::Access;
use crate::event::{ChangeClock, ViewPositions};
use crate::world::World;

/// The system that is running: its name, whether it is a view's, and its access. Only this crate can make one.
#[derive(Clone)]
pub struct Context {
    /// The name under which read positions are kept. For a view, the key is this allocation and not its text.
    pub(crate) name: Arc<str>,
    pub(crate) view: bool,
    pub(crate) access: &'static Access,
    /// Whether a run moves its read positions. A run condition's are moved by [`catch_up`](Self::catch_up).
    pub(super) advances: bool,
}

impl Context {
    pub(super) fn new(name: impl Into<Arc<str>>, view: bool, access: &'static Access) -> Self {
        Self { name: name.into(), view, access, advances: true }
    }

    /// Counts every event and change so far as read.
    #[inline]
    pub(super) fn catch_up(&self, world: &mut World) {
        self.access.catch_ups.iter().for_each(|catch_up| catch_up(world, &self.name));
        if !self.access.watches.is_empty() {
            self.set_changes_seen(world, world.resources.get::<ChangeClock>().map_or(0, |clock| clock.now));
        }
    }

    /// The change clock's reading when this system last ran.
    pub(super) fn changes_seen(&self, world: &mut World) -> u64 {
        if self.view {
            return world.resources.get_or_default::<ViewPositions>().topic(None).get(&self.name).unwrap_or(0);
        }
        world.resources.get::<ChangeClock>().map_or(0, |clock| clock.readers.get(&self.name).unwrap_or(clock.settled))
    }

    /// Fixes where a new reader of the state starts, so that it misses nothing while a run condition holds it back.
    pub(super) fn enrol(&self, world: &mut World) {
        self.access.enrolments.iter().for_each(|enrol| enrol(world, &self.name));
        #[cfg(feature = "serde")]
        for channel in &self.access.dynamic_rights().receives {
            crate::event::erased::enrol(&mut world.resources, channel, &self.name);
        }
        if !self.access.watches.is_empty() {
            let seen = self.changes_seen(world);
            self.set_changes_seen(world, seen);
        }
    }

    pub(super) fn set_changes_seen(&self, world: &mut World, seen: u64) {
        if self.view {
            world.set_cosmetic_changes_seen(&self.name);
            world.resources.get_or_default::<ViewPositions>().topic(None).set(&self.name, seen);
        } else if world.resources.get::<ChangeClock>().and_then(|clock| clock.readers.get(&self.name)) != Some(seen) {
            world.resources.get_or_default::<ChangeClock>().readers.set(&self.name, seen);
        }
    }
}
