//! A time-travel inspector for [`dacapo`] worlds. The program serves a page on which you can browse and edit its
//! entities, scrub back through its ticks, and ask which system wrote a value.
//!
//! ```no_run
//! # use dacapo::prelude::*;
//! # let (mut world, game, registry) = (World::new(), Schedule::new(), Registry::new());
//! let mut inspector = dacapo_inspect::Inspector::start()?; // Prints the address to open.
//! loop {
//!     if inspector.serve(&mut world, &game, &registry) {
//!         game.run(&mut world, 1.0 / 60.0)?;
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The page and the JSON routes behind it are described in `docs/inspector.md` of dacapo's repository.
#![forbid(unsafe_code)]

mod http;
mod inspector;
mod options;
mod replay;
mod routes;

pub use inspector::Inspector;
pub use options::Options;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/inspector.md")]
struct Manual;
