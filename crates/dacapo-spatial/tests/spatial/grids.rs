//! Grids of random spots, in every kind of space.

use dacapo::Random;
use dacapo_spatial::{Grid, Layout, Point, Spot};

use crate::plain::{Number, Plain};

const ODD: [f32; 9] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 3e19, -1e9, 1e-42, -0.0];

fn pick<T: Copy>(dice: &mut Random, items: &[T]) -> T {
    *dice.choose(items).unwrap()
}

/// A way of scattering points: evenly, in clumps and piles, on a lattice, along a strip, and with odd ones among them.
struct Scatter<const N: usize> {
    sides: [f32; N],
    centres: Vec<[f32; N]>,
    clumped: f32,
    odd: f32,
    lattice: bool,
}

impl<const N: usize> Scatter<N> {
    fn new(dice: &mut Random, scale: f32) -> Self {
        let sides = [(); N].map(|()| scale * pick(dice, &[1.0, 1.0, 1.0, 0.3, 1.0 / 64.0, 0.0]));
        Self {
            sides,
            centres: (0..=dice.below(4)).map(|_| sides.map(|side| dice.float(0.0..side))).collect(),
            clumped: pick(dice, &[0.0, 0.5, 0.95]),
            odd: pick(dice, &[0.0, 0.0, 0.01]),
            lattice: dice.chance(0.4),
        }
    }

    fn point(&self, dice: &mut Random) -> [f32; N] {
        let centre = dice.chance(self.clumped).then(|| (pick(dice, &self.centres), pick(dice, &[0.0, 1e-4, 0.03])));
        std::array::from_fn(|axis| {
            let side = self.sides[axis];
            match centre {
                _ if dice.chance(self.odd) => pick(dice, &ODD),
                Some((centre, spread)) => centre[axis] + side * spread * dice.float(-1.0..1.0),
                None if self.lattice => side * (dice.below(20) as f32 - 2.0) / 16.0,
                None => side * dice.float(-0.2..1.2),
            }
        })
    }
}

fn agrees<S: Number, const N: usize>(scales: &[f32])
where
    [S; N]: Point<Scalar = S>,
{
    let seeds = std::env::var("DACAPO_SPATIAL_SEEDS").map_or(100, |count| count.parse().unwrap());
    let mut reused = Grid::<[S; N], u8, u32>::default();
    for seed in 0..seeds {
        println!("seed {seed}");
        let dice = &mut Random::new(seed);
        let scale = pick(dice, scales);
        let scatter = Scatter::<N>::new(dice, scale);
        let wraps = dice.chance(0.4);
        let wrap = scatter.sides.map(|side| S::of(if wraps && dice.chance(0.8) { side } else { 0.0 }));
        let cell_size = S::of(scale * pick(dice, &[0.0, 0.0, 1e-6, 0.1, 10.0]));
        let radii: &[f32] =
            pick(dice, &[&[0.0][..], &[0.0], &[0.01, 0.02], &[0.0, 0.001, 0.01, 0.01, 0.4, -1.0, f32::NAN]]);
        let mut numbers = Vec::from_iter(0..pick(dice, &[0, 1, 2, 30, 200, 700]));
        dice.shuffle(&mut numbers);
        let spots = Vec::from_iter(numbers.into_iter().map(|number: u32| {
            (number, scatter.point(dice).map(S::of), S::of(scale * pick(dice, radii)), dice.below(4) as u8)
        }));
        let list = || spots.iter().map(|&(number, at, radius, team)| Spot::new(number, at, team).with_radius(radius));

        let mut grid = Grid::<[S; N], u8, u32>::new(Layout::new().with_wrap(wrap).with_cell_size(cell_size));
        grid.fill(list());
        let plain = Plain::new(spots.iter().copied(), wrap);
        for _ in 0..12 {
            let far = pick(dice, &[1.0, 1.0, 1.0, 1.0, -3.0, 1e4]);
            let radius = scale * pick(dice, &[0.0, 1e-4, 0.03, 0.0625, 0.25, 0.5, 2.0, f32::INFINITY, -1.0, f32::NAN]);
            plain.check(&grid, |team| team, scatter.point(dice).map(|value| S::of(value * far)), S::of(radius), dice);
        }
        if spots.len() <= 200 {
            plain.check_pairs(&grid);
        }

        // Even the unordered answers owe nothing to what a grid held before.
        let mut fresh = Grid::<[S; N], u8, u32>::default();
        let [old, new] = [&mut reused, &mut fresh].map(|grid| {
            grid.fill(list());
            Vec::from_iter(grid.within_unordered([S::default(); N], S::of(scale)).map(|spot| spot.entity))
        });
        assert_eq!(old, new);
    }
}

const FLOAT_SCALES: [f32; 7] = [1.0, 64.0, 1000.0, 1000.0, 1e-17, 1e19, 1e37];
const INTEGER_SCALES: [f32; 4] = [16.0, 64.0, 10_000.0, 2e9];

#[test]
fn floats_on_a_plane_agree_with_a_double_loop() {
    agrees::<f32, 2>(&FLOAT_SCALES);
}

#[test]
fn floats_in_space_agree_with_a_double_loop() {
    agrees::<f32, 3>(&FLOAT_SCALES);
}

#[test]
fn integers_on_a_plane_agree_with_a_double_loop() {
    agrees::<i32, 2>(&INTEGER_SCALES);
}

#[test]
fn integers_in_space_agree_with_a_double_loop() {
    agrees::<i32, 3>(&INTEGER_SCALES);
}
