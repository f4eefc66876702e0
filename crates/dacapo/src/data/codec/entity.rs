//! How an [`Entity`] is written, wherever it is nested.
//!
//! It is text such as `"3v1"` in JSON and in saves, and one number elsewhere. While a scene is read or
//! written, a scope on the thread puts other text in its place.

use std::cell::RefCell;
use std::fmt;
use std::num::NonZeroU32;
use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::base::{Entity, FIRST_COSMETIC};

/// Translates between entities and the text that stands for them. An error is a message for the user.
pub(crate) trait EntityNames {
    fn read(&self, text: &str) -> Result<Entity, String>;
    fn write(&self, entity: Entity) -> Result<String, String>;

    /// Whether `read` takes ids too, so that an entity given as a number can go through it.
    fn reads_ids(&self) -> bool {
        false
    }
}

thread_local! {
    static NAMES: RefCell<Option<Rc<dyn EntityNames>>> = const { RefCell::new(None) };
}

/// Runs `work` with every `Entity` that it reads or writes as text going through `names`; with `None`, raw.
pub(crate) fn with_entity_names<T>(names: Option<Rc<dyn EntityNames>>, work: impl FnOnce() -> T) -> T {
    struct Outer(Option<Rc<dyn EntityNames>>);
    impl Drop for Outer {
        fn drop(&mut self) {
            NAMES.set(self.0.take());
        }
    }
    let _outer = Outer(NAMES.replace(names));
    work()
}

/// How a scene spells [`Entity::PLACEHOLDER`].
pub(crate) const NOBODY: &str = "#none";

/// The handle that `#none`, `#none/1`, `#none/2` and so on stand for in a scene. They differ, and none names an entity.
pub(crate) fn parse_nobody(text: &str) -> Option<Entity> {
    match text.strip_prefix(NOBODY)? {
        "" => Some(Entity::PLACEHOLDER),
        number => Some(Entity::new(Entity::PLACEHOLDER.index(), number.strip_prefix('/')?.parse().ok()?)),
    }
}

/// The reverse of `Display`.
pub(crate) fn parse_entity(text: &str) -> Option<Entity> {
    if text == "placeholder" {
        return Some(Entity::PLACEHOLDER);
    }
    let (range, text) = text.strip_prefix('c').map_or((0, text), |rest| (FIRST_COSMETIC, rest));
    let (index, generation) = text.split_once('v').filter(|_| !text.contains('+'))?;
    let index = index.parse::<u32>().ok().filter(|&index| index < FIRST_COSMETIC)?;
    Some(Entity::new(range | index, generation.parse::<NonZeroU32>().ok()?))
}

/// In human-readable formats it is text such as `"3v1"`, and in others the number from [`Entity::to_bits`].
impl Serialize for Entity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return serializer.serialize_u64(self.to_bits());
        }
        match NAMES.with_borrow(Clone::clone) {
            Some(names) => serializer.collect_str(&names.write(*self).map_err(ser::Error::custom)?),
            None => serializer.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for Entity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.is_human_readable() {
            true => deserializer.deserialize_str(EntityVisitor),
            false => deserializer.deserialize_u64(EntityVisitor),
        }
    }
}

struct EntityVisitor;

impl de::Visitor<'_> for EntityVisitor {
    type Value = Entity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = NAMES.with_borrow(Option::is_some);
        f.write_str(if named { "an entity's name or path" } else { "an entity's id, such as \"3v1\"" })
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Entity, E> {
        match NAMES.with_borrow(Clone::clone) {
            Some(names) => names.read(text).map_err(E::custom),
            None => parse_entity(text).ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self)),
        }
    }

    fn visit_u64<E: de::Error>(self, bits: u64) -> Result<Entity, E> {
        match (Entity::from_bits(bits), NAMES.with_borrow(Clone::clone)) {
            (Some(entity), None) => Ok(entity),
            (Some(entity), Some(names)) if names.reads_ids() => names.read(&entity.to_string()).map_err(E::custom),
            // In a scene or a delta a raw id would skip the translation, and point at an unrelated entity.
            _ => Err(E::invalid_value(de::Unexpected::Unsigned(bits), &self)),
        }
    }
}
