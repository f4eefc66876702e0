#![no_main]

use std::sync::LazyLock;

use dacapo::prelude::*;
use dacapo_fuzz::{assert_no_panic, game, resealed};

static REGISTRY: LazyLock<Registry> = LazyLock::new(game::registry);
static SCHEDULE: LazyLock<Schedule> = LazyLock::new(game::schedule);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut world = game::world(0, 2);
    let (before, sum) = (world.snapshot().unwrap(), REGISTRY.checksum(&mut world).unwrap());
    if let Err(error) = REGISTRY.load_bytes(&mut world, &resealed(bytes)) {
        assert!(!error.to_string().is_empty());
        assert_eq!(REGISTRY.checksum(&mut world).unwrap(), sum);
        return;
    }
    let mut copy = World::new();
    REGISTRY.load_bytes(&mut copy, &REGISTRY.save_bytes(&world).unwrap()).unwrap();
    assert_eq!(REGISTRY.checksum(&mut world).unwrap(), REGISTRY.checksum(&mut copy).unwrap());

    (0..3).for_each(|_| assert_no_panic(SCHEDULE.run(&mut world, 0.1)));
    copy.clear();
    world.restore(&before).unwrap();
    assert_eq!(REGISTRY.checksum(&mut world).unwrap(), sum);
});
