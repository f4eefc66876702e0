//! A hash of a type's shape, found with no value of it at hand.
//!
//! The type is deserialized once for each of its parts. Each attempt follows a path of field and variant numbers, notes
//! what is asked for at its end, and fails. So a part is seen even if no value can be made up for its neighbours.

use std::any::type_name;
use std::cell::Cell;
use std::collections::HashMap;
use std::marker::PhantomData;

use serde::de::value::{Error, StrDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Error as _, Visitor};

use super::hash::hash_of;

/// These end a recursion that goes through no named type.
const DEPTH: usize = 64;
const ATTEMPTS: usize = 20_000;

/// What a type asked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    kind: &'static str,
    /// Of its fields or variants.
    names: &'static [&'static str],
    parts: usize,
    /// For a named type, its name and its visitor's. They tell when it recurs, and are not hashed.
    identity: Option<[&'static str; 2]>,
}

impl Node {
    fn plain(kind: &'static str, parts: usize) -> Self {
        Self { kind, names: &[], parts, identity: None }
    }

    fn named<V>(self, name: &'static str) -> Self {
        Self { identity: (!name.is_empty()).then_some([name, type_name::<V>()]), ..self }
    }
}

/// A hash of the names, order and types of `T`'s fields and variants, at any depth.
pub fn shape_of<T: DeserializeOwned>() -> u64 {
    shape_of_seed(|| PhantomData::<T>)
}

/// The same for the type that a seed reads.
pub(super) fn shape_of_seed<S: for<'de> DeserializeSeed<'de>>(seed: impl Fn() -> S) -> u64 {
    let attempt = &|probe: Probe<'_>| drop(seed().deserialize(probe));
    Search { attempt, attempts: 0, known: HashMap::new() }.hash(&mut Vec::new())
}

struct Search<'a> {
    attempt: &'a dyn Fn(Probe<'_>),
    attempts: usize,
    /// The hash of each named type, or while it is being explored, its depth.
    known: HashMap<Node, u64>,
}

impl Search<'_> {
    fn hash(&mut self, path: &mut Vec<usize>) -> u64 {
        let found = Cell::new(None);
        self.attempts += 1;
        if self.attempts < ATTEMPTS && path.len() < DEPTH {
            (self.attempt)(Probe { found: &found, path: Some(path), depth: 0 });
        }
        let Some(node) = found.get() else { return 0 };
        if let Some(&hash) = self.known.get(&node) {
            return hash;
        }
        self.known.extend(node.identity.map(|_| (node, path.len() as u64)));
        let mut parts = Vec::new();
        for part in 0..node.parts.min(ATTEMPTS) {
            path.push(part);
            parts.push(self.hash(path));
            path.pop();
        }
        // Saves and checksums see through a newtype.
        let hash = match node.kind {
            "newtype" => parts[0],
            kind => hash_of(&(kind, node.names, parts)).expect("names and numbers can be hashed"),
        };
        self.known.extend(node.identity.map(|_| (node, hash)));
        hash
    }
}

/// Follows `path`. With none, it makes up a value, so that a tuple's later parts can be reached.
#[derive(Clone, Copy)]
struct Probe<'a> {
    found: &'a Cell<Option<Node>>,
    path: Option<&'a [usize]>,
    depth: usize,
}

impl<'a> Probe<'a> {
    /// Notes the node and fails if the path ends here. Otherwise returns its parts.
    fn enter(self, node: Node) -> Result<Parts<'a>, Error> {
        let (target, path) = match self.path {
            Some([part, rest @ ..]) => (Some(*part), Some(rest)),
            None if self.depth < DEPTH => (None, None),
            None => return Err(Error::custom("")),
            Some([]) => {
                self.found.set(Some(node));
                return Err(Error::custom(""));
            }
        };
        let inner = Self { path, depth: self.depth + usize::from(path.is_none()), ..self };
        Ok(Parts { inner, target, node, next: 0 })
    }
}

struct Parts<'a> {
    inner: Probe<'a>,
    /// The part that the path goes through.
    target: Option<usize>,
    node: Node,
    next: usize,
}

impl<'a> Parts<'a> {
    /// The probe for the next part.
    fn take(&mut self) -> Option<Probe<'a>> {
        // A made-up list or map is empty.
        let is_empty = self.target.is_none() && matches!(self.node.kind, "list" | "map");
        let (part, path) = (self.next, self.inner.path);
        self.next += 1;
        (part < self.node.parts && !is_empty)
            .then(|| Probe { path: path.filter(|_| self.target == Some(part)), ..self.inner })
    }
}

macro_rules! leaves {
    ($($method:ident $kind:literal $visit:ident($($value:expr)?),)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.enter(Node::plain($kind, 0))?;
            visitor.$visit($($value)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    leaves! {
        deserialize_any "any" visit_unit(),
        deserialize_ignored_any "any" visit_unit(),
        deserialize_unit "unit" visit_unit(),
        deserialize_bool "bool" visit_bool(false),
        deserialize_i8 "i8" visit_i8(1),
        deserialize_i16 "i16" visit_i16(1),
        deserialize_i32 "i32" visit_i32(1),
        deserialize_i64 "i64" visit_i64(1),
        deserialize_i128 "i128" visit_i128(1),
        deserialize_u8 "u8" visit_u8(1),
        deserialize_u16 "u16" visit_u16(1),
        deserialize_u32 "u32" visit_u32(1),
        deserialize_u128 "u128" visit_u128(1),
        deserialize_f32 "f32" visit_f32(1.0),
        deserialize_f64 "f64" visit_f64(1.0),
        deserialize_char "char" visit_char('a'),
        deserialize_str "text" visit_str("a"),
        deserialize_string "text" visit_str("a"),
        deserialize_identifier "text" visit_str("a"),
        deserialize_bytes "bytes" visit_bytes(&[0; 16]),
        deserialize_byte_buf "bytes" visit_bytes(&[0; 16]),
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.enter(Node::plain("u64", 0))?;
        // An entity needs a generation. A `usize` must be accepted on every platform alike.
        visitor.visit_u64(if type_name::<V::Value>() == type_name::<crate::Entity>() { 1 << 32 | 1 } else { 1 })
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let parts = self.enter(Node::plain("option", 1))?;
        if parts.target.is_some() { visitor.visit_some(parts.inner) } else { visitor.visit_none() }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self.enter(Node::plain("newtype", 1).named::<V>(name))?.inner)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(self.enter(Node::plain("list", 1))?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple_struct("", len, visitor)
    }

    fn deserialize_tuple_struct<V>(self, name: &'static str, len: usize, visitor: V) -> Result<V::Value, Error>
    where
        V: Visitor<'de>,
    {
        visitor.visit_seq(self.enter(Node::plain("tuple", len).named::<V>(name))?)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(self.enter(Node::plain("map", 2))?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let parts = self.enter(Node { names, ..Node::plain("struct", names.len()).named::<V>(name) })?;
        visitor.visit_map(Parts { next: parts.target.unwrap_or(0), ..parts })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(self.enter(Node { names, ..Node::plain("enum", names.len()).named::<V>(name) })?)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

impl<'de> de::SeqAccess<'de> for Parts<'_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Error> {
        self.take().map(|probe| seed.deserialize(probe)).transpose()
    }
}

impl<'de> de::MapAccess<'de> for Parts<'_> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        match self.node.kind {
            "map" => de::SeqAccess::next_element_seed(self, seed),
            _ => self.node.names.get(self.next).map(|name| seed.deserialize(StrDeserializer::new(name))).transpose(),
        }
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self.take().ok_or_else(|| Error::custom(""))?)
    }
}

impl<'de, 'a> de::EnumAccess<'de> for Parts<'a> {
    type Error = Error;
    type Variant = Probe<'a>;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Probe<'a>), Error> {
        let name = self.node.names.get(self.target.unwrap_or(0)).unwrap_or(&"");
        Ok((seed.deserialize(StrDeserializer::new(name))?, self.inner))
    }
}

impl<'de> de::VariantAccess<'de> for Probe<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        self.enter(Node::plain("nothing", 0)).map(drop)
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, names: &'static [&'static str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_struct("", names, visitor)
    }
}
