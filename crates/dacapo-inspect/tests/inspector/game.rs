//! A small game with an inspector, and a client for it.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use dacapo::prelude::*;
use dacapo_inspect::{Inspector, Options};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Speed(pub f32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cargo {
    pub crates: Vec<u8>,
    pub serial: u64,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
pub struct Stunned;

#[derive(Resource, Clone, Serialize, Deserialize)]
pub struct Score(pub u32);

fn movement(mut movers: Query<(&mut Position, &Speed)>) {
    movers.for_each(|(position, speed)| position.x += speed.0);
}

/// Borrows every position mutably in each tick, and changes one only at x = 5.
fn bump(mut positions: Query<&mut Position>) {
    positions.for_each(|position| position.y += if position.x == 5.0 { 1.0 } else { 0.0 });
}

fn steer(mut movers: Query<&mut Position, With<Speed>>, input: Input<f32>) {
    movers.for_each(|position| position.y += input.get(0).copied().unwrap_or(0.0));
}

fn count(mut score: ResMut<Score>) {
    score.0 += 10;
}

pub struct Game {
    pub world: World,
    pub schedule: Schedule,
    pub registry: Registry,
    pub inspector: Inspector,
    /// It is named "ship", and its x is the tick.
    pub ship: Entity,
}

pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).expect("the body is JSON")
    }

    #[track_caller]
    pub fn assert_refused(&self, status: u16, reason: &str) {
        let body = String::from_utf8_lossy(&self.body);
        assert_eq!(self.status, status, "{body}");
        assert!(self.json()["error"].as_str().is_some_and(|error| error.contains(reason)), "{body}");
    }
}

impl Game {
    pub fn new() -> Self {
        Self::with(Options::new())
    }

    pub fn with(options: Options) -> Self {
        let mut registry = Registry::new();
        registry.component::<Position>("position").component::<Speed>("speed").component::<Cargo>("cargo");
        registry.component::<Stunned>("stunned").resource::<Score>("score");
        let mut world = World::new();
        world.insert_resource(Score(0));
        let ship = world.spawn((Name::new("ship"), Position::default(), Speed(1.0)));
        let schedule = Schedule::new().with(movement).with(bump).with(steer).with(count);
        Self { world, schedule, registry, inspector: options.with_title("test").start().unwrap(), ship }
    }

    pub fn serve(&mut self) -> bool {
        self.inspector.serve(&mut self.world, &self.schedule, &self.registry)
    }

    /// Goes round the main loop this many times.
    pub fn play(&mut self, rounds: u32) {
        for _ in 0..rounds {
            if self.serve() {
                self.schedule.run(&mut self.world, 1.0).unwrap();
            }
        }
    }

    pub fn position(&self) -> Position {
        *self.world.get(self.ship).unwrap()
    }

    /// The address and port, and the token.
    pub fn address(&self) -> (String, String) {
        let parts: Vec<_> = self.inspector.url().split('/').collect();
        (parts[2].into(), parts[3].into())
    }

    pub fn connect(&self) -> TcpStream {
        TcpStream::connect(self.address().0).unwrap()
    }

    /// Sends these bytes, and serves until the answer is in. No tick runs, unless it is a step.
    pub fn send(&mut self, request: &[u8]) -> Reply {
        let mut stream = self.connect();
        let bytes = thread::scope(|scope| {
            let client = scope.spawn(move || {
                let mut bytes = Vec::new();
                stream.write_all(request).unwrap();
                stream.read_to_end(&mut bytes).unwrap();
                bytes
            });
            while !client.is_finished() {
                if self.serve() && self.inspector.is_paused() {
                    self.schedule.run(&mut self.world, 1.0).unwrap();
                }
                thread::sleep(Duration::from_micros(200));
            }
            client.join().unwrap()
        });
        let end = bytes.windows(4).position(|window| window == b"\r\n\r\n").expect("an answer");
        let head = String::from_utf8_lossy(&bytes[..end]).into_owned();
        Reply { status: head[9..12].parse().unwrap(), head, body: bytes[end + 4..].to_vec() }
    }

    /// `line` is a method and a route, such as `GET status`.
    pub fn request(&self, line: &str, body: &str) -> String {
        let ((host, token), (method, route)) = (self.address(), line.split_once(' ').unwrap());
        let headers = format!("Host: {host}\r\nConnection: close\r\nContent-Length: {}", body.len());
        format!("{method} /{token}/api/v1/{route} HTTP/1.1\r\n{headers}\r\n\r\n{body}")
    }

    pub fn ask(&mut self, line: &str, body: &str) -> Reply {
        self.send(self.request(line, body).as_bytes())
    }

    #[track_caller]
    pub fn ok(&mut self, line: &str, body: &str) -> Value {
        let reply = self.ask(line, body);
        assert_eq!(reply.status, 200, "{line}: {}", String::from_utf8_lossy(&reply.body));
        reply.json()
    }

    #[track_caller]
    pub fn get(&mut self, route: &str) -> Value {
        self.ok(&format!("GET {route}"), "")
    }
}

/// One field of each object in a list.
pub fn each(list: &Value, key: &str) -> Value {
    list.as_array().expect("a list").iter().map(|item| item[key].clone()).collect()
}
