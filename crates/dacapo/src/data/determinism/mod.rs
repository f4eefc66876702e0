//! A check that a game's rules give the same result however they are run.

mod diff;
mod trial;
mod turns;

use std::fmt;

pub use diff::{Diff, Difference};

use super::Registry;
use crate::base::{Error, ErrorKind, Result};
use crate::system::Schedule;
use crate::world::{ByPlayer, Inputs, Occasional, World};
use trial::{Reference, Trial, Way};

/// Runs a schedule in several ways at once, and reports the first system whose result differs between them.
///
/// Each tick is run on one thread, and compared after every system with: a second run; runs on 2 and 8
/// threads; a run that is first restored to the present; one that first goes ahead and is rewound; and one that
/// is first saved and loaded. That finds a `HashMap` that is iterated, a clock, a static, and a `#[serde(skip)]`
/// field, a transient or an outdated `derived` value that a rule depends on. It is for tests: each tick is run
/// ten times, with a checksum after every system.
///
/// ```
/// # use dacapo::{data::DeterminismCheck, prelude::*};
/// # let (registry, game) = (Registry::new(), Schedule::new());
/// # fn first_level() -> World { World::new() }
/// DeterminismCheck::new(&registry, &game)
///     .with_ticks(300)
///     .with_input(|world| vec![world.tick() % 7 == 0])
///     .run(first_level)?;
/// # Ok::<(), dacapo::Error>(())
/// ```
#[must_use = "call `run`"]
pub struct DeterminismCheck<'a> {
    registry: &'a Registry,
    schedule: &'a Schedule,
    ticks: u64,
    delta: f32,
    input: Box<dyn FnMut(&World) -> ByPlayer + 'a>,
    joins: Box<dyn FnMut(&World) -> Vec<usize> + 'a>,
    leaves: Box<dyn FnMut(&World) -> Vec<usize> + 'a>,
    commands: Box<dyn FnMut(&World) -> ByPlayer + 'a>,
}

/// Where two runs first differed. Get it from the error of [`DeterminismCheck::run`] with
/// [`Error::downcast_ref`].
#[derive(Clone)]
pub struct Divergence {
    tick: u64,
    system: Option<String>,
    observer: Option<String>,
    how: String,
    diff: Diff,
}

impl Divergence {
    /// The tick.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The system after which the states differed; `None` if they did so before any ran in that tick.
    pub fn system(&self) -> Option<&str> {
        self.system.as_deref()
    }

    /// The observer after whose run or commands they differed, if that system had set one off.
    pub fn observer(&self) -> Option<&str> {
        self.observer.as_deref()
    }

    /// The entities and fields that differed. The plain run on one thread is on the left.
    pub fn diff(&self) -> &Diff {
        &self.diff
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (tick, how) = (self.tick, &self.how);
        match (&self.system, &self.observer) {
            (Some(system), Some(observer)) => write!(
                f,
                "observer `{observer}`, set off by system `{system}`, gave another result in tick {tick} {how}"
            )?,
            (Some(system), None) => write!(f, "system `{system}` gave another result in tick {tick} {how}")?,
            (None, _) => write!(f, "the state at tick {tick} differs {how}")?,
        }
        if self.diff.is_empty() { Ok(()) } else { write!(f, ":\n{}", self.diff) }
    }
}

impl fmt::Debug for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Divergence {}

impl Divergence {
    fn into_error(self, help: &str) -> Error {
        Error::new(ErrorKind::Diverged, self.to_string())
            .help(help)
            .blaming(self.system.clone())
            .caused_by(Box::new(self))
    }
}

impl<'a> DeterminismCheck<'a> {
    /// A check of 100 ticks of a sixtieth of a second, with no input.
    pub fn new(registry: &'a Registry, schedule: &'a Schedule) -> Self {
        Self {
            registry,
            schedule,
            ticks: 100,
            delta: 1.0 / 60.0,
            input: Box::new(|_| ByPlayer::default()),
            joins: Box::new(|_| Vec::new()),
            leaves: Box::new(|_| Vec::new()),
            commands: Box::new(|_| ByPlayer::default()),
        }
    }

    /// Sets how many ticks to run.
    pub fn with_ticks(self, ticks: u64) -> Self {
        Self { ticks, ..self }
    }

    /// Sets the seconds that a tick stands for.
    pub fn with_delta(self, delta: f32) -> Self {
        Self { delta, ..self }
    }

    /// Sets where input comes from. It is called once before each tick, and returns a value for each player.
    pub fn with_input<I: Send + Sync + 'static>(self, mut input: impl FnMut(&World) -> Vec<I> + 'a) -> Self {
        Self { input: Box::new(move |world| ByPlayer::new(input(world).into_iter().enumerate().collect())), ..self }
    }

    /// Sets who joins. It is called once before each tick.
    pub fn with_joins(self, players: impl FnMut(&World) -> Vec<usize> + 'a) -> Self {
        Self { joins: Box::new(players), ..self }
    }

    /// Sets who leaves. It is called once before each tick.
    pub fn with_leaves(self, players: impl FnMut(&World) -> Vec<usize> + 'a) -> Self {
        Self { leaves: Box::new(players), ..self }
    }

    /// Sets where players' commands come from. It is called once before each tick, and returns each with its player.
    pub fn with_commands<C>(self, mut commands: impl FnMut(&World) -> Vec<(usize, C)> + 'a) -> Self
    where
        C: Send + Sync + 'static,
    {
        let sorted = move |world: &World| {
            let mut commands = commands(world);
            commands.sort_by_key(|command| command.0);
            ByPlayer::new(commands)
        };
        Self { commands: Box::new(sorted), ..self }
    }

    /// Runs the check. `make_world` is called for each run, and must make the same starting state every time.
    ///
    /// # Errors
    /// With [`ErrorKind::Diverged`] and a [`Divergence`] at the first difference. Also if a system fails, or the
    /// world holds state that is not registered.
    pub fn run(mut self, mut make_world: impl FnMut() -> World) -> Result {
        self.run_with(&mut make_world)
    }

    fn run_with(&mut self, make_world: &mut dyn FnMut() -> World) -> Result {
        let mut reference = Reference::new(self.registry, self.schedule, self.delta, make_world())?;
        let mut trials: Vec<_> =
            Way::ALL.iter().filter_map(|&way| Trial::new(way, self.schedule, make_world)).collect();
        trials.iter_mut().try_for_each(|trial| trial.check_start(&reference))?;
        for _ in 0..self.ticks {
            let world = &reference.world;
            let (left, joined) = ((self.leaves)(world), (self.joins)(world));
            let inputs =
                Inputs::new((self.input)(world), Occasional { left, joined, commands: (self.commands)(world) });
            reference.tick(inputs)?;
            trials.iter_mut().try_for_each(|trial| trial.tick(&reference))?;
        }
        Ok(())
    }
}

impl fmt::Debug for DeterminismCheck<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeterminismCheck").field("ticks", &self.ticks).finish_non_exhaustive()
    }
}
