//! Safe programs that try to reach undefined behaviour.

mod aliasing;
mod invariants;
mod panics;
mod reentry;
