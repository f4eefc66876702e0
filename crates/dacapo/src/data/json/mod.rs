//! JSON as people write it, and Rust values as JSON without loss.
//!
//! serde_json parses and prints. Around it, `text` accepts what editors produce, `source` keeps
//! places for errors, `ser` and `de` carry what JSON has no form for, and `de` merges values.

mod de;
mod key;
mod merge;
mod ser;
mod source;
mod text;
mod write;

pub(crate) use merge::{Codec, read_layers};
pub(crate) use ser::{float32, float64, key_text, to_value};
pub(crate) use source::{Node, Source, Span};
pub(crate) use write::write_inline;

/// Parses JSON as scenes are parsed: comments and trailing commas are accepted, a repeated key is refused,
/// and an error gives its line and column.
pub fn parse_json(text: impl AsRef<[u8]>) -> Result<serde_json::Value, super::DataError> {
    Source::new(text.as_ref(), None)?.root().value()
}
