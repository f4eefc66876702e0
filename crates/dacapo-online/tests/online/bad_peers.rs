//! Messages that no sound client or relay sends. All go to simulated relays and clients that these tests make.

use std::sync::{Arc, Mutex};

use dacapo_online::{Link, Reason, RelayConfig, Setup, SimulatedLink, Status};
use dacapo_relay::__private::{Bytes, ToClient, ToRelay, decode, encode};

use crate::game::{Books, Order, walker};
use crate::room::{GOOD, Player, Room, Tapped, player};
use crate::says;

fn command(bytes: Vec<u8>) -> Bytes {
    encode(&ToRelay::Command { tick: 0, bytes: bytes.into() })
}

#[test]
fn a_client_past_a_limit_is_dropped_and_the_rest_play_on() {
    let cases: [(Vec<Bytes>, &str); 9] = [
        (vec![vec![0xff; 9].into()], "cannot be decoded"),
        (vec![vec![1; 300_000].into()], "300000 bytes"),
        (vec![command(vec![0; 131_073])], "a command has 131073 bytes"),
        (vec![encode(&ToRelay::Inputs { first: 0, inputs: vec![vec![0; 129].into()] })], "an input has 129 bytes"),
        (vec![command(vec![0; 100_000]); 12], "more than 131072 bytes a second"),
        (vec![encode(&ToRelay::Ping(0.0)); 30_000], "more than 131072 bytes a second"),
        (vec![encode(&ToRelay::SaveChunk { request: 1, bytes: vec![0; 16_384].into() }); 70], "bytes a second"),
        (vec![encode(&ToRelay::Checksums(vec![(u64::MAX, 0)]))], "out of turn"),
        (vec![encode(&ToRelay::Ready)], "out of turn"),
    ];
    for (messages, problem) in cases {
        let mut room = Room::of(3, GOOD, player());
        messages.iter().for_each(|message| room.links[1].send(message));
        room.run(1.0);
        let (reason, detail) = room.players[1].refusal();
        assert_eq!(reason, Reason::Limit);
        says(detail, &[problem]);
        room.assert_in_step(&[0, 2]);
        assert!(room.players[0].client.players().eq([0, 2]));
    }
}

#[test]
fn inputs_and_commands_that_do_not_decode_are_nothing_to_everyone() {
    let mut room = Room::of(3, GOOD, player());
    room.players[1].period = 0;
    let nested = rmp_serde::to_vec(&Order::Nested(Box::new(Order::Numbered(1)))).unwrap();
    let deep = [nested[..8].repeat(16_000), nested].concat();
    for bytes in [vec![], vec![0xc1], vec![0xdd, 0xff, 0xff, 0xff, 0xff], deep] {
        room.links[1].send(&command(bytes));
    }
    let first = room.players[0].world.tick();
    room.links[1].send(&encode(&ToRelay::Inputs { first, inputs: vec![vec![0xc1].into(); 5000] }));
    room.links[1].send(&encode(&ToRelay::Inputs { first: u64::MAX, inputs: vec![Bytes::new(); 2] }));
    room.assert_in_step(&[0, 2]);
    assert_eq!(room.players[0].world.resource::<Books>().orders, 0);
    assert_eq!(walker(&mut room.players[0].world, 1).unwrap().stick, 0);
}

#[test]
fn a_spectator_cannot_play() {
    let mut room = Room::of(1, GOOD, player());
    room.players[0].stick = Some(1);
    room.seat(Setup::spectator("room"), GOOD);
    room.links[1].send(&encode(&ToRelay::Inputs { first: 0, inputs: vec![vec![99].into(); 500] }));
    room.assert_in_step(&[0, 1]);
    assert_eq!((walker(&mut room.players[0].world, 0).unwrap().stick, room.players[0].world.len()), (1, 1));
    room.links[1].send(&command(vec![1]));
    room.run(1.0);
    says(room.players[1].refusal().1, &["no seat"]);
}

#[test]
fn strangers_are_told_why_they_are_sent_away() {
    let last_word = |first: Option<&[u8]>| {
        let mut room = Room::new(RelayConfig::new());
        let mut link: SimulatedLink = room.link(GOOD);
        link.open();
        first.into_iter().for_each(|message| link.send(message));
        room.run(6.0);
        let Some(ToClient::Closed { detail, .. }) = decode(&link.receive().unwrap().unwrap()) else { panic!() };
        assert!(link.receive().is_err());
        detail
    };
    says(last_word(None), &["never said hello"]);
    says(last_word(Some(&encode(&ToRelay::Ready))), &["not a hello"]);
    says(last_word(Some(&[0, 2, 77, 77])), &["speaks version 1 of the protocol, and the client 2"]);
}

/// A small version of what the fuzz targets do.
#[test]
fn damaged_messages_in_either_direction_never_panic_or_stop_the_others() {
    for seed in 0..60 {
        let rng = Arc::new(Mutex::new(fastrand::Rng::with_seed(seed)));
        let damage = Box::new(move |bytes: &mut Vec<u8>| {
            let rng = &mut *rng.lock().unwrap();
            if rng.u8(..12) == 0 {
                let at = rng.usize(..bytes.len());
                bytes[at] = [rng.u8(..), rng.u8(..12), 0xff][rng.usize(..3)];
            }
        });
        let mut room = Room::of(2, GOOD, player().with_max_prediction(0));
        let link = Tapped::new(room.link(GOOD));
        let link = if seed % 2 == 0 { Tapped { sent: damage, ..link } } else { Tapped { received: damage, ..link } };
        // The game's own rules assert that records are sound, so this client has their names alone.
        let idle = |name| dacapo::IntoSystem::named(|| {}, name);
        let rules = dacapo::Schedule::new().with(idle("come_and_go")).with(idle("play"));
        room.players.push(Player::of(player(), link, crate::game::world(), rules, crate::game::registry()));
        room.run(1.5);
        assert!(room.players[..2].iter().all(|it| it.is(Status::Playing) && it.desyncs().is_empty()));
    }
}
