//! The plain double loop that every search must agree with.

use std::fmt::Debug;

use dacapo::Random;
use dacapo_spatial::{Grid, Point, Scalar, Spot};

/// A coordinate, with the arithmetic that a game would write for itself.
pub trait Number: Scalar {
    type Area: Copy + PartialOrd + std::iter::Sum;

    fn of(value: f32) -> Self;
    fn usable(self) -> bool;
    fn wrapped(self, size: Self) -> Self;
    /// The squared distance to another wrapped coordinate.
    fn gap(self, other: Self, size: Self) -> Self::Area;
    /// The square of `self + other`.
    fn reach(self, other: Self) -> Self::Area;
    fn wide(self) -> f64;
}

impl Number for f32 {
    type Area = f32;

    fn of(value: f32) -> f32 {
        value
    }

    fn usable(self) -> bool {
        self.is_finite()
    }

    fn wrapped(self, size: f32) -> f32 {
        if size > 0.0 { self.rem_euclid(size) % size } else { self }
    }

    fn gap(self, other: f32, size: f32) -> f32 {
        let direct = (self - other).abs();
        let gap = if size > 0.0 { direct.min(size - direct) } else { direct };
        gap * gap
    }

    fn reach(self, other: f32) -> f32 {
        (self + other) * (self + other)
    }

    fn wide(self) -> f64 {
        self.into()
    }
}

impl Number for i32 {
    type Area = i128;

    fn of(value: f32) -> i32 {
        value as i32
    }

    fn usable(self) -> bool {
        true
    }

    fn wrapped(self, size: i32) -> i32 {
        if size > 0 { self.rem_euclid(size) } else { self }
    }

    fn gap(self, other: i32, size: i32) -> i128 {
        let direct = i128::from(self.abs_diff(other));
        if size > 0 { direct.min(i128::from(size) - direct).pow(2) } else { direct.pow(2) }
    }

    fn reach(self, other: i32) -> i128 {
        (i128::from(self) + i128::from(other)).pow(2)
    }

    fn wide(self) -> f64 {
        self.into()
    }
}

pub struct Plain<S, const N: usize, E> {
    /// Each entity, with its wrapped place, its radius and its team, in order.
    spots: Vec<(E, [S; N], S, u8)>,
    wrap: [S; N],
}

impl<S: Number, const N: usize, E: Copy + Ord + Debug> Plain<S, N, E>
where
    [S; N]: Point<Scalar = S>,
{
    pub fn new(spots: impl IntoIterator<Item = (E, [S; N], S, u8)>, wrap: [S; N]) -> Self {
        let usable = |(_, at, radius, _): &(E, [S; N], S, u8)| {
            at.iter().all(|value| value.usable()) && radius.usable() && *radius >= S::default()
        };
        let mut plain = Self { spots: Vec::new(), wrap };
        let spots = spots.into_iter().filter(usable);
        plain.spots = spots.map(|(entity, at, radius, team)| (entity, plain.wrapped(at), radius, team)).collect();
        plain.spots.sort_by_key(|spot| spot.0);
        plain
    }

    fn wrapped(&self, at: [S; N]) -> [S; N] {
        std::array::from_fn(|axis| at.as_slice()[axis].wrapped(self.wrap.as_slice()[axis]))
    }

    fn distance(&self, one: [S; N], other: [S; N]) -> S::Area {
        one.into_iter().zip(other).zip(self.wrap).map(|((one, other), size)| one.gap(other, size)).sum()
    }

    /// The squared distance, the entity and the team of each spot in reach.
    fn within(&self, at: [S; N], radius: S) -> Vec<(S::Area, E, u8)> {
        let (valid, at) = (at.iter().all(|value| value.usable()) && radius >= S::default(), self.wrapped(at));
        let near = |&(entity, there, own, team): &(E, [S; N], S, u8)| {
            let distance = self.distance(at, there);
            (valid && distance <= radius.reach(own)).then_some((distance, entity, team))
        };
        self.spots.iter().filter_map(near).collect()
    }

    fn in_box(&self, low: [S; N], high: [S; N]) -> Vec<E> {
        let gap = |at: S, low: S, high: S, size: S| {
            let (start, end) = (low.wrapped(size), high.wrapped(size));
            let (width, wrapped_width) =
                (high.wide() - low.wide(), (end.wide() - start.wide()).rem_euclid(size.wide()));
            let whole = size > S::default() && (width >= size.wide() || width - wrapped_width > size.wide() / 2.0);
            let inside = whole || if start <= end { start <= at && at <= end } else { start <= at || at <= end };
            let (below, above) = (at.gap(start, size), at.gap(end, size));
            (
                inside,
                if inside {
                    at.gap(at, size)
                } else if below < above {
                    below
                } else {
                    above
                },
            )
        };
        let touches = |(_, at, radius, _): &&(E, [S; N], S, u8)| {
            let of = |point: &[S; N], axis: usize| point.as_slice()[axis];
            let gaps = (0..N).map(|axis| gap(of(at, axis), of(&low, axis), of(&high, axis), of(&self.wrap, axis)));
            let near = gaps.clone().map(|gap| gap.1).sum::<S::Area>() <= radius.reach(S::default());
            gaps.clone().all(|gap| gap.0) || *radius > S::default() && near
        };
        let valid = low.into_iter().zip(high).all(|(low, high)| low <= high && (low < high || low.usable()));
        self.spots.iter().filter(|_| valid).filter(touches).map(|spot| spot.0).collect()
    }

    /// Compares each kind of search from one point.
    pub fn check<V: Copy>(
        &self,
        grid: &Grid<[S; N], V, E>,
        team: fn(V) -> u8,
        at: [S; N],
        radius: S,
        dice: &mut Random,
    ) {
        let entity = |spot: &Spot<[S; N], V, E>| spot.entity;
        let sorted = |mut entities: Vec<E>| {
            entities.sort();
            entities
        };
        let case = format!("from {at:?} within {radius:?}, wrapping at {:?}", self.wrap);
        let mut near = self.within(at, radius);
        let expected = Vec::from_iter(near.iter().map(|spot| spot.1));
        assert_eq!(grid.len(), self.spots.len());
        assert_eq!(Vec::from_iter(grid.within(at, radius).map(entity)), expected, "{case}");
        assert_eq!(sorted(grid.within_unordered(at, radius).map(entity).collect()), expected, "{case}");

        let (teams, count) = (dice.below(16), [0, 1, 2, 5, 40, usize::MAX][dice.below(6) as usize]);
        near.retain(|spot| teams >> spot.2 & 1 == 1);
        near.sort_by(|one, other| one.partial_cmp(other).unwrap());
        let test = |spot: &Spot<[S; N], V, E>| teams >> team(spot.value) & 1 == 1;
        assert_eq!(grid.nearest(at, radius, test).map(entity), near.first().map(|spot| spot.1), "{case}");
        let found = Vec::from_iter(grid.k_nearest(at, count, radius, test).into_iter().map(entity));
        assert_eq!(found, Vec::from_iter(near.iter().take(count).map(|spot| spot.1)), "{count} nearest {case}");

        let corner = |side: f32, dice: &mut Random| {
            at.map(|value| S::of(value.wide() as f32 + side * radius.wide() as f32 * dice.below(3) as f32))
        };
        let (low, high) = (corner(-1.0, dice), corner(1.0, dice));
        let (expected, case) = (self.in_box(low, high), format!("{low:?} to {high:?}, wrapping at {:?}", self.wrap));
        assert_eq!(Vec::from_iter(grid.in_box(low, high).map(entity)), expected, "{case}");
        assert_eq!(sorted(grid.in_box_unordered(low, high).map(entity).collect()), expected, "{case}");
    }

    /// Compares the pairs that touch.
    pub fn check_pairs<V: Copy>(&self, grid: &Grid<[S; N], V, E>) {
        let mut expected = Vec::new();
        for (place, &(one, here, radius, _)) in self.spots.iter().enumerate() {
            let later = self.spots[place + 1..].iter();
            let touching = later.filter(|other| self.distance(here, other.1) <= radius.reach(other.2));
            expected.extend(touching.map(|other| (one, other.0)));
        }
        let entities = |(one, other): (&Spot<[S; N], V, E>, &Spot<[S; N], V, E>)| (one.entity, other.entity);
        assert_eq!(Vec::from_iter(grid.pairs(S::default()).map(entities)), expected);
        let mut unordered = Vec::from_iter(grid.pairs_unordered(S::default()).map(entities));
        unordered.sort();
        assert_eq!(unordered, expected);
    }
}
