//! Running a plan for one tick.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Instant;

use super::plan::{Batch, Gate, Planned, Step};
use super::{Paused, Switches};
use crate::error::Result;
use crate::world::World;

/// When a schedule runs the systems of a batch on several threads. The result is the same in every case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Threading {
    /// When the systems have been measured to take long enough to gain from it.
    #[default]
    Auto,
    /// Whenever they can overlap, as a test for races wants.
    Always,
    /// Never. `par_for_each` still uses threads.
    Never,
}

/// A batch is timed once in this many runs.
const SAMPLE_EVERY: u32 = 128;

/// What overlapping must save before it is worth waking another thread.
const WORTHWHILE_NANOS: u64 = 50_000;

/// What has been learnt about whether a batch gains from threads.
#[derive(Default)]
pub(super) struct Pace {
    runs: AtomicU32,
    overlap: AtomicBool,
}

/// Called after each system that ran, with its name.
pub(super) type Observer<'a> = &'a mut dyn FnMut(&str, &mut World);

pub(super) struct Executor<'a, 'o> {
    pub threading: Threading,
    pub timed: bool,
    pub observer: Option<Observer<'o>>,
    /// The system or group to blame if something goes wrong now.
    pub current: Option<&'a Gate>,
}

impl Gate {
    fn is_open(&self, world: &mut World) -> Result<bool> {
        let switched = |switches: &Switches| {
            self.path.iter().any(|name| switches.off.contains(name)) || self.once && switches.done.contains(self.name())
        };
        if world.resources.get().is_some_and(switched) || self.pausable && world.resources.get::<Paused>().is_some() {
            return Ok(false);
        }
        self.conditions.iter().try_fold(true, |open, check| Ok(open && check.holds(world)?))
    }

    #[inline]
    fn note_run(&self, world: &mut World) {
        if self.once {
            world.resources.get_or_default::<Switches>().done.insert(self.name().clone());
        }
    }
}

impl Planned {
    /// Calls `run` inside the system's span, and times it if asked to. A browser has no clock to ask.
    #[inline(always)]
    fn measure<T>(&self, timed: bool, run: impl FnOnce() -> T) -> T {
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name = &*self.context.name).entered();
        let start = (timed && cfg!(not(target_family = "wasm"))).then(Instant::now);
        let outcome = run();
        if let Some(start) = start {
            self.nanos.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
        }
        outcome
    }
}

impl<'a> Executor<'a, '_> {
    pub fn run(&mut self, steps: &'a [Step], world: &mut World) -> Result {
        let mut direct = self.is_direct(world);
        for step in steps {
            // Most batches of a game are one small system, which should cost little more than its call.
            if let Step::Batch(Batch { systems, .. }) = step
                && let [system] = &systems[..]
                && direct
                && system.gate.plain
                && !system.context.needs.structural
            {
                self.current = Some(&system.gate);
                system.body.run(world, &system.context)?;
                continue;
            }
            match step {
                Step::Batch(batch) => self.run_batch(batch, world)?,
                Step::Group { gate, repeat, steps } => {
                    self.current = Some(gate);
                    if !gate.is_open(world)? {
                        continue;
                    }
                    for _ in 0..repeat.as_ref().map_or(1, |repeat| repeat.1) {
                        self.current = Some(gate);
                        if !repeat.as_ref().map_or(Ok(true), |repeat| repeat.0.holds(world))? {
                            break;
                        }
                        self.run(steps, world)?;
                    }
                    gate.note_run(world);
                }
            }
            direct = self.is_direct(world);
        }
        Ok(())
    }

    /// Whether a system with a plain gate can simply be called. Only the last of a batch can change that.
    fn is_direct(&self, world: &World) -> bool {
        let switched = world.resources.get::<Switches>().is_some_and(|switches| !switches.off.is_empty());
        !switched && !self.timed && self.observer.is_none() && cfg!(not(feature = "tracing"))
    }

    #[inline(never)]
    fn run_batch(&mut self, batch: &'a Batch, world: &mut World) -> Result {
        let Batch { systems, pace, .. } = batch;
        if systems.len() == 1
            || self.observer.is_some()
            || self.threading == Threading::Never
            || cfg!(not(feature = "parallel"))
        {
            return self.in_order(systems, world, self.timed);
        }
        // Worlds that share the schedule may race on these counters. Only speed depends on them.
        let runs = pace.runs.load(Relaxed);
        pace.runs.store(runs.wrapping_add(1), Relaxed);
        let sample = runs < 4 || runs.is_multiple_of(SAMPLE_EVERY);
        if sample && !self.timed {
            systems.iter().for_each(|system| system.nanos.store(0, Relaxed));
        }
        if self.threading == Threading::Always || pace.overlap.load(Relaxed) {
            self.overlapped(systems, world, self.timed || sample)?;
        } else {
            self.in_order(systems, world, self.timed || sample)?;
        }
        if sample {
            let nanos = systems.iter().map(|system| system.nanos.load(Relaxed));
            let saving = nanos.clone().sum::<u64>().saturating_sub(nanos.max().unwrap_or(0));
            // Each job has a price too, and the clock's own cost must not pass for work.
            pace.overlap.store(saving > WORTHWHILE_NANOS + 500 * systems.len() as u64, Relaxed);
        }
        Ok(())
    }

    fn in_order(&mut self, systems: &'a [Planned], world: &mut World, timed: bool) -> Result {
        let direct = !timed && self.is_direct(world);
        for system in systems {
            self.current = Some(&system.gate);
            if direct && system.gate.plain {
                system.body.run(world, &system.context)?;
            } else {
                self.gated(system, world, timed)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn gated(&mut self, system: &Planned, world: &mut World, timed: bool) -> Result {
        if system.gate.is_open(world)? {
            system.measure(timed, || system.body.run(world, &system.context))?;
            system.gate.note_run(world);
            if let Some(observer) = &mut self.observer {
                observer(&system.context.name, world);
            }
        }
        Ok(())
    }

    #[cfg(not(feature = "parallel"))]
    fn overlapped(&mut self, systems: &'a [Planned], world: &mut World, timed: bool) -> Result {
        self.in_order(systems, world, timed)
    }

    /// Prepares each system in order, calls them all at once, and finishes them in order.
    #[cfg(feature = "parallel")]
    fn overlapped(&mut self, systems: &'a [Planned], world: &mut World, timed: bool) -> Result {
        use std::panic::{AssertUnwindSafe, catch_unwind};

        if rayon::current_num_threads() == 1 {
            return self.in_order(systems, world, timed);
        }
        let (mut jobs, mut refused) = (Vec::with_capacity(systems.len()), None);
        for system in systems {
            self.current = Some(&system.gate);
            let job = system
                .gate
                .is_open(world)
                .and_then(|open| open.then(|| system.body.start(world, &system.context)).transpose());
            match job {
                Ok(job) => jobs.extend(job.map(|job| (system, job, None))),
                Err(error) => {
                    // The systems before it still run, as they would one by one.
                    refused = Some((system, error));
                    break;
                }
            }
        }
        let shared = &*world;
        crate::query::on_all_cores(&mut jobs, &|(system, job, panic)| {
            // SAFETY: preparing changes no structure, no two systems of a batch conflict, and the world stays
            // borrowed until all have returned.
            *panic = catch_unwind(AssertUnwindSafe(|| system.measure(timed, || unsafe { job.call(shared) }))).err();
        });
        for (system, job, panic) in jobs {
            self.current = Some(&system.gate);
            if let Some(panic) = panic {
                std::panic::resume_unwind(panic);
            }
            job.finish(world, &system.context)?;
            system.gate.note_run(world);
        }
        refused.map_or(Ok(()), |(system, error)| {
            self.current = Some(&system.gate);
            Err(error)
        })
    }
}
