//! The binary files: a checked container around a stream of MessagePack values.

mod container;
mod exact;
mod stream;
mod survey;
mod values;

pub(crate) use container::Format;
pub use container::reseal;
pub(crate) use stream::{FileReader, FileWriter};
pub(crate) use survey::{Proven, Survey};
pub(crate) use values::{decode_all, decode_front, decode_one, encode, encode_surveyed, transcode};
