//! A random number generator whose whole state is two numbers.
//!
//! This file uses nothing else of the crate, so the benchmark can compile it into a game on another ECS.

use std::ops::Range;

/// A seeded random number generator. As a resource it is state, so a rewind takes back what was drawn.
///
/// Its output is the same on every platform, and will be in every release. It is SplitMix64, which is no use for secrets.
/// With the `rand_core` feature it works with the distributions of `rand` 0.10, whose own output may change.
///
/// ```
/// use dacapo::{Random, prelude::*};
/// # #[derive(Component, Clone)] struct Heading(f32);
/// # #[derive(Component, Clone)] struct Chest(u32);
///
/// fn drop_loot(mut random: ResMut<Random>, mut commands: Commands) {
///     if random.chance(0.1) {
///         commands.spawn(Chest(1 + random.below(6)));
///     }
/// }
///
/// fn wander(mut sheep: Query<(Entity, &mut Heading)>, random: Res<Random>, time: Res<Time>) {
///     sheep.par_for_each(|(entity, heading)| {
///         heading.0 += random.for_entity(entity, time.tick(), "wander").float(-0.1..0.1);
///     });
/// }
///
/// let mut world = World::new();
/// world.insert_resource(Random::new(7));
/// Schedule::new().with(drop_loot).with(wander).run(&mut world, 1.0 / 60.0)?;
/// # Ok::<(), dacapo::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Random {
    pub(crate) seed: u64,
    /// How many times [`bits`](Self::bits) has been called.
    pub(crate) drawn: u64,
}

/// SplitMix64's step: 2^64 over the golden ratio.
const STEP: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64's output function. It is one to one, and each bit of its input affects all of its output.
#[inline]
fn mix(bits: u64) -> u64 {
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

impl Random {
    /// The generator for a seed. Any seed will do, and neighbouring ones give unrelated numbers.
    pub const fn new(seed: u64) -> Self {
        Self { seed, drawn: 0 }
    }

    /// A generator that follows from this one's seed and the arguments.
    #[inline]
    pub(crate) fn derive(&self, id: u64, tick: u64, purpose: &str) -> Self {
        // FNV-1a, which the compiler works out for a literal.
        let purpose = purpose
            .bytes()
            .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        Self::new(
            [purpose, tick, id].into_iter().fold(mix(self.seed), |seed, word| mix(seed.wrapping_add(STEP) ^ word)),
        )
    }

    /// 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.drawn = self.drawn.wrapping_add(1);
        mix(self.seed.wrapping_add(self.drawn.wrapping_mul(STEP)))
    }

    /// A whole number from 0 to `count - 1`.
    ///
    /// # Panics
    /// If `count` is zero.
    #[inline]
    #[track_caller]
    pub fn below(&mut self, count: u32) -> u32 {
        assert!(count > 0, "there is no whole number from 0 that is below 0");
        self.index(count as usize) as u32
    }

    /// A number that is at least `range.start` and less than `range.end`. An empty range gives its start.
    #[inline]
    pub fn float(&mut self, range: Range<f32>) -> f32 {
        let share = f64::from((self.bits() >> 40) as u32) / f64::from(1 << 24);
        let number = (f64::from(range.start) + (f64::from(range.end) - f64::from(range.start)) * share) as f32;
        // Rounding can reach the end.
        if number < range.end && number > range.start { number } else { range.start }
    }

    /// True with this probability: never at 0 or less, and always at 1 or more.
    #[inline]
    pub fn chance(&mut self, probability: f32) -> bool {
        ((self.bits() >> 11) as f64) < f64::from(probability) * (1_u64 << 53) as f64
    }

    /// One of the items, unless there are none.
    #[inline]
    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.index(items.len()))
    }

    /// Puts the items in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.index(last + 1)));
    }

    /// It draws once, whatever the width of `usize`. No index is likelier than another by more than `count` in 2^64.
    #[inline]
    fn index(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }
}
