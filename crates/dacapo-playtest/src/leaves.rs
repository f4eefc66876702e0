//! The numbers, flags and words in a value, read from the MessagePack that a save would hold.

use dacapo::__private::inspection::parse_entity;
use rmp::Marker;

use crate::hash::{hash_bytes, mix};

/// A list or a struct with more parts than this is read as a length and one hash.
const MOST_PARTS: usize = 24;

/// One number, flag or word.
#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    /// Names the type, its table, and the path to the leaf.
    pub field: u64,
    /// Differs whenever the value does.
    pub exact: u64,
    /// The same for values that are near each other.
    pub rough: u64,
    pub is_whole: bool,
}

impl Leaf {
    pub fn whole(field: u64, number: i128) -> Self {
        Self {
            field,
            exact: number as u64,
            rough: rough_size(number.unsigned_abs() as u64, 8) << 1 | u64::from(number < 0),
            is_whole: true,
        }
    }

    fn float(field: u64, number: f64) -> Self {
        let rough = rough_size((number.abs() * 2.0).ceil() as u64, 4) << 1 | u64::from(number < 0.0);
        Self { field, exact: number.to_bits(), rough, is_whole: false }
    }

    fn word(field: u64, hash: u64) -> Self {
        Self { field, exact: hash, rough: hash, is_whole: false }
    }
}

/// Keeps a number of up to `exact_bits` as it is. Of a longer one it keeps the leading bits, and then only the
/// length. Anything past 32 bits is taken for a hash or a random state, which says nothing.
fn rough_size(size: u64, exact_bits: u32) -> u64 {
    match u64::BITS - size.leading_zeros() {
        bits if bits <= exact_bits => size,
        bits @ ..=16 => size >> (bits - 5) << (bits - 5),
        bits => 1 << bits.min(33),
    }
}

enum Token<'a> {
    Nil,
    Whole(i128),
    Float(f64),
    Bytes(&'a [u8]),
    List(usize),
    Map(usize),
}

/// Values that this process has just encoded, so they are well formed.
#[derive(Clone, Copy)]
pub(crate) struct Values<'a>(pub &'a [u8]);

impl<'a> Values<'a> {
    fn take(&mut self, count: usize) -> &'a [u8] {
        self.0.split_off(..count).expect("the encoder writes whole values")
    }

    fn number(&mut self, bytes: usize) -> u64 {
        self.take(bytes).iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
    }

    fn bytes(&mut self, length_bytes: usize) -> Token<'a> {
        let length = self.number(length_bytes);
        Token::Bytes(self.take(length as usize))
    }

    fn token(&mut self) -> Token<'a> {
        match Marker::from_u8(self.take(1)[0]) {
            Marker::False => Token::Whole(0),
            Marker::True => Token::Whole(1),
            Marker::FixPos(number) => Token::Whole(number.into()),
            Marker::FixNeg(number) => Token::Whole(number.into()),
            Marker::U8 => Token::Whole(self.number(1).into()),
            Marker::U16 => Token::Whole(self.number(2).into()),
            Marker::U32 => Token::Whole(self.number(4).into()),
            Marker::U64 => Token::Whole(self.number(8).into()),
            Marker::I8 => Token::Whole((self.number(1) as i8).into()),
            Marker::I16 => Token::Whole((self.number(2) as i16).into()),
            Marker::I32 => Token::Whole((self.number(4) as i32).into()),
            Marker::I64 => Token::Whole((self.number(8) as i64).into()),
            Marker::F32 => Token::Float(f32::from_bits(self.number(4) as u32).into()),
            Marker::F64 => Token::Float(f64::from_bits(self.number(8))),
            Marker::FixStr(length) => Token::Bytes(self.take(length.into())),
            Marker::Str8 | Marker::Bin8 => self.bytes(1),
            Marker::Str16 | Marker::Bin16 => self.bytes(2),
            Marker::Str32 | Marker::Bin32 => self.bytes(4),
            Marker::FixArray(length) => Token::List(length.into()),
            Marker::Array16 => Token::List(self.number(2) as usize),
            Marker::Array32 => Token::List(self.number(4) as usize),
            Marker::FixMap(length) => Token::Map(length.into()),
            Marker::Map16 => Token::Map(self.number(2) as usize),
            Marker::Map32 => Token::Map(self.number(4) as usize),
            // A save has no extension types.
            _ => Token::Nil,
        }
    }

    pub fn has_nan(mut self) -> bool {
        let could_be = |&[marker, high]: &[u8; 2]| marker & 0xfe == 0xca && high & 0x7f == 0x7f;
        self.0.array_windows().any(could_be)
            && std::iter::from_fn(|| (!self.0.is_empty()).then(|| self.token()))
                .any(|token| matches!(token, Token::Float(number) if number.is_nan()))
    }

    /// Reads the next value, and appends its leaves.
    pub fn read(&mut self, field: u64, leaves: &mut Vec<Leaf>) {
        match self.token() {
            Token::Nil => leaves.push(Leaf::word(field, !0)),
            Token::Whole(number) => leaves.push(Leaf::whole(field, number)),
            Token::Float(number) => leaves.push(Leaf::float(field, number)),
            Token::Bytes(text) if is_id(text) => leaves.push(Leaf { rough: 0, ..Leaf::word(field, hash_bytes(text)) }),
            Token::Bytes(text) => leaves.push(Leaf::word(field, hash_bytes(text))),
            Token::List(length @ 1..=MOST_PARTS) => (0..length as u64).for_each(|at| self.read(mix(field, at), leaves)),
            Token::Map(length @ 1..=MOST_PARTS) if self.starts_with_name() => {
                for _ in 0..length {
                    let name = self.hash();
                    self.read(mix(field, name), leaves);
                }
            }
            token @ (Token::List(length) | Token::Map(length)) => {
                leaves.push(Leaf::whole(field, length as i128));
                leaves.push(Leaf::word(mix(field, !0), self.hash_from(token)));
            }
        }
    }

    fn starts_with_name(mut self) -> bool {
        matches!(self.token(), Token::Bytes(text) if !is_id(text))
    }

    /// Reads the next value, and hashes it. The order of a map's entries does not count.
    fn hash(&mut self) -> u64 {
        let token = self.token();
        self.hash_from(token)
    }

    fn hash_from(&mut self, token: Token<'_>) -> u64 {
        match token {
            Token::Nil => !0,
            Token::Whole(number) => number as u64,
            Token::Float(number) => number.to_bits(),
            Token::Bytes(bytes) => hash_bytes(bytes),
            Token::List(length) => (0..length).fold(1, |hash, _| mix(hash, self.hash())),
            Token::Map(length) => (0..length).fold(2, |sum, _| sum.wrapping_add(mix(self.hash(), self.hash()))),
        }
    }
}

/// Whether a text is a reference to an entity. Which id a thing happened to get says nothing new about a game.
fn is_id(text: &[u8]) -> bool {
    text.first().is_some_and(u8::is_ascii_digit) && str::from_utf8(text).ok().and_then(parse_entity).is_some()
}
