//! What a client does with each message from the relay.

use std::sync::atomic::Ordering::Relaxed;

use dacapo::World;

use super::{Driver, Stage, Start};
use crate::connection::{Break, out_of_turn};
use crate::error::printable;
use crate::protocol::{self, AHEAD, Bytes, Role, ToClient, ToRelay, Welcome};
use crate::saves::{self, DesyncSaves};
use crate::{Error, Notice, Result};

/// No room gets this far, so sums of ticks cannot overflow.
const TICKS: u64 = 1 << 60;

impl From<Error> for Break {
    fn from(error: Error) -> Self {
        Self::Final(error)
    }
}

impl Driver {
    pub(super) fn read_messages(&mut self, world: &mut World) -> Result<(), Break> {
        let mut got = None;
        while let Some(message) = self.connection.receive()? {
            match (message, &mut self.stage) {
                (ToClient::Welcome(welcome), Stage::Outside) => self.enter(welcome)?,
                (ToClient::Start { tick, checksum, table, length }, Stage::Waiting) if tick < TICKS => {
                    let start = Start { tick, checksum, table };
                    match length {
                        0 if (tick, checksum) == self.hello.state && tick == self.timeline.confirmed => {
                            self.go_live(world, start, false)?;
                        }
                        0 => return Err(out_of_turn()),
                        _ => self.stage = Stage::Loading { start, length, packed: Vec::new() },
                    }
                }
                (ToClient::SaveChunk(chunk), Stage::Loading { length, packed, .. }) => {
                    packed.extend_from_slice(&chunk);
                    got = Some(packed.len() as u64).filter(|got| got < length);
                    if got.is_none() {
                        self.load(world)?;
                    }
                }
                // A datagram may overtake the welcome.
                (ToClient::Records { .. }, Stage::Outside) => {}
                (ToClient::Records { first, records }, _) if first < TICKS => self.add_records(first, records)?,
                (ToClient::Pong { sent, position, agreed }, stage) => {
                    if matches!(stage, Stage::Live) {
                        self.clock.pong(sent, position);
                        self.agreed = self.agreed.max(agreed);
                    }
                }
                (ToClient::Desync { tick }, Stage::Live) => {
                    (self.stage, self.desync, self.finished) = (Stage::Waiting, Some(tick), false);
                    self.donor.cancel();
                    self.notify(Notice::Desync { tick });
                }
                (ToClient::SaveWanted { request, tick }, Stage::Live) => self.donor.want(request, tick),
                (ToClient::Got { request, bytes }, _) => self.donor.got(request, bytes),
                _ => return Err(out_of_turn()),
            }
        }
        got.into_iter().for_each(|bytes| self.connection.send(&ToRelay::Got(bytes)));
        Ok(())
    }

    fn enter(&mut self, welcome: Welcome) -> Result<(), Break> {
        welcome.terms.check().map_err(|_| out_of_turn())?;
        let earlier = self.welcome.replace(welcome).filter(|earlier| earlier.room == welcome.room);
        self.outgoing.resume(welcome.next_command, earlier.is_some_and(|earlier| earlier.token == welcome.token));
        // What views have read of another room, or of no room, says nothing about this one's ticks.
        if earlier.is_none() {
            self.confirmation.before_load.store(0, Relaxed);
            self.in_this_room = false;
        }
        (self.terms, self.hello.token, self.stage) = (welcome.terms, welcome.token, Stage::Waiting);
        self.timeline.checksum_every = welcome.terms.checksum_every.into();
        self.connection.welcomed();
        Ok(())
    }

    fn add_records(&mut self, first: u64, records: Vec<Bytes>) -> Result<(), Break> {
        let is_live = matches!(self.stage, Stage::Live);
        let wanted =
            if is_live { self.timeline.confirmed + 1 } else { 0 }..=self.settings.last_tick.saturating_add(AHEAD);
        for (tick, bytes) in (first..).zip(records).filter(|(tick, _)| wanted.contains(tick)) {
            if let std::collections::btree_map::Entry::Vacant(place) = self.timeline.records.entry(tick) {
                place.insert(protocol::decode(&bytes).ok_or_else(out_of_turn)?);
            }
        }
        Ok(())
    }

    /// Takes the save that has just become whole, or asks for another.
    fn load(&mut self, world: &mut World) -> Result {
        let Stage::Loading { start, packed, .. } = std::mem::replace(&mut self.stage, Stage::Waiting) else {
            return Ok(());
        };
        let (tick, last_tick) = (start.tick, self.settings.last_tick);
        if tick > last_tick {
            return Err(Error::setup(format_args!("the room is at tick {tick}, past the last tick, {last_tick}")));
        }
        let own = self.desync.map(|_| self.own_save(world, tick)).transpose()?.flatten();
        let right =
            self.desync.map_or(self.timeline.confirmed, |tick| tick.saturating_sub(self.timeline.checksum_every));
        self.timeline.end_replay_at(world, right.max(self.started).min(self.timeline.confirmed));
        self.timeline.settle(world)?;

        let registry = &self.timeline.registry;
        let loaded = saves::unpack(&packed).and_then(|save| {
            registry.load_bytes(world, &save).map_err(|error| error.to_string())?;
            let checksum = registry.checksum(world).map_err(|error| error.to_string())?;
            if (world.tick(), checksum) == (tick, start.checksum) {
                return Ok(save);
            }
            Err(format!("the save of tick {tick} loads with the checksum {checksum:016x}, not {:016x}", start.checksum))
        });
        match loaded {
            Ok(room) => {
                if self.in_this_room {
                    self.confirmation.before_load.fetch_max(self.confirmation.tick.load(Relaxed), Relaxed);
                }
                if self.desync.is_some() {
                    self.desync_saves = own.map(|own| DesyncSaves { tick, own, room });
                }
                self.go_live(world, start, true)
            }
            Err(problem) => {
                self.bad_save = Some(printable(&problem));
                self.connection.send(&ToRelay::BadSave);
                self.timeline.settle(world)
            }
        }
    }

    /// This client's own state at the tick of the room's save, if it has had that tick or can run on to it.
    fn own_save(&mut self, world: &mut World, tick: u64) -> Result<Option<Vec<u8>>> {
        let seat = self.seat();
        self.timeline.confirm(world, tick, seat, &mut self.outgoing)?;
        let snapshot = self.timeline.history.snapshot(tick).ok().filter(|_| tick <= self.timeline.confirmed);
        let fork = snapshot.map(|snapshot| world.fork_at(snapshot)).transpose()?;
        // A state that has gone wrong may be one that cannot be saved.
        Ok(fork.and_then(|fork| self.timeline.registry.save_bytes(&fork).ok()))
    }

    fn go_live(&mut self, world: &mut World, Start { tick, checksum, table }: Start, loaded: bool) -> Result {
        self.timeline.start(world, checksum, table, loaded)?;
        self.connection.send(&ToRelay::Ready);
        self.clock.restart();
        (self.stage, self.agreed, self.least_behind, self.bad_save) = (Stage::Live, tick, u64::MAX, None);
        (self.started, self.in_this_room) = (tick, true);
        // Its world is the game's now, so it can open the room again if the relay is restarted.
        self.hello.opens = (self.hello.role != Role::Spectator).then_some(self.terms);
        if self.desync.take().is_some() {
            self.notify(Notice::Repaired);
        }
        if std::mem::take(&mut self.interrupted) {
            self.notify(Notice::Resumed);
        }
        Ok(())
    }
}
