//! An in-memory network with delay, jitter (and so reordering) and loss.

use std::sync::{Arc, Mutex, MutexGuard};

use dacapo_net::{Message, NonBlockingSocket};

#[derive(Clone, Copy, Debug)]
pub struct Quality {
    /// Seconds one way, and how far either side of that a datagram may arrive.
    pub delay: f32,
    pub jitter: f32,
    pub loss: f32,
}

pub const GOOD: Quality = Quality { delay: 0.02, jitter: 0.0, loss: 0.0 };
pub const BAD: Quality = Quality { delay: 0.15, jitter: 0.04, loss: 0.1 };

/// Sees each datagram with its sender and receiver, and returns what travels in its place.
pub type Meddler = Box<dyn FnMut(usize, usize, &Message) -> Vec<Message> + Send>;

pub struct Wires {
    pub now: f64,
    pub quality: Quality,
    pub meddler: Option<Meddler>,
    pub sent: u64,
    pub lost: u64,
    pub reordered: u64,
    /// The bytes in the largest datagram.
    pub largest: u64,
    /// For each sender and receiver: a generator, so that no result depends on the order in which ggrs goes
    /// through its peers, and the latest arrival so far.
    pairs: Vec<(fastrand::Rng, f64)>,
    /// For each receiver: when, from whom and what.
    flying: [Vec<(f64, usize, Message)>; ADDRESSES],
}

const ADDRESSES: usize = 8;

#[derive(Clone)]
pub struct Link(Arc<Mutex<Wires>>);

impl Link {
    pub fn new(seed: u64, quality: Quality) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let pairs = (0..ADDRESSES * ADDRESSES).map(|_| (rng.fork(), 0.0)).collect();
        let flying = Default::default();
        let wires =
            Wires { now: 0.0, quality, meddler: None, sent: 0, lost: 0, reordered: 0, largest: 0, pairs, flying };
        Self(Arc::new(Mutex::new(wires)))
    }

    pub fn wires(&self) -> MutexGuard<'_, Wires> {
        self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// Loses everything to and from one address, until the meddler is taken away.
    pub fn cut_off(&self, address: usize) {
        let pass = move |from, to, it: &Message| Vec::from_iter((from != address && to != address).then(|| it.clone()));
        self.wires().meddler = Some(Box::new(pass));
    }

    pub fn socket(&self, address: usize) -> Socket {
        Socket(self.clone(), address)
    }
}

pub struct Socket(Link, usize);

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, &to: &usize) {
        let (wires, from) = (&mut *self.0.wires(), self.1);
        let messages = wires.meddler.as_mut().map_or_else(|| vec![message.clone()], |it| it(from, to, message));
        let (Quality { delay, jitter, loss }, (rng, latest)) = (wires.quality, &mut wires.pairs[from * ADDRESSES + to]);
        for message in messages {
            wires.sent += 1;
            wires.largest = wires.largest.max(bincode::serialized_size(&message).unwrap());
            if rng.f32() < loss {
                wires.lost += 1;
                continue;
            }
            let arrival = wires.now + f64::from(delay + jitter * (2.0 * rng.f32() - 1.0));
            wires.reordered += u64::from(arrival < *latest);
            *latest = latest.max(arrival);
            wires.flying[to].push((arrival, from, message));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let wires = &mut *self.0.wires();
        let mut arrived: Vec<_> = wires.flying[self.1].extract_if(.., |it| it.0 <= wires.now).collect();
        arrived.sort_by(|a, b| a.0.total_cmp(&b.0));
        arrived.into_iter().map(|(_, from, message)| (from, message)).collect()
    }
}
