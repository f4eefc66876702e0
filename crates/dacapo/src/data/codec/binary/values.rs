//! Users' values as MessagePack, through rmp-serde.
//!
//! Structs keep their field names, and types take their human-readable form, so that an upgrade
//! function sees the same JSON whether the value came from a save or from a scene.

use super::exact::ExactReader;
use super::survey::Survey;
use crate::column::AnyVec;
use crate::data::codec::SerdeType;
use crate::data::codec::json::{float32, float64, mark_float, marked_object};
use crate::data::error::{DataError, Result};
use crate::data::limits::VALUE_DEPTH;
use crate::erased::AnyValue;
use serde::Serialize;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};
use serde_json::Value;
use std::io::{self, Write};

/// Appends `values`, one after another.
pub(crate) fn encode<T: Serialize>(values: &[T], bytes: &mut Vec<u8>) -> Result<()> {
    encode_surveyed(values.iter(), bytes, &mut Survey::discarded())
}

/// Like [`encode`], and notes in `survey` what is not yet known to load.
#[inline(never)]
pub(crate) fn encode_surveyed(
    mut values: impl Iterator<Item: Serialize>,
    bytes: &mut Vec<u8>,
    survey: &mut Survey<'_>,
) -> Result<()> {
    let output = StackWriter { len: 0, bytes, waiting: [0; GATHERED] };
    let mut encoder = rmp_serde::Serializer::new(output).with_struct_map().with_human_readable();
    values.try_for_each(|value| {
        survey.add(&value)?;
        value.serialize(&mut encoder).map_err(|error| DataError::invalid(error.to_string()))
    })?;
    encoder.get_mut().pass_on();
    Ok(())
}

const GATHERED: usize = 512;

/// Collects rmp-serde's many tiny writes on the stack, where each costs about half of what it does in a `Vec`.
struct StackWriter<'a> {
    len: usize,
    bytes: &'a mut Vec<u8>,
    waiting: [u8; GATHERED],
}

impl StackWriter<'_> {
    /// Appends what is waiting.
    #[cold]
    #[inline(never)]
    fn pass_on(&mut self) {
        self.bytes.extend_from_slice(&self.waiting[..std::mem::take(&mut self.len)]);
    }
}

impl Write for StackWriter<'_> {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline(always)]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        // No function is called with a short slice. Its bytes can then stay in registers, and not go through memory.
        let mut len = self.len;
        if bytes.len() > GATHERED || len > GATHERED - bytes.len() {
            self.pass_on();
            len = 0;
        }
        if bytes.len() > GATHERED {
            self.bytes.extend_from_slice(bytes);
        } else {
            self.waiting[len..len + bytes.len()].copy_from_slice(bytes);
            self.len = len + bytes.len();
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pass_on();
        Ok(())
    }
}

/// The fast path for a list: reads exactly `count` values that have the type's present form, none of which serde
/// buffers. Returns whether it could.
pub(crate) fn decode_all(of: &impl SerdeType, bytes: &[u8], count: usize, list: &mut AnyVec) -> bool {
    let (mut reader, mut left) = (ExactReader::new(bytes), 0..count.min(bytes.len()));
    list.reserve(count.min(4 * bytes.len() / of.vtable().size().max(1)));
    of.fill(list, || left.next().filter(|_| !reader.buffered).and_then(|_| of.seed().deserialize(&mut reader).ok()));
    list.len() == count && reader.rest.is_empty() && !reader.buffered
}

/// Takes one value that has the type's present form from the front of `bytes`, and tells whether serde buffered any of
/// it. In a buffered part, a field that the type has lost is passed over in silence.
pub(crate) fn decode_front(of: &impl SerdeType, bytes: &mut &[u8]) -> Option<(AnyValue, bool)> {
    let mut reader = ExactReader::new(bytes);
    let value = of.seed().deserialize(&mut reader).ok()?;
    *bytes = reader.rest;
    Some((of.erase(value, |value| value.into()), reader.buffered))
}

/// Reads one value that has the type's present form, and is all of `bytes`.
pub(crate) fn decode_one<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (mut reader, mut again) = (ExactReader::new(bytes), Vec::new());
    let value = [T::deserialize(&mut reader).ok().filter(|_| reader.rest.is_empty())?];
    let lost_nothing = !reader.buffered || encode(&value, &mut again).is_ok() && again.len() == bytes.len();
    value.into_iter().next().filter(|_| lost_nothing)
}

/// Takes one value from the front of `bytes` as JSON with marks, whatever its type.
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
    ($($method:ident($type:ty) => $convert:expr,)*) => {$(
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
        visit_f32(f32) => |number| mark_float(float32(number)),
        visit_f64(f64) => |number| mark_float(float64(number)),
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
        let entries = std::iter::from_fn(|| entries.next_entry_seed(Self { keys: self.keys + 1 }, self).transpose());
        marked_object(entries.collect::<Result<_, _>>()?).map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::{GATHERED, encode};

    #[test]
    fn writes_of_every_length_arrive_in_order() {
        for len in 0..2 * GATHERED + 9 {
            let values = [(1.5f32, "a".repeat(len)), (2.5, "b".repeat(len))];
            let mut bytes = Vec::new();
            encode(&values, &mut bytes).unwrap();
            assert_eq!(bytes, values.map(|value| rmp_serde::to_vec(&value).unwrap()).concat());
        }
    }
}
