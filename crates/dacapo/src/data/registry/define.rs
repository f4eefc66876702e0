//! Registering types at run time: those that schemas define, and the fields of Rust's.

use std::any::type_name;
use std::sync::Arc;

use serde::{Serialize, de::DeserializeOwned};

use super::entry::{Entry, KeptOps, Role, ShownFields};
use super::events::EventOps;
use super::{OWN, REMOVED, Registry, is_reserved, next_edition};
use crate::component::{Component, Info, Resource};
use crate::data::error::{DataError, Result, quote};
use crate::data::schema::{Definition, Fields, Part, Schema, inside, occupy, structure_of};
use crate::erased::{AnyValue, Projection, VTable};
use crate::event::{Channel, Event};

impl Registry {
    /// Defines a component, a resource or an event, and registers it under the schema's name.
    ///
    /// Schemas of one name, role, type and storage define the same type, in any registry. So a world goes on unchanged
    /// when its mod is loaded again, and defining a schema twice only replaces its default and its upgrades.
    ///
    /// # Errors
    /// If the name is reserved or belongs to another type, the schema is past a limit, or its default does not fit it.
    /// Nothing changes then.
    pub fn define(&mut self, schema: &Schema) -> Result<&mut Self, DataError> {
        self.define_entry(schema).map_err(|error| schema.blame(error))?;
        Ok(self)
    }

    fn define_entry(&mut self, schema: &Schema) -> Result<()> {
        let (name, role) = (schema.name(), schema.role());
        let (definition, default) = schema.define()?;
        self.check_free(role, name, definition.info)?;
        let mut entry = schema_entry(name, role, definition);
        entry.default = Some(Arc::new(move || AnyValue::clone_of(default.get())));
        entry.upgrades = schema.upgrades.iter().cloned().map(Some).collect();
        entry.kept = definition.removed.is_some().then_some(KEPT);
        if let Some(removed) = &definition.removed {
            self.add(schema_entry(&format!("{REMOVED}{name}"), Role::Event, removed));
        }
        match self.names[role as usize].get(name) {
            Some(&at) => (self.entries[at], self.edition) = (entry, next_edition()),
            None => _ = self.add(entry),
        }
        Ok(())
    }

    /// Like [`component`](Self::component), for a name that comes from a file or a user.
    ///
    /// # Errors
    /// Where that would panic, as for the next two. Nothing changes then.
    pub fn try_component<T: Component + Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
    ) -> Result<&mut Self, DataError> {
        self.check_free(Role::Component, name, Info::of::<T>()).map(|()| self.component::<T>(name))
    }

    /// Like [`resource`](Self::resource).
    pub fn try_resource<T: Resource + Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
    ) -> Result<&mut Self, DataError> {
        self.check_free(Role::Resource, name, Info::of_resource::<T>()).map(|()| self.resource::<T>(name))
    }

    /// Like [`event`](Self::event).
    pub fn try_event<E: Event + Serialize + DeserializeOwned>(&mut self, name: &str) -> Result<&mut Self, DataError> {
        self.check_free(Role::Event, name, Info::of_resource::<Channel<E>>()).map(|()| self.event::<E>(name))
    }

    /// Checks that a type can be registered under a name.
    fn check_free(&self, role: Role, name: &str, info: &Info) -> Result<()> {
        let message = match (self.lookup(role, name), self.entry_of(info)) {
            _ if is_reserved(name) => format!("a name is not empty, and starts with neither `{OWN}` nor `{REMOVED}`"),
            (_, Some(known)) if *known.name != *name => {
                format!("{info} is already registered as {}", quote(&known.name))
            }
            (Some(holder), _) if holder.info != info => format!("another {} already has this name", role.noun()),
            (None, _) if role == Role::Component && self.is_migrated(name) => {
                "it must be registered before its migrations".into()
            }
            _ => return Ok(()),
        };
        Err(DataError::invalid(message).in_type(name))
    }

    /// Lets [field handles](crate::dynamic::Field), and so scripts, reach the fields of a registered Rust type.
    ///
    /// # Panics
    /// If `T` is not registered.
    #[track_caller]
    pub fn show_fields<T: Fields>(&mut self) -> &mut Self {
        for at in self.places_of(VTable::is::<T>, type_name::<T>()) {
            let entry = &mut self.entries[at];
            let vtable = if entry.role == Role::Event { entry.codec.value_type() } else { &entry.info.vtable };
            let root = Part { projection: Projection::identity(vtable), structure: structure_of::<T>() };
            entry.fields = Some(ShownFields { root, blank: || T::__blank().map(AnyValue::new) });
        }
        self
    }
}

fn schema_entry(name: &str, role: Role, definition: &'static Definition) -> Entry {
    let mut root = definition.codec.0;
    if role != Role::Event {
        // Starting from the vtable that columns hold makes the check of a value's type one comparison.
        root.projection = Projection::identity(&definition.info.vtable).then(&root.projection);
    }
    Entry {
        fields: Some(ShownFields { root, blank: || None }),
        events: (role == Role::Event).then(EventOps::boxed),
        ..Entry::new(name, role, definition.info, definition.codec)
    }
}

/// A schema's kept copy is an option as a schema lays it out.
const KEPT: KeptOps = KeptOps {
    get: |_, kept| inside(kept),
    wrap: |entry, mut values, present, kept| {
        let (vtable, mut next) = (&entry.info.companions.expect("the type is tracked")[0].vtable, 0);
        for present in present {
            let mut copy = AnyValue::blank(vtable);
            if present && next < values.len() {
                occupy(copy.get_mut()).swap(values.get_mut(next));
                next += 1;
            }
            copy.unbox(|copy| kept.push(copy));
        }
    },
};
