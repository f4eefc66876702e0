//! The structure of Rust's own types.

use std::any::TypeId;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use super::scalar::Scalar;
use super::structure::{Container, Part, Structure};
use crate::base::Entity;
use crate::erased::{Projection, Ref, RefMut};

/// A Rust type whose fields can be found by name at run time. Derive it, and call
/// [`Registry::show_fields`](crate::Registry::show_fields).
///
/// It can be derived for a struct, and for an enum whose variants hold nothing. Numbers, `bool`, `String`, [`Entity`],
/// options, `Vec`s, arrays and pairs have it. These words go in `#[fields(...)]` on a field:
///
/// | Word | Meaning |
/// |---|---|
/// | `skip` | The field is not shown, and can be of any type |
/// | `x, y`, or any other names | The field is another crate's struct, and these of its public fields are shown |
///
/// ```
/// use dacapo::{dynamic::Fields, prelude::*};
/// # mod glam { #[derive(Clone, Default)] pub struct Vec2 { pub x: f32, pub y: f32 } }
///
/// #[derive(Component, Clone, Fields)]
/// struct Legs {
///     speed: f32,
///     #[fields(x, y)]
///     goal: glam::Vec2,
///     #[fields(skip)]
///     route: std::collections::VecDeque<u32>,
/// }
/// ```
///
/// A field that is shown can be given any value of its type, so skip one that must agree with another.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not show its fields",
    note = "derive `Fields` for it, or mark the field `#[fields(skip)]`",
    note = "for another crate's struct, name its public fields: `#[fields(x, y)]`"
)]
pub trait Fields: Send + Sync + Sized + 'static {
    #[doc(hidden)]
    fn __structure() -> Structure;

    /// A value with zeros, first variants and empty lists, unless a hidden field has no default.
    #[doc(hidden)]
    fn __blank() -> Option<Self>;
}

/// The one structure of `T` in the process.
pub(crate) fn structure_of<T: Fields>() -> &'static Structure {
    fn interned(key: TypeId, make: fn() -> Structure) -> &'static Structure {
        static KNOWN: LazyLock<Mutex<HashMap<TypeId, &'static OnceLock<Structure>>>> = LazyLock::new(Mutex::default);
        // The lock is given up first, since making one structure asks for those of its fields.
        let cell = *KNOWN
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_insert_with(|| super::layout::leak(OnceLock::new()));
        cell.get_or_init(make)
    }
    interned(TypeId::of::<T>(), T::__structure)
}

/// For the derive.
#[allow(missing_docs)]
impl Part {
    pub fn of<W, P: Fields>(projection: Projection, _: fn(&W) -> &P) -> Self {
        Self { projection, structure: structure_of::<P>() }
    }

    pub fn foreign(projection: Projection, structure: Structure) -> Self {
        Self { projection, structure: Box::leak(Box::new(structure)) }
    }
}

/// For the derive: makes a closure that borrows a field into a function.
pub fn field_of<W, P>(borrow: fn(&W) -> &P) -> fn(&W) -> &P {
    borrow
}

/// For the derive: the value of an enum.
pub fn variant_of<T: Fields>(place: Ref<'_>) -> &T {
    place.downcast_ref().expect("the enum's own type")
}

/// For the derive: the value of an enum, for writing.
pub fn variant_mut<T: Fields>(place: RefMut<'_>) -> &mut T {
    place.downcast_mut().expect("the enum's own type")
}

macro_rules! scalars {
    ($($variant:ident $type:ty = $blank:expr),*) => {$(
        impl Fields for $type {
            fn __structure() -> Structure {
                Structure::Scalar(Scalar::$variant)
            }

            fn __blank() -> Option<Self> {
                Some($blank)
            }
        }
    )*};
}

scalars!(Bool bool = false, I8 i8 = 0, I16 i16 = 0, I32 i32 = 0, I64 i64 = 0, U8 u8 = 0, U16 u16 = 0, U32 u32 = 0);
scalars!(U64 u64 = 0, F32 f32 = 0.0, F64 f64 = 0.0, Text String = String::new(), Entity Entity = Entity::PLACEHOLDER);

impl<T: Fields, const N: usize> Fields for [T; N] {
    fn __structure() -> Structure {
        let part = |projection| Part { projection, structure: structure_of::<T>() };
        Structure::Tuple(Projection::of_array::<T, N>().map(part).into())
    }

    fn __blank() -> Option<Self> {
        (0..N).map(|_| T::__blank()).collect::<Option<Vec<_>>>()?.try_into().ok()
    }
}

impl<A: Fields, B: Fields> Fields for (A, B) {
    fn __structure() -> Structure {
        let parts = Projection::of_pair::<A, B>().into_iter().zip([structure_of::<A>(), structure_of::<B>()]);
        Structure::Tuple(parts.map(|(projection, structure)| Part { projection, structure }).collect())
    }

    fn __blank() -> Option<Self> {
        A::__blank().zip(B::__blank())
    }
}

/// The [`Container`] of an `Option` or a `Vec`. Its item is looked up on first use, since a type can hold a list of
/// itself.
struct Holder<C>(OnceLock<&'static Structure>, PhantomData<fn() -> C>);

macro_rules! containers {
    ($($container:ident => $variant:ident, $push:ident;)*) => {$(
        impl<T: Fields> Fields for $container<T> {
            fn __structure() -> Structure {
                Structure::$variant(Box::new(Holder::<Self>(OnceLock::new(), PhantomData)))
            }

            fn __blank() -> Option<Self> {
                Some(Self::default())
            }
        }

        impl<T: Fields> Container for Holder<$container<T>> {
            fn item(&self) -> &'static Structure {
                self.0.get_or_init(structure_of::<T>)
            }

            fn len(&self, container: Ref<'_>) -> usize {
                container.downcast_ref::<$container<T>>().expect("its own type").as_slice().len()
            }

            fn get<'a>(&self, container: Ref<'a>, at: usize) -> Ref<'a> {
                Ref::new(&container.downcast_ref::<$container<T>>().expect("its own type").as_slice()[at])
            }

            fn clear(&self, container: RefMut<'_>) {
                *container.downcast_mut().expect("its own type") = $container::<T>::default();
            }

            fn can_grow(&self) -> bool {
                T::__blank().is_some()
            }

            fn push_blank<'a>(&self, container: RefMut<'a>) -> RefMut<'a> {
                let container = container.downcast_mut::<$container<T>>().expect("its own type");
                RefMut::new(container.$push(T::__blank().expect("the caller asked `can_grow`")))
            }
        }
    )*};
}

containers! {
    Option => Option, insert;
    Vec => List, push_mut;
}
