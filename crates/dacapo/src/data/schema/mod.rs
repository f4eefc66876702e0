//! Types that are defined at run time, and the fields of Rust's types.
//!
//! A [`Schema`] is written in Rust or read from a `file`. Registering it interns a `definition`, whose `layout` gives it a
//! vtable and a `structure`. A Rust type gets a structure from [`Fields`]. Through a structure a value is read and written
//! as a [`Value`], and by the `codec` as serde would the matching Rust type.

mod codec;
mod definition;
mod fields;
mod file;
mod layout;
mod scalar;
mod structure;
mod tracking;
mod types;
mod value;

use std::fmt;
use std::sync::Arc;

pub(crate) use definition::Definition;
pub(crate) use fields::structure_of;
pub use fields::{Fields, field_of, variant_mut, variant_of};
pub(crate) use layout::{inside, occupy};
pub use structure::{Part, Structure};
pub use types::Type;
pub use value::Value;

use super::codec::json::read_layers;
use super::error::{DataError, Result};
use super::limits::SCHEMA_NAME_BYTES;
use super::role::Role;
use crate::base::Cause;
use crate::erased::AnyValue;
use definition::Blueprint;

/// A function that takes a value's JSON from one version to the next.
pub(crate) type Upgrade = Arc<dyn Fn(&mut serde_json::Value) -> Result<(), Cause> + Send + Sync>;

/// The description of a component, a resource or an event that has no Rust type. [`Registry::define`] makes it a type
/// like any other: it is rewound, saved, checksummed, replicated, written in scenes and shown in the inspector.
///
/// ```
/// use dacapo::dynamic::{Schema, Type};
/// use dacapo::{data::json, prelude::*};
///
/// let mana = Schema::component("mana", Type::fields([("now", Type::F32), ("regen", Type::F32)]));
/// let mut registry = Registry::new();
/// registry.define(&mana.default_value(json!({ "regen": 0.5 })))?;
///
/// let mut world = World::new();
/// let shaman = world.spawn(());
/// registry.insert(&mut world, shaman, "mana", &json!({ "now": 3 }))?;
/// assert_eq!(registry.get(&world, shaman, "mana")?, json!({ "now": 3.0, "regen": 0.5 }));
/// # Ok::<(), dacapo::Error>(())
/// ```
///
/// [`Registry::define`]: crate::Registry::define
#[derive(Clone)]
#[must_use = "give it to `Registry::define` or `App::define`"]
pub struct Schema {
    blueprint: Blueprint,
    default: Option<serde_json::Value>,
    pub(super) upgrades: Vec<Upgrade>,
    /// The file that it was read from, and its line and column there.
    place: Option<(Arc<str>, (usize, usize))>,
}

impl Schema {
    fn new(role: Role, name: &str, of: Type) -> Self {
        let blueprint = Blueprint { role, name: name.into(), of, sparse: false, tracked: false };
        Self { blueprint, default: None, upgrades: Vec::new(), place: None }
    }

    /// A component, with the name that it is to be registered under.
    pub fn component(name: &str, of: Type) -> Self {
        Self::new(Role::Component, name, of)
    }

    /// A resource.
    pub fn resource(name: &str, of: Type) -> Self {
        Self::new(Role::Resource, name, of)
    }

    /// An event.
    pub fn event(name: &str, of: Type) -> Self {
        Self::new(Role::Event, name, of)
    }

    /// Makes a component [`sparse`](crate::Component).
    pub fn sparse(mut self) -> Self {
        self.blueprint.sparse = true;
        self
    }

    /// Makes a component [`tracked`](crate::Component).
    pub fn tracked(mut self) -> Self {
        self.blueprint.tracked = true;
        self
    }

    /// Sets the default, as JSON like that of a scene. What it leaves out is zero, false, empty, an enum's first variant or
    /// [`Entity::PLACEHOLDER`](crate::Entity::PLACEHOLDER).
    pub fn default_value(self, value: serde_json::Value) -> Self {
        Self { default: Some(value), ..self }
    }

    /// Raises the version by one, and says how to change a value's JSON to match, as
    /// [`Registry::upgrade`](crate::Registry::upgrade) does. A schema starts at version 1.
    pub fn upgrade(
        mut self,
        upgrade: impl Fn(&mut serde_json::Value) -> Result<(), Box<dyn std::error::Error + Send + Sync>>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        self.upgrades.push(Arc::new(upgrade));
        self
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.blueprint.name
    }

    /// Gives it another name, as a mod loader does to put the mod's own in front.
    pub fn named(mut self, name: &str) -> Self {
        self.blueprint.name = name.into();
        self
    }

    pub(crate) fn role(&self) -> Role {
        self.blueprint.role
    }

    /// Says in an error which schema is at fault, and where it is written.
    pub(super) fn blame(&self, error: DataError) -> DataError {
        let error = error.in_type(self.name());
        self.place.iter().fold(error, |error, (file, position)| error.in_file(file).at(*position))
    }

    /// Checks all but the default, and returns how many parts its type has.
    fn check(&self) -> Result<usize> {
        let Blueprint { role, name, of, sparse, tracked } = &self.blueprint;
        if name.len() > 2 * SCHEMA_NAME_BYTES || name.contains(|c: char| c.is_control() || ".[]".contains(c)) {
            let help = format!("use up to {} characters, with no `.` and no brackets", 2 * SCHEMA_NAME_BYTES);
            return Err(DataError::invalid("this cannot be the name of a schema").help(help));
        }
        if *role != Role::Component && (*sparse || *tracked) {
            return Err(DataError::invalid("only a component can be sparse or tracked"));
        }
        of.check()
    }

    /// Its type, and its default.
    pub(super) fn define(&self) -> Result<(&'static Definition, AnyValue)> {
        let definition = self.blueprint.define(self.check()?)?;
        let codec = definition.codec;
        let blank = AnyValue::blank(codec.0.projection.whole());
        let Some(default) = &self.default else { return Ok((definition, blank)) };
        let read = || {
            use super::codec::json::{JsonCodec, Marking};
            read_layers(codec, &[&codec.write(blank.get())?.json(Marking::All), default], 1)
        };
        let default = super::codec::entity::with_entity_names(None, read);
        Ok((definition, default.map_err(|error| error.owned_by("in the default"))?))
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Blueprint { role, name, of, sparse, tracked } = &self.blueprint;
        f.debug_struct("Schema")
            .field(role.noun(), name)
            .field("type", of)
            .field("sparse", sparse)
            .field("tracked", tracked)
            .field("default", &self.default)
            .field("version", &(self.upgrades.len() + 1))
            .finish()
    }
}
