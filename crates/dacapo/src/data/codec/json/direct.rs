//! The fast path from layers of JSON text to a Rust value, with no [`Value`](serde_json::Value) on the way.
//!
//! It gives what `de` would, or gives up without saying why: at any mistake, at a mark, and at a part that serde
//! buffers. The caller then takes the general path, which also explains errors.

use std::fmt::{self, Write};

use serde::de::{self, DeserializeSeed, Deserializer, Expected, Visitor};

use super::marks;
use super::source::{InnerNodes, JsonMember, JsonNode};
use crate::data::codec::unfit::Unfit;

type Result<T> = std::result::Result<T, Unfit>;

/// A deserializer of one part of a value.
#[derive(Clone, Copy)]
pub(crate) struct DirectReader<'a> {
    top: JsonNode<'a>,
    /// What the lower layers give for the same part, lowest first.
    below: &'a [JsonNode<'a>],
}

impl<'a> DirectReader<'a> {
    /// Takes the layers, lowest first.
    pub(crate) fn new(mut layers: &'a [JsonNode<'a>]) -> Self {
        let is_empty = |node: &JsonNode<'_>| node.first() == b'{' && node.inner().next().is_none();
        // `{}` changes nothing, also in a type whose JSON is not an object.
        while let [.., lower, top] = layers
            && is_empty(top)
            && !lower.is_null()
            && (lower.first() != b'{' || is_empty(lower))
        {
            layers = &layers[..layers.len() - 1];
        }
        let (&top, below) = layers.split_last().expect("there is at least one layer");
        Self { top, below }
    }

    #[inline]
    fn alone(top: JsonNode<'a>) -> Self {
        Self { top, below: &[] }
    }

    #[inline]
    fn inner(self, opening: u8) -> Result<InnerNodes<'a>> {
        if self.top.first() == opening { Ok(self.top.inner()) } else { Err(Unfit) }
    }

    fn integer(self) -> Result<i64> {
        self.top.text().parse().ok().filter(|number: &i64| number.unsigned_abs() < 1 << 53).ok_or(Unfit)
    }

    #[inline]
    fn float(self) -> Result<f64> {
        short_decimal(self.top.bytes()).map_or_else(|| self.any_float(), Ok)
    }

    fn any_float(self) -> Result<f64> {
        let text = self.top.text();
        let number = match text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
            Some(word) => marks::spelt_float(word).or_else(|| marks::marked_float(word)),
            None => text.parse().ok().filter(|number: &f64| number.is_finite()),
        };
        number.ok_or(Unfit)
    }

    fn fields(self, names: &'static [&'static str], visitor: &dyn Expected) -> Result<MergedFields<'a>> {
        let below = &self.below[self.below.iter().rposition(|it| it.first() != b'{').map_or(0, |at| at + 1)..];
        // The content of an enum with `#[serde(tag, content)]` must not merge across variants.
        let tagged = names.len() == 2 && !below.is_empty() && expects(visitor, "adjacently tagged");
        if tagged || names.len() > u64::BITS as usize {
            return Err(Unfit);
        }
        Ok(MergedFields { names, members: self.inner(b'{')?, below, given: 0, in_layer: 0, current: None })
    }
}

/// A JSON number with no exponent and at most 15 digits. Those and their power of ten are exact as floats, so one division
/// gives what `str::parse` does, in a third of the time.
#[inline]
fn short_decimal(text: &[u8]) -> Option<f64> {
    let (sign, digits) = text.strip_prefix(b"-").map_or((1.0, text), |digits| (-1.0, digits));
    if digits.len() > 15 {
        return None;
    }
    // The scale is zero until the point.
    let (mut whole, mut scale) = (0_i64, 0_i64);
    for &byte in digits {
        match byte {
            b'0'..=b'9' => (whole, scale) = (whole * 10 + i64::from(byte - b'0'), scale * 10),
            b'.' => scale = 1,
            _ => return None,
        }
    }
    Some(sign * whole as f64 / scale.max(1) as f64)
}

/// Whether a visitor's description of itself starts like this. That is all that serde tells of some attributes.
fn expects(visitor: &dyn Expected, start: &str) -> bool {
    /// Ends the writing at its first piece.
    struct FirstPiece<'a>(&'a str, bool);
    impl Write for FirstPiece<'_> {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            self.1 = piece.starts_with(self.0);
            Err(fmt::Error)
        }
    }
    let mut first = FirstPiece(start, false);
    _ = write!(first, "{visitor}");
    first.1
}

macro_rules! forward {
    ($target:ident: $($method:ident($($type:ty),*))*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $type,)* visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for DirectReader<'_> {
    type Error = Unfit;

    forward!(deserialize_i64: deserialize_i8() deserialize_i16() deserialize_i32());
    forward!(deserialize_i64: deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64());
    forward!(deserialize_str: deserialize_char() deserialize_string() deserialize_identifier());
    forward!(deserialize_seq: deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize));
    serde::forward_to_deserialize_any!(i128 u128 bytes byte_buf unit ignored_any);

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(Unfit)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_bool(self.top.text().parse().map_err(|_| Unfit)?)
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_i64(self.integer()?)
    }

    #[inline]
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let number = self.float()?;
        if number.is_finite() && (number as f32).is_infinite() { Err(Unfit) } else { visitor.visit_f32(number as f32) }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f64(self.float()?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(&string(self.top)?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.top.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        if self.fields(&[], &visitor)?.next_name()?.is_none() { visitor.visit_unit() } else { Err(Unfit) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let mut items = self.inner(b'[')?;
        let value = visitor.visit_seq(&mut items)?;
        if items.next().is_none() { Ok(value) } else { Err(Unfit) }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let entries = SortedEntries::new(self, &visitor)?;
        visitor.visit_map(entries)
    }

    fn deserialize_struct<V>(self, _: &'static str, names: &'static [&'static str], visitor: V) -> Result<V::Value>
    where
        V: Visitor<'de>,
    {
        let mut fields = self.fields(names, &visitor)?;
        let value = visitor.visit_map(&mut fields)?;
        if fields.next_name()?.is_none() { Ok(value) } else { Err(Unfit) }
    }

    fn deserialize_enum<V>(self, _: &'static str, _: &'static [&'static str], visitor: V) -> Result<V::Value>
    where
        V: Visitor<'de>,
    {
        if self.top.first() == b'"' {
            return visitor.visit_enum(de::value::StrDeserializer::new(&string(self.top)?));
        }
        let mut members = self.inner(b'{')?;
        let (name, contents) = members.next_pair().filter(|_| members.next().is_none()).ok_or(Unfit)?;
        // Fields merge within one variant, which is left to the general path.
        let may_merge = contents.first() == b'{' && self.below.last().is_some_and(|lower| lower.first() == b'{');
        if may_merge { Err(Unfit) } else { visitor.visit_enum(DirectVariant { name, contents }) }
    }
}

fn string(node: JsonNode<'_>) -> Result<std::borrow::Cow<'_, str>> {
    // Making the error would count the text's lines.
    if node.first() == b'"' { node.string().map_err(|_| Unfit) } else { Err(Unfit) }
}

impl<'de> de::SeqAccess<'de> for InnerNodes<'_> {
    type Error = Unfit;

    #[inline(never)]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next().map(|item| seed.deserialize(DirectReader::alone(item))).transpose()
    }
}

/// A struct's fields, each from the topmost layer that has it.
struct MergedFields<'a> {
    names: &'static [&'static str],
    /// What is left of the layer that is being read, and the layers under it.
    members: InnerNodes<'a>,
    below: &'a [JsonNode<'a>],
    /// A bit for each of `names` that any layer has given so far, and for each that this one has.
    given: u64,
    in_layer: u64,
    current: Option<(&'static str, JsonNode<'a>)>,
}

impl<'a> MergedFields<'a> {
    fn next_name(&mut self) -> Result<Option<&'static str>> {
        loop {
            let Some((key, value)) = self.members.next_pair() else {
                let Some(lower) = self.below.split_off_last() else { return Ok(None) };
                (self.members, self.in_layer) = (lower.inner(), 0);
                continue;
            };
            let key = string(key)?;
            let at = self.names.iter().position(|name| *name == key).filter(|at| self.in_layer >> at & 1 == 0);
            let (at, given) = (at.ok_or(Unfit)?, self.given);
            (self.given, self.in_layer) = (given | 1 << at, self.in_layer | 1 << at);
            if given >> at & 1 == 0 {
                self.current = Some((self.names[at], value));
                return Ok(Some(self.names[at]));
            }
        }
    }

    /// The present field's value, and what the lower layers give for it if they may merge into it.
    fn take_layers(&mut self) -> Result<(JsonNode<'a>, Vec<JsonNode<'a>>)> {
        let (name, top) = self.current.take().ok_or(Unfit)?;
        let find = |lower: &JsonNode<'a>| {
            let mut members = lower.inner();
            std::iter::from_fn(|| members.next_pair()).find(|&(key, _)| string(key).is_ok_and(|key| key == name))
        };
        let below = if top.first() == b'{' { self.below } else { &[] };
        Ok((top, below.iter().filter_map(find).map(|(_, value)| value).collect()))
    }
}

impl<'de> de::MapAccess<'de> for MergedFields<'_> {
    type Error = Unfit;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next_name()?.map(|name| seed.deserialize(de::value::StrDeserializer::new(name))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let (top, below) = self.take_layers()?;
        seed.deserialize(DirectReader { top, below: &below })
    }
}

/// A map's entries in the order of their keys, and the value of the one whose key has been read.
struct SortedEntries<'a>(std::vec::IntoIter<JsonMember<'a>>, Option<JsonNode<'a>>);

impl<'a> SortedEntries<'a> {
    fn new(reader: DirectReader<'a>, visitor: &dyn Expected) -> Result<Self> {
        let mut entries = reader.inner(b'{').and_then(|_| reader.top.members().map_err(|_| Unfit))?;
        // Serde presents a struct that has a flattened field as a map. The key `null` may be a `None`.
        if expects(visitor, "struct ") || entries.iter().any(|entry| matches!(&*entry.name, marks::KEYS | "null")) {
            return Err(Unfit);
        }
        crate::base::sort_by_key(&mut entries, |entry| entry.name.clone());
        Ok(Self(entries.into_iter(), None))
    }
}

impl<'de> de::MapAccess<'de> for SortedEntries<'_> {
    type Error = Unfit;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(entry) = self.0.next() else { return Ok(None) };
        self.1 = Some(entry.value);
        seed.deserialize(DirectReader::alone(entry.key)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(DirectReader::alone(self.1.take().ok_or(Unfit)?))
    }
}

/// An enum's variant that has contents.
struct DirectVariant<'a> {
    name: JsonNode<'a>,
    contents: JsonNode<'a>,
}

impl<'de, 'a> de::EnumAccess<'de> for DirectVariant<'a> {
    type Error = Unfit;
    type Variant = DirectReader<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, DirectReader<'a>)> {
        Ok((seed.deserialize(DirectReader::alone(self.name))?, DirectReader::alone(self.contents)))
    }
}

impl<'de> de::VariantAccess<'de> for DirectReader<'_> {
    type Error = Unfit;

    fn unit_variant(self) -> Result<()> {
        Err(Unfit)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, names: &'static [&'static str], visitor: V) -> Result<V::Value> {
        self.deserialize_struct("", names, visitor)
    }
}

#[cfg(test)]
mod tests {
    use super::short_decimal;

    #[test]
    fn a_short_decimal_has_the_bits_that_std_gives_it() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let digits = rng.usize(1..=14);
            let mut text = String::from_iter((0..digits).map(|_| if rng.bool() { '0' } else { rng.digit(10) }));
            Some(rng.usize(1..=digits)).filter(|&at| at < digits).into_iter().for_each(|at| text.insert(at, '.'));
            text.insert_str(0, if rng.bool() { "-" } else { "" });
            assert_eq!(short_decimal(text.as_bytes()).map(f64::to_bits), text.parse().ok().map(f64::to_bits), "{text}");
        }
        for other in ["1e3", "9007199254740993", "\"1\"", "null", "[1]"] {
            assert_eq!(short_decimal(other.as_bytes()), None);
        }
    }
}
