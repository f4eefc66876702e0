//! What an app builds.

use std::fmt;

use super::constraints::{List, resolve};
use super::order::sort;
use super::{App, Step};
use crate::base::Result;
use crate::event::DropOnceRead;
use crate::system::{Observer, Schedule};
use crate::world::World;

/// A game's rules, from [`App::build`]: a schedule, a registry, and what each of its worlds needs.
///
/// It holds no state, so one can serve many worlds. Printing it gives the order of everything that runs.
#[derive(Clone)]
pub struct Game {
    #[cfg(feature = "serde")]
    registry: crate::Registry,
    schedule: Schedule,
    observers: Vec<Observer>,
    rules: Vec<Step>,
    setups: Vec<Step>,
}

impl Game {
    pub(super) fn new(app: &App) -> Result<Self> {
        let constraints = resolve(&app.plugins)?;
        let sorted = |list| sort(&app.plugins, &constraints, list);
        let plugins: Vec<_> = sorted(List::Plugins)?.into_iter().map(|(plugin, _)| plugin).collect();

        let mut schedule = Schedule::new();
        for (plugin, at) in sorted(List::Systems)? {
            schedule.add(plugin.systems[at].clone());
        }
        schedule.systems()?;
        let observers = sorted(List::Observers)?.into_iter().map(|(plugin, at)| plugin.observers[at].clone());
        let observers: Vec<_> = observers.collect();
        observers.iter().try_for_each(Observer::check)?;

        Ok(Self {
            #[cfg(feature = "serde")]
            registry: app.registry.clone().with_defaults(plugins.iter().flat_map(|plugin| &plugin.defaults)),
            schedule,
            observers,
            rules: plugins.iter().flat_map(|plugin| &plugin.rules).cloned().collect(),
            setups: plugins.iter().flat_map(|plugin| &plugin.setups).cloned().collect(),
        })
    }

    /// Every plugin's systems, in order.
    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// Every plugin's types.
    #[cfg(feature = "serde")]
    pub fn registry(&self) -> &crate::Registry {
        &self.registry
    }

    /// A world at tick 0, with the plugins' hooks, observers, required components and default resources, on which
    /// their [`setup`](App::setup) steps have run. Saves and replays of this game are loaded into such a world.
    ///
    /// It keeps each type of event [until it is read](crate::Retention::until_read), unless a setup step says otherwise.
    pub fn new_world(&self) -> World {
        let mut world = World::new();
        self.install(&mut world);
        self.setups.iter().for_each(|setup| setup(&mut world));
        world
    }

    /// Makes a world one of this game's, and keeps its state: its hooks, observers and required components are
    /// replaced by the plugins', and it gains the default resources that it lacks. No setup step is run.
    ///
    /// It is for going on with a game after building the app again, as when a mod is reloaded, and for a
    /// replication client, which should start with no entities.
    pub fn install(&self, world: &mut World) {
        world.remove_rules();
        world.resources.insert(DropOnceRead);
        self.rules.iter().for_each(|install| install(world));
        self.observers.iter().for_each(|observer| world.install_observer(observer.erased.clone()));
        #[cfg(feature = "serde")]
        self.registry.insert_defaults(world);
    }
}

/// The schedule's plan, and then a line for each thing that is observed, with its observers in order.
impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.schedule.fmt(f)?;
        let mut topics = std::collections::BTreeMap::<_, Vec<&str>>::new();
        for Observer { erased, .. } in &self.observers {
            topics.entry(erased.topic()).or_default().push(&erased.name);
        }
        topics.iter().try_for_each(|(topic, names)| writeln!(f, "on {topic}: {}", names.join(", ")))
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Game").field("schedule", &self.schedule).finish_non_exhaustive()
    }
}
