//! Saying when a system runs: names, conditions and groups.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::access::Access;
use super::context::Context;
use super::function::{Job, LocalSystem, SharedSystem, SystemOutput};
use crate::base::{Result, short_name};
use crate::world::World;

/// A function with its type erased, which returns a `V` on success.
pub(super) trait Body<V>: Send + Sync {
    fn run(&self, world: &mut World, context: &Context) -> Result<V>;
    #[cfg_attr(not(feature = "parallel"), allow(dead_code))]
    fn start(&self, world: &mut World, context: &Context) -> Result<Box<dyn Job + '_>>;
}

struct Function<F, M>(F, PhantomData<fn() -> M>);

impl<F: SharedSystem<M, Output: SystemOutput<Value = V>>, M, V> Body<V> for Function<F, M> {
    fn run(&self, world: &mut World, context: &Context) -> Result<V> {
        self.0.run(world, context)
    }

    fn start(&self, world: &mut World, context: &Context) -> Result<Box<dyn Job + '_>> {
        self.0.start(world, context)
    }
}

/// A system or a group, with its settings. The methods of [`IntoSystem`] return it.
#[derive(Clone)]
#[must_use = "add it to a schedule"]
pub struct System {
    pub(super) name: Arc<str>,
    pub(super) work: Work,
    pub(super) conditions: Vec<Check>,
    pub(super) pausable: bool,
    pub(super) once: bool,
}

#[derive(Clone)]
pub(super) enum Work {
    Function { body: Arc<dyn Body<()>>, access: &'static Access, fallible: bool },
    Group { members: Vec<System>, repeat: Option<(Check, u32)>, at_cap: Vec<System> },
}

impl System {
    fn new(name: Arc<str>, work: Work) -> Self {
        Self { name, work, conditions: Vec::new(), pausable: false, once: false }
    }

    /// Puts `prefix` before its name, and before the names of its members.
    pub(crate) fn prefixed(mut self, prefix: &str) -> Self {
        self.name = format!("{prefix}{}", self.name).into();
        if let Work::Group { members, at_cap, .. } = &mut self.work {
            for list in [members, at_cap] {
                *list = list.drain(..).map(|member| member.prefixed(prefix)).collect();
            }
        }
        self
    }

    /// Its name, followed by those of its members at every depth.
    pub(crate) fn names(&self) -> Vec<&str> {
        let mut names = vec![&*self.name];
        if let Work::Group { members, at_cap, .. } = &self.work {
            names.extend(members.iter().chain(at_cap).flat_map(Self::names));
        }
        names
    }
}

/// What a [`Schedule`](crate::Schedule) can hold: a [`Group`], or a function or closure whose parameters are
/// all [`SystemParam`](crate::SystemParam)s or one `&mut World`, and that returns nothing or a `Result`.
///
/// It must be `Fn`, because all state lives in the world: a system that needs memory keeps a resource.
///
/// ```compile_fail
/// # use dacapo::prelude::*;
/// let mut ticks = 0;
/// Schedule::new().with(move || ticks += 1);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system that a schedule can run",
    note = "each parameter must be a `Query`, `Res`, `ResMut`, `Commands` or other `SystemParam`, and there can be at most 16",
    note = "it must return nothing, or a `Result`",
    note = "add systems one at a time, `.with(a).with(b)`, and not as a tuple",
    note = "a closure must be `Fn + Send + Sync`: keep what it remembers in a resource, so that it is rewound"
)]
pub trait IntoSystem<Marker>: Sized {
    /// The system, with its type erased.
    fn into_system(self) -> System;

    /// Gives it a name in place of the function's. Saves keep a system's read positions under its name, so
    /// name a closure that reads events or changes, and keep the old name when you rename a function.
    fn named(self, name: &str) -> System {
        System { name: name.into(), ..self.into_system() }
    }

    /// Runs it only if a [`Condition`] holds when its turn comes. Several conditions must all hold.
    fn run_if<M>(self, condition: impl Condition<M>) -> System {
        let mut system = self.into_system();
        system.conditions.push(condition.into_check());
        system
    }

    /// Skips it while the world has the [`Paused`](crate::Paused) resource.
    fn pausable(self) -> System {
        System { pausable: true, ..self.into_system() }
    }

    /// Runs it once in a world's life. That it has run is state, kept under its name: a rewind to before
    /// runs it again, and loading a save does not.
    ///
    /// The name has no module path, so `alice::setup` in one schedule and `bob::setup` in another count as one
    /// system, and the second never runs. Tell them apart with [`named`](Self::named).
    fn once(self) -> System {
        System { once: true, ..self.into_system() }
    }
}

impl IntoSystem<()> for System {
    fn into_system(self) -> System {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<F: SharedSystem<M, Output: SystemOutput<Value = ()>>, M: 'static> IntoSystem<(M,)> for F {
    fn into_system(self) -> System {
        let (access, fallible) = (<F as LocalSystem<M>>::access(), F::Output::FALLIBLE);
        let work = Work::Function { body: Arc::new(Function(self, PhantomData)), access, fallible };
        System::new(short_name(type_name::<F>()).into(), work)
    }
}

/// A run condition, with its type erased.
#[derive(Clone)]
pub struct Check {
    body: Arc<dyn Body<bool>>,
    /// The function's name. The context's is that of its read positions, which a plan sets.
    pub(super) name: Arc<str>,
    pub(super) context: Context,
    negated: bool,
}

impl Check {
    pub(super) fn holds(&self, world: &mut World) -> Result<bool> {
        Ok(self.body.run(world, &self.context)? != self.negated)
    }
}

/// A function or closure that only reads, and returns a `bool`. See [`IntoSystem::run_if`].
///
/// With an `EventReader` or a change filter, it sees what has happened since it last said no, or its system or round
/// last began, whether or not it calls `read`. That position is state, and is apart from the system's own.
///
/// ```
/// # use dacapo::prelude::*;
/// # fn spawn_wave() {}
/// let every_second = |time: Res<Time>| time.tick() % 60 == 0;
/// Schedule::new().with(spawn_wave.run_if(every_second));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a run condition",
    note = "a condition takes `Res`, `Query` or other `SystemParam`s, and returns a `bool`"
)]
pub trait Condition<Marker> {
    #[doc(hidden)]
    fn into_check(self) -> Check;
}

impl Condition<()> for Check {
    fn into_check(self) -> Check {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<F: SharedSystem<M, Output = bool>, M: 'static> Condition<(M,)> for F {
    fn into_check(self) -> Check {
        let name = Arc::<str>::from(short_name(type_name::<F>()));
        let context = Context { advances: false, ..Context::new(name.clone(), false, <F as LocalSystem<M>>::access()) };
        Check { body: Arc::new(Function(self, PhantomData)), name, context, negated: false }
    }
}

/// The opposite of a condition.
pub fn not<M>(condition: impl Condition<M>) -> impl Condition<()> {
    let check = condition.into_check();
    Check { negated: !check.negated, ..check }
}

/// Systems under one name, which can be given a condition, paused, switched off or repeated together.
///
/// ```
/// # use dacapo::prelude::*;
/// # #[derive(Component, Clone)] struct Lit;
/// # fn explode() {}
/// # fn ignite_neighbours() {}
/// let any_lit = |bombs: Query<(), With<Lit>>| !bombs.is_empty();
/// let chain = Group::new("chain reaction").with(explode).with(ignite_neighbours).repeat_while(any_lit, 100);
/// Schedule::new().with(chain.pausable());
/// ```
#[derive(Clone)]
#[must_use = "add it to a schedule"]
pub struct Group {
    name: Arc<str>,
    members: Vec<System>,
    repeat: Option<(Check, u32)>,
    at_cap: Vec<System>,
}

impl Group {
    /// An empty group.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), members: Vec::new(), repeat: None, at_cap: Vec::new() }
    }

    /// Adds a system or a group, to run after those added before.
    pub fn with<M>(mut self, system: impl IntoSystem<M>) -> Self {
        self.members.push(system.into_system());
        self
    }

    /// Runs the group again and again within a tick for as long as the condition holds, but at most `cap`
    /// times. The condition is asked before each round, the first included.
    pub fn repeat_while<M>(self, condition: impl Condition<M>, cap: u32) -> Self {
        Self { repeat: Some((condition.into_check(), cap)), ..self }
    }

    /// Adds a system that runs after the last round if the group has reached the cap of its
    /// [`repeat_while`](Self::repeat_while), and the condition still holds. It can count that, or return an error.
    pub fn on_cap<M>(mut self, system: impl IntoSystem<M>) -> Self {
        self.at_cap.push(system.into_system());
        self
    }
}

impl IntoSystem<()> for Group {
    fn into_system(self) -> System {
        System::new(self.name, Work::Group { members: self.members, repeat: self.repeat, at_cap: self.at_cap })
    }
}

impl fmt::Debug for System {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("System").field(&self.name).finish()
    }
}

impl fmt::Debug for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Group").field("name", &self.name).field("members", &self.members).finish()
    }
}
