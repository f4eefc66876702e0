//! Groups of components that are spawned or inserted together.
#![allow(unsafe_code)]

use std::any::Any;
use std::borrow::Cow;
use std::mem::ManuallyDrop;
use std::ops::Deref;

use super::Values;
use crate::base::{Entity, Interner, ShapeId, for_tuples};
use crate::component::{Component, Info, Shape};
use crate::erased::{Owned, VTable};
use crate::store::Store;

/// Components that go on an entity together: one component, a tuple of bundles, or a struct that derives it.
///
/// ```
/// # use dacapo::prelude::*;
/// # #[derive(Component, Clone)] struct Position(f32);
/// # #[derive(Component, Clone)] struct Velocity(f32);
/// #[derive(Bundle)]
/// struct Body {
///     position: Position,
///     velocity: Velocity,
/// }
///
/// let mut world = World::new();
/// world.spawn((Name::new("ball"), Body { position: Position(0.0), velocity: Velocity(1.0) }));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component, or a bundle of components",
    note = "add `#[derive(Component, Clone)]` to each type, or `#[derive(Bundle)]` to a struct of components"
)]
pub trait Bundle: Send + Sync + Sized + 'static {
    /// Runs before the world is touched, so that no user code runs in the middle of a change.
    #[doc(hidden)]
    fn into_parts(self) -> impl Parts;
}

/// A bundle whose components start out disabled: `world.spawn((Bullet, Disabled(Motion::default())))`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disabled<B>(pub B);

/// One component of a bundle, on its way into a column. Where its type is known, all but the value are constants.
pub struct Part<'a, I: FnOnce() -> &'static Info> {
    /// A function, so that a sink that knows the column already need not look the type up.
    pub(super) info: I,
    pub(super) sparse: bool,
    pub(super) tracked: bool,
    pub(super) enabled: bool,
    pub(super) value: Owned<'a>,
}

/// Takes the parts of a bundle. It calls no user code.
pub trait Sink {
    fn put(&mut self, part: Part<'_, impl FnOnce() -> &'static Info>);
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
    fn give(self, sink: &mut impl Sink);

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

/// A supply with its own shape, so that the shape is worked out once and cannot be another's.
pub(crate) struct Shaped<S: Supply> {
    shape: S::Shape,
    supply: S,
}

impl<S: Supply> Shaped<S> {
    #[inline(always)]
    pub fn new(supply: S) -> Self {
        Self { shape: supply.shape(), supply }
    }

    #[inline(always)]
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    #[inline(always)]
    pub fn supply(&self) -> &S {
        &self.supply
    }

    pub fn into_values(self) -> Values {
        let mut values = Values::default();
        self.supply.give(&mut values);
        values
    }

    #[inline(always)]
    pub(super) fn give(self, sink: &mut impl Sink) -> S::Shape {
        self.supply.give(sink);
        self.shape
    }
}

/// A bundle taken apart into components of known types. Only this crate implements it, since nobody else can name its
/// supertrait.
///
/// # Safety
/// `list` names the types that `Supply` and `give_from` visit, in the same order, and the constants are true.
pub unsafe trait Parts: Supply<Shape = &'static Shape> + Send + Sized + 'static {
    /// Whether every part is enabled.
    #[doc(hidden)]
    const ENABLED: bool;

    /// Whether every part is enabled, and neither tracked nor a relation.
    #[doc(hidden)]
    const SIMPLE: bool;

    #[doc(hidden)]
    fn list(infos: &mut Vec<&'static Info>);

    /// [`Supply::give`] with no moves, which for large values cost more than all the rest.
    ///
    /// # Safety
    /// The caller gives the parts up, and neither uses nor drops them again.
    #[doc(hidden)]
    unsafe fn give_from(&mut self, enabled: bool, sink: &mut impl Sink);

    /// `Store::insert_fast`, for a bundle that is one component.
    #[doc(hidden)]
    #[inline(always)]
    fn insert_fast(self, _store: &mut Store, _entity: Entity) -> Result<(), Self> {
        Err(self)
    }
}

static SHAPES: Interner<Shape> = Interner::new();

/// The one shape of a bundle type.
#[inline(always)]
pub(crate) fn shape_of<P: Parts>() -> &'static Shape {
    SHAPES.get::<P>(|id| {
        let mut infos = Vec::new();
        P::list(&mut infos);
        Shape { id: ShapeId(id), ..Shape::uncached(infos) }
    })
}

/// The shape of a bundle type, without a value of it.
#[inline(always)]
pub(crate) fn shape_of_bundle<B: Bundle>() -> &'static Shape {
    fn of_result<B, P: Parts>(_: fn(B) -> P) -> &'static Shape {
        shape_of::<P>()
    }
    of_result(B::into_parts)
}

#[inline(always)]
pub(super) fn shape_of_component<T: Component>() -> &'static Shape {
    match const { T::SPEC.cache } {
        Some(cache) => cache.shape(shape_of::<One<T>>),
        None => shape_of::<One<T>>(),
    }
}

// SAFETY: all three walk the same list in order, and `Values` holds each value under its own type's `Info`.
unsafe impl Supply for Values {
    type Shape = Cow<'static, Shape>;

    fn shape(&self) -> Self::Shape {
        Cow::Owned(Shape::uncached(self.iter().map(|(tag, _)| tag.info).collect()))
    }

    fn peek(&self, visit: &mut dyn FnMut(&'static Info, &dyn Any)) {
        self.iter().for_each(|(tag, value)| visit(tag.info, value));
    }

    fn give(mut self, sink: &mut impl Sink) {
        give_first(self.len(), &mut self, sink);
    }
}

/// The first so many of some values, as one bundle. Unless they are given, they stay in their list.
#[cfg(feature = "serde")]
pub(crate) struct FirstValues<'a>(pub usize, pub &'a mut Values);

// SAFETY: every method goes over the same values in order, and each value is of its tag's type.
#[cfg(feature = "serde")]
unsafe impl Supply for FirstValues<'_> {
    type Shape = Cow<'static, Shape>;

    fn shape(&self) -> Self::Shape {
        Cow::Owned(Shape::uncached((0..self.0).map(|at| self.1.get_ref(at).0.info).collect()))
    }

    fn peek(&self, visit: &mut dyn FnMut(&'static Info, &dyn Any)) {
        self.1.iter().take(self.0).for_each(|(tag, value)| visit(tag.info, value));
    }

    fn give(self, sink: &mut impl Sink) {
        give_first(self.0, self.1, sink);
    }
}

fn give_first(count: usize, values: &mut Values, sink: &mut impl Sink) {
    for _ in 0..count {
        let (tag, value) = values.pop().expect("the list holds that many");
        let (sparse, tracked) = (tag.info.sparse, tag.info.tracking.is_some());
        sink.put(Part { info: || tag.info, sparse, tracked, enabled: tag.enabled, value });
    }
}

impl Sink for Values {
    fn put(&mut self, part: Part<'_, impl FnOnce() -> &'static Info>) {
        self.push_owned((part.info)(), part.value, part.enabled);
    }
}

macro_rules! give_by_pointer {
    () => {
        #[inline(always)]
        fn give(self, sink: &mut impl Sink) {
            // SAFETY: the parts are neither dropped nor used again.
            unsafe { ManuallyDrop::new(self).give_from(true, sink) }
        }
    };
}

/// The parts of a bundle that is one component.
pub struct One<T>(T);

impl<T: Component> Bundle for T {
    #[inline(always)]
    fn into_parts(self) -> impl Parts {
        One(self)
    }
}

// SAFETY: every method deals with one `T`.
unsafe impl<T: Component> Parts for One<T> {
    const ENABLED: bool = true;
    const SIMPLE: bool = !T::SPEC.traits.managed && T::SPEC.traits.tracking.is_none() && !T::SPEC.traits.has_targets();

    #[inline(always)]
    fn insert_fast(self, store: &mut Store, entity: Entity) -> Result<(), Self> {
        store.insert_fast(entity, self.0).map_err(Self)
    }

    #[inline(always)]
    unsafe fn give_from(&mut self, enabled: bool, sink: &mut impl Sink) {
        let (sparse, tracked) = const { (T::SPEC.traits.sparse, T::SPEC.traits.tracking.is_some()) };
        // SAFETY: the vtable is `T`'s, and the caller gives the value up.
        let value = unsafe { Owned::from_raw(const { &VTable::opaque::<T>() }, (&raw mut self.0).cast()) };
        sink.put(Part { info: Info::of::<T>, sparse, tracked, enabled, value });
    }

    fn list(infos: &mut Vec<&'static Info>) {
        infos.push(Info::of::<T>());
    }
}

// SAFETY: as above.
unsafe impl<T: Component> Supply for One<T> {
    type Shape = &'static Shape;

    #[inline(always)]
    fn shape(&self) -> &'static Shape {
        shape_of_component::<T>()
    }

    #[inline(always)]
    fn is_plain(_: &Shape) -> bool {
        const { !T::SPEC.traits.managed && T::SPEC.traits.tracking.is_none() && !T::SPEC.traits.has_targets() }
    }

    #[inline(always)]
    fn has_table_parts(_: &Shape) -> bool {
        const { !T::SPEC.traits.sparse }
    }

    fn peek(&self, visit: &mut dyn FnMut(&'static Info, &dyn Any)) {
        visit(Info::of::<T>(), &self.0);
    }

    give_by_pointer!();
}

/// The parts of a [`Disabled`] bundle.
pub struct Off<P>(P);

impl<B: Bundle> Bundle for Disabled<B> {
    #[inline(always)]
    fn into_parts(self) -> impl Parts {
        Off(self.0.into_parts())
    }
}

// SAFETY: every method defers to `P`.
unsafe impl<P: Parts> Parts for Off<P> {
    const ENABLED: bool = false;
    const SIMPLE: bool = false;

    #[inline(always)]
    unsafe fn give_from(&mut self, _enabled: bool, sink: &mut impl Sink) {
        // SAFETY: passed on from the caller.
        unsafe { self.0.give_from(false, sink) }
    }

    fn list(infos: &mut Vec<&'static Info>) {
        P::list(infos);
    }
}

// SAFETY: as above.
unsafe impl<P: Parts> Supply for Off<P> {
    type Shape = &'static Shape;

    #[inline(always)]
    fn shape(&self) -> &'static Shape {
        self.0.shape()
    }

    fn peek(&self, visit: &mut dyn FnMut(&'static Info, &dyn Any)) {
        self.0.peek(visit);
    }

    give_by_pointer!();
}

macro_rules! tuple {
    ($($T:ident $i:tt,)*) => {
        #[allow(clippy::unused_unit)]
        impl<$($T: Bundle),*> Bundle for ($($T,)*) {
            #[inline(always)]
            fn into_parts(self) -> impl Parts {
                ($(self.$i.into_parts(),)*)
            }
        }

        // SAFETY: every method visits the members in order.
        #[allow(unused_variables)]
        unsafe impl<$($T: Parts),*> Parts for ($($T,)*) {
            const ENABLED: bool = true $(&& $T::ENABLED)*;
            const SIMPLE: bool = true $(&& $T::SIMPLE)*;

            #[inline(always)]
            unsafe fn give_from(&mut self, enabled: bool, sink: &mut impl Sink) {
                $(
                    // SAFETY: passed on from the caller, once for each member.
                    unsafe { self.$i.give_from(enabled, sink) };
                )*
            }

            fn list(infos: &mut Vec<&'static Info>) {
                $($T::list(infos);)*
            }
        }

        // SAFETY: as above.
        #[allow(unused_variables)]
        unsafe impl<$($T: Parts),*> Supply for ($($T,)*) {
            type Shape = &'static Shape;

            #[inline(always)]
            fn shape(&self) -> &'static Shape {
                shape_of::<Self>()
            }

            fn peek(&self, visit: &mut dyn FnMut(&'static Info, &dyn Any)) {
                $(self.$i.peek(visit);)*
            }

            give_by_pointer!();
        }
    };
}

for_tuples!(tuple);
