//! The games' rules, the keys that they share, and the command line.

mod asteroids;
mod command;
mod controls;
mod determinism;
mod duel;
mod files;
mod first_release;
mod grid;
mod help;
mod jump;
mod network;
mod online;
mod playtest;
mod support;
mod swarm;
mod tanks;
