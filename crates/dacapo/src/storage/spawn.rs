//! Spawning one entity of a common shape, by a route that was worked out the first time.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::slice;

use super::{Dense, Field, Part, Sink, Store};
use crate::component::{Component, Parts};
use crate::entity::Entity;

/// Pushes each part on to the next field of a route.
struct Pusher<'a> {
    fields: &'a mut [Field<Dense>],
    route: slice::Iter<'a, u32>,
}

impl Sink for Pusher<'_> {
    fn put(&mut self, _: Part) {
        unreachable!("a route's types are known");
    }

    #[inline(always)]
    unsafe fn put_value<T: Component>(&mut self, value: *const T, _enabled: bool) {
        // SAFETY: a route lists an existing field for each part of its shape, in the order in which they come, so
        // this field holds `T`s. The new row is filled at once with the value that the caller gives up.
        unsafe {
            let column = &mut self.fields.get_unchecked_mut(*self.route.next().unwrap_unchecked() as usize).values;
            column.claim(column.len(), size_of::<T>()).0.cast::<T>().copy_from_nonoverlapping(value, 1);
        }
    }
}

impl Store {
    /// Spawns an entity under an id that is held, or else under a new one.
    ///
    /// If the parts are not `SIMPLE`, or hold one type twice, nothing happens and they are given back.
    #[inline(always)]
    pub(crate) fn spawn_simple<P: Parts>(&mut self, held: Option<Entity>, parts: P) -> Result<Entity, P> {
        let shape = parts.shape();
        if !P::SIMPLE || !shape.plain {
            return Err(parts);
        }
        let entity = held.unwrap_or_else(|| self.entities.allocate());
        let (table, route, fields) = self.tables.route(shape);
        let parts = ManuallyDrop::new(parts);
        // SAFETY: the parts are not used again.
        unsafe { parts.give_from(true, &mut Pusher { fields, route: route.iter() }) };
        self.add_row(entity, table);
        Ok(entity)
    }
}
