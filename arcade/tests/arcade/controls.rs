//! The keys that every game shares, pressed without a window.

use crate::support::{Folder, games};
use arcade::{Controls, Key, Keyboard, Options, Run, TICK};
use clap::Parser;
use std::ffi::OsStr;

struct Player {
    run: Run,
    controls: Controls,
}

impl Player {
    fn of(words: &str) -> Self {
        Self::with(format!("arcade {words}").split_whitespace().map(OsStr::new))
    }

    fn with<'a>(words: impl IntoIterator<Item = &'a OsStr>) -> Self {
        let mut run = Run::new(Options::parse_from(words)).unwrap();
        Self { controls: Controls::new(&mut run).unwrap(), run }
    }

    /// Holds keys for some frames of one tick's length, then lets go.
    fn hold(&mut self, keys: &[Key], frames: u32) -> &mut Self {
        for frame in 0..frames {
            self.frame(TICK, Keyboard::new(keys, if frame == 0 { keys } else { &[] }));
        }
        self.frame(0.0, Keyboard::default());
        self
    }

    fn frame(&mut self, seconds: f32, keyboard: Keyboard) {
        self.controls.frame(&mut self.run, seconds, keyboard).unwrap();
        self.run.session.draw().unwrap();
    }

    fn tap(&mut self, key: Key) -> &mut Self {
        self.frame(0.0, Keyboard::pressing(&[key]));
        self.wait(0)
    }

    fn wait(&mut self, frames: u32) -> &mut Self {
        self.hold(&[], frames)
    }

    fn tick(&self) -> u64 {
        self.run.session.world.tick()
    }

    fn checksum(&mut self) -> u64 {
        self.run.session.checksum().unwrap()
    }
}

fn every_game() -> impl Iterator<Item = Player> {
    games().map(|(game, small)| Player::of(&format!("{game} {small} --bot")))
}

#[test]
fn p_pauses_and_period_steps_in_every_game() {
    for mut player in every_game() {
        let running = player.wait(10).checksum();
        assert_eq!(player.tap(Key::P).wait(10).checksum(), running);
        assert_eq!(player.controls.status(&player.run), "paused, tick 10");
        assert_eq!(player.hold(&[Key::Period], 5).tick(), 11);
        assert_eq!(player.tap(Key::P).wait(4).tick(), 15);
        assert_eq!(player.tap(Key::Period).wait(4).tick(), 16);
    }
}

#[test]
fn backspace_rewinds_every_game_exactly() {
    for mut player in every_game() {
        let [start, middle, end] = [0, 30, 20].map(|frames| player.wait(frames).checksum());
        assert_eq!(player.hold(&[Key::Backspace], 20).checksum(), middle);
        assert_eq!(player.wait(20).checksum(), end);
        assert_eq!(player.tap(Key::P).tap(Key::Backspace).wait(3).tick(), 49);
        assert_eq!(player.hold(&[Key::Backspace], 100).checksum(), start);
    }
}

#[test]
fn save_continued_with_drawing_equals_never_stopping_without() {
    let folder = Folder::new();
    for (game, small) in games() {
        let straight = folder.ending(&format!("{game} {small}"));
        let mut player = Player::of(&format!("{game} {small} --bot"));
        player.wait(300).run.session.save(&folder.path("a.sav")).unwrap();
        assert_eq!(folder.ending(&format!("{game} --load a.sav --ticks 300")), straight);
        player.wait(7).run.session.load(&folder.path("a.sav")).unwrap();
        assert_eq!(format!("tick 600 checksum {:016x}", player.wait(300).checksum()), straight);
    }
}

#[test]
fn recording_follows_keys_rewinds_and_loads() {
    let folder = Folder::new();
    let mut player = Player::of("jump --record unused");
    player.run.options.record = Some(folder.path("a.replay"));
    player.hold(&[Key::Right, Key::Space], 20).run.session.save(&folder.path("a.sav")).unwrap();
    player.hold(&[Key::Enter], 20).hold(&[Key::Backspace], 25).hold(&[Key::Left], 30);
    player.run.session.load(&folder.path("a.sav")).unwrap();
    player.hold(&[Key::Left], 10).hold(&[Key::Backspace], 3).run.finish().unwrap();
    assert_eq!(folder.ending("jump --replay a.replay"), format!("tick 27 checksum {:016x}", player.checksum()));
}

#[test]
fn replay_can_be_paused_and_rewound_but_takes_no_other_keys() {
    let folder = Folder::new();
    let end = folder.ending("jump --ticks 60 --record a.replay");
    let mut player =
        Player::with(["arcade".as_ref(), "jump".as_ref(), "--replay".as_ref(), folder.path("a.replay").as_os_str()]);
    assert_eq!(player.hold(&[Key::Left], 40).hold(&[Key::Backspace], 15).tap(Key::P).wait(5).tick(), 25);
    assert_eq!(player.tap(Key::F9).controls.notice(), Some("A replay cannot load a save"));
    assert!(player.tap(Key::P).wait(50).run.is_over());
    assert_eq!(format!("tick 60 checksum {:016x}", player.checksum()), end);
}

#[test]
fn huge_world_is_recorded_less_often_and_still_rewinds() {
    let mut player = Player::of("swarm --count 100000");
    player.run.session.play(7).unwrap();
    assert_eq!(player.run.session.history.len(), 3);
    assert_eq!(player.tap(Key::Backspace).tick(), 6);
    assert_eq!(player.tap(Key::Backspace).tick(), 3);
}

#[test]
fn tanks_waits_for_space_until_p_lets_it_run() {
    let mut player = Player::of("tanks");
    assert_eq!(player.wait(5).tick(), 0);
    assert_eq!(player.hold(&[Key::Space], 5).tap(Key::Space).tick(), 2);
    assert_eq!(player.tap(Key::P).wait(5).tick(), 7);
}

#[test]
fn press_counts_once_in_a_frame_that_runs_no_tick_or_two() {
    for seconds in [0.0, 2.0 * TICK] {
        let mut player = Player::of("jump");
        player.frame(seconds, Keyboard::new(&[], &[Key::Enter]));
        let world = &player.wait(2).run.session.world;
        assert!(!world.has::<arcade::games::jump::Body>(world.named("player").unwrap()));
    }
}

#[test]
fn run_stops_at_its_last_tick_even_within_a_frame() {
    let mut player = Player::of("jump --ticks 3");
    player.frame(4.0 * TICK, Keyboard::default());
    assert!(player.tick() == 3 && player.run.is_over());
}
