//! Hashes of values that are the same on every platform. `docs/formats.md` specifies the bytes.

use super::error::{DataError, Result};
use super::limits::VALUE_DEPTH;
use serde::ser::{self, Serialize};
use twox_hash::XxHash3_64;

/// The hash of a value as checksums see it: XXH3 over fixed-width fields, with one NaN, and with a
/// map's entries in any order. It is the same on every platform.
pub fn hash_of<T: Serialize + ?Sized>(value: &T) -> Result<u64, DataError> {
    let mut bytes = Vec::with_capacity(256);
    append_hashed(&[value], &mut bytes)?;
    Ok(hash_bytes(0, &bytes))
}

/// XXH3, 64 bits wide.
pub fn hash_bytes(seed: u64, bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot_with_seed(seed, bytes)
}

/// Appends the bytes that stand for each of `values` in a hash.
#[inline(never)]
pub fn append_hashed<T: Serialize>(values: &[T], bytes: &mut Vec<u8>) -> Result<(), DataError> {
    values.iter().try_for_each(|value| value.serialize(Walk::<true> { bytes, depth: 0 }).map(drop))
}

/// Refuses a value that a save could not give back. For most types this compiles to nothing.
#[inline]
pub(crate) fn check_savable<T: Serialize + ?Sized>(value: &T) -> Result<()> {
    value.serialize(Walk::<false> { bytes: &mut Vec::new(), depth: 0 }).map(drop)
}

pub(crate) fn ambiguous_option() -> DataError {
    DataError::invalid("`Some(None)` and `Some(())` would be read back as `None`").help("use an enum of your own")
}

/// Walks a value to gather its bytes, or if `HASH` is false only to check it.
struct Walk<'a, const HASH: bool> {
    bytes: &'a mut Vec<u8>,
    depth: usize,
}

/// Whether JSON and MessagePack write the value as they write `None`.
type IsNull = bool;

impl<'a, const HASH: bool> Walk<'a, HASH> {
    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        if HASH {
            self.bytes.extend_from_slice(bytes);
        }
    }

    #[inline]
    fn last(mut self, bytes: &[u8]) -> Result<IsNull> {
        self.put(bytes);
        Ok(false)
    }

    #[inline]
    fn deeper(mut self) -> Result<Self> {
        self.depth += 1;
        if !HASH && self.depth > VALUE_DEPTH { Err(DataError::too_deep(VALUE_DEPTH)) } else { Ok(self) }
    }

    #[inline]
    fn variant(mut self, index: u32) -> Result<Self> {
        self.put(&index.to_le_bytes());
        self.deeper()
    }

    #[inline]
    fn part<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        value.serialize(Walk::<HASH> { bytes: self.bytes, depth: self.depth }).map(drop)
    }

    #[inline]
    fn counted(mut self) -> Result<Counted<'a, HASH>> {
        let start = self.bytes.len();
        self.put(&[0; 8]);
        Ok(Counted { walk: self.deeper()?, start, count: 0, sum: 0 })
    }
}

macro_rules! integers {
    ($($method:ident: $type:ty,)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Result<IsNull> {
            self.last(&value.to_le_bytes())
        }
    )*};
}

impl<'a, const HASH: bool> ser::Serializer for Walk<'a, HASH> {
    type Ok = IsNull;
    type Error = DataError;
    type SerializeSeq = Counted<'a, HASH>;
    type SerializeMap = Counted<'a, HASH>;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    integers! {
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128,
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        !HASH
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Result<IsNull> {
        self.serialize_u8(value.into())
    }

    #[inline]
    fn serialize_f32(self, value: f32) -> Result<IsNull> {
        self.serialize_u32(if value.is_nan() { 0x7fc0_0000 } else { value.to_bits() })
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Result<IsNull> {
        self.serialize_u64(if value.is_nan() { 0x7ff8 << 48 } else { value.to_bits() })
    }

    #[inline]
    fn serialize_char(self, value: char) -> Result<IsNull> {
        self.serialize_u32(value.into())
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Result<IsNull> {
        self.serialize_bytes(value.as_bytes())
    }

    #[inline]
    fn serialize_bytes(mut self, value: &[u8]) -> Result<IsNull> {
        self.put(&(value.len() as u64).to_le_bytes());
        self.last(value)
    }

    #[inline]
    fn collect_str<T: std::fmt::Display + ?Sized>(self, value: &T) -> Result<IsNull> {
        if HASH { self.serialize_str(&value.to_string()) } else { Ok(false) }
    }

    #[inline]
    fn serialize_none(mut self) -> Result<IsNull> {
        self.put(&[0]);
        Ok(true)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Result<IsNull> {
        self.put(&[1]);
        if value.serialize(self)? && !HASH { Err(ambiguous_option()) } else { Ok(false) }
    }

    #[inline]
    fn serialize_unit(self) -> Result<IsNull> {
        Ok(true)
    }

    #[inline]
    fn serialize_unit_struct(self, _: &'static str) -> Result<IsNull> {
        self.deeper().map(|_| false)
    }

    #[inline]
    fn serialize_unit_variant(self, _: &'static str, index: u32, _: &'static str) -> Result<IsNull> {
        self.serialize_u32(index)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result<IsNull> {
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_variant<T>(self, _: &'static str, index: u32, _: &'static str, value: &T) -> Result<IsNull>
    where
        T: Serialize + ?Sized,
    {
        value.serialize(self.variant(index)?).map(|_| false)
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Self::SerializeSeq> {
        self.counted()
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Self::SerializeMap> {
        self.counted()
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Self> {
        self.deeper()
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Self> {
        self.deeper()
    }

    #[inline]
    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self> {
        self.deeper()
    }

    #[inline]
    fn serialize_tuple_variant(self, _: &'static str, index: u32, _: &'static str, _: usize) -> Result<Self> {
        self.variant(index)?.deeper()
    }

    #[inline]
    fn serialize_struct_variant(self, _: &'static str, index: u32, _: &'static str, _: usize) -> Result<Self> {
        self.variant(index)?.deeper()
    }
}

macro_rules! fixed {
    ($($trait:ident::$method:ident($($key:ty)?),)*) => {$(
        impl<const HASH: bool> ser::$trait for Walk<'_, HASH> {
            type Ok = IsNull;
            type Error = DataError;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> Result<()> {
                self.part(value)
            }

            $(
                /// Leaves a mark, or two structs that skip different fields could be confused.
                fn skip_field(&mut self, _: $key) -> Result<()> {
                    self.put(&[0xff]);
                    Ok(())
                }
            )?

            #[inline]
            fn end(self) -> Result<IsNull> {
                Ok(false)
            }
        }
    )*};
}

fixed! {
    SerializeTuple::serialize_element(),
    SerializeTupleStruct::serialize_field(),
    SerializeTupleVariant::serialize_field(),
    SerializeStruct::serialize_field(&'static str),
    SerializeStructVariant::serialize_field(&'static str),
}

/// A list or a map, whose length is written at `start` once it is known.
struct Counted<'a, const HASH: bool> {
    walk: Walk<'a, HASH>,
    start: usize,
    count: u64,
    /// Of the hashes of a map's entries.
    sum: u64,
}

impl<const HASH: bool> ser::SerializeSeq for Counted<'_, HASH> {
    type Ok = IsNull;
    type Error = DataError;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.count += 1;
        self.walk.part(value)
    }

    #[inline]
    fn end(self) -> Result<IsNull> {
        if HASH {
            self.walk.bytes[self.start..][..8].copy_from_slice(&self.count.to_le_bytes());
        }
        Ok(false)
    }
}

impl<const HASH: bool> ser::SerializeMap for Counted<'_, HASH> {
    type Ok = IsNull;
    type Error = DataError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        ser::SerializeSeq::serialize_element(self, key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.walk.part(value)?;
        if HASH {
            let entry = self.start + 8;
            self.sum = self.sum.wrapping_add(hash_bytes(0, &self.walk.bytes[entry..]));
            self.walk.bytes.truncate(entry);
        }
        Ok(())
    }

    fn end(mut self) -> Result<IsNull> {
        self.walk.put(&self.sum.to_le_bytes());
        ser::SerializeSeq::end(self)
    }
}
