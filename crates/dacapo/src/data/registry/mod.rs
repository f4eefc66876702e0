//! Stable names for types.

pub(super) mod by_name;
mod define;
pub(crate) mod entry;
pub(super) mod events;
mod migration;
mod round_trip;
mod signature;

use std::any::type_name;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::column::Rows;
use crate::component::Info;
use crate::data::codec::RustType;
use crate::data::codec::hash::hash_of;
use crate::data::error::{DataError, DataErrorKind, Result, quote};
use crate::erased::{AnyValue, RefMut, VTable};
use crate::event::{ChangeClock, Channel};
use crate::system::Switches;
use crate::{
    ChildOf, Component, ComponentInfo, DespawnOnExit, Event, Name, Paused, Removed, Resource, State, Time, World,
};
use entry::{Entry, KeptOps, Role};
use events::EventOps;

/// Starts the names of the library's internal resources, such as its clock.
const OWN: &str = "dacapo:";
/// Starts the name of a tracked component's `Removed` events.
pub(crate) const REMOVED: &str = "removed:";
/// Starts the names of a tracked resource's companions.
pub(crate) const TRACKED: &str = "dacapo:tracked:";

/// A stable name for each type, for everything that leaves the process.
///
/// Files and checksums depend on these names, and never on Rust's names or on the order of registering.
/// Components, resources and events each have names of their own. [`Name`] (`name`), [`ChildOf`] (`child_of`)
/// and [`Paused`] (`paused`) are there from the start.
///
/// ```
/// use dacapo::{data::json, prelude::*};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Component, Clone, Default, Serialize, Deserialize)]
/// struct Position { x: f32, y: f32 }
///
/// let mut registry = Registry::new();
/// registry.component::<Position>("position");
///
/// let mut world = World::new();
/// let ship = world.spawn(Position { x: 1.0, y: 2.0 });
/// registry.patch(&mut world, ship, "position", &json!({ "y": 5 }))?;
/// assert_eq!(registry.get(&world, ship, "position")?, json!({ "x": 1.0, "y": 5.0 }));
/// # Ok::<(), dacapo::Error>(())
/// ```
///
/// # Panics
/// Registering panics if the name is empty, starts with `dacapo:` or `removed:`, or belongs to another type,
/// or if the type has another name. Registering a type again under the same name does nothing.
/// [`try_component`](Self::try_component) and its like return an error instead.
#[derive(Clone)]
pub struct Registry {
    /// A new number for each set of entries, by which a cached checksum tells that it was made with this one.
    pub(crate) edition: u64,
    entries: Vec<Entry>,
    /// For each role, the entry of each present or former name.
    names: [BTreeMap<Arc<str>, usize>; 3],
    /// The entry of each type, by its `Info`'s id.
    places: Vec<Option<usize>>,
    dropped: BTreeSet<Arc<str>>,
    dropped_mods: BTreeSet<Arc<str>>,
    migrations: Vec<migration::Migration>,
    /// The resources that an app gave a starting value.
    pub(in crate::data) defaults: Vec<DefaultResource>,
}

/// A resource's starting value.
#[derive(Clone)]
pub(crate) struct DefaultResource {
    pub info: &'static Info,
    pub make: Arc<dyn Fn() -> AnyValue + Send + Sync>,
}

impl Registry {
    /// A registry of the library's own types.
    pub fn new() -> Self {
        let mut registry = Self {
            edition: 0,
            entries: Vec::new(),
            names: Default::default(),
            places: Vec::new(),
            dropped: BTreeSet::new(),
            dropped_mods: BTreeSet::new(),
            migrations: Vec::new(),
            defaults: Vec::new(),
        };
        registry.component::<Name>("name").component::<ChildOf>("child_of").resource::<Paused>("paused");
        registry.add(resource_entry::<Time>("dacapo:time"));
        registry.add(resource_entry::<ChangeClock>("dacapo:changes"));
        registry.add(resource_entry::<Switches>("dacapo:switches"));
        registry
    }

    /// Names a component or a relation. One that is not state can be reached by name too, but is never saved.
    ///
    /// If the type implements `Default`, that supplies the fields which JSON or an older save leaves out. On
    /// a generic type the derive cannot see it: use [`default_value`](Self::default_value).
    #[track_caller]
    pub fn component<T: Component + Serialize + DeserializeOwned>(&mut self, name: &str) -> &mut Self {
        let mut entry = Entry::new(checked(name), Role::Component, Info::of::<T>(), RustType::<T>::ONLY);
        entry.default = T::SPEC.default.map(erase_default);
        if const { T::SPEC.traits.tracking.is_some() } {
            entry.kept = Some(KeptOps::of::<T>());
            self.add(event_entry::<Removed<T>>(&format!("{REMOVED}{name}")));
        }
        self.add(entry)
    }

    /// Names a resource, on the terms of [`component`](Self::component).
    #[track_caller]
    pub fn resource<T: Resource + Serialize + DeserializeOwned>(&mut self, name: &str) -> &mut Self {
        let entry = resource_entry::<T>(checked(name));
        if let Some([copy, mark]) = entry.info.companions {
            // The copy is a `T` too, so it gets `T`'s upgrades.
            self.add(Entry { name: format!("{TRACKED}copy:{name}").into(), info: copy, ..entry.clone() });
            self.add(Entry::new(&format!("{TRACKED}changed:{name}"), Role::Resource, mark, RustType::<u64>::ONLY));
        }
        self.add(entry)
    }

    /// Names an event. Events that are still kept are state, and so is how far each system has read.
    #[track_caller]
    pub fn event<E: Event + Serialize + DeserializeOwned>(&mut self, name: &str) -> &mut Self {
        self.add(event_entry::<E>(checked(name)))
    }

    /// Names the resource [`State<S>`], and the component [`DespawnOnExit<S>`] as `despawn_on_exit_` and the name.
    #[track_caller]
    pub fn state<S: Clone + Serialize + DeserializeOwned + Send + Sync + 'static>(&mut self, name: &str) -> &mut Self {
        self.resource::<State<S>>(name).component::<DespawnOnExit<S>>(&format!("despawn_on_exit_{name}"))
    }

    /// Sets the value that supplies the fields which JSON or an older save leaves out.
    ///
    /// # Panics
    /// If `T` is not registered, as do the other calls that take a type.
    #[track_caller]
    pub fn default_value<T: Send + Sync + 'static>(&mut self, make: fn() -> T) -> &mut Self {
        for at in self.places_of(VTable::is::<T>, type_name::<T>()) {
            self.entries[at].default = Some(erase_default(make));
            self.entries[at].proven = Arc::default();
        }
        self
    }

    /// Sets a function to run on each `T` that is read from a save, a scene or JSON, before it enters the world.
    /// It is the place to fill in a `#[serde(skip)]` field.
    #[track_caller]
    pub fn after_load<T: 'static>(&mut self, finish: impl Fn(&mut T) + Send + Sync + 'static) -> &mut Self {
        let finish = Arc::new(move |value: RefMut<'_>| finish(value.downcast_mut().expect("the entry's own type")));
        for at in self.places_of(VTable::is::<T>, type_name::<T>()) {
            self.entries[at].after_load = Some(finish.clone());
        }
        self
    }

    /// Raises `T`'s version from `from` to the next, and says how to change a value's JSON to match.
    ///
    /// A type starts at version 1. Files note each type's version, and an old value goes through each upgrade
    /// that it lacks, in order.
    ///
    /// # Panics
    /// If `from` is not the type's version so far.
    #[track_caller]
    pub fn upgrade<T: 'static>(
        &mut self,
        from: u32,
        upgrade: impl Fn(&mut Value) -> Result<(), Box<dyn std::error::Error + Send + Sync>> + Send + Sync + 'static,
    ) -> &mut Self {
        let upgrade = Arc::new(upgrade);
        for at in self.places_of(VTable::is::<T>, type_name::<T>()) {
            self.entries[at].add_upgrade(from, Some(upgrade.clone()));
        }
        self
    }

    /// Lets files call `T` by a name that it once had.
    #[track_caller]
    pub fn renamed_from<T: 'static>(&mut self, old: &str) -> &mut Self {
        for at in self.places_of(VTable::is::<T>, type_name::<T>()) {
            if self.entries[at].name.starts_with(TRACKED) {
                continue;
            }
            self.bind(checked(old), at);
            let companions = self.entries[at].info.companions.filter(|_| self.entries[at].role == Role::Resource);
            for (info, part) in companions.into_iter().flatten().zip(["copy", "changed"]) {
                let place = self.places[info.id.index()].expect("registered with its resource");
                self.bind(&format!("{TRACKED}{part}:{old}"), place);
            }
            if self.entries[at].kept.is_some() {
                let removed = self.names[Role::Event as usize][&*format!("{REMOVED}{}", self.entries[at].name)];
                self.bind(&format!("{REMOVED}{old}"), removed);
            }
        }
        self
    }

    /// Lets files hold a type of this name that the program no longer has. Its values are dropped on loading.
    /// Any other unknown type is an error.
    pub fn dropped(&mut self, name: &str) -> &mut Self {
        self.dropped.insert(name.into());
        self
    }

    /// The names of the components and relations, sorted.
    pub fn components(&self) -> impl Iterator<Item = &str> {
        self.listed(Role::Component)
    }

    /// The names of the resources, sorted.
    pub fn resources(&self) -> impl Iterator<Item = &str> {
        self.listed(Role::Resource)
    }

    /// The names of the events, sorted. A tracked component `health` brings `removed:health`.
    pub fn events(&self) -> impl Iterator<Item = &str> {
        self.listed(Role::Event)
    }

    /// The registered name of one of an entity's components.
    pub fn name_of(&self, component: ComponentInfo) -> Option<&str> {
        self.entry_of(component.info).map(|entry| &*entry.name)
    }

    /// A hash of the names and versions of all registered state. Programs whose fingerprints differ cannot
    /// expect equal checksums.
    pub fn fingerprint(&self) -> u64 {
        let entries = [Role::Component, Role::Resource, Role::Event].into_iter().flat_map(|role| self.entries(role));
        let listing: Vec<_> = entries
            .filter(|entry| entry.info.is_state())
            .map(|entry| (entry.role as u8, &*entry.name, entry.version()))
            .collect();
        hash_of(&listing).expect("names and numbers can be hashed")
    }

    /// Checks that all of the state that `world` holds now is of registered types, as saves and checksums do.
    ///
    /// # Errors
    /// If it is not. The error lists the types.
    pub fn check(&self, world: &World) -> Result<(), DataError> {
        let dense = world.state.tables().columns.iter().map(|field| (field.info, field.values.rows().count()));
        let sparse = world.state.sparse().columns.iter().map(|field| (field.info, field.values.rows().count()));
        let components = dense.chain(sparse).filter(|(info, count)| *count > 0 && !info.hidden);
        let resources = world.resources.present().map(|field| (field.info, Role::Resource));
        let mut missing = BTreeSet::new();
        for (info, role) in components.map(|(info, _)| (info, Role::Component)).chain(resources) {
            if info.is_state() && self.entry_of(info).is_none() {
                let event = info.channel.and_then(|_| info.name.strip_prefix("Channel<")?.strip_suffix('>'));
                missing.insert(event.map_or((role, &*info.name), |event| (Role::Event, event)));
            }
        }
        let Some(&(role, name)) = missing.first() else { return Ok(()) };
        let list: Vec<_> = missing.iter().map(|(role, name)| format!("{} {name}", role.noun())).collect();
        let message = format!("the world holds state that is not registered: {}", list.join(", "));
        let help = format!("name each, as in `registry.{}::<{name}>(\"…\")`, or declare it `transient`", role.noun());
        Err(DataError::new(DataErrorKind::Unregistered, message).help(help))
    }

    /// Every entry of a role, sorted by name.
    pub(crate) fn entries(&self, role: Role) -> impl Iterator<Item = &Entry> {
        let named = self.names[role as usize].iter().map(|(name, &at)| (name, &self.entries[at]));
        named.filter(|(name, entry)| **name == entry.name).map(|(_, entry)| entry)
    }

    fn listed(&self, role: Role) -> impl Iterator<Item = &str> {
        self.entries(role).map(|entry| &*entry.name).filter(|name| !name.starts_with(OWN))
    }

    #[inline]
    pub(crate) fn entry_of(&self, info: &Info) -> Option<&Entry> {
        Some(&self.entries[(*self.places.get(info.id.index())?)?])
    }

    /// The entry of a present or former name, internal resources included.
    pub(crate) fn lookup(&self, role: Role, name: &str) -> Option<&Entry> {
        self.names[role as usize].get(name).map(|&at| &self.entries[at])
    }

    /// The entry of a present or former name that a user gave. The error suggests a near one.
    pub(crate) fn entry(&self, role: Role, name: &str) -> Result<&Entry> {
        self.lookup(role, name).filter(|_| !name.starts_with(OWN)).ok_or_else(|| {
            let message = format!("no {} is registered as {}", role.noun(), quote(name));
            DataError::new(DataErrorKind::UnknownType, message).suggest(name, &self.listed(role).collect::<Vec<_>>())
        })
    }

    /// Like [`entry`](Self::entry), for a name in a file: `None` if the user chose to drop it.
    pub(crate) fn entry_unless_dropped(&self, role: Role, name: &str) -> Result<Option<&Entry>> {
        self.entry(role, name).map(Some).or_else(|error| if self.is_dropped(name) { Ok(None) } else { Err(error) })
    }

    #[track_caller]
    fn add(&mut self, entry: Entry) -> &mut Self {
        if let Some(known) = self.entry_of(entry.info) {
            assert!(
                known.name == entry.name,
                "{} is registered as both `{}` and `{}`",
                entry.info,
                known.name,
                entry.name
            );
            return self;
        }
        let (id, name) = (entry.info.id.index(), entry.name.clone());
        self.entries.push(entry);
        self.bind(&name, self.entries.len() - 1);
        self.places.resize(self.places.len().max(id + 1), None);
        self.places[id] = Some(self.entries.len() - 1);
        self.edition = next_edition();
        self
    }

    #[track_caller]
    fn bind(&mut self, name: &str, at: usize) {
        let entry = &self.entries[at];
        let is_retired =
            entry.role == Role::Component && self.lookup(entry.role, name).is_none() && self.is_migrated(name);
        assert!(!is_retired, "`{name}` must be registered before its migrations");
        let holder = *self.names[entry.role as usize].entry(name.into()).or_insert(at);
        assert!(holder == at, "the name `{name}` is given to both {} and {}", self.entries[holder].info, entry.info);
    }

    /// The indices of a type's entries. It can be a component, a resource and an event at once.
    #[track_caller]
    fn places_of(&self, is_it: fn(&VTable) -> bool, name: &str) -> Vec<usize> {
        let places: Vec<_> = (0..self.entries.len()).filter(|&at| is_it(self.entries[at].codec.value_type())).collect();
        assert!(!places.is_empty(), "{name} is not registered yet");
        places
    }
}

fn next_edition() -> u64 {
    static EDITIONS: AtomicU64 = AtomicU64::new(1);
    EDITIONS.fetch_add(1, Ordering::Relaxed)
}

fn is_reserved(name: &str) -> bool {
    name.is_empty() || name.starts_with(OWN) || name.starts_with(REMOVED)
}

#[track_caller]
fn checked(name: &str) -> &str {
    assert!(
        !is_reserved(name),
        "{name:?} cannot be registered: a name is not empty, and starts with neither `{OWN}` nor `{REMOVED}`"
    );
    name
}

fn erase_default<T: Send + Sync + 'static>(make: fn() -> T) -> Arc<dyn Fn() -> AnyValue + Send + Sync> {
    Arc::new(move || AnyValue::new(make()))
}

fn resource_entry<T: Resource + Serialize + DeserializeOwned>(name: &str) -> Entry {
    let entry = Entry::new(name, Role::Resource, Info::of_resource::<T>(), RustType::<T>::ONLY);
    Entry { default: T::SPEC.default.map(erase_default), ..entry }
}

fn event_entry<E: Event + Serialize + DeserializeOwned>(name: &str) -> Entry {
    let entry = Entry::new(name, Role::Event, Info::of_resource::<Channel<E>>(), RustType::<E>::ONLY);
    Entry { events: Some(EventOps::of::<E>()), ..entry }
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Registry")
            .field("components", &self.components().collect::<Vec<_>>())
            .field("resources", &self.resources().collect::<Vec<_>>())
            .field("events", &self.events().collect::<Vec<_>>())
            .finish()
    }
}
