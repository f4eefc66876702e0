//! A schema's values for serde. They make the calls that serde's derive would make for the matching Rust type, so no
//! encoder knows of schemas.

use std::fmt;
use std::ops::Range;

use serde::de::{self, DeserializeSeed, EnumAccess, Error, IgnoredAny, MapAccess, SeqAccess, VariantAccess};
use serde::ser::{SerializeSeq, SerializeStruct, SerializeTuple};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::scalar::{Scalar, with_scalar};
use super::structure::{Part, Structure};
use crate::column::Block;
use crate::data::codec::SerdeType;
use crate::erased::{AnyValue, Owned, Ref, RefMut, VTable};

/// What serde is told that every struct and enum is called. No file or checksum holds it.
const NAME: &str = "Schema";

/// The [`SerdeType`] of a schema.
pub(crate) struct SchemaType(pub Part);

impl SerdeType for SchemaType {
    type Views<'a> = Views<'a>;
    type Value = AnyValue;

    fn vtable(&self) -> &'static VTable {
        self.0.projection.whole()
    }

    fn view<'a>(&'a self, value: Ref<'a>) -> Views<'a> {
        Views { root: &self.0, one: Some(value), run: None }
    }

    fn view_rows<'a>(&'a self, block: Block<'a>, rows: Range<usize>) -> Views<'a> {
        Views { root: &self.0, one: None, run: Some((block, rows)) }
    }

    fn seed(&self) -> impl for<'de> DeserializeSeed<'de, Value = AnyValue> {
        self
    }

    fn erase<R>(&self, value: AnyValue, take: impl FnOnce(Owned<'_>) -> R) -> R {
        value.unbox(take)
    }
}

/// One value, or a run of a block's.
pub(crate) struct Views<'a> {
    root: &'a Part,
    one: Option<Ref<'a>>,
    run: Option<(Block<'a>, Range<usize>)>,
}

impl<'a> Iterator for Views<'a> {
    type Item = View<'a>;

    fn next(&mut self) -> Option<View<'a>> {
        let value = match &mut self.run {
            Some((block, rows)) => block.get_ref(rows.next()?),
            None => self.one.take(),
        };
        Some(View::of(self.root, value?))
    }
}

/// A value, for writing.
pub(crate) struct View<'a>(&'a Structure, Ref<'a>);

impl<'a> View<'a> {
    fn of(part: &Part, whole: Ref<'a>) -> Self {
        Self(part.structure, part.projection.get(whole))
    }
}

impl Serialize for View<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(structure, value) = *self;
        match structure {
            Structure::Scalar(scalar) => {
                with_scalar!(scalar, T => value.downcast_ref::<T>().expect("its own type").serialize(serializer))
            }
            Structure::Unit => serializer.serialize_unit_struct(NAME),
            Structure::Enum { variants, index, .. } => {
                serializer.serialize_unit_variant(NAME, index(value) as u32, variants[index(value)])
            }
            Structure::Option(option) if option.len(value) == 0 => serializer.serialize_none(),
            Structure::Option(option) => serializer.serialize_some(&Self(option.item(), option.get(value, 0))),
            Structure::List(list) => {
                let mut items = serializer.serialize_seq(Some(list.len(value)))?;
                (0..list.len(value))
                    .try_for_each(|at| items.serialize_element(&Self(list.item(), list.get(value, at))))?;
                items.end()
            }
            Structure::Newtype(inner) => serializer.serialize_newtype_struct(NAME, &Self::of(inner, value)),
            Structure::Tuple(parts) => {
                let mut items = serializer.serialize_tuple(parts.len())?;
                parts.iter().try_for_each(|part| items.serialize_element(&Self::of(part, value)))?;
                items.end()
            }
            Structure::Struct(names, parts) => {
                let mut fields = serializer.serialize_struct(NAME, parts.len())?;
                names
                    .iter()
                    .zip(parts)
                    .try_for_each(|(name, part)| fields.serialize_field(name, &Self::of(part, value)))?;
                fields.end()
            }
        }
    }
}

impl<'de> DeserializeSeed<'de> for &SchemaType {
    type Value = AnyValue;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<AnyValue, D::Error> {
        let mut value = AnyValue::blank(self.vtable());
        Place::of(&self.0, value.get_mut()).deserialize(deserializer)?;
        Ok(value)
    }
}

/// A blank value, to read into.
struct Place<'a>(&'a Structure, RefMut<'a>);

impl<'a> Place<'a> {
    fn of(part: &Part, whole: RefMut<'a>) -> Self {
        Self(part.structure, part.projection.get_mut(whole))
    }
}

impl<'de> DeserializeSeed<'de> for Place<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.0 {
            Structure::Scalar(scalar) => {
                with_scalar!(scalar, T => *self.1.downcast_mut().expect("its own type") = T::deserialize(deserializer)?);
                Ok(())
            }
            Structure::Unit => deserializer.deserialize_unit_struct(NAME, self),
            Structure::Enum { variants, .. } => deserializer.deserialize_enum(NAME, variants, self),
            Structure::Option(_) => deserializer.deserialize_option(self),
            Structure::List(_) => deserializer.deserialize_seq(self),
            Structure::Newtype(_) => deserializer.deserialize_newtype_struct(NAME, self),
            Structure::Tuple(parts) => deserializer.deserialize_tuple(parts.len(), self),
            Structure::Struct(names, _) => deserializer.deserialize_struct(NAME, names, self),
        }
    }
}

/// The next item of a list, which is added only once the deserializer has one.
struct NextItem<'a>(&'a dyn super::structure::Container, RefMut<'a>);

impl<'de> DeserializeSeed<'de> for NextItem<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        Place(self.0.item(), self.0.push_blank(self.1)).deserialize(deserializer)
    }
}

impl<'de> de::Visitor<'de> for Place<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Structure::Unit => f.write_str("`{}`"),
            Structure::Tuple(parts) => write!(f, "a list of {}", parts.len()),
            Structure::Struct(..) => f.write_str("an object"),
            Structure::Enum { .. } => f.write_str("the name of a variant"),
            other => f.write_str(other.noun()),
        }
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        match self.0 {
            Structure::Unit | Structure::Option(_) => Ok(()),
            _ => Err(E::invalid_type(de::Unexpected::Unit, &self)),
        }
    }

    fn visit_none<E: Error>(self) -> Result<(), E> {
        self.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let Structure::Option(option) = self.0 else { return Err(Error::invalid_type(de::Unexpected::Option, &self)) };
        NextItem(&**option, self.1).deserialize(deserializer)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.0 {
            Structure::Newtype(inner) => Self::of(inner, self.1).deserialize(deserializer),
            _ => Err(Error::invalid_type(de::Unexpected::NewtypeStruct, &self)),
        }
    }

    fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<(), A::Error> {
        let Structure::Enum { variants, select, .. } = self.0 else {
            return Err(Error::invalid_type(de::Unexpected::Enum, &self));
        };
        let (index, variant) = data.variant_seed(Identifier { names: variants, of_variant: true })?;
        select(self.1, index.expect("an unknown variant is an error"));
        variant.unit_variant()
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let parts = match self.0 {
            Structure::List(list) => {
                while items.next_element_seed(NextItem(&**list, self.1.reborrow()))?.is_some() {}
                return Ok(());
            }
            Structure::Newtype(inner) => std::slice::from_ref(inner),
            Structure::Tuple(parts) | Structure::Struct(_, parts) => parts,
            _ => return Err(Error::invalid_type(de::Unexpected::Seq, &self)),
        };
        for (at, part) in parts.iter().enumerate() {
            if items.next_element_seed(Place::of(part, self.1.reborrow()))?.is_none() {
                return Err(Error::invalid_length(at, &self));
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        let Structure::Struct(names, parts) = self.0 else {
            return Err(Error::invalid_type(de::Unexpected::Map, &self));
        };
        let mut given = vec![false; names.len()];
        while let Some(field) = members.next_key_seed(Identifier { names, of_variant: false })? {
            match field {
                Some(at) if std::mem::replace(&mut given[at], true) => return Err(Error::duplicate_field(names[at])),
                Some(at) => members.next_value_seed(Place::of(&parts[at], self.1.reborrow()))?,
                None => _ = members.next_value::<IgnoredAny>()?,
            }
        }
        let is_missing = |&at: &usize| !given[at] && !matches!(parts[at].structure, Structure::Option(_));
        (0..names.len()).find(is_missing).map_or(Ok(()), |at| Err(Error::missing_field(names[at])))
    }
}

/// Reads the name or the number of a field or a variant, as an index. An unknown field is `None`.
struct Identifier {
    names: &'static [&'static str],
    of_variant: bool,
}

impl<'de> DeserializeSeed<'de> for Identifier {
    type Value = Option<usize>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl de::Visitor<'_> for Identifier {
    type Value = Option<usize>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.of_variant { "the name of a variant" } else { "the name of a field" })
    }

    fn visit_u64<E: Error>(self, index: u64) -> Result<Self::Value, E> {
        match usize::try_from(index).ok().filter(|&index| index < self.names.len()) {
            None if self.of_variant => Err(E::invalid_value(de::Unexpected::Unsigned(index), &self)),
            found => Ok(found),
        }
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Self::Value, E> {
        match self.names.iter().position(|known| *known == name) {
            None if self.of_variant => Err(E::unknown_variant(name, self.names)),
            found => Ok(found),
        }
    }

    fn visit_bytes<E: Error>(self, name: &[u8]) -> Result<Self::Value, E> {
        self.visit_str(&String::from_utf8_lossy(name))
    }
}
