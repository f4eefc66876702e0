//! The list of systems that makes up a tick.

use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::builder::{IntoSystem, System};
use super::executor::{AfterEach, Executor, Threading};
use super::function::{blame, catching};
use super::plan::Plan;
use super::switches::{Paused, Switches};
use crate::base::{Error, ErrorKind, Result};
use crate::world::World;

/// The systems of one tick, in order.
///
/// The result is always that of running them one by one as they were added, each system's commands applied
/// when it returns. Neighbours whose access does not conflict may overlap on threads, which changes only
/// the time taken. Printing a schedule shows what overlaps, and what keeps the rest apart.
///
/// A schedule holds no state, so one can serve many worlds.
///
/// ```
/// # use dacapo::prelude::*;
/// # #[derive(Component, Clone)] struct Position(f32);
/// fn fall(mut bodies: Query<&mut Position>, time: Res<Time>) {
///     bodies.for_each(|position| position.0 -= time.delta());
/// }
///
/// let game = Schedule::new().with(fall);
/// let mut world = World::new();
/// game.run(&mut world, 1.0 / 60.0)?;
/// assert_eq!(world.tick(), 1);
/// # Ok::<(), dacapo::Error>(())
/// ```
#[derive(Default)]
pub struct Schedule {
    systems: Vec<System>,
    threading: Threading,
    timed: AtomicBool,
    plan: OnceLock<Plan>,
}

/// One system's place in a schedule, from [`Schedule::systems`].
#[derive(Clone, Debug)]
pub struct SystemInfo {
    name: String,
    batch: usize,
    waits: Option<String>,
    time: Duration,
}

impl SystemInfo {
    /// The system's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of its batch, from 1. The systems of a batch may overlap.
    pub fn batch(&self) -> usize {
        self.batch
    }

    /// For the first system of a batch, what keeps it out of the batch before.
    pub fn waits(&self) -> Option<&str> {
        self.waits.as_deref()
    }

    /// How long it took in the last tick. Zero unless [`Schedule::set_timing`] is on, and in a browser.
    pub fn time(&self) -> Duration {
        self.time
    }
}

impl Schedule {
    /// An empty schedule.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a system or a [`Group`](crate::Group), to run after those added before.
    #[must_use]
    pub fn with<M>(mut self, system: impl IntoSystem<M>) -> Self {
        self.add(system);
        self
    }

    /// Like [`with`](Self::with), in place.
    pub fn add<M>(&mut self, system: impl IntoSystem<M>) -> &mut Self {
        self.systems.push(system.into_system());
        self.plan = OnceLock::new();
        self
    }

    /// Sets when systems overlap. The threads are those of the current rayon pool: to use a pool of your own,
    /// call [`run`](Self::run) inside its `install`.
    #[must_use]
    pub fn with_threading(self, threading: Threading) -> Self {
        Self { threading, ..self }
    }

    /// Advances the world by one tick that stands for `delta` seconds.
    ///
    /// # Errors
    /// A system whose parameters conflict is reported before anything runs.
    ///
    /// If a system returns an error, needs a resource that is missing, or panics, the error names it, its
    /// commands and events are dropped, and the rest of the tick does not run. The world can be rewound; after
    /// a panic, what it holds until then is valid but unspecified.
    pub fn run(&self, world: &mut World, delta: f32) -> Result {
        self.tick(world, delta, None)
    }

    /// Like [`run`](Self::run), one system at a time, calling `after_each` with the name of each that ran.
    /// It is for tools that ask which system did something, and should change nothing itself.
    pub fn run_observed(&self, world: &mut World, delta: f32, mut after_each: impl FnMut(&str, &mut World)) -> Result {
        self.tick(world, delta, Some(&mut after_each))
    }

    fn tick(&self, world: &mut World, delta: f32, after_each: Option<AfterEach<'_>>) -> Result {
        let (plan, timed) = (self.plan()?, self.timed.load(Relaxed));
        if timed {
            plan.batches().iter().flat_map(|batch| &batch.systems).for_each(|system| system.nanos.store(0, Relaxed));
        }
        world.begin_tick(delta)?;
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("tick", number = world.tick()).entered();
        let mut executor = Executor { threading: self.threading, timed, after_each, current: None };
        let outcome = catching(world, |world| {
            plan.readers.iter().for_each(|reader| reader.enrol(world));
            let is_scheduled = |name: &str| plan.readers.iter().any(|reader| *reader.name == *name);
            world.open_tick(&is_scheduled);
            let began_paused = world.resources.get::<Paused>().is_some();
            let outcome = executor.run(&plan.steps, world);
            if began_paused || world.resources.get::<Paused>().is_some() {
                world.renew_unread_events(&is_scheduled);
            }
            outcome
        });
        world.end_tick(outcome.is_ok());
        outcome.map_err(|error| match executor.current {
            Some(gate) => blame(error, gate.name()),
            None => error,
        })
    }

    fn plan(&self) -> Result<&Plan> {
        match self.plan.get() {
            Some(plan) => Ok(plan),
            None => Plan::new(&self.systems).map(|plan| self.plan.get_or_init(|| plan)),
        }
    }

    /// Switches the systems and groups with this name on or off, in one world. The switch is state.
    ///
    /// # Errors
    /// If the schedule has nothing of that name.
    pub fn switch(&self, world: &mut World, name: &str, on: bool) -> Result {
        let names = &self.plan()?.names;
        if !names.iter().any(|known| **known == *name) {
            let message = format!("the schedule has no system or group named {name:?}; it has {}", names.join(", "));
            return Err(Error::new(ErrorKind::BadName, message));
        }
        Switches::set(world, name, on);
        Ok(())
    }

    /// Starts or stops timing each system, for [`SystemInfo::time`]. It costs two clock reads for each.
    pub fn set_timing(&self, on: bool) {
        self.timed.store(on, Relaxed);
    }

    /// Every system, in order.
    ///
    /// # Errors
    /// If the schedule could not run, as for [`run`](Self::run). So this also checks one without running it.
    pub fn systems(&self) -> Result<Vec<SystemInfo>> {
        let (timed, mut systems) = (self.timed.load(Relaxed), Vec::new());
        for (number, batch) in (1..).zip(self.plan()?.batches()) {
            systems.extend(batch.systems.iter().enumerate().map(|(at, system)| SystemInfo {
                name: system.context.name.to_string(),
                batch: number,
                waits: batch.waits.clone().filter(|_| at == 0),
                time: Duration::from_nanos(if timed { system.nanos.load(Relaxed) } else { 0 }),
            }));
        }
        Ok(systems)
    }
}

impl Clone for Schedule {
    fn clone(&self) -> Self {
        Self { systems: self.systems.clone(), threading: self.threading, ..Self::default() }
    }
}

/// The plan: one line for each batch, with `|` between the systems that may overlap.
impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.plan() {
            Ok(plan) => plan.fmt(f),
            Err(error) => writeln!(f, "{error}"),
        }
    }
}

impl fmt::Debug for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schedule").field("systems", &self.systems).finish_non_exhaustive()
    }
}
