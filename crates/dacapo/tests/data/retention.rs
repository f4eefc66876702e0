//! When events are dropped, through saves, restores and checksums.

use dacapo::data::DeterminismCheck;
use dacapo::prelude::*;
use dacapo::{Retention, Threading};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::reloaded;

#[derive(Event, Clone, Serialize, Deserialize)]
struct Beat(u64);

/// How many events a reader has had, and how many it has lost.
#[derive(Resource, Clone, Copy, Default, PartialEq, Debug, Serialize, Deserialize)]
struct Heard<const READER: usize>(u64, u64);

fn beat(mut beats: EventWriter<Beat>, time: Res<Time>) {
    beats.send(Beat(time.tick()));
}

fn listen<const READER: usize>(mut beats: EventReader<Beat>, mut heard: ResMut<Heard<READER>>) {
    *heard = Heard(heard.0 + beats.read().count() as u64, heard.1 + beats.lost());
}

fn every(ticks: u64) -> impl Fn(Res<Time>) -> bool {
    move |time| time.tick().is_multiple_of(ticks)
}

fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.event::<Beat>("beat").resource::<Heard<0>>("heard0").resource::<Heard<1>>("heard1");
    registry
}

fn new_world(retention: Retention) -> World {
    let mut world = World::new();
    world.insert_resource(Heard::<0>::default());
    world.insert_resource(Heard::<1>::default());
    world.set_retention::<Beat>(retention);
    world
}

/// Runs ticks of an eighth of a second, and returns the ticks whose events are kept then.
fn play(game: &Schedule, world: &mut World, ticks: u32) -> Vec<u64> {
    (0..ticks).for_each(|_| game.run(world, 0.125).unwrap());
    world.events::<Beat>().map(|(tick, _)| tick).collect()
}

fn until_read(ticks: u64) -> Retention {
    Retention::default().until_read_keeping_ticks(ticks)
}

#[test]
fn read_events_are_kept_for_the_given_ticks_and_by_default_for_64() {
    for game in [Schedule::new().with(beat).with(listen::<0>), Schedule::new().with(beat)] {
        assert_eq!(play(&game, &mut new_world(until_read(0)), 9), [9]);
        assert_eq!(play(&game, &mut new_world(until_read(2)), 9), [7, 8, 9]);
        assert_eq!(play(&game, &mut new_world(Retention::default().until_read()), 100), Vec::from_iter(36..=100));
    }
}

#[test]
fn the_slowest_reader_decides_even_from_another_schedule_and_a_view_has_no_say() {
    let (game, rare) = (Schedule::new().with(beat).with(listen::<0>), Schedule::new().with(listen::<1>));
    let (mut world, mut view) = (new_world(until_read(0)), View::new().with(|_: EventReader<Beat>| {}));
    view.run(&mut world).unwrap();
    play(&rare, &mut world, 1);
    assert_eq!(play(&game, &mut world, 4), [2, 3, 4, 5]);
    play(&rare, &mut world, 1);
    assert_eq!(play(&game, &mut world, 1), [7]);
    assert_eq!(*world.resource::<Heard<1>>(), Heard(4, 0));
}

#[test]
fn age_and_count_still_drop_unread_events() {
    let game = Schedule::new().with(beat).with(listen::<0>.run_if(|| false));
    assert_eq!(play(&game, &mut new_world(until_read(0).with_seconds(0.25)), 9), [6, 7, 8, 9]);
    assert_eq!(play(&game, &mut new_world(until_read(0).with_count(2)), 9), [8, 9]);
}

#[test]
fn a_reader_that_was_renamed_holds_events_back_only_until_it_has_lost_one() {
    let (game, mut world) = (|name| Schedule::new().with(beat).with(listen::<0>.named(name)), new_world(until_read(0)));
    play(&game("old"), &mut world, 1);
    assert_eq!(play(&game("new"), &mut world, 3), [2, 3, 4]);
    assert_eq!(play(&game("new"), &mut world, 96), [100]);
}

#[test]
fn the_setting_is_saved_in_format_1_and_is_part_of_the_checksum() {
    let (registry, game) = (registry(), Schedule::new().with(beat).with(listen::<0>));
    let mut worlds = [Retention::default(), until_read(0), until_read(2)].map(new_world);
    let [plain, none, two] = worlds.each_mut().map(|world| registry.checksum(world).unwrap());
    assert!(plain != none && none != two && two != plain);

    let save = registry.save_bytes(&worlds[2]).unwrap();
    assert!(save.starts_with(b"dacapoS\x01"));
    // An older program refuses a third field in the retention.
    let stored = |text: &[u8]| save.windows(text.len()).any(|window| window == text);
    assert!(stored(b"\x82\xa7seconds") && stored(b"dacapo:until_read:2\x00"));
    assert_eq!(play(&game, &mut reloaded(&registry, &worlds[2]), 9), [7, 8, 9]);
}

#[test]
fn a_retention_in_a_games_own_data_has_the_new_field_only_if_it_is_set() {
    let texts = [r#"{"seconds":10.0,"count":1048576}"#, r#"{"seconds":10.0,"count":1048576,"until_read":2}"#];
    for (retention, text) in [Retention::default(), until_read(2)].into_iter().zip(texts) {
        assert_eq!(serde_json::to_string(&retention).unwrap(), text);
        assert_eq!(serde_json::from_str::<Retention>(text).unwrap(), retention);
    }
}

#[test]
fn dropping_read_events_is_the_same_on_any_threads_and_after_a_rewind_or_a_load() {
    let game = Schedule::new().with(listen::<0>).with(listen::<1>.run_if(every(5))).with(beat);
    DeterminismCheck::new(&registry(), &game).with_ticks(24).run(|| new_world(until_read(1))).unwrap();
}

/// A channel as a plain list, for the schedule of the test below.
#[derive(Clone, Default)]
struct Model {
    /// The tick of each event ever sent, and when its age starts, in eighths of a second.
    events: Vec<(u64, u64)>,
    dropped: usize,
    positions: Option<[usize; 2]>,
    tick: u64,
    elapsed: u64,
    paused: bool,
    eighths: u64,
    count: usize,
    until_read: Option<u64>,
}

impl Model {
    fn send(&mut self, tick: u64) {
        let same_tick = self.events[self.dropped..].last().filter(|last| last.0 == tick);
        self.events.push((tick, same_tick.map_or(self.elapsed, |last| last.1)));
        self.dropped = self.dropped.max(self.events.len().saturating_sub(self.count));
    }

    fn run(&mut self, eighths: u64) {
        let unread = *self.positions.get_or_insert([self.dropped; 2]).iter().min().unwrap();
        while let Some(&(tick, born)) = self.events.get(self.dropped) {
            let read = self.events.get(unread).is_none_or(|next| next.0 > tick);
            if self.elapsed - born <= self.eighths && !(read && self.until_read.is_some_and(|n| tick + n <= self.tick))
            {
                break;
            }
            self.dropped += 1;
        }
        (self.tick, self.elapsed) = (self.tick + 1, self.elapsed + eighths);
        let (end, positions) = (self.events.len(), self.positions.as_mut().unwrap());
        positions[0] = if self.paused { positions[0] } else { end };
        positions[1] = if self.tick.is_multiple_of(11) { end } else { positions[1] };
        let unread = positions[0].min(positions[1]).max(self.dropped);
        self.send(self.tick);

        let (tick, born) = self.events[unread.max(self.dropped)];
        if self.paused && self.elapsed - born > self.eighths {
            self.dropped += self.events[self.dropped..].iter().take_while(|event| event.0 < tick).count();
            self.events[self.dropped..].iter_mut().for_each(|event| event.1 = self.elapsed);
        }
    }
}

#[test]
fn a_channel_matches_a_plain_list_and_its_checksum_that_of_a_loaded_copy() {
    let registry = registry();
    let game = Schedule::new().with(listen::<0>.pausable()).with(listen::<1>.run_if(every(11))).with(beat);
    let game = game.with_threading(Threading::Always);
    for seed in 0..8 {
        let (mut rng, mut world) = (Rng::with_seed(seed), new_world(Retention::default()));
        let (mut model, mut pasts) = (Model { eighths: 80, count: 1 << 20, ..Model::default() }, Vec::new());
        for step in 0..250 {
            match rng.u32(..16) {
                0 => pasts.push((world.snapshot().unwrap(), model.clone())),
                1 | 2 if !pasts.is_empty() => {
                    let (snapshot, past) = rng.choice(&pasts).unwrap();
                    world.restore(snapshot).unwrap();
                    model = past.clone();
                }
                3 => registry.save_bytes(&world).and_then(|save| registry.load_bytes(&mut world, &save)).unwrap(),
                4 => {
                    model.paused = rng.bool();
                    _ = if model.paused { world.insert_resource(Paused) } else { world.remove_resource::<Paused>() };
                }
                5 => {
                    (model.eighths, model.count) =
                        (rng.choice([1, 12, 500]).unwrap(), rng.choice([3, 40, 999]).unwrap());
                    model.until_read = rng.choice([None, None, Some(0), Some(20)]).unwrap();
                    model.dropped = model.dropped.max(model.events.len().saturating_sub(model.count));
                    let retention = model.until_read.map_or(Retention::default(), until_read);
                    world.set_retention::<Beat>(
                        retention.with_seconds(model.eighths as f64 / 8.0).with_count(model.count as u64),
                    );
                }
                6..9 => (0..rng.u32(1..6)).for_each(|_| {
                    world.send(Beat(step));
                    model.send(model.tick + 1);
                }),
                _ => (0..rng.choice([1, 1, 3, 30]).unwrap()).for_each(|_| {
                    let eighths = rng.u64(..2);
                    game.run(&mut world, eighths as f32 / 8.0).unwrap();
                    model.run(eighths);
                }),
            }
            let expected: Vec<_> = model.events[model.dropped..].iter().map(|event| event.0).collect();
            assert_eq!(play(&game, &mut world, 0), expected, "seed {seed}, step {step}");
            if rng.u32(..4) > 0 {
                let afresh = registry.checksum(&mut reloaded(&registry, &world)).unwrap();
                assert_eq!(registry.checksum(&mut world).unwrap(), afresh, "seed {seed}, step {step}");
            }
        }
    }
}
