//! The world's resources and events.

use super::World;
use crate::base::{Error, ErrorKind, or_panic};
use crate::component::{Info, Resource};
use crate::event::{self, Channel, Event, Retention};

/// Stops the build of a change to a resource that only the library may change.
pub(crate) const fn assert_unmanaged<T: Resource>() {
    assert!(!T::SPEC.traits.managed, "`Time` is changed only by running a schedule");
}

#[cold]
pub(crate) fn missing_resource(info: &Info) -> Error {
    Error::new(ErrorKind::MissingResource, format!("the world has no resource {info}"))
        .help(format_args!("insert one first, or take `Option<Res<{info}>>`"))
}

impl World {
    /// Adds a resource, and returns the one that it replaces.
    pub fn insert_resource<T: Resource>(&mut self, value: T) -> Option<T> {
        const { assert_unmanaged::<T>() };
        self.resources.insert(value)
    }

    /// Takes a resource out of the world.
    pub fn remove_resource<T: Resource>(&mut self) -> Option<T> {
        const { assert_unmanaged::<T>() };
        self.resources.remove()
    }

    /// A resource, if the world has it.
    #[inline]
    pub fn get_resource<T: Resource>(&self) -> Option<&T> {
        self.resources.get()
    }

    /// A resource for writing, if the world has it.
    #[inline]
    pub fn get_resource_mut<T: Resource>(&mut self) -> Option<&mut T> {
        const { assert_unmanaged::<T>() };
        self.resources.get_mut()
    }

    /// A resource.
    ///
    /// # Panics
    /// If the world lacks it, with a message that names it.
    #[inline]
    #[track_caller]
    pub fn resource<T: Resource>(&self) -> &T {
        or_panic(self.get_resource().ok_or_else(|| missing_resource(Info::of_resource::<T>())))
    }

    /// A resource, for writing.
    ///
    /// # Panics
    /// If the world lacks it, with a message that names it.
    #[inline]
    #[track_caller]
    pub fn resource_mut<T: Resource>(&mut self) -> &mut T {
        or_panic(self.get_resource_mut().ok_or_else(|| missing_resource(Info::of_resource::<T>())))
    }

    /// Sends an event. Between ticks, it counts as the next tick's.
    pub fn send<E: Event>(&mut self, event: E) {
        event::send(&mut self.resources, event);
    }

    /// The events of a type that are still kept, oldest first, each with its tick. No reader moves.
    pub fn events<E: Event>(&self) -> impl Iterator<Item = (u64, &E)> {
        let runs = self.resources.get::<Channel<E>>().into_iter().flat_map(|channel| channel.runs_from(0));
        runs.flat_map(|(chunk, events)| events.iter().map(|event| (chunk.tick, event)))
    }

    /// Sets how long events of a type are kept. The setting is state.
    ///
    /// ```
    /// # use dacapo::{Retention, prelude::*};
    /// # #[derive(Event, Clone)] struct Hit;
    /// World::new().set_retention::<Hit>(Retention::default().with_seconds(1.0).with_count(1000));
    /// ```
    pub fn set_retention<E: Event>(&mut self, retention: Retention) {
        let channel = self.resources.get_or_default::<Channel<E>>();
        channel.retention = retention;
        channel.trim();
    }
}
