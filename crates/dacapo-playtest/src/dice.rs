//! The random numbers from which inputs are drawn.

use std::ops::{Range, RangeInclusive};

use crate::hash::mix;

/// The random numbers from which a playtest's inputs are drawn.
///
/// Each roll has a *plain* result: `false`, the number nearest to zero, or the first option. Shrinking replaces
/// rolls with those, so a shrunk input is always one that your function can make.
///
/// ```
/// # use dacapo_playtest::Dice;
/// struct Pad { x: i8, jump: bool }
///
/// let dice = &mut Dice::new(7);
/// let pad = Pad { x: dice.whole(-1..=1), jump: dice.chance(0.2) };
/// # assert!(pad.x.abs() <= 1);
/// ```
#[derive(Clone, Debug)]
pub struct Dice {
    pub(crate) seed: u64,
    /// A bit for each roll that gives its plain result. Rolls past the 64th share the last bit.
    pub(crate) plain: u64,
    /// How many rolls have been made.
    pub(crate) rolls: u64,
}

impl Dice {
    /// Dice whose rolls follow from `seed`, for using an input function outside a playtest.
    pub fn new(seed: u64) -> Self {
        Self { seed, plain: 0, rolls: 0 }
    }

    /// 64 random bits, or `None` for the plain result.
    fn roll(&mut self) -> Option<u64> {
        self.rolls += 1;
        (self.plain >> (self.rolls - 1).min(63) & 1 == 0).then(|| mix(self.seed, self.rolls))
    }

    /// A number from 0 up to, but not including, 1.
    fn share(&mut self) -> Option<f64> {
        self.roll().map(|bits| (bits >> 11) as f64 / (1_u64 << 53) as f64)
    }

    /// `true` with this probability.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.share().map_or(probability >= 1.0, |share| share < probability)
    }

    /// A whole number in `range`.
    ///
    /// # Panics
    /// If the range is empty, or holds more than 2⁶⁴ numbers.
    #[track_caller]
    pub fn whole<T: TryInto<i128> + TryFrom<i128>>(&mut self, range: RangeInclusive<T>) -> T {
        let (least, most) = range.into_inner();
        let number = least.try_into().ok().zip(most.try_into().ok()).and_then(|(least, most): (i128, i128)| {
            let choices = u128::from(u64::try_from(most.checked_sub(least)?).ok()?) + 1;
            Some(self.roll().map_or(0.clamp(least, most), |bits| least + ((u128::from(bits) * choices) >> 64) as i128))
        });
        number.and_then(|number| number.try_into().ok()).expect("the range must hold from 1 to 2⁶⁴ numbers")
    }

    /// A number in `range`.
    ///
    /// # Panics
    /// If the range is empty or not finite.
    #[track_caller]
    pub fn float(&mut self, Range { start, end }: Range<f32>) -> f32 {
        assert!(start < end && start.is_finite() && end.is_finite(), "no number can be drawn from {start}..{end}");
        let along = |share| (f64::from(start) + (f64::from(end) - f64::from(start)) * share) as f32;
        self.share().map_or(0.0, along).clamp(start, end.next_down())
    }

    /// One of `options`. Put first the one that does least.
    ///
    /// # Panics
    /// If there is none.
    #[track_caller]
    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        assert!(!options.is_empty(), "there is nothing to pick from");
        options[self.whole(0..=options.len() - 1)].clone()
    }
}
