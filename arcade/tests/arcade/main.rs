//! The games' rules, the keys that they share, and the command line.

mod asteroids;
mod command;
mod controls;
mod determinism;
mod duel;
mod files;
mod grid;
mod jump;
mod network;
mod support;
mod swarm;
mod tanks;
