//! Running a plan for one tick.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::builder::Check;
use super::plan::{Batch, Gate, Planned, Step};
use super::switches::{Paused, Switches};
use crate::base::Result;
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

/// Called after each system that ran, with its name.
pub(super) type AfterEach<'a> = &'a mut dyn FnMut(&str, &mut World);

/// One tick's way through a plan.
pub(super) struct Executor<'a, 'o> {
    pub threading: Threading,
    pub timed: bool,
    pub after_each: Option<AfterEach<'o>>,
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
        // A condition that holds while another does not keeps what it has seen, for when they all do.
        for check in &self.conditions {
            if !check.holds(world)? {
                check.context.catch_up(world);
                return Ok(false);
            }
        }
        self.conditions.iter().for_each(|check| check.context.catch_up(world));
        Ok(true)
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
            {
                self.current = Some(&system.gate);
                system.body.run(world, &system.context)?;
                if system.context.access.structural {
                    direct = self.is_direct(world);
                }
                continue;
            }
            match step {
                Step::Batch(batch) => self.run_batch(batch, world)?,
                Step::Group { gate, repeat, steps, at_cap } => {
                    self.current = Some(gate);
                    if !gate.is_open(world)? {
                        continue;
                    }
                    match repeat {
                        Some(repeat) => self.repeat(gate, repeat, [steps, at_cap], world)?,
                        None => self.run(steps, world)?,
                    }
                    gate.note_run(world);
                }
            }
            direct = self.is_direct(world);
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        gate: &'a Gate,
        (check, cap): &(Check, u32),
        [steps, at_cap]: [&'a [Step]; 2],
        world: &mut World,
    ) -> Result {
        for _ in 0..*cap {
            let holds = check.holds(world)?;
            check.context.catch_up(world);
            if !holds {
                return Ok(());
            }
            self.run(steps, world)?;
            self.current = Some(gate);
        }
        // The condition does not catch up, so what is left starts the group again in the next tick.
        if !at_cap.is_empty() && check.holds(world)? { self.run(at_cap, world) } else { Ok(()) }
    }

    /// Whether a system with a plain gate can simply be called. Only the last of a batch can change that.
    fn is_direct(&self, world: &World) -> bool {
        let switched = world.resources.get::<Switches>().is_some_and(|switches| !switches.off.is_empty());
        !switched && !self.timed && self.after_each.is_none() && cfg!(not(feature = "tracing"))
    }

    #[inline(never)]
    fn run_batch(&mut self, batch: &'a Batch, world: &mut World) -> Result {
        let Batch { systems, pace, .. } = batch;
        if systems.len() == 1
            || self.after_each.is_some()
            || self.threading == Threading::Never
            || cfg!(not(feature = "parallel"))
        {
            return self.in_order(systems, world, self.timed);
        }
        let sample = pace.start_run();
        if sample && !self.timed {
            systems.iter().for_each(|system| system.nanos.store(0, Relaxed));
        }
        if self.threading == Threading::Always || pace.gains_from_threads() {
            self.overlapped(batch, world, self.timed || sample)?;
        } else {
            self.in_order(systems, world, self.timed || sample)?;
        }
        if sample {
            pace.learn(systems.iter().map(|system| system.nanos.load(Relaxed)));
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
            if let Some(after_each) = &mut self.after_each {
                after_each(&system.context.name, world);
            }
        }
        Ok(())
    }

    #[cfg(not(feature = "parallel"))]
    fn overlapped(&mut self, batch: &'a Batch, world: &mut World, timed: bool) -> Result {
        self.in_order(&batch.systems, world, timed)
    }

    /// Prepares each system in order, calls them all at once, and finishes them in order.
    #[cfg(feature = "parallel")]
    fn overlapped(&mut self, batch: &'a Batch, world: &mut World, timed: bool) -> Result {
        use std::panic::{AssertUnwindSafe, catch_unwind};

        use super::access::Compatible;
        use super::params::Permit;

        let systems = &batch.systems;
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
                Ok(job) => jobs.push(job.map(|job| (system, job, None))),
                Err(error) => {
                    // The systems before it still run, as they would one by one.
                    refused = Some((system, error));
                    break;
                }
            }
        }
        let compatible = batch
            .compatible
            .get_or_init(|| Compatible::new(systems.iter().map(|system| system.context.access).collect()));
        let permits = Permit::together(world, compatible);
        let calls = jobs.iter_mut().zip(permits).filter_map(|(job, permit)| Some((job.as_mut()?, Some(permit))));
        crate::query::on_all_cores(&mut calls.collect::<Vec<_>>(), &|((system, job, panic), permit)| {
            let permit = permit.take().expect("a job is called once");
            *panic = catch_unwind(AssertUnwindSafe(|| system.measure(timed, || job.call(permit)))).err();
        });
        for (system, job, panic) in jobs.into_iter().flatten() {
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
