//! Reading the files of this project's other crates as scenes are read, and with errors as good.

use serde::{Serialize, de::DeserializeOwned};

use super::RustType;
use super::json::{JsonText, decode, read_layers};
use crate::data::error::Result;

/// The text of a file in any common encoding, without a byte-order mark.
pub fn decode_text(file: &str, bytes: &[u8]) -> Result<String> {
    decode(bytes).map(|text| text.trim_start_matches('\u{feff}').into()).map_err(|error| error.in_file(file))
}

/// Reads JSON that holds an object. An unknown field is an error, and errors call the whole `subject`.
pub fn parse_as<T>(file: &str, subject: &str, text: &str) -> Result<T>
where
    T: Serialize + DeserializeOwned + Send + Sync + 'static,
{
    let text = JsonText::new(text.as_bytes(), Some(file.into()), 0)?;
    let root = text.root();
    let value = read_layers(RustType::<T>::ONLY, &[&root.members().and_then(|_| root.value())?], 0);
    let value = value.map_err(|error| root.blame_part(error.in_document(subject)))?;
    Ok(value.unbox(|value| value.downcast()))
}

/// Shortens text from a file to `limit` characters, and escapes what a terminal would act on.
pub fn tame(text: &str, limit: usize) -> String {
    crate::data::error::tame(text, limit)
}

/// The name that `wrong` is probably a misspelling of.
pub fn nearest<'a>(wrong: &str, known: &[&'a str]) -> Option<&'a str> {
    crate::base::nearest(wrong, known)
}
