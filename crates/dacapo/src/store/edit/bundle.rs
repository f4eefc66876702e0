//! Groups of components that are spawned or inserted together.
#![allow(unsafe_code)]

use std::any::Any;
use std::mem::ManuallyDrop;

use super::{Component, Info, Shape};
use crate::entity::Entity;
use crate::storage::{Sink, Store, Supply};
use crate::tuples::for_tuples;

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

/// A bundle taken apart. Only this crate implements it, since nobody else can name its supertrait.
///
/// # Safety
/// `list` names the types that `Supply` and `give_from` visit, in the same order, and the constants are true.
pub unsafe trait Parts: Supply<Shape = &'static Shape> + Send + Sized + 'static {
    /// Whether every part is enabled.
    #[doc(hidden)]
    const ENABLED: bool;

    /// Whether every part is enabled, lives in a table, and needs no books kept.
    #[doc(hidden)]
    const SIMPLE: bool;

    #[doc(hidden)]
    fn list(infos: &mut Vec<&'static Info>);

    /// [`Supply::give`] with no moves, which for large values cost more than all the rest.
    ///
    /// # Safety
    /// The caller gives the parts up, and does not drop them.
    #[doc(hidden)]
    unsafe fn give_from(&self, enabled: bool, sink: &mut impl Sink);

    /// [`Store::insert_simple`], for a bundle that is one component.
    #[doc(hidden)]
    #[inline(always)]
    fn insert_simple(self, _store: &mut Store, _entity: Entity) -> Result<(), Self> {
        Err(self)
    }
}

macro_rules! give_by_pointer {
    () => {
        #[inline(always)]
        fn give(self, enabled: bool, sink: &mut impl Sink) {
            // SAFETY: the parts are neither dropped nor used again.
            unsafe { ManuallyDrop::new(self).give_from(enabled, sink) }
        }
    };
}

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
    const SIMPLE: bool = !T::SPEC.traits.sparse && !T::SPEC.traits.managed && !T::SPEC.traits.is_observed();

    #[inline(always)]
    fn insert_simple(self, store: &mut Store, entity: Entity) -> Result<(), Self> {
        store.insert_simple(entity, self.0).map_err(Self)
    }

    #[inline(always)]
    unsafe fn give_from(&self, enabled: bool, sink: &mut impl Sink) {
        // SAFETY: passed on from the caller.
        unsafe { sink.put_value::<T>(&self.0, enabled) }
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
        Shape::of_component::<T>()
    }

    #[inline(always)]
    fn is_plain(_: &Shape) -> bool {
        const { !T::SPEC.traits.managed && !T::SPEC.traits.is_observed() }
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
    unsafe fn give_from(&self, _enabled: bool, sink: &mut impl Sink) {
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
            unsafe fn give_from(&self, enabled: bool, sink: &mut impl Sink) {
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
                Shape::of::<Self>()
            }

            fn peek(&self, visit: &mut dyn FnMut(&'static Info, &dyn Any)) {
                $(self.$i.peek(visit);)*
            }

            give_by_pointer!();
        }
    };
}

for_tuples!(tuple);
