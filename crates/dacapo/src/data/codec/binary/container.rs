//! The frame around every binary file, and reading and writing files safely.

use super::{Input, Output};
use crate::data::error::{DataError, DataErrorKind, Result};
use crate::data::{hash::hash_bytes, limits::FILE_BYTES};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

const MAGIC: &[u8; 6] = b"dacapo";
/// The magic, the kind's letter, the format's version, and the payload's length as four bytes.
const HEADER: usize = 12;
/// The hash of all that precedes it.
const TRAILER: usize = 8;

/// One kind of binary file.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    letter: u8,
    version: u8,
    name: &'static str,
}

impl Format {
    pub(crate) const SAVE: Self = Self { letter: b'S', version: 1, name: "save" };
    pub(crate) const REPLAY: Self = Self { letter: b'R', version: 1, name: "replay" };
    pub(crate) const DELTA: Self = Self { letter: b'D', version: 1, name: "delta" };
    const ALL: &[Self] = &[Self::SAVE, Self::REPLAY, Self::DELTA];

    /// Frames what `write` writes.
    pub(crate) fn seal(self, write: impl FnOnce(&mut Output) -> Result<()>) -> Result<Vec<u8>> {
        let mut output = Output([&MAGIC[..], &[self.letter, self.version, 0, 0, 0, 0]].concat());
        write(&mut output)?;
        let mut bytes = output.0;
        if bytes.len() > FILE_BYTES - TRAILER {
            return Err(too_large(FILE_BYTES));
        }
        let length = (bytes.len() - HEADER) as u32;
        bytes[HEADER - 4..HEADER].copy_from_slice(&length.to_le_bytes());
        bytes.extend(hash_bytes(0, &bytes).to_le_bytes());
        Ok(bytes)
    }

    /// Checks the frame, and returns what is in it.
    pub(crate) fn open(self, bytes: &[u8]) -> Result<Input<'_>> {
        let name = self.name;
        let refuse = |message: String| DataError::new(DataErrorKind::Damaged, message);
        if bytes.len() > FILE_BYTES {
            return Err(too_large(FILE_BYTES));
        }
        if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            let hint = if bytes.trim_ascii_start().starts_with(b"{") { ", but JSON: perhaps a scene" } else { "" };
            return Err(refuse(format!("this is not a dacapo {name}{hint}")));
        }
        let Some(&[.., letter, version, a, b, c, d]) = bytes.first_chunk::<HEADER>() else {
            return Err(refuse(format!("the {name} is cut short: it has only {} bytes", bytes.len())));
        };
        let expected = u64::from(u32::from_le_bytes([a, b, c, d])) + (HEADER + TRAILER) as u64;
        if bytes.len() as u64 != expected {
            let how = if (bytes.len() as u64) < expected { "cut short" } else { "longer than it was written" };
            return Err(refuse(format!("the {name} is {how}: it has {} bytes instead of {expected}", bytes.len())));
        }
        let (framed, hash) = bytes.split_at(bytes.len() - TRAILER);
        if hash_bytes(0, framed).to_le_bytes() != hash {
            return Err(refuse(format!("the {name} is damaged: its contents do not match its hash")));
        }
        if letter != self.letter {
            let other = Self::ALL.iter().find(|other| other.letter == letter).map_or("file", |other| other.name);
            return Err(refuse(format!("this is a dacapo {other}, not a {name}")));
        }
        if version != self.version {
            let message = format!("the {name} has format {version}, and this program reads format {}", self.version);
            return Err(DataError::new(DataErrorKind::Version, message));
        }
        Ok(Input(&framed[HEADER..]))
    }
}

/// Mends the length and the hash of a file that was altered, so that a test or a fuzzer reaches the parser.
pub fn reseal(bytes: &mut [u8]) {
    let Some(length) = bytes.len().checked_sub(HEADER + TRAILER) else { return };
    bytes[HEADER - 4..HEADER].copy_from_slice(&(length as u32).to_le_bytes());
    let (framed, hash) = bytes.split_at_mut(HEADER + length);
    hash.copy_from_slice(&hash_bytes(0, framed).to_le_bytes());
}

pub(crate) fn too_large(limit: usize) -> DataError {
    DataError::new(DataErrorKind::Limit, format!("larger than the limit of {limit} bytes"))
}

fn io_error(verb: &str, path: &Path, error: &io::Error) -> DataError {
    DataError::new(DataErrorKind::Io, format!("cannot {verb} the file: {error}")).in_file(path.display())
}

pub(crate) fn read_file(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let read = || {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        // A pipe has no length, so the reading is bounded too.
        let fits =
            file.metadata()?.len() <= limit as u64 && file.take(limit as u64 + 1).read_to_end(&mut bytes)? <= limit;
        Ok(fits.then_some(bytes))
    };
    read().map_err(|error| io_error("read", path, &error))?.ok_or_else(|| too_large(limit).in_file(path.display()))
}

/// Writes a file so that, whatever fails, it holds either all its old bytes or all the new ones.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    // Renaming over a link would cut it, so the file that it points to is replaced.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let written = match fs::metadata(&target) {
        Ok(old) if !old.is_file() => fs::write(path, bytes),
        old => replace(&target, bytes, old.ok().map(|old| old.permissions())),
    };
    written.map_err(|error| io_error("write", path, &error))
}

fn replace(target: &Path, bytes: &[u8], permissions: Option<fs::Permissions>) -> io::Result<()> {
    static DRAFTS: AtomicU32 = AtomicU32::new(0);
    let (draft, mut file) = loop {
        let draft = target.with_file_name(format!(".dacapo-{}.tmp", DRAFTS.fetch_add(1, Ordering::Relaxed)));
        match File::create_new(&draft) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            file => break (draft, file?),
        }
    };
    let written = permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions));
    let written = written.and_then(|()| file.write_all(bytes)).and_then(|()| file.sync_all());
    drop(file);
    written.and_then(|()| fs::rename(&draft, target)).inspect_err(|_| {
        // The first error is the one to report.
        let _ = fs::remove_file(&draft);
    })
}
