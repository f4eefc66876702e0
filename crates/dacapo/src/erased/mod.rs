//! Values whose type is known only at run time.
//!
//! A [`VTable`] describes a type. [`Ref`], [`RefMut`] and [`Owned`] are `&T`, `&mut T` and `T` with the type erased,
//! and [`RawBuf`] is the memory that containers keep such values in.

mod arena;
mod buffer;
mod closures;
#[cfg(feature = "serde")]
mod record;
mod value;
mod vtable;

pub(crate) use arena::ValueQueue;
pub(crate) use buffer::RawBuf;
#[cfg(feature = "parallel")]
pub(crate) use closures::Invitation;
pub(crate) use closures::{Callee, ClosureQueue};
#[cfg(feature = "serde")]
pub use record::Projection;
#[cfg(feature = "serde")]
pub(crate) use record::{RecordList, TypedProjection};
#[cfg(feature = "serde")]
pub(crate) use value::AnyValue;
pub(crate) use value::{Owned, Ref, RefMut};
pub(crate) use vtable::{Measure, VTable};
