//! JSON as people write it, and Rust values as JSON without loss.
//!
//! `text` accepts what editors produce, and `source` keeps the place of each value for errors. `ser` records a value as a
//! `tree`, whose JSON has `marks` for what JSON has no form for. `merge` reads a value from several layers, through `de`,
//! and `direct` is its fast path.
//!
//! Serde *buffers* an internally tagged, untagged or flattened part: it asks for any value at all, keeps it, and only
//! then matches it to the type. A deserializer is never told what such a part should be, which is why `context` guesses
//! and `guide` looks at a value that has been written back.

mod context;
mod de;
mod direct;
mod extents;
mod follow;
mod guide;
mod key;
mod layers;
mod marks;
mod merge;
mod ser;
mod source;
mod text;
mod tree;
mod write;

pub(crate) use direct::DirectReader;
pub(crate) use marks::{edit_unmarked, mark_float, marked_object};
pub(crate) use merge::{Filler, JsonCodec, audit, ignores, read_filling, read_layers};
pub(crate) use ser::{float32, float64, to_value};
pub use source::parse_json;
pub(crate) use source::{JsonMember, JsonNode, JsonText, TextSpan};
pub(crate) use text::decode;
pub(crate) use tree::{Marking, SerdeTree};
pub(crate) use write::write_inline;
