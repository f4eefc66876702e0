//! The observers that a world has, with their types erased, and when they run.
//!
//! `triggers` starts them for events and `lifecycle` for changes to components. `chain` runs one, and applies the
//! commands that they queue. `system::observer` makes them from functions.

mod chain;
mod lifecycle;
mod triggers;

use std::sync::Arc;

use super::World;
use crate::base::{Entity, Result};
use crate::component::Info;
use crate::erased::RefMut;
use crate::store::Watch;
use chain::Chain;

/// What an observer waits for: an event, or one of the changes in [`lifecycle`](crate::lifecycle).
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Occasion {
    /// The event is triggered. A run-time observer's value is the event, and later observers see a change to it.
    Trigger,
    /// See [`Add`](crate::lifecycle::Add).
    Add,
    /// See [`Replace`](crate::lifecycle::Replace). A run-time observer's value is the old component.
    Replace,
    /// See [`Remove`](crate::lifecycle::Remove).
    Remove,
    /// See [`Despawn`](crate::lifecycle::Despawn).
    Despawn,
    /// See [`Enable`](crate::lifecycle::Enable).
    Enable,
    /// See [`Disable`](crate::lifecycle::Disable).
    Disable,
}

/// What one run of an observer is about.
pub struct Firing<'a> {
    /// The event, or the old value of a component that was replaced, or else `()`.
    pub(crate) value: RefMut<'a>,
    /// The entity that it is at, and the one where it started.
    pub(crate) entities: Option<(Entity, Entity)>,
    pub(crate) stopped: bool,
}

impl<'a> Firing<'a> {
    #[inline]
    fn new(value: RefMut<'a>, entity: Option<Entity>) -> Self {
        Self { value, entities: entity.map(|entity| (entity, entity)), stopped: false }
    }
}

/// An observer, as the world sees it.
#[derive(Clone)]
pub(crate) struct AnyObserver {
    pub name: Arc<str>,
    pub occasion: Occasion,
    /// For a trigger, the type of the event's channel.
    pub info: &'static Info,
    /// Whether it takes `&mut World`, and so makes its changes at once.
    pub exclusive: bool,
    /// Turns a panic into an error.
    pub call: Arc<dyn Fn(&mut World, &mut Firing<'_>) -> Result + Send + Sync>,
}

impl AnyObserver {
    /// What it waits for, as written in its `On`.
    pub fn topic(&self) -> String {
        match self.info.name.strip_prefix("Channel<").filter(|_| self.occasion == Occasion::Trigger) {
            Some(event) => event[..event.len() - 1].into(),
            None => format!("{:?}<{}>", self.occasion, self.info),
        }
    }
}

/// An observer's place in the order of installation.
type ObserverId = u32;

/// Observers in the order of installation. It is shared, so that it can be read while they change the world.
type List = Arc<[(ObserverId, AnyObserver)]>;

/// The observers of one type of event.
#[derive(Clone, Default)]
struct Audience {
    list: Option<List>,
    /// A second handle, which a trigger takes and puts back. That costs less than counting references.
    spare: Option<List>,
}

/// Called with the observer whose turn has just ended, or `None` if it was a system's.
pub(crate) type Tracer = Box<dyn FnMut(Option<&str>, &mut World) + Send + Sync>;

/// A world's observers. They are code, and between two calls on the world nothing here holds state.
#[derive(Default)]
pub(crate) struct Observers {
    names: Vec<Arc<str>>,
    /// By the index of the event's channel type.
    of_events: Vec<Audience>,
    of_components: List,
    /// Whether any runs before a removal or a despawn, and whether any waits for an enable or a disable.
    any_before: bool,
    any_toggle: bool,
    chain: Chain,
    /// For tools that ask who made a change. An observer's turn is its run, and later the applying of its commands.
    pub tracer: Option<Tracer>,
}

impl Observers {
    #[inline(always)]
    pub fn any(&self) -> bool {
        !self.names.is_empty()
    }

    pub fn fork(&self) -> Self {
        let (names, of_events, of_components) =
            (self.names.clone(), self.of_events.clone(), self.of_components.clone());
        Self { names, of_events, of_components, chain: Chain::default(), tracer: None, ..*self }
    }

    /// Removes every observer. A chain that is under way goes on.
    pub fn clear(&mut self) {
        (self.of_events, self.of_components) = Default::default();
        if !self.chain.is_open() {
            self.names.clear();
        }
    }
}

impl World {
    /// Adds an observer, to run after those added before.
    pub(crate) fn install_observer(&mut self, observer: AnyObserver) {
        let (observers, occasion, info) = (&mut self.observers, observer.occasion, observer.info);
        let id = observers.names.len() as ObserverId;
        observers.names.push(observer.name.clone());
        let extended = |list: &[_]| list.iter().cloned().chain([(id, observer)]).collect::<List>();
        let watch = match occasion {
            Occasion::Trigger => {
                let at = info.id.index();
                observers.of_events.resize_with(observers.of_events.len().max(at + 1), Audience::default);
                let list = Some(extended(observers.of_events[at].list.as_deref().unwrap_or_default()));
                observers.of_events[at] = Audience { spare: list.clone(), list };
                return;
            }
            // The old value, among the losses, is what tells a replacement from an addition.
            Occasion::Add | Occasion::Replace => Watch::GAIN | Watch::LOSS | Watch::OBSERVED_GAIN,
            Occasion::Remove | Occasion::Despawn => Watch::LOSS | Watch::OBSERVED_LOSS,
            Occasion::Enable | Occasion::Disable => Watch::OBSERVED_TOGGLE,
        };
        observers.of_components = extended(&observers.of_components);
        observers.any_before |= watch.has(Watch::OBSERVED_LOSS);
        observers.any_toggle |= watch.has(Watch::OBSERVED_TOGGLE);
        self.state.watch(info, watch);
    }
}
