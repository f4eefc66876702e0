//! The world, queries, systems and history, through the public API. One binary keeps the build quick.

#[cfg(feature = "serde")]
mod batches;
mod blending;
mod busy_pool;
mod caches;
mod changes;
mod commands;
mod compile_errors;
mod cosmetic_changes;
mod edges;
mod events;
mod examples;
mod following;
mod history;
mod history_memory;
mod hooks;
mod inactive;
mod large_worlds;
mod layers;
mod lifecycle;
#[cfg(feature = "serde")]
mod mirror;
#[cfg(feature = "serde")]
mod model;
mod observers;
mod panics;
mod patches;
mod queries;
mod query_paths;
mod random_numbers;
mod random_schedules;
mod relations;
mod restore;
mod schedules;
mod support;
mod views;
mod world;
