//! The sending side: what one receiver has been told, and what it may have missed.

use std::collections::VecDeque;
use std::fmt;
use std::hash::{BuildHasher, RandomState};

use super::difference::{Change, changes};
use super::gather::gather;
use super::references::Referrers;
use super::visible::Visible;
use super::wire::{DeltaHeader, SPARE_DEPARTURES};
use crate::data::error::{DataError, DataErrorKind, Result, quote};
use crate::data::registry::entry::{Entry, Role};
use crate::{Entity, Registry, Snapshot, World};

/// A receipt counts if it is for one of this many latest deltas.
const RECEIPT_WINDOW: usize = 1 << 16;

/// Writes the deltas for one receiver, whose [`Replica`](super::Replica) applies them.
///
/// Each delta is the difference between the last tick that the receiver has acknowledged and a snapshot. It also
/// suits a receiver that has applied any of the deltas in between, so they may be lost, repeated or reordered.
/// Until the first receipt they are deltas from nothing, which is all that a late joiner needs.
///
/// ```
/// use dacapo::data::{DeltaSender, Replica};
/// use dacapo::prelude::*;
///
/// let registry = Registry::new();
/// let (mut server, mut sender) = (World::new(), DeltaSender::new(&registry));
/// let (mut client, mut replica) = (World::new(), Replica::new());
/// let ship = server.spawn(Name::new("ship"));
///
/// let now = server.snapshot()?;
/// let bytes = sender.delta(&server, &now)?;
/// replica.apply(&registry, &mut client, &bytes)?;
/// sender.acknowledge(replica.receipt());
/// assert_eq!(client.named("ship"), replica.local(ship));
/// # Ok::<(), dacapo::Error>(())
/// ```
pub struct DeltaSender {
    types: Vec<Entry>,
    /// If every type is sent: the registry, to refuse a world that holds others.
    everything: Option<Registry>,
    origin: u64,
    /// The last delta's number.
    number: u64,
    stream: Stream,
}

/// What the sender knows of its receiver. It is reset when the sender goes back to a delta from nothing.
#[derive(Default)]
struct Stream {
    /// What the last delta showed, and how many entities that was.
    last: Option<Visible>,
    shown: usize,
    /// The number and the tick of the last delta that was acknowledged.
    base: (u64, u64),
    /// The ticks of the deltas after that.
    unacknowledged: VecDeque<u64>,
    /// What has changed since the base, sorted, each with the last delta in which it did.
    pending: Vec<(Change, u64)>,
    referrers: Referrers,
}

impl DeltaSender {
    /// A sender of every component and resource that is state. Events and [`Time`](crate::Time) are never sent.
    pub fn new(registry: &Registry) -> Self {
        Self { everything: Some(registry.clone()), ..Self::of(sendable(registry).cloned().collect()) }
    }

    /// A sender of only the components and resources that are registered under these names.
    ///
    /// # Errors
    /// If no component or resource that is state has one of the names.
    pub fn only(registry: &Registry, names: &[&str]) -> Result<Self, DataError> {
        let known: Vec<_> = sendable(registry).map(|entry| &*entry.name).collect();
        if let Some(name) = names.iter().find(|name| !known.contains(name)) {
            let message = format!("no component or resource that is state is registered as {}", quote(name));
            return Err(DataError::new(DataErrorKind::UnknownType, message).suggest(name, &known));
        }
        Ok(Self::of(sendable(registry).filter(|entry| names.contains(&&*entry.name)).cloned().collect()))
    }

    fn of(types: Vec<Entry>) -> Self {
        // Half of the range is left for the deltas' numbers, so that no receipt is zero.
        let origin = RandomState::new().hash_one(()) >> 1;
        Self { types, everything: None, origin, number: 0, stream: Stream::default() }
    }

    /// The next delta, which shows every entity as it is in `now`, a snapshot of `world`.
    ///
    /// One snapshot can serve every sender, and a [`History`](crate::History)'s will do. The world may have been
    /// rewound, loaded or replaced since the last delta.
    ///
    /// # Errors
    /// If the snapshot is of another world, if a value cannot be written, or if a sender of everything finds
    /// state that is not registered. The next delta makes up for the one that failed.
    pub fn delta(&mut self, world: &World, now: &Snapshot) -> Result<Vec<u8>, DataError> {
        self.next(world, Visible::all(now))
    }

    /// Like [`delta`](Self::delta), but it shows only these entities. Any that the snapshot lacks are passed over.
    ///
    /// One that was not shown last time arrives whole, and one that no longer is gets despawned. A relation to an
    /// entity that is not shown is left out, and any other reference to one arrives as a handle that names nothing.
    pub fn delta_of(
        &mut self,
        world: &World,
        now: &Snapshot,
        entities: impl IntoIterator<Item = Entity>,
    ) -> Result<Vec<u8>, DataError> {
        self.next(world, Visible::only(now, entities.into_iter()))
    }

    /// Takes a [`Replica::receipt`](super::Replica::receipt), so that later deltas leave out what has arrived.
    ///
    /// A number that is out of date, or that this sender never gave out, is ignored. A receiver that claims a
    /// delta which it did not get harms only itself.
    pub fn acknowledge(&mut self, receipt: u64) {
        let (number, stream) = (receipt.wrapping_sub(self.origin), &mut self.stream);
        let age = self.number.checked_sub(number).and_then(|age| usize::try_from(age).ok());
        if let Some(at) = age.and_then(|age| stream.unacknowledged.len().checked_sub(1)?.checked_sub(age)) {
            stream.base = (number, stream.unacknowledged[at]);
            stream.unacknowledged.drain(..=at);
            stream.pending.retain(|&(_, changed)| changed > number);
        }
    }

    fn next(&mut self, world: &World, now: Visible) -> Result<Vec<u8>> {
        now.snapshot.check_world(world)?;
        self.everything.as_ref().map_or(Ok(()), |registry| registry.check(world))?;
        if self.stream.last.as_ref().is_some_and(|last| last.snapshot.check_world(world).is_err()) {
            self.stream = Stream::default();
        }
        self.number += 1;
        self.stream.advance(world, &self.types, &now, self.number);
        let left = self.stream.pending.partition_point(|(change, _)| matches!(change, Change::Left(_)));
        if left > self.stream.shown + SPARE_DEPARTURES {
            self.stream = Stream::default();
            self.stream.advance(world, &self.types, &now, self.number);
        }

        let (base, base_tick) = self.stream.base;
        let header =
            DeltaHeader { origin: self.origin, number: self.number, base, base_tick, tick: now.snapshot.tick() };
        let Stream { pending, referrers, .. } = &mut self.stream;
        gather(header, world, &now, &self.types, pending.iter().map(|&(change, _)| change), referrers)?.write()
    }
}

fn sendable(registry: &Registry) -> impl Iterator<Item = &Entry> {
    let entries = registry.entries(Role::Component).chain(registry.entries(Role::Resource));
    entries.filter(|entry| entry.info.is_state() && registry.entry(entry.role, &entry.name).is_ok())
}

impl Stream {
    /// Adds what has changed since the last delta to what is pending.
    fn advance(&mut self, world: &World, types: &[Entry], now: &Visible, number: u64) {
        let (found, mut turnover) = (changes(world, types, self.last.as_ref(), now), false);
        for &change in &found {
            let (Change::Left(entity) | Change::Entered(entity)) = change else { continue };
            turnover = true;
            self.pending.extend(self.referrers.of(entity).map(|value| (value, number)));
            if change == Change::Left(entity) {
                (0..types.len()).for_each(|type_at| self.referrers.set(Change::Component(type_at, entity), Vec::new()));
                self.shown -= 1;
            } else {
                self.shown += 1;
            }
        }
        self.pending.extend(found.into_iter().map(|change| (change, number)));
        self.pending.sort_by_key(|&(change, number)| (change, !number));
        self.pending.dedup_by_key(|&mut (change, _)| change);
        if turnover {
            self.pending.retain(|&(change, _)| match change {
                Change::Left(entity) => !now.shows(entity),
                Change::Entered(entity) | Change::Component(_, entity) | Change::Order(_, entity) => now.shows(entity),
                Change::Resource(_) => true,
            });
        }
        self.last = Some(now.clone());
        if self.unacknowledged.len() == RECEIPT_WINDOW {
            self.unacknowledged.pop_front();
        }
        self.unacknowledged.push_back(now.snapshot.tick());
    }
}

impl fmt::Debug for DeltaSender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Stream { shown, unacknowledged, .. } = &self.stream;
        let mut fields = f.debug_struct("DeltaSender");
        fields.field("entities", shown).field("unacknowledged", &unacknowledged.len()).finish_non_exhaustive()
    }
}
