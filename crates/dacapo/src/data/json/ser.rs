//! Rust values to JSON values. Unlike serde_json's own serializer, this one loses nothing.

use crate::data::error::{DataError, Result, Step, quote};
use crate::data::hash::ambiguous_option;
use crate::data::limits::VALUE_DEPTH;
use serde::ser::{self, Serialize};
use serde_json::{Map, Value};

pub(crate) fn to_value<T: Serialize + ?Sized>(value: &T) -> Result<Value> {
    value.serialize(ToValue { depth: 0 })
}

pub(crate) fn float64(number: f64) -> Value {
    match number {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if number.is_nan() => "NaN".into(),
        _ => number.into(),
    }
}

/// `0.1_f32` becomes 0.1, not 0.10000000149011612, wherever that reads back as the same `f32`.
pub(crate) fn float32(number: f32) -> Value {
    let short = format!("{number:e}").parse::<f64>().ok().filter(|&short| short as f32 == number);
    float64(short.unwrap_or(number.into()))
}

/// A map's key as an object's: text as it is, and anything else as its JSON.
pub(crate) fn key_text(key: Value) -> String {
    match key {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

#[derive(Clone, Copy)]
struct ToValue {
    depth: usize,
}

/// A list or an object under construction, perhaps as the contents of an enum's variant.
struct Parts {
    inner: ToValue,
    variant: Option<&'static str>,
    items: Vec<Value>,
    members: Map<String, Value>,
    key: String,
}

impl ToValue {
    fn open(self, variant: Option<&'static str>) -> Result<Parts> {
        let depth = self.depth + 1 + usize::from(variant.is_some());
        if depth > VALUE_DEPTH {
            return Err(DataError::too_deep(VALUE_DEPTH));
        }
        Ok(Parts { inner: Self { depth }, variant, items: Vec::new(), members: Map::new(), key: String::new() })
    }
}

impl Parts {
    fn item(&mut self, item: Result<Value>) -> Result<()> {
        self.items.push(item.map_err(|error| error.under(Step::Index(self.items.len())))?);
        Ok(())
    }

    fn member(&mut self, key: String, member: Result<Value>) -> Result<()> {
        let member = member.map_err(|error| error.under_key(&key))?;
        if self.members.contains_key(&key) {
            return Err(DataError::invalid(format!("two entries have the key {}", quote(&key))));
        }
        self.members.insert(key, member);
        Ok(())
    }

    fn close(variant: Option<&str>, contents: Value) -> Result<Value> {
        Ok(match variant {
            Some(variant) => {
                let mut members = Map::new();
                members.insert(variant.into(), contents);
                members.into()
            }
            None => contents,
        })
    }
}

macro_rules! plain {
    ($($method:ident: $type:ty,)*) => {$(
        fn $method(self, value: $type) -> Result<Value> {
            Ok(value.into())
        }
    )*};
}

impl ser::Serializer for ToValue {
    type Ok = Value;
    type Error = DataError;
    type SerializeSeq = Parts;
    type SerializeTuple = Parts;
    type SerializeTupleStruct = Parts;
    type SerializeTupleVariant = Parts;
    type SerializeMap = Parts;
    type SerializeStruct = Parts;
    type SerializeStructVariant = Parts;

    plain! {
        serialize_bool: bool, serialize_str: &str, serialize_bytes: &[u8],
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64,
    }

    fn serialize_i128(self, value: i128) -> Result<Value> {
        Ok(i64::try_from(value).map_or_else(|_| value.to_string().into(), Value::from))
    }

    fn serialize_u128(self, value: u128) -> Result<Value> {
        Ok(u64::try_from(value).map_or_else(|_| value.to_string().into(), Value::from))
    }

    fn serialize_f32(self, value: f32) -> Result<Value> {
        Ok(float32(value))
    }

    fn serialize_f64(self, value: f64) -> Result<Value> {
        Ok(float64(value))
    }

    fn serialize_char(self, value: char) -> Result<Value> {
        Ok(value.to_string().into())
    }

    fn serialize_none(self) -> Result<Value> {
        Ok(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value> {
        Some(value.serialize(self)?).filter(|value| !value.is_null()).ok_or_else(ambiguous_option)
    }

    fn serialize_unit(self) -> Result<Value> {
        Ok(Value::Null)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Value> {
        Ok(Map::new().into())
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result<Value> {
        Ok(variant.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result<Value> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T>(self, _: &'static str, _: u32, variant: &'static str, value: &T) -> Result<Value>
    where
        T: Serialize + ?Sized,
    {
        let contents = value.serialize(self.open(None)?.inner).map_err(|error| error.under_key(variant))?;
        Parts::close(Some(variant), contents)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parts> {
        self.open(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts> {
        self.open(None)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Parts> {
        self.open(None)
    }

    fn serialize_tuple_variant(self, _: &'static str, _: u32, variant: &'static str, _: usize) -> Result<Parts> {
        self.open(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts> {
        self.open(None)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Parts> {
        self.open(None)
    }

    fn serialize_struct_variant(self, _: &'static str, _: u32, variant: &'static str, _: usize) -> Result<Parts> {
        self.open(Some(variant))
    }
}

macro_rules! parts {
    ($($trait:ident::$method:ident($($key:ident)?) -> $contents:ident,)*) => {$(
        impl ser::$trait for Parts {
            type Ok = Value;
            type Error = DataError;

            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result<()> {
                let value = value.serialize(self.inner);
                parts!(@add self, value $(, $key)?)
            }

            fn end(self) -> Result<Value> {
                Self::close(self.variant, self.$contents.into())
            }
        }
    )*};
    (@add $parts:ident, $value:ident) => { $parts.item($value) };
    (@add $parts:ident, $value:ident, $key:ident) => { $parts.member($key.into(), $value) };
}

parts! {
    SerializeSeq::serialize_element() -> items,
    SerializeTuple::serialize_element() -> items,
    SerializeTupleStruct::serialize_field() -> items,
    SerializeTupleVariant::serialize_field() -> items,
    SerializeStruct::serialize_field(key) -> members,
    SerializeStructVariant::serialize_field(key) -> members,
}

impl ser::SerializeMap for Parts {
    type Ok = Value;
    type Error = DataError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.key = key_text(key.serialize(self.inner)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let key = std::mem::take(&mut self.key);
        self.member(key, value.serialize(self.inner))
    }

    fn end(mut self) -> Result<Value> {
        // Another crate may have turned on serde_json's `preserve_order`, which would show a hash map's.
        self.members.sort_keys();
        Ok(self.members.into())
    }
}
