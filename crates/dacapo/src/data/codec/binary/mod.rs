//! The binary files: a checked container around a stream of MessagePack values.

mod container;
mod exact;
mod stream;
mod values;

pub use container::reseal;
pub(crate) use container::{Format, read_file, too_large, write_file};
pub(crate) use stream::{Input, Output};
pub(crate) use values::{decode, decode_one, encode, transcode};
