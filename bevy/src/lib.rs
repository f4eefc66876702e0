//! Runs a [dacapo] game under Bevy: Bevy draws, plays sounds and loads assets, and dacapo has the rules.
//!
//! - [`DacapoPlugin`] runs a [`Driver`] on the [`GameWorld`] in each frame: a [`LocalGame`], a `dacapo_net::Session`
//!   or a `dacapo_online::Client`.
//! - [`Controls`] carries input from frames to ticks.
//! - [`DacapoAppExt`] says what Bevy is shown. Each mirrored entity gets a *twin*, a Bevy entity with a [`Twin`]
//!   component. Events arrive as the messages [`Predicted`] and [`Confirmed`].
//!
//! | Feature | Adds |
//! |---|---|
//! | `session` | `dacapo_net::Session` as a driver |
//! | `online` | `dacapo_online::Client` as a driver |
//! | `inspect` | `LocalGame::with_inspector` |

mod controls;
mod drivers;
mod events;
mod feeds;
mod game_world;
mod plugin;
mod pose;
mod twins;

pub use controls::Controls;
pub use drivers::{Driver, LocalGame};
pub use events::{Confirmed, Predicted};
pub use game_world::{GameWorld, Status};
pub use plugin::{DacapoAppExt, DacapoPlugin, DacapoSystems};
pub use pose::Pose;
pub use twins::{Twin, Twins};

#[cfg(all(doctest, feature = "online", feature = "inspect"))]
#[doc = include_str!("../../docs/bevy.md")]
struct Manual;
