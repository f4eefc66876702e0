//! Components on their way into or out of a world.

use std::any::Any;

use crate::base::Entity;
use crate::component::{Component, Info};
#[cfg(feature = "serde")]
use crate::erased::AnyValue;
use crate::erased::{Owned, Ref, ValueQueue};

/// What is known about one of [`Values`].
#[derive(Clone, Copy)]
pub(crate) struct Tag {
    pub info: &'static Info,
    /// The entity that lost the value, if one did.
    pub owner: Entity,
    pub enabled: bool,
}

impl Tag {
    fn unowned(info: &'static Info, enabled: bool) -> Self {
        Self { info, owner: Entity::PLACEHOLDER, enabled }
    }
}

/// Owned components of any types: a bundle made at run time, or values that have just left the world.
///
/// Each method that adds a value panics unless it is of `info`'s type.
#[derive(Default)]
pub struct Values(ValueQueue<Tag>);

impl Values {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    fn push_tagged(&mut self, tag: Tag, value: Owned<'_>) {
        assert!(value.vtable().same_type(&tag.info.vtable), "a value is stored as another type");
        self.0.push(tag, value);
    }

    pub(crate) fn push_owned(&mut self, info: &'static Info, value: Owned<'_>, enabled: bool) {
        self.push_tagged(Tag::unowned(info, enabled), value);
    }

    pub(crate) fn push<T: Component>(&mut self, value: T, enabled: bool) {
        Owned::with(value, |value| self.push_owned(Info::of::<T>(), value, enabled));
    }

    #[cfg(feature = "serde")]
    pub(crate) fn push_boxed(&mut self, info: &'static Info, value: AnyValue, enabled: bool) {
        value.unbox(|value| self.push_owned(info, value, enabled));
    }

    pub(crate) fn push_clone(&mut self, info: &'static Info, value: Ref<'_>, enabled: bool) {
        self.0.push_clone(Tag::unowned(info, enabled), &info.vtable, value);
    }

    /// Takes out the oldest value.
    #[inline]
    pub(crate) fn pop(&mut self) -> Option<(Tag, Owned<'_>)> {
        self.0.pop()
    }

    #[inline]
    pub(crate) fn get(&self, at: usize) -> (Tag, &dyn Any) {
        let (tag, value) = self.0.get(at);
        (tag, value.as_any())
    }

    #[inline]
    pub(crate) fn get_ref(&self, at: usize) -> (Tag, Ref<'_>) {
        self.0.get(at)
    }

    pub(crate) fn get_mut(&mut self, at: usize) -> (Tag, &mut dyn Any) {
        let (tag, value) = self.0.get_mut(at);
        (tag, value.into_any())
    }

    pub(crate) fn get_ref_mut(&mut self, at: usize) -> (Tag, crate::erased::RefMut<'_>) {
        self.0.get_mut(at)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Tag, &dyn Any)> {
        (0..self.len()).map(|at| self.get(at))
    }

    /// The types of the values.
    #[inline]
    pub(crate) fn infos(&self) -> impl Iterator<Item = &'static Info> {
        (0..self.len()).map(|at| self.0.get(at).0.info)
    }

    /// A copy of the list, all of whose types must be clonable.
    #[cfg(feature = "serde")]
    pub(crate) fn duplicate(&self) -> Self {
        let mut copy = Self::default();
        (0..self.len())
            .map(|at| self.get_ref(at))
            .for_each(|(tag, value)| copy.push_clone(tag.info, value, tag.enabled));
        copy
    }

    /// Drops the values of these types.
    pub(crate) fn discard(&mut self, infos: &[&'static Info]) {
        if self.iter().any(|(tag, _)| infos.contains(&tag.info)) {
            let (mut all, mut discarded) = (std::mem::take(self), Self::default());
            while let Some((tag, value)) = all.pop() {
                if infos.contains(&tag.info) { &mut discarded } else { &mut *self }.0.push(tag, value);
            }
        }
    }

    /// Drops the values and keeps the memory.
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }
}

/// Where the values go that an entity loses, until the world is consistent enough to report and drop them.
pub(crate) struct Losses<'a>(&'a mut Values);

impl<'a> Losses<'a> {
    #[inline(always)]
    pub fn new(values: &'a mut Values) -> Self {
        Self(values)
    }

    #[inline(always)]
    pub(in crate::store) fn add(&mut self, info: &'static Info, owner: Entity, value: Owned<'_>) {
        self.0.push_tagged(Tag { info, owner, enabled: true }, value);
    }
}
