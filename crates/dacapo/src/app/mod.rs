//! Putting a game together from plugins.

mod constraints;
mod game;
#[cfg(feature = "serde")]
mod names;
mod order;

use std::collections::BTreeMap;
use std::fmt;
use std::mem;
use std::sync::Arc;

pub use constraints::Order;
pub use game::Game;

use crate::base::{Error, ErrorKind, Result};
use crate::component::Component;
use crate::system::{IntoObserver, IntoSystem, Observer, System};
use crate::world::{Hook, Requirement, World};
use constraints::{Constraint, List, Subject};

/// One part of a game: a function that takes `&mut App`, or a type that holds settings.
///
/// ```
/// use dacapo::{App, Plugin, prelude::*};
///
/// struct Weather { storm_every: u64 }
///
/// impl Plugin for Weather {
///     fn build(self, app: &mut App) {
///         app.system(storm.run_if(move |time: Res<Time>| time.tick() % self.storm_every == 0));
///     }
/// }
/// # fn storm() {}
///
/// let game = App::new().plugin("weather", Weather { storm_every: 600 }).build()?;
/// # Ok::<(), dacapo::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a plugin",
    note = "a plugin is a function that takes `&mut App`, or a type that implements `Plugin`",
    note = "a closure must name its parameter's type: `|app: &mut App| {{ .. }}`"
)]
pub trait Plugin {
    /// Adds the plugin's types, resources, hooks, observers and systems.
    fn build(self, app: &mut App);
}

impl<F: FnOnce(&mut App)> Plugin for F {
    fn build(self, app: &mut App) {
        self(app);
    }
}

/// Something that is done to each new world.
type Step = Arc<dyn Fn(&mut World) + Send + Sync>;

/// All that one plugin has added, each list in written order.
#[derive(Clone, Default)]
struct Contents {
    systems: Vec<System>,
    observers: Vec<Observer>,
    constraints: Vec<Constraint>,
    /// Hooks and required components.
    rules: Vec<Step>,
    #[cfg(feature = "serde")]
    defaults: Vec<crate::data::DefaultResource>,
    setups: Vec<Step>,
}

/// A builder that puts plugins together into a [`Game`]: a schedule, a registry, and a way to make worlds.
///
/// The result does not depend on the order in which the plugins were added. Each plugin's systems run as written,
/// an [`Order`] places them among other plugins', and where that leaves a choice the plugin whose name sorts
/// first goes first. What is added outside any plugin counts as a plugin with an empty name.
///
/// ```
/// use dacapo::{App, prelude::*};
/// # fn damage() {} fn bury() {} fn drop_loot() {}
///
/// fn combat(app: &mut App) {
///     app.system(damage);
///     app.system(bury);
/// }
///
/// fn loot(app: &mut App) {
///     app.system(drop_loot).after("combat/damage").before("combat/bury");
/// }
///
/// let game = App::new().plugin("loot", loot).plugin("combat", combat).build()?;
/// assert_eq!(game.to_string(), "1. combat/damage | loot/drop_loot | combat/bury\n");
///
/// let mut world = game.new_world();
/// game.schedule().run(&mut world, 1.0 / 60.0)?;
/// # Ok::<(), dacapo::Error>(())
/// ```
#[derive(Clone)]
pub struct App {
    #[cfg(feature = "serde")]
    registry: crate::Registry,
    plugins: BTreeMap<String, Contents>,
    /// The name of the plugin that is being added.
    current: String,
    /// The names that `plugin` refused, for `build` to report.
    refused: Vec<String>,
}

impl App {
    /// An app with no plugins.
    pub fn new() -> Self {
        Self {
            #[cfg(feature = "serde")]
            registry: crate::Registry::new(),
            plugins: BTreeMap::from([(String::new(), Contents::default())]),
            current: String::new(),
            refused: Vec::new(),
        }
    }

    /// Adds a plugin. The names of its systems, groups and observers start with `name` and a slash, and saves
    /// keep read positions under those, so choose a name that will last. A plugin may add other plugins.
    ///
    /// A name that is empty, holds a slash or is taken makes [`build`](Self::build) fail.
    pub fn plugin(&mut self, name: &str, plugin: impl Plugin) -> &mut Self {
        if name.contains('/') || self.plugins.contains_key(name) {
            self.refused.push(name.into());
            return self;
        }
        self.plugins.insert(name.into(), Contents::default());
        let outer = mem::replace(&mut self.current, name.into());
        plugin.build(self);
        self.current = outer;
        self
    }

    /// Adds a system or a [`Group`](crate::Group), to run after those that this plugin added before.
    pub fn system<M>(&mut self, system: impl IntoSystem<M>) -> Order<'_> {
        let system = system.into_system().prefixed(&self.prefix());
        let contents = self.contents();
        contents.systems.push(system);
        Order::new(&mut contents.constraints, Subject::Own(List::Systems, contents.systems.len() - 1))
    }

    /// Adds an [`Observer`], to run after those of the same thing that this plugin added before.
    pub fn observe<M>(&mut self, observer: impl IntoObserver<M>) -> Order<'_> {
        let observer = Observer::new(observer);
        let name = format!("{}{}", self.prefix(), observer.erased.name);
        let contents = self.contents();
        contents.observers.push(observer.named(&name));
        Order::new(&mut contents.constraints, Subject::Own(List::Observers, contents.observers.len() - 1))
    }

    /// Makes each spawn or insert of a `T` also add an `R`, in each world; see [`World::add_required`].
    pub fn add_required<T: Component, R: Component>(
        &mut self,
        make: impl Fn() -> R + Send + Sync + 'static,
    ) -> &mut Self {
        let requirement = Requirement::new::<T, R>(make);
        self.contents().rules.push(Arc::new(move |world| world.install_requirement(requirement.clone())));
        self
    }

    /// Places the whole of the plugin that is being added: `app.whole_plugin().after("physics")`.
    pub fn whole_plugin(&mut self) -> Order<'_> {
        self.order(&self.current.clone())
    }

    /// Places a system, a group, an observer or a plugin that was or will be added elsewhere. It is how a game
    /// orders two plugins that know nothing of each other.
    pub fn order(&mut self, name: &str) -> Order<'_> {
        Order::new(&mut self.contents().constraints, Subject::Named(name.into()))
    }

    /// Gives each world a hook; see [`World::on_add`].
    pub fn on_add<T: Component>(&mut self, hook: impl Fn(&T, &mut Hook<'_>) + Send + Sync + 'static) -> &mut Self {
        self.hook(World::on_add, hook)
    }

    /// Gives each world a hook; see [`World::on_remove`].
    pub fn on_remove<T: Component>(&mut self, hook: impl Fn(&T, &mut Hook<'_>) + Send + Sync + 'static) -> &mut Self {
        self.hook(World::on_remove, hook)
    }

    fn hook<T: Component>(
        &mut self,
        install: fn(&mut World, Box<dyn Fn(&T, &mut Hook<'_>) + Send + Sync>),
        hook: impl Fn(&T, &mut Hook<'_>) + Send + Sync + 'static,
    ) -> &mut Self {
        let hook = Arc::new(hook);
        self.contents().rules.push(Arc::new(move |world| {
            let hook = hook.clone();
            install(world, Box::new(move |value, context| hook(value, context)));
        }));
        self
    }

    /// Adds a step that is run on each new world, once it has every plugin's hooks, observers and default resources.
    /// It is the place for starting state, and for `transient` resources.
    pub fn setup(&mut self, setup: impl Fn(&mut World) + Send + Sync + 'static) -> &mut Self {
        self.contents().setups.push(Arc::new(setup));
        self
    }

    /// Sorts and checks all that was added. The app can be added to and built again.
    ///
    /// # Errors
    /// If a plugin's name was refused, an [`Order`] has an unknown name or closes a cycle, or a system or an
    /// observer could not run, as for [`Schedule::run`](crate::Schedule::run) and [`World::observe`].
    pub fn build(&self) -> Result<Game> {
        match self.refused.iter().min() {
            Some(name) if name.is_empty() || name.contains('/') => {
                let message = format!("{name:?} cannot be a plugin's name, which is not empty and has no slash");
                Err(Error::new(ErrorKind::BadName, message))
            }
            Some(name) => Err(Error::new(ErrorKind::BadName, format!("the plugin `{name}` is added twice"))
                .help("add it once; a plugin that needs it can say so with `app.whole_plugin().after(..)`")),
            None => Game::new(self),
        }
    }

    fn contents(&mut self) -> &mut Contents {
        self.plugins.get_mut(&self.current).expect("`plugin` made it")
    }

    /// What the names of the current plugin's systems start with.
    fn prefix(&self) -> String {
        if self.current.is_empty() { String::new() } else { format!("{}/", self.current) }
    }
}

impl Default for App {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for App {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("App").field("plugins", &Vec::from_iter(self.plugins.keys().skip(1))).finish_non_exhaustive()
    }
}
