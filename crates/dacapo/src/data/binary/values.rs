//! Users' values as MessagePack, through rmp-serde.
//!
//! Structs keep their field names, and types take their human-readable form, so that an upgrade
//! function sees the same JSON whether the value came from a save or from a scene.

use crate::data::error::{DataError, Result};
use crate::data::hash::check_savable;
use crate::data::json::{float32, float64, key_text};
use crate::data::limits::VALUE_DEPTH;
use crate::storage::Pile;
use rmp_serde::config::{DefaultConfig, HumanReadableConfig, StructMapConfig};
use rmp_serde::decode::ReadRefReader;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IgnoredAny, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::io::{self, Write};

type Readable = HumanReadableConfig<DefaultConfig>;

/// The serializer of values in saves.
pub type Encoder<W> = rmp_serde::Serializer<W, HumanReadableConfig<StructMapConfig<DefaultConfig>>>;

/// The deserializer of values in saves.
pub type Decoder<'a> = rmp_serde::Deserializer<ReadRefReader<'a, [u8]>, Readable>;

/// An [`Encoder`] that writes to `output`.
pub fn encoder<W: Write>(output: W) -> Encoder<W> {
    rmp_serde::Serializer::new(output).with_struct_map().with_human_readable()
}

/// A [`Decoder`] that reads `bytes`.
pub fn decoder(bytes: &[u8]) -> Decoder<'_> {
    let mut decoder = rmp_serde::Deserializer::from_read_ref(bytes).with_human_readable();
    // rmp-serde refuses the level that reaches its maximum.
    decoder.set_max_depth(VALUE_DEPTH + 1);
    decoder
}

/// Appends `values`, one after another.
#[inline(never)]
pub(crate) fn encode<T: Serialize>(values: &[T], bytes: &mut Vec<u8>) -> Result<()> {
    let mut encoder = encoder(bytes);
    values.iter().try_for_each(|value| {
        check_savable(value)?;
        value.serialize(&mut encoder).map_err(|error| DataError::invalid(error.to_string()))
    })
}

/// Reads exactly `count` values that have the type's present form. If it cannot, `transcode` can say why.
pub(crate) fn decode<T>(bytes: &[u8], count: usize, pile: &mut Pile) -> bool
where
    T: Serialize + DeserializeOwned + 'static,
{
    // rmp-serde does not count enums towards its depth limit, so a recursive one could overflow the
    // stack. Only a type that owns memory can be recursive.
    if count > bytes.len() || (std::mem::needs_drop::<T>() && !is_shallow(bytes, count)) {
        return false;
    }
    let (mut decoder, mut left) = (decoder(bytes), 0..count);
    pile.reserve(count.min(4 * bytes.len() / size_of::<T>().max(1)));
    pile.fill(|| left.next().and_then(|_| T::deserialize(&mut decoder).ok()));
    pile.len() == count && writes_back(pile.as_slice::<T>(), bytes)
}

/// Serde passes over a field that the type has lost. That shows when the values are written again: in
/// their length, which for most types is a constant, or else in the names of the first one's fields.
fn writes_back<T: Serialize>(values: &[T], bytes: &[u8]) -> bool {
    let mut meter = encoder(Meter(0));
    let mut first = Vec::new();
    values.iter().all(|value| value.serialize(&mut meter).is_ok())
        && meter.get_ref().0 == bytes.len()
        && encode(&values[..values.len().min(1)], &mut first).is_ok()
        && (bytes.starts_with(&first) || transcode(&mut &*first).ok() == transcode(&mut &*bytes).ok())
}

/// Counts the bytes written to it.
struct Meter(usize);

impl Write for Meter {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.write(bytes).map(drop)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn is_shallow(bytes: &[u8], count: usize) -> bool {
    let mut decoder = decoder(bytes);
    (0..count).all(|_| IgnoredAny::deserialize(&mut decoder).is_ok())
}

/// Takes one value from the front of `bytes` as JSON, whatever its type.
pub(crate) fn transcode(bytes: &mut &[u8]) -> Result<Value> {
    let mut deserializer = rmp_serde::Deserializer::new(bytes);
    deserializer.set_max_depth(VALUE_DEPTH + 1);
    AsJson { keys: 0 }.deserialize(&mut deserializer).map_err(|error| match error {
        rmp_serde::decode::Error::DepthLimitExceeded => DataError::too_deep(VALUE_DEPTH),
        error => DataError::damaged(error),
    })
}

#[derive(Clone, Copy)]
struct AsJson {
    /// How many map keys this value is inside. Each level doubles the escapes in a key's text.
    keys: u8,
}

impl<'de> DeserializeSeed<'de> for AsJson {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        if self.keys > 3 {
            return Err(de::Error::custom("keys are nested within keys"));
        }
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit {
    ($($method:ident($type:ty) => $convert:path,)*) => {$(
        fn $method<E>(self, value: $type) -> Result<Value, E> {
            Ok($convert(value))
        }
    )*};
}

impl<'de> Visitor<'de> for AsJson {
    type Value = Value;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a value")
    }

    visit! {
        visit_bool(bool) => Value::from,
        visit_i64(i64) => Value::from,
        visit_u64(u64) => Value::from,
        visit_f32(f32) => float32,
        visit_f64(f64) => float64,
        visit_str(&str) => Value::from,
        visit_bytes(&[u8]) => Value::from,
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut members = Map::new();
        while let Some((key, value)) = entries.next_entry_seed(Self { keys: self.keys + 1 }, self)? {
            if members.insert(key_text(key), value).is_some() {
                return Err(de::Error::custom("a key is repeated"));
            }
        }
        Ok(members.into())
    }
}
