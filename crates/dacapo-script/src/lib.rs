//! Mods for a dacapo game: folders of schemas, scenes and scripts, which rewind, save and replicate with it.
//!
//! A game opens each [`Mod`], and has [`Mods`] load them into its `App`. The manual's page `docs/mods.md` says how to
//! write one.
//!
//! ```
//! use dacapo::{App, data::json};
//! use dacapo_script::{Mod, Mods};
//!
//! let manifest = r#"{ "name": "rust", "version": "1.0", "schemas": ["types.json"], "scripts": ["rules.rhai"] }"#;
//! let types = r#"{ "components": { "wear": { "type": "u32" } } }"#;
//! let rules = r#"
//!     system("corrode", #{ has: ["wear"], writes: ["wear"] });
//!     fn corrode(things) { for thing in things { thing.wear += 1; } }
//! "#;
//! let rust = Mod::from_files([("mod.json", manifest), ("types.json", types), ("rules.rhai", rules)])?;
//!
//! let mut app = App::new();
//! Mods::new().with(rust).load(&mut app)?;
//! let game = app.build()?;
//!
//! let mut world = game.new_world();
//! let gate = world.spawn(());
//! game.registry().insert(&mut world, gate, "rust/wear", &json!(4))?;
//! game.schedule().run(&mut world, 1.0)?;
//! assert_eq!(game.registry().get(&world, gate, "rust/wear")?, json!(5));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod error;
mod files;
mod manifest;
mod mods;
mod script;

pub use error::ModError;
pub use files::Mod;
pub use mods::Mods;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/mods.md")]
mod manual {}
