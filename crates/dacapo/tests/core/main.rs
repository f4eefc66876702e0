//! The world, queries, systems and history, through the public API. One binary keeps the build quick.

mod changes;
mod commands;
mod events;
mod examples;
mod history;
mod history_memory;
mod hooks;
mod large_worlds;
mod model;
mod panics;
mod queries;
mod random_schedules;
mod relations;
mod restore;
mod schedules;
mod support;
mod views;
mod world;
