//! Recording a game, and playing it again.

use dacapo::ErrorKind;
use dacapo::data::{Recorder, Replay};
use dacapo::prelude::*;

use crate::game::{self, Dice, Keys};
use crate::{says, scratch};

fn play_and_record(world: &mut World, recorder: &mut Recorder, ticks: u64) {
    let schedule = game::schedule();
    for _ in 0..ticks {
        game::tick(&schedule, world);
        recorder.record(world).unwrap();
    }
}

fn replay_of(recorder: &Recorder) -> Replay {
    Replay::from_bytes::<Keys>(&recorder.to_bytes().unwrap()).unwrap()
}

#[track_caller]
fn assert_leads_to(replay: &Replay, world: &World) {
    let (registry, mut again) = (game::registry(), World::new());
    replay.play(&registry, &mut again, &game::schedule()).unwrap();
    assert_eq!(registry.diff(world, &again).unwrap().to_string(), "no differences");
}

#[test]
fn a_replay_file_leads_to_the_recorded_state() {
    let (mut world, path) = (game::world(4, 20), scratch("replay").join("game.replay"));
    let mut recorder = Recorder::new::<Keys>(&game::registry(), &mut world).unwrap();
    play_and_record(&mut world, &mut recorder, 40);
    recorder.record(&mut world).unwrap();
    recorder.save(&path).unwrap();
    let replay = Replay::open::<Keys>(&path).unwrap();
    assert_eq!(replay.ticks(), 40);
    assert_leads_to(&replay, &world);
    says(Replay::open::<u8>(&path).unwrap_err(), &["game.replay: input", "expected u8", "frame 1"]);
}

#[test]
fn playback_stops_at_the_first_tick_that_differs() {
    let registry = game::registry();
    let cheat = |mut dice: ResMut<Dice>, time: Res<Time>| dice.0 ^= u64::from(time.tick() == 13);
    for (interval, stop, words) in [(1, 13, "differs at tick 13"), (10, 20, "last agreed at tick 10")] {
        let mut world = game::world(4, 20);
        let mut recorder = Recorder::new::<Keys>(&registry, &mut world).unwrap().with_checksum_every(interval);
        play_and_record(&mut world, &mut recorder, 30);
        let error = replay_of(&recorder).play(&registry, &mut world, &game::schedule().with(cheat)).unwrap_err();
        assert_eq!((error.kind(), world.tick()), (ErrorKind::Diverged, stop));
        says(error, &[words]);
    }
}

#[test]
fn a_replay_follows_the_world_through_rewinds() {
    let (mut world, mut history) = (game::world(4, 20), History::new(100));
    let mut recorder = Recorder::new::<Keys>(&game::registry(), &mut world).unwrap();
    for _ in 0..20 {
        play_and_record(&mut world, &mut recorder, 1);
        history.record(&mut world).unwrap();
    }
    for tick in [5, 20, 15] {
        history.seek(&mut world, tick).unwrap();
        recorder.record(&mut world).unwrap();
        assert_eq!(replay_of(&recorder).ticks(), tick);
    }
    history.seek(&mut world, 10).unwrap();
    world.queue_input(1, Keys { steer: 100, ..Keys::default() });
    play_and_record(&mut world, &mut recorder, 3);
    assert_eq!(replay_of(&recorder).ticks(), 13);
    assert_leads_to(&replay_of(&recorder), &world);
}

#[test]
fn an_edit_a_load_or_a_missed_tick_is_an_error_until_the_recorder_cuts() {
    let edits: [fn(&mut World); 3] = [
        |world| _ = world.spawn(()),
        |world| game::registry().load_bytes(world, include_bytes!("fixtures/format-1.sav")).unwrap(),
        |world| game::tick(&game::schedule(), world),
    ];
    let mut world = game::world(4, 20);
    let mut recorder = Recorder::new::<Keys>(&game::registry(), &mut world).unwrap();
    for edit in edits {
        edit(&mut world);
        game::tick(&game::schedule(), &mut world);
        assert_eq!(recorder.record(&mut world).unwrap_err().kind(), ErrorKind::Edited);
        recorder.cut(&mut world).unwrap();
        play_and_record(&mut world, &mut recorder, 2);
    }
    assert_leads_to(&replay_of(&recorder), &world);
}

/// The fixture is never made again: whatever changes, it must go on playing with its checksums.
#[test]
fn the_replay_of_format_1_plays() {
    let replay = Replay::from_bytes::<Keys>(include_bytes!("fixtures/format-1.replay")).unwrap();
    let (schedule, mut world) = (game::schedule(), World::new());
    let mut playback = replay.start(&game::registry(), &mut world).unwrap();
    assert_eq!((world.tick(), playback.is_finished()), (5, false));
    while playback.step(&mut world, &schedule).unwrap() {}
    assert_eq!((world.tick(), playback.is_finished()), (20, true));
}
