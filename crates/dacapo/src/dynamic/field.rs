//! Handles to fields.

use std::any::type_name;
use std::fmt;
use std::sync::Arc;

use super::Value;
use crate::base::{Entity, short_name};
use crate::component::Info;
use crate::data::DataError;
use crate::data::schema::Part;
use crate::erased::{Ref, RefMut, TypedProjection};
use crate::world::World;

/// A handle to one field of a component or a resource, found once by name. Using it looks up no name, and it can be used
/// with any world. See [`Registry::field`](crate::Registry::field) and [`DynamicType::field`](super::DynamicType::field).
///
/// `T` is the field's own type if that is a number, `bool`, `String` or [`Entity`]. A `Field<Value>` reaches any field,
/// and checks each value that is written.
#[derive(Clone)]
pub struct Field<T: FieldType = Value> {
    pub(super) info: &'static Info,
    pub(super) route: T::Route,
    pub(super) path: Arc<str>,
}

/// What a [`Field`] can be read and written as: a number, `bool`, `String`, [`Entity`] or [`Value`].
pub trait FieldType: Routed {}

/// Nobody outside this crate can name it.
pub trait Routed: Clone + 'static {
    /// The way from a whole value to the field.
    type Route: Clone + Send + Sync;

    fn route(part: Part) -> Option<Self::Route>;
    fn read(route: &Self::Route, whole: Ref<'_>) -> Self;
    fn check(route: &Self::Route, value: &Self) -> Result<(), DataError>;
    /// The value has been checked.
    fn write(route: &Self::Route, whole: RefMut<'_>, value: Self);
}

macro_rules! scalars {
    ($($type:ty),*) => {$(
        impl FieldType for $type {}

        impl Routed for $type {
            type Route = TypedProjection<Self>;

            fn route(part: Part) -> Option<Self::Route> {
                // An enum is stored as a number too, but not every number is a variant.
                TypedProjection::new(&part.projection).filter(|_| part.structure.is_scalar())
            }

            #[inline(always)]
            fn read(route: &Self::Route, whole: Ref<'_>) -> Self {
                Self::clone(route.get(whole))
            }

            #[inline(always)]
            fn check(_: &Self::Route, _: &Self) -> Result<(), DataError> {
                Ok(())
            }

            #[inline(always)]
            fn write(route: &Self::Route, whole: RefMut<'_>, value: Self) {
                *route.get_mut(whole) = value;
            }
        }
    )*};
}

scalars!(bool, i8, i16, i32, i64, u8, u16, u32, u64, f32, f64, String, Entity);

impl FieldType for Value {}

impl Routed for Value {
    type Route = Part;

    fn route(part: Part) -> Option<Part> {
        Some(part)
    }

    fn read(part: &Part, whole: Ref<'_>) -> Self {
        part.read(whole)
    }

    fn check(part: &Part, value: &Self) -> Result<(), DataError> {
        part.structure.check(value)
    }

    fn write(part: &Part, whole: RefMut<'_>, value: Self) {
        part.write(whole, &value);
    }
}

impl<T: FieldType> Field<T> {
    pub(super) fn new(info: &'static Info, part: Part, path: String) -> Result<Self, DataError> {
        let Some(route) = T::route(part) else {
            let message =
                format!("it is {}, and was asked for as {}", part.structure.noun(), short_name(type_name::<T>()));
            return Err(DataError::invalid(message).help("a `Field<Value>` can reach any field").in_type(&path));
        };
        Ok(Self { info, route, path: path.into() })
    }

    /// Writes the field in the value that `whole` borrows, which is not borrowed if `value` does not fit.
    #[inline(always)]
    pub(super) fn write<'a>(&self, value: T, whole: impl FnOnce() -> crate::Result<RefMut<'a>>) -> crate::Result {
        T::check(&self.route, &value).map_err(|error| error.in_type(&self.path))?;
        T::write(&self.route, whole()?, value);
        Ok(())
    }
}

impl World {
    /// A field of an entity's component, enabled or not. To write one, see [`dynamic`](Self::dynamic).
    #[inline]
    pub fn field<T: FieldType>(&self, entity: Entity, field: &Field<T>) -> Option<T> {
        self.store(entity).get_erased(field.info, entity).map(|whole| T::read(&field.route, whole))
    }
}

impl<T: FieldType> fmt::Debug for Field<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Field").field(&self.path).finish()
    }
}
