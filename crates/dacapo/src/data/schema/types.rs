//! The types that a schema can describe, and the limits on them.

use std::collections::BTreeSet;

use super::scalar::Scalar;
use crate::data::error::{DataError, DataErrorKind, PathStep, Result, quote};
use crate::data::limits::{SCHEMA_DEPTH, SCHEMA_NAME_BYTES, SCHEMA_PARTS};

/// The type of a [`Schema`](super::Schema) or of one of its fields. Each is saved, checksummed and written in scenes
/// exactly as the Rust type named here is, if that derives serde's traits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// `bool`.
    Bool,
    /// `i8`.
    I8,
    /// `i16`.
    I16,
    /// `i32`.
    I32,
    /// `i64`.
    I64,
    /// `u8`.
    U8,
    /// `u16`.
    U16,
    /// `u32`.
    U32,
    /// `u64`.
    U64,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// `String`.
    Text,
    /// [`Entity`](crate::Entity).
    Entity,
    /// `struct Marker;`
    Unit,
    /// An enum whose variants have these names, and hold nothing.
    Enum(Vec<String>),
    /// `Option<T>`.
    Option(Box<Type>),
    /// `Vec<T>`.
    List(Box<Type>),
    /// `[T; N]`.
    Array(Box<Type>, usize),
    /// A tuple, or a tuple struct of several fields.
    Tuple(Vec<Type>),
    /// `struct Wrapper(T);`
    Newtype(Box<Type>),
    /// A struct with these fields, in this order.
    Struct(Vec<(String, Type)>),
}

/// In the order of [`Scalar::ALL`].
const SCALARS: [Type; 13] = {
    use Type::*;
    [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64, Text, Entity]
};

impl Type {
    /// A struct with these fields: `Type::fields([("now", Type::F32), ("regen", Type::F32)])`.
    pub fn fields<N: Into<String>>(fields: impl IntoIterator<Item = (N, Self)>) -> Self {
        Self::Struct(fields.into_iter().map(|(name, of)| (name.into(), of)).collect())
    }

    pub(super) fn of_scalar(scalar: Scalar) -> Self {
        SCALARS[scalar as usize].clone()
    }

    pub(super) fn as_scalar(&self) -> Option<Scalar> {
        SCALARS.iter().position(|known| known == self).map(|at| Scalar::ALL[at])
    }

    /// Checks it, and returns how many parts it has, itself included.
    pub(super) fn check(&self) -> Result<usize> {
        self.check_at(0)
    }

    fn check_at(&self, depth: usize) -> Result<usize> {
        if depth > SCHEMA_DEPTH {
            return Err(DataError::too_deep(SCHEMA_DEPTH));
        }
        let inner = |part: &Self| part.check_at(depth + 1);
        let add = |sum: usize, step: PathStep, part: &Self| limited(sum + inner(part).map_err(|it| it.under(step))?);
        limited(match self {
            Self::Enum(variants) if variants.is_empty() => return Err(DataError::invalid("an enum needs a variant")),
            Self::Enum(variants) => check_names(variants.iter(), "variant").map(|()| 1 + variants.len())?,
            Self::Option(item) if item.reads_as_nothing() => return Err(DataError::ambiguous_option()),
            Self::Tuple(parts) if parts.is_empty() => return Err(DataError::invalid("a tuple needs an item")),
            Self::Array(_, 0) => return Err(DataError::invalid("an array needs an item")),
            Self::Option(item) | Self::List(item) | Self::Newtype(item) => 1 + inner(item)?,
            Self::Array(item, length) => inner(item)?.saturating_mul(*length).saturating_add(1),
            Self::Tuple(parts) => {
                parts.iter().enumerate().try_fold(1, |sum, (at, it)| add(sum, PathStep::Index(at), it))?
            }
            Self::Struct(fields) => {
                check_names(fields.iter().map(|field| &field.0), "field")?;
                fields.iter().try_fold(1, |sum, (name, part)| add(sum, PathStep::Key(name.clone()), part))?
            }
            _ => 1,
        })
    }

    /// Whether one of its values is written as `null`, as an empty option is.
    fn reads_as_nothing(&self) -> bool {
        let mut inner = self;
        while let Self::Newtype(next) = inner {
            inner = next;
        }
        matches!(inner, Self::Option(_) | Self::Unit)
    }
}

fn limited(parts: usize) -> Result<usize> {
    if parts <= SCHEMA_PARTS {
        return Ok(parts);
    }
    let message = format!("a schema may have at most {SCHEMA_PARTS} fields, variants and items of arrays");
    Err(DataError::new(DataErrorKind::Limit, message).help("use a list in place of a long array"))
}

/// Names are such that a path can hold them, and a script can write them.
fn check_names<'a>(names: impl Iterator<Item = &'a String>, what: &str) -> Result<()> {
    let mut seen = BTreeSet::new();
    for name in names {
        let is_word =
            name.chars().all(|c| c.is_alphanumeric() || c == '_') && name.starts_with(|c: char| !c.is_numeric());
        if !is_word || name.len() > SCHEMA_NAME_BYTES {
            let help = format!("use up to {SCHEMA_NAME_BYTES} letters, digits and `_`, and do not start with a digit");
            return Err(DataError::invalid(format!("{} cannot be the name of a {what}", quote(name))).help(help));
        }
        if !seen.insert(name) {
            return Err(DataError::invalid(format!("the {what} {} is given twice", quote(name))));
        }
    }
    Ok(())
}
