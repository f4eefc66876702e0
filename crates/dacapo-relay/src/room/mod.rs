//! A room: one game's clock, seats and records.

mod door;
mod judge;
mod log;
mod member;
mod saves;
mod seats;

use std::collections::BTreeMap;

pub(crate) use door::Arrival;
use log::Log;
use member::{Member, Stage};
use saves::Saves;
use seats::Seat;

use crate::hub::CHORES;
use crate::outbox::{Id, Outbox, Output, Refusal, over_limit};
use crate::protocol::{Bytes, DATAGRAM_BYTES, Hello, Table, Terms, ToClient, ToRelay, encode};
use crate::{Reason, RelayConfig};

/// How many datagrams carry each record, so that a loss seldom has to wait for the stream to resend it.
const COPIES: usize = 4;
/// Seconds for which records that went out in datagrams stay off the stream. A lost message holds up all behind it, so
/// with one a tick, a record that is too large for a datagram would nearly always be held up on a lossy link.
const STREAM_EVERY: f64 = 0.25;
/// Once a message of records has this many bytes, the rest wait for the next update.
const BATCH_BYTES: usize = 64 << 10;
/// Seconds of records that are kept from before the newest save, so that a short break needs no save.
const KEPT_SECONDS: f64 = 10.0;

pub(crate) struct Room {
    name: String,
    pub password: String,
    parts: BTreeMap<String, String>,
    terms: Terms,
    instance: u64,
    seats: Vec<Seat>,
    /// The one that has been connected for longest comes first.
    members: BTreeMap<Id, Member>,
    log: Log,
    /// The right checksum of each tick in the log that has been judged.
    checksums: BTreeMap<u64, u64>,
    judged: u64,
    saves: Saves,
    /// How far the clock was past the newest record, in ticks, and when.
    clock: (f64, f64),
    running: bool,
    /// When the last member left.
    left_at: f64,
    /// When `update` is next needed.
    pub due: f64,
}

impl Room {
    pub fn new(hello: &Hello, terms: Terms, instance: u64, now: f64) -> Self {
        let (tick, checksum) = hello.state;
        let seated = hello.seated.iter().filter(|&&seat| seat < terms.seats);
        let table = Table(seated.map(|&seat| (seat, Bytes::new())).collect());
        Self {
            name: hello.room.clone(),
            password: hello.password.clone(),
            parts: hello.parts.clone(),
            terms,
            instance,
            seats: (0..terms.seats).map(|seat| Seat::new(table.0.contains_key(&seat))).collect(),
            members: BTreeMap::new(),
            log: Log::new(tick, table),
            checksums: BTreeMap::from([(tick, checksum)]),
            judged: tick,
            saves: Saves::default(),
            clock: (0.0, now),
            running: false,
            left_at: now,
            due: now,
        }
    }

    pub fn empty_since(&self) -> Option<f64> {
        self.members.is_empty().then_some(self.left_at)
    }

    pub fn receive(
        &mut self,
        id: Id,
        message: ToRelay,
        now: f64,
        config: &RelayConfig,
        out: &mut Outbox,
    ) -> Result<(), Refusal> {
        let (tick, past) = (self.log.tick(), self.ticks_past(now));
        let Some(member) = self.members.get_mut(&id) else { return Ok(()) };
        member.heard = now;
        // A message names no seat, so nobody can play for another.
        let seat = member.seat.map(|seat| &mut self.seats[usize::from(seat)]);
        match (message, seat) {
            (ToRelay::Ping(sent), _) => {
                let pong = encode(&ToClient::Pong { sent, position: tick as f64 + past, agreed: member.agreed });
                out.outputs.push((id, if member.datagrams { Output::Datagram(pong) } else { Output::Send(pong) }));
            }
            (ToRelay::Inputs { first, inputs }, Some(seat)) if member.is_live() => {
                seat.add_inputs(first, inputs, tick)?;
            }
            (ToRelay::Inputs { .. }, _) => {}
            (ToRelay::Command { tick: due, bytes }, Some(seat)) => seat.add_command(due, bytes, tick)?,
            (ToRelay::Command { .. }, None) => return Err(over_limit("a client with no seat sent a command")),
            (ToRelay::Checksums(checksums), _) => self.report(id, checksums, now)?,
            (ToRelay::Hello(..), _) => return Err(over_limit("the client said hello twice")),
            (ToRelay::Bye, _) => {
                self.remove_holding(id, now, 0.0);
                out.hang_up(id);
            }
            (message, _) => self.receive_about_saves(id, message, now, config, out)?,
        }
        Ok(())
    }

    fn ticks_past(&self, now: f64) -> f64 {
        let (past, since) = self.clock;
        if self.running { past + (now - since) / f64::from(self.terms.delta) } else { past }
    }

    /// Closes the ticks that are due, and does the chores. Returns whether the room stays open.
    pub fn update(&mut self, now: f64, config: &RelayConfig, out: &mut Outbox) -> bool {
        let (before, past) = (self.log.tick(), self.ticks_past(now));
        for tick in before + 1..=before + past as u64 {
            self.log.push(&seats::next_record(&mut self.seats, tick, &self.terms));
        }
        self.clock = (past.fract(), now);

        let silent = self.members.iter().filter(|(_, member)| now - member.heard > config.timeout);
        for id in silent.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.expel(id, (Reason::Silent, format!("nothing was heard for {} s", config.timeout)), now, out);
        }
        self.seat_queued(now, config, out);
        self.judge(now, out);
        self.tend_saves(now, config, out);
        self.send_records(before, config, out);
        self.trim(now, config, out);

        let plays = |member: &Member| member.is_live() && (member.votes || member.seat.is_some());
        self.running = self.members.values().any(plays) || self.seats.iter().any(Seat::is_busy);
        let to_next_tick = (1.0 - self.clock.0) * f64::from(self.terms.delta);
        self.due = now + if self.running { to_next_tick.min(CHORES) } else { CHORES };

        let has_world = |member: &Member| member.votes && member.sent.is_some();
        if self.saves.newest.is_none() && !self.members.values().any(has_world) {
            for &id in self.members.keys() {
                out.close(id, (Reason::NoRoom, "everyone who had the room's world has left".to_owned()));
            }
            return false;
        }
        self.empty_since().is_none_or(|since| now - since < config.linger)
    }

    /// Every record goes on the stream. Those after tick `before`, and a few more, go in a datagram too.
    fn send_records(&mut self, before: u64, config: &RelayConfig, out: &mut Outbox) {
        let (log, tick) = (&self.log, self.log.tick());
        let mut bytes = 32;
        let fits = |record: &&Bytes| {
            bytes += record.len() + 2;
            bytes <= DATAGRAM_BYTES
        };
        let count = if tick > before { (tick - before) as usize + COPIES - 1 } else { 0 };
        let newest = tick - log.after(log.base).rev().take(count).take_while(fits).count() as u64;
        let datagram = (newest < tick).then(|| batch(log, newest).1);
        let can_wait = self.running && newest <= before && log.bytes < config.log_bytes / 2;
        let every = self.terms.ticks(STREAM_EVERY);
        // Nearly always, all members need the same message.
        let mut shared: Option<(u64, (u64, Bytes))> = None;
        for (&id, member) in &mut self.members {
            let is_covered = can_wait && member.datagrams && member.is_live();
            let Some(sent) = member.sent.as_mut().filter(|sent| **sent < tick) else { continue };
            out.outputs.extend(datagram.clone().filter(|_| member.datagrams).map(|it| (id, Output::Datagram(it))));
            if is_covered && *sent / every == tick / every {
                continue;
            }
            shared.take_if(|(after, _)| after != sent);
            let (_, (last, message)) = shared.get_or_insert_with(|| (*sent, batch(log, *sent)));
            *sent = *last;
            out.outputs.push((id, Output::Send(message.clone())));
        }
    }

    /// Drops the records that nobody needs, and more if the log is over its limit.
    fn trim(&mut self, now: f64, config: &RelayConfig, out: &mut Outbox) {
        let saved = self.saves.newest.as_ref().map_or(u64::MAX, |save| save.tick);
        let sent = self.members.values().filter_map(|member| member.sent).min().unwrap_or(u64::MAX);
        let (needed, recent) = (saved.min(sent), self.log.tick().saturating_sub(self.terms.ticks(KEPT_SECONDS)));
        let tight = |log: &Log| log.bytes > config.log_bytes / 4 && saved != u64::MAX;
        while self.log.base < needed.min(self.log.tick()) && (self.log.base < recent || tight(&self.log))
            || self.log.bytes > config.log_bytes
        {
            self.log.drop_oldest();
        }
        let base = self.log.base;
        while let Some(oldest) = self.checksums.first_entry().filter(|oldest| *oldest.key() < base) {
            oldest.remove();
        }
        self.saves.newest.take_if(|save| save.tick < base);
        if sent < base {
            let behind = self.members.iter().filter(|(_, member)| member.sent.is_some_and(|sent| sent < base));
            for id in behind.map(|(&id, _)| id).collect::<Vec<_>>() {
                self.expel(id, (Reason::Silent, "the client fell behind the room's records".to_owned()), now, out);
            }
        }
    }
}

/// A message of the records after a tick, and the tick of the last one in it.
fn batch(log: &Log, after: u64) -> (u64, Bytes) {
    let mut bytes = 0;
    let fits = |record: &&Bytes| {
        bytes += record.len();
        bytes - record.len() < BATCH_BYTES
    };
    let records: Vec<_> = log.after(after).take_while(fits).cloned().collect();
    (after + records.len() as u64, encode(&ToClient::Records { first: after + 1, records }))
}
