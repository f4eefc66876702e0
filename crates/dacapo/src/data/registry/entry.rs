//! All that can be done with the values of one registered type, without knowing the type.

use std::sync::Arc;

use serde_json::Value;

use super::events::{AnyChannel, EventOps};
use crate::base::Entity;
use crate::column::{AnyVec, Block, bits};
use crate::component::Info;
use crate::data::codec::Codec;
use crate::data::codec::binary::{Proven, Survey, transcode};
use crate::data::codec::json::{DirectReader, Filler, JsonNode, Marking, SerdeTree, edit_unmarked, read_filling};
use crate::data::error::{DataError, DataErrorKind, Result};
pub(crate) use crate::data::role::Role;
use crate::data::schema::Part;
pub(crate) use crate::data::schema::Upgrade;
use crate::erased::{AnyValue, Ref, RefMut};
use crate::event::ChangeClock;
use crate::system::Switches;
use crate::world::World;

/// One registered type: its name, its codec and its history. Nothing here needs it to be a Rust type.
#[derive(Clone)]
pub(crate) struct Entry {
    pub name: Arc<str>,
    pub role: Role,
    /// How the world stores it. For an event this describes its channel, while the other fields are about one event.
    pub info: &'static Info,
    pub codec: &'static dyn Codec,
    pub default: Option<Arc<dyn Fn() -> AnyValue + Send + Sync>>,
    pub after_load: Option<Arc<dyn Fn(RefMut<'_>) + Send + Sync>>,
    /// The first takes version 1 to version 2. A step is `None` if it is a migration, which needs the whole entity.
    pub upgrades: Vec<Option<Upgrade>>,
    pub kept: Option<KeptOps>,
    pub events: Option<EventOps>,
    pub fields: Option<ShownFields>,
    /// Which combinations of variants and options are known to load again, with this default.
    pub proven: Arc<Proven>,
}

/// The way to the fields of a schema's type, or of a Rust type that shows them.
#[derive(Clone, Copy)]
pub(crate) struct ShownFields {
    pub root: Part,
    /// A value to start from, for a type that has no default.
    pub blank: fn() -> Option<AnyValue>,
}

/// The operations on the kept copy of a tracked component: the value that change tracking last saw, if it has seen one.
#[derive(Clone, Copy)]
pub(crate) struct KeptOps {
    /// The value in a kept copy.
    pub get: for<'a> fn(&Entry, Ref<'a>) -> Option<Ref<'a>>,
    /// Adds a kept copy to the last list for each flag, with the next value of the first list if the flag is set.
    pub wrap: fn(&Entry, AnyVec, &mut dyn Iterator<Item = bool>, &mut AnyVec),
}

impl KeptOps {
    /// For a Rust type, whose kept copy is an `Option<T>`.
    pub fn of<T: Send + Sync + 'static>() -> Self {
        Self {
            get: |_, kept| kept.downcast_ref::<Option<T>>().expect("its own kept copy").as_ref().map(Ref::new),
            wrap: |_, values, present, kept| {
                let mut values = values.into_vec::<T>().into_iter();
                kept.fill(|| present.next().map(|present| if present { values.next() } else { None }));
            },
        }
    }
}

impl Entry {
    pub fn new(name: &str, role: Role, info: &'static Info, codec: &'static dyn Codec) -> Self {
        let (name, upgrades, proven) = (name.into(), Vec::new(), Arc::default());
        Self {
            name,
            role,
            info,
            codec,
            default: None,
            after_load: None,
            upgrades,
            kept: None,
            events: None,
            fields: None,
            proven,
        }
    }

    pub fn version(&self) -> u32 {
        self.upgrades.len() as u32 + 1
    }

    /// Whether this is a channel or an internal resource in its initial state, which counts as having none.
    pub fn is_blank(&self, stored: Ref<'_>) -> bool {
        self.channel(stored).is_some_and(AnyChannel::is_blank)
            || stored.downcast_ref() == Some(&ChangeClock::default())
            || stored.downcast_ref() == Some(&Switches::default())
    }

    /// For an event, the resource that stores it as a channel.
    pub fn channel<'a>(&self, stored: Ref<'a>) -> Option<&'a dyn AnyChannel> {
        self.events.map(|events| (events.view)(self.info, stored))
    }

    /// For a tracked component, the value in a kept copy.
    #[inline]
    pub fn kept_value<'a>(&self, kept: Ref<'a>) -> Option<Ref<'a>> {
        (self.kept?.get)(self, kept)
    }

    /// For a relation, a value's target.
    pub fn relation_target(&self, value: Ref<'_>) -> Option<Entity> {
        self.info.relation.map(|relation| (relation.target)(value.as_any()))
    }

    /// The resource or channel in a world, if it is state.
    pub fn state_in<'w>(&self, world: &'w World) -> Option<Ref<'w>> {
        world.resources.get_ref(self.info).filter(|&stored| self.info.is_state() && !self.is_blank(stored))
    }

    pub fn to_tree(&self, value: Ref<'_>) -> Result<SerdeTree> {
        self.codec.write(value).map_err(|error| error.in_type(&self.name))
    }

    pub fn to_json(&self, value: Ref<'_>) -> Result<Value> {
        Ok(self.to_tree(value)?.json(Marking::None))
    }

    /// The type's default, with marks, if it has one. An `Entity` in it goes through the thread's scope like any other.
    pub fn default_json(&self) -> Result<Option<Value>> {
        self.default.as_ref().map(|default| Ok(self.to_tree(default().get())?.json(Marking::All))).transpose()
    }

    /// Whether serde shows two values alike, but for the order of a hash map. One that cannot be written equals nothing.
    pub fn alike(&self, one: Ref<'_>, other: Ref<'_>, [ours, theirs]: &mut [Vec<u8>; 2]) -> bool {
        ours.clear();
        theirs.clear();
        self.codec.exact(one, ours).is_ok() && self.codec.exact(other, theirs).is_ok() && ours == theirs
    }

    /// Calls `read` with a [`Filler`] of the type's default.
    pub fn filling<T>(&self, everywhere: bool, read: impl FnOnce(Filler<'_>) -> T) -> T {
        read(Filler { default: &|| self.to_tree(self.default.as_ref()?().get()).ok(), everywhere })
    }

    /// Merges JSON values, lowest first. Unknown fields are refused in the layers from `checked_from` up. The default
    /// is not among the layers unless the caller puts it there.
    pub fn merge_json(&self, layers: &[&Value], checked_from: usize) -> Result<AnyValue> {
        let value = self.filling(false, |filler| read_filling(self.codec, layers, checked_from, filler));
        value.map_err(|error| error.in_type(&self.name))
    }

    /// Like [`merge_json`](Self::merge_json), and runs the after-load function.
    pub fn read_json(&self, layers: &[&Value], checked_from: usize) -> Result<AnyValue> {
        let mut value = self.merge_json(layers, checked_from)?;
        self.after_load.iter().for_each(|after_load| after_load(value.get_mut()));
        Ok(value)
    }

    /// The fast path of [`read_json`](Self::read_json), from text. `None` says only that it did not work.
    pub fn read_text(&self, layers: &[JsonNode<'_>]) -> Option<AnyValue> {
        let mut value = self.codec.read_direct(DirectReader::new(layers))?;
        self.after_load.iter().for_each(|after_load| after_load(value.get_mut()));
        Some(value)
    }

    /// What a reload makes of `own`, when what is written for it changes from `old` to `new`. `None` if it stays.
    pub fn followed(&self, own: Ref<'_>, old: Ref<'_>, new: AnyValue) -> Result<Option<AnyValue>> {
        let mut scratch = Default::default();
        if self.alike(old, new.get(), &mut scratch) {
            return Ok(None);
        }
        if self.alike(own, old, &mut scratch) {
            return Ok(Some(new));
        }
        let mut tree = self.to_tree(own)?;
        let changed = tree.follow(&self.to_tree(old)?, self.to_tree(new.get())?);
        changed.then(|| self.read_json(&[&tree.json(Marking::All)], 1)).transpose()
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

    /// Raises the version. Panics unless `from` is the version so far.
    #[track_caller]
    pub fn add_upgrade(&mut self, from: u32, upgrade: Option<Upgrade>) -> &Self {
        let (name, version) = (&self.name, self.version());
        assert!(from == version, "`{name}` is at version {version}, so its next upgrade cannot be from {from}");
        self.upgrades.push(upgrade);
        self
    }

    /// Brings a value that was written at `version` up to the present one.
    pub fn upgrade(&self, value: &mut Value, version: u32) -> Result<()> {
        let reached = self.upgrade_alone(value, version)?;
        if reached == self.version() {
            return Ok(());
        }
        let message = format!("the migration from version {reached} needs a whole entity, as in a save or a scene");
        Err(DataError::new(DataErrorKind::Version, message).in_type(&self.name))
    }

    /// Upgrades a value as far as can be done without the rest of its entity, and returns the version that it reached.
    pub fn upgrade_alone(&self, value: &mut Value, version: u32) -> Result<u32> {
        self.check_version(version)?;
        let steps = self.upgrades[version as usize - 1..].iter().map_while(Option::as_ref);
        let reached = version + steps.clone().count() as u32;
        if reached > version {
            edit_unmarked(value, |value| {
                (version..).zip(steps).try_for_each(|(from, upgrade)| {
                    upgrade(value).map_err(|cause| {
                        let message = format!("the upgrade from version {from} failed: {cause}");
                        DataError::new(DataErrorKind::Migration, message).in_type(&self.name)
                    })
                })
            })?;
        }
        Ok(reached)
    }

    /// Appends a value as MessagePack, unless it would not load again.
    pub fn encode(&self, value: Ref<'_>, bytes: &mut Vec<u8>) -> Result<()> {
        let mut survey = Survey::new(&self.proven);
        let encoded = self.codec.encode(value, bytes, &mut survey);
        let checked = encoded.and_then(|()| if survey.is_proven() { Ok(()) } else { self.check_saved(value, survey) });
        checked.map_err(|error| error.in_type(&self.name))
    }

    /// Like [`encode`](Self::encode), for each value in a block.
    pub fn encode_block(&self, block: Block<'_>, bytes: &mut Vec<u8>) -> Result<()> {
        let (start, mut survey) = (bytes.len(), Survey::new(&self.proven));
        if self.codec.encode_block(block, bytes, &mut survey).is_ok() && survey.is_proven() {
            return Ok(());
        }
        bytes.truncate(start);
        bits::ones(block.rows()).filter_map(|row| block.get_ref(row)).try_for_each(|value| self.encode(value, bytes))
    }

    /// Reads exactly `count` values that were encoded at `version`, and runs the after-load function on each.
    /// An error comes with the index of the value at fault.
    pub fn decode(&self, mut bytes: &[u8], count: usize, version: u32) -> Result<AnyVec, (usize, DataError)> {
        self.check_version(version).map_err(|error| (0, error))?;
        let vtable = if self.role == Role::Event { self.codec.value_type() } else { &self.info.vtable };
        let mut list = AnyVec::new(vtable);
        if version != self.version() || !self.codec.decode_all(bytes, count, &mut list) {
            list = AnyVec::new(vtable);
            for at in 0..count {
                let value = self.decode_one(&mut bytes, version).map_err(|error| (at, error.in_type(&self.name)))?;
                value.unbox(|value| list.push(value));
            }
            if !bytes.is_empty() {
                return Err((0, DataError::damaged("values are left over").in_type(&self.name)));
            }
        }
        if let Some(after_load) = &self.after_load {
            (0..count).for_each(|at| after_load(list.get_mut(at)));
        }
        Ok(list)
    }

    /// Takes one value from the front of `bytes`. How it is read does not depend on the values beside it.
    pub fn decode_one(&self, bytes: &mut &[u8], version: u32) -> Result<AnyValue> {
        let (mut rest, mut again) = (*bytes, Vec::new());
        if version == self.version()
            && let Some((value, buffered)) = self.codec.decode_front(&mut rest)
            // In a buffered part, a field that the type has lost shows only when the value is written again.
            && (!buffered
                || self.codec.encode(value.get(), &mut again, &mut Survey::discarded()).is_ok()
                    && again.len() == bytes.len() - rest.len())
        {
            *bytes = rest;
            return Ok(value);
        }
        // The type has changed, or the bytes are wrong. Going through JSON upgrades the first and explains the second.
        let mut value = transcode(bytes)?;
        self.upgrade(&mut value, version)?;
        self.read_saved_json(&value)
    }

    /// Reads the JSON of a saved value that is in the present version. The default gives only the fields that are new.
    pub fn read_saved_json(&self, value: &Value) -> Result<AnyValue> {
        let read = self.filling(true, |filler| read_filling(self.codec, &[value], 0, filler));
        read.map_err(|error| error.in_type(&self.name)).map_err(|error| match error.kind() {
            DataErrorKind::UnknownField => error.help("if it was renamed or removed, say how with `Registry::upgrade`"),
            _ => error,
        })
    }
}
