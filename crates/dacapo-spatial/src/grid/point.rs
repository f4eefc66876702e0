//! The types of positions, and the arithmetic that decides every answer.

use std::fmt::Debug;
use std::ops::{Add, Index, IndexMut, Neg, Sub};

/// A position in two or three dimensions: `[f32; 2]`, `[f32; 3]`, `[i32; 2]` or `[i32; 3]`.
///
/// Searches take anything that converts into one, such as a tuple or glam's vectors.
pub trait Point:
    Axes
    + Copy
    + Default
    + PartialEq
    + Debug
    + Send
    + Sync
    + 'static
    + Index<usize, Output = Self::Scalar>
    + IndexMut<usize>
{
    /// The type of a coordinate, and of a radius.
    type Scalar: Scalar;
}

impl<S: Scalar> Point for [S; 2] {
    type Scalar = S;
}

impl<S: Scalar> Point for [S; 3] {
    type Scalar = S;
}

/// Seals [`Point`].
pub trait Axes {
    const AXES: usize;
}

impl<S, const N: usize> Axes for [S; N] {
    const AXES: usize = N;
}

/// A point in the `f64`s that cells are laid out in. They hold every coordinate exactly, and never overflow.
pub(super) type Wide = [f64; 3];

/// A value for each axis of `P`, followed by defaults.
#[inline(always)]
pub(super) fn per_axis<P: Point, T: Default>(mut value: impl FnMut(usize) -> T) -> [T; 3] {
    [value(0), value(1), if P::AXES == 3 { value(2) } else { T::default() }]
}

#[inline(always)]
pub(super) fn widen<P: Point>(point: P) -> Wide {
    per_axis::<P, _>(|axis| point[axis].into())
}

#[inline(always)]
pub(super) fn is_finite<P: Point>(point: P) -> bool {
    (0..P::AXES).all(|axis| point[axis].is_finite())
}

/// The sum of the squares of a length along each axis.
#[inline(always)]
pub(super) fn sum_of_squares<P: Point>(length: impl Fn(usize) -> Length<P>) -> Square<P> {
    let square = |axis| P::Scalar::square(length(axis));
    if P::AXES == 3 { square(0) + square(1) + square(2) } else { square(0) + square(1) }
}

/// The smaller of two values that are not NaN. Unlike `f64::min`, it is one instruction.
#[inline(always)]
pub(super) fn min<T: PartialOrd>(one: T, other: T) -> T {
    if other < one { other } else { one }
}

/// The larger of two values that are not NaN.
#[inline(always)]
pub(super) fn max<T: PartialOrd>(one: T, other: T) -> T {
    if other > one { other } else { one }
}

pub(super) type Length<P> = <<P as Point>::Scalar as Arithmetic>::Length;
pub(super) type Square<P> = <<P as Point>::Scalar as Arithmetic>::Square;

/// A coordinate: `f32`, which uses `f32` arithmetic as a plain loop would, or `i32`, which is exact.
pub trait Scalar: Arithmetic {}

impl Scalar for f32 {}
impl Scalar for i32 {}

/// What searches do with coordinates. It seals [`Scalar`].
pub trait Arithmetic: Copy + Default + PartialOrd + Debug + Into<f64> + Send + Sync + 'static {
    /// A sum or a difference of coordinates.
    type Length: Copy
        + Default
        + PartialOrd
        + Send
        + Sync
        + Add<Output = Self::Length>
        + Sub<Output = Self::Length>
        + Neg<Output = Self::Length>;
    /// A squared distance.
    type Square: Copy + PartialOrd + Add<Output = Self::Square>;
    /// More than twice any difference.
    const ENDLESS: Self::Length;

    fn is_finite(self) -> bool;
    fn length(self) -> Self::Length;
    fn square(length: Self::Length) -> Self::Square;
    /// The nearest `f64`, or about that.
    fn approximate(square: Self::Square) -> f64;
    fn widen(length: Self::Length) -> f64;
    /// The nearest coordinate.
    fn narrow(length: Self::Length) -> Self;
    /// The coordinate from 0 up to `size` that is a multiple of `size` away.
    fn wrap(self, size: Self) -> Self;
}

impl Arithmetic for f32 {
    type Length = f32;
    type Square = f32;
    const ENDLESS: f32 = f32::INFINITY;

    #[inline(always)]
    fn is_finite(self) -> bool {
        self.is_finite()
    }

    #[inline(always)]
    fn length(self) -> f32 {
        self
    }

    #[inline(always)]
    fn square(length: f32) -> f32 {
        length * length
    }

    #[inline(always)]
    fn approximate(square: f32) -> f64 {
        square.into()
    }

    #[inline(always)]
    fn widen(length: f32) -> f64 {
        length.into()
    }

    #[inline(always)]
    fn narrow(length: f32) -> f32 {
        length
    }

    fn wrap(self, size: f32) -> f32 {
        // A tiny negative number rounds up to `size`.
        Some(self.rem_euclid(size)).filter(|&wrapped| wrapped < size).unwrap_or(0.0)
    }
}

impl Arithmetic for i32 {
    type Length = i64;
    type Square = i128;
    const ENDLESS: i64 = 1 << 40;

    #[inline(always)]
    fn is_finite(self) -> bool {
        true
    }

    #[inline(always)]
    fn length(self) -> i64 {
        self.into()
    }

    #[inline(always)]
    fn square(length: i64) -> i128 {
        i128::from(length) * i128::from(length)
    }

    #[inline(always)]
    fn approximate(square: i128) -> f64 {
        // Converting all 128 bits is a slow call.
        i64::try_from(square).map_or_else(|_| (square >> 32) as i64 as f64 * 4_294_967_296.0, |square| square as f64)
    }

    #[inline(always)]
    fn widen(length: i64) -> f64 {
        length as f64
    }

    #[inline(always)]
    fn narrow(length: i64) -> i32 {
        length.clamp(i32::MIN.into(), i32::MAX.into()) as i32
    }

    fn wrap(self, size: i32) -> i32 {
        self.rem_euclid(size)
    }
}
