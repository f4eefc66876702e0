#![no_main]

use std::sync::LazyLock;

use dacapo::data::Replay;
use dacapo::prelude::*;
use dacapo_fuzz::{assert_no_panic, game, resealed};
use serde::{Deserialize, Serialize};

static REGISTRY: LazyLock<Registry> = LazyLock::new(game::registry);
static SCHEDULE: LazyLock<Schedule> = LazyLock::new(game::schedule);

/// The commands of the stored replay of format 2.
#[derive(Serialize, Deserialize)]
enum Order {
    Say(String),
    March(Vec<u32>),
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(replay) = Replay::from_bytes_with_commands::<u8, Order>(&resealed(bytes)) {
        assert_no_panic(replay.play(&REGISTRY, &mut World::new(), &SCHEDULE));
    }
    match Replay::from_bytes::<game::Keys>(&resealed(bytes)) {
        Ok(replay) => assert_no_panic(replay.play(&REGISTRY, &mut World::new(), &SCHEDULE)),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
