//! Groups of components that are spawned or inserted together.
#![allow(unsafe_code)]

use std::any::Any;
use std::borrow::Cow;

use super::{Component, Info, Shape};
use crate::storage::{Part, Sink, Supply};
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
/// `list` names the types that [`Supply`] visits, in the same order.
pub unsafe trait Parts: Supply + Send + Sized + 'static {
    /// Whether every part is enabled.
    #[doc(hidden)]
    const ENABLED: bool;

    #[doc(hidden)]
    fn list(infos: &mut Vec<&'static Info>);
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

    fn list(infos: &mut Vec<&'static Info>) {
        infos.push(Info::of::<T>());
    }
}

// SAFETY: as above.
unsafe impl<T: Component> Supply for One<T> {
    #[inline(always)]
    fn shape(&self) -> Cow<'static, Shape> {
        Cow::Borrowed(Shape::of_component::<T>())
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

    #[inline(always)]
    fn give(self, enabled: bool, sink: &mut impl Sink) {
        sink.put_value(self.0, enabled);
    }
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

    fn list(infos: &mut Vec<&'static Info>) {
        P::list(infos);
    }
}

// SAFETY: as above.
unsafe impl<P: Parts> Supply for Off<P> {
    #[inline(always)]
    fn shape(&self) -> Cow<'static, Shape> {
        self.0.shape()
    }

    fn peek(&self, visit: &mut dyn FnMut(&'static Info, &dyn Any)) {
        self.0.peek(visit);
    }

    #[inline(always)]
    fn give(self, _enabled: bool, sink: &mut impl Sink) {
        self.0.give(false, sink);
    }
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

            fn list(infos: &mut Vec<&'static Info>) {
                $($T::list(infos);)*
            }
        }

        // SAFETY: as above.
        #[allow(unused_variables)]
        unsafe impl<$($T: Parts),*> Supply for ($($T,)*) {
            #[inline(always)]
            fn shape(&self) -> Cow<'static, Shape> {
                Cow::Borrowed(Shape::of::<Self>())
            }

            fn peek(&self, visit: &mut dyn FnMut(&'static Info, &dyn Any)) {
                $(self.$i.peek(visit);)*
            }

            #[inline(always)]
            fn give(self, enabled: bool, sink: &mut impl Sink) {
                $(self.$i.give(enabled, sink);)*
            }
        }
    };
}

for_tuples!(tuple);
