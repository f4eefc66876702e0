//! Finds what is near in a dacapo world. It needs no upkeep, and its answers follow from the state alone.
//!
//! Say which component is a [`Position`], and take a [`Spatial`] in any system. The searches are [`Grid`]'s.
//!
//! ```
//! use dacapo::prelude::*;
//! use dacapo_spatial::{Position, Spatial};
//!
//! #[derive(Component, Clone)]
//! struct Place([f32; 2]);
//!
//! impl Position for Place {
//!     type Point = [f32; 2];
//!
//!     fn point(&self) -> [f32; 2] {
//!         self.0
//!     }
//! }
//!
//! #[derive(Component, Clone)]
//! struct Bomb;
//!
//! fn explode(bombs: Query<&Place, With<Bomb>>, things: Spatial<&Place>, mut commands: Commands) {
//!     for bomb in &bombs {
//!         things.within(bomb.0, 5.0).for_each(|victim| commands.despawn(victim.entity));
//!     }
//! }
//!
//! let mut world = World::new();
//! world.spawn((Place([0.0, 0.0]), Bomb));
//! world.spawn_batch([Place([3.0, 4.0]), Place([30.0, 4.0])]);
//! world.run(explode)?;
//! assert_eq!(world.len(), 1);
//! # Ok::<(), dacapo::Error>(())
//! ```
#![forbid(unsafe_code)]

mod grid;
mod parallel;
mod space;
mod spatial;
mod terms;

use dacapo::Entity;
pub use grid::{Grid, Layout, Point, Scalar, Spot};
pub use space::Space;
pub use spatial::Spatial;
pub use terms::{Carried, Position, Radius, Shape};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/spatial.md")]
mod manual {}
