//! Users' values as MessagePack, through rmp-serde.
//!
//! Structs keep their field names, and types take their human-readable form, so that an upgrade
//! function sees the same JSON whether the value came from a save or from a scene.

use super::exact::Exact;
use crate::data::error::{DataError, Result};
use crate::data::hash::check_savable;
use crate::data::json::{float32, float64, key_text};
use crate::data::limits::VALUE_DEPTH;
use crate::storage::Pile;
use serde::Serialize;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};
use serde_json::{Map, Value};
use std::io::{self, Write};

/// Appends `values`, one after another.
#[inline(never)]
pub(crate) fn encode<T: Serialize>(values: &[T], bytes: &mut Vec<u8>) -> Result<()> {
    let output = Gather { len: 0, bytes, waiting: [0; GATHERED] };
    let mut encoder = rmp_serde::Serializer::new(output).with_struct_map().with_human_readable();
    values.iter().try_for_each(|value| {
        check_savable(value)?;
        value.serialize(&mut encoder).map_err(|error| DataError::invalid(error.to_string()))
    })?;
    encoder.get_mut().pass_on();
    Ok(())
}

const GATHERED: usize = 512;

/// Collects rmp-serde's many tiny writes on the stack, where each costs about half of what it does in a `Vec`.
struct Gather<'a> {
    len: usize,
    bytes: &'a mut Vec<u8>,
    waiting: [u8; GATHERED],
}

impl Gather<'_> {
    /// Appends what is waiting.
    #[cold]
    #[inline(never)]
    fn pass_on(&mut self) {
        self.bytes.extend_from_slice(&self.waiting[..std::mem::take(&mut self.len)]);
    }
}

impl Write for Gather<'_> {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline(always)]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        // A short write never reaches a call: it would have to be put on the stack for it, which stalls every write.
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

/// Reads exactly `count` values that have the type's present form. If it cannot, `transcode` can say why.
pub(crate) fn decode<T>(bytes: &[u8], count: usize, pile: &mut Pile) -> bool
where
    T: Serialize + DeserializeOwned + 'static,
{
    let (mut reader, mut left) = (Exact::new(bytes), 0..count.min(bytes.len()));
    pile.reserve(count.min(4 * bytes.len() / size_of::<T>().max(1)));
    pile.fill(|| left.next().and_then(|_| T::deserialize(&mut reader).ok()));
    // Out of the reader's sight, a field that the type has lost shows only when the values are written again.
    let mut again = Vec::new();
    pile.len() == count
        && reader.rest.is_empty()
        && (!reader.buffered || encode(pile.as_slice::<T>(), &mut again).is_ok() && again.len() == bytes.len())
}

/// Reads one value that has the type's present form, and is all of `bytes`.
pub(crate) fn decode_one<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let mut reader = Exact::new(bytes);
    T::deserialize(&mut reader).ok().filter(|_| reader.rest.is_empty())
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
