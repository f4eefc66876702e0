//! A relay and a bad network in memory, for tests.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::hub::Hub;
use crate::outbox::{Id, Output};
use crate::protocol::Bytes;
use crate::{Link, RelayConfig};

/// A relay behind a seeded network with delay, jitter and loss, in simulated time. It opens no socket.
///
/// A lost datagram is gone. A lost reliable message comes a round trip later, and holds up those behind it.
pub struct Simulation(Arc<Mutex<Network>>);

/// A connection to a [`Simulation`]. A clone is the same connection, so a test can keep one to cut it.
#[derive(Clone)]
pub struct SimulatedLink {
    network: Arc<Mutex<Network>>,
    wire: usize,
}

struct Network {
    hub: Hub,
    now: f64,
    due: f64,
    rng: fastrand::Rng,
    wires: Vec<Wire>,
    wire_of: BTreeMap<Id, usize>,
    /// By the bits of the time of arrival, which sort as the times do, and then by the order of sending.
    under_way: BTreeMap<(u64, u64), Packet>,
    sent: u64,
}

#[derive(Default)]
struct Wire {
    delay: f64,
    jitter: f64,
    loss: f64,
    no_datagrams: bool,
    connection: Option<Id>,
    cut: bool,
    /// Whether the connection lost reliable messages to a cut, after which nothing more of it arrives.
    broken: bool,
    /// When the last reliable message arrives, on the way down and on the way up.
    last: [f64; 2],
    inbox: VecDeque<Bytes>,
    closed: bool,
}

struct Packet {
    wire: usize,
    connection: Id,
    up: bool,
    output: Output,
}

fn lock(network: &Mutex<Network>) -> MutexGuard<'_, Network> {
    network.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Simulation {
    /// A relay with no clients. The same seed and the same calls give the same run.
    pub fn new(config: RelayConfig, seed: u64) -> Self {
        let (hub, rng) = (Hub::new(config), fastrand::Rng::with_seed(seed));
        let (wires, wire_of, under_way) = Default::default();
        Self(Arc::new(Mutex::new(Network { hub, now: 0.0, due: 0.0, rng, wires, wire_of, under_way, sent: 0 })))
    }

    /// A link on which a message takes `delay` seconds each way, give or take `jitter`, and is lost with the chance
    /// `loss`.
    ///
    /// # Panics
    /// Unless `0 <= jitter <= delay` and `0 <= loss < 1`.
    pub fn link(&self, delay: f64, jitter: f64, loss: f64) -> SimulatedLink {
        assert!((0.0..=delay).contains(&jitter), "the jitter, {jitter}, must be from 0 to the delay, {delay}");
        assert!((0.0..1.0).contains(&loss), "the loss, {loss}, must be at least 0 and under 1");
        let wires = &mut lock(&self.0).wires;
        wires.push(Wire { delay, jitter, loss, ..Wire::default() });
        SimulatedLink { network: self.0.clone(), wire: wires.len() - 1 }
    }

    /// Lets time pass, in which messages arrive and the relay closes ticks.
    pub fn advance(&self, seconds: f32) {
        let network = &mut *lock(&self.0);
        let end = network.now + if seconds.is_finite() { f64::from(seconds.max(0.0)) } else { 0.0 };
        loop {
            let arrival = network.under_way.first_key_value().map_or(f64::MAX, |((time, _), _)| f64::from_bits(*time));
            network.now = arrival.min(network.due).min(end);
            if arrival <= network.now {
                let (_, packet) = network.under_way.pop_first().expect("its time was just read");
                network.deliver(packet);
            } else if network.due <= network.now {
                network.due = network.hub.update(network.now).max(network.now + 1e-4);
            } else {
                return;
            }
            for (connection, output) in network.hub.outputs().collect::<Vec<_>>() {
                network.post(Packet { wire: network.wire_of[&connection], connection, up: false, output });
            }
        }
    }

    /// How many rooms are open.
    pub fn rooms(&self) -> usize {
        lock(&self.0).hub.rooms()
    }
}

impl Network {
    fn post(&mut self, packet: Packet) {
        let wire = &mut self.wires[packet.wire];
        let mut time = self.now + wire.delay + wire.jitter * (2.0 * self.rng.f64() - 1.0);
        if matches!(packet.output, Output::Datagram(_)) {
            if self.rng.f64() < wire.loss {
                return;
            }
        } else {
            while self.rng.f64() < wire.loss {
                time += 2.25 * wire.delay + 0.025;
            }
            let last = &mut wire.last[usize::from(packet.up)];
            time = time.max(*last);
            *last = time;
        }
        self.sent += 1;
        self.under_way.insert((time.max(self.now).to_bits(), self.sent), packet);
    }

    fn deliver(&mut self, Packet { wire, connection, up, output }: Packet) {
        let wire = &mut self.wires[wire];
        let is_current = wire.connection == Some(connection);
        wire.broken |= wire.cut && is_current;
        if wire.cut || !is_current || wire.broken {
            return;
        }
        match (output, up) {
            (Output::Send(bytes) | Output::Datagram(bytes), true) => self.hub.receive(connection, &bytes, self.now),
            (Output::Send(bytes) | Output::Datagram(bytes), false) => wire.inbox.push_back(bytes),
            (Output::Close, _) => wire.closed = true,
        }
    }
}

impl SimulatedLink {
    /// Carries everything reliably and in order, as a browser's WebSocket does.
    #[must_use]
    pub fn without_datagrams(self) -> Self {
        lock(&self.network).wires[self.wire].no_datagrams = true;
        self
    }

    /// Cuts the link, or mends it. Neither side is told. A connection that lost anything to the cut stays silent.
    pub fn set_cut(&self, cut: bool) {
        lock(&self.network).wires[self.wire].cut = cut;
    }

    fn post(&self, output: fn(Bytes) -> Output, message: &[u8]) {
        let network = &mut *lock(&self.network);
        let Wire { connection: Some(connection), no_datagrams, .. } = network.wires[self.wire] else { return };
        let output = if no_datagrams { Output::Send } else { output }(Bytes::copy_from_slice(message));
        network.post(Packet { wire: self.wire, connection, up: true, output });
    }
}

impl Link for SimulatedLink {
    fn open(&mut self) {
        let network = &mut *lock(&self.network);
        let (wire, random) = (&mut network.wires[self.wire], [network.rng.u128(..), network.rng.u128(..)]);
        let connection = network.hub.connect(!wire.no_datagrams, random, network.now);
        network.wire_of.insert(connection, self.wire);
        // The transport's handshake takes a round trip.
        wire.last = [0.0, network.now + 3.0 * wire.delay];
        (wire.connection, wire.broken, wire.closed) = (Some(connection), false, false);
        wire.inbox.clear();
    }

    fn send(&mut self, message: &[u8]) {
        self.post(Output::Send, message);
    }

    fn send_datagram(&mut self, message: &[u8]) {
        self.post(Output::Datagram, message);
    }

    fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        let wire = &mut lock(&self.network).wires[self.wire];
        match wire.inbox.pop_front() {
            None if wire.closed => Err("the relay closed the connection".to_owned()),
            message => Ok(message.map(Vec::from)),
        }
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulation").field("seconds", &lock(&self.0).now).finish_non_exhaustive()
    }
}

impl fmt::Debug for SimulatedLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SimulatedLink").finish_non_exhaustive()
    }
}
