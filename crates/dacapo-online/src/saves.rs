//! Writing a save for the room without holding up a frame, and reading one.

use std::fmt;
use std::sync::{Arc, OnceLock};

use dacapo::__private::fork_later;
use dacapo::{Registry, World};

use crate::protocol::{Bytes, CHUNK_BYTES, ToRelay};
use crate::timeline::Timeline;
use crate::{Error, Result};

/// The most bytes of a save that are on their way. On a WebSocket, input waits behind them.
const WINDOW: usize = 128 << 10;
/// The most bytes that a save may unpack to.
const UNPACKED_BYTES: usize = 512 << 20;
/// A world with fewer entities, whose last save had fewer bytes, is saved at once and not on a thread.
const SMALL: (usize, usize) = (1000, 64 << 10);

/// Two saves of one tick, from [`Client::desync_saves`](crate::Client::desync_saves): this client's before it was
/// repaired, and the room's. Load both, and `Registry::diff` names the fields that differ.
#[derive(Clone)]
pub struct DesyncSaves {
    pub(crate) tick: u64,
    pub(crate) own: Vec<u8>,
    pub(crate) room: Vec<u8>,
}

impl DesyncSaves {
    /// The tick of both. It is the first that was found to differ, or a later one if the histories were too short.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// This client's state.
    pub fn own(&self) -> &[u8] {
        &self.own
    }

    /// The room's state.
    pub fn room(&self) -> &[u8] {
        &self.room
    }
}

impl fmt::Debug for DesyncSaves {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DesyncSaves").field("tick", &self.tick).finish_non_exhaustive()
    }
}

pub(crate) fn unpack(packed: &[u8]) -> Result<Vec<u8>, String> {
    let damaged = |error| format!("the save is damaged: {error}");
    let (length, rest) = lz4_flex::block::uncompressed_size(packed).map_err(damaged)?;
    // LZ4 shrinks nothing by more than this.
    if length > UNPACKED_BYTES.min(rest.len().saturating_mul(256)) {
        return Err(format!("the save claims to have {length} bytes"));
    }
    lz4_flex::decompress(rest, length).map_err(damaged)
}

/// Answers the relay's requests for a save.
#[derive(Default)]
pub(crate) struct Donor {
    job: Option<Job>,
    /// The packed size of the last save.
    last_bytes: usize,
}

struct Job {
    request: u32,
    tick: u64,
    /// The checksum, and the place for the packed save, once the tick has been chosen.
    writing: Option<(u64, Arc<OnceLock<Result<Bytes, String>>>)>,
    offered: bool,
    sent: usize,
    /// What the relay has of it, once that has accepted the offer.
    got: Option<usize>,
}

impl Donor {
    pub fn want(&mut self, request: u32, tick: u64) {
        self.job = Some(Job { request, tick, writing: None, offered: false, sent: 0, got: None });
    }

    pub fn got(&mut self, request: u32, bytes: u64) {
        if let Some(job) = self.job.as_mut().filter(|job| job.request == request) {
            job.got = Some(bytes.min(job.sent as u64) as usize);
        }
    }

    pub fn cancel(&mut self) {
        self.job = None;
    }

    /// Does the next step. Call it once the confirmed ticks have been reported.
    pub fn work(&mut self, world: &World, timeline: &Timeline, send: &mut dyn FnMut(&ToRelay)) -> Result {
        let Some(job) = &mut self.job else { return Ok(()) };
        if job.writing.is_none() {
            let mut candidates = timeline.checksums.iter().filter(|(tick, _)| *tick >= job.tick);
            let held = candidates.find_map(|&(tick, sum)| Some((timeline.history.snapshot(tick).ok()?, sum)));
            let Some((snapshot, checksum)) = held else { return Ok(()) };
            let fork = fork_later(world, snapshot)?;
            let is_small = world.len() < SMALL.0 && self.last_bytes < SMALL.1;
            (job.tick, job.writing) = (snapshot.tick(), Some((checksum, write(fork, &timeline.registry, is_small))));
        }
        let Some((checksum, Some(written))) = job.writing.as_ref().map(|(sum, place)| (*sum, place.get())) else {
            return Ok(());
        };
        let save = written.clone().map_err(|error| Error::World(dacapo::Error::other(std::io::Error::other(error))))?;
        let request = job.request;
        if !std::mem::replace(&mut job.offered, true) {
            self.last_bytes = save.len();
            send(&ToRelay::SaveOffer { request, tick: job.tick, checksum, length: save.len() as u64 });
        }
        while job.got.is_some_and(|got| job.sent < save.len().min(got + WINDOW)) {
            let bytes = save.slice(job.sent..save.len().min(job.sent + CHUNK_BYTES));
            job.sent += bytes.len();
            send(&ToRelay::SaveChunk { request, bytes });
        }
        self.job.take_if(|job| job.sent == save.len());
        Ok(())
    }
}

/// Makes, saves and packs a fork: here if it is small or there are no threads, and otherwise on a thread of its own.
fn write(
    fork: impl FnOnce() -> World + Send + 'static,
    registry: &Registry,
    is_small: bool,
) -> Arc<OnceLock<Result<Bytes, String>>> {
    let (place, registry) = (Arc::new(OnceLock::new()), registry.clone());
    let result = place.clone();
    let work = move || {
        let save = registry.save_bytes(&fork()).map_err(|error| format!("cannot write a save for the room: {error}"));
        _ = result.set(save.map(|save| lz4_flex::compress_prepend_size(&save).into()));
    };
    if is_small || cfg!(target_arch = "wasm32") {
        work();
    } else if let Err(error) = std::thread::Builder::new().name("dacapo-save".into()).spawn(work) {
        _ = place.set(Err(format!("cannot start a thread to write a save on: {error}")));
    }
    place
}
