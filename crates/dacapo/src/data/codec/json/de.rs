//! JSON values to Rust values, strictly, merging a stack of them as it goes.
//!
//! The type decides what merges. A struct takes each field from the topmost layer that has it, and
//! an enum merges only within one variant. Lists, tuples and maps come whole from the top layer.

use super::{key::Key, merge::Context};
use crate::data::error::{DataError, Result, Step};
use serde::de::{self, DeserializeSeed, Deserializer, Error, Expected, Unexpected, Visitor};
use serde_json::{Map, Value};
use std::collections::BTreeMap;

/// A value, and the number of the layer that it is part of.
type Layer<'a> = (&'a Value, usize);

/// What the layers say of one part of a value.
#[derive(Clone)]
pub(crate) struct Layers<'a> {
    top: Layer<'a>,
    /// Lowest first.
    below: Vec<Layer<'a>>,
    context: &'a Context,
}

impl<'a> Layers<'a> {
    pub(super) fn new(values: &[&'a Value], context: &'a Context) -> Self {
        let mut below: Vec<_> = values.iter().copied().zip(0..).collect();
        let top = below.pop().expect("there is at least one layer");
        Self { top, below, context }
    }

    fn only(&self, value: &'a Value) -> Self {
        Self { top: (value, self.top.1), below: Vec::new(), context: self.context }
    }

    fn read<'de, S: DeserializeSeed<'de>>(self, seed: S, step: impl FnOnce() -> Step) -> Result<S::Value> {
        let layer = self.top.1;
        seed.deserialize(self).map_err(|error| error.in_layer(layer).under(step()))
    }

    /// The members of the top layer, and of those right below it that are objects and pass `merges`.
    fn members(&self, merges: impl Fn(&Map<String, Value>) -> bool) -> Members<'a> {
        let run = self.below.iter().rev().take_while(|layer| layer.0.as_object().is_some_and(&merges)).count();
        let mut members = BTreeMap::<&str, Self>::new();
        for &(object, layer) in self.below[self.below.len() - run..].iter().chain([&self.top]) {
            for (key, value) in object.as_object().into_iter().flatten() {
                let top = (value, layer);
                members
                    .entry(key)
                    .and_modify(|member| member.below.push(std::mem::replace(&mut member.top, top)))
                    .or_insert_with(|| Self { top, below: Vec::new(), context: self.context });
            }
        }
        Members { rest: members.into_iter(), current: None }
    }

    /// The members of a struct, which must all be among its fields.
    fn fields(&self, fields: &[&str], expected: &dyn Expected) -> Result<Members<'a>> {
        // Serde presents `#[serde(tag, content)]` as a struct, whose content must not cross variants.
        let tagged = fields.len() == 2 && expected.to_string().starts_with("adjacently tagged enum");
        let tag = |object: Option<&Map<String, Value>>| object?.get(fields[0]).cloned();
        let members = self.members(|lower| !tagged || tag(Some(lower)) == tag(self.top.0.as_object()));
        let mut known = BTreeMap::new();
        for (key, member) in members.rest {
            if fields.contains(&key) {
                known.insert(key, member);
            } else if self.context.is_checked(member.top.1) {
                return Err(DataError::unknown_key(key, fields).in_layer(member.top.1));
            }
        }
        Ok(Members { rest: known.into_iter(), current: None })
    }

    fn is_empty(&self) -> bool {
        match self.top.0 {
            Value::Array(items) => items.is_empty(),
            Value::Object(members) => members.is_empty(),
            _ => false,
        }
    }

    fn float(&self) -> Option<f64> {
        match self.top.0.as_str() {
            Some("NaN") => Some(f64::NAN),
            Some("Infinity") => Some(f64::INFINITY),
            Some("-Infinity") => Some(f64::NEG_INFINITY),
            _ => self.top.0.as_f64(),
        }
    }

    /// Shows the top layer to a visitor as what it is.
    fn visit<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.top.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(number), _) => visitor.visit_u64(number),
                (_, Some(number)) => visitor.visit_i64(number),
                _ => visitor.visit_f64(number.as_f64().unwrap_or(f64::NAN)),
            },
            Value::String(text) => visitor.visit_str(text),
            Value::Array(items) => {
                let mut list = Items { list: self, items, read: 0 };
                let value = visitor.visit_seq(&mut list)?;
                match list.read == items.len() {
                    true => Ok(value),
                    false => Err(DataError::invalid(format!("expected {} items, found {}", list.read, items.len()))),
                }
            }
            Value::Object(_) => visitor.visit_map(self.members(|_| false)),
        }
    }

    /// Tools that hold every number as a float write 3 as `3.0`.
    fn integer<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.top.0.as_f64() {
            Some(number) if number.fract() == 0.0 && number.abs() < 2_f64.powi(53) => visitor.visit_i64(number as i64),
            _ => self.visit(visitor),
        }
    }

    /// The bits of a 128-bit integer, which a save holds as 16 bytes.
    fn wide(&self) -> Option<u128> {
        let bytes = self.top.0.as_array()?.iter().map(|byte| u8::try_from(byte.as_u64()?).ok());
        Some(u128::from_be_bytes(bytes.collect::<Option<Vec<u8>>>()?.try_into().ok()?))
    }
}

macro_rules! forward {
    ($target:ident: $($method:ident($($type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $type,)* visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Layers<'_> {
    type Error = DataError;

    forward!(integer: deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64());
    forward!(integer: deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64());
    forward!(visit: deserialize_bool() deserialize_char() deserialize_str() deserialize_string());
    forward!(visit: deserialize_identifier() deserialize_bytes() deserialize_byte_buf() deserialize_unit());
    forward!(visit: deserialize_seq() deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize));

    /// Serde calls this to buffer tagged, untagged and flattened values, and reads them out of our sight.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.context.note_buffering();
        match self.float() {
            Some(number) if self.top.0.is_string() && self.context.guesses_floats() => visitor.visit_f64(number),
            _ => self.visit(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.context.note_buffering();
        visitor.visit_unit()
    }

    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.top.0.as_str().and_then(|text| text.parse().ok()).or(self.wide().map(u128::cast_signed)) {
            Some(number) => visitor.visit_i128(number),
            None => self.integer(visitor),
        }
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.top.0.as_str().and_then(|text| text.parse().ok()).or(self.wide()) {
            Some(number) => visitor.visit_u128(number),
            None => self.integer(visitor),
        }
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.float() {
            Some(number) if number.is_finite() && (number as f32).is_infinite() => {
                Err(DataError::invalid(format!("{number:e} is too large for an f32")))
            }
            Some(number) => visitor.visit_f32(number as f32),
            None => self.visit(visitor),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.float() {
            Some(number) => visitor.visit_f64(number),
            None => self.visit(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.top.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        if self.top.0.is_object() {
            self.fields(&[], &visitor)?;
        } else if !self.is_empty() {
            return self.visit(visitor);
        }
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if !self.top.0.is_object() {
            return self.visit(visitor);
        }
        // Serde presents a struct that has a flattened field as a map.
        let merges = !self.below.is_empty() && (&visitor as &dyn Expected).to_string().starts_with("struct ");
        visitor.visit_map(self.members(|_| merges))
    }

    fn deserialize_struct<V>(self, _: &'static str, fields: &'static [&'static str], visitor: V) -> Result<V::Value>
    where
        V: Visitor<'de>,
    {
        // A save holds a unit struct as `[]`, and the type may have gained fields since.
        if self.top.0.is_object() || self.is_empty() {
            let members = self.fields(fields, &visitor)?;
            visitor.visit_map(members)
        } else {
            self.visit(visitor)
        }
    }

    fn deserialize_enum<V>(self, _: &'static str, _: &'static [&'static str], visitor: V) -> Result<V::Value>
    where
        V: Visitor<'de>,
    {
        match self.top.0 {
            Value::String(name) => visitor.visit_enum(de::value::StrDeserializer::new(name)),
            Value::Object(top) if top.len() == 1 => {
                let members = self.members(|lower| lower.keys().eq(top.keys()));
                visitor.visit_enum(Variant(members))
            }
            _ => self.visit(visitor),
        }
    }
}

struct Items<'a> {
    list: Layers<'a>,
    items: &'a [Value],
    read: usize,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = DataError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let index = self.read;
        let Some(item) = self.items.get(index) else { return Ok(None) };
        self.read += 1;
        self.list.only(item).read(seed, || Step::Index(index)).map(Some)
    }
}

struct Members<'a> {
    rest: std::collections::btree_map::IntoIter<&'a str, Layers<'a>>,
    current: Option<(&'a str, Layers<'a>)>,
}

impl<'a> Members<'a> {
    fn take(&mut self) -> Result<(&'a str, Layers<'a>)> {
        self.current.take().ok_or_else(|| DataError::invalid("a value was asked for before its key"))
    }
}

impl<'de> de::MapAccess<'de> for Members<'_> {
    type Error = DataError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.current = self.rest.next();
        let Some((text, member)) = &self.current else { return Ok(None) };
        let key = seed.deserialize(Key { text, context: member.context });
        key.map(Some).map_err(|error| error.in_layer(member.top.1))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let (key, member) = self.take()?;
        member.read(seed, || Step::Key(key.into()))
    }
}

/// An object whose one member is a variant's name and contents.
struct Variant<'a>(Members<'a>);

impl<'a> Variant<'a> {
    fn contents<T>(mut self, read: impl FnOnce(Layers<'a>) -> Result<T>) -> Result<T> {
        let (name, contents) = self.0.take()?;
        read(contents).map_err(|error| error.under_key(name))
    }
}

impl<'de> de::EnumAccess<'de> for Variant<'_> {
    type Error = DataError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Result<(S::Value, Self)> {
        let name = de::MapAccess::next_key_seed(&mut self.0, seed)?;
        Ok((name.ok_or_else(|| DataError::invalid_type(Unexpected::Map, &"a variant"))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_> {
    type Error = DataError;

    fn unit_variant(self) -> Result<()> {
        self.contents(de::Deserialize::deserialize)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        self.contents(|contents| seed.deserialize(contents))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.contents(|contents| contents.visit(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Result<V::Value> {
        self.contents(|contents| contents.deserialize_struct("", fields, visitor))
    }
}
