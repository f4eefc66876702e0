//! The general path from JSON values to a Rust value: strict, and merging layers as it goes.

use std::any::type_name;

use serde::de::{self, DeserializeSeed, Deserializer, Error, Expected, Unexpected, Visitor};
use serde_json::Value;

use super::context::{Doubt, Site};
use super::guide::variant;
use super::layers::{LayeredReader, Members};
use super::{key::KeyReader, marks};
use crate::data::error::{DataError, PathStep, Result};

impl LayeredReader<'_> {
    pub(super) fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        let layer = self.top.1;
        self.context.want(type_name::<S::Value>());
        seed.deserialize(self).map_err(|error| error.in_layer(layer))
    }

    /// What a buffered part is taken for in this attempt, if not for the text or the empty list that it looks like.
    fn guess(&self) -> Option<Guess> {
        let context = self.context;
        context.note(|findings| findings.buffered = true);
        if let Some(text) = self.top.0.as_str() {
            let guessed = |_: &f64| context.guesses(Doubt::Float, self.site) || context.guesses_floats;
            return marks::marked_float(text).or_else(|| marks::spelt_float(text).filter(guessed)).map(Guess::Float);
        }
        let is_unit = self.is_empty() && context.guesses(Doubt::Unit, self.site);
        context.note(|findings| findings.units += usize::from(is_unit));
        is_unit.then_some(Guess::Unit)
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
            Some(text) => marks::spelt_float(text).or_else(|| marks::marked_float(text)),
            None => self.top.0.as_f64(),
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
            Value::Object(_) => visitor.visit_map(self.merge(0)),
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

enum Guess {
    Float(f64),
    Unit,
}

macro_rules! forward {
    ($target:ident: $($method:ident($($type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $type,)* visitor: V) -> Result<V::Value> {
            self.context.make(type_name::<V::Value>());
            self.$target(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for LayeredReader<'_> {
    type Error = DataError;

    forward!(integer: deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64());
    forward!(integer: deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64());
    forward!(visit: deserialize_bool() deserialize_char() deserialize_str() deserialize_string());
    forward!(visit: deserialize_identifier() deserialize_bytes() deserialize_byte_buf() deserialize_unit());
    forward!(visit: deserialize_seq() deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize));

    /// Serde calls this to buffer tagged, untagged and flattened values.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match (self.guess(), self.top.0) {
            (Some(Guess::Float(number)), _) => visitor.visit_f64(number),
            (Some(Guess::Unit), _) => visitor.visit_unit(),
            (None, Value::Object(_)) => visitor.visit_map(self.buffered()),
            // serde_json's own types may hold more digits than an `f64` does.
            (None, Value::Number(number)) if type_name::<V::Value>().starts_with("serde_json::") => {
                number.clone().deserialize_any(visitor).map_err(DataError::custom)
            }
            _ => self.visit(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.context.note(|findings| findings.buffered = true);
        visitor.visit_unit()
    }

    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.context.make(type_name::<V::Value>());
        match self.top.0.as_str().and_then(|text| text.parse().ok()).or(self.wide().map(u128::cast_signed)) {
            Some(number) => visitor.visit_i128(number),
            None => self.integer(visitor),
        }
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.context.make(type_name::<V::Value>());
        match self.top.0.as_str().and_then(|text| text.parse().ok()).or(self.wide()) {
            Some(number) => visitor.visit_u128(number),
            None => self.integer(visitor),
        }
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.context.make(type_name::<V::Value>());
        match self.float() {
            Some(number) if number.is_finite() && (number as f32).is_infinite() => {
                Err(DataError::invalid(format!("{number:e} is too large for an f32")))
            }
            Some(number) => visitor.visit_f32(number as f32),
            None => self.visit(visitor),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.context.make(type_name::<V::Value>());
        match self.float() {
            Some(number) => visitor.visit_f64(number),
            None => self.visit(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.context.make(type_name::<V::Value>());
        if self.top.0.is_null() {
            return visitor.visit_none();
        }
        self.context.want(inner_type(type_name::<V::Value>()));
        visitor.visit_some(self)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        self.context.make(type_name::<V::Value>());
        if self.top.0.is_object() {
            self.fields(name, &[], &visitor)?;
        } else if !self.is_empty() {
            return self.visit(visitor);
        }
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        self.context.make(type_name::<V::Value>());
        // A derived visitor takes a list of one as well, and then names the type within.
        if self.context.audits && type_name::<V>().contains("::__Visitor") {
            return visitor.visit_seq(&mut Items { items: std::slice::from_ref(self.top.0), list: self, read: 0 });
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.context.make(type_name::<V::Value>());
        if !self.top.0.is_object() {
            return self.visit(visitor);
        }
        // Serde presents a struct that has a flattened field as a map.
        let merges = !self.below.is_empty() && (&visitor as &dyn Expected).to_string().starts_with("struct ");
        visitor.visit_map(if merges { self.flattened() } else { self.merge(0) })
    }

    fn deserialize_struct<V>(self, name: &'static str, fields: &'static [&'static str], visitor: V) -> Result<V::Value>
    where
        V: Visitor<'de>,
    {
        self.context.make(type_name::<V::Value>());
        // A save holds a unit struct as `[]`, and the type may have gained fields since.
        if self.top.0.is_object() || self.is_empty() {
            let members = self.fields(name, fields, &visitor)?;
            visitor.visit_map(members)
        } else {
            self.visit(visitor)
        }
    }

    fn deserialize_enum<V>(self, _: &'static str, _: &'static [&'static str], visitor: V) -> Result<V::Value>
    where
        V: Visitor<'de>,
    {
        self.context.make(type_name::<V::Value>());
        match self.top.0 {
            Value::String(name) => visitor.visit_enum(de::value::StrDeserializer::new(name)),
            Value::Object(top) if variant(top).is_some() => {
                let members = self.members(|lower| variant(lower) == variant(top));
                visitor.visit_enum(Variant(members))
            }
            _ => self.visit(visitor),
        }
    }
}

/// The `T` in the name of an `Option<T>`.
fn inner_type(option: &str) -> &str {
    option.strip_prefix("core::option::Option<").and_then(|name| name.strip_suffix('>')).unwrap_or("")
}

struct Items<'a> {
    list: LayeredReader<'a>,
    items: &'a [Value],
    read: usize,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = DataError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let index = self.read;
        let Some(item) = self.items.get(index) else { return Ok(None) };
        self.read += 1;
        let item = self.list.only((item, self.list.top.1), Site { index: Some(index), ..self.list.site });
        item.read(seed).map(Some).map_err(|error| error.under(PathStep::Index(index)))
    }
}

impl<'a> Members<'a> {
    fn take(&mut self) -> Result<(&'a str, LayeredReader<'a>)> {
        let member = self.current.take().ok_or_else(|| DataError::invalid("a value was asked for before its key"))?;
        Ok((member.site.key, member))
    }
}

impl<'de> de::MapAccess<'de> for Members<'_> {
    type Error = DataError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some((typed, member)) = self.rest.next() else { return Ok(None) };
        let member = self.current.insert(member);
        member.context.want(type_name::<S::Value>());
        let key =
            seed.deserialize(KeyReader { text: member.site.key, typed, site: self.site, context: member.context });
        key.map(Some).map_err(|error| error.in_layer(member.top.1))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let (key, member) = self.take()?;
        member.read(seed).map_err(|error| error.under_key(key))
    }
}

/// An object whose one member is a variant's name and contents.
struct Variant<'a>(Members<'a>);

impl<'a> Variant<'a> {
    fn contents<T>(mut self, read: impl FnOnce(LayeredReader<'a>) -> Result<T>) -> Result<T> {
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
        self.contents(|contents| contents.read(seed))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.contents(|contents| contents.visit(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Result<V::Value> {
        self.contents(|contents| contents.deserialize_struct("", fields, visitor))
    }
}
