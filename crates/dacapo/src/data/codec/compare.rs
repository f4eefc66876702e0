//! Which rows of two blocks differ, for a type that need not be `PartialEq`.
//!
//! Most rows of a block that was written are unchanged. So each is first compared as a few words, which for a small
//! type compiles to loads and a comparison. Only a row that fails that test is written out as a checksum sees it.

use std::fmt;

use serde::ser::{self, Impossible, Serialize};

use super::hash::append_hashed;
use crate::storage::{Block, bits};

/// Those of `rows` that hold a value in both blocks, where the two hash differently or cannot be hashed.
pub(crate) fn rows_unlike<T: Serialize + 'static>(
    one: Block<'_>,
    other: Block<'_>,
    rows: u64,
    scratch: &mut [Vec<u8>; 2],
) -> u64 {
    const GROUP: usize = 8;
    let mut unlike = 0;
    for run in bits::runs(rows & one.rows() & other.rows()) {
        let (one, other) = (one.slice::<T>(run.clone()), other.slice::<T>(run.clone()));
        let mut examine = |at: usize| {
            if doubt(&one[at], &other[at]) != 0 && !hash_alike(&one[at], &other[at], scratch) {
                unlike |= 1 << (run.start + at);
            }
        };
        let groups = one.as_chunks::<GROUP>().0.iter().zip(other.as_chunks::<GROUP>().0);
        for (group, (one, other)) in groups.enumerate() {
            if one.iter().zip(other).fold(0, |any, (one, other)| any | doubt(one, other)) != 0 {
                (group * GROUP..(group + 1) * GROUP).for_each(&mut examine);
            }
        }
        (run.len() / GROUP * GROUP..run.len()).for_each(examine);
    }
    unlike
}

#[inline(never)]
fn hash_alike<T: Serialize>(one: &T, other: &T, [ours, theirs]: &mut [Vec<u8>; 2]) -> bool {
    let write = |value, bytes: &mut Vec<u8>| {
        bytes.clear();
        append_hashed(std::slice::from_ref(value), bytes).is_ok()
    };
    write(one, ours) && write(other, theirs) && ours == theirs
}

/// Zero only if both values fit in the same words.
#[inline(always)]
fn doubt<T: Serialize>(one: &T, other: &T) -> u32 {
    if size_of::<T>() > size_of::<Words>() {
        return 1;
    }
    let (mut ours, mut theirs) = (Words::default(), Words::default());
    let fit = one.serialize(&mut ours).is_ok() && other.serialize(&mut theirs).is_ok() && ours.len == theirs.len;
    ours.words.iter().zip(theirs.words).fold(u32::from(!fit), |any, (ours, theirs)| any | (ours ^ theirs))
}

#[derive(Default)]
struct Words {
    words: [u32; 16],
    len: usize,
}

/// The value is too large, or has text, a list or a map in it.
#[derive(Debug)]
struct Unfit;

type Outcome<T = ()> = Result<T, Unfit>;

impl Words {
    #[inline(always)]
    fn push(&mut self, word: u32) -> Outcome<&mut Self> {
        *self.words.get_mut(self.len).ok_or(Unfit)? = word;
        self.len += 1;
        Ok(self)
    }
}

/// `method(arguments) -> result = body;`, with `this` for `self`.
macro_rules! methods {
    ($this:ident; $($method:ident $(<$T:ident>)? ($($name:tt: $type:ty),*) $(-> $ok:ty)? = $body:expr;)*) => {$(
        #[inline(always)]
        #[allow(unused_variables)]
        fn $method<$($T: Serialize + ?Sized)?>(self, $($name: $type),*) -> Outcome<$($ok)?> {
            let $this = self;
            $body
        }
    )*};
}

impl ser::Serializer for &mut Words {
    type Ok = ();
    type Error = Unfit;
    type SerializeSeq = Impossible<(), Unfit>;
    type SerializeMap = Impossible<(), Unfit>;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    #[inline(always)]
    fn is_human_readable(&self) -> bool {
        false
    }

    methods! {
        this;
        serialize_bool(value: bool) = this.serialize_u32(value.into());
        serialize_char(value: char) = this.serialize_u32(value.into());
        serialize_i8(value: i8) = this.serialize_i32(value.into());
        serialize_i16(value: i16) = this.serialize_i32(value.into());
        serialize_i32(value: i32) = this.serialize_u32(value.cast_unsigned());
        serialize_i64(value: i64) = this.serialize_u64(value.cast_unsigned());
        serialize_u8(value: u8) = this.serialize_u32(value.into());
        serialize_u16(value: u16) = this.serialize_u32(value.into());
        serialize_u32(value: u32) = this.push(value).map(drop);
        serialize_u64(value: u64) = this.push(value as u32)?.serialize_u32((value >> 32) as u32);
        serialize_f32(value: f32) = this.serialize_u32(value.to_bits());
        serialize_f64(value: f64) = this.serialize_u64(value.to_bits());
        serialize_str(_: &str) = Err(Unfit);
        serialize_bytes(_: &[u8]) = Err(Unfit);
        serialize_none() = this.serialize_u32(0);
        serialize_some<T>(value: &T) = value.serialize(this.push(1)?);
        serialize_unit() = Ok(());
        serialize_unit_struct(_: &str) = Ok(());
        serialize_unit_variant(_: &str, index: u32, _: &str) = this.serialize_u32(index);
        serialize_newtype_struct<T>(_: &str, value: &T) = value.serialize(this);
        serialize_newtype_variant<T>(_: &str, index: u32, _: &str, value: &T) = value.serialize(this.push(index)?);
        serialize_seq(_: Option<usize>) -> Self::SerializeSeq = Err(Unfit);
        serialize_map(_: Option<usize>) -> Self::SerializeMap = Err(Unfit);
        serialize_tuple(_: usize) -> Self = Ok(this);
        serialize_tuple_struct(_: &str, _: usize) -> Self = Ok(this);
        serialize_struct(_: &str, _: usize) -> Self = Ok(this);
        serialize_tuple_variant(_: &str, index: u32, _: &str, _: usize) -> Self = this.push(index);
        serialize_struct_variant(_: &str, index: u32, _: &str, _: usize) -> Self = this.push(index);
    }
}

macro_rules! compounds {
    ($($trait:ident::$method:ident($($key:ty)?),)*) => {$(
        impl ser::$trait for &mut Words {
            type Ok = ();
            type Error = Unfit;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> Outcome {
                value.serialize(&mut **self)
            }

            $(
                fn skip_field(&mut self, _: $key) -> Outcome {
                    Err(Unfit)
                }
            )?

            #[inline(always)]
            fn end(self) -> Outcome {
                Ok(())
            }
        }
    )*};
}

compounds! {
    SerializeTuple::serialize_element(),
    SerializeTupleStruct::serialize_field(),
    SerializeTupleVariant::serialize_field(),
    SerializeStruct::serialize_field(&'static str),
    SerializeStructVariant::serialize_field(&'static str),
}

impl fmt::Display for Unfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the value does not fit in a few words")
    }
}

impl std::error::Error for Unfit {}

impl ser::Error for Unfit {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}
