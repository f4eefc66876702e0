//! Types, fields, queries and systems that are made at run time.
#![cfg(feature = "serde")]
#![forbid(unsafe_code)]

mod fields;
mod files;
mod queries;
mod systems;
mod twins;

use dacapo::Registry;
use dacapo::dynamic::Schema;

/// Asserts that an error's message holds each of some texts.
#[track_caller]
fn says(error: impl std::fmt::Display, parts: &[&str]) {
    let message = error.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}

/// A registry of the schemas in a text.
fn defined(text: &str) -> Result<Registry, dacapo::data::DataError> {
    let mut registry = Registry::new();
    Schema::parse("types.json", text)?.iter().try_for_each(|schema| registry.define(schema).map(drop))?;
    Ok(registry)
}
