//! Safe programs that try to reach undefined behaviour.

mod aliasing;
mod panics;
mod reentry;
