//! All of a relay but its I/O: it takes messages and the time, and says what to send.

use std::collections::{BTreeMap, HashMap};

use subtle::ConstantTimeEq;

use crate::outbox::{Id, Outbox, Output, Refusal, over_limit};
use crate::protocol::{self, Hello, MESSAGE_COST, NAME_BYTES, Role, TO_RELAY_BYTES, ToRelay, VERSION};
use crate::room::{Arrival, Room};
use crate::{Reason, RelayConfig};

/// How many bytes a client may be ahead of its rate.
const BURST: f64 = (1 << 20) as f64;
/// The most seconds between two looks at a room, or at the connections that are in none.
pub(crate) const CHORES: f64 = 0.05;

/// A relay's rooms and connections. Times are seconds on any clock that never goes back.
pub struct Hub {
    config: RelayConfig,
    rooms: BTreeMap<String, Room>,
    connections: HashMap<Id, Connection>,
    /// When each connection that is in no room yet was made.
    strangers: BTreeMap<Id, f64>,
    next_id: Id,
    out: Outbox,
}

struct Connection {
    room: Option<String>,
    datagrams: bool,
    /// Whether it comes from the relay's own process.
    is_host: bool,
    random: [u128; 2],
    /// The bytes that it may still send, and when that was reckoned.
    allowance: (f64, f64),
}

impl Hub {
    pub fn new(config: RelayConfig) -> Self {
        let (rooms, connections, strangers, out) = Default::default();
        Self { config, rooms, connections, strangers, next_id: 0, out }
    }

    /// Adds a connection, which can or cannot carry datagrams. Its secrets are made of `random`.
    pub fn connect(&mut self, datagrams: bool, random: [u128; 2], now: f64) -> Id {
        self.next_id += 1;
        let connection = Connection { room: None, datagrams, is_host: false, random, allowance: (BURST, now) };
        self.connections.insert(self.next_id, connection);
        self.strangers.insert(self.next_id, now);
        self.next_id
    }

    /// Notes that a connection comes from the relay's own process.
    pub fn mark_host(&mut self, id: Id) {
        self.connections.entry(id).and_modify(|connection| connection.is_host = true);
    }

    /// Notes that a connection has ended. One that is already gone is ignored.
    pub fn disconnect(&mut self, id: Id, now: f64) {
        self.strangers.remove(&id);
        if let Some(room) = self.connections.remove(&id).and_then(|it| self.rooms.get_mut(&it.room?)) {
            room.remove(id, now);
        }
    }

    pub fn receive(&mut self, id: Id, bytes: &[u8], now: f64) {
        if let Err(refusal) = self.handle(id, bytes, now) {
            self.out.close(id, refusal);
        }
        self.forget_closed(now);
    }

    fn handle(&mut self, id: Id, bytes: &[u8], now: f64) -> Result<(), Refusal> {
        let Some(connection) = self.connections.get_mut(&id) else { return Ok(()) };
        if bytes.len() > TO_RELAY_BYTES {
            return Err(over_limit(format!("a message has {} bytes, and the most is {TO_RELAY_BYTES}", bytes.len())));
        }
        if let Some(version) = protocol::hello_version(bytes).filter(|&version| version != VERSION) {
            let detail = format!("the relay speaks version {VERSION} of the protocol, and the client {version}");
            return Err((Reason::Mismatch, detail));
        }
        let message = protocol::decode(bytes).ok_or_else(|| over_limit("a message cannot be decoded"))?;
        let room = connection.room.as_ref().and_then(|name| self.rooms.get_mut(name));
        if !room.as_ref().is_some_and(|room| room.asked_for(id, &message)) {
            let (rate, (left, since)) = (self.config.rate, connection.allowance);
            let left = (left + (now - since) * f64::from(rate)).min(BURST) - (bytes.len() + MESSAGE_COST) as f64;
            connection.allowance = (left, now);
            if left < 0.0 {
                return Err(over_limit(format!("the client sends more than {rate} bytes a second")));
            }
        }
        match (room, message) {
            (Some(room), message) => room.receive(id, message, now, &self.config, &mut self.out),
            (None, ToRelay::Hello(_, hello)) => self.admit(id, *hello, now),
            // These may overtake the `Hello`.
            (None, ToRelay::Ping(_) | ToRelay::Inputs { .. }) => Ok(()),
            (None, _) => Err(over_limit("the first message is not a hello")),
        }
    }

    fn admit(&mut self, id: Id, hello: Hello, now: f64) -> Result<(), Refusal> {
        let name = hello.room.clone();
        if !(1..=NAME_BYTES).contains(&name.len()) || hello.password.len() > NAME_BYTES {
            return Err(over_limit(format!("a room's name has 1 to {NAME_BYTES} bytes, and a password at most that")));
        }
        self.check_password(&hello)?;
        let votes = match hello.role {
            Role::Keeper(_) => true,
            Role::Player => self.config.keeper_key.is_none(),
            Role::Spectator => false,
        };
        let Connection { datagrams, is_host, random: [secret, instance], .. } = self.connections[&id];
        if !self.rooms.contains_key(&name) {
            let terms = hello.opens.filter(|_| votes && (is_host || self.config.hosted_room.as_ref() != Some(&name)));
            let terms = terms.ok_or_else(|| (Reason::NoRoom, format!("the room {name:?} is not open")))?;
            terms.check().map_err(over_limit)?;
            if hello.state.0 >= 1 << 48 {
                return Err(over_limit("a room's first tick must be under 2^48"));
            }
            self.make_space()?;
            tracing::info!(room = ?name, tick = hello.state.0, seats = terms.seats, "room opened");
            self.rooms.insert(name.clone(), Room::new(&hello, terms, instance as u64, now));
        }
        let room = self.rooms.get_mut(&name).expect("it is there, or was just opened");
        room.admit(id, hello, Arrival { datagrams, votes, secret }, now, &self.config, &mut self.out)?;
        self.strangers.remove(&id);
        self.connections.entry(id).and_modify(|connection| connection.room = Some(name));
        Ok(())
    }

    fn check_password(&self, hello: &Hello) -> Result<(), Refusal> {
        let equal = |one: &str, other: &str| bool::from(one.as_bytes().ct_eq(other.as_bytes()));
        let refuse = |detail: &str| Err((Reason::Password, detail.to_owned()));
        match (&hello.role, &self.config.keeper_key, &self.config.gate, self.rooms.get(&hello.room)) {
            (Role::Keeper(key), Some(right), ..) if equal(key, right) => Ok(()),
            (Role::Keeper(_), Some(_), ..) => refuse("the keeper's key is wrong"),
            (Role::Keeper(_), None, ..) => refuse("this relay has no keeper's key, so it takes no keeper"),
            (_, _, Some(admits), _) if admits(&hello.room, &hello.password) => Ok(()),
            (_, _, None, room) if room.is_none_or(|room| equal(&room.password, &hello.password)) => Ok(()),
            _ if hello.password.is_empty() => refuse("the room needs a password"),
            _ => refuse("the password is wrong"),
        }
    }

    /// At the limit of rooms, closes the one that has been empty for longest.
    fn make_space(&mut self) -> Result<(), Refusal> {
        if self.rooms.len() >= self.config.rooms {
            let empty = self.rooms.iter().filter_map(|(name, room)| Some((room.empty_since()?, name)));
            let oldest = empty.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name.clone());
            let full = || (Reason::Full, format!("the relay is at its limit of {} rooms", self.config.rooms));
            let name = oldest.ok_or_else(full)?;
            tracing::info!(room = ?name, "empty room closed for a new one");
            self.rooms.remove(&name);
        }
        Ok(())
    }

    /// Does all that is due, and returns when to call it again.
    pub fn update(&mut self, now: f64) -> f64 {
        let Self { config, rooms, out, strangers, .. } = self;
        for (&id, _) in strangers.iter().take_while(|(_, since)| now - **since > config.timeout) {
            out.close(id, (Reason::Silent, "the client never said hello".to_owned()));
        }
        let mut next = now + CHORES;
        rooms.retain(|name, room| {
            let open = now < room.due || room.update(now, config, out);
            next = next.min(room.due);
            if !open {
                tracing::info!(room = ?name, "room closed");
            }
            open
        });
        self.forget_closed(now);
        next
    }

    /// Sends everyone away, and closes every room.
    pub fn shut_down(&mut self) {
        for (id, _) in self.connections.drain() {
            self.out.close(id, (Reason::Shutdown, "the relay is shutting down".to_owned()));
        }
        self.rooms.clear();
        self.strangers.clear();
    }

    fn forget_closed(&mut self, now: f64) {
        while let Some(id) = self.out.closed.pop() {
            self.disconnect(id, now);
        }
    }

    /// What the transport is to do, in order.
    pub fn outputs(&mut self) -> impl Iterator<Item = (Id, Output)> {
        self.out.outputs.drain(..)
    }

    pub fn rooms(&self) -> usize {
        self.rooms.len()
    }

    pub fn clients(&self) -> usize {
        self.connections.len()
    }
}
