//! What the names of types mean in one mod's scripts.

use std::collections::BTreeMap;
use std::sync::Arc;

use dacapo::__private::nearest;
use dacapo::Registry;
use dacapo::data::DataError;
use dacapo::dynamic::{DynamicType, Field};

use super::{Outcome, fail};

/// A registered type, and the handle to its whole value.
pub struct Known {
    pub of: DynamicType,
    whole: Option<Field>,
}

impl Known {
    pub fn whole(&self) -> Outcome<&Field> {
        match &self.whole {
            Some(whole) => Ok(whole),
            None => fail(format_args!("the game does not show the fields of `{}` to mods", self.of.name())),
        }
    }
}

/// The types of one role, each by its registered name. The mod's own are there without their prefix too, and then hide a
/// type of the game's that has the same name.
pub struct Namespace {
    noun: &'static str,
    types: BTreeMap<String, Arc<Known>>,
}

impl Namespace {
    fn new<'a>(
        noun: &'static str,
        prefix: &str,
        names: impl Iterator<Item = &'a str>,
        find: impl Fn(&str) -> Result<DynamicType, DataError>,
    ) -> Self {
        let known = |of: DynamicType| (of.name().to_owned(), Arc::new(Known { whole: of.field("").ok(), of }));
        let mut types: BTreeMap<_, _> = names.filter_map(|name| find(name).ok()).map(known).collect();
        let own = types.iter().filter_map(|(name, known)| Some((name.strip_prefix(prefix)?.to_owned(), known.clone())));
        types.extend(Vec::from_iter(own));
        Self { noun, types }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Arc<Known>)> {
        self.types.iter().map(|(name, known)| (&**name, known))
    }

    pub fn find(&self, name: &str) -> Option<&Arc<Known>> {
        self.types.get(name)
    }

    pub fn get(&self, name: &str) -> Outcome<&Arc<Known>> {
        self.find(name).map_or_else(|| unknown(self.noun, name, self.types.keys().map(|name| &**name)), Ok)
    }
}

/// The error for a name that is not among those `known`.
pub fn unknown<'a, T>(noun: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Outcome<T> {
    let known: Vec<_> = known.collect();
    match nearest(name, &known) {
        Some(near) => fail(format_args!("there is no {noun} `{name}`; did you mean `{near}`?")),
        None if (1..=20).contains(&known.len()) => {
            fail(format_args!("there is no {noun} `{name}`; expected one of {}", known.join(", ")))
        }
        None => fail(format_args!("there is no {noun} `{name}`")),
    }
}

pub struct Names {
    pub components: Namespace,
    pub resources: Namespace,
    pub events: Namespace,
}

impl Names {
    pub fn new(mod_name: &str, registry: &Registry) -> Self {
        let prefix = format!("{mod_name}/");
        Self {
            components: Namespace::new("component", &prefix, registry.components(), |it| registry.component_type(it)),
            resources: Namespace::new("resource", &prefix, registry.resources(), |it| registry.resource_type(it)),
            events: Namespace::new("event", &prefix, registry.events(), |it| registry.event_type(it)),
        }
    }

    /// The component and the resource of a name, of which there is at least one.
    pub fn values(&self, name: &str) -> Outcome<Vec<&Arc<Known>>> {
        let spaces = [&self.components, &self.resources];
        match Vec::from_iter(spaces.iter().filter_map(|space| space.find(name))) {
            found if !found.is_empty() => Ok(found),
            _ if self.events.find(name).is_some() => {
                fail(format_args!("`{name}` is an event, so it belongs under `sends` or `events`"))
            }
            _ => unknown("component or resource", name, spaces.iter().flat_map(|space| space.iter().map(|it| it.0))),
        }
    }
}
