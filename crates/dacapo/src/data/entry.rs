//! All that can be done with the values of one registered type, without knowing the type.

use std::any::{Any, TypeId};
use std::sync::Arc;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::binary::{decode, encode, transcode};
use super::error::{DataError, DataErrorKind, KeyFault, Result};
use super::events::EventOps;
use super::hash::append_hashed;
use super::json::{Codec, read_layers};
use crate::component::Info;
use crate::error::Cause;
use crate::event::ChangeClock;
use crate::storage::{AnyValue, Block, Kind, Pile};
use crate::system::Switches;
use crate::world::World;

/// Each role has names of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Role {
    Component,
    Resource,
    Event,
}

impl Role {
    pub(crate) fn noun(self) -> &'static str {
        ["component", "resource", "event"][self as usize]
    }
}

pub(crate) type Upgrade = Arc<dyn Fn(&mut Value) -> Result<(), Cause> + Send + Sync>;

/// One registered type.
#[derive(Clone)]
pub(crate) struct Entry {
    pub name: Arc<str>,
    pub role: Role,
    /// How the world stores it. For an event, this is its channel; all else here is about one event.
    pub info: &'static Info,
    pub ops: Ops,
    pub default: Option<Arc<dyn Fn() -> AnyValue + Send + Sync>>,
    pub after_load: Option<Arc<dyn Fn(&mut dyn Any) + Send + Sync>>,
    /// The first takes version 1 to version 2.
    pub upgrades: Vec<Upgrade>,
    pub kept: Option<KeptOps>,
    pub events: Option<EventOps>,
}

/// Appends the bytes of a value, or of each value in a block.
#[derive(Clone, Copy)]
pub(crate) struct Writer {
    pub one: fn(&dyn Any, &mut Vec<u8>) -> Result<()>,
    pub block: fn(Block<'_>, &mut Vec<u8>) -> Result<()>,
}

/// The code that is compiled for each type.
#[derive(Clone, Copy)]
pub(crate) struct Ops {
    pub id: TypeId,
    pub codec: Codec,
    /// As MessagePack.
    pub encode: Writer,
    /// As the input of a checksum.
    pub hash: Writer,
    /// Which of some rows hold a value in both blocks, and one that hashes differently.
    pub unlike: fn(Block<'_>, Block<'_>, u64, &mut [Vec<u8>; 2]) -> u64,
    pub swap: fn(&mut dyn Any, &mut dyn Any),
    kind: &'static Kind,
    decode: fn(&[u8], usize, &mut Pile) -> bool,
}

pub(crate) fn cast<T: 'static>(value: &dyn Any) -> &T {
    value.downcast_ref().expect("an entry is given only its own type")
}

pub(crate) fn cast_mut<T: 'static>(value: &mut dyn Any) -> &mut T {
    value.downcast_mut().expect("an entry is given only its own type")
}

impl Ops {
    pub fn of<T: Serialize + DeserializeOwned + Send + Sync + 'static>() -> Self {
        Self {
            id: TypeId::of::<T>(),
            codec: Codec::of::<T>(),
            encode: Writer {
                one: |value, bytes| encode(std::slice::from_ref(cast::<T>(value)), bytes),
                block: |block, bytes| block.runs::<T>().try_for_each(|(_, run)| encode(run, bytes)),
            },
            hash: Writer {
                one: |value, bytes| append_hashed(std::slice::from_ref(cast::<T>(value)), bytes),
                block: |block, bytes| block.runs::<T>().try_for_each(|(_, run)| append_hashed(run, bytes)),
            },
            unlike: super::unlike::rows_unlike::<T>,
            swap: |one, other| std::mem::swap(cast_mut::<T>(one), cast_mut(other)),
            kind: const { &Kind::opaque::<T>() },
            decode: decode::<T>,
        }
    }
}

/// For the kept copy of a tracked component, which is an `Option<T>`.
#[derive(Clone, Copy)]
pub(crate) struct KeptOps {
    pub get: fn(&dyn Any) -> Option<&dyn Any>,
    /// Adds an option to the last pile for each flag, taking a value from the first for each that is set.
    pub wrap: fn(Pile, &mut dyn Iterator<Item = bool>, &mut Pile),
}

impl KeptOps {
    pub fn of<T: 'static>() -> Self {
        Self {
            get: |kept| cast::<Option<T>>(kept).as_ref().map(|value| value as _),
            wrap: |values, present, kept| {
                let mut values = values.into_vec::<T>().into_iter();
                kept.fill(|| present.next().map(|present| if present { values.next() } else { None }));
            },
        }
    }
}

impl Entry {
    pub fn new(name: &str, role: Role, info: &'static Info, ops: Ops) -> Self {
        let name = name.into();
        Self { name, role, info, ops, default: None, after_load: None, upgrades: Vec::new(), kept: None, events: None }
    }

    pub fn version(&self) -> u32 {
        self.upgrades.len() as u32 + 1
    }

    /// Whether this is one of the library's own books with nothing in it, which equals having none.
    pub fn is_blank(&self, stored: &dyn Any) -> bool {
        self.events.is_some_and(|events| (events.view)(stored).is_blank())
            || stored.downcast_ref() == Some(&ChangeClock::default())
            || stored.downcast_ref() == Some(&Switches::default())
    }

    /// The resource or channel in a world, if it is state.
    pub fn state_in<'w>(&self, world: &'w World) -> Option<&'w dyn Any> {
        world.resources.get_any(self.info).filter(|&stored| self.info.is_state() && !self.is_blank(stored))
    }

    pub fn to_json(&self, value: &dyn Any) -> Result<Value> {
        (self.ops.codec.write)(value).map_err(|error| error.in_type(&self.name))
    }

    /// The type's default, if it has one. An `Entity` in it goes through the thread's scope like any other.
    pub fn default_json(&self) -> Result<Option<Value>> {
        self.default.as_ref().map(|default| self.to_json(&*default())).transpose()
    }

    /// Merges JSON values, lowest first, and runs the after-load function. Unknown fields are refused in the
    /// layers from `checked_from` up. The default is not among the layers unless the caller puts it there.
    pub fn read_json(&self, layers: &[&Value], checked_from: usize) -> Result<AnyValue> {
        let mut value = read_layers(self.ops.codec, layers, checked_from).map_err(|error| error.in_type(&self.name))?;
        self.after_load.iter().for_each(|after_load| after_load(&mut *value));
        Ok(value)
    }

    /// Reads a value over the type's default.
    pub fn read_over_default(&self, value: &Value) -> Result<AnyValue> {
        match self.default_json()? {
            Some(default) => self.read_json(&[&default, value], 1),
            None => self.read_json(&[value], 0),
        }
    }

    pub fn check_version(&self, version: u32) -> Result<()> {
        if (1..=self.version()).contains(&version) {
            return Ok(());
        }
        let message =
            format!("the data has version {version}, and this program knows versions 1 to {}", self.version());
        Err(DataError::new(DataErrorKind::Version, message).in_type(&self.name))
    }

    /// Brings a value that was written at `version` up to the present one.
    pub fn upgrade(&self, value: &mut Value, version: u32) -> Result<()> {
        self.check_version(version)?;
        (version..).zip(&self.upgrades[version as usize - 1..]).try_for_each(|(from, upgrade)| {
            upgrade(value).map_err(|cause| {
                let message = format!("the upgrade from version {from} failed: {cause}");
                DataError::new(DataErrorKind::Migration, message).in_type(&self.name)
            })
        })
    }

    /// Appends a value as MessagePack.
    pub fn encode(&self, value: &dyn Any, bytes: &mut Vec<u8>) -> Result<()> {
        (self.ops.encode.one)(value, bytes).map_err(|error| error.in_type(&self.name))
    }

    /// Reads exactly `count` values that were encoded at `version`, and runs the after-load function on each.
    /// An error comes with the index of the value at fault.
    pub fn decode(&self, mut bytes: &[u8], count: usize, version: u32) -> Result<Pile, (usize, DataError)> {
        self.check_version(version).map_err(|error| (0, error))?;
        let kind = if self.role == Role::Event { self.ops.kind } else { &self.info.kind };
        let mut pile = Pile::new(kind);
        if version == self.version() && (self.ops.decode)(bytes, count, &mut pile) {
            if let Some(after_load) = &self.after_load {
                (0..count).for_each(|at| after_load(pile.get_mut(at)));
            }
            return Ok(pile);
        }
        // The type has changed, or the bytes are wrong. The way through JSON mends the one and explains the other.
        pile = Pile::new(kind);
        for at in 0..count {
            pile.push_boxed(self.decode_as_json(&mut bytes, version).map_err(|error| (at, error.in_type(&self.name)))?);
        }
        if bytes.is_empty() {
            Ok(pile)
        } else {
            Err((0, DataError::damaged("values are left over").in_type(&self.name)))
        }
    }

    fn decode_as_json(&self, bytes: &mut &[u8], version: u32) -> Result<AnyValue> {
        let mut value = transcode(bytes)?;
        self.upgrade(&mut value, version)?;
        // Serde's own defaults come first, since a field may be absent because it was skipped.
        let read = self.read_json(&[&value], 0).or_else(|error| match error.key() {
            Some(KeyFault::Missing(_)) => self.read_over_default(&value),
            _ => Err(error),
        });
        read.map_err(|error| match error.kind() {
            DataErrorKind::UnknownField => error.help("if it was renamed or removed, say how with `Registry::upgrade`"),
            _ => error,
        })
    }
}
