//! Joining, leaving, seats, tokens, passwords and rooms.

use std::sync::Mutex;
use std::time::Duration;

use dacapo::prelude::*;
use dacapo_online::{Error, Notice, Reason, RelayConfig, Setup, Status, Token};
use serde::{Deserialize, Serialize};

use crate::game::{self, Books, Ordered, Walker};
use crate::room::{BAD, GOOD, Player, Room, player};
use crate::says;

fn seats(room: &Room) -> Vec<Option<usize>> {
    room.players.iter().map(|player| player.client.seat()).collect()
}

#[test]
fn a_late_joiner_gets_the_rooms_world_whatever_its_own() {
    let (mut room, mut world) = (Room::new(RelayConfig::new()), game::world());
    let mut rng = fastrand::Rng::with_seed(1);
    world.resource_mut::<Books>().ballast = (0..200_000).map(|_| rng.u64(..)).collect();
    let link = room.link(GOOD);
    let setup = player().with_checksum_every(10).with_max_prediction(0).with_history(0);
    room.add(Player::of(setup.clone(), link, world, game::rules(), game::registry()));
    room.run(3.0);
    let link = room.link(BAD);
    let joiner = room.add(Player::of(setup, link, World::new(), game::rules(), game::registry()));
    assert_eq!(joiner.world.resource::<Books>().ballast.len(), 200_000);
    assert_eq!(joiner.notices, [Notice::Joined(0), Notice::Joined(1)]);
    room.assert_in_step(&[0, 1]);
}

#[test]
fn a_large_world_is_saved_off_the_games_thread() {
    static SAVERS: Mutex<Vec<Option<String>>> = Mutex::new(Vec::new());
    /// Notes which threads serialise it.
    #[derive(Resource, Clone, Deserialize)]
    struct Witness;
    impl Serialize for Witness {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            SAVERS.lock().unwrap().push(std::thread::current().name().map(str::to_owned));
            serializer.serialize_unit_struct("Witness")
        }
    }
    let (mut room, mut world, mut registry) = (Room::new(RelayConfig::new()), game::world(), game::registry());
    registry.resource::<Witness>("witness");
    world.insert_resource(Witness);
    world.spawn_batch((0..1000).map(|_| ()));
    let link = room.link(GOOD);
    room.add(Player::of(player(), link, world, game::rules(), registry.clone()));
    let link = room.link(GOOD);
    assert!(room.add(Player::of(player(), link, World::new(), game::rules(), registry)).world.len() > 1000);
    assert!(SAVERS.lock().unwrap().contains(&Some("dacapo-save".to_owned())));
}

#[test]
fn a_seat_is_free_at_once_after_a_goodbye_and_held_after_a_crash() {
    let mut room = Room::of(3, GOOD, player().with_seats(3).with_seat_hold(Duration::from_secs(30)));
    let token = room.players[2].client.token().unwrap();
    room.links[2].set_cut(true);
    room.players.truncate(1);
    room.run(6.0);
    assert_eq!(room.players[0].notices[3..], [Notice::Left(1), Notice::Left(2)]);

    room.seat(player(), GOOD);
    let (reason, detail) = room.seat(player(), GOOD).refusal();
    assert_eq!((reason, detail), (Reason::Full, "all 3 seats of the room \"room\" are taken"));
    room.seat(player().with_token(format!("\u{feff}{token}\r\n").parse().unwrap()), GOOD);
    assert_eq!(seats(&room), [Some(0), Some(1), None, Some(2)]);
    room.assert_in_step(&[0, 1, 3]);
}

#[test]
fn a_newcomer_waits_for_a_seat_whose_hold_is_ending_and_the_old_token_is_then_worthless() {
    let mut room = Room::of(2, GOOD, player().with_seats(2).with_seat_hold(Duration::from_secs(2)));
    let token = room.players[1].client.token().unwrap();
    room.links[1].set_cut(true);
    room.players.pop();
    assert_eq!(room.seat(player(), GOOD).client.seat(), Some(1));
    assert_eq!(room.seat(player().with_token(token), GOOD).refusal().0, Reason::Full);
    room.assert_in_step(&[0, 1]);
}

#[test]
fn a_token_takes_its_seat_from_an_older_connection_and_a_guessed_one_does_not() {
    let mut room = Room::of(2, GOOD, player());
    let token = room.players[1].client.token().unwrap();
    assert!(!format!("{token:?}").contains(&token.to_string()[2..]) && "1-2".parse::<Token>().is_err());
    room.seat(player().with_token(format!("1-{:032x}", 0).parse().unwrap()), GOOD);
    room.seat(player().with_token(token), GOOD);
    room.assert_in_step(&[0, 2, 3]);
    assert_eq!(
        (seats(&room), room.players[1].refusal().0),
        (vec![Some(0), Some(1), Some(2), Some(1)], Reason::Replaced)
    );
    assert_eq!(room.players[0].world.resource::<Books>().leaves, 0);
}

#[test]
fn a_client_comes_back_by_itself_from_a_break_or_a_hidden_window() {
    for (seconds, hidden) in [(1.0, false), (8.0, false), (18.0, false), (3.0, true), (8.0, true), (300.0, true)] {
        let mut room = Room::of(2, GOOD, player().with_max_prediction(0).with_checksum_every(5));
        let (token, tick) = (room.players[1].client.token(), room.players[0].world.tick());
        room.links[1].set_cut(!hidden);
        room.players[1].period = u32::from(!hidden);
        room.run(seconds);
        assert!(room.players[0].world.tick().abs_diff(tick + (seconds * 60.0) as u64) <= 3);
        room.links[1].set_cut(false);
        room.players[1].period = 1;
        room.assert_in_step(&[0, 1]);
        assert_eq!(room.players[1].client.token(), token);
    }
}

#[test]
fn a_client_that_cannot_keep_up_starts_again_from_a_newer_save() {
    let mut room = Room::of(2, GOOD, player().with_max_prediction(0));
    room.players[1].period = 40;
    room.run(40.0);
    says(format!("{:?}", room.players[1].notices), &["fallen too far behind", "Resumed"]);
    assert!(room.players[0].world.tick() - room.players[1].world.tick() < 1200);
}

#[test]
fn a_relay_that_stays_silent_is_given_up_at_the_confirmed_tick() {
    let mut room = Room::of(1, BAD, player());
    room.links[0].set_cut(true);
    assert!((20.0..30.0).contains(&room.run_until(|players| players[0].outcome.is_err())));
    let Player { outcome, world, client, .. } = &room.players[0];
    assert!(matches!(outcome, Err(Error::Unreachable { .. })) && world.tick() == client.confirmed_tick());
}

#[test]
fn an_empty_room_keeps_its_game_for_a_while_with_its_clock_stopped() {
    let mut room = Room::of(1, GOOD, player());
    room.run(70.0);
    let tick = room.players.pop().unwrap().world.tick();
    room.run(50.0);
    let joiner = room.seat(player(), GOOD);
    assert!((tick..tick + 400).contains(&joiner.world.tick()), "{tick} and {}", joiner.world.tick());
    assert_eq!((joiner.world.resource::<Books>().joins, joiner.world.resource::<Books>().leaves), (2, 1));
    room.players.clear();
    room.run(61.0);
    assert_eq!(room.relay.rooms(), 0);
}

#[test]
fn players_open_their_room_again_after_the_relay_has_lost_it() {
    let mut room = Room::new(RelayConfig::new().with_linger(Duration::ZERO));
    (0..3).for_each(|_| _ = room.seat(player(), GOOD));
    room.links.iter().for_each(|link| link.set_cut(true));
    room.run(7.0);
    assert_eq!(room.relay.rooms(), 0);
    room.links[1..].iter().for_each(|link| link.set_cut(false));
    room.assert_in_step(&[1, 2]);
    assert_eq!(seats(&room)[1..], [Some(1), Some(2)]);
    assert_eq!(room.players[1].world.query::<&Walker>().count(), 2);
}

#[test]
fn rooms_share_nothing_and_have_a_limit() {
    let mut room = Room::new(RelayConfig::new().with_rooms(2));
    ["a", "b", "a"].into_iter().for_each(|name| _ = room.seat(Setup::player(name), GOOD));
    assert_eq!(seats(&room), [Some(0), Some(0), Some(1)]);
    says(room.seat(Setup::player("c"), GOOD).refusal().1, &["limit of 2 rooms"]);
    room.players.remove(1);
    room.run(0.5);
    assert!(room.seat(Setup::player("c"), GOOD).is(Status::Playing));
    room.assert_in_step(&[0, 1]);
}

#[test]
fn a_client_that_cannot_open_the_room_waits_for_it() {
    let mut room = Room::new(RelayConfig::new());
    assert_eq!(room.seat(Setup::spectator("room"), GOOD).refusal().0, Reason::NoRoom);
    let link = room.link(GOOD);
    room.players.push(Player::new(player().without_opening(), link));
    room.run(3.0);
    room.seat(player(), GOOD);
    room.assert_in_step(&[1, 2]);
    assert_eq!(seats(&room), [None, Some(1), Some(0)]);
}

#[test]
fn a_room_or_a_gate_can_ask_for_a_password() {
    let mut room = Room::of(1, GOOD, player().with_password("sesame"));
    assert_eq!(room.seat(player(), GOOD).refusal(), (Reason::Password, "the room needs a password"));
    let spectator = Setup::spectator("room").with_password("sesam").with_part("mod", 1);
    assert_eq!(room.seat(spectator, GOOD).refusal(), (Reason::Password, "the password is wrong"));
    assert!(room.seat(player().with_password("sesame"), GOOD).is(Status::Playing));

    let mut room = Room::new(RelayConfig::new().with_gate(|room, ticket| ticket.starts_with(room)));
    assert_eq!(room.seat(player().with_password("other/amy"), GOOD).refusal().0, Reason::Password);
    ["room/amy", "room/bob"].into_iter().for_each(|ticket| _ = room.seat(player().with_password(ticket), GOOD));
    room.assert_in_step(&[1, 2]);
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Reordered {
    x: i64,
    seat: usize,
    stick: i8,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
struct Sparse {
    seat: usize,
    x: i64,
    stick: i8,
}

#[test]
fn another_game_is_refused_with_what_differs() {
    let modded = || player().with_part("mod plague", "1.2").with_part("mod ships", "0.1");
    let mut room = Room::of(1, GOOD, modded());
    let mut refusal = |setup, rules, registry| {
        let link = room.link(GOOD);
        let (reason, detail) = room.add(Player::of(setup, link, game::world(), rules, registry)).refusal();
        assert_eq!(reason, Reason::Mismatch);
        detail.to_owned()
    };
    let others = player().with_part("mod plague", "1.3\x1b[2J").with_part("mod zoo", "2");
    assert_eq!(
        refusal(others, game::rules(), game::registry()),
        "the room has another game\n  mod plague: the room has 1.2; you have 1.3\u{fffd}[2J\n  \
         mod ships: the room has 0.1; you have none\n  mod zoo: the room has none; you have 2"
    );
    says(refusal(modded().with_delta(0.05), game::rules(), game::registry()), &["tick length", "you have 0.05 s"]);
    says(
        refusal(modded(), game::rules().with((|| {}).named("cheat")), game::registry()),
        &["system cheat", "after `play`"],
    );

    let mut base = Registry::new();
    base.resource::<Books>("books").event::<Ordered>("ordered");
    let (mut reordered, mut sparse) = (base.clone(), base);
    reordered.component::<Reordered>("walker");
    sparse.component::<Sparse>("walker");
    for (registry, yours) in [(reordered, "you have version 1, shape"), (sparse, "you have version 1, sparse, shape")] {
        assert_eq!(registry.fingerprint(), game::registry().fingerprint());
        let detail = refusal(modded(), game::rules(), registry);
        says(&detail, &["component walker: the room has version 1, shape", yours]);
        assert_eq!(detail.lines().count(), 2);
    }
    room.assert_in_step(&[0]);
}

#[test]
fn a_room_that_is_past_the_last_tick_says_so() {
    let mut room = Room::of(1, GOOD, player());
    room.run(15.0);
    says(room.seat(player().with_last_tick(100), GOOD).outcome.as_ref().unwrap_err(), &["past the last tick, 100"]);
}
