//! The fast path for reading MessagePack that was written from the very type that is being read.
//!
//! It gives up at anything else, without saying why: a field that the type lacks, a number of another kind,
//! a length that is off. rmp-serde would pass over some of those, and does not bound the depth of enums.

use rmp::Marker;
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use crate::data::codec::unfit::Unfit;
use crate::data::limits::VALUE_DEPTH;

type Result<T> = std::result::Result<T, Unfit>;

/// A deserializer that takes only what its type would write.
pub(super) struct ExactReader<'de> {
    pub rest: &'de [u8],
    /// Whether serde buffered any part, as it does for tagged, untagged and flattened types.
    pub buffered: bool,
    depth: usize,
}

impl<'de> ExactReader<'de> {
    #[inline]
    pub fn new(bytes: &'de [u8]) -> Self {
        Self { rest: bytes, buffered: false, depth: 0 }
    }

    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (taken, rest) = self.rest.split_first_chunk().ok_or(Unfit)?;
        self.rest = rest;
        Ok(*taken)
    }

    #[inline(always)]
    fn marker(&mut self) -> Result<Marker> {
        self.take().map(|[byte]| Marker::from_u8(byte))
    }

    /// Takes the next byte if it is `marker`.
    #[inline(always)]
    fn skip(&mut self, marker: Marker) -> bool {
        self.rest.first() == Some(&marker.to_u8()) && self.take::<1>().is_ok()
    }

    #[inline(always)]
    fn expect(&mut self, marker: Marker) -> Result<()> {
        if self.skip(marker) { Ok(()) } else { Err(Unfit) }
    }

    /// The length that follows a marker of `N` bytes.
    #[inline]
    fn length<const N: usize>(&mut self) -> Result<usize> {
        Ok(self.take::<N>()?.into_iter().fold(0, |length, byte| length << 8 | usize::from(byte)))
    }

    #[inline]
    fn bytes(&mut self) -> Result<&'de [u8]> {
        let length = match self.marker()? {
            Marker::Bin8 => self.length::<1>()?,
            Marker::Bin16 => self.length::<2>()?,
            Marker::Bin32 => self.length::<4>()?,
            _ => return Err(Unfit),
        };
        self.rest.split_off(..length).ok_or(Unfit)
    }

    #[inline]
    fn text(&mut self) -> Result<&'de str> {
        let length = match self.marker()? {
            Marker::FixStr(length) => length.into(),
            Marker::Str8 => self.length::<1>()?,
            Marker::Str16 => self.length::<2>()?,
            Marker::Str32 => self.length::<4>()?,
            _ => return Err(Unfit),
        };
        std::str::from_utf8(self.rest.split_off(..length).ok_or(Unfit)?).map_err(|_| Unfit)
    }

    /// Wide enough for every integer that has a marker.
    #[inline]
    fn integer(&mut self) -> Result<i128> {
        Ok(match self.marker()? {
            Marker::FixPos(number) => number.into(),
            Marker::FixNeg(number) => number.into(),
            Marker::U8 => u8::from_be_bytes(self.take()?).into(),
            Marker::U16 => u16::from_be_bytes(self.take()?).into(),
            Marker::U32 => u32::from_be_bytes(self.take()?).into(),
            Marker::U64 => u64::from_be_bytes(self.take()?).into(),
            Marker::I8 => i8::from_be_bytes(self.take()?).into(),
            Marker::I16 => i16::from_be_bytes(self.take()?).into(),
            Marker::I32 => i32::from_be_bytes(self.take()?).into(),
            Marker::I64 => i64::from_be_bytes(self.take()?).into(),
            _ => return Err(Unfit),
        })
    }

    /// Lets `visit` read `count` items or entries, all of which it must take.
    #[inline(always)]
    fn parts<T>(&mut self, count: usize, visit: impl FnOnce(&mut ExactParts<'_, 'de>) -> Result<T>) -> Result<T> {
        if self.depth == VALUE_DEPTH || count > self.rest.len() {
            return Err(Unfit);
        }
        self.depth += 1;
        let mut parts = ExactParts { reader: self, left: count };
        let (value, left) = (visit(&mut parts)?, parts.left);
        self.depth -= 1;
        if left == 0 { Ok(value) } else { Err(Unfit) }
    }
}

macro_rules! integers {
    ($($method:ident => $visit:ident,)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.integer()?.try_into().map_err(|_| Unfit)?)
        }
    )*};
}

macro_rules! forward {
    ($($method:ident($($type:ty),*) => $target:ident,)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $type,)* visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut ExactReader<'de> {
    type Error = Unfit;

    integers! {
        deserialize_i8 => visit_i8, deserialize_i16 => visit_i16, deserialize_i32 => visit_i32,
        deserialize_u8 => visit_u8, deserialize_u16 => visit_u16, deserialize_u32 => visit_u32,
        deserialize_i64 => visit_i64, deserialize_u64 => visit_u64,
    }

    forward! {
        deserialize_char() => deserialize_str,
        deserialize_string() => deserialize_str,
        deserialize_identifier() => deserialize_str,
        deserialize_byte_buf() => deserialize_bytes,
        deserialize_tuple(usize) => deserialize_seq,
        deserialize_tuple_struct(&'static str, usize) => deserialize_seq,
        deserialize_struct(&'static str, &'static [&'static str]) => deserialize_map,
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.buffered = true;
        match Marker::from_u8(*self.rest.first().ok_or(Unfit)?) {
            Marker::Null => self.deserialize_unit(visitor),
            Marker::True | Marker::False => self.deserialize_bool(visitor),
            Marker::F32 => self.deserialize_f32(visitor),
            Marker::F64 => self.deserialize_f64(visitor),
            Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => self.deserialize_str(visitor),
            Marker::Bin8 | Marker::Bin16 | Marker::Bin32 => self.deserialize_bytes(visitor),
            Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => self.deserialize_seq(visitor),
            Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => self.deserialize_map(visitor),
            Marker::FixNeg(_) | Marker::I8 | Marker::I16 | Marker::I32 | Marker::I64 => self.deserialize_i64(visitor),
            _ => self.deserialize_u64(visitor),
        }
    }

    /// This is how serde passes over a field that it does not know.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(Unfit)
    }

    #[inline]
    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.marker()? {
            marker @ (Marker::True | Marker::False) => visitor.visit_bool(marker == Marker::True),
            _ => Err(Unfit),
        }
    }

    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_i128(i128::from_be_bytes(self.bytes()?.try_into().map_err(|_| Unfit)?))
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_u128(u128::from_be_bytes(self.bytes()?.try_into().map_err(|_| Unfit)?))
    }

    #[inline(always)]
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let [marker, bits @ ..] = self.take::<5>()?;
        if marker == Marker::F32.to_u8() { visitor.visit_f32(f32::from_be_bytes(bits)) } else { Err(Unfit) }
    }

    #[inline(always)]
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let [marker, bits @ ..] = self.take::<9>()?;
        if marker == Marker::F64.to_u8() { visitor.visit_f64(f64::from_be_bytes(bits)) } else { Err(Unfit) }
    }

    #[inline]
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_str(self.text()?)
    }

    #[inline]
    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_bytes(self.bytes()?)
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.skip(Marker::Null) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    #[inline]
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.expect(Marker::Null).and_then(|()| visitor.visit_unit())
    }

    #[inline]
    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        self.expect(Marker::FixArray(0)).and_then(|()| visitor.visit_unit())
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let count = match self.marker()? {
            Marker::FixArray(count) => count.into(),
            Marker::Array16 => self.length::<2>()?,
            Marker::Array32 => self.length::<4>()?,
            _ => return Err(Unfit),
        };
        self.parts(count, |items| visitor.visit_seq(items))
    }

    #[inline]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let count = match self.marker()? {
            Marker::FixMap(count) => count.into(),
            Marker::Map16 => self.length::<2>()?,
            Marker::Map32 => self.length::<4>()?,
            _ => return Err(Unfit),
        };
        self.parts(count, |entries| visitor.visit_map(entries))
    }

    #[inline]
    fn deserialize_enum<V>(self, _: &'static str, _: &'static [&'static str], visitor: V) -> Result<V::Value>
    where
        V: Visitor<'de>,
    {
        match self.skip(Marker::FixMap(1)) {
            true => self.parts(1, |entry| visitor.visit_enum(de::value::MapAccessDeserializer::new(entry))),
            false => visitor.visit_enum(de::value::BorrowedStrDeserializer::new(self.text()?)),
        }
    }
}

struct ExactParts<'a, 'de> {
    reader: &'a mut ExactReader<'de>,
    left: usize,
}

impl<'de> de::SeqAccess<'de> for ExactParts<'_, 'de> {
    type Error = Unfit;

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(&mut *self.reader).map(Some)
    }

    /// Capped, or a damaged file could make each level of a nested value reserve room for a huge count.
    #[inline]
    fn size_hint(&self) -> Option<usize> {
        Some(self.left.min(256))
    }
}

impl<'de> de::MapAccess<'de> for ExactParts<'_, 'de> {
    type Error = Unfit;

    #[inline(always)]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    #[inline(always)]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(&mut *self.reader)
    }
}
