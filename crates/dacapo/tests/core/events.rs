//! Each reader gets each event once, or is told how many it lost.

use dacapo::prelude::*;
use dacapo::{ErrorKind, Retention};

use crate::support::*;

#[derive(Event, Clone)]
struct Beat(u64);

fn beat(mut beats: EventWriter<Beat>, time: Res<Time>) {
    beats.send(Beat(time.tick()));
}

fn listen(mut beats: EventReader<Beat>, mut log: ResMut<Log>) {
    let heard: Vec<_> = beats.read().map(|beat| beat.0).collect();
    log.push(format!("{heard:?} lost {}", beats.lost()));
}

fn every(ticks: u64) -> impl Fn(Res<Time>) -> bool {
    move |time| time.tick().is_multiple_of(ticks)
}

fn play(game: &Schedule, world: &mut World, ticks: u32) -> Vec<String> {
    (0..ticks).for_each(|_| game.run(world, 1.0).unwrap());
    take_log(world)
}

#[test]
fn a_slow_reader_gets_each_event_once_from_before_its_first_run() {
    let game = Schedule::new().with(listen.run_if(every(3))).with(beat);
    assert_eq!(play(&game, &mut logged_world(), 6), ["[1, 2] lost 0", "[3, 4, 5] lost 0"]);
}

#[test]
fn a_reader_that_was_switched_off_is_told_how_many_events_grew_too_old() {
    let (game, mut world) = (Schedule::new().with(beat).with(listen), logged_world());
    world.set_retention::<Beat>(Retention::default().with_seconds(2.0));
    game.switch(&mut world, "listen", false).unwrap();
    assert!(play(&game, &mut world, 9).is_empty());
    game.switch(&mut world, "listen", true).unwrap();
    assert_eq!(play(&game, &mut world, 2), ["[7, 8, 9, 10] lost 6", "[11] lost 0"]);
}

#[test]
fn an_unread_event_outlasts_a_pause_of_any_length() {
    let game = Schedule::new().with(Group::new("rules").with(listen).with(beat).pausable());
    for pause in 0..40 {
        let mut world = logged_world();
        play(&game, &mut world, 3);
        world.insert_resource(Paused);
        play(&game, &mut world, pause);
        world.remove_resource::<Paused>();
        assert_eq!(play(&game, &mut world, 1), ["[3] lost 0"], "after {pause} seconds");
    }
}

#[test]
fn events_sent_in_a_pause_arrive_on_whichever_tick_a_system_ends_it() {
    for pause in 1..12 {
        let resume = (|mut commands: Commands| commands.remove_resource::<Paused>()).run_if(every(pause));
        let (game, mut world) = (Schedule::new().with(beat).with(listen.pausable()).with(resume), logged_world());
        world.set_retention::<Beat>(Retention::default().with_seconds(2.0));
        world.insert_resource(Paused);
        let all = Vec::from_iter(1..=pause + 1);
        assert_eq!(play(&game, &mut world, pause as u32 + 1), [format!("{all:?} lost 0")]);
    }
}

#[test]
fn a_pause_keeps_no_event_that_was_read_or_is_past_the_count() {
    let mut world = logged_world();
    world.insert_resource(Paused);
    play(&Schedule::new().with(beat).with(listen), &mut world, 100);
    assert!(world.events::<Beat>().map(|(tick, _)| tick).eq(89..=100));

    let game = Schedule::new().with(beat).with(listen.pausable());
    world.set_retention::<Beat>(Retention::default().with_count(2));
    play(&game, &mut world, 30);
    world.remove_resource::<Paused>();
    assert_eq!(play(&game, &mut world, 1), ["[130, 131] lost 29"]);
}

#[test]
fn systems_of_one_name_share_what_the_world_remembers_until_they_are_named_apart() {
    let mut world = logged_world();
    let setup = |word, name| Schedule::new().with(say(word).named(name).once());
    assert_eq!(play(&setup("alice", "setup"), &mut world, 1), ["alice"]);
    assert!(play(&setup("bob", "setup"), &mut world, 1).is_empty());
    assert_eq!(play(&setup("bob", "bob/setup"), &mut world, 1), ["bob"]);
}

#[test]
fn events_are_kept_for_ten_seconds_by_default() {
    let (game, mut world) = (Schedule::new().with(beat), logged_world());
    play(&game, &mut world, 100);
    assert!(world.events::<Beat>().map(|(tick, _)| tick).eq(89..=100));
}

#[test]
fn only_the_newest_events_are_kept_past_the_count() {
    let (game, mut world) = (Schedule::new().with(listen), logged_world());
    world.set_retention::<Beat>(Retention::default().with_count(3));
    play(&game, &mut world, 1);
    (0..100).for_each(|value| world.send(Beat(value)));
    assert_eq!(play(&game, &mut world, 1), ["[97, 98, 99] lost 97"]);
}

#[test]
fn a_reader_that_is_added_later_starts_at_the_present() {
    let mut world = logged_world();
    play(&Schedule::new().with(beat), &mut world, 3);
    world.send(Beat(0));
    assert_eq!(play(&Schedule::new().with(beat).with(listen), &mut world, 1), ["[0, 4] lost 0"]);
}

#[test]
fn a_rewind_brings_back_unread_events_and_the_readers_place() {
    let (game, mut world) = (Schedule::new().with(beat).with(listen.run_if(every(4))), logged_world());
    play(&game, &mut world, 6);
    let before = world.snapshot().unwrap();
    let first = play(&game, &mut world, 7);
    world.restore(&before).unwrap();
    assert_eq!(play(&game, &mut world, 7), first);
    assert_eq!(first[0], "[5, 6, 7, 8] lost 0");
}

#[test]
fn two_readers_cannot_share_a_name() {
    let mut world = logged_world();
    assert_error(
        Schedule::new().with(listen).with(listen).run(&mut world, 0.0),
        ErrorKind::BadName,
        &["`listen`", "named"],
    );
    let game = Schedule::new().with(beat).with(listen).with(listen.named("echo"));
    assert_eq!(play(&game, &mut world, 1), ["[1] lost 0", "[1] lost 0"]);
}

#[test]
fn a_view_reads_each_event_once_and_again_after_a_rewind_past_it() {
    let (game, mut world, mut heard) = (Schedule::new().with(beat), logged_world(), Vec::new());
    let mut view = View::new().with(|mut beats: EventReader<Beat>| heard.extend(beats.read().map(|beat| beat.0)));
    play(&game, &mut world, 2);
    let second = world.snapshot().unwrap();
    play(&game, &mut world, 2);
    (0..2).for_each(|_| view.run(&mut world).unwrap());
    world.restore(&second).unwrap();
    play(&game, &mut world, 1);
    view.run(&mut world).unwrap();
    drop(view);
    assert_eq!(heard, [1, 2, 3, 4, 3]);
}
