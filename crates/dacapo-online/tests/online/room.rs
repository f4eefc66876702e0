//! Clients around a simulated relay.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use dacapo::prelude::*;
use dacapo::{Confirmed, Predicted};
use dacapo_online::{Client, Error, Link, Notice, Reason, RelayConfig, Setup, SimulatedLink, Simulation, Status};

use crate::game::{self, DELTA, Order, Ordered, Stick};

/// Delay, jitter and loss.
pub type Quality = (f64, f64, f64);
pub const GOOD: Quality = (0.02, 0.0, 0.0);
pub const BAD: Quality = (0.15, 0.04, 0.1);

pub struct Player {
    pub world: World,
    pub client: Client<Stick, Order>,
    pub outcome: Result<Status, Error>,
    pub notices: Vec<Notice>,
    /// What it holds down. With `None`, something else now and then.
    pub stick: Option<i8>,
    /// It has a frame every so many ticks. With 0 it is hidden, and has none.
    pub period: u32,
    /// Ticks since its last frame.
    idle: u32,
    pub confirmed: (Confirmed<Ordered>, Vec<Ordered>),
    pub predicted: (Predicted<Ordered>, Vec<Ordered>),
    /// Each checksum that it has confirmed and not yet been asked for, and the tick up to which it has looked.
    pub checksums: (Vec<(u64, u64)>, u64),
}

impl Player {
    pub fn new(setup: Setup, link: impl Link) -> Self {
        Self::of(setup, link, game::world(), game::rules(), game::registry())
    }

    pub fn of(setup: Setup, link: impl Link, mut world: World, rules: Schedule, registry: Registry) -> Self {
        let client = Client::join(setup, link, &mut world, rules, registry).unwrap();
        let (notices, confirmed, predicted, checksums) = Default::default();
        let outcome = Ok(Status::Connecting);
        Self { world, client, outcome, notices, stick: None, period: 1, idle: 0, confirmed, predicted, checksums }
    }

    pub fn frame(&mut self, seconds: f32) {
        if self.outcome.is_err() {
            return;
        }
        let (seat, stick) = (self.client.seat().unwrap_or(0) as u64, self.stick);
        let wander = |tick: u64| fastrand::Rng::with_seed((tick + 7 * seat) / 20 * 256 + seat).i8(-1..=1);
        self.outcome = self.client.advance(&mut self.world, seconds, |it| Stick(stick.unwrap_or(wander(it.tick()))));
        self.notices.extend(self.client.notices());
        self.confirmed.1.extend(self.confirmed.0.read(&self.world).cloned());
        self.predicted.1.extend(self.predicted.0.read(&self.world).cloned());
        let newest = self.client.confirmed_tick();
        let first = std::mem::replace(&mut self.checksums.1, newest).max(newest.saturating_sub(32)) + 1;
        self.checksums.0.extend((first..=newest).filter_map(|tick| Some((tick, self.client.checksum(tick)?))));
    }

    pub fn tick(&mut self) {
        self.idle += 1;
        if self.period > 0 && self.idle >= self.period {
            let ticks = std::mem::take(&mut self.idle);
            self.frame(ticks as f32 * DELTA);
        }
    }

    pub fn is(&self, status: Status) -> bool {
        self.outcome.as_ref().ok() == Some(&status)
    }

    #[track_caller]
    pub fn refusal(&self) -> (Reason, &str) {
        match &self.outcome {
            Err(Error::Refused { reason, detail, .. }) => (*reason, detail),
            other => panic!("not refused: {other:?}"),
        }
    }

    pub fn desyncs(&self) -> Vec<u64> {
        self.notices
            .iter()
            .filter_map(|it| if let Notice::Desync { tick, .. } = it { Some(*tick) } else { None })
            .collect()
    }
}

pub struct Room {
    pub relay: Simulation,
    pub players: Vec<Player>,
    pub links: Vec<SimulatedLink>,
}

pub fn player() -> Setup {
    Setup::player("room")
}

impl Room {
    pub fn new(config: RelayConfig) -> Self {
        Self { relay: Simulation::new(config, 1), players: Vec::new(), links: Vec::new() }
    }

    /// Some players who have joined one after another, and are playing.
    pub fn of(count: usize, quality: Quality, setup: Setup) -> Self {
        let mut room = Self::new(RelayConfig::new());
        (0..count).for_each(|_| _ = room.seat(setup.clone(), quality));
        room
    }

    pub fn link(&mut self, (delay, jitter, loss): Quality) -> SimulatedLink {
        self.links.push(self.relay.link(delay, jitter, loss));
        self.links.last().unwrap().clone()
    }

    /// Adds a client, and runs until it plays or has failed.
    pub fn seat(&mut self, setup: Setup, quality: Quality) -> &mut Player {
        let link = self.link(quality);
        self.add(Player::new(setup, link))
    }

    pub fn add(&mut self, player: Player) -> &mut Player {
        self.players.push(player);
        self.run_until(|it| it.last().is_some_and(|last| last.outcome.is_err() || last.is(Status::Playing)));
        self.players.last_mut().unwrap()
    }

    pub fn step(&mut self) {
        self.relay.advance(DELTA);
        self.players.iter_mut().for_each(Player::tick);
    }

    pub fn run(&mut self, seconds: f32) {
        (0..(seconds / DELTA).round() as u32).for_each(|_| self.step());
    }

    /// Returns the seconds that it took.
    #[track_caller]
    pub fn run_until(&mut self, done: impl Fn(&[Player]) -> bool) -> f32 {
        for step in 0..60 * 60 {
            if done(&self.players) {
                return step as f32 * DELTA;
            }
            self.step();
            // A large save is written on a thread, in real time.
            if step > 60 && self.players.iter().any(|it| it.is(Status::Connecting)) {
                std::thread::sleep(std::time::Duration::from_micros(200));
            }
        }
        panic!("still waiting: {:?}", Vec::from_iter(self.players.iter().map(|it| (&it.outcome, &it.notices))));
    }

    /// Checks that these players are playing, and agree on a tick from here on.
    #[track_caller]
    pub fn assert_in_step(&mut self, which: &[usize]) {
        // One that is far behind may yet skip ticks, by loading a save.
        self.run_until(|it| {
            let newest = which.iter().map(|&at| it[at].world.tick()).max().unwrap();
            which.iter().all(|&at| it[at].is(Status::Playing) && it[at].world.tick() + 50 > newest)
        });
        let tick = (which.iter().map(|&at| self.players[at].world.tick()).max().unwrap() + 30).next_multiple_of(10);
        self.run_until(|it| {
            which.iter().all(|&at| it[at].client.confirmed_tick() >= tick && it[at].is(Status::Playing))
        });
        let checksums: Vec<_> = which.iter().map(|&at| self.players[at].client.checksum(tick).unwrap()).collect();
        assert_eq!(checksums, vec![checksums[0]; which.len()]);
    }
}

/// A link whose messages a test can read and change: `sent` on their way up, and `received` on their way down.
pub struct Tapped<L> {
    pub link: L,
    pub sent: Box<dyn FnMut(&mut Vec<u8>) + Send + Sync>,
    pub received: Box<dyn FnMut(&mut Vec<u8>) + Send + Sync>,
}

impl<L: Link> Tapped<L> {
    pub fn new(link: L) -> Self {
        Self { link, sent: Box::new(|_| {}), received: Box::new(|_| {}) }
    }
}

impl<L: Link> Link for Tapped<L> {
    fn open(&mut self) {
        self.link.open();
    }

    fn send(&mut self, message: &[u8]) {
        let mut message = message.to_vec();
        (self.sent)(&mut message);
        self.link.send(&message);
    }

    fn send_datagram(&mut self, message: &[u8]) {
        assert!(message.len() <= 1000);
        self.link.send_datagram(message);
    }

    fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        let mut message = self.link.receive()?;
        message.iter_mut().for_each(&mut self.received);
        Ok(message)
    }
}

/// The room's records as they pass a link, by tick.
pub type Records = Arc<Mutex<BTreeMap<u64, dacapo_relay::__private::Record>>>;

pub fn overhear(link: SimulatedLink) -> (Tapped<SimulatedLink>, Records) {
    use dacapo_relay::__private::{ToClient, decode};
    let heard = Records::default();
    let shared = heard.clone();
    let received = Box::new(move |message: &mut Vec<u8>| {
        if let Some(ToClient::Records { first, records }) = decode(message) {
            shared.lock().unwrap().extend((first..).zip(records.iter().map(|record| decode(record).unwrap())));
        }
    });
    (Tapped { received, ..Tapped::new(link) }, heard)
}

/// The checksum of each tick from 0 on, by running the records with no client.
pub fn offline(records: &Records) -> Vec<u64> {
    let (mut world, rules, registry, mut sticks) = (game::world(), game::rules(), game::registry(), BTreeMap::new());
    let mut checksums = vec![registry.checksum(&mut world).unwrap()];
    for (&tick, record) in records.lock().unwrap().iter() {
        for &seat in &record.left {
            world.queue_leave(seat.into());
            sticks.remove(&seat);
        }
        for &seat in &record.joined {
            world.queue_join(seat.into());
            sticks.insert(seat, Stick(0));
        }
        sticks.extend(
            record.inputs.iter().map(|(seat, bytes)| (*seat, rmp_serde::from_slice(bytes).unwrap_or_default())),
        );
        sticks.iter().for_each(|(&seat, &stick)| world.queue_input(seat.into(), stick));
        for (seat, _, bytes) in &record.commands {
            world.queue_command((*seat).into(), rmp_serde::from_slice::<Order>(bytes).unwrap());
        }
        rules.run(&mut world, DELTA).unwrap();
        assert_eq!(world.tick(), tick);
        checksums.push(registry.checksum(&mut world).unwrap());
    }
    checksums
}
