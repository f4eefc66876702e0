//! The reference run, which takes a checkpoint after each system, and the trial runs that are compared with it.

use std::collections::BTreeSet;

use super::Divergence;
use super::turns::{Turn, Turns, first_to_differ};
use crate::base::Result;
use crate::component::Class;
use crate::data::{Diff, Difference, Registry};
use crate::history::Snapshot;
use crate::system::{Schedule, Threading};
use crate::world::{Inputs, World};

/// How a trial differs from the plain run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    Again,
    /// Restored to the present, which changes nothing but to drop what is `derived`.
    Rebuilt,
    Rewound,
    Loaded,
    /// One system at a time, on this many threads.
    Threads(usize),
    /// With systems overlapping wherever they can, so that the state is compared only after the tick.
    Overlapped(usize),
}

impl Way {
    pub const ALL: &[Self] = &[
        Self::Again,
        Self::Rebuilt,
        Self::Rewound,
        Self::Loaded,
        Self::Threads(2),
        Self::Threads(8),
        Self::Overlapped(8),
    ];

    /// The end of a message, and what to look for.
    fn words(self, world: &World) -> (String, String) {
        const SHARED: &str = "look for a lock, an atomic or a thread-local that threads share";
        let stale = stale_derived_help(world);
        let (how, help) = match self {
            Self::Again => {
                ("in a second run".into(), "look for a `HashMap` or `HashSet` that is iterated, a clock, or a static")
            }
            Self::Rebuilt => (
                "after a restore to the present".into(),
                stale.as_deref().unwrap_or("look for a `Clone` that is not a copy"),
            ),
            Self::Rewound => {
                ("after a rewind".into(), "look for memory outside the state: a static, a transient, a shared `Arc`")
            }
            Self::Loaded => {
                ("after a save and a load".into(), "look for a `#[serde(skip)]` field, a transient, or a `HashSet`")
            }
            Self::Threads(threads) => (format!("on {threads} threads"), SHARED),
            Self::Overlapped(threads) => (format!("with systems overlapping on {threads} threads"), SHARED),
        };
        match &stale {
            // A load drops them too, and is the only way that does where the world cannot be cloned.
            Some(stale) if self == Self::Loaded => (how, format!("{help}; or {stale}")),
            _ => (how, help.into()),
        }
    }
}

/// Advice that names the `derived` types that a world has held, if it has held any.
fn stale_derived_help(world: &World) -> Option<String> {
    let components = world.state.sparse().columns.iter().map(|column| column.info);
    let all = components.chain(world.resources.columns().iter().map(|column| column.info));
    let names: BTreeSet<_> =
        all.filter(|info| info.class == Class::Derived && !info.hidden).map(|info| &*info.name).collect();
    let names = Vec::from_iter(names).join(", ");
    let advice = "`rebuild` makes only those that are missing, so remove one when its source changes";
    (!names.is_empty()).then(|| format!("look for a `derived` value that is out of date ({names}): {advice}"))
}

#[cfg(feature = "parallel")]
struct TrialPool(Option<rayon::ThreadPool>);

#[cfg(not(feature = "parallel"))]
struct TrialPool(Option<std::convert::Infallible>);

impl TrialPool {
    /// Empty where threads cannot be had.
    fn new(_threads: usize) -> Self {
        #[cfg(feature = "parallel")]
        return Self(rayon::ThreadPoolBuilder::new().num_threads(_threads).build().ok());
        #[cfg(not(feature = "parallel"))]
        Self(None)
    }

    fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        #[cfg(feature = "parallel")]
        if let Some(pool) = &self.0 {
            return pool.install(work);
        }
        work()
    }
}

/// The plain run's state at one point of a tick.
struct Checkpoint {
    /// The system that has just run.
    system: Option<String>,
    checksum: u64,
    /// Those of the observers that the system set off.
    turns: Vec<Turn>,
    /// A save where the world cannot be cloned.
    state: Result<Snapshot, Vec<u8>>,
}

impl Checkpoint {
    fn take(registry: &Registry, world: &mut World, system: Option<&str>) -> Result<Self> {
        let state = match world.snapshot() {
            Ok(snapshot) => Ok(snapshot),
            Err(_) => Err(registry.save_bytes(world)?),
        };
        Ok(Self { system: system.map(Into::into), checksum: registry.checksum(world)?, turns: Vec::new(), state })
    }
}

/// The plain run, on one thread.
pub(super) struct Reference<'a> {
    registry: &'a Registry,
    schedule: &'a Schedule,
    delta: f32,
    pool: TrialPool,
    pub world: World,
    /// Of the last tick: its input, and the states before it, after each system and at its end.
    inputs: Inputs,
    trail: Vec<Checkpoint>,
}

impl<'a> Reference<'a> {
    pub fn new(registry: &'a Registry, schedule: &'a Schedule, delta: f32, mut world: World) -> Result<Self> {
        let trail = vec![Checkpoint::take(registry, &mut world, None)?];
        Ok(Self { registry, schedule, delta, pool: TrialPool::new(1), world, inputs: Inputs::default(), trail })
    }

    pub fn tick(&mut self, inputs: Inputs) -> Result {
        let Self { registry, schedule, delta, pool, world, .. } = self;
        let mut trail: Vec<_> = self.trail.pop().into_iter().map(Ok).collect();
        (world.journal.queued, self.inputs) = (inputs.clone(), inputs);
        pool.run(|| {
            Turns::during(registry, world, |world, turns| {
                schedule.run_observed(world, *delta, |system, world| {
                    trail.push(
                        Checkpoint::take(registry, world, Some(system))
                            .map(|it| Checkpoint { turns: turns.take(), ..it }),
                    )
                })
            })
        })?;
        trail.push(Checkpoint::take(registry, world, None));
        self.trail = trail.into_iter().collect::<Result<_>>()?;

        let stamped = registry.checksum(world)?;
        if registry.checksum_afresh(world)? == stamped {
            return Ok(());
        }
        let how = "from what was written: a value changed without being borrowed mutably".into();
        let divergence = Divergence { tick: world.tick(), system: None, observer: None, how, diff: Diff::default() };
        Err(divergence.into_error("look for a `Mutex` or an atomic inside a component or a resource"))
    }

    fn state_at(&self, mark: usize) -> Result<World> {
        match &self.trail[mark].state {
            Ok(snapshot) => self.world.fork_at(snapshot),
            Err(save) => {
                let mut world = World::new();
                self.registry.load_bytes(&mut world, save)?;
                Ok(world)
            }
        }
    }

    /// The last system of the tick that changed the field that `difference` is about, or else any value of its type.
    fn writer_of(&self, difference: &Difference) -> Result<Option<String>> {
        let mut nearest = None;
        for mark in (1..self.trail.len() - 1).rev() {
            let changes = self.registry.diff(&self.state_at(mark - 1)?, &self.state_at(mark)?)?;
            for change in changes.differences().iter().filter(|change| change.type_name() == difference.type_name()) {
                if change.entity() == difference.entity() && change.field() == difference.field() {
                    return Ok(self.trail[mark].system.clone());
                }
                nearest = nearest.or_else(|| self.trail[mark].system.clone());
            }
        }
        Ok(nearest)
    }
}

/// A run that differs from the plain one in one way.
pub(super) struct Trial {
    way: Way,
    pool: TrialPool,
    schedule: Schedule,
    world: World,
}

impl Trial {
    /// `None` if this way needs threads, and there are none.
    pub fn new(way: Way, schedule: &Schedule, make_world: &mut dyn FnMut() -> World) -> Option<Self> {
        let threads = if let Way::Threads(threads) | Way::Overlapped(threads) = way { threads } else { 1 };
        let (pool, schedule) = (TrialPool::new(threads), schedule.clone().with_threading(Threading::Always));
        (threads == 1 || pool.0.is_some()).then(|| Self { way, pool, schedule, world: make_world() })
    }

    pub fn check_start(&mut self, reference: &Reference<'_>) -> Result {
        compare(reference, 0, &mut self.world, None, Way::Again)
    }

    pub fn tick(&mut self, reference: &Reference<'_>) -> Result {
        let Self { way, pool, schedule, world } = self;
        pool.run(|| tick(*way, schedule, world, reference))
    }
}

fn tick(way: Way, schedule: &Schedule, world: &mut World, reference: &Reference<'_>) -> Result {
    let Reference { registry, delta, inputs, trail, .. } = reference;
    match way {
        // A world that holds something `no_clone` is never rewound.
        Way::Rewound if trail[0].state.is_ok() => {
            let before = world.snapshot()?;
            for _ in 0..2 {
                world.journal.queued = inputs.clone();
                // A future that is thrown away may fail: it repeats an input that the game might never give twice.
                if schedule.run(world, *delta).is_err() {
                    break;
                }
            }
            world.restore(&before)?;
        }
        Way::Rebuilt if trail[0].state.is_ok() => {
            let present = world.snapshot()?;
            world.restore(&present)?;
        }
        Way::Loaded => registry.load_bytes(world, &registry.save_bytes(world)?)?,
        _ => {}
    }
    compare(reference, 0, world, None, way)?;

    world.journal.queued = inputs.clone();
    let (end, mut mark, mut verdict) = (trail.len() - 1, 0, Ok(()));
    let outcome = match way {
        Way::Overlapped(_) => schedule.run(world, *delta),
        _ => Turns::during(registry, world, |world, turns| {
            schedule.run_observed(world, *delta, |system, world| {
                mark = end.min(mark + 1);
                if verdict.is_ok() {
                    verdict = compare(reference, mark, world, Some((system, &turns.take())), way);
                }
            })
        }),
    };
    verdict?;
    outcome.map_err(|error| {
        let (how, help) = way.words(&reference.world);
        error.help(format_args!("it failed only {how}; {help}"))
    })?;
    compare(reference, end, world, None, way)
}

/// `after` is the system that has just run, with its observers' turns.
fn compare(
    reference: &Reference<'_>,
    mark: usize,
    world: &mut World,
    after: Option<(&str, &[Turn])>,
    way: Way,
) -> Result {
    if reference.registry.checksum(world)? == reference.trail[mark].checksum {
        return Ok(());
    }
    let diff = reference.registry.diff(&reference.state_at(mark)?, world)?;
    let observer = after.and_then(|(_, turns)| first_to_differ(&reference.trail[mark].turns, turns));
    let system = after.map(|(system, _)| system);
    let system = match (system, diff.differences().first()) {
        (None, Some(first)) if mark > 0 => reference.writer_of(first)?,
        _ => system.map(Into::into),
    };
    let (how, help) = way.words(&reference.world);
    Err(Divergence { tick: world.tick(), system, observer, how, diff }.into_error(&help))
}
