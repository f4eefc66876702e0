//! The benchmark's workloads, timing and reports. It knows no ECS.
//!
//! A contestant offers an [`Entry`] for each [`Job`] that it can do. A [`Workload`] is a job at a
//! size, with a target. [`main`] builds a [`Trial`] from every entry, checks that they all reach the
//! same result, and times them in turn.

mod cli;
pub mod colony;
pub mod data;
mod figures;
pub mod game;
pub mod graph;
mod growth;
mod measure;
mod memory;
pub mod model;
pub mod mods;
pub mod rewind;
pub mod spatial;
pub mod swarm;
pub mod table;
mod threads;
mod trial;
mod workload;

pub use cli::main;
pub use figures::{Figures, OURS, Standing};
pub use growth::Growth;
pub use memory::CountingAllocator;
pub use trial::{Build, Entry, Roster, Trial};
pub use workload::{Group, Job, Unit, WORKLOADS, Workload};
