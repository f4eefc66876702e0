//! An object's key as a map's: text where the type wants text, and otherwise the JSON that it holds.

use super::{de::Layers, merge::Context};
use crate::data::error::{DataError, Result};
use serde::de::{Deserializer, Visitor};
use serde_json::Value;

pub(super) struct Key<'a> {
    pub(super) text: &'a str,
    pub(super) context: &'a Context,
}

macro_rules! parsed {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value> {
            let value = serde_json::from_str(self.text).unwrap_or_else(|_| Value::from(self.text));
            Layers::new(&[&value], self.context).$method($($argument,)* visitor)
        }
    )*};
}

/// These may be too large for a JSON number.
macro_rules! wide {
    ($($method:ident => $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            match self.text.parse() {
                Ok(number) => visitor.$visit(number),
                Err(_) => Layers::new(&[&serde_json::from_str(self.text).unwrap_or_default()], self.context).$method(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Key<'_> {
    type Error = DataError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(self.text)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.text == "null" { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    serde::forward_to_deserialize_any!(char str string identifier ignored_any);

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
