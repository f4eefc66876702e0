//! An object's key as a map's: text where the type wants text, and otherwise the JSON that it holds.

use super::context::{Doubt, ReadContext, Site};
use super::{guide::Guide, layers::LayeredReader};
use crate::data::error::{DataError, Result};
use serde::de::{Deserializer, Visitor};
use serde_json::Value;
use std::any::type_name;

pub(super) struct KeyReader<'a> {
    pub(super) text: &'a str,
    /// The key as a mark lists it, if that is not as text.
    pub(super) typed: Option<&'a Value>,
    /// The map's.
    pub(super) site: Site<'a>,
    pub(super) context: &'a ReadContext,
}

impl<'a> KeyReader<'a> {
    fn parsed(&self) -> Value {
        self.typed.cloned().or_else(|| serde_json::from_str(self.text).ok()).unwrap_or_else(|| self.text.into())
    }

    fn layers(&self, value: &'a Value) -> LayeredReader<'a> {
        LayeredReader::new(&[value], Guide::None, self.context)
    }
}

macro_rules! parsed {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value> {
            self.layers(&self.parsed()).$method($($argument,)* visitor)
        }
    )*};
}

macro_rules! text {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.context.make(type_name::<V::Value>());
            visitor.visit_str(self.text)
        }
    )*};
}

/// These may be too large for a JSON number.
macro_rules! wide {
    ($($method:ident => $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.context.make(type_name::<V::Value>());
            match self.text.parse() {
                Ok(number) => visitor.$visit(number),
                Err(_) => self.layers(&self.parsed()).$method(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for KeyReader<'_> {
    type Error = DataError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.context.note(|findings| findings.buffered = true);
        let parsed = self.parsed();
        match self.typed.is_some() || !parsed.is_string() && self.context.guesses(Doubt::Key, self.site) {
            true => self.layers(&parsed).deserialize_any(visitor),
            false => visitor.visit_str(self.text),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.context.make(type_name::<V::Value>());
        if self.text == "null" { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        self.context.make(type_name::<V::Value>());
        visitor.visit_newtype_struct(self)
    }

    text!(deserialize_char deserialize_str deserialize_string deserialize_identifier deserialize_ignored_any);

    wide!(deserialize_i128 => visit_i128, deserialize_u128 => visit_u128);

    parsed! {
        deserialize_bool() deserialize_f32() deserialize_f64() deserialize_bytes() deserialize_byte_buf()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64()
        deserialize_unit() deserialize_seq() deserialize_map() deserialize_tuple(len: usize)
        deserialize_unit_struct(name: &'static str) deserialize_tuple_struct(name: &'static str, len: usize)
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
        deserialize_enum(name: &'static str, variants: &'static [&'static str])
    }
}
