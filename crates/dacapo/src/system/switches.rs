//! The state that decides which systems run.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::component::{Resource, Spec};
use crate::world::{Commands, World};

/// While the world has this resource, [`pausable`](crate::IntoSystem::pausable) systems are skipped.
///
/// It is for a pause that is part of the game, such as an open inventory, and it is state. For the player's
/// own pause, stop calling the schedule. [`Time`](crate::Time) runs on, but an unread event does not expire.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Paused;

impl Resource for Paused {
    const SPEC: Spec<Self> = Spec::copy().named("Paused");
}

/// Absent while both sets are empty.
#[derive(Clone, Default, PartialEq, Debug)]
pub(crate) struct Switches {
    /// The systems and groups that are switched off.
    pub off: BTreeSet<Arc<str>>,
    /// The run-once systems that have run.
    pub done: BTreeSet<Arc<str>>,
}

impl Resource for Switches {
    const SPEC: Spec<Self> = Spec::state().hidden();
}

impl Switches {
    pub(super) fn set(world: &mut World, name: &str, on: bool) {
        if world.resources.get::<Self>().is_some_and(|switches| switches.off.contains(name)) != on {
            return;
        }
        let switches = world.resources.get_or_default::<Self>();
        _ = if on { switches.off.remove(name) } else { switches.off.insert(name.into()) };
        if *switches == Self::default() {
            world.resources.remove::<Self>();
        }
    }
}

impl Commands<'_> {
    /// Switches the systems and groups with this name on or off, as
    /// [`Schedule::switch`](crate::Schedule::switch) does, but without checking that there are any.
    pub fn switch(&mut self, name: &str, on: bool) {
        let name = name.to_owned();
        self.queue(move |world| Switches::set(world, &name, on));
    }
}
