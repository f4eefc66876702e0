//! Game states, such as a menu, play and game over.

use std::any::type_name;
use std::fmt;

use super::builder::{Group, IntoSystem, System};
use super::params::{Res, ResMut};
use crate::base::{Entity, short_name};
use crate::component::{Component, Resource, Spec};
use crate::query::{EvenInactive, IncludeDisabled, Query};
use crate::world::Commands;

/// The resource that says which of the states `S` the game is in.
///
/// ```
/// # use dacapo::prelude::*;
/// #[derive(Clone, PartialEq)]
/// enum Screen { Menu, Playing }
///
/// fn show_menu(mut commands: Commands) {
///     commands.spawn((Name::new("title"), DespawnOnExit(Screen::Menu)));
/// }
///
/// fn start(mut screen: ResMut<State<Screen>>) {
///     screen.set(Screen::Playing);
/// }
///
/// let game = Schedule::new()
///     .with(Transitions::new().on_enter(Screen::Menu, show_menu))
///     .with(start.run_if(in_state(Screen::Menu)));
/// let mut world = World::new();
/// world.insert_resource(State::new(Screen::Menu));
///
/// game.run(&mut world, 0.0)?;
/// assert!(world.named("title").is_some());
/// game.run(&mut world, 0.0)?;
/// assert!(world.named("title").is_none());
/// # Ok::<(), dacapo::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct State<S> {
    pub(crate) current: S,
    pub(crate) next: Option<S>,
    /// Whether the enter systems of the first state have run.
    pub(crate) entered: bool,
}

impl<S: Clone + Send + Sync + 'static> Resource for State<S> {
    const SPEC: Spec<Self> = Spec::state().named("State");
}

impl<S> State<S> {
    /// Starts in `first`, whose enter systems run at the first [`Transitions`].
    pub fn new(first: S) -> Self {
        Self { current: first, next: None, entered: false }
    }

    /// The current state.
    pub fn get(&self) -> &S {
        &self.current
    }

    /// Asks for a change, which is made when the schedule next reaches its [`Transitions`]. The last request
    /// wins. Asking for the current state leaves it and enters it again, as a restart wants.
    pub fn set(&mut self, next: S) {
        self.next = Some(next);
    }
}

/// Marks an entity to be despawned, with its children, when the game leaves this state.
#[derive(Clone, Debug, PartialEq)]
pub struct DespawnOnExit<S>(pub S);

impl<S: Clone + Send + Sync + 'static> Component for DespawnOnExit<S> {
    const SPEC: Spec<Self> = Spec::state().named("DespawnOnExit").sparse();
}

/// A run condition that holds while the game is in this [`State`].
pub fn in_state<S: Clone + PartialEq + Send + Sync + 'static>(wanted: S) -> impl Fn(Res<State<S>>) -> bool + Clone {
    move |state| state.current == wanted
}

/// The place in a schedule where a [`State`] changes. The old state's exit systems run, its
/// [`DespawnOnExit`] entities go, and the new state's enter systems run.
#[must_use = "add it to a schedule"]
pub struct Transitions<S> {
    exits: Vec<(S, System)>,
    enters: Vec<(S, System)>,
}

impl<S> Transitions<S> {
    /// Transitions with no systems of their own.
    pub fn new() -> Self {
        Self { exits: Vec::new(), enters: Vec::new() }
    }

    /// Adds a system that runs when the game enters `state`.
    pub fn on_enter<M>(mut self, state: S, system: impl IntoSystem<M>) -> Self {
        self.enters.push((state, system.into_system()));
        self
    }

    /// Adds a system that runs when the game leaves `state`, while its entities still exist.
    pub fn on_exit<M>(mut self, state: S, system: impl IntoSystem<M>) -> Self {
        self.exits.push((state, system.into_system()));
        self
    }
}

impl<S> Default for Transitions<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S> fmt::Debug for Transitions<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transitions").finish_non_exhaustive()
    }
}

impl<S: Clone + PartialEq + Send + Sync + 'static> IntoSystem<()> for Transitions<S> {
    fn into_system(self) -> System {
        let mut group = Group::new(&short_name(type_name::<Self>()));
        for (state, system) in self.exits {
            group = group.with(system.run_if(has_entered::<S>).run_if(in_state(state)));
        }
        group = group.with(change_state::<S>);
        for (state, system) in self.enters {
            group = group.with(system.run_if(in_state(state)));
        }
        group.run_if(change_is_due::<S>)
    }
}

fn has_entered<S: Clone + Send + Sync + 'static>(state: Res<State<S>>) -> bool {
    state.entered
}

fn change_is_due<S: Clone + Send + Sync + 'static>(state: Res<State<S>>) -> bool {
    state.next.is_some() || !state.entered
}

fn change_state<S: Clone + PartialEq + Send + Sync + 'static>(
    mut state: ResMut<State<S>>,
    scoped: Query<(Entity, IncludeDisabled<&DespawnOnExit<S>>), EvenInactive>,
    mut commands: Commands,
) {
    if let Some(next) = state.next.take() {
        scoped.iter().filter(|(_, scope)| scope.0 == state.current).for_each(|(entity, _)| commands.despawn(entity));
        state.current = next;
    }
    state.entered = true;
}
