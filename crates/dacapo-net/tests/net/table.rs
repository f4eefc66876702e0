//! Peers on one link, which take turns a frame at a time.

use dacapo::prelude::*;
use dacapo_net::{Confirmed, Error, Notice, Predicted, Session, Setup, Status};

use crate::game::{self, DELTA, Move, Shot};
use crate::link::{Link, Quality};

/// What a peer starts from.
pub struct Plan {
    pub setup: Setup<usize>,
    pub world: World,
    pub schedule: Schedule,
    pub registry: Registry,
}

impl Plan {
    /// A player's address is its number. An address past the players is a spectator's, of player 0.
    pub fn new(address: usize, players: usize) -> Self {
        let setup = match address < players {
            true => Setup::player(address, (0..players).filter(|&other| other != address)),
            false => Setup::spectator(0, players),
        };
        Self { setup, world: game::world(players), schedule: game::schedule(), registry: game::registry() }
    }

    /// Without threads, which is quicker for so small a game.
    pub fn serial(self) -> Self {
        Self { schedule: self.schedule.with_threading(dacapo::Threading::Never), ..self }
    }

    pub fn setup(self, change: impl FnOnce(Setup<usize>) -> Setup<usize>) -> Self {
        Self { setup: change(self.setup), ..self }
    }
}

pub struct Seat {
    pub world: World,
    pub session: Session<Move>,
    pub outcome: Result<Status, Error>,
    /// How fast its clock runs. At 0 it is not called at all, like a program that has hung.
    pub speed: f32,
    /// It is called once in this many frames of the table, like a program with a low frame rate.
    pub period: u32,
    frames: u32,
    pub pool: Option<rayon::ThreadPool>,
    pub notices: Vec<Notice>,
    /// Of each confirmed tick, from 1 on.
    pub checksums: Vec<u64>,
    pub confirmed: (Confirmed<Shot>, Vec<Shot>),
    pub predicted: (Predicted<Shot>, Vec<Shot>),
    pub address: usize,
    inputs: u64,
}

impl Seat {
    pub fn new(link: &Link, address: usize, plan: Plan) -> Self {
        let Plan { setup, mut world, schedule, registry } = plan;
        let session = Session::start(setup, link.socket(address), &mut world, schedule, registry).unwrap();
        Self {
            world,
            session,
            outcome: Ok(Status::Connecting),
            speed: 1.0,
            period: 1,
            frames: 0,
            pool: None,
            notices: Vec::new(),
            checksums: Vec::new(),
            confirmed: Default::default(),
            predicted: Default::default(),
            address,
            inputs: 0,
        }
    }

    fn is_busy(&self) -> bool {
        self.speed > 0.0 && self.outcome.as_ref().is_ok_and(|&status| status != Status::Finished)
    }

    fn frame(&mut self) {
        self.frames += 1;
        if !self.frames.is_multiple_of(self.period) {
            return;
        }
        let mut advance = || {
            self.session.advance(&mut self.world, DELTA * self.speed * self.period as f32, |_| {
                self.inputs += 1;
                game::script(self.address, self.inputs - 1)
            })
        };
        self.outcome = match &self.pool {
            Some(pool) => pool.install(advance),
            None => advance(),
        };
        self.notices.extend(self.session.notices());
        let new = self.checksums.len() as u64 + 1..=self.session.confirmed_tick();
        self.checksums.extend(new.filter_map(|tick| self.session.checksum(tick)));
        self.confirmed.1.extend(self.confirmed.0.read(&self.world));
        self.predicted.1.extend(self.predicted.0.read(&self.world));
    }

    #[track_caller]
    pub fn error(&self) -> String {
        self.outcome.as_ref().expect_err("the session should have failed").to_string()
    }

    #[track_caller]
    pub fn assert_finished_with(&self, checksums: &[u64]) {
        assert!(matches!(self.outcome, Ok(Status::Finished)), "peer {}: {:?}", self.address, self.outcome);
        assert_eq!((self.world.tick(), self.checksums.len()), (checksums.len() as u64, checksums.len()));
        let wrong = self.checksums.iter().zip(checksums).position(|(ours, right)| ours != right);
        assert_eq!(wrong, None, "peer {} differs from the offline run", self.address);
    }
}

pub struct Table {
    pub link: Link,
    pub seats: Vec<Seat>,
}

impl Table {
    pub fn new(seed: u64, quality: Quality, peers: usize, mut plan: impl FnMut(usize) -> Plan) -> Self {
        let link = Link::new(seed, quality);
        Self { seats: (0..peers).map(|address| Seat::new(&link, address, plan(address))).collect(), link }
    }

    /// Lets this much time pass, or less if every session ends. Returns how much did.
    pub fn run(&mut self, seconds: f32) -> f32 {
        let mut frames = 0.0;
        while frames < (seconds / DELTA).round() && self.seats.iter().any(Seat::is_busy) {
            self.link.wires().now += f64::from(DELTA);
            self.seats.iter_mut().filter(|seat| seat.is_busy()).for_each(Seat::frame);
            frames += 1.0;
        }
        frames * DELTA
    }
}
