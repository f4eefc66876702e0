//! Ticks of one length, from frames of any length.

use crate::base::Result;

/// Input that can be carried from frames to ticks. See [`FixedStep`].
///
/// Build it from [`Button`]s and axes (`f32`), and forward both methods to the fields.
pub trait Latch: Clone + Default {
    /// Takes in a later frame's input, keeping any press that no tick has seen.
    fn merge(&mut self, newer: Self);

    /// Forgets what must happen only once, now that a tick has seen it.
    fn consume(&mut self);
}

/// A key or a button, as a tick sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Button {
    pub(crate) down: bool,
    pub(crate) presses: u8,
}

impl Button {
    /// A frame's reading: whether the key is down, and whether it went down in this frame.
    pub fn new(down: bool, pressed: bool) -> Self {
        Self { down, presses: pressed.into() }
    }

    /// Whether it is held. A tap between two ticks counts as held for one.
    pub fn is_down(self) -> bool {
        self.down || self.was_pressed()
    }

    /// Whether it went down. Each press shows in exactly one tick; two between ticks show in two.
    pub fn was_pressed(self) -> bool {
        self.presses > 0
    }
}

impl Latch for Button {
    fn merge(&mut self, newer: Self) {
        *self = Self { down: newer.down, presses: self.presses.saturating_add(newer.presses) };
    }

    fn consume(&mut self) {
        self.presses = self.presses.saturating_sub(1);
    }
}

/// An axis: the newest reading counts.
impl Latch for f32 {
    fn merge(&mut self, newer: Self) {
        *self = newer;
    }

    fn consume(&mut self) {}
}

/// No input.
impl Latch for () {
    fn merge(&mut self, (): Self) {}

    fn consume(&mut self) {}
}

impl<L: Latch, const N: usize> Latch for [L; N]
where
    Self: Default,
{
    fn merge(&mut self, newer: Self) {
        self.iter_mut().zip(newer).for_each(|(older, newer)| older.merge(newer));
    }

    fn consume(&mut self) {
        self.iter_mut().for_each(L::consume);
    }
}

/// Turns the time that frames take into ticks of a fixed length. It reads no clock: the caller gives the time.
///
/// A frame may run no tick, or several. The driver carries the input `I` across, so a key press is neither
/// lost nor doubled.
///
/// ```
/// # use dacapo::{Button, FixedStep, prelude::*};
/// # let (game, mut world) = (Schedule::new(), World::new());
/// # let (frame_seconds, space_is_down, space_was_pressed) = (0.02, true, true);
/// let mut step = FixedStep::new(1.0 / 60.0);
///
/// // Each frame:
/// step.advance(frame_seconds, Button::new(space_is_down, space_was_pressed), |jump, delta| {
///     world.queue_input(0, jump);
///     game.run(&mut world, delta)
/// })?;
/// let blend = step.fraction(); // How far to draw between the last two ticks.
/// # Ok::<(), dacapo::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FixedStep<I = ()> {
    delta: f32,
    max_ticks: u32,
    /// Seconds that have passed and not been run.
    owed: f64,
    input: I,
}

impl<I: Latch> FixedStep<I> {
    /// A driver for ticks of `delta` seconds, which runs at most 8 in a frame.
    ///
    /// # Panics
    /// Unless `delta` is finite and more than zero.
    #[track_caller]
    pub fn new(delta: f32) -> Self {
        assert!(delta > 0.0 && delta.is_finite(), "a fixed step must be more than zero seconds, not {delta}");
        Self { delta, max_ticks: 8, owed: 0.0, input: I::default() }
    }

    /// Sets the most ticks in one frame, at least 1. Time beyond that is dropped, so that a slow machine
    /// slows the game down instead of falling ever further behind.
    #[must_use]
    pub fn with_max_ticks(self, max_ticks: u32) -> Self {
        Self { max_ticks: max_ticks.max(1), ..self }
    }

    /// Takes a frame's elapsed seconds and input, and calls `tick` with the input and the delta for each tick
    /// that is due. Returns how many ran. A negative or non-finite time counts as none.
    ///
    /// # Errors
    /// The first that `tick` returns.
    pub fn advance<E>(
        &mut self,
        elapsed: f32,
        input: I,
        mut tick: impl FnMut(I, f32) -> Result<(), E>,
    ) -> Result<u32, E> {
        let delta = f64::from(self.delta);
        self.input.merge(input);
        self.owed += if elapsed.is_finite() { f64::from(elapsed.max(0.0)) } else { 0.0 };
        let due = ((self.owed / delta) as u32).min(self.max_ticks);
        self.owed %= delta;
        for _ in 0..due {
            let input = self.input.clone();
            self.input.consume();
            tick(input, self.delta)?;
        }
        Ok(due)
    }

    /// How far the present lies past the last tick, from 0 to 1, for drawing between ticks.
    pub fn fraction(&self) -> f32 {
        (self.owed / f64::from(self.delta)) as f32
    }
}
