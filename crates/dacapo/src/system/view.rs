//! Systems that show the world, and cannot change its state.

use std::any::type_name;
use std::fmt;

use super::context::Context;
use super::function::{LocalSystem, SystemOutput, blame, catching};
use crate::base::{Result, short_name};
use crate::world::World;

/// Systems that draw, play sounds and run menus, any number of times between ticks.
///
/// A view cannot change the state, so a windowed, a paused and a headless run share one checksum. Its systems
/// may write only `transient` and `derived` data and [`Cosmetic`](crate::Cosmetic) entities. They run in
/// order on the calling thread, may be `FnMut` and need not be `Send`.
///
/// Its read positions end with it, so keep a view that reads events or changes: a new one starts from the oldest.
///
/// ```
/// # use dacapo::prelude::*;
/// # #[derive(Component, Clone)] struct Position(f32);
/// let mut frames = 0;
/// let mut view = View::new().with(|dots: Query<&Position>| {
///     frames += 1;
///     dots.iter().for_each(|dot| println!("frame {frames}: a dot at {}", dot.0));
/// });
/// view.run(&mut World::new())?;
/// # Ok::<(), dacapo::Error>(())
/// ```
#[derive(Default)]
pub struct View<'a> {
    systems: Vec<ViewSystem<'a>>,
    /// How many of the systems have passed their checks.
    checked: usize,
}

struct ViewSystem<'a> {
    context: Context,
    run: Box<dyn FnMut(&mut World, &Context) -> Result + 'a>,
}

impl<'a> View<'a> {
    /// An empty view.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a system, to run after those added before.
    #[must_use]
    pub fn with<M, S: LocalSystem<M, Output: SystemOutput<Value = ()>> + 'a>(mut self, system: S) -> Self {
        self.add(system);
        self
    }

    /// Like [`with`](Self::with), in place.
    pub fn add<M, S: LocalSystem<M, Output: SystemOutput<Value = ()>> + 'a>(&mut self, mut system: S) -> &mut Self {
        let context = Context::new(short_name(type_name::<S>()), true, S::access());
        let run = Box::new(move |world: &mut World, context: &Context| system.run_local(world, context));
        self.systems.push(ViewSystem { context, run });
        self
    }

    /// Runs the systems once.
    ///
    /// # Errors
    /// A system that could change the state, or whose parameters conflict, is reported before any runs. If one
    /// fails or panics, the error names it and the rest do not run.
    pub fn run(&mut self, world: &mut World) -> Result {
        for system in &self.systems[self.checked..] {
            system.context.access.check_view().map_err(|error| error.in_system(&system.context.name, " "))?;
        }
        self.checked = self.systems.len();
        self.systems.iter_mut().try_for_each(|ViewSystem { context, run }| {
            catching(world, |world| run(world, context)).map_err(|error| blame(error, &context.name))
        })
    }
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.systems.iter().map(|system| &system.context.name)).finish()
    }
}
