//! Rust values to trees, and so to JSON values. Unlike serde_json's own serializer, this one loses nothing.

use std::any::type_name;
use std::collections::BTreeSet;
use std::fmt::Display;

use serde::ser::{self, Serialize};
use serde_json::{Map, Value};

use super::marks::{PRECISE_NUMBER, key_text, precise_number};
use super::tree::{Marking, ObjectKind, SerdeTree, TAG, TUPLE, TreeMember, TreeObject, UNIT_STRUCT};
use crate::data::codec::hash::MapOrder;
use crate::data::error::{DataError, PathStep, Result, quote};
use crate::data::limits::VALUE_DEPTH;

pub(super) fn to_tree<T: Serialize + ?Sized>(value: &T) -> Result<SerdeTree> {
    value.serialize(ToTree { depth: 0 })
}

pub(crate) fn to_value<T: Serialize + ?Sized>(value: &T) -> Result<Value> {
    Ok(to_tree(value)?.json(Marking::None))
}

pub(crate) fn float64(number: f64) -> Value {
    match number {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if number.is_nan() => "NaN".into(),
        _ => number.into(),
    }
}

/// `0.1_f32` becomes 0.1, not 0.10000000149011612, wherever that reads back as the same `f32`.
pub(crate) fn float32(number: f32) -> Value {
    let short = format!("{number:e}").parse::<f64>().ok().filter(|&short| short as f32 == number);
    float64(short.unwrap_or(number.into()))
}

#[derive(Clone, Copy)]
struct ToTree {
    depth: usize,
}

/// A list or an object under construction, perhaps as the contents of an enum's variant.
struct TreeBuilder {
    inner: ToTree,
    variant: Option<&'static str>,
    items: Vec<SerdeTree>,
    object: TreeObject,
    key: Option<SerdeTree>,
}

impl ToTree {
    fn open(self, variant: Option<&'static str>, kind: ObjectKind) -> Result<TreeBuilder> {
        let depth = self.depth + 1 + usize::from(variant.is_some());
        if depth > VALUE_DEPTH {
            return Err(DataError::too_deep(VALUE_DEPTH));
        }
        let object = TreeObject { kind, members: Vec::new(), skipped: Vec::new() };
        Ok(TreeBuilder { inner: Self { depth }, variant, items: Vec::new(), object, key: None })
    }

    fn list(self, variant: Option<&'static str>) -> Result<TreeBuilder> {
        self.open(variant, ObjectKind::Variant)
    }
}

fn some(inner: SerdeTree) -> Result<SerdeTree> {
    match inner.unwrapped() {
        SerdeTree::Scalar(_, Value::Null) => Err(DataError::ambiguous_option()),
        _ => Ok(SerdeTree::Wrapped("Some", Box::new(inner))),
    }
}

fn in_variant(variant: Option<&str>, value: SerdeTree) -> SerdeTree {
    let Some(variant) = variant else { return value };
    let members = vec![TreeMember { text: variant.into(), key: None, value }];
    SerdeTree::Object(TreeObject { kind: ObjectKind::Variant, members, skipped: Vec::new() })
}

impl TreeBuilder {
    fn item(&mut self, item: Result<SerdeTree>) -> Result<()> {
        self.items.push(item.map_err(|error| error.under(PathStep::Index(self.items.len())))?);
        Ok(())
    }

    /// The member of a `field`, or else of the key that came before it. `of` is the name of the value's Rust type.
    fn member(&mut self, field: Option<&str>, of: &str, value: Result<SerdeTree>) -> Result<()> {
        let key = self.key.take();
        let text = key.as_ref().map_or_else(|| field.unwrap_or("").into(), |key| key_text(&key.json(Marking::None)));
        let value = match value.map_err(|error| error.under_key(&text))? {
            // Serde writes a tag as a bare `str`, which no field can be, or as a type of its own.
            SerdeTree::Scalar(_, variant) if of == "str" || of.ends_with("AdjacentlyTaggedEnumVariant") => {
                SerdeTree::Scalar(TAG, variant)
            }
            value => value,
        };
        self.object.members.push(TreeMember { text, key, value });
        Ok(())
    }

    fn end_list(self, is_tuple: bool) -> Result<SerdeTree> {
        let list = SerdeTree::List(self.items);
        Ok(in_variant(self.variant, if is_tuple { SerdeTree::Wrapped(TUPLE, Box::new(list)) } else { list }))
    }

    fn end_object(self) -> Result<SerdeTree> {
        let mut seen = BTreeSet::new();
        if let Some(twice) = self.object.members.iter().find(|member| !seen.insert(&member.text)) {
            return Err(DataError::invalid(format!("two entries have the key {}", quote(&twice.text))));
        }
        let is_number = self.object.kind == ObjectKind::Struct(PRECISE_NUMBER);
        let tree = SerdeTree::Object(self.object);
        let number = is_number.then(|| precise_number(tree.json(Marking::None).as_object()?)).flatten();
        Ok(in_variant(self.variant, number.map_or(tree, |number| SerdeTree::Scalar(PRECISE_NUMBER, number))))
    }
}

macro_rules! scalars {
    ($($method:ident: $type:ty => $json:expr,)*) => {$(
        fn $method(self, value: $type) -> Result<SerdeTree> {
            Ok(SerdeTree::Scalar(stringify!($type), $json(value)))
        }
    )*};
}

/// Text if it is too large for a JSON number.
fn wide<N: Into<Value> + TryFrom<T>, T: Display + Copy>(number: T) -> Value {
    N::try_from(number).map_or_else(|_| number.to_string().into(), N::into)
}

impl ser::Serializer for ToTree {
    type Ok = SerdeTree;
    type Error = DataError;
    type SerializeSeq = TreeBuilder;
    type SerializeTuple = TreeBuilder;
    type SerializeTupleStruct = TreeBuilder;
    type SerializeTupleVariant = TreeBuilder;
    type SerializeMap = TreeBuilder;
    type SerializeStruct = TreeBuilder;
    type SerializeStructVariant = TreeBuilder;

    scalars! {
        serialize_bool: bool => Value::from, serialize_str: &str => Value::from, serialize_bytes: &[u8] => Value::from,
        serialize_i8: i8 => Value::from, serialize_i16: i16 => Value::from, serialize_i32: i32 => Value::from,
        serialize_u8: u8 => Value::from, serialize_u16: u16 => Value::from, serialize_u32: u32 => Value::from,
        serialize_i64: i64 => Value::from, serialize_i128: i128 => wide::<i64, _>,
        serialize_u64: u64 => Value::from, serialize_u128: u128 => wide::<u64, _>,
        serialize_f32: f32 => float32, serialize_f64: f64 => float64,
    }

    fn serialize_char(self, value: char) -> Result<SerdeTree> {
        Ok(SerdeTree::Scalar("char", value.to_string().into()))
    }

    /// This is how an entity comes, which a string must not be taken for.
    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result<SerdeTree> {
        Ok(SerdeTree::Scalar("Display", value.to_string().into()))
    }

    fn serialize_none(self) -> Result<SerdeTree> {
        Ok(SerdeTree::Scalar("None", Value::Null))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<SerdeTree> {
        value.serialize(self).and_then(some)
    }

    fn serialize_unit(self) -> Result<SerdeTree> {
        Ok(SerdeTree::Scalar("()", Value::Null))
    }

    fn serialize_unit_struct(self, name: &'static str) -> Result<SerdeTree> {
        Ok(SerdeTree::Wrapped(name, Box::new(SerdeTree::Scalar(UNIT_STRUCT, Map::new().into()))))
    }

    fn serialize_unit_variant(self, name: &'static str, _: u32, variant: &'static str) -> Result<SerdeTree> {
        Ok(SerdeTree::Scalar(name, variant.into()))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Result<SerdeTree> {
        Ok(SerdeTree::Wrapped(name, Box::new(value.serialize(self)?)))
    }

    fn serialize_newtype_variant<T>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<SerdeTree>
    where
        T: Serialize + ?Sized,
    {
        let contents = value.serialize(self.list(None)?.inner).map_err(|error| error.under_key(variant))?;
        Ok(in_variant(Some(variant), contents))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<TreeBuilder> {
        self.list(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<TreeBuilder> {
        self.list(None)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<TreeBuilder> {
        self.list(None)
    }

    fn serialize_tuple_variant(self, _: &'static str, _: u32, variant: &'static str, _: usize) -> Result<TreeBuilder> {
        self.list(Some(variant))
    }

    fn serialize_map(self, len: Option<usize>) -> Result<TreeBuilder> {
        self.open(None, if len.is_some() { ObjectKind::Map(MapOrder::Unknown) } else { ObjectKind::Flattened })
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(self, entries: I) -> Result<SerdeTree> {
        let mut map = self.open(None, ObjectKind::Map(MapOrder::of(type_name::<I>())))?;
        entries.into_iter().try_for_each(|(key, value)| ser::SerializeMap::serialize_entry(&mut map, &key, &value))?;
        map.end_object()
    }

    fn serialize_struct(self, name: &'static str, _: usize) -> Result<TreeBuilder> {
        self.open(None, ObjectKind::Struct(name))
    }

    fn serialize_struct_variant(self, _: &'static str, _: u32, variant: &'static str, _: usize) -> Result<TreeBuilder> {
        self.open(Some(variant), ObjectKind::Struct(""))
    }
}

macro_rules! lists {
    ($is_tuple:literal; $($trait:ident::$method:ident),*) => {$(
        impl ser::$trait for TreeBuilder {
            type Ok = SerdeTree;
            type Error = DataError;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
                self.item(value.serialize(self.inner))
            }

            fn end(self) -> Result<SerdeTree> {
                self.end_list($is_tuple)
            }
        }
    )*};
}

lists!(false; SerializeSeq::serialize_element);
lists!(true; SerializeTuple::serialize_element, SerializeTupleStruct::serialize_field);
lists!(true; SerializeTupleVariant::serialize_field);

macro_rules! structs {
    ($($trait:ident),*) => {$(
        impl ser::$trait for TreeBuilder {
            type Ok = SerdeTree;
            type Error = DataError;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Result<()> {
                self.member(Some(key), type_name::<T>(), value.serialize(self.inner))
            }

            fn skip_field(&mut self, key: &'static str) -> Result<()> {
                self.object.skipped.push(key);
                Ok(())
            }

            fn end(self) -> Result<SerdeTree> {
                self.end_object()
            }
        }
    )*};
}

structs!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for TreeBuilder {
    type Ok = SerdeTree;
    type Error = DataError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.key = Some(key.serialize(self.inner)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.member(None, type_name::<T>(), value.serialize(self.inner))
    }

    fn end(self) -> Result<SerdeTree> {
        self.end_object()
    }
}
