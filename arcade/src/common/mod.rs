//! What two games or more share.

mod checks;
mod grid;
mod motion;
mod rng;

pub use checks::{count, every};
pub use grid::{Circle, Grid, wrapped_offset};
pub use motion::{Motion, Transform, direction, movement};
pub use rng::Rng;
