#![no_main]

#[path = "../../crates/dacapo/tests/delta/game.rs"]
mod game;

use std::sync::LazyLock;

use dacapo::data::{DeltaSender, Replica};
use dacapo::prelude::*;
use dacapo_fuzz::resealed;

static REGISTRY: LazyLock<Registry> = LazyLock::new(game::registry);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let bytes = resealed(bytes);
    let (mut world, mut replica) = (World::new(), Replica::new());
    check(&mut Replica::new(), &mut World::new(), &bytes);
    replica
        .apply(&REGISTRY, &mut world, include_bytes!("../../crates/dacapo/tests/delta/fixtures/first.delta"))
        .unwrap();
    check(&mut replica, &mut world, &bytes);
});

fn check(replica: &mut Replica, world: &mut World, delta: &[u8]) {
    let before = (REGISTRY.checksum(world).unwrap(), replica.receipt());
    if !replica.apply(&REGISTRY, world, delta).unwrap_or(false) {
        assert_eq!((REGISTRY.checksum(world).unwrap(), replica.receipt()), before);
        return;
    }
    assert!(!replica.apply(&REGISTRY, world, delta).unwrap());
    assert!(
        world.entities().all(|local| replica.remote(local).and_then(|remote| replica.local(remote)) == Some(local))
    );

    // A load checks every link, and a relay sends the world on.
    REGISTRY.load_bytes(&mut World::new(), &REGISTRY.save_bytes(world).unwrap()).unwrap();
    let (now, mut relayed) = (world.snapshot().unwrap(), World::new());
    let delta = DeltaSender::new(&REGISTRY).delta(world, &now).unwrap();
    Replica::new().apply(&REGISTRY, &mut relayed, &delta).unwrap();
    assert_eq!(relayed.len(), world.len());

    replica.clear(world);
    assert!(world.is_empty());
}
