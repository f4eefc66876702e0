//! Small games that show how to use dacapo, and the shell that plays them in a window, a browser or neither.
//!
//! - A [`Game`] is a folder under [`games`]: its world, its rules, its view and its bot. It knows no window.
//! - A [`Session`] is one game in play: the world, its schedule and its history.
//! - A [`Run`] is a session as the command line asked for it. Its [`Driver`] decides what the next tick is, and
//!   its [`Tool`]s get the session between ticks.
//!
//! ```
//! use arcade::games::tanks::Tanks;
//! use arcade::{Session, Setup};
//!
//! let mut session = Session::of::<Tanks>(Setup { seed: 7, count: 4 })?;
//! session.play(100)?;
//! let picture = arcade::draw::to_png(session.draw()?)?;
//! # assert!(session.world.tick() == 100 && !picture.is_empty());
//! # anyhow::Ok(())
//! ```
#![cfg_attr(not(target_arch = "wasm32"), forbid(unsafe_code))]

mod cli;
pub mod common;
mod controls;
#[cfg(not(target_arch = "wasm32"))]
mod diff;
pub mod draw;
mod foreign;
mod game;
pub mod games;
mod headless;
#[cfg(not(target_arch = "wasm32"))]
mod inspect;
mod keyboard;
#[cfg(not(target_arch = "wasm32"))]
mod network;
mod online;
mod platform;
#[cfg(not(target_arch = "wasm32"))]
mod playtest;
mod replay;
mod run;
mod session;
mod start;
mod window;

pub use cli::Options;
pub use controls::Controls;
pub use game::{Count, Entry, Game, Info, Setup, TICK, Visitor};
pub use games::{GAMES, visit_games};
pub use keyboard::{Key, Keyboard};
#[cfg(not(target_arch = "wasm32"))]
pub use network::NetworkOptions;
pub use online::OnlineOptions;
pub use run::{Driver, Run, Tool};
pub use session::{Pace, Session};
pub use start::main;

#[cfg(doctest)]
#[doc = include_str!("../../docs/games.md")]
struct Manual;
