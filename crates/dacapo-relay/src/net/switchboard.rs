//! Joins the hub to the connections' tasks: a clock, a queue to each, and the limits on connections.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use ring::rand::{SystemRandom, generate};
use subtle::ConstantTimeEq;
use tokio::sync::{Notify, mpsc};

use super::Outcome;
use super::stream::first;
use crate::RelayConfig;
use crate::hub::Hub;
use crate::outbox::{Id, Output};
use crate::protocol::MESSAGE_COST;

/// A client is dropped once this many bytes wait for it.
const BACKLOG: usize = 4 << 20;
/// How long a closing connection may take to deliver what is left.
pub(super) const FAREWELL: Duration = Duration::from_secs(2);
/// The most seconds that the hub's clock moves at once. So a relay that was stopped drops nobody for silence.
const LEAP: f64 = 0.5;

pub(super) struct Switchboard(Mutex<State>);

pub(super) struct State {
    pub hub: Hub,
    /// The hub's time, and when that was.
    clock: (f64, Instant),
    lines: HashMap<Id, (mpsc::UnboundedSender<Output>, Arc<Backlog>)>,
    /// Sockets, from their first packet to their last.
    pub sockets: usize,
    by_address: HashMap<IpAddr, usize>,
    limits: (usize, usize),
    closing: bool,
    /// The secret server name that the relay's own links ask for.
    pub own_name: String,
}

#[derive(Default)]
struct Backlog {
    bytes: AtomicUsize,
    /// Signalled when the hub is done with the connection.
    closed: Notify,
}

/// A socket's place within the limits on connections.
pub(super) struct Permit(Arc<Switchboard>, IpAddr);

/// A connection's place in the hub.
pub(super) struct Line {
    board: Arc<Switchboard>,
    id: Id,
    backlog: Arc<Backlog>,
}

/// What the hub has for one connection.
pub(super) struct Queue(mpsc::UnboundedReceiver<Output>, Arc<Backlog>);

impl Switchboard {
    pub fn new(config: RelayConfig) -> Outcome<Arc<Self>> {
        let (limits, lines, by_address) = ((config.connections, config.per_address), HashMap::new(), HashMap::new());
        let (hub, clock) = (Hub::new(config), (0.0, Instant::now()));
        let own_name = format!("{:x}.invalid", random()?);
        Ok(Arc::new(Self(Mutex::new(State {
            hub,
            clock,
            lines,
            sockets: 0,
            by_address,
            limits,
            closing: false,
            own_name,
        }))))
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Calls the hub with the time, and passes on what it sends.
    fn with_hub<T>(&self, call: impl FnOnce(&mut Hub, f64) -> T) -> T {
        let State { hub, clock, lines, .. } = &mut *self.lock();
        let now = Instant::now();
        *clock = (clock.0 + (now - clock.1).as_secs_f64().min(LEAP), now);
        let value = call(hub, clock.0);
        let mut slow = Vec::new();
        for (id, output) in hub.outputs() {
            let Some((queue, backlog)) = lines.get(&id) else { continue };
            let is_slow = backlog.bytes.fetch_add(cost(&output), Relaxed) > BACKLOG;
            slow.extend(is_slow.then_some(id));
            if is_slow || matches!(output, Output::Close) || queue.send(output).is_err() {
                backlog.closed.notify_one();
                lines.remove(&id);
            }
        }
        for id in slow {
            tracing::info!(connection = id, "client dropped: over {BACKLOG} bytes are waiting for it");
            hub.disconnect(id, clock.0);
        }
        value
    }

    /// Closes the rooms' ticks as they fall due, for ever.
    pub async fn keep_time(&self) {
        loop {
            let wait = self.with_hub(|hub, now| hub.update(now) - now);
            tokio::time::sleep(Duration::from_secs_f64(wait.max(1e-4))).await;
        }
    }

    pub fn shut_down(&self) {
        self.lock().closing = true;
        self.with_hub(|hub, _| hub.shut_down());
    }

    pub fn permit(self: &Arc<Self>, address: SocketAddr) -> Option<Permit> {
        // One household or one machine has a whole /64.
        let source = match address.ip().to_canonical() {
            IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
            ip => ip,
        };
        let state = &mut *self.lock();
        if state.sockets >= state.limits.0 || state.by_address.get(&source).unwrap_or(&0) >= &state.limits.1 {
            tracing::debug!(%address, "connection refused: at the limit");
            return None;
        }
        state.sockets += 1;
        *state.by_address.entry(source).or_default() += 1;
        Some(Permit(self.clone(), source))
    }
}

fn random() -> Outcome<u128> {
    let bytes = generate(&SystemRandom::new()).map_err(|_| "the system gives no random numbers")?;
    Ok(u128::from_le_bytes(bytes.expose()))
}

fn cost(output: &Output) -> usize {
    match output {
        Output::Send(bytes) | Output::Datagram(bytes) => bytes.len() + 2 * MESSAGE_COST,
        Output::Close => 0,
    }
}

impl Permit {
    /// Enters a connection whose handshake is done.
    pub fn connect(&self, address: SocketAddr, datagrams: bool) -> Outcome<(Line, Queue)> {
        let random = [random()?, random()?];
        let ((sender, receiver), backlog) = (mpsc::unbounded_channel(), Arc::<Backlog>::default());
        if self.0.lock().closing {
            return Err("the relay is shutting down".into());
        }
        let id = self.0.with_hub(|hub, now| hub.connect(datagrams, random, now));
        self.0.lock().lines.insert(id, (sender, backlog.clone()));
        tracing::debug!(connection = id, %address, transport = if datagrams { "QUIC" } else { "WebSocket" }, "connected");
        Ok((Line { board: self.0.clone(), id, backlog: backlog.clone() }, Queue(receiver, backlog)))
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let state = &mut *self.0.lock();
        state.sockets -= 1;
        if *state.by_address.entry(self.1).and_modify(|count| *count -= 1).or_default() == 0 {
            state.by_address.remove(&self.1);
        }
    }
}

impl Line {
    /// Takes the server name that the client asked for in its handshake.
    pub fn asked_for(&self, name: &str) {
        let state = &mut *self.board.lock();
        if name.as_bytes().ct_eq(state.own_name.as_bytes()).into() {
            state.hub.mark_host(self.id);
        }
    }

    pub fn deliver(&self, message: &[u8]) {
        self.board.with_hub(|hub, now| hub.receive(self.id, message, now));
    }

    /// Runs a connection's work, but for at most `FAREWELL` once the hub is done with it.
    pub async fn serve(&self, work: impl Future<Output = Outcome>) -> Outcome {
        let deadline = async {
            self.backlog.closed.notified().await;
            tokio::time::sleep(FAREWELL).await;
            Err("the client did not take its last messages".into())
        };
        first(work, deadline).await
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.board.lock().lines.remove(&self.id);
        self.board.with_hub(|hub, now| hub.disconnect(self.id, now));
    }
}

impl Queue {
    /// The next message to send, or `None` when it is time to close.
    pub async fn next(&mut self) -> Option<Output> {
        self.0.recv().await.inspect(|output| _ = self.1.bytes.fetch_sub(cost(output), Relaxed))
    }
}
