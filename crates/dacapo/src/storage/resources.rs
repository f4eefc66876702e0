//! The values that a world has one of. Each is a column of at most one row.
#![allow(unsafe_code)]

#[cfg(feature = "serde")]
use std::any::Any;

use super::{ByType, Dense, Losses, Stamps};
#[cfg(feature = "serde")]
use super::{Field, Rows};
use crate::component::{Info, Resource};
use crate::entity::Entity;

pub struct Resources(pub(crate) ByType<Dense>);

impl Resources {
    pub(crate) fn new() -> Self {
        Self(ByType::new())
    }

    pub(crate) fn blank(&self) -> Self {
        Self(self.0.blank())
    }

    /// Where the value is, and the stamps to touch before writing it.
    #[inline(always)]
    pub(crate) fn find<T: Resource>(&self) -> Option<(*mut T, &Stamps)> {
        let column = &self.0.get(Info::of_resource::<T>())?.values;
        (column.len() > 0).then(|| (column.rows().as_ptr().cast(), column.stamps()))
    }

    #[inline(always)]
    pub(crate) fn get<T: Resource>(&self) -> Option<&T> {
        // SAFETY: the field of `T`'s info holds a `T`. Writers through a shared world are checked for conflicts.
        self.find().map(|(value, _)| unsafe { &*value })
    }

    #[inline]
    pub(crate) fn get_mut<T: Resource>(&mut self) -> Option<&mut T> {
        let (value, stamps) = self.find::<T>()?;
        stamps.touch_all();
        // SAFETY: as in `get`, and the borrow is exclusive.
        Some(unsafe { &mut *value })
    }

    #[cfg(feature = "serde")]
    pub(crate) fn get_any(&self, info: &Info) -> Option<&dyn Any> {
        self.0.get(info)?.values.get_any(0)
    }

    #[inline]
    pub(crate) fn get_or_default<T: Resource + Default>(&mut self) -> &mut T {
        if self.find::<T>().is_none() {
            self.insert(T::default());
        }
        self.get_mut().expect("just inserted")
    }

    /// Returns the value that it replaces.
    pub(crate) fn insert<T: Resource>(&mut self, value: T) -> Option<T> {
        let column = &mut self.0.get_or_add(Info::of_resource::<T>()).values;
        // SAFETY: the column is of `T`s, and the claimed row is written at once.
        unsafe {
            let (place, occupied) = column.claim(0, size_of::<T>());
            let old = occupied.then(|| place.cast::<T>().read());
            place.cast::<T>().write(value);
            old
        }
    }

    pub(crate) fn remove<T: Resource>(&mut self) -> Option<T> {
        let field = self.0.get_mut(Info::of_resource::<T>())?;
        (field.values.len() > 0).then(|| field.take(0))
    }

    /// The fields that hold a value, in no meaningful order.
    #[cfg(feature = "serde")]
    pub(crate) fn present(&self) -> impl Iterator<Item = &Field<Dense>> {
        self.0.fields.iter().filter(|field| field.values.rows().count() > 0)
    }

    /// Moves every resource that `doomed` picks to the losses.
    pub(crate) fn evict(&mut self, doomed: impl Fn(&Info) -> bool, losses: &mut Losses<'_>) {
        for field in self.0.fields.iter_mut().filter(|field| field.values.len() > 0 && doomed(field.info)) {
            field.evict(0, Entity::PLACEHOLDER, losses);
        }
    }
}
