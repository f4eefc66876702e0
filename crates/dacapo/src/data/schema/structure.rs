//! Where a type's fields lie, and reading and writing them as [`Value`]s.

use super::Value;
use super::scalar::{Scalar, ScalarType, with_scalar};
use crate::data::error::{DataError, PathStep, Result, quote};
use crate::erased::{Projection, Ref, RefMut};

const OWN_TYPE: &str = "a structure is given only its own type";

/// How to take the values of one type apart, whether a schema defines the type or Rust does.
///
/// Nothing unsafe relies on it: each step checks the type of the value that it is given.
#[allow(missing_docs)]
pub enum Structure {
    Scalar(Scalar),
    Unit,
    Enum {
        variants: &'static [&'static str],
        index: fn(Ref<'_>) -> usize,
        select: fn(RefMut<'_>, usize),
    },
    /// A container of at most one item.
    Option(Box<dyn Container>),
    List(Box<dyn Container>),
    Newtype(Part),
    /// A tuple, a tuple struct or an array.
    Tuple(Vec<Part>),
    Struct(&'static [&'static str], Vec<Part>),
}

/// One field of a type.
#[derive(Clone, Copy)]
pub struct Part {
    pub(crate) projection: Projection,
    pub(crate) structure: &'static Structure,
}

/// The operations on an option or a list.
pub trait Container: Send + Sync {
    fn item(&self) -> &'static Structure;
    fn len(&self, container: Ref<'_>) -> usize;
    fn get<'a>(&self, container: Ref<'a>, at: usize) -> Ref<'a>;
    fn clear(&self, container: RefMut<'_>);
    /// Whether there is a blank item for [`push_blank`](Self::push_blank).
    fn can_grow(&self) -> bool;
    fn push_blank<'a>(&self, container: RefMut<'a>) -> RefMut<'a>;
}

impl Part {
    pub(crate) fn read(&self, whole: Ref<'_>) -> Value {
        self.structure.read(self.projection.get(whole))
    }

    /// The value has passed [`Structure::check`].
    pub(crate) fn write(&self, whole: RefMut<'_>, value: &Value) {
        self.structure.write(self.projection.get_mut(whole), value);
    }

    fn then(&self, next: &Self) -> Self {
        Self { projection: self.projection.then(&next.projection), structure: next.structure }
    }

    /// The same, with the newtypes around it taken off.
    fn unwrapped(self) -> Self {
        if let Structure::Newtype(inner) = self.structure { self.then(inner).unwrapped() } else { self }
    }

    /// The part of this one that a path such as `wheels[2].radius` leads to.
    pub(crate) fn find(self, path: &str) -> Result<Self> {
        let (mut part, mut passed) = (self.unwrapped(), Vec::new());
        for name in path.split(['.', '[', ']']).filter(|name| !name.is_empty()) {
            let next = part.structure.part(name).map_err(|error| passed.drain(..).rfold(error, DataError::under))?;
            passed.push(name.parse().map_or_else(|_| PathStep::Key(name.into()), PathStep::Index));
            part = part.then(next).unwrapped();
        }
        Ok(part)
    }
}

impl Structure {
    fn part(&self, name: &str) -> Result<&Part> {
        let unknown = |known| DataError::unknown_key(name, known);
        match self {
            Self::Struct(names, parts) => {
                names.iter().position(|known| *known == name).map(|at| &parts[at]).ok_or_else(|| unknown(names))
            }
            Self::Tuple(parts) => (name.parse().ok().and_then(|at: usize| parts.get(at)))
                .ok_or_else(|| unknown(&[]).help(format!("it has {} items, counted from 0", parts.len()))),
            Self::Option(_) | Self::List(_) => {
                Err(unknown(&[]).help("an option or a list is read and written whole, as a `Value`"))
            }
            _ => Err(unknown(&[])),
        }
    }

    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self, Self::Scalar(_))
    }

    /// Its kind, for messages.
    pub(crate) fn noun(&self) -> &'static str {
        match self {
            Self::Scalar(scalar) => scalar.name(),
            Self::Enum { .. } => "an enum",
            Self::Option(_) => "an option",
            Self::List(_) => "a list",
            Self::Tuple(_) => "a tuple",
            Self::Unit | Self::Newtype(_) | Self::Struct(..) => "a struct",
        }
    }

    fn read(&self, place: Ref<'_>) -> Value {
        match self {
            Self::Scalar(scalar) => with_scalar!(scalar, T => T::clone(place.downcast_ref().expect(OWN_TYPE)).into()),
            Self::Unit => Value::Struct(Vec::new()),
            Self::Enum { variants, index, .. } => variants[index(place)].into(),
            Self::Option(option) if option.len(place) == 0 => Value::None,
            Self::Option(option) => option.item().read(option.get(place, 0)),
            Self::List(list) => {
                Value::List((0..list.len(place)).map(|at| list.item().read(list.get(place, at))).collect())
            }
            Self::Newtype(inner) => inner.read(place),
            Self::Tuple(parts) => Value::List(parts.iter().map(|part| part.read(place)).collect()),
            Self::Struct(names, parts) => {
                Value::fields(names.iter().zip(parts).map(|(&name, part)| (name, part.read(place))))
            }
        }
    }

    /// Checks that a value can be written, so that one which cannot changes nothing.
    pub(crate) fn check(&self, value: &Value) -> Result<()> {
        let expected = |what: &str| DataError::invalid(format!("expected {what}, found {}", value.describe()));
        let item =
            |at: usize, structure: &Self, value| structure.check(value).map_err(|it| it.under(PathStep::Index(at)));
        match (self, value) {
            (Self::Scalar(scalar), _) => {
                with_scalar!(scalar, T => T::from_value(value).map(drop)).map_err(|it| expected(&it))
            }
            (Self::Enum { variants, .. }, Value::Text(name)) if variants.contains(&&**name) => Ok(()),
            (Self::Enum { variants, .. }, Value::Text(name)) => {
                Err(DataError::invalid(format!("there is no variant {}", quote(name))).suggest(name, variants))
            }
            (Self::Enum { variants, .. }, _) => Err(expected("the name of a variant").suggest("", variants)),
            (Self::Option(_) | Self::Unit, Value::None) => Ok(()),
            (Self::List(_), Value::List(items)) if items.is_empty() => Ok(()),
            (Self::Option(container) | Self::List(container), _) if !container.can_grow() => {
                Err(DataError::invalid("its items have a field that is not shown and has no default"))
            }
            (Self::Option(option), _) => option.item().check(value),
            (Self::List(list), Value::List(items)) => {
                items.iter().enumerate().try_for_each(|(at, value)| item(at, list.item(), value))
            }
            (Self::List(_), _) => Err(expected("a list")),
            (Self::Newtype(inner), _) => inner.structure.check(value),
            (Self::Tuple(parts), Value::List(items)) if items.len() == parts.len() => {
                parts.iter().zip(items).enumerate().try_for_each(|(at, (part, value))| item(at, part.structure, value))
            }
            (Self::Tuple(parts), _) => Err(expected(&format!("a list of {}", parts.len()))),
            (Self::Struct(..) | Self::Unit, Value::Struct(fields)) => fields.iter().try_for_each(|(name, value)| {
                self.part(name)?.structure.check(value).map_err(|error| error.under_key(name))
            }),
            (Self::Struct(..) | Self::Unit, _) => Err(expected("an object")),
        }
    }

    fn write(&self, mut place: RefMut<'_>, value: &Value) {
        const CHECKED: &str = "the value has been checked";
        match (self, value) {
            (Self::Scalar(scalar), _) => {
                with_scalar!(scalar, T => *place.downcast_mut().expect(OWN_TYPE) = T::from_value(value).expect(CHECKED))
            }
            (Self::Enum { variants, select, .. }, Value::Text(name)) => {
                select(place, variants.iter().position(|known| known == name).expect(CHECKED));
            }
            // Items that are not replaced keep their hidden fields.
            (Self::Option(_) | Self::List(_), _) if self.read(place.as_ref()).is_identical(value) => {}
            (Self::Option(option), Value::None) => option.clear(place),
            (Self::Option(option), _) => {
                option.clear(place.reborrow());
                option.item().write(option.push_blank(place), value);
            }
            (Self::List(list), Value::List(items)) => {
                list.clear(place.reborrow());
                items.iter().for_each(|item| list.item().write(list.push_blank(place.reborrow()), item));
            }
            (Self::Newtype(inner), _) => inner.write(place, value),
            (Self::Tuple(parts), Value::List(items)) => {
                parts.iter().zip(items).for_each(|(part, item)| part.write(place.reborrow(), item));
            }
            (Self::Struct(..), Value::Struct(fields)) => {
                fields.iter().for_each(|(name, value)| self.part(name).expect(CHECKED).write(place.reborrow(), value));
            }
            _ => {}
        }
    }
}

impl Value {
    /// Like `==`, but floats are compared by their bits, and a struct's fields may come in any order.
    fn is_identical(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float(one), Self::Float(other)) => one.to_bits() == other.to_bits(),
            (Self::List(ours), Self::List(theirs)) => {
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(one, other)| one.is_identical(other))
            }
            (Self::Struct(ours), Self::Struct(theirs)) => {
                let is_theirs = |(name, value): &(std::borrow::Cow<'_, str>, Self)| {
                    other.get(name).is_some_and(|it| value.is_identical(it))
                };
                ours.len() == theirs.len() && ours.iter().all(is_theirs)
            }
            _ => self == other,
        }
    }
}
