//! A room in memory, in which the messages of one player are changed as a script says.
//!
//! Random bytes would seldom get past a hello. So a real client talks, and the script steers the damage: for each
//! message it says to pass it, drop it, change a byte, replace it, or put another before it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use dacapo::prelude::*;
use dacapo::{PlayerCommands, Roster};
use dacapo_online::{Client, Error, Link, Notice, RelayConfig, Setup, SimulatedLink, Simulation, Status};
use serde::{Deserialize, Serialize};

const DELTA: f32 = 0.1;

/// Which messages are changed.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    ToRelay,
    ToClient,
}

#[derive(Clone, Serialize, Deserialize)]
enum Order {
    Say(String),
    Group(Vec<Order>),
}

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Sum(u64);

fn add(input: Input<i8>, roster: Roster, orders: PlayerCommands<Order>, mut sum: ResMut<Sum>) {
    let counts = [roster.joined().len(), roster.left().len(), orders.iter().len()].map(|count| count as u64);
    let sticks = (0..4).filter_map(|seat| input.get(seat)).map(|&stick| stick as u64);
    sum.0 = sticks.chain(counts).fold(sum.0, |sum, number| sum.wrapping_mul(31).wrapping_add(number));
}

/// What is left of the script.
#[derive(Clone)]
struct Script(Arc<Mutex<VecDeque<u8>>>);

impl Script {
    fn byte(&self) -> u8 {
        self.0.lock().unwrap().pop_front().unwrap_or(0)
    }

    /// The messages that take the place of one.
    fn change(&self, mut message: Vec<u8>) -> Vec<Vec<u8>> {
        let made_up = || (0..self.byte()).map(|_| self.byte()).collect();
        match self.byte() {
            0..192 => vec![message],
            192..200 => vec![],
            200..208 => vec![message.clone(), message],
            208..232 => {
                let at = usize::from(self.byte()) % message.len();
                message[at] = self.byte();
                vec![message]
            }
            232..244 => {
                message.truncate(self.byte().into());
                message.extend::<Vec<u8>>(made_up());
                vec![message]
            }
            _ => vec![made_up(), message],
        }
    }
}

struct Damaging {
    link: SimulatedLink,
    script: Script,
    direction: Direction,
    arrived: VecDeque<Vec<u8>>,
}

impl Link for Damaging {
    fn open(&mut self) {
        self.arrived.clear();
        self.link.open();
    }

    fn send(&mut self, message: &[u8]) {
        match self.direction {
            Direction::ToRelay => self.script.change(message.to_vec()).iter().for_each(|it| self.link.send(it)),
            Direction::ToClient => self.link.send(message),
        }
    }

    fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        while self.arrived.is_empty()
            && let Some(message) = self.link.receive()?
        {
            match self.direction {
                Direction::ToRelay => self.arrived.push_back(message),
                Direction::ToClient => self.arrived.extend(self.script.change(message)),
            }
        }
        Ok(self.arrived.pop_front())
    }
}

fn player(room: &str, link: impl Link, sum: u64) -> (World, Client<i8, Order>) {
    let (mut world, mut registry) = (World::new(), Registry::new());
    world.insert_resource(Sum(sum));
    registry.resource::<Sum>("sum");
    let setup = Setup::player(room).with_delta(DELTA).with_seats(4).with_max_prediction(2).with_replay();
    let client = Client::join(setup, link, &mut world, Schedule::new().with(add), registry).unwrap();
    (world, client)
}

/// Nothing may panic, and a sound player who opened the room must play on undisturbed.
pub fn play(script: &[u8], direction: Direction) {
    let script = Script(Arc::new(Mutex::new(script.iter().copied().collect())));
    let relay = Simulation::new(RelayConfig::new().with_record_limit(4000), 0);
    let (mut world, mut sound) = player("room", relay.link(0.01, 0.0, 0.0), 0);
    // The other shares that room, or opens one of its own and so sets the terms and gives the saves.
    let (choice, mut other) = (script.byte(), None);
    for frame in 0..70 {
        relay.advance(DELTA);
        let status = sound.advance(&mut world, DELTA, |world| world.tick() as i8).unwrap();
        assert!(frame < 10 || status == Status::Playing, "{status:?}");
        assert!(sound.notices().all(|notice| matches!(notice, Notice::Joined(_) | Notice::Left(_))));
        if frame == 25 {
            let (link, script, arrived) = (relay.link(0.01, 0.0, 0.0), script.clone(), VecDeque::new());
            let (room, link) =
                (["room", "own"][usize::from(choice % 2)], Damaging { link, script, direction, arrived });
            // With another state than the room had, it needs a save.
            other = Some(player(room, link, (choice / 2 % 2).into()));
        }
        if let Some((world, client)) = &mut other {
            if frame % 8 == 0 {
                _ = client.command(&Order::Group(vec![Order::Say("hello".to_owned())]));
            }
            if let Err(Error::World(error)) = client.advance(world, DELTA, |_| 1) {
                crate::assert_no_panic::<()>(Err(error));
            }
        }
    }
}
