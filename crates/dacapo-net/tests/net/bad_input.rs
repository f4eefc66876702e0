//! Datagrams that no sound peer sends. All of them go to sessions and sockets that these tests make.

use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use dacapo_net::{Message, NonBlockingSocket, UdpSocket};

use crate::game::offline;
use crate::link::{GOOD, Meddler};
use crate::table::{Plan, Seat, Table};

const MAGIC: u16 = 0xdaca;
const INPUT: u32 = 2;
const ACK: u32 = 3;

fn bytes(body: impl serde::Serialize) -> Vec<u8> {
    bincode::serialize(&body).unwrap()
}

/// A ggrs message, from the number of its kind and its fields.
fn message(kind: u32, fields: impl serde::Serialize) -> Message {
    bincode::deserialize(&bytes((MAGIC, kind, fields))).unwrap()
}

/// Input with the tag of the session that `table` starts, so that it is not dropped for that alone.
fn inputs(first: i32, coded: Vec<u8>) -> Message {
    message(INPUT, (vec![(false, *TAG); 2], false, first, -1, coded))
}

/// From the session's first note.
static TAG: LazyLock<i32> = LazyLock::new(|| {
    let (sender, sent) = mpsc::channel();
    let spy = move |_, _, it: &Message| {
        sender.send(bytes(it)).unwrap();
        Vec::new()
    };
    table(Box::new(spy)).run(0.1);
    let note = sent.try_iter().find(|bytes| bytes.starts_with(&[0, 0])).unwrap();
    i32::from_le_bytes(note[15..19].try_into().unwrap())
});

/// Frames of one player's default input: its length of 33, then a run of 34 zeros.
fn frames(count: usize) -> Vec<u8> {
    [2, 33, 0x89, 0x01].repeat(count)
}

fn is_ggrs(message: &Message, kind: u32) -> bool {
    bytes(message).starts_with(&bytes((MAGIC, kind)))
}

/// Two players and a spectator.
fn table(meddler: Meddler) -> Table {
    let table = Table::new(1, GOOD, 3, |me| {
        let plan = Plan::new(me, 2).setup(|setup| setup.with_last_tick(100));
        if me == 0 { plan.setup(|setup| setup.with_spectator(2)) } else { plan }
    });
    table.link.wires().meddler = Some(meddler);
    table
}

#[test]
fn messages_that_would_break_ggrs_are_dropped() {
    let huge_run = vec![0xfd, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x3f];
    let cases = [
        ("a run of 2^60 bytes", inputs(0, huge_run)),
        ("a run's length cut short", inputs(0, vec![0x80])),
        ("a run past the end", inputs(0, vec![100, 1])),
        ("frames of no bytes", inputs(0, vec![0x91, 0x03])),
        ("too many frames", inputs(0, frames(300))),
        ("a far frame", inputs(1000, frames(1))),
        ("the last frame", inputs(i32::MAX, frames(2))),
        ("a disconnect", message(INPUT, (vec![(false, *TAG); 2], true, 0, -1, frames(1)))),
        ("a claimed disconnect", message(INPUT, (vec![(true, *TAG); 2], false, 0, -1, frames(1)))),
        ("an acknowledgement of the future", message(INPUT, (vec![(false, *TAG); 2], false, 0, 5000, frames(0)))),
        ("the same, as ggrs words it", message(ACK, i32::MAX)),
        ("an ancient ping", message(5, 0_u128)),
        ("a checksum", message(6, (0_u128, i32::MIN))),
    ];
    let (checksums, _) = offline(2, 2, 100);
    for (name, bad) in cases {
        println!("{name}");
        let mut table = table(Box::new(move |_, _, good| vec![bad.clone(), good.clone()]));
        table.run(10.0);
        table.seats.iter().for_each(|seat| seat.assert_finished_with(&checksums));
    }
}

#[test]
fn input_from_a_spectator_is_dropped() {
    let mut table = table(Box::new(|from, _, good| {
        [good.clone()].into_iter().chain((from == 2).then(|| inputs(0, frames(1)))).collect()
    }));
    table.run(10.0);
    table.seats.iter().for_each(|seat| seat.assert_finished_with(&offline(2, 2, 100).0));
}

#[test]
fn a_stranger_with_another_game_is_ignored() {
    let mut table = table(Box::new(|_, _, good| vec![good.clone()]));
    let plan = Plan::new(3, 4).setup(|setup| setup.with_connect_timeout(Duration::from_secs(3)));
    table.seats.push(Seat::new(&table.link, 3, plan));
    table.run(10.0);
    table.seats[..3].iter().for_each(|seat| seat.assert_finished_with(&offline(2, 2, 100).0));
    assert!(table.seats[3].error().contains("did not answer"));
}

#[test]
fn a_player_that_never_acknowledges_is_named() {
    let mut table = Table::new(1, GOOD, 2, |me| Plan::new(me, 2));
    table.run(1.0);
    table.link.wires().meddler = Some(Box::new(|from, _, good| {
        let mut bytes = bytes(good);
        if from == 1 && is_ggrs(good, INPUT) {
            bytes[29..33].fill(0xff);
        }
        vec![bincode::deserialize(&bytes).unwrap()]
    }));
    table.seats[1].speed = 0.9;
    table.run(30.0);
    assert_eq!(table.seats[0].error(), "player 1 answers, but has held the game up for 10s");
}

#[test]
fn damaged_messages_never_panic() {
    for seed in 0..60 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let start = rng.usize(..80);
        let mut pairs: [_; 9] = std::array::from_fn(|_| (rng.fork(), 0));
        let mut table = table(Box::new(move |from, to, good| {
            let (rng, count) = &mut pairs[from * 3 + to];
            *count += 1;
            let mut bytes = bytes(good);
            let at = rng.usize(..bytes.len());
            let extreme = [i32::MIN, i32::MAX, -1, 0, rng.i32(0..200)][rng.usize(..5)].to_le_bytes();
            match rng.bool() {
                true => bytes[at] ^= 1 << rng.u8(..8),
                false => bytes[at..].iter_mut().zip(extreme).for_each(|(byte, new)| *byte = new),
            }
            bincode::deserialize(&bytes).ok().filter(|_| *count > start).into_iter().chain([good.clone()]).collect()
        }));
        // A damaged message may be a sound one that says something else, so any ending will do.
        assert!(table.run(90.0) < 90.0, "seed {seed}");
    }
}

#[test]
fn the_udp_socket_drops_what_is_not_one_whole_message() {
    let mut socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap();
    assert!(address.ip().is_loopback());
    let sender = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let good = inputs(0, frames(1));
    let whole = bytes(&good);
    let claims_much = [&whole[..whole.len() - 12], &u64::MAX.to_le_bytes()].concat();
    let mut bad = vec![vec![0xff; 100], [&whole[..], &[0]].concat(), claims_much, bytes(inputs(0, vec![0; 40_000]))];
    bad.extend((0..whole.len()).map(|len| whole[..len].to_vec()));
    for datagram in bad.iter().chain([&whole]) {
        sender.send_to(datagram, address).unwrap();
    }
    let received = (0..10_000).find_map(|_| {
        std::thread::sleep(Duration::from_millis(1));
        Some(socket.receive_all_messages()).filter(|received| !received.is_empty())
    });
    assert_eq!(received, Some(vec![(sender.local_addr().unwrap(), good)]));
}
