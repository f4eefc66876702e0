//! Which rows of two blocks differ, for a type that need not be `PartialEq`.
//!
//! Most rows of a block that was written are unchanged. So each is first compared as a few words, which for a small
//! type compiles to loads and a comparison. Only a row that fails that test is written out in full.

use serde::ser::{self, Impossible, Serialize};

use super::hash::{append_exact, name_id};
use super::unfit::Unfit;
use crate::column::{Block, bits};

/// Those of `rows` that hold a value in both blocks, where the two serialise differently or not at all.
pub(super) fn differing_rows<T: Serialize + 'static>(
    one: Block<'_>,
    other: Block<'_>,
    rows: u64,
    scratch: &mut [Vec<u8>; 2],
) -> u64 {
    const GROUP: usize = 8;
    let mut differing = 0;
    for run in bits::runs(rows & one.rows() & other.rows()) {
        let (one, other) = (one.slice::<T>(run.clone()), other.slice::<T>(run.clone()));
        let mut examine = |at: usize| {
            if doubt(&one[at], &other[at]) != 0 && !alike(&one[at], &other[at], scratch) {
                differing |= 1 << (run.start + at);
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
    differing
}

#[inline(never)]
fn alike<T: Serialize>(one: &T, other: &T, [ours, theirs]: &mut [Vec<u8>; 2]) -> bool {
    let write = |value, bytes: &mut Vec<u8>| {
        bytes.clear();
        append_exact(std::slice::from_ref(value).iter(), bytes).is_ok()
    };
    write(one, ours) && write(other, theirs) && ours == theirs
}

/// Zero only if the two values are known to be alike: both fit in [`Words`], and those are equal.
#[inline(always)]
fn doubt<T: Serialize>(one: &T, other: &T) -> u32 {
    if size_of::<T>() > size_of::<Words>() {
        return 1;
    }
    let (mut ours, mut theirs) = (Words::default(), Words::default());
    let fit = one.serialize(&mut ours).is_ok() && other.serialize(&mut theirs).is_ok() && ours.len == theirs.len;
    let fit = fit && ours.names == theirs.names;
    ours.words.iter().zip(theirs.words).fold(u32::from(!fit), |any, (ours, theirs)| any | (ours ^ theirs))
}

/// A small value of numbers, as its `Serialize` shows it.
#[derive(Default)]
struct Words {
    words: [u32; 16],
    len: usize,
    /// A hash of the types and fields, which is all that tells the variants of an untagged enum apart.
    names: u64,
}

/// It fails for a value that is too large, or has text, a list or a map in it.
type Outcome<T = ()> = Result<T, Unfit>;

impl Words {
    #[inline(always)]
    fn named(&mut self, name: &str) -> &mut Self {
        self.names = (self.names.rotate_left(29) ^ name_id(name)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self
    }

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
            let $this = self.named(stringify!($method));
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
        serialize_unit_struct(name: &str) = this.named(name).serialize_unit();
        serialize_unit_variant(name: &str, index: u32, _: &str) = this.named(name).serialize_u32(index);
        serialize_newtype_struct<T>(name: &str, value: &T) = value.serialize(this.named(name));
        serialize_newtype_variant<T>(name: &str, index: u32, _: &str, value: &T) =
            value.serialize(this.named(name).push(index)?);
        serialize_seq(_: Option<usize>) -> Self::SerializeSeq = Err(Unfit);
        serialize_map(_: Option<usize>) -> Self::SerializeMap = Err(Unfit);
        serialize_tuple(_: usize) -> Self = Ok(this);
        serialize_tuple_struct(name: &str, _: usize) -> Self = Ok(this.named(name));
        serialize_struct(name: &str, _: usize) -> Self = Ok(this.named(name));
        serialize_tuple_variant(name: &str, index: u32, _: &str, _: usize) -> Self = this.named(name).push(index);
        serialize_struct_variant(name: &str, index: u32, _: &str, _: usize) -> Self = this.named(name).push(index);
    }
}

macro_rules! compounds {
    ($($trait:ident::$method:ident($($key:ident)?),)*) => {$(
        impl ser::$trait for &mut Words {
            type Ok = ();
            type Error = Unfit;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Outcome {
                $(self.named($key);)?
                value.serialize(&mut **self)
            }

            $(
                fn skip_field(&mut self, $key: &'static str) -> Outcome {
                    self.named($key);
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
    SerializeStruct::serialize_field(key),
    SerializeStructVariant::serialize_field(key),
}
