//! Components, resources, events, queries and systems that are made while the program runs.
//!
//! It is what a scripting language, an editor or a mod loader is built on. The manual's page is `docs/schemas.md`.
//!
//! - A [`Schema`] defines a type that has no Rust type, and [`Fields`] shows the fields of one that has.
//! - A [`DynamicType`] is a registered type of either kind, and a [`Field`] is a handle to one of its fields.
//! - A [`DynamicQuery`] finds entities, and [`Dynamic`] reads and writes their fields.
//! - A [`DynamicAccess`] declares what a system or an observer reaches through its `Dynamic`.
//!
//! ```
//! use dacapo::dynamic::{Dynamic, DynamicAccess, DynamicQuery, Schema, Type, Value};
//! use dacapo::prelude::*;
//!
//! let mut registry = Registry::new();
//! registry.define(&Schema::component("mana", Type::fields([("now", Type::F32), ("regen", Type::F32)])))?;
//! let mana = registry.component_type("mana")?;
//! let (now, regen) = (mana.field::<f32>("now")?, mana.field::<f32>("regen")?);
//!
//! let casters = DynamicQuery::new().with(&mana)?;
//! let regenerate = DynamicAccess::new().writes(&mana).system("regenerate", move |mut world: Dynamic| {
//!     world.for_each(&casters, |mut caster| caster.set(&now, caster.get(&now)? + caster.get(&regen)?))
//! });
//!
//! let mut world = World::new();
//! let shaman = world.spawn_dynamic([(&mana, &Value::fields([("regen", 0.5.into())]))])?;
//! Schedule::new().with(regenerate).run(&mut world, 1.0)?;
//! assert_eq!(world.field(shaman, &registry.field::<f32>("mana.now")?), Some(0.5));
//! # Ok::<(), dacapo::Error>(())
//! ```

mod access;
mod edits;
mod field;
mod observer;
mod param;
mod query;
pub(crate) mod types;

pub use crate::world::Occasion;
pub use access::DynamicAccess;
pub use dacapo_derive::Fields;
pub use field::{Field, FieldType};
pub use param::{Dynamic, Row};
pub use query::DynamicQuery;
pub use types::DynamicType;

pub use crate::data::schema::{Fields, Schema, Type, Value};
