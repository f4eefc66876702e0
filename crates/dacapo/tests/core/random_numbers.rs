//! `Random`: its pinned output, its spread, and its place in the state.

use std::collections::BTreeSet;

use dacapo::Random;
use dacapo::prelude::*;

fn entity(index: u64) -> Entity {
    Entity::from_bits(1 << 32 | index).unwrap()
}

#[test]
fn the_output_is_pinned() {
    // The first three are those of SplitMix64's reference code.
    let mut random = Random::new(0);
    assert_eq!([(); 3].map(|()| random.bits()), [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4, 0x06c4_5d18_8009_454f]);
    let (mut random, mut items) = (Random::new(7), [1, 2, 3, 4, 5]);
    random.shuffle(&mut items);
    let drawn = (items, random.below(1000), random.float(-1.0..1.0), random.chance(0.5), random.choose(&[1, 2, 3]));
    assert_eq!(drawn, ([4, 5, 3, 1, 2], 452, -0.501_137, true, Some(&1)));
    assert_eq!(random.for_entity(entity(3), 5, "aim").bits(), 0xf304_0182_dd3a_e287);
}

#[test]
fn numbers_stay_in_their_range_and_fill_it_evenly() {
    let (mut random, mut counts) = (Random::new(1), [[0; 10]; 3]);
    for number in 0..20_000 {
        counts[0][random.below(10) as usize] += 1;
        counts[1][(random.float(-5.0..5.0) + 5.0) as usize] += 1;
        counts[2][random.for_entity(entity(number % 200), number / 200, "").below(10) as usize] += 1;
        assert_eq!(random.float(1.0..1.0_f32.next_up()), 1.0);
        assert!(random.float(f32::MIN..f32::MAX).is_finite() && random.chance(1.0) && !random.chance(0.0));
    }
    assert!(counts.as_flattened().iter().all(|count| (1830..2170).contains(count)), "{counts:?}");
    assert_eq!((random.float(2.0..2.0), random.choose::<u8>(&[]), random.chance(f32::NAN)), (2.0, None, false));
}

#[test]
fn an_entitys_numbers_follow_from_the_seed_and_the_arguments_alone() {
    let mut firsts = BTreeSet::new();
    for seed in 0..8 {
        let (fresh, mut used) = (Random::new(seed), Random::new(seed));
        for (index, tick, purpose) in (0..512).map(|case| (case % 16, case / 16 % 16, ["a", "b"][case as usize / 256]))
        {
            used.bits();
            assert_eq!(fresh.for_entity(entity(index), tick, purpose), used.for_entity(entity(index), tick, purpose));
            firsts.insert(fresh.for_entity(entity(index), tick, purpose).bits());
        }
    }
    assert_eq!(firsts.len(), 8 * 512);
}

#[test]
fn a_restore_takes_back_what_was_drawn() {
    let mut world = World::new();
    world.insert_resource(Random::new(3));
    let before = world.snapshot().unwrap();
    let first = world.resource_mut::<Random>().bits();
    world.restore(&before).unwrap();
    assert_eq!(world.resource_mut::<Random>().bits(), first);
}

#[test]
#[cfg(feature = "serde")]
fn a_save_goes_on_where_it_left_off_and_a_scene_needs_only_the_seed() {
    let (mut registry, mut world, mut loaded) = (Registry::new(), World::new(), World::new());
    registry.resource::<Random>("random");
    let scene = r#"{ "version": 1, "resources": { "random": { "seed": 18446744073709551615 } } }"#;
    world.spawn_scene(&registry.parse_scene("start.json", scene).unwrap()).unwrap();
    assert_eq!(world.resource_mut::<Random>().bits(), Random::new(u64::MAX).bits());
    registry.load_bytes(&mut loaded, &registry.save_bytes(&world).unwrap()).unwrap();
    assert_eq!(loaded.resource_mut::<Random>().bits(), world.resource_mut::<Random>().bits());
}

#[test]
#[cfg(feature = "rand_core")]
fn rands_distributions_draw_from_it() {
    use rand::{Rng, RngExt, SeedableRng};

    let (mut random, mut twin, mut bytes) = (Random::seed_from_u64(9), Random::new(9), [0; 11]);
    random.fill_bytes(&mut bytes);
    assert_eq!(bytes, [twin.bits().to_le_bytes(), twin.bits().to_le_bytes()].as_flattened()[..11]);
    let faces = BTreeSet::from_iter((0..100).map(|_| random.random_range(1..=6)));
    assert!(faces.into_iter().eq(1..=6));
}
