//! Random operations on a world and on a plain model of it, which must agree.
//!
//! `DACAPO_MODEL_OPS` sets how many operations each test makes in all.

mod check;
mod kinds;
mod ops;
mod plain;

use fastrand::Rng;

use crate::support::Token;
use ops::Pair;

const OPS_PER_SEED: usize = if cfg!(miri) { 60 } else { 2000 };

fn seeds() -> u64 {
    let default = if cfg!(miri) { OPS_PER_SEED } else { 12_000 };
    let ops = std::env::var("DACAPO_MODEL_OPS").map_or(default, |ops| ops.parse().expect("a number of operations"));
    ops.div_ceil(OPS_PER_SEED) as u64
}

#[test]
fn random_operations_snapshots_and_restores_agree_with_a_plain_model() {
    for seed in 0..seeds() {
        let (mut rng, mut pair, mut kept) = (Rng::with_seed(seed), Pair::new(seed % 2 == 0), Vec::new());
        for op in 0..OPS_PER_SEED {
            match rng.u32(..40) {
                0 | 1 => kept.push(pair.snapshot()),
                2 if !kept.is_empty() => {
                    pair.restore(&kept[rng.usize(..kept.len())]);
                    pair.check(seed);
                }
                3 if kept.len() > 6 => drop(kept.swap_remove(rng.usize(..kept.len()))),
                4 if op % 8 == 0 => pair.fork().check(seed),
                _ => pair.random_op(&mut rng),
            }
            if op % 32 == 0 {
                pair.check(seed);
            }
        }
        drop((pair, kept));
        assert_eq!((Token::live(), kinds::live_markers()), (0, 0), "seed {seed}: values were leaked");
    }
}

#[test]
fn a_world_that_rolls_back_wrong_turns_ends_like_one_that_never_took_them() {
    for seed in 0..seeds().div_ceil(3) {
        let (mut straight, mut winding) = (Pair::new(seed % 2 == 0), Pair::new(seed % 2 == 0));
        let (mut rng, mut detours) = (Rng::with_seed(seed), Rng::with_seed(!seed));
        for op in 0..OPS_PER_SEED {
            if detours.u32(..12) == 0 {
                let before = winding.snapshot();
                (0..detours.u32(1..20)).for_each(|_| winding.random_op(&mut detours));
                winding.restore(&before);
            }
            winding.random_op(&mut rng.clone());
            straight.random_op(&mut rng);
            if op % 32 == 0 {
                assert_eq!(winding.orders(), straight.orders(), "seed {seed}, operation {op}");
            }
        }
        winding.check(seed);
        for _ in 0..500 {
            assert_eq!(winding.world.spawn(()), straight.world.spawn(()), "seed {seed}");
        }
    }
}
