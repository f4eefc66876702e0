//! What every other module uses: the entity handle, the error type, and a few small tools.

mod entity;
mod error;
mod ids;
mod intern;
mod random;
mod simd;
mod sort;
mod spelling;
mod tuples;
mod unwind;

pub use entity::Entity;
pub(crate) use entity::FIRST_COSMETIC;
pub(crate) use error::{Cause, or_panic};
pub use error::{Error, ErrorKind, Result};
pub(crate) use ids::{ColumnId, QueryId, Row, ShapeId, SlotIndex, TableId, TypeIndex, set_padded};
pub(crate) use intern::{Interner, short_name};
pub use random::Random;
pub use simd::use_vector_path;
pub(crate) use simd::{vectorised, vectorised_rows};
pub(crate) use sort::sort_by_key;
pub(crate) use spelling::nearest;
pub(crate) use tuples::for_tuples;
pub(crate) use unwind::finish_despite_panic;
