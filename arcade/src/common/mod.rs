//! What two games or more share.

mod grid;
mod motion;
mod rng;

pub use grid::{Circle, Grid, wrapped_offset};
pub use motion::{Motion, Transform, direction, movement};
pub use rng::Rng;
