//! The setting for when events are dropped.

use crate::component::{Resource, Spec};

/// In a world that has this, each new channel starts with [`Retention::until_read`]. Like a hook, it is part of the
/// program and not of the state.
pub(crate) struct DropOnceRead;

impl Resource for DropOnceRead {
    const SPEC: Spec<Self> = Spec::transient().hidden();
}

/// How long events of one type are kept for readers that have not run yet.
/// See [`World::set_retention`](crate::World::set_retention).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Retention {
    pub(crate) seconds: f64,
    pub(crate) count: u64,
    /// If events are dropped once they have been read, for how many ticks after their own they are kept regardless.
    pub(crate) until_read: Option<u64>,
}

/// Ten seconds, and at most 1,048,576 events.
impl Default for Retention {
    fn default() -> Self {
        Self { seconds: 10.0, count: 1 << 20, until_read: None }
    }
}

impl Retention {
    /// Keeps events until this much of [`Time::elapsed`](crate::Time::elapsed) has passed since their tick.
    /// While the world is [`Paused`](crate::Paused), unread events do not expire.
    #[must_use]
    pub fn with_seconds(self, seconds: f64) -> Self {
        Self { seconds, ..self }
    }

    /// Keeps only the newest `count` events.
    #[must_use]
    pub fn with_count(self, count: u64) -> Self {
        Self { count, ..self }
    }

    /// Also drops a tick's events once every reader has had them and 64 more ticks have run, which keeps saves and
    /// snapshots small. The limits on age and count still apply.
    ///
    /// Only read positions that are state have a say. A view, and whatever else reads from outside the schedule,
    /// relies on the 64 ticks, which are twice the longest rollback of a network session.
    ///
    /// ```
    /// # use dacapo::{Retention, prelude::*};
    /// # #[derive(Event, Clone)] struct Footstep;
    /// World::new().set_retention::<Footstep>(Retention::default().until_read());
    /// ```
    #[must_use]
    pub fn until_read(self) -> Self {
        self.until_read_keeping_ticks(64)
    }

    /// Like [`until_read`](Self::until_read), with another number of ticks. With 0, events that were read in their
    /// own tick are dropped when the next one starts.
    #[must_use]
    pub fn until_read_keeping_ticks(self, ticks: u64) -> Self {
        Self { until_read: Some(ticks), ..self }
    }
}
