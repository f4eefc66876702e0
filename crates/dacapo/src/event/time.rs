//! The simulation's clock.

use crate::component::{Resource, Spec};

/// The tick number and the time that the ticks stand for. Every world has it, and only a schedule changes it.
///
/// It is state, so it is rewound and saved. It never reads a real clock.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Time {
    pub(crate) tick: u64,
    pub(crate) delta: f32,
    pub(crate) elapsed: f64,
}

impl Resource for Time {
    const SPEC: Spec<Self> = Spec::copy().managed();
}

impl Time {
    /// The number of the tick that is running, or else of the last one. The first tick is 1.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The seconds that this tick stands for, as passed to [`Schedule::run`](crate::Schedule::run).
    #[inline]
    pub fn delta(&self) -> f32 {
        self.delta
    }

    /// The sum of every delta so far, this tick's included.
    #[inline]
    pub fn elapsed(&self) -> f64 {
        self.elapsed
    }
}
