//! Values that have others between them.

use std::array;

/// A value that a [`Blender`](super::Blender) can draw between two ticks: a place, a pose, a colour.
///
/// It is implemented for `f32` and arrays of it, into which most crates' vectors convert. For an angle or a whole
/// transform, implement it on a type of your own.
pub trait Blend: Copy + PartialEq + 'static {
    /// The value that lies `share` of the way from this one to `to`. `share` is from 0 to 1.
    fn blend(self, to: Self, share: f32) -> Self;

    /// How far it is to `other`. Return infinity for a move that must never be blended.
    fn distance(self, other: Self) -> f32;

    /// This value, moved by what takes `from` to `to`: `self + (to - from)`.
    fn shifted(self, from: Self, to: Self) -> Self;
}

impl Blend for f32 {
    fn blend(self, to: Self, share: f32) -> Self {
        self + (to - self) * share
    }

    fn distance(self, other: Self) -> f32 {
        (other - self).abs()
    }

    fn shifted(self, from: Self, to: Self) -> Self {
        self + (to - from)
    }
}

impl<const N: usize> Blend for [f32; N] {
    fn blend(self, to: Self, share: f32) -> Self {
        array::from_fn(|at| self[at].blend(to[at], share))
    }

    fn distance(self, other: Self) -> f32 {
        self.iter().zip(other).map(|(one, other)| (other - one) * (other - one)).sum::<f32>().sqrt()
    }

    fn shifted(self, from: Self, to: Self) -> Self {
        array::from_fn(|at| self[at].shifted(from[at], to[at]))
    }
}
