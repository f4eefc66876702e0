//! Hashes of values that are the same on every platform. `docs/formats.md` specifies the bytes.

use crate::data::error::{DataError, Result};
use serde::ser::{self, Serialize};
use std::any::type_name;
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
pub fn append_hashed<T: Serialize>(values: &[T], bytes: &mut Vec<u8>) -> Result<(), DataError> {
    append_all_hashed(values.iter(), bytes)
}

#[inline(never)]
pub(super) fn append_all_hashed(mut values: impl Iterator<Item: Serialize>, bytes: &mut Vec<u8>) -> Result<()> {
    values.try_for_each(|value| value.serialize(HashWalk::<false> { bytes }))
}

/// Appends bytes that tell apart any two values that serde shows differently, but for the order of a hash map.
///
/// They add types, names and the order of other maps to what a hash sees. They mean nothing outside this process.
#[inline(never)]
pub(super) fn append_exact(mut values: impl Iterator<Item: Serialize>, bytes: &mut Vec<u8>) -> Result<()> {
    values.try_for_each(|value| value.serialize(HashWalk::<true> { bytes }))
}

/// A name's address and length, which are quicker to compare than its text. Equal names at two addresses count as
/// different, so a caller may take an unchanged value for a changed one, and never the reverse.
#[inline(always)]
pub(crate) fn name_id(name: &str) -> u64 {
    name.as_ptr().addr() as u64 ^ (name.len() as u64) << 48
}

/// Whether the order of a map's entries is part of its value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MapOrder {
    /// It follows from the keys, or from a hash's seed.
    Free,
    Kept,
    Unknown,
}

impl MapOrder {
    /// From the name of the type that is given to `collect_map`.
    pub(crate) fn of(type_name: &str) -> Self {
        let path = type_name.trim_start_matches('&').split('<').next().unwrap_or("");
        match path.rsplit(':').next() {
            Some("HashMap" | "BTreeMap") => Self::Free,
            Some("IndexMap") => Self::Kept,
            _ => Self::Unknown,
        }
    }
}

/// Walks a value to gather its bytes: those of a hash, or with `EXACT` those of a comparison.
struct HashWalk<'a, const EXACT: bool> {
    bytes: &'a mut Vec<u8>,
}

impl<'a, const EXACT: bool> HashWalk<'a, EXACT> {
    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    #[inline]
    fn last(mut self, bytes: &[u8]) -> Result<()> {
        self.put(bytes);
        Ok(())
    }

    #[inline]
    fn name(&mut self, name: &str) {
        if EXACT {
            self.put(&name_id(name).to_le_bytes());
        }
    }

    #[inline]
    fn named(mut self, name: &str) -> Self {
        self.name(name);
        self
    }

    #[inline]
    fn variant(mut self, name: &str, index: u32) -> Self {
        self.name(name);
        self.put(&index.to_le_bytes());
        self
    }

    #[inline]
    fn part<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        value.serialize(HashWalk::<EXACT> { bytes: self.bytes })
    }

    #[inline]
    fn counted(mut self, ordered: bool) -> CountedParts<'a, EXACT> {
        let start = self.bytes.len();
        self.put(&[0; 8]);
        CountedParts { walk: self, start, count: 0, sum: 0, ordered }
    }
}

macro_rules! integers {
    ($($method:ident: $type:ty,)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Result<()> {
            self.named(stringify!($type)).last(&value.to_le_bytes())
        }
    )*};
}

impl<'a, const EXACT: bool> ser::Serializer for HashWalk<'a, EXACT> {
    type Ok = ();
    type Error = DataError;
    type SerializeSeq = CountedParts<'a, EXACT>;
    type SerializeMap = CountedParts<'a, EXACT>;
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
        false
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Result<()> {
        self.named("bool").last(&[value.into()])
    }

    #[inline]
    fn serialize_f32(self, value: f32) -> Result<()> {
        self.named("f32").last(&if value.is_nan() { 0x7fc0_0000 } else { value.to_bits() }.to_le_bytes())
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Result<()> {
        self.named("f64").last(&if value.is_nan() { 0x7ff8 << 48 } else { value.to_bits() }.to_le_bytes())
    }

    #[inline]
    fn serialize_char(self, value: char) -> Result<()> {
        self.named("char").last(&u32::from(value).to_le_bytes())
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Result<()> {
        self.named("str").serialize_bytes(value.as_bytes())
    }

    #[inline]
    fn serialize_bytes(mut self, value: &[u8]) -> Result<()> {
        self.name("bytes");
        self.put(&(value.len() as u64).to_le_bytes());
        self.last(value)
    }

    #[inline]
    fn serialize_none(self) -> Result<()> {
        self.named("Option").last(&[0])
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Result<()> {
        self.name("Option");
        self.put(&[1]);
        value.serialize(self)
    }

    #[inline]
    fn serialize_unit(self) -> Result<()> {
        self.serialize_unit_struct("()")
    }

    #[inline]
    fn serialize_unit_struct(mut self, name: &'static str) -> Result<()> {
        self.name(name);
        Ok(())
    }

    #[inline]
    fn serialize_unit_variant(self, name: &'static str, index: u32, _: &'static str) -> Result<()> {
        self.named(name).last(&index.to_le_bytes())
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Result<()> {
        value.serialize(self.named(name))
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        index: u32,
        _: &str,
        value: &T,
    ) -> Result<()> {
        value.serialize(self.variant(name, index))
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Self::SerializeSeq> {
        Ok(self.named("list").counted(true))
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Self::SerializeMap> {
        Ok(self.named("map").counted(EXACT))
    }

    #[inline]
    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(self, entries: I) -> Result<()> {
        let mut map = self.named("map").counted(EXACT && MapOrder::of(type_name::<I>()) != MapOrder::Free);
        entries.into_iter().try_for_each(|(key, value)| ser::SerializeMap::serialize_entry(&mut map, &key, &value))?;
        ser::SerializeMap::end(map)
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Self> {
        Ok(self.named("tuple"))
    }

    #[inline]
    fn serialize_tuple_struct(self, name: &'static str, _: usize) -> Result<Self> {
        Ok(self.named(name))
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Self> {
        Ok(self.named(name))
    }

    #[inline]
    fn serialize_tuple_variant(self, name: &'static str, index: u32, _: &'static str, _: usize) -> Result<Self> {
        Ok(self.variant(name, index))
    }

    #[inline]
    fn serialize_struct_variant(self, name: &'static str, index: u32, _: &'static str, _: usize) -> Result<Self> {
        Ok(self.variant(name, index))
    }
}

macro_rules! fixed {
    ($($trait:ident::$method:ident($($key:ident)?),)*) => {$(
        impl<const EXACT: bool> ser::$trait for HashWalk<'_, EXACT> {
            type Ok = ();
            type Error = DataError;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result<()> {
                $(self.name($key);)?
                self.part(value)
            }

            $(
                /// Leaves a mark, or two structs that skip different fields could be confused.
                fn skip_field(&mut self, $key: &'static str) -> Result<()> {
                    self.name($key);
                    self.put(&[0xff]);
                    Ok(())
                }
            )?

            #[inline]
            fn end(mut self) -> Result<()> {
                self.name("end");
                Ok(())
            }
        }
    )*};
}

fixed! {
    SerializeTuple::serialize_element(),
    SerializeTupleStruct::serialize_field(),
    SerializeTupleVariant::serialize_field(),
    SerializeStruct::serialize_field(key),
    SerializeStructVariant::serialize_field(key),
}

/// A list or a map, whose length is written at `start` once it is known.
struct CountedParts<'a, const EXACT: bool> {
    walk: HashWalk<'a, EXACT>,
    start: usize,
    count: u64,
    /// Of the hashes of a map's entries.
    sum: u64,
    /// Whether a map's entries are kept as they come, instead of being summed.
    ordered: bool,
}

impl<const EXACT: bool> ser::SerializeSeq for CountedParts<'_, EXACT> {
    type Ok = ();
    type Error = DataError;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.count += 1;
        self.walk.part(value)
    }

    #[inline]
    fn end(self) -> Result<()> {
        self.walk.bytes[self.start..][..8].copy_from_slice(&self.count.to_le_bytes());
        Ok(())
    }
}

impl<const EXACT: bool> ser::SerializeMap for CountedParts<'_, EXACT> {
    type Ok = ();
    type Error = DataError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        ser::SerializeSeq::serialize_element(self, key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.walk.part(value)?;
        if !self.ordered {
            let entry = self.start + 8;
            self.sum = self.sum.wrapping_add(hash_bytes(0, &self.walk.bytes[entry..]));
            self.walk.bytes.truncate(entry);
        }
        Ok(())
    }

    fn end(mut self) -> Result<()> {
        self.walk.put(&self.sum.to_le_bytes());
        ser::SerializeSeq::end(self)
    }
}
