//! The worlds and the rules of the Game rows.
//!
//! Every entity has a number, a position and an amount. Nine tables in ten hold *movers*, which have a velocity. The
//! others hold *scenery*, which has a type with hooks and a tracked type instead. A few entities have a sparse
//! component, a relation or a name. No row uses those five types: they are there because a game has them. A peer that
//! lacks such a feature goes without it.

use fastrand::Rng;

use crate::model::{Vec3, shuffled};

/// The number of idle systems.
pub const IDLE_SYSTEMS: usize = 20;
/// The names that `GameNamed` shares out.
pub const NAMES: [&str; 3] = ["arrow", "spark", "footprint"];

/// What an entity is made of. Its number is its place in the plan.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape {
    /// A bit for each of the parts that [`for_each_part`](crate::for_each_part) lists.
    pub parts: usize,
    /// Whether it is scenery, and not a mover.
    pub scenery: bool,
}

/// `size` entities in random order, over 100 tables. The largest table has about 50 times the rows of the smallest.
pub fn world(size: usize) -> Vec<Shape> {
    let weight = |table: usize| 5000 / (table + 2);
    let tickets = Vec::from_iter((0..100).flat_map(|table| std::iter::repeat_n(table, weight(table))));
    let mut rng = Rng::with_seed(3);
    let tables = (0..size).map(|_| tickets[rng.usize(..tickets.len())]);
    // Multiplying by an odd number keeps the tables distinct, and gives the large ones many parts too.
    tables.map(|table| Shape { parts: table * 37 % 128, scenery: table % 10 == 9 }).collect()
}

/// `size` entities in random order, over a tenth as many tables.
pub fn small_tables(size: usize) -> Vec<Shape> {
    let mut rng = Rng::with_seed(4);
    (0..size).map(|_| rng.usize(..size / 10)).map(|table| Shape { parts: table, scenery: table % 10 == 9 }).collect()
}

/// Five entities in each of `count` tables, in random order.
pub fn many_tables(count: usize) -> Vec<Shape> {
    shuffled((0..count * 5).map(|number| Shape { parts: number % count, scenery: false }).collect())
}

/// Expands `$insert` for each part of a shape, with `$part` as its value. The caller has [`components`](crate::components),
/// and the markers `Frozen` and `Kind<N>`.
#[macro_export]
macro_rules! for_each_part {
    ($shape:expr, |$part:ident| $insert:expr) => {
        $crate::for_each_part!($shape, |$part| $insert,
            0 => Armor(2.0), 1 => Shield(8.0), 2 => Frozen, 3 => Transform($crate::model::MATRIX),
            4 => Rotation($crate::model::ROTATION), 5 => Kind::<0>, 6 => Kind::<1>, 7 => Kind::<2>, 8 => Kind::<3>,
            9 => Kind::<4>, 10 => Kind::<5>, 11 => Kind::<6>, 12 => Kind::<7>)
    };
    ($shape:expr, |$part:ident| $insert:expr, $($bit:literal => $value:expr),+) => {
        $(if $shape.parts & (1 << $bit) != 0 {
            let $part = $value;
            $insert;
        })+
    };
}

/// Expands `$spawn` with `$bundle` as the bundle of a numbered shot. Shots have a `Life`, and fill eight tables.
#[macro_export]
macro_rules! with_shot {
    ($number:expr, |$bundle:ident| $spawn:expr) => {
        $crate::with_shot!($number, |$bundle| $spawn,
            0 => (), 1 => (Armor(2.0)), 2 => (Shield(8.0)), 3 => (Armor(2.0), Shield(8.0)), 4 => (Frozen),
            5 => (Frozen, Armor(2.0)), 6 => (Frozen, Shield(8.0)), _ => (Frozen, Armor(2.0), Shield(8.0)))
    };
    ($number:expr, |$bundle:ident| $spawn:expr, $($table:pat => ($($part:expr),*)),+) => {
        match $number % 8 {
            $($table => {
                let (spot, speed, life) = $crate::game::shot($number);
                let $bundle = (Spot(spot), Speed(speed), Life(life), $($part),*);
                $spawn;
            })+
        }
    };
}

/// A short-lived entity, which the structural rows spawn and despawn.
#[inline]
pub fn shot(number: usize) -> crate::swarm::Dot {
    let along = number as u32;
    (crate::model::Vec2::new(along as f32, 1.0), crate::model::Vec2::X, along)
}

/// The amount that an entity starts with.
pub fn amount(number: usize) -> f32 {
    (number % 64) as f32
}

/// The numbers of a random `percent` of `size` entities.
pub fn sample(size: usize, percent: usize) -> Vec<usize> {
    let mut numbers = Vec::from_iter(0..size);
    Rng::with_seed(percent as u64).shuffle(&mut numbers);
    numbers.truncate(size * percent / 100);
    numbers
}

/// The numbers of the movers.
pub fn movers(plan: &[Shape]) -> Vec<usize> {
    (0..plan.len()).filter(|&number| !plan[number].scenery).collect()
}

/// The numbers of a quarter as many random movers as there are entities.
pub fn some_movers(plan: &[Shape]) -> Vec<usize> {
    shuffled(movers(plan))[..plan.len() / 4].to_vec()
}

/// The numbers of ten random children for each of `size / 40` parents.
pub fn families(size: usize) -> Vec<Vec<usize>> {
    sample(size, 25).chunks(10).map(<[usize]>::to_vec).collect()
}

/// The number of the entity that a mover is after in an even or an odd round. The two differ, and neither is its own.
#[inline]
pub fn target(number: usize, odd: bool, size: usize) -> usize {
    let random = ((number as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) * (size as u64 - 2);
    let other = number + 1 + (random >> 32) as usize + usize::from(odd);
    if other < size { other } else { other - size }
}

/// A rule with two optional terms. It undoes itself, so every second round meets the same values.
#[inline]
pub fn mend(amount: &mut f32, armor: Option<f32>, shield: Option<f32>) {
    *amount = 100.0 + armor.unwrap_or(0.0) + shield.map_or(0.0, |shield| shield * 0.5) - *amount;
}

/// The velocity of a mover that chases.
#[inline]
pub fn steer(position: Vec3, target: Vec3) -> Vec3 {
    (target - position) * 0.125
}

/// The velocity of a mover, by whether it is after the one who leads.
#[inline]
pub fn face(position: Vec3, after_leader: bool) -> Vec3 {
    position * if after_leader { 0.5 } else { -0.25 }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    fn table_sizes(plan: Vec<Shape>) -> Vec<usize> {
        let mut tables = HashMap::<Shape, usize>::new();
        plan.into_iter().for_each(|shape| *tables.entry(shape).or_default() += 1);
        let mut sizes = Vec::from_iter(tables.into_values());
        sizes.sort_unstable();
        sizes
    }

    #[test]
    fn the_worlds_have_the_tables_that_their_rows_state() {
        let sizes = table_sizes(world(40_000));
        assert!(sizes.len() == 100 && sizes[99] > 40 * sizes[0], "{sizes:?}");
        assert_eq!(table_sizes(small_tables(10_000)).len(), 1_000);
        assert_eq!(table_sizes(many_tables(8_000)), [5; 8_000]);
    }

    #[test]
    fn each_round_gives_a_mover_another_target_than_itself() {
        for number in 0..400 {
            let (even, odd) = (target(number, false, 400), target(number, true, 400));
            assert!(even != odd && even != number && odd != number && even.max(odd) < 400);
        }
    }
}
