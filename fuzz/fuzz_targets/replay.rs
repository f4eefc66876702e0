#![no_main]

use std::sync::LazyLock;

use dacapo::data::Replay;
use dacapo::prelude::*;
use dacapo_fuzz::{assert_no_panic, game, resealed};

static REGISTRY: LazyLock<Registry> = LazyLock::new(game::registry);
static SCHEDULE: LazyLock<Schedule> = LazyLock::new(game::schedule);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match Replay::from_bytes::<game::Keys>(&resealed(bytes)) {
        Ok(replay) => assert_no_panic(replay.play(&REGISTRY, &mut World::new(), &SCHEDULE)),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
