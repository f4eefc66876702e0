//! The parameters for resources.

use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::column::Stamps;
use crate::component::Resource;

/// A resource, for reading. If the world lacks it the system fails, unless it takes an `Option<Res<T>>`.
pub struct Res<'w, T: Resource>(pub(super) &'w T);

/// A resource, for writing. It counts as changed only if it is written through.
pub struct ResMut<'w, T: Resource> {
    pub(super) value: &'w mut T,
    pub(super) stamps: &'w Stamps,
}

impl<T: Resource> Deref for Res<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0
    }
}

impl<T: Resource> Deref for ResMut<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T: Resource> DerefMut for ResMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.stamps.touch_all();
        self.value
    }
}

impl<T: Resource + fmt::Debug> fmt::Debug for Res<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: Resource + fmt::Debug> fmt::Debug for ResMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
