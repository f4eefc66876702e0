//! The frame around every binary file.

use super::{FileReader, FileWriter};
use crate::data::codec::hash::hash_bytes;
use crate::data::error::{DataError, DataErrorKind, Result};
use crate::data::{file::read_file, limits::FILE_BYTES};
use std::path::Path;

const MAGIC: &[u8; 6] = b"dacapo";
/// The magic, the kind's letter, the format's version, and the payload's length as four bytes.
const HEADER: usize = 12;
/// The hash of all that precedes it.
const TRAILER: usize = 8;

/// One kind of binary file.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    letter: u8,
    /// The one that is written, and the newest that is read.
    version: u8,
    name: &'static str,
}

impl Format {
    pub(crate) const SAVE: Self = Self { letter: b'S', version: 1, name: "save" };
    pub(crate) const REPLAY: Self = Self { letter: b'R', version: 2, name: "replay" };
    /// A replay with no joins, leaves or commands, which the first release can read.
    pub(crate) const PLAIN_REPLAY: Self = Self { version: 1, ..Self::REPLAY };
    pub(crate) const DELTA: Self = Self { letter: b'D', version: 1, name: "delta" };
    const ALL: &[Self] = &[Self::SAVE, Self::REPLAY, Self::DELTA];

    /// Frames what `write` writes.
    pub(crate) fn seal(self, write: impl FnOnce(&mut FileWriter) -> Result<()>) -> Result<Vec<u8>> {
        let mut output = FileWriter([&MAGIC[..], &[self.letter, self.version, 0, 0, 0, 0]].concat());
        write(&mut output)?;
        let mut bytes = output.0;
        if bytes.len() > FILE_BYTES - TRAILER {
            return Err(DataError::too_large(FILE_BYTES));
        }
        let length = (bytes.len() - HEADER) as u32;
        bytes[HEADER - 4..HEADER].copy_from_slice(&length.to_le_bytes());
        bytes.extend(hash_bytes(0, &bytes).to_le_bytes());
        Ok(bytes)
    }

    /// Reads a file, unless its first bytes and its length show that it is not of this kind.
    pub(crate) fn read_file(self, path: &Path) -> Result<Vec<u8>> {
        read_file(path, &|start, length| self.check_start(start, length))
    }

    /// Checks the first bytes of a file, and its `length` if that is known. Returns the length that it claims.
    fn check_start(self, bytes: &[u8], length: Option<u64>) -> Result<u64> {
        let name = self.name;
        let refuse = |message: String| DataError::new(DataErrorKind::Damaged, message);
        if length.is_some_and(|length| length > FILE_BYTES as u64) {
            return Err(DataError::too_large(FILE_BYTES));
        }
        if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            let hint = if bytes.trim_ascii_start().starts_with(b"{") { ", but JSON: perhaps a scene" } else { "" };
            return Err(refuse(format!("this is not a dacapo {name}{hint}")));
        }
        let Some(&[.., a, b, c, d]) = bytes.first_chunk::<HEADER>() else {
            return Err(refuse(format!("the {name} is cut short: it has only {} bytes", bytes.len())));
        };
        let expected = u64::from(u32::from_le_bytes([a, b, c, d])) + (HEADER + TRAILER) as u64;
        if let Some(length) = length.filter(|&length| length != expected) {
            let how = if length < expected { "cut short" } else { "longer than it was written" };
            return Err(refuse(format!("the {name} is {how}: it has {length} bytes instead of {expected}")));
        }
        if expected > FILE_BYTES as u64 { Err(DataError::too_large(FILE_BYTES)) } else { Ok(expected) }
    }

    /// The format of a file that has been opened.
    pub(crate) fn version_of(bytes: &[u8]) -> u8 {
        bytes[MAGIC.len() + 1]
    }

    /// Checks the frame, and returns what is in it.
    pub(crate) fn open(self, bytes: &[u8]) -> Result<FileReader<'_>> {
        self.check_start(bytes, Some(bytes.len() as u64))?;
        let (name, letter, version) = (self.name, bytes[MAGIC.len()], bytes[MAGIC.len() + 1]);
        let refuse = |message: String| DataError::new(DataErrorKind::Damaged, message);
        let (framed, hash) = bytes.split_at(bytes.len() - TRAILER);
        if hash_bytes(0, framed).to_le_bytes() != hash {
            return Err(refuse(format!("the {name} is damaged: its contents do not match its hash")));
        }
        if letter != self.letter {
            let other = Self::ALL.iter().find(|other| other.letter == letter).map_or("file", |other| other.name);
            return Err(refuse(format!("this is a dacapo {other}, not a {name}")));
        }
        if !(1..=self.version).contains(&version) {
            let known =
                if self.version == 1 { "format 1".to_owned() } else { format!("formats 1 to {}", self.version) };
            let message = format!("the {name} has format {version}, and this program reads {known}");
            return Err(DataError::new(DataErrorKind::Version, message));
        }
        Ok(FileReader(&framed[HEADER..]))
    }
}

/// Mends the length and the hash of a file that was altered, so that a test or a fuzzer reaches the parser.
pub fn reseal(bytes: &mut [u8]) {
    let Some(length) = bytes.len().checked_sub(HEADER + TRAILER) else { return };
    bytes[HEADER - 4..HEADER].copy_from_slice(&(length as u32).to_le_bytes());
    let (framed, hash) = bytes.split_at_mut(HEADER + length);
    hash.copy_from_slice(&hash_bytes(0, framed).to_le_bytes());
}
