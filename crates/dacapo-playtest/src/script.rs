//! Inputs without their type: what to roll for each lane in each tick.

use crate::Dice;

/// The rolls behind one lane's input. The input function is given the same ones for as long as they are held.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Held {
    pub seed: u64,
    /// A bit for each roll that gives its plain result.
    pub plain: u64,
}

impl Held {
    pub const PLAIN: Self = Self { seed: 0, plain: !0 };

    pub fn random(dice: &mut Dice) -> Self {
        Self { seed: dice.whole(0..=u64::MAX), plain: 0 }
    }

    pub fn dice(self) -> Dice {
        Dice { seed: self.seed, plain: self.plain, rolls: 0 }
    }
}

/// For each tick, a [`Held`] for each lane.
#[derive(Clone, PartialEq)]
pub(crate) struct Script {
    /// At least one, even in a game that takes no input.
    pub lanes: usize,
    /// In so many of them, which come first, random play holds its dice for some ticks.
    holding: usize,
    pub held: Vec<Held>,
}

impl Script {
    pub fn new(lanes: usize, holding: usize) -> Self {
        Self { lanes: lanes.max(1), holding, held: Vec::new() }
    }

    pub fn ticks(&self) -> usize {
        self.held.len() / self.lanes
    }

    /// The lanes' inputs in the tick that follows `done` others.
    pub fn tick(&self, done: usize) -> &[Held] {
        &self.held[done * self.lanes..][..self.lanes]
    }

    pub fn truncate(&mut self, ticks: usize) {
        self.held.truncate(ticks * self.lanes);
    }

    /// Appends a stretch of random play.
    pub fn extend(&mut self, stretch: &Stretch) {
        let mut dice = Dice::new(stretch.seed);
        let mut lanes = vec![(Held::PLAIN, 0); self.lanes];
        for tick in 0..stretch.to {
            for (lane, (held, left)) in lanes.iter_mut().enumerate() {
                if *left == 0 {
                    let longest = if lane < self.holding { stretch.longest_hold } else { 1 };
                    (*held, *left) = (Held::random(&mut dice), dice.whole(1..=longest));
                }
                *left -= 1;
                self.held.extend((tick >= stretch.from).then_some(*held));
            }
        }
    }
}

/// Some ticks of the random play that follows from a seed.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub seed: u64,
    pub longest_hold: u32,
    pub from: u32,
    pub to: u32,
}
