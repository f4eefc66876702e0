//! Inputs, commands, prediction, histories and replays.

use dacapo::data::Replay;
use dacapo::prelude::*;
use dacapo_online::{Client, Error, Notice, RelayConfig, Setup, Simulation, Status};

use crate::game::{self, Books, DELTA, Order, Ordered, Stick, walker};
use crate::room::{BAD, GOOD, Player, Room, player};
use crate::says;

#[test]
fn a_client_can_be_sent_to_another_thread_and_shared() {
    fn check<T: Send + Sync>() {}
    check::<Client<Stick, Order>>();
}

#[test]
fn local_input_shows_after_the_input_delay_and_is_never_taken_back() {
    for (delay, prediction, expected) in [(0.01, 12, 0..=1), (0.06, 12, 2..=4), (0.2, 12, 13..=16), (0.06, 0, 8..=11)] {
        let mut room = Room::of(2, (delay, 0.0, 0.0), player().with_max_prediction(prediction));
        room.players.iter_mut().for_each(|player| player.stick = Some(0));
        room.run(5.0);
        let (ticks, ping) = (room.players[0].client.input_delay(), room.players[0].client.ping().unwrap());
        assert!(expected.contains(&ticks), "{delay} s each way: {ticks} ticks");
        assert!((ping.as_secs_f64() - 2.0 * delay).abs() < 0.02, "{ping:?}");

        let reruns = room.players[0].client.rerun_ticks();
        room.players[0].stick = Some(5);
        let shown = (1..100).find(|_| {
            room.step();
            walker(&mut room.players[0].world, 0).unwrap().stick == 5
        });
        assert!(u32::abs_diff(shown.unwrap(), ticks + 1) <= 1, "{shown:?} and {ticks}");
        room.run(1.0);
        assert_eq!(room.players[0].client.rerun_ticks(), reruns);
        assert_eq!(room.players[1].client.rerun_ticks() > 0, prediction > 0);
    }
}

#[test]
fn on_a_bad_link_nearly_every_input_is_in_time_and_the_world_runs_evenly() {
    let mut room = Room::of(2, BAD, player());
    room.run(3.0);
    let (mut uneven, mut late) = (0, 0);
    room.players[1].stick = Some(0);
    room.run(1.0);
    for step in 0..1800 {
        let (tick, reruns) = (room.players[0].world.tick(), room.players[0].client.rerun_ticks());
        room.players[0].stick = Some(step as i8);
        room.step();
        uneven += u32::from(room.players[0].world.tick() != tick + 1);
        late += u32::from(room.players[0].client.rerun_ticks() != reruns);
    }
    println!("of 1800 frames, {uneven} did not run one tick, and {late} corrected a late input");
    assert!(uneven < 180 && late < 90, "{uneven} and {late}");
}

#[test]
fn a_missing_input_is_repeated_and_then_blank_and_nobody_waits() {
    for (setup, repeats) in [(player(), 15), (player().with_input_repeat(0), 0)] {
        let mut room = Room::of(2, GOOD, setup.with_max_prediction(0));
        room.players[1].stick = Some(1);
        room.run(1.0);
        room.players[1].stick = Some(100);
        room.step();
        room.players[1].period = 0;
        let (tick, mut hundreds) = (room.players[0].world.tick(), 0);
        for _ in 0..120 {
            room.step();
            hundreds += u32::from(walker(&mut room.players[0].world, 1).unwrap().stick == 100);
        }
        assert_eq!((hundreds, walker(&mut room.players[0].world, 1).unwrap().stick), (1 + repeats, 0));
        // The input delay may still be settling by a tick or two.
        let ran = room.players[0].world.tick() - tick;
        assert!(ran.abs_diff(120) <= 3, "{ran}");
        room.players[1].period = 1;
        room.assert_in_step(&[0, 1]);
    }
}

#[test]
fn commands_arrive_once_and_in_order_through_breaks() {
    for seed in 0..4 {
        let (mut room, rng) = (Room::of(2, BAD, player()), &mut fastrand::Rng::with_seed(seed));
        for number in 0..200 {
            if number % 50 == 10 {
                room.links[1].set_cut(true);
            } else if number % 50 == 11 + seed as u32 * 10 {
                room.links[1].set_cut(false);
            }
            room.players[1].client.command(&Order::Numbered(number)).unwrap();
            room.run(rng.f32() * 0.4);
        }
        room.run(8.0);
        room.assert_in_step(&[0, 1]);
        assert_eq!(room.players[0].confirmed.1, Vec::from_iter((0..200).map(|number| Ordered(1, number))));
        assert!(room.players[1].notices.contains(&Notice::Resumed));
        assert!(room.players[1].confirmed.1.is_sorted_by(|one, next| one.1 < next.1));
    }
}

#[test]
fn an_own_command_is_predicted_and_read_once() {
    let mut room = Room::of(2, (0.08, 0.0, 0.0), player().with_input_delay(0..=0).with_max_prediction(20));
    room.run(2.0);
    room.players[0].client.command(&Order::Numbered(9)).unwrap();
    room.run(2.0 * DELTA);
    assert_eq!((room.players[0].predicted.1.len(), room.players[0].confirmed.1.len()), (1, 0));
    room.run(2.0);
    for player in &room.players {
        assert_eq!([&player.predicted.1, &player.confirmed.1], [&[Ordered(0, 9)]; 2]);
    }
}

#[test]
fn large_commands_are_paced_and_one_past_the_limit_costs_nothing() {
    let mut room = Room::of(2, GOOD, player());
    for _ in 0..12 {
        room.players[0].client.command(&Order::Load(vec![1; 130_000])).unwrap();
    }
    let too_large = room.players[0].client.command(&Order::Load(vec![1; 131_072])).unwrap_err();
    says(too_large, &["the command", "Order", "the most is 131072"]);
    let deep = (0..100).fold(Order::Numbered(1), |order, _| Order::Nested(Box::new(order)));
    says(room.players[0].client.command(&deep).unwrap_err(), &["depth"]);
    room.run_until(|players| players[1].world.resource::<Books>().orders == 12);
    room.assert_in_step(&[0, 1]);
    assert!(room.players[0].notices.iter().all(|notice| matches!(notice, Notice::Joined(_))));
}

#[test]
fn an_input_past_the_limit_is_named_with_its_tick_and_size() {
    let (relay, mut world) = (Simulation::new(RelayConfig::new(), 0), World::new());
    let link = relay.link(0.0, 0.0, 0.0);
    let mut client = Client::<String>::join(player(), link, &mut world, Schedule::new(), Registry::new()).unwrap();
    let error = (0..100).find_map(|_| {
        relay.advance(DELTA);
        client.advance(&mut world, DELTA, |world| "x".repeat(if world.tick() < 9 { 126 } else { 127 })).err()
    });
    says(error.unwrap(), &["the input given at tick 9", "String", "takes 129 bytes, and the most is 128"]);
    assert!(matches!(client.advance(&mut world, DELTA, |_| String::new()), Err(Error::Over)));
}

#[test]
fn a_spectator_has_no_seat_and_runs_no_tick_twice() {
    let mut room = Room::of(2, GOOD, player().with_seats(2));
    let spectator = room.seat(Setup::spectator("room"), BAD);
    says(spectator.client.command(&Order::Numbered(1)).unwrap_err(), &["only a player"]);
    room.run(3.0);
    room.assert_in_step(&[0, 1, 2]);
    let client = &room.players[2].client;
    assert_eq!((client.seat(), client.rerun_ticks(), Vec::from_iter(client.players())), (None, 0, vec![0, 1]));
}

#[test]
fn any_tick_rate_and_frame_rate_keeps_up() {
    for (rate, frames) in [(1, 60), (20, 144), (60, 9), (240, 60), (240, 1000)] {
        let (relay, frame) = (Simulation::new(RelayConfig::new(), 0), 1.0 / frames as f32);
        let setup = player().with_delta(1.0 / rate as f32).with_last_tick(8 * rate);
        let mut players = [0, 1].map(|_| Player::new(setup.clone(), relay.link(0.05, 0.01, 0.02)));
        for _ in 0..12 * frames {
            relay.advance(frame);
            players.iter_mut().for_each(|player| player.frame(frame));
        }
        let ends =
            players.each_mut().map(|it| (it.is(Status::Finished), game::registry().checksum(&mut it.world).unwrap()));
        assert_eq!(ends, [(true, ends[0].1); 2], "{rate} ticks and {frames} frames a second");
        assert_eq!((players[0].world.tick(), players[0].world.resource::<Books>().joins), (8 * rate, 2));
    }
}

#[derive(Resource, Clone, serde::Serialize, serde::Deserialize)]
struct Terrain(String);

impl dacapo::HeapSize for Terrain {
    fn heap_size(&self) -> usize {
        self.0.len()
    }
}

#[test]
fn the_history_keeps_to_its_limits() {
    let mut room = Room::of(1, GOOD, player());
    room.seat(player().with_history(0), GOOD);
    room.run(6.0);
    assert_eq!(room.players[0].client.history().len(), 256);
    assert!(room.players[1].client.history().len() < 8);

    let (mut room, mut world, mut registry) = (Room::new(RelayConfig::new()), game::world(), game::registry());
    world.insert_resource(Terrain("x".repeat(100_000)));
    registry.resource::<Terrain>("terrain");
    let rules = game::rules().with(|mut terrain: ResMut<Terrain>| terrain.0.replace_range(..1, "y"));
    let link = room.link(GOOD);
    room.add(Player::of(player().with_history_budget(2_000_000), link, world, rules, registry));
    room.run(2.0);
    assert!((1_500_000..=2_000_000).contains(&room.players[0].client.history().bytes()));
}

#[test]
fn a_replay_holds_the_confirmed_ticks_through_rollbacks_breaks_and_repairs() {
    let mut room = Room::of(3, BAD, player().with_replay());
    let play = |player: &mut Player| {
        let (bytes, shown) = (player.client.replay(&mut player.world).unwrap(), player.world.tick());
        let (replay, mut world) = (Replay::from_bytes_with_commands::<Stick, Order>(&bytes).unwrap(), World::new());
        replay.play(&game::registry(), &mut world, &game::rules()).unwrap();
        let checksum = game::registry().checksum(&mut world).ok();
        assert_eq!((world.tick(), checksum), (player.client.confirmed_tick(), player.client.checksum(world.tick())));
        assert!(shown > world.tick() && shown == player.world.tick());
        replay.ticks()
    };
    room.players[0].client.command(&Order::Numbered(3)).unwrap();
    room.run(2.0);
    room.players.iter_mut().for_each(|player| _ = play(player));
    room.links[1].set_cut(true);
    room.run(14.0);
    room.links[1].set_cut(false);
    room.run(6.0);
    while room.players[2].desyncs().is_empty() {
        assert!(room.players[2].world.tick() < 6000, "no edit was confirmed");
        let Player { world, client, .. } = &mut room.players[2];
        // An edit to a guess may be rolled back, so this tries until one is confirmed.
        world.resource_mut::<Books>().hash += u64::from(client.confirmed_tick() % 40 == 0);
        room.step();
    }
    room.run(5.0);
    room.assert_in_step(&[0, 1, 2]);
    let lengths: Vec<_> = room.players.iter_mut().map(play).collect();
    assert_eq!(lengths[0], room.players[0].client.confirmed_tick());
    assert!(lengths[1] + 600 < lengths[0], "{lengths:?}");
}

#[test]
fn a_scene_is_reloaded_only_once_the_client_has_left() {
    let mut scene = game::registry().parse_scene("rules.json", r#"{ "version": 1 }"#).unwrap().linked("rules");
    let Player { mut world, client, .. } = Room::of(1, GOOD, player()).players.remove(0);
    says(scene.reload(&mut world, scene.clone()).unwrap_err(), &["during a network match"]);
    client.leave(&mut world).unwrap();
    assert_eq!(scene.reload(&mut world, scene.clone()).unwrap(), 0);
}

#[test]
fn settings_out_of_range_are_refused_at_once() {
    let cases = [
        (Setup::player(""), "name has 1 to 256 bytes"),
        (player().with_delta(f32::NAN), "a tick must last"),
        (player().with_seats(0), "1 to 256 seats"),
        (player().with_seats(1 << 20), "1048576 seats"),
        (player().with_checksum_every(0), "checksums must be"),
        (player().with_input_delay(3..=61), "3..=61"),
        (player().with_max_prediction(33), "at most 32"),
        (player().with_part("tick length", 1), "compared already"),
        (player().with_part("mod", "x".repeat(300_000)), "the parts to compare take"),
    ];
    for (setup, problem) in cases {
        let link = Simulation::new(RelayConfig::new(), 0).link(0.0, 0.0, 0.0);
        says(
            Client::<Stick>::join(setup, link, &mut game::world(), game::rules(), game::registry()).unwrap_err(),
            &[problem],
        );
    }
}
