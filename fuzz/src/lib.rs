//! What the fuzz targets share.
#![forbid(unsafe_code)]

/// The game that the library's tests and fixtures use.
#[path = "../../crates/dacapo/tests/data/game.rs"]
pub mod game;
pub mod online;

/// A copy of a binary file with its length and hash mended, so that a mutation reaches the parser.
pub fn resealed(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    dacapo::__private::reseal(&mut bytes);
    bytes
}

/// A schedule turns a panic into an error, which must not pass for a refusal.
pub fn assert_no_panic<T>(outcome: dacapo::Result<T>) {
    if let Err(error) = outcome {
        assert!(error.kind() != dacapo::ErrorKind::Panic, "{error}");
    }
}
