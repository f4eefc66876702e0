//! Random operations on a world and on a plain model of it, which must agree.
//!
//! `DACAPO_MODEL_OPS` sets how many operations each test makes on small worlds in all.
//! The number of large worlds grows with it.

mod check;
mod edges;
mod kinds;
mod observers;
mod ops;
mod plain;
mod states;

use fastrand::Rng;

use crate::support::Token;
use ops::{GROUP_ROWS, Pair};

const OPS_PER_SEED: usize = if cfg!(miri) { 60 } else { 2000 };

/// What one seed uses. Hooks and relations each turn off fast paths, so some seeds must go without.
#[derive(Clone, Copy, Debug)]
pub struct Mix {
    seed: u64,
    hooks: bool,
    observers: bool,
    relations: bool,
    /// Whether tables have about [`GROUP_ROWS`] rows. Each operation costs more then, so there are fewer.
    large: bool,
}

impl Mix {
    fn ops(self) -> usize {
        if self.large { 150 } else { OPS_PER_SEED }
    }

    fn start(self) -> Pair {
        let mut pair = Pair::new(self);
        if self.large {
            pair.resize(GROUP_ROWS + 30, 0, self.hooks);
        }
        pair
    }
}

/// Runs a test for each seed, and names the one that fails.
fn for_each_mix(large: bool, test: fn(Mix)) {
    let default = if cfg!(miri) { OPS_PER_SEED } else { 4 * OPS_PER_SEED };
    let ops = std::env::var("DACAPO_MODEL_OPS").map_or(default, |ops| ops.parse().expect("a number of operations"));
    for seed in 0..ops.div_ceil(if large { 2 * OPS_PER_SEED } else { OPS_PER_SEED }) as u64 {
        let mix =
            Mix { seed, hooks: matches!(seed % 4, 0 | 3), observers: seed % 4 >= 2, relations: seed % 2 == 0, large };
        assert!(std::panic::catch_unwind(|| test(mix)).is_ok(), "it failed with {mix:?}");
        assert_eq!((Token::live(), kinds::live_markers()), (0, 0), "values were leaked with {mix:?}");
    }
}

fn agrees_with_the_model(mix: Mix) {
    let (mut rng, mut pair) = (Rng::with_seed(mix.seed), mix.start());
    let (mut snapshots, mut saves) = (vec![pair.snapshot()], vec![pair.save()]);
    for op in 0..mix.ops() {
        match rng.u32(..if mix.large { 100 } else { 160 }) {
            0..8 => snapshots.push(pair.snapshot()),
            8..12 => {
                pair.restore(&snapshots[rng.usize(..snapshots.len())]);
                pair.check();
            }
            12..16 if snapshots.len() > 6 => drop(snapshots.swap_remove(rng.usize(..snapshots.len()))),
            16 | 17 => saves.push(pair.save()),
            18 => {
                pair.load(&saves[rng.usize(..saves.len())]);
                pair.check();
            }
            19 => {
                let mut copy = if rng.bool() { pair.fork() } else { pair.reloaded() };
                copy.tick();
                copy.check();
            }
            _ => pair.random_op(&mut rng),
        }
        if op % 32 == 31 && !mix.large {
            pair.check();
        }
    }
    pair.check();
    pair.reloaded().check();
}

fn ends_alike_after_detours(mix: Mix) {
    let (mut straight, mut winding) = (mix.start(), mix.start());
    let (mut rng, mut detours) = (Rng::with_seed(mix.seed), Rng::with_seed(!mix.seed));
    let wander = |pair: &mut Pair, detours: &mut Rng| (0..detours.u32(1..20)).for_each(|_| pair.random_op(detours));
    for op in 0..mix.ops() / 2 {
        match detours.u32(..60) {
            0..5 => {
                let before = winding.snapshot();
                wander(&mut winding, &mut detours);
                winding.restore(&before);
            }
            5 => {
                let before = winding.save();
                wander(&mut winding, &mut detours);
                winding.load(&before);
            }
            6 => winding = if detours.bool() { winding.fork() } else { winding.reloaded() },
            _ => {}
        }
        winding.random_op(&mut rng.clone());
        straight.random_op(&mut rng);
        if op % 32 == 0 {
            assert_eq!(winding.orders(), straight.orders(), "operation {op}");
            assert_eq!(winding.checksum(), straight.checksum(), "operation {op}");
        }
    }
    winding.check();
    assert!(winding.save_bytes() == straight.save_bytes(), "the two worlds save other bytes");
    for _ in 0..500 {
        assert_eq!(winding.world.spawn(()), straight.world.spawn(()));
    }
}

#[test]
fn random_operations_restores_and_loads_agree_with_a_plain_model() {
    for_each_mix(false, agrees_with_the_model);
}

#[test]
#[cfg_attr(miri, ignore = "too large")]
fn large_worlds_agree_with_a_plain_model() {
    for_each_mix(true, agrees_with_the_model);
}

#[test]
fn a_world_that_rolls_back_or_reloads_ends_like_one_that_never_did() {
    for_each_mix(false, ends_alike_after_detours);
}

#[test]
#[cfg_attr(miri, ignore = "too large")]
fn a_large_world_that_rolls_back_or_reloads_ends_like_one_that_never_did() {
    for_each_mix(true, ends_alike_after_detours);
}
