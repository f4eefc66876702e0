//! Every codec of one type, behind one trait object.

use serde::de::DeserializeSeed;

use super::binary::{Survey, decode_all, decode_front, encode_surveyed};
use super::hash::{append_all_hashed, append_exact};
use super::json::{DirectReader, JsonCodec};
use super::serde_type::SerdeType;
use super::shape::shape_of_seed;
use crate::column::{AnyVec, Block, bits};
use crate::data::error::Result;
use crate::erased::{AnyValue, Ref, VTable};

/// The code that is compiled for each [`SerdeType`]. A method that takes `bytes` to write appends to them.
pub(crate) trait Codec: JsonCodec + Send + Sync {
    /// The type of its values.
    fn value_type(&self) -> &'static VTable;
    /// A hash of its fields' names, order and types.
    fn shape(&self) -> u64;

    /// Writes the input of a checksum.
    fn hash(&self, value: Ref<'_>, bytes: &mut Vec<u8>) -> Result<()>;
    fn hash_block(&self, block: Block<'_>, bytes: &mut Vec<u8>) -> Result<()>;

    /// Writes bytes that differ for any two values that serde shows differently.
    fn exact(&self, value: Ref<'_>, bytes: &mut Vec<u8>) -> Result<()>;
    /// See [`SerdeType::differing_rows`].
    fn compare_blocks(&self, blocks: [Block<'_>; 2], rows: u64, scratch: &mut [Vec<u8>; 2]) -> u64;

    /// Writes MessagePack.
    fn encode(&self, value: Ref<'_>, bytes: &mut Vec<u8>, survey: &mut Survey<'_>) -> Result<()>;
    fn encode_block(&self, block: Block<'_>, bytes: &mut Vec<u8>, survey: &mut Survey<'_>) -> Result<()>;
    /// See [`decode_all`].
    fn decode_all(&self, bytes: &[u8], count: usize, list: &mut AnyVec) -> bool;
    /// See [`decode_front`].
    fn decode_front(&self, bytes: &mut &[u8]) -> Option<(AnyValue, bool)>;

    /// Reads JSON text by its fast path. [`JsonCodec`] has the general one.
    fn read_direct(&self, reader: DirectReader<'_>) -> Option<AnyValue>;
}

impl<S: SerdeType> Codec for S {
    fn value_type(&self) -> &'static VTable {
        self.vtable()
    }

    fn shape(&self) -> u64 {
        shape_of_seed(|| self.seed())
    }

    fn hash(&self, value: Ref<'_>, bytes: &mut Vec<u8>) -> Result<()> {
        append_all_hashed(self.view(value), bytes)
    }

    fn hash_block(&self, block: Block<'_>, bytes: &mut Vec<u8>) -> Result<()> {
        bits::runs(block.rows()).try_for_each(|rows| append_all_hashed(self.view_rows(block, rows), bytes))
    }

    fn exact(&self, value: Ref<'_>, bytes: &mut Vec<u8>) -> Result<()> {
        append_exact(self.view(value), bytes)
    }

    fn compare_blocks(&self, blocks: [Block<'_>; 2], rows: u64, scratch: &mut [Vec<u8>; 2]) -> u64 {
        self.differing_rows(blocks, rows, scratch)
    }

    fn encode(&self, value: Ref<'_>, bytes: &mut Vec<u8>, survey: &mut Survey<'_>) -> Result<()> {
        encode_surveyed(self.view(value), bytes, survey)
    }

    fn encode_block(&self, block: Block<'_>, bytes: &mut Vec<u8>, survey: &mut Survey<'_>) -> Result<()> {
        bits::runs(block.rows()).try_for_each(|rows| encode_surveyed(self.view_rows(block, rows), bytes, survey))
    }

    fn decode_all(&self, bytes: &[u8], count: usize, list: &mut AnyVec) -> bool {
        decode_all(self, bytes, count, list)
    }

    fn decode_front(&self, bytes: &mut &[u8]) -> Option<(AnyValue, bool)> {
        decode_front(self, bytes)
    }

    fn read_direct(&self, reader: DirectReader<'_>) -> Option<AnyValue> {
        Some(self.erase(self.seed().deserialize(reader).ok()?, |value| value.into()))
    }
}
