//! What a [`Spatial`](crate::Spatial) reads from each entity.

use dacapo::{Component, Has, ReadOnlyQueryData};

use crate::Point;

/// A component that says where its entity is.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not say where its entity is",
    note = "implement `dacapo_spatial::Position` for it"
)]
pub trait Position: Component {
    /// `[f32; 2]`, `[f32; 3]`, `[i32; 2]` or `[i32; 3]`.
    type Point: Point;

    /// The place. It must follow from this value alone.
    fn point(&self) -> Self::Point;
}

/// A component that makes its entity a disc or a ball. `S` is the type of the position's coordinates.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not give a radius of type `{S}`",
    note = "implement `dacapo_spatial::Radius<{S}>` for it"
)]
pub trait Radius<S = f32>: Component {
    /// The radius. It must follow from this value alone.
    fn radius(&self) -> S;
}

/// The first parameter of a [`Spatial`](crate::Spatial), for a [`Position`] `P` and a [`Radius`] `R`, which may be the
/// same component: `&P`, `(&P, &R)`, or `(&P, Option<&R>)`, where an entity with no `R` is a point.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a position to search over",
    note = "write `&P`, `(&P, &R)` or `(&P, Option<&R>)`, where `P` implements `Position` and `R` implements `Radius`"
)]
pub trait Shape: ReadOnlyQueryData + Sealed {
    /// The component that gives the place.
    type Position: Position;

    #[doc(hidden)]
    fn read(item: Self::ReadOnlyItem<'_>) -> (PointOf<Self>, ScalarOf<Self::Position>);
}

pub(crate) type PointOf<S> = <<S as Shape>::Position as Position>::Point;
type ScalarOf<P> = <<P as Position>::Point as Point>::Scalar;

impl<P: Position> Shape for &P {
    type Position = P;

    #[inline]
    fn read(position: &P) -> (P::Point, ScalarOf<P>) {
        (position.point(), Default::default())
    }
}

impl<P: Position, R: Radius<ScalarOf<P>>> Shape for (&P, &R) {
    type Position = P;

    #[inline]
    fn read((position, size): (&P, &R)) -> (P::Point, ScalarOf<P>) {
        (position.point(), size.radius())
    }
}

impl<P: Position, R: Radius<ScalarOf<P>>> Shape for (&P, Option<&R>) {
    type Position = P;

    #[inline]
    fn read((position, size): (&P, Option<&R>)) -> (P::Point, ScalarOf<P>) {
        (position.point(), size.map(R::radius).unwrap_or_default())
    }
}

/// The third parameter of a [`Spatial`](crate::Spatial): what each spot carries a copy of. It is `()`, `&T` for a
/// `Copy` component, `Has<T>`, an `Option` of one of these, or a pair or a triple of them.
#[diagnostic::on_unimplemented(
    message = "a spot cannot carry `{Self}`",
    note = "write `&T` or `Option<&T>` for a component that is `Copy`, `Has<T>`, or a tuple of these"
)]
pub trait Carried: ReadOnlyQueryData + Sealed {
    /// The term's item, with `T` in place of `&T`.
    type Value: Copy + Send + Sync + 'static;

    #[doc(hidden)]
    fn read(item: Self::ReadOnlyItem<'_>) -> Self::Value;
}

/// Nobody outside this crate can name it.
pub trait Sealed {}

macro_rules! carried {
    ($([$($generics:tt)*] $term:ty => $value:ty: |$item:pat_param| $read:expr;)*) => {$(
        impl<$($generics)*> Carried for $term {
            type Value = $value;

            #[inline]
            fn read($item: Self::ReadOnlyItem<'_>) -> Self::Value {
                $read
            }
        }
    )*};
}

carried! {
    [] () => (): |item| item;
    [T: Component + Copy] &T => T: |item| *item;
    [T: Component] Has<T> => bool: |item| item;
    [A: Carried] Option<A> => Option<A::Value>: |item| item.map(A::read);
    [A: Carried, B: Carried] (A, B) => (A::Value, B::Value): |(a, b)| (A::read(a), B::read(b));
    [A: Carried, B: Carried, C: Carried] (A, B, C) => (A::Value, B::Value, C::Value):
        |(a, b, c)| (A::read(a), B::read(b), C::read(c));
}

impl Sealed for () {}
impl<T> Sealed for &T {}
impl<T> Sealed for Has<T> {}
impl<A> Sealed for Option<A> {}
impl<A, B> Sealed for (A, B) {}
impl<A, B, C> Sealed for (A, B, C) {}
