//! Components on their way into or out of a world.
#![allow(unsafe_code)]

use std::any::Any;
use std::borrow::Cow;
use std::mem::ManuallyDrop;
use std::ops::Deref;

use super::arena::{Arena, Label};
use crate::component::{Component, Info, Shape};
use crate::entity::Entity;

/// Owns one value, which a [`Sink`] moves away before it returns.
pub struct Part {
    pub(super) info: &'static Info,
    /// These two repeat `info`, as constants where the type is known.
    pub(super) size: usize,
    pub(super) sparse: bool,
    pub(super) enabled: bool,
    pub(super) value: *const u8,
}

/// Takes the parts of a bundle. It calls no user code.
pub trait Sink {
    fn put(&mut self, part: Part);

    /// # Safety
    /// `value` points to a `T` that the caller gives up.
    #[inline(always)]
    unsafe fn put_value<T: Component>(&mut self, value: *const T, enabled: bool) {
        let (info, sparse) = (Info::of::<T>(), const { T::SPEC.traits.sparse });
        self.put(Part { info, size: size_of::<T>(), sparse, enabled, value: value.cast() });
    }
}

/// Components for one entity, with static types or not.
///
/// # Safety
/// `peek` and `give` visit one value for each type of `shape`, in its order, and call no user code.
pub unsafe trait Supply {
    /// A reference, for a type's own shape.
    type Shape: Deref<Target = Shape>;

    fn shape(&self) -> Self::Shape;
    fn peek(&self, visit: &mut dyn FnMut(&'static Info, &dyn Any));
    fn give(self, enabled: bool, sink: &mut impl Sink);

    /// The `plain` of the supply's own shape, as a constant where it can be one.
    #[inline(always)]
    fn is_plain(shape: &Shape) -> bool {
        shape.plain
    }

    /// Likewise its `has_table_parts`.
    #[inline(always)]
    fn has_table_parts(shape: &Shape) -> bool {
        shape.has_table_parts
    }
}

/// What is known about one of [`Values`].
#[derive(Clone, Copy)]
pub(crate) struct Tag {
    pub info: &'static Info,
    /// The entity that lost the value, if one did.
    pub owner: Entity,
    pub enabled: bool,
}

impl Label for Tag {
    unsafe fn drop_value(&self, value: *mut u8) {
        // SAFETY: every value is pushed with the `Info` of its own type.
        unsafe { self.info.kind.drop(value, 1) }
    }
}

/// Owned components of any types: a bundle made at run time, or values that have just left the world.
#[derive(Default)]
pub struct Values(Arena<Tag>);

impl Values {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn push<T: Component>(&mut self, value: T, enabled: bool) {
        // SAFETY: the value is neither dropped nor used again.
        unsafe { self.put_value::<T>(&*ManuallyDrop::new(value), enabled) }
    }

    /// Adds a clone of `value`, which must be of `info`'s type.
    pub(crate) fn push_clone(&mut self, info: &'static Info, value: &dyn Any, enabled: bool) {
        assert!(info.kind.holds(value));
        let room = self.0.room(info.kind.layout());
        // SAFETY: the type was checked and `room` fits it. It is committed only if the clone returns.
        unsafe {
            info.kind.clone((&raw const *value).cast(), 1, room, 1);
            self.0.commit(Tag { info, owner: Entity::PLACEHOLDER, enabled }, info.kind.size());
        }
    }

    /// Room for a value that `owner` is losing.
    ///
    /// # Safety
    /// The caller moves a value of `info`'s type there before anything else uses this list.
    #[inline]
    pub(super) unsafe fn receive(&mut self, info: &'static Info, owner: Entity) -> *mut u8 {
        let room = self.0.room(info.kind.layout());
        // SAFETY: passed on from the caller.
        unsafe { self.0.commit(Tag { info, owner, enabled: true }, info.kind.size()) };
        room
    }

    #[inline]
    pub(crate) fn get(&self, at: usize) -> (Tag, &dyn Any) {
        let (tag, value) = self.0.get(at);
        // SAFETY: the arena holds a value of the tag's type there, and is borrowed.
        (tag, unsafe { &*tag.info.kind.as_any(value) })
    }

    pub(crate) fn get_mut(&mut self, at: usize) -> (Tag, &mut dyn Any) {
        let (tag, value) = self.0.get(at);
        // SAFETY: as in `get`, and the borrow is exclusive.
        (tag, unsafe { &mut *tag.info.kind.as_any(value) })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Tag, &dyn Any)> {
        (0..self.len()).map(|at| self.get(at))
    }

    /// A copy of the list, all of whose types must be clonable.
    #[cfg(feature = "serde")]
    pub(crate) fn duplicate(&self) -> Self {
        let mut copy = Self::default();
        self.iter().for_each(|(tag, value)| copy.push_clone(tag.info, value, tag.enabled));
        copy
    }

    /// Drops the values of these types.
    #[cfg(feature = "serde")]
    pub(crate) fn discard(&mut self, infos: &[&'static Info]) {
        if self.iter().any(|(tag, _)| infos.contains(&tag.info)) {
            let (mut all, mut discarded) = (std::mem::take(self), Self::default());
            while let Some((Tag { info, enabled, .. }, value)) = all.0.pop() {
                let list = if infos.contains(&info) { &mut discarded } else { &mut *self };
                list.put(Part { info, size: info.kind.size(), sparse: info.sparse, enabled, value });
            }
        }
    }

    /// Drops the values and keeps the memory.
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }
}

impl Sink for Values {
    fn put(&mut self, part: Part) {
        let room = self.0.room(part.info.kind.layout());
        // SAFETY: the part owns a value of its `info`'s type, which moves to room made for that type.
        unsafe {
            part.value.copy_to_nonoverlapping(room, part.size);
            self.0.commit(Tag { info: part.info, owner: Entity::PLACEHOLDER, enabled: part.enabled }, part.size);
        }
    }
}

// SAFETY: all three walk the same list in order.
unsafe impl Supply for Values {
    type Shape = Cow<'static, Shape>;

    fn shape(&self) -> Self::Shape {
        Cow::Owned(Shape::uncached(self.iter().map(|(tag, _)| tag.info).collect()))
    }

    fn peek(&self, visit: &mut dyn FnMut(&'static Info, &dyn Any)) {
        self.iter().for_each(|(tag, value)| visit(tag.info, value));
    }

    fn give(mut self, enabled: bool, sink: &mut impl Sink) {
        while let Some((Tag { info, enabled: on, .. }, value)) = self.0.pop() {
            sink.put(Part { info, size: info.kind.size(), sparse: info.sparse, enabled: enabled && on, value });
        }
    }
}
