//! The framework of a binary file: numbers, names, counts and runs of bytes, each one MessagePack value.

use crate::data::error::{DataError, Result};
use rmp::{decode, encode};

/// The contents of a file so far.
#[derive(Default)]
pub(crate) struct FileWriter(pub(crate) Vec<u8>);

const INFALLIBLE: &str = "writing to a Vec does not fail";

impl FileWriter {
    pub(crate) fn number(&mut self, number: u64) {
        encode::write_uint(&mut self.0, number).expect(INFALLIBLE);
    }

    pub(crate) fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    pub(crate) fn text(&mut self, text: &str) {
        encode::write_str(&mut self.0, text).expect(INFALLIBLE);
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        encode::write_bin(&mut self.0, bytes).expect(INFALLIBLE);
    }

    /// Writes one run of little-endian numbers.
    pub(crate) fn numbers(&mut self, numbers: impl Iterator<Item = u32>) {
        self.run(|bytes| bytes.extend(numbers.flat_map(u32::to_le_bytes)));
    }

    /// Writes what `write` appends as one run of bytes. If its length overflows, the file is past its limit too.
    pub(crate) fn run<T>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        self.0.extend([rmp::Marker::Bin32.to_u8(), 0, 0, 0, 0]);
        let start = self.0.len();
        let result = write(&mut self.0);
        let length = (self.0.len() - start) as u32;
        self.0[start - 4..start].copy_from_slice(&length.to_be_bytes());
        result
    }
}

/// The part of a file that is left to read. Each length is checked against it before anything is allocated.
#[derive(Clone, Copy)]
pub(crate) struct FileReader<'a>(pub(crate) &'a [u8]);

impl<'a> FileReader<'a> {
    pub(crate) fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let number = decode::read_int::<u64, _>(&mut self.0).map_err(|_| DataError::damaged("a number is missing"))?;
        number.try_into().map_err(|_| DataError::damaged(format_args!("the number {number} is out of range")))
    }

    /// How many `things` follow, each of at least one byte.
    pub(crate) fn count(&mut self, things: &str) -> Result<usize> {
        let count: u64 = self.number()?;
        let held = usize::try_from(count).ok().filter(|&count| count <= self.0.len());
        held.ok_or_else(|| DataError::damaged(format_args!("it claims {count} {things}, but does not hold them")))
    }

    pub(crate) fn text(&mut self) -> Result<&'a str> {
        let length = decode::read_str_len(&mut self.0).ok();
        std::str::from_utf8(self.take(length)?).map_err(|_| DataError::damaged("a name is not UTF-8"))
    }

    pub(crate) fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = decode::read_bin_len(&mut self.0).ok();
        self.take(length)
    }

    /// A run of bytes that holds `things` of `N` bytes each.
    pub(crate) fn chunks<const N: usize>(&mut self, things: &str) -> Result<&'a [[u8; N]]> {
        match self.bytes()?.as_chunks() {
            (chunks, []) => Ok(chunks),
            _ => Err(DataError::damaged(format_args!("a list of {things} is cut short"))),
        }
    }

    pub(crate) fn numbers(&mut self, things: &str) -> Result<Vec<u32>> {
        Ok(self.chunks(things)?.iter().copied().map(u32::from_le_bytes).collect())
    }

    pub(crate) fn finish(self) -> Result<()> {
        if self.0.is_empty() { Ok(()) } else { Err(DataError::damaged("there are bytes left over")) }
    }

    fn take(&mut self, length: Option<u32>) -> Result<&'a [u8]> {
        let taken = length.and_then(|length| self.0.split_off(..length as usize));
        taken.ok_or_else(|| DataError::damaged("a part is missing or cut short"))
    }
}
