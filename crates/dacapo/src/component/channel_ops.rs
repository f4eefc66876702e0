//! What the world does with an event channel without knowing its type of event.

use crate::erased::{Ref, RefMut};

/// The operations of the hidden resource that holds one type's events. Each takes that resource's value.
#[derive(Clone, Copy)]
pub(crate) struct ChannelOps {
    /// How many of the oldest chunks the retention no longer keeps.
    pub expired: fn(Ref<'_>, &Aging<'_>) -> usize,
    /// How many chunks come before the first unread event, if that event is about to expire.
    pub expiring_unread: fn(Ref<'_>, &Aging<'_>) -> Option<usize>,
    /// Drops the oldest chunks. If an elapsed time is given, the age of the others counts from then.
    pub drop_chunks: fn(RefMut<'_>, usize, Option<f64>),
    /// Gives a new channel the retention that drops events once they are read.
    pub drop_once_read: fn(RefMut<'_>),
    /// The number of the next event.
    pub end: fn(Ref<'_>) -> u64,
    #[cfg(feature = "serde")]
    pub dynamic: DynamicChannelOps,
}

/// What a system needs of a channel whose type it learns at run time.
#[cfg(feature = "serde")]
#[derive(Clone, Copy)]
pub(crate) struct DynamicChannelOps {
    /// The position of the reader of this name, if it has one.
    pub reader: fn(Ref<'_>, &str) -> Option<u64>,
    pub set_reader: fn(RefMut<'_>, &std::sync::Arc<str>, u64),
    /// Where a reader starts that is first seen in this tick.
    pub start_of_tick: fn(Ref<'_>, u64) -> u64,
    /// Visits the kept events from a position on.
    pub each_from: fn(Ref<'_>, u64, &mut dyn FnMut(Ref<'_>)),
    /// Adds an event, at a tick and an elapsed time.
    pub push: fn(RefMut<'_>, (u64, f64), crate::erased::Owned<'_>),
}

/// What decides whether an event has expired, besides its channel.
pub(crate) struct Aging<'a> {
    /// The last tick that has run, and the elapsed time then.
    pub tick: u64,
    pub elapsed: f64,
    /// Whether the running schedule has a reader of this name.
    pub is_scheduled: &'a dyn Fn(&str) -> bool,
}
