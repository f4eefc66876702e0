//! The games' rules, the keys that they share, and the command line.

mod command;
mod controls;
mod determinism;
mod duel;
mod files;
mod jump;
mod support;
mod swarm;
mod tanks;
