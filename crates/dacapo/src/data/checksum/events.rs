//! A channel's part of the checksum, at a cost that follows the ticks that it has gained or lost.

use std::collections::VecDeque;
use std::sync::Weak;

use crate::data::codec::hash::{append_hashed, hash_bytes};
use crate::data::error::Result;
use crate::data::registry::entry::Entry;
use crate::data::registry::events::AnyChannel;

/// The hash of each tick's events in one channel, as of the last checksum.
#[derive(Default)]
pub(super) struct EventHashes {
    ticks: VecDeque<TickHash>,
    sum: u64,
    /// The channel's [`renewed`](AnyChannel::renewed) when they were hashed.
    renewed: f64,
}

/// The hash of one tick's events, and the list and count that it was made from.
struct TickHash {
    tick: u64,
    list: Weak<dyn Send + Sync>,
    count: usize,
    hash: u64,
}

impl EventHashes {
    /// Appends a channel's header and the sum of its ticks' hashes.
    pub fn append(&mut self, entry: &Entry, channel: &dyn AnyChannel, bytes: &mut Vec<u8>) -> Result<()> {
        if self.renewed != channel.renewed() {
            *self = Self { renewed: channel.renewed(), ..Self::default() };
        }
        // A channel gains and loses ticks only at its two ends, also in a restore. So once the first and the last cached
        // tick are found unchanged, all those between them are too.
        let is_gone = |old: &mut TickHash| {
            let same = |&chunk: &usize| channel.is_witness(chunk, &old.list) && channel.span(chunk).count == old.count;
            channel.find_tick(old.tick).filter(same).is_none()
        };
        while let Some(old) = self.ticks.pop_front_if(is_gone).or_else(|| self.ticks.pop_back_if(is_gone)) {
            self.sum = self.sum.wrapping_sub(old.hash);
        }

        let first_known = self.ticks.front().and_then(|oldest| channel.find_tick(oldest.tick)).unwrap_or(0);
        for chunk in (0..first_known).rev().chain(first_known + self.ticks.len()..channel.chunks()) {
            let hashed = hash_chunk(entry, channel, chunk, bytes)?;
            self.sum = self.sum.wrapping_add(hashed.hash);
            if chunk < first_known { self.ticks.push_front(hashed) } else { self.ticks.push_back(hashed) }
        }
        let header = channel.header();
        append_hashed(&[(header.start, header.retention, header.readers, self.sum)], bytes)
    }
}

/// Uses `bytes` as scratch space, and leaves it as it was.
fn hash_chunk(entry: &Entry, channel: &dyn AnyChannel, chunk: usize, bytes: &mut Vec<u8>) -> Result<TickHash> {
    let (span, start) = (channel.span(chunk), bytes.len());
    (0..span.count).try_for_each(|at| entry.codec.hash(channel.event(chunk, at), bytes))?;
    append_hashed(&[(span.tick, span.elapsed, span.count)], bytes)?;
    let hash = hash_bytes(0, &bytes[start..]);
    bytes.truncate(start);
    Ok(TickHash { tick: span.tick, list: channel.witness(chunk), count: span.count, hash })
}
