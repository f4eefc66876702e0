//! The types that have no parts.

use super::Value;
use crate::base::Entity;
use crate::erased::VTable;

/// Which [`ScalarType`] a field is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
    Text,
    Entity,
}

/// Evaluates `$body` with `$T` as the Rust type of a [`Scalar`].
macro_rules! with_scalar {
    ($scalar:expr, $T:ident => $body:expr) => {
        with_scalar!($scalar, $T => $body; Bool bool, I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32,
            U64 u64, F32 f32, F64 f64, Text String, Entity $crate::base::Entity)
    };
    ($scalar:expr, $T:ident => $body:expr; $($variant:ident $type:ty),*) => {
        match $scalar {
            $(Scalar::$variant => {
                type $T = $type;
                $body
            })*
        }
    };
}
pub(super) use with_scalar;

impl Scalar {
    pub(super) const ALL: [Self; 13] = {
        use Scalar::*;
        [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64, Text, Entity]
    };

    /// Its name in a schema file.
    pub fn name(self) -> &'static str {
        ["bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64", "text", "entity"][self as usize]
    }
}

/// The Rust type of a [`Scalar`].
pub(super) trait ScalarType: Clone + PartialEq + Into<Value> + Send + Sync + 'static {
    /// One that can clone, and has a blank value.
    const VTABLE: &'static VTable;

    /// The error says what was expected.
    fn from_value(value: &Value) -> Result<Self, String>;
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl ScalarType for $type {
            const VTABLE: &'static VTable = &VTable::plain::<Self>();

            #[inline]
            fn from_value(value: &Value) -> Result<Self, String> {
                let whole = match *value {
                    Value::Integer(number) => Self::try_from(number).ok(),
                    _ => None,
                };
                whole.ok_or_else(|| format!("a whole number from {} to {}", Self::MIN, Self::MAX))
            }
        }
    )*};
}

integers!(i8, i16, i32, i64, u8, u16, u32, u64);

macro_rules! floats {
    ($($type:ty),*) => {$(
        impl ScalarType for $type {
            const VTABLE: &'static VTable = &VTable::plain::<Self>();

            #[inline]
            fn from_value(value: &Value) -> Result<Self, String> {
                match *value {
                    // Processors differ in the bits of the NaNs that they compute.
                    Value::Float(number) if number.is_nan() => Ok(Self::NAN),
                    Value::Float(number) => Ok(number as Self),
                    Value::Integer(number) => Ok(number as Self),
                    _ => Err("a number".into()),
                }
            }
        }
    )*};
}

floats!(f32, f64);

impl ScalarType for bool {
    const VTABLE: &'static VTable = &VTable::plain::<Self>();

    fn from_value(value: &Value) -> Result<Self, String> {
        if let Value::Bool(value) = *value { Ok(value) } else { Err("true or false".into()) }
    }
}

impl ScalarType for Entity {
    const VTABLE: &'static VTable = &VTable::entity();

    fn from_value(value: &Value) -> Result<Self, String> {
        if let Value::Entity(entity) = *value { Ok(entity) } else { Err("an entity".into()) }
    }
}

impl ScalarType for String {
    const VTABLE: &'static VTable = &{
        let mut vtable = VTable::defaulted::<Self>();
        vtable.measure = Some(|text, _| text.downcast_ref().map_or(0, Self::capacity));
        vtable
    };

    fn from_value(value: &Value) -> Result<Self, String> {
        if let Value::Text(text) = value { Ok(text.clone()) } else { Err("text".into()) }
    }
}
