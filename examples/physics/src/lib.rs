//! A rapier2d toy that rewinds and saves: balls, crates and glass fall on a ledge, break, and drop off its ends.
//!
//! `engine` is the part to copy for any crate that has state of its own.
#![forbid(unsafe_code)]

mod engine;
mod screen;
mod textures;
mod toy;

pub use engine::{Body, Engine, Placement, Shape};
pub use screen::draw;
pub use textures::{Sprite, Texture};
pub use toy::{DELTA, Throw, Toy};
