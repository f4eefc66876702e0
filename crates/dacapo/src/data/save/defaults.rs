//! Resources that an older save gains when it is loaded.
//!
//! A save lacks such a resource either because it is older, or because the game had removed it. To load exactly in the
//! second case, a save lists those that were absent, as if the list were one more resource.

use crate::World;
use crate::data::registry::entry::Role;
use crate::data::registry::{DefaultResource, Registry};
use crate::store::{Losses, Values};

/// The name under which a save holds the list.
pub(super) const ABSENT: &str = "dacapo:absent";

impl Registry {
    /// The types are registered. Of several defaults for one type, the last holds.
    pub(crate) fn with_defaults<'a>(mut self, defaults: impl Iterator<Item = &'a DefaultResource>) -> Self {
        for default in defaults {
            self.defaults.retain(|known| known.info != default.info);
            self.defaults.push(default.clone());
        }
        self
    }

    /// Gives a world each default resource that it lacks.
    pub(crate) fn insert_defaults(&self, world: &mut World) {
        let mut values = Values::default();
        for DefaultResource { info, make } in self.lacking(world) {
            values.push_boxed(info, make(), true);
        }
        world.resources.insert_all(values, &mut Losses::new(&mut Values::default()));
    }

    fn lacking(&self, world: &World) -> impl Iterator<Item = &DefaultResource> {
        self.defaults.iter().filter(|default| world.resources.get_ref(default.info).is_none())
    }

    /// The names for a save's list, sorted.
    pub(super) fn absent_defaults(&self, world: &World) -> Vec<&str> {
        let entries = self.lacking(world).filter_map(|default| self.entry_of(default.info));
        let mut names: Vec<_> = entries.filter(|entry| entry.info.is_state()).map(|entry| &*entry.name).collect();
        names.sort_unstable();
        names
    }

    /// Adds to a save's resources each default that is neither among them nor listed as absent.
    pub(super) fn fill_in_defaults(&self, resources: &mut Values, absent: &[String]) {
        let absent: Vec<_> = absent.iter().filter_map(|name| Some(self.lookup(Role::Resource, name)?.info)).collect();
        for DefaultResource { info, make } in self.defaults.iter().filter(|default| default.info.is_state()) {
            if !absent.contains(info) && !resources.iter().any(|(tag, _)| tag.info == *info) {
                resources.push_boxed(info, make(), true);
            }
        }
    }
}
