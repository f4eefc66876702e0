//! Worlds as data: the registry, checksums, saves, migrations, diffs, replays and the determinism check.
#![cfg(feature = "serde")]

mod by_name;
mod checksum;
mod conditions;
mod damage;
mod determinism;
mod diff;
mod files;
mod game;
mod migration;
mod observers;
mod players;
mod plugins;
mod replay;
mod retention;
mod save;
mod signatures;
mod whole_entities;

use dacapo::prelude::*;

/// Asserts that an error's message holds each of some texts.
#[track_caller]
fn says(error: impl std::fmt::Display, parts: &[&str]) {
    let message = error.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}

/// A new world with the same state.
fn reloaded(registry: &Registry, world: &World) -> World {
    let mut other = World::new();
    registry.load_bytes(&mut other, &registry.save_bytes(world).unwrap()).unwrap();
    other
}

/// An empty folder for one test.
fn scratch(test: &str) -> std::path::PathBuf {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("data-{test}"));
    _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}
