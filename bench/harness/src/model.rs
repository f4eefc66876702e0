//! The values and the arithmetic that every contestant shares, so that only the ECS differs.

use std::iter::Sum;

use fastrand::Rng;
pub use glam::{Mat4, Vec2, Vec3};

/// Declares the common components in the calling module, each with the given attributes, and the
/// functions that make them.
#[macro_export]
macro_rules! components {
    ($(#[$attribute:meta])*) => {
        $crate::components! { @each { $(#[$attribute])* }
            Transform($crate::model::Mat4),
            Position($crate::model::Vec3),
            Rotation($crate::model::Vec3),
            Velocity($crate::model::Vec3),
            Amount(f32),
            Gain(f32),
            Extra(f32),
            MatrixA($crate::model::Mat4),
            MatrixB($crate::model::Mat4),
            MatrixC($crate::model::Mat4),
            MatrixD($crate::model::Mat4),
            Offset($crate::model::Vec3),
            Place($crate::model::Vec3),
            Spot($crate::model::Vec2),
            Speed($crate::model::Vec2),
            Life(u32),
            Number(u32),
            Armor(f32),
            Shield(f32),
        }

        pub type Body = (Transform, Position, Rotation, Velocity);

        #[inline]
        pub fn body(number: usize) -> Body {
            use $crate::model::*;
            (Transform(MATRIX), Position(position(number)), Rotation(ROTATION), Velocity(VELOCITY))
        }

        #[inline]
        pub fn dot((spot, speed, life): $crate::swarm::Dot) -> (Spot, Speed, Life) {
            (Spot(spot), Speed(speed), Life(life))
        }

        pub fn digest_dot((spot, speed, life): (&Spot, &Speed, &Life)) -> $crate::model::Digest {
            $crate::swarm::digest((spot.0, speed.0, life.0))
        }

        pub fn scalars(number: usize) -> (Amount, Gain) {
            let (amount, gain) = $crate::model::scalars(number);
            (Amount(amount), Gain(gain))
        }

        pub fn matrices() -> (MatrixA, MatrixB, MatrixC, MatrixD) {
            use $crate::model::MATRIX;
            (MatrixA(MATRIX), MatrixB(MATRIX * 2.0), MatrixC(MATRIX * 3.0), MatrixD(MATRIX * 4.0))
        }

        pub fn digest_body((t, p, r, v): (&Transform, &Position, &Rotation, &Velocity)) -> $crate::model::Digest {
            $crate::model::Digest::of((t.0, (p.0, (r.0, v.0))))
        }

        pub fn digest_matrices((a, b, c, d): (&MatrixA, &MatrixB, &MatrixC, &MatrixD)) -> $crate::model::Digest {
            $crate::model::Digest::of(((a.0, b.0), (c.0, d.0)))
        }
    };
    (@each $attributes:tt $($name:ident($value:ty),)*) => {
        $($crate::components! { @one $attributes $name($value) })*
    };
    (@one { $($attributes:tt)* } $name:ident($value:ty)) => {
        #[allow(dead_code, reason = "not every contestant enters for every job")]
        #[derive(Clone, Copy)]
        $($attributes)*
        pub struct $name(pub $value);
    };
}

/// Calls `function::<0>(arguments)` and so on for each of the 26 kinds of a fragmented world.
#[macro_export]
macro_rules! for_each_kind {
    ($function:ident $arguments:tt) => {
        $crate::for_each_kind!($function $arguments 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25)
    };
    ($function:ident $arguments:tt $($kind:literal)+) => {{ $($function::<$kind> $arguments;)+ }};
}

/// The number of kinds in a fragmented world.
pub const KINDS: usize = 26;
/// The number of bodies under the tiny systems.
pub const FEW_BODIES: usize = 10;
/// The number of positions written in a round of `ChangedFew`.
pub const FEW_WRITES: usize = 100;

/// Every body's matrix, at first.
pub const MATRIX: Mat4 =
    Mat4::from_cols_array(&[2.0, 0.5, 0.0, 0.0, -0.5, 2.0, 0.25, 0.0, 0.0, -0.25, 1.5, 0.0, 3.0, 4.0, 5.0, 1.0]);
/// Every body's rotation, at first.
pub const ROTATION: Vec3 = Vec3::new(0.1, 0.2, 0.3);
/// Every body's velocity, at first.
pub const VELOCITY: Vec3 = Vec3::new(1.0, 0.5, -0.25);
/// What a write by entity adds to a position.
pub const NUDGE: Vec3 = Vec3::new(0.5, 1.0, 2.0);

/// Where a body starts.
#[inline]
pub fn position(number: usize) -> Vec3 {
    Vec3::new(number as u32 as f32, 1.0, 2.0)
}

/// An amount and a gain for the scalar workload.
pub fn scalars(number: usize) -> (f32, f32) {
    ((number % 64) as f32, (number % 16) as f32 / 8.0)
}

/// The scalar workload's rule. Its arithmetic is exact and undoes itself, so a contestant meets the same values however
/// many rounds it runs.
#[inline]
pub fn blend(amount: f32, gain: f32) -> f32 {
    (gain * 0.5 - amount).min(100.0)
}

/// The fragmented workload's rule, which undoes itself too.
#[inline]
pub fn flip(amount: &mut f32) {
    *amount = 3.0 - *amount;
}

/// Changes every component of a body.
#[inline]
pub fn stir(transform: &mut Mat4, position: &mut Vec3, rotation: &mut Vec3, velocity: &mut Vec3) {
    transform.w_axis.x += 1.0;
    *position += *velocity;
    rotation.z += 0.125;
    *velocity = -*velocity;
}

/// The items in a random order, the same for every contestant.
pub fn shuffled<T>(mut items: Vec<T>) -> Vec<T> {
    Rng::with_seed(1).shuffle(&mut items);
    items
}

/// A random hundredth of the items, the same for every contestant.
pub fn one_in_a_hundred<T: Copy>(items: &[T]) -> Vec<T> {
    shuffled(items.to_vec())[..items.len() / 100].to_vec()
}

/// An endless supply of random items, the same for every contestant.
#[derive(Clone)]
pub struct Picker<T> {
    items: Vec<T>,
    rng: Rng,
}

impl<T: Copy> Picker<T> {
    /// Picks from `items`.
    pub fn new(items: Vec<T>) -> Self {
        Self { items, rng: Rng::with_seed(2) }
    }

    /// The next `count` picks. They may repeat.
    #[inline]
    pub fn pick(&mut self, count: usize) -> impl Iterator<Item = T> {
        (0..count).map(|_| self.items[self.rng.usize(..self.items.len())])
    }
}

/// One node of a [`forest`].
#[derive(Clone, Copy)]
pub struct Node {
    /// The number of its parent, which comes before it.
    pub parent: Option<usize>,
    /// Its position relative to its parent.
    pub offset: Vec3,
}

/// `size` nodes in trees six levels deep with three children a node, listed depth first.
pub fn forest(size: usize) -> Vec<Node> {
    fn grow(nodes: &mut Vec<Node>, parent: Option<usize>, levels: u32) {
        let number = nodes.len();
        nodes.push(Node { parent, offset: position(number % 100) });
        if levels > 1 {
            (0..3).for_each(|_| grow(nodes, Some(number), levels - 1));
        }
    }
    let mut nodes = Vec::new();
    while nodes.len() < size {
        grow(&mut nodes, None, 6);
    }
    nodes.truncate(size);
    nodes
}

/// The numbers of a forest's roots.
pub fn roots(nodes: &[Node]) -> Vec<usize> {
    (0..nodes.len()).filter(|&number| nodes[number].parent.is_none()).collect()
}

/// A cheap sum for readers to keep inside a timed round. It does not depend on the order.
#[derive(Clone, Copy, Default)]
pub struct Tally(u32);

impl Tally {
    /// Adds a number.
    #[inline]
    #[must_use]
    pub fn with(self, value: f32) -> Self {
        Self(self.0.wrapping_add(value.to_bits()))
    }

    /// The sum, as a trial's digest.
    pub fn digest(self) -> u64 {
        self.0.into()
    }
}

/// A hash of exact values. A sum of them does not depend on the order of iteration.
#[derive(Clone, Copy)]
pub struct Digest(u64);

impl Digest {
    /// The hash of one value.
    pub fn of(value: impl Floats) -> Self {
        let mut hash = 1_u64;
        value.each(&mut |float| {
            hash = (hash ^ u64::from(float.to_bits())).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            hash ^= hash >> 29;
        });
        Self(hash)
    }
}

impl Sum<Digest> for u64 {
    fn sum<I: Iterator<Item = Digest>>(digests: I) -> u64 {
        digests.fold(0, |sum, digest| sum.wrapping_add(digest.0))
    }
}

/// The digest of some values, in any order.
pub fn digest(values: impl IntoIterator<Item: Floats>) -> u64 {
    values.into_iter().map(Digest::of).sum()
}

/// A value that is made of floats.
pub trait Floats {
    /// Visits them in order.
    fn each(&self, visit: &mut dyn FnMut(f32));
}

impl Floats for f32 {
    fn each(&self, visit: &mut dyn FnMut(f32)) {
        visit(*self);
    }
}

impl Floats for Vec3 {
    fn each(&self, visit: &mut dyn FnMut(f32)) {
        self.to_array().into_iter().for_each(visit);
    }
}

impl Floats for Mat4 {
    fn each(&self, visit: &mut dyn FnMut(f32)) {
        self.to_cols_array().into_iter().for_each(visit);
    }
}

impl<A: Floats, B: Floats> Floats for (A, B) {
    fn each(&self, visit: &mut dyn FnMut(f32)) {
        self.0.each(visit);
        self.1.each(visit);
    }
}
