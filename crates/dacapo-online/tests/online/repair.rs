//! Desyncs, damaged saves, and the keeper.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dacapo::prelude::*;
use dacapo_online::{Notice, Reason, RelayConfig, Setup, Status};
use dacapo_relay::__private::{ToRelay, decode, encode};

use crate::game::{self, Books, Order, Ordered};
use crate::room::{BAD, GOOD, Player, Quality, Room, Tapped, player};
use crate::says;

/// Adds a client with the room's game, but for a slip in the ticks for which `slips` is true.
fn seat(room: &mut Room, setup: Setup, quality: Quality, slips: fn(u64) -> bool) {
    let slip = move |time: Res<Time>, mut books: ResMut<Books>| books.joins += u32::from(slips(time.tick()));
    let link = room.link(quality);
    room.add(Player::of(setup, link, game::world(), game::rules().with(slip.named("slip")), game::registry()));
}

#[test]
fn the_minority_is_told_the_tick_and_repaired_and_has_both_saves() {
    for (setup, first) in [(player(), 403), (player().with_checksum_every(10), 410), (player().with_history(0), 403)] {
        let mut room = Room::new(RelayConfig::new());
        seat(&mut room, setup.clone(), GOOD, |tick| tick == 403);
        (0..2).for_each(|_| seat(&mut room, setup.clone(), BAD, |_| false));
        for number in 0..400 {
            room.players[1].client.command(&Order::Numbered(number)).unwrap();
            room.step();
        }
        room.run(5.0);
        room.assert_in_step(&[0, 1, 2]);
        assert_eq!(Vec::from_iter(room.players.iter().map(Player::desyncs)), [vec![first], vec![], vec![]]);
        assert_eq!(room.players[0].notices.last(), Some(&Notice::Repaired));
        assert_eq!(room.players[1].world.resource::<Books>().leaves, 0);

        // With no history, it may have passed the tick of the room's save for good.
        let has_history = room.players[0].client.history().len() > 20;
        if !has_history && room.players[0].client.desync_saves().is_none() {
            continue;
        }
        let saves = room.players[0].client.desync_saves().unwrap();
        let [own, right] = [saves.own(), saves.room()].map(|save| {
            let mut world = World::new();
            game::registry().load_bytes(&mut world, save).unwrap();
            world
        });
        says(game::registry().diff(&own, &right).unwrap(), &["books.joins: 4 vs 3"]);
        if has_history {
            assert_eq!(saves.tick(), first);
            // The ticks that were run again after the repair gave no event twice.
            let all = Vec::from_iter((0..400).map(|number| Ordered(1, number)));
            assert_eq!([&room.players[0].confirmed.1, &room.players[0].predicted.1], [&all; 2]);
        }
    }
}

#[test]
fn of_two_the_one_who_came_first_is_right_and_spectators_have_no_say() {
    let mut room = Room::new(RelayConfig::new());
    seat(&mut room, player(), BAD, |_| false);
    seat(&mut room, player(), GOOD, |tick| tick == 300);
    (0..2).for_each(|_| seat(&mut room, Setup::spectator("room"), GOOD, |tick| tick == 300));
    room.run(8.0);
    room.assert_in_step(&[0, 1, 2, 3]);
    assert_eq!(Vec::from_iter(room.players.iter().map(|it| it.desyncs().len())), [0, 1, 1, 1]);
}

#[test]
fn a_client_that_keeps_desyncing_is_sent_away() {
    let mut room = Room::new(RelayConfig::new());
    seat(&mut room, player(), GOOD, |_| false);
    seat(&mut room, player(), GOOD, |tick| tick > 100);
    room.run(5.0);
    assert_eq!(room.players[1].refusal().0, Reason::Desync);
    room.assert_in_step(&[0]);
}

#[test]
fn a_keeper_outvotes_everyone_and_keeps_the_room_going() {
    let mut room = Room::new(RelayConfig::new().with_keeper_key("key"));
    assert_eq!(room.seat(Setup::keeper("room", "guess"), GOOD).refusal().0, Reason::Password);
    assert_eq!(room.seat(player(), GOOD).refusal().0, Reason::NoRoom);
    room.players.clear();
    seat(&mut room, Setup::keeper("room", "key"), GOOD, |_| false);
    (0..3).for_each(|_| seat(&mut room, player(), GOOD, |tick| tick == 200));
    room.run(5.0);
    room.assert_in_step(&[0, 1, 2, 3]);
    assert_eq!(Vec::from_iter(room.players.iter().map(Player::desyncs)), [vec![], vec![200], vec![200], vec![200]]);

    room.players.truncate(1);
    room.run(70.0);
    seat(&mut room, player(), GOOD, |_| false);
    assert!(room.players[1].world.tick() > 75 * 60);
    room.assert_in_step(&[0, 1]);
}

/// A player whose saves, once `damages` is set, are changed on their way by `damage`.
fn bad_donor(room: &mut Room, damages: &'static AtomicBool, damage: fn(&mut ToRelay)) {
    let sent = Box::new(move |bytes: &mut Vec<u8>| {
        if damages.load(Relaxed) {
            let mut message = decode(bytes).unwrap();
            damage(&mut message);
            *bytes = encode(&message).into();
        }
    });
    let link = Tapped { sent, ..Tapped::new(room.link(GOOD)) };
    room.add(Player::new(player(), link));
}

fn flip_a_bit(message: &mut ToRelay) {
    if let ToRelay::SaveChunk { bytes, .. } = message {
        let mut changed = bytes.to_vec();
        changed[bytes.len() - 3] ^= 1;
        *bytes = changed.into();
    }
}

#[test]
fn a_damaged_or_wrong_save_is_caught_and_another_player_is_asked() {
    let damages: [fn(&mut ToRelay); 3] = [
        flip_a_bit,
        |message| {
            if let ToRelay::SaveOffer { checksum, .. } = message {
                *checksum += 1;
            }
        },
        // A sound save, but of another state than it claims.
        |message| {
            let other = lz4_flex::compress_prepend_size(&game::registry().save_bytes(&game::world()).unwrap());
            match message {
                ToRelay::SaveOffer { length, .. } => *length = other.len() as u64,
                ToRelay::SaveChunk { bytes, .. } => *bytes = other.into(),
                _ => {}
            }
        },
    ];
    for damage in damages {
        let (mut room, damages) = (Room::new(RelayConfig::new()), &*Box::leak(Box::default()));
        bad_donor(&mut room, damages, damage);
        room.seat(player(), GOOD);
        room.run(12.0);
        damages.store(true, Relaxed);
        assert!(room.seat(player(), GOOD).desyncs().is_empty());
        room.assert_in_step(&[0, 1, 2]);
    }
}

#[test]
fn with_no_good_save_a_joiner_is_told_why_and_keeps_its_world() {
    static ALWAYS: AtomicBool = AtomicBool::new(true);
    let mut room = Room::new(RelayConfig::new());
    bad_donor(&mut room, &ALWAYS, flip_a_bit);
    room.run(12.0);
    let joiner = room.seat(player(), GOOD);
    says(joiner.refusal().1, &["no save of the room loads", "damaged"]);
    assert_eq!((joiner.world.tick(), joiner.world.len()), (0, 0));
    room.assert_in_step(&[0]);
}

#[test]
fn a_save_past_the_relays_limit_stops_only_the_joiner() {
    let mut room = Room::new(RelayConfig::new().with_save_limit(50));
    room.seat(player(), GOOD);
    room.run(12.0);
    let (reason, detail) = room.seat(player(), GOOD).refusal();
    assert_eq!(reason, Reason::NoSave);
    says(detail, &["the relay's limit is 50"]);
    room.assert_in_step(&[0]);
}

#[test]
fn a_room_can_be_joined_however_few_records_it_may_keep() {
    let mut room = Room::new(RelayConfig::new().with_record_limit(40_000));
    for _ in 0..3 {
        assert!(room.seat(player(), GOOD).is(Status::Playing));
        room.run(9.0);
    }
    room.assert_in_step(&[0, 1, 2]);
}
