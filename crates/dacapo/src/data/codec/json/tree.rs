//! A record of all that a value's `Serialize` says, from which its JSON is made.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::marks::{KEYS, mark_float};
use crate::data::codec::hash::{MapOrder, hash_bytes};
use crate::data::error::PathStep;

/// A serialised value. Unlike JSON, it tells a `u8` from a `u16` and a struct from a map, and it keeps order.
pub(crate) enum SerdeTree {
    /// The name of its type, and its JSON.
    Scalar(&'static str, Value),
    /// `Some`, a newtype struct or a tuple.
    Wrapped(&'static str, Box<SerdeTree>),
    List(Vec<SerdeTree>),
    Object(TreeObject),
}

/// The [`SerdeTree::Scalar`] that names the variant of a tagged enum.
pub(super) const TAG: &str = "a tag";
/// The [`SerdeTree::Wrapped`] around a list whose items are fields, and not any number of one thing.
pub(super) const TUPLE: &str = "a tuple";
/// The [`SerdeTree::Scalar`] of a unit struct.
pub(super) const UNIT_STRUCT: &str = "a unit struct";

pub(crate) struct TreeObject {
    pub(super) kind: ObjectKind,
    pub(super) members: Vec<TreeMember>,
    /// The fields that `skip_serializing_if` left out.
    pub(super) skipped: Vec<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ObjectKind {
    /// With its name, which is empty for the fields of a variant.
    Struct(&'static str),
    /// A struct with a flattened field.
    Flattened,
    Map(MapOrder),
    /// Its one member is an enum's variant.
    Variant,
}

pub(super) struct TreeMember {
    pub text: String,
    /// Unless it is a field's name.
    pub key: Option<SerdeTree>,
    pub value: SerdeTree,
}

/// Which marks to write.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Marking {
    None,
    /// All but the order of maps that may be hash maps.
    Sorted,
    All,
}

impl TreeObject {
    pub(super) fn get(&self, key: &str) -> Option<&SerdeTree> {
        self.members.iter().find(|member| member.text == key).map(|member| &member.value)
    }

    /// With those that were skipped.
    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(|member| &*member.text).chain(self.skipped.iter().copied())
    }

    pub(super) fn tags(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.members.iter().filter_map(|member| match &member.value {
            SerdeTree::Scalar(TAG, variant) => Some((&*member.text, variant)),
            _ => None,
        })
    }

    /// Whether the order of the members is part of the value. With `unknown`, whether it may be.
    fn is_ordered(&self, unknown: bool) -> bool {
        match self.kind {
            ObjectKind::Map(MapOrder::Kept) => true,
            ObjectKind::Map(MapOrder::Unknown) | ObjectKind::Flattened => unknown,
            _ => false,
        }
    }

    fn json(&self, marking: Marking) -> Value {
        let mut object: Map<_, _> = self.members.iter().map(|it| (it.text.clone(), it.value.json(marking))).collect();
        if matches!(self.kind, ObjectKind::Map(_) | ObjectKind::Flattened) {
            // Another crate may have turned on serde_json's `preserve_order`, which would show a hash map's.
            object.sort_keys();
        }
        if marking == Marking::None {
            return object.into();
        }
        let key = |it: &TreeMember| it.key.as_ref().map_or_else(|| it.text.as_str().into(), |key| key.json(marking));
        let mut keys: Vec<_> = self.members.iter().map(|member| (&member.text, key(member))).collect();
        if !self.is_ordered(marking == Marking::All) {
            crate::base::sort_by_key(&mut keys, |&(text, _)| text);
        }
        // Serde does not say which fields of a flattened struct it skips.
        let may_skip = !self.skipped.is_empty() || self.kind == ObjectKind::Flattened;
        if may_skip || !keys.is_sorted_by_key(|&(text, _)| text) || keys.iter().any(|(text, key)| key != *text) {
            object.entry(KEYS).or_insert_with(|| keys.into_iter().map(|(_, key)| key).collect());
        }
        object.into()
    }
}

impl SerdeTree {
    pub(crate) fn json(&self, marking: Marking) -> Value {
        match self {
            Self::Scalar("f32" | "f64", float) if marking != Marking::None => mark_float(float.clone()),
            Self::Scalar(_, value) => value.clone(),
            Self::Wrapped(_, inner) => inner.json(marking),
            Self::List(items) => items.iter().map(|item| item.json(marking)).collect(),
            Self::Object(object) => object.json(marking),
        }
    }

    pub(super) fn unwrapped(&self) -> &Self {
        match self {
            Self::Wrapped(_, inner) => inner.unwrapped(),
            _ => self,
        }
    }

    pub(super) fn as_object(&self) -> Option<&TreeObject> {
        if let Self::Object(object) = self.unwrapped() { Some(object) } else { None }
    }

    /// Visits this and all of its parts, keys included.
    pub(super) fn for_each(&self, visit: &mut dyn FnMut(&Self)) {
        visit(self);
        match self {
            Self::Scalar(..) => {}
            Self::Wrapped(_, inner) => inner.for_each(visit),
            Self::List(items) => items.iter().for_each(|item| item.for_each(visit)),
            Self::Object(object) => {
                object.members.iter().flat_map(|it| it.key.iter().chain([&it.value])).for_each(|it| it.for_each(visit));
            }
        }
    }

    pub(crate) fn skips_fields(&self) -> bool {
        let mut skips = false;
        self.for_each(&mut |part| skips |= matches!(part, Self::Object(object) if !object.skipped.is_empty()));
        skips
    }

    /// A hash of the types, variants, fields and lengths within the value, but for the fields in `except`. It leaves
    /// out numbers and text, and all order, since a list may be a hash set.
    pub(crate) fn shape(&self, except: &BTreeSet<String>) -> u64 {
        let named = |name: &str, inner| hash_bytes(inner, name.as_bytes());
        match self {
            Self::Scalar(name, _) => named(name, 0),
            Self::Wrapped(name, inner) => named(name, inner.shape(except)),
            Self::List(items) => named("[", items.iter().map(|item| item.shape(except)).fold(0, u64::wrapping_add)),
            Self::Object(TreeObject { kind: ObjectKind::Map(_), members, .. }) => {
                let entry = |it: &TreeMember| {
                    named(":", it.value.shape(except)) ^ it.key.as_ref().map_or(0, |it| it.shape(except))
                };
                named("{", members.iter().map(entry).fold(0, u64::wrapping_add))
            }
            Self::Object(TreeObject { kind, members, skipped }) => {
                let fields =
                    members.iter().map(|it| (&*it.text, Some(&it.value))).chain(skipped.iter().map(|&it| (it, None)));
                let field = |(key, value): (&str, Option<&Self>)| {
                    named(key, value.filter(|_| !except.contains(key)).map_or(0, |value| value.shape(except)))
                };
                named(
                    if let ObjectKind::Struct(name) = kind { name } else { "." },
                    fields.map(field).fold(0, u64::wrapping_add),
                )
            }
        }
    }

    /// The path to the first part whose [`shape`](Self::shape) differs. Each key on it is one that both sides know.
    pub(crate) fn mismatch(&self, other: &Self, except: &BTreeSet<String>) -> Option<Vec<PathStep>> {
        if self.shape(except) == other.shape(except) {
            return None;
        }
        let under = |step, path: Vec<PathStep>| [vec![step], path].concat();
        let deeper = match (self.unwrapped(), other.unwrapped()) {
            (Self::List(ours), Self::List(theirs)) if ours.len() == theirs.len() => {
                (ours.iter().zip(theirs).enumerate())
                    .find_map(|(at, (ours, theirs))| Some(under(PathStep::Index(at), ours.mismatch(theirs, except)?)))
            }
            (Self::Object(ours), Self::Object(theirs)) => {
                let [ours, theirs] = [ours, theirs].map(|object| {
                    let skipped = object.skipped.iter().map(|&key| (key, None));
                    let written = object.members.iter().map(|it| (&*it.text, Some(&it.value)));
                    std::collections::BTreeMap::from_iter(skipped.chain(written))
                });
                ours.into_iter().filter(|(key, _)| !except.contains(*key)).find_map(|(key, ours)| {
                    let path = match (ours, *theirs.get(key)?) {
                        (Some(ours), Some(theirs)) => ours.mismatch(theirs, except)?,
                        (None, None) => return None,
                        _ => Vec::new(),
                    };
                    Some(under(PathStep::Key(key.into()), path))
                })
            }
            _ => None,
        };
        Some(deeper.unwrap_or_default())
    }

    /// A hash of the order of the maps that keep one. With `unknown`, also of those that may.
    pub(crate) fn order(&self, unknown: bool) -> u64 {
        // A part without such maps counts for nothing, wherever it stands.
        let at = |place: &[u8], order| if order == 0 { 0 } else { hash_bytes(order, place) };
        match self.unwrapped() {
            Self::List(items) => (items.iter().enumerate())
                .map(|(index, item)| at(&index.to_le_bytes(), item.order(unknown)))
                .fold(0, u64::wrapping_add),
            Self::Object(object) => {
                let keys = object.members.iter().filter(|_| object.is_ordered(unknown));
                let own = keys.fold(0, |order, member| hash_bytes(order, member.text.as_bytes()));
                object
                    .members
                    .iter()
                    .map(|it| at(it.text.as_bytes(), it.value.order(unknown)))
                    .fold(own, u64::wrapping_add)
            }
            _ => 0,
        }
    }
}
