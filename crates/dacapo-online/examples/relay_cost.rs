//! Measures a relay on loopback: a client's bytes, the time to join, and the relay's processor time. Linux only.
//!
//! `relay_cost ROOMS PLAYERS` plays that many rooms at 60 ticks a second for 10 s. Each player's input is five
//! numbers, as Duel's is, and changes five times a second.

use std::net::{SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use dacapo::prelude::*;
use dacapo_online::{Client, Quic, Relay, RelayConfig, Setup, Status};

type Fallible<T = ()> = Result<T, Box<dyn std::error::Error>>;

const SECONDS: f64 = 10.0;
/// Of IPv4 and UDP.
const HEADERS: u64 = 28;

/// The bytes that one client has sent, and received.
static BYTES: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];

/// Passes one client's packets on to the relay and back, and counts them. Returns where to connect.
fn meter(relay: SocketAddr) -> Fallible<SocketAddr> {
    let socket = UdpSocket::bind("127.0.0.1:0")?;
    let (address, mut client, mut packet) = (socket.local_addr()?, relay, [0; 2000]);
    std::thread::spawn(move || {
        while let Ok((length, from)) = socket.recv_from(&mut packet) {
            client = if from == relay { client } else { from };
            BYTES[usize::from(from == relay)].fetch_add(length as u64 + HEADERS, Relaxed);
            _ = socket.send_to(&packet[..length], if from == relay { client } else { relay });
        }
    });
    Ok(address)
}

/// The seconds for which the relay's thread has run.
fn relay_seconds() -> Fallible<f64> {
    for thread in std::fs::read_dir("/proc/self/task")? {
        let read = |file| std::fs::read_to_string(thread.as_ref().map(|it| it.path().join(file)).unwrap_or_default());
        if read("comm")?.trim() == "dacapo-relay" {
            return Ok(read("schedstat")?.split(' ').next().unwrap_or_default().parse::<f64>()? / 1e9);
        }
    }
    Err("the relay has no thread".into())
}

struct Player {
    world: World,
    client: Client<[i8; 5]>,
    last_frame: Instant,
    status: Status,
}

impl Player {
    fn new(setup: Setup, link: Quic) -> Fallible<Self> {
        let mut world = World::new();
        let client = Client::join(
            setup.with_max_prediction(0).with_history(0),
            link,
            &mut world,
            Schedule::new(),
            Registry::new(),
        )?;
        Ok(Self { world, client, last_frame: Instant::now(), status: Status::Connecting })
    }
}

/// One frame for everyone, 60 a second.
fn frame(players: &mut [Player]) -> Fallible {
    let start = Instant::now();
    for (number, Player { world, client, last_frame, status }) in (0..).zip(players) {
        let elapsed = std::mem::replace(last_frame, Instant::now()).elapsed().as_secs_f32();
        *status =
            client.advance(world, elapsed, |world| [((world.tick() + 5 * number) / 12 % 3) as i8 - 1, 1, 0, 1, 0])?;
    }
    std::thread::sleep(Duration::from_secs_f64(1.0 / 60.0).saturating_sub(start.elapsed()));
    Ok(())
}

fn main() -> Fallible {
    let numbers = std::env::args().skip(1).map(|word| word.parse()).collect::<Result<Vec<usize>, _>>()?;
    let [rooms @ (1..), seats @ (2..)] = numbers[..] else { return Err("usage: relay_cost ROOMS PLAYERS".into()) };
    let relay = Relay::start("127.0.0.1:0", RelayConfig::new().with_connections_per_address(usize::MAX))?;
    let setup = |number: usize| Setup::player(format!("room {}", number % rooms)).with_seats(seats);
    let mut players = Vec::new();
    for number in 1..rooms * seats {
        players.push(Player::new(setup(number), relay.link())?);
        frame(&mut players)?;
    }
    // By then the room's first save is too old to join from.
    (0..180).try_for_each(|_| frame(&mut players))?;

    let start = Instant::now();
    players.push(Player::new(setup(0), Quic::new(&meter(relay.address())?.to_string())?)?);
    while players.last().is_some_and(|last| last.status != Status::Playing) {
        frame(&mut players)?;
    }
    println!("the last player took {} ms to join", start.elapsed().as_millis());
    (0..120).try_for_each(|_| frame(&mut players))?;

    let totals = || {
        Ok::<_, Box<dyn std::error::Error>>([
            BYTES[0].load(Relaxed) as f64,
            BYTES[1].load(Relaxed) as f64,
            relay_seconds()?,
        ])
    };
    let (start, before, tick, mut frames, mut waits) = (Instant::now(), totals()?, players[0].world.tick(), 0, 0);
    while start.elapsed().as_secs_f64() < SECONDS {
        frame(&mut players)?;
        frames += players.len();
        waits += players.iter().filter(|player| player.status != Status::Playing).count();
    }
    let (after, seconds) = (totals()?, start.elapsed().as_secs_f64());
    let [sent, received, share] = [0, 1, 2].map(|at| (after[at] - before[at]) / seconds);
    let ticks = (players[0].world.tick() - tick) as f64 / seconds;
    println!("{ticks:.1} ticks a second; {waits} of {frames} frames were spent waiting");
    println!("a client sends {sent:.0} and receives {received:.0} bytes a second, with IPv4 and UDP headers");
    println!(
        "the relay took {:.1}% of a core: at that rate, {:.0} such rooms fill one",
        share * 100.0,
        rooms as f64 / share
    );
    // Leaving one by one would take a round trip each.
    std::process::exit(0)
}
