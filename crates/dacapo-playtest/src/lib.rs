//! A playtester for [`dacapo`] games. It searches for inputs that break a game, shrinks them to a few ticks, and
//! writes a replay that opens in the inspector.
//!
//! ```
//! use dacapo::prelude::*;
//! use dacapo_playtest::{Playtest, Report};
//!
//! #[derive(Resource, Clone, serde::Serialize, serde::Deserialize)]
//! struct Floor(i32);
//!
//! fn ride(mut floor: ResMut<Floor>, button: Input<i32>) {
//!     floor.0 = (floor.0 + button.get(0).unwrap_or(&0)).clamp(0, 101);
//! }
//!
//! fn lobby() -> World {
//!     let mut world = World::new();
//!     world.insert_resource(Floor(0));
//!     world
//! }
//!
//! let (mut registry, game) = (Registry::new(), Schedule::new().with(ride));
//! registry.resource::<Floor>("floor");
//! # let folder = tempfile::tempdir()?;
//! let error = Playtest::new(&registry, &game, lobby)
//!     .with_input(1, |dice, _, _| dice.whole(-1..=1))
//!     .with_check("the lift stays under the roof", |world| world.resource::<Floor>().0 <= 100)
//!     # .with_shrink_ticks(50_000)
//!     .run(&folder)
//!     .unwrap_err();
//! assert_eq!(error.downcast_ref::<Report>().unwrap().failure().unwrap().tick(), 101);
//! # Ok::<(), dacapo::Error>(())
//! ```
//!
//! `docs/playtest.md` in dacapo's repository says how the search works, and how well.
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `inspect` | on | Opening a replay in the inspector through the test that wrote it |
#![forbid(unsafe_code)]

mod budget;
mod dice;
mod game;
mod hash;
mod input;
mod leaves;
mod observer;
mod open;
mod paths;
mod places;
mod playtest;
mod replays;
mod report;
mod run;
mod script;
mod search;
mod session;
mod shrink;
mod tempo;
mod threads;

pub use dice::Dice;
pub use playtest::{Playtest, Verdict};
pub use report::{Failure, Report};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/playtest.md")]
struct Manual;
