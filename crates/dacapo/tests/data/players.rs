//! Joins, leaves and players' commands: the second input of a tick.

use dacapo::data::{DataErrorKind, DeterminismCheck, Recorder, Replay};
use dacapo::prelude::*;
use dacapo::{ErrorKind, PlayerCommands, Roster};
use serde::{Deserialize, Serialize};

use crate::says;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Order {
    Say(String),
    March(Vec<u32>),
}

/// All that the rules were told, in order.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Diary(Vec<String>);

fn note(roster: Roster, orders: PlayerCommands<Order>, input: Input<u8>, mut diary: ResMut<Diary>) {
    diary.0.extend(roster.left().map(|player| format!("-{player}")));
    diary.0.extend(roster.joined().map(|player| format!("+{player}")));
    diary.0.extend(orders.iter().map(|(player, order)| format!("{player} {order:?}")));
    diary.0.extend(input.iter().map(|(player, input)| format!("{player} holds {input}")));
}

fn game() -> (World, Schedule, Registry) {
    let (mut world, mut registry) = (World::new(), Registry::new());
    world.insert_resource(Diary::default());
    registry.resource::<Diary>("diary");
    (world, Schedule::new().with(note), registry)
}

fn diary(world: &World) -> &[String] {
    &world.resource::<Diary>().0
}

/// Queues a seeded mix, and returns what the rules should see of it.
fn queue(world: &mut World, rng: &mut fastrand::Rng) -> Vec<String> {
    let mut lines = Vec::new();
    for order in 0..rng.u32(..6) {
        let (player, kind) = (rng.usize(..3), rng.u8(..4));
        let march = Order::March(vec![order; rng.usize(..3)]);
        lines.push(match kind {
            0 => ((0, player, 0), format!("-{player}"), world.queue_leave(player)),
            1 => ((1, player, 0), format!("+{player}"), world.queue_join(player)),
            2 => ((2, player, order), format!("{player} {march:?}"), world.queue_command(player, march)),
            _ => ((3, player, 0), format!("{player} holds 7"), world.queue_input(player, 7_u8)),
        });
    }
    lines.sort();
    lines.dedup();
    lines.into_iter().map(|line| line.1).collect()
}

#[test]
fn exactly_one_tick_sees_them_and_histories_and_replays_keep_them() {
    for seed in 0..20 {
        let ((mut world, rules, registry), rng) = (game(), &mut fastrand::Rng::with_seed(seed));
        let (mut history, mut expected) = (History::new(100), Vec::new());
        let recorder = Recorder::new::<u8>(&registry, &mut world).unwrap();
        let mut recorder = recorder.with_commands::<Order>().with_checksum_every(2);
        history.record(&mut world).unwrap();
        for tick in 1..=30 {
            expected.extend(queue(&mut world, rng));
            rules.run(&mut world, 0.1).unwrap();
            history.record(&mut world).unwrap();
            recorder.record(&mut world).unwrap();
            assert_eq!(diary(&world), expected);

            let (mut fork, delta) = history.fork_before(&world, tick).unwrap();
            rules.run(&mut fork, delta).unwrap();
            assert_eq!(diary(&fork), expected);
            // Adding to a repeated tick leaves the history's own copy alone.
            history.fork_before(&world, tick).unwrap().0.queue_command(0, Order::Say("no".into()));
        }
        let next = queue(&mut world, rng);
        history.rerun(&mut world, &rules, rng.u64(..30)).unwrap();
        assert_eq!(diary(&world), expected);

        let replay = Replay::from_bytes_with_commands::<u8, Order>(&recorder.to_bytes().unwrap()).unwrap();
        let mut again = World::new();
        replay.play(&registry, &mut again, &rules).unwrap();
        assert_eq!(diary(&again), expected);

        rules.run(&mut world, 0.1).unwrap();
        assert_eq!(diary(&world), [expected, next].concat());
    }
}

#[test]
fn a_replay_is_format_2_only_while_it_holds_one_of_them() {
    let (mut world, rules, registry) = game();
    let mut recorder = Recorder::new::<u8>(&registry, &mut world).unwrap();
    let mut tick = |world: &mut World| {
        rules.run(world, 0.1).unwrap();
        recorder.record(world).map(|()| recorder.to_bytes().unwrap())
    };
    assert_eq!(tick(&mut world).unwrap()[7], 1);
    let before = world.snapshot().unwrap();
    world.queue_join(1);
    assert_eq!(tick(&mut world).unwrap()[7], 2);
    let bytes = tick(&mut world).unwrap();
    assert_eq!((bytes[7], Replay::from_bytes::<u8>(&bytes).unwrap().ticks()), (2, 3));
    world.restore(&before).unwrap();
    assert_eq!(tick(&mut world).unwrap()[7], 1);

    world.queue_command(0, Order::Say("hi".into()));
    says(tick(&mut world).unwrap_err(), &["commands", "Recorder::with_commands"]);
}

const FORMAT_2: &[u8] = include_bytes!("fixtures/format-2.replay");

/// The fixture is never made again: whatever changes, it must go on playing with its checksums.
#[test]
fn the_replay_of_format_2_plays() {
    let (mut world, rules, registry) = game();
    Replay::from_bytes_with_commands::<u8, Order>(FORMAT_2).unwrap().play(&registry, &mut world, &rules).unwrap();
    assert_eq!(diary(&world), ["+0", "+2", "0 Say(\"hi\")", "2 March([4, 5])", "2 March([])", "2 holds 9", "-0"]);
    assert_eq!(world.tick(), 4);
}

#[test]
fn make_fixture() {
    let (mut world, rules, registry) = game();
    let mut recorder =
        Recorder::new::<u8>(&registry, &mut world).unwrap().with_commands::<Order>().with_checksum_every(2);
    for tick in 1..=4 {
        match tick {
            1 => {
                world.queue_join(2);
                world.queue_join(0)
            }
            2 => {
                world.queue_command(2, Order::March(vec![4, 5]));
                world.queue_command(2, Order::March(vec![]));
                world.queue_command(0, Order::Say("hi".into()));
                world.queue_input(2, 9_u8)
            }
            4 => world.queue_leave(0),
            _ => {}
        }
        rules.run(&mut world, 0.1).unwrap();
        recorder.record(&mut world).unwrap();
    }
    recorder.save("tests/data/fixtures/format-2.replay").unwrap();
}

#[test]
fn a_replay_with_commands_says_what_it_needs() {
    says(Replay::from_bytes::<u8>(FORMAT_2).unwrap_err(), &["frame 2", "open_with_commands"]);
    says(Replay::from_bytes_with_commands::<u8, bool>(FORMAT_2).unwrap_err(), &["frame 2", "command"]);
    for (version, kind) in [(1, DataErrorKind::Damaged), (3, DataErrorKind::Version)] {
        let mut bytes = FORMAT_2.to_vec();
        bytes[7] = version;
        dacapo::__private::reseal(&mut bytes);
        assert_eq!(Replay::from_bytes_with_commands::<u8, Order>(&bytes).unwrap_err().kind(), kind);
    }
}

#[test]
fn a_command_of_another_type_fails_the_system_that_reads_it() {
    let (mut world, rules, _) = game();
    world.queue_command(0, 5_u32);
    says(rules.run(&mut world, 0.1).unwrap_err(), &["note", "command is of type u32, not Order"]);
}

#[test]
fn the_determinism_check_gives_them_to_every_run() {
    let (_, rules, registry) = game();
    let check = |rules: &Schedule| {
        DeterminismCheck::new(&registry, rules)
            .with_ticks(6)
            .with_joins(|world| vec![3, world.tick() as usize, 3])
            .with_leaves(|world| Vec::from_iter((world.tick() == 4).then_some(1)))
            .with_commands(|world| vec![(1, Order::March(vec![world.tick() as u32])), (0, Order::March(vec![]))])
            .run(|| game().0)
    };
    check(&rules).unwrap();

    static CALLS: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
    let forgetful = |roster: Roster, orders: PlayerCommands<Order>, mut diary: ResMut<Diary>| {
        if roster.left().eq([1]) && roster.joined().eq([3, 4]) && orders.iter().map(|it| it.0).eq([0, 1]) {
            diary.0.push(CALLS.fetch_add(1, std::sync::atomic::Ordering::Relaxed).to_string());
        }
    };
    let error = check(&rules.with(forgetful)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Diverged);
    says(error, &["tick 5"]);
}

#[test]
fn commands_count_in_a_historys_budget() {
    let (mut world, mut history) = (World::new(), History::with_budget(1 << 20).with_command_heap(Vec::<u8>::len));
    for _ in 0..100 {
        world.queue_command(0, vec![0_u8; 100_000]);
        Schedule::new().run(&mut world, 0.1).unwrap();
        history.record(&mut world).unwrap();
    }
    assert!((8..=10).contains(&history.len()), "{}", history.len());
}
