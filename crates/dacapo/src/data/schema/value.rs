//! A value of any shape, on its way to or from a field.

use std::borrow::Cow;

use crate::base::Entity;
use crate::data::error::tame;
use crate::event::Event;

/// A copy of a field, a component, a resource or an event, whatever its type. It is what a scripting language converts
/// its own values to and from.
///
/// | Type | Value |
/// |---|---|
/// | A unit enum | [`Text`](Self::Text): the variant's name |
/// | An option | [`None`](Self::None), or the value inside |
/// | A newtype | The value inside |
/// | A tuple, an array or a list | [`List`](Self::List) |
/// | A unit struct | [`Struct`](Self::Struct), with no fields |
///
/// On writing, an integer will do for a float, and a struct may leave out the fields that are to stay as they are.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// An empty option.
    #[default]
    None,
    /// A `bool`.
    Bool(bool),
    /// An integer of any size.
    Integer(i128),
    /// An `f32` or an `f64`.
    Float(f64),
    /// Text, or the name of a variant.
    Text(String),
    /// An entity's handle.
    Entity(Entity),
    /// Items in order.
    List(Vec<Value>),
    /// Fields, each with its name.
    Struct(Vec<(Cow<'static, str>, Value)>),
}

impl Value {
    /// A struct with these fields: `Value::fields([("now", 5.0.into())])`.
    pub fn fields<N: Into<Cow<'static, str>>>(fields: impl IntoIterator<Item = (N, Self)>) -> Self {
        Self::Struct(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    /// A struct's field.
    pub fn get(&self, name: &str) -> Option<&Self> {
        let Self::Struct(fields) = self else { return None };
        fields.iter().find(|field| field.0 == name).map(|field| &field.1)
    }

    /// A struct's field, for changing.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Self> {
        let Self::Struct(fields) = self else { return None };
        fields.iter_mut().find(|field| field.0 == name).map(|field| &mut field.1)
    }

    /// What an error says was found.
    pub(super) fn describe(&self) -> String {
        match self {
            Self::None => "nothing".into(),
            Self::Bool(value) => value.to_string(),
            Self::Integer(value) => value.to_string(),
            Self::Float(value) => format!("{value:?}"),
            Self::Text(text) => format!("the text {:?}", tame(text, 80)),
            Self::Entity(entity) => format!("the entity {entity}"),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Struct(_) => "an object".into(),
        }
    }
}

/// An observer that is made at run time takes an `On<Value>`.
impl Event for Value {}

macro_rules! conversions {
    ($($variant:ident: $($type:ty),*;)*) => {$($(
        impl From<$type> for Value {
            #[inline]
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}

conversions! {
    Bool: bool;
    Integer: i8, i16, i32, i64, u8, u16, u32, u64;
    Float: f32, f64;
    Text: String, &str;
    Entity: Entity;
}
