//! The part of an app that fills its registry.

use std::sync::Arc;

use serde::{Serialize, de::DeserializeOwned};

use super::App;
use crate::component::Info;
use crate::data::{DataError, DefaultResource, Role};
use crate::dynamic::{Fields, Schema};
use crate::world::assert_unmanaged;
use crate::{Component, Event, Registry, Resource};

/// Names for types. They take no prefix, so a type can move to another plugin and old files still open. These
/// calls panic where the [`Registry`]'s do.
impl App {
    /// Names a component or a relation; see [`Registry::component`].
    #[track_caller]
    pub fn component<T: Component + Serialize + DeserializeOwned>(&mut self, name: &str) -> &mut Self {
        self.registry.component::<T>(name);
        self
    }

    /// Names an event; see [`Registry::event`].
    #[track_caller]
    pub fn event<E: Event + Serialize + DeserializeOwned>(&mut self, name: &str) -> &mut Self {
        self.registry.event::<E>(name);
        self
    }

    /// Names a resource that worlds start without; see [`Registry::resource`].
    #[track_caller]
    pub fn resource<T: Resource + Serialize + DeserializeOwned>(&mut self, name: &str) -> &mut Self {
        self.registry.resource::<T>(name);
        self
    }

    /// [`resource_or_else`](Self::resource_or_else) with the type's `Default`.
    #[track_caller]
    pub fn resource_or_default<T>(&mut self, name: &str) -> &mut Self
    where
        T: Resource + Default + Serialize + DeserializeOwned,
    {
        self.resource_or_else(name, T::default)
    }

    /// Names a resource, and gives it a starting value. A new world has that, and so does one that has loaded a
    /// save from before the resource was declared. One that the game itself has removed stays absent.
    ///
    /// If several plugins give one resource a value, that of the last in their order holds.
    #[track_caller]
    pub fn resource_or_else<T>(&mut self, name: &str, make: impl Fn() -> T + Send + Sync + 'static) -> &mut Self
    where
        T: Resource + Serialize + DeserializeOwned,
    {
        const { assert_unmanaged::<T>() };
        let default = DefaultResource {
            info: Info::of_resource::<T>(),
            make: Arc::new(move || crate::erased::AnyValue::new(make())),
        };
        self.resource::<T>(name).contents().defaults.push(default);
        self
    }

    /// Defines a type from a schema; see [`Registry::define`]. A resource gets its default as its starting value, as
    /// with [`resource_or_else`](Self::resource_or_else).
    ///
    /// # Errors
    /// Where the registry's call fails.
    pub fn define(&mut self, schema: &Schema) -> Result<&mut Self, DataError> {
        let entry = self.registry.define(schema)?.entry(schema.role(), schema.name())?;
        if let (Role::Resource, Some(make)) = (entry.role, entry.default.clone()) {
            let info = entry.info;
            self.contents().defaults.push(DefaultResource { info, make });
        }
        Ok(self)
    }

    /// Lets scripts and other run-time code reach a registered type's fields; see [`Registry::show_fields`].
    #[track_caller]
    pub fn show_fields<T: Fields>(&mut self) -> &mut Self {
        self.registry.show_fields::<T>();
        self
    }

    /// The registry, for what has no call here, such as [`state`](Registry::state) and [`upgrade`](Registry::upgrade).
    pub fn registry_mut(&mut self) -> &mut Registry {
        &mut self.registry
    }
}
