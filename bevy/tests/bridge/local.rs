//! A game on one machine: time, input, events and errors.

use bevy_time::{Time, Virtual};
use dacapo::{Button, Schedule};
use dacapo_bevy::{GameWorld, LocalGame, Status};

use crate::game::*;

#[test]
fn each_press_reaches_one_tick_whatever_the_frames_length() {
    let mut stage = Stage::local();
    stage.press(0).frame(0.25).press(0).press(1).frame(0.25);
    assert_eq!(stage.world().tick(), 0);
    stage.frame(3.5).frame(1.0);
    assert_eq!((stage.world().tick(), stage.game().status()), (5, Status::Playing));
    let fired = [Fired(0, 1), Fired(1, 1), Fired(0, 2)];
    assert_eq!((&stage.heard().0[..], &stage.heard().1[..]), (&fired[..], &fired[..]));
}

#[test]
fn a_transform_is_blended_between_ticks_and_follows_a_rewind() {
    let mut stage = Stage::local();
    let shot = stage.press(1).frame(1.0).scene()[0].0;
    assert_eq!(stage.frame(1.25).scene(), [(shot, Some(1), 0.25)]);
    assert_eq!(stage.frame(2.5).scene(), [(shot, Some(1), 2.75)]);

    let history = stage.0.world().non_send::<LocalGame<Button>>().history().unwrap();
    let [start, second] = [0, 2].map(|tick| history.snapshot(tick).unwrap().clone());
    stage.world().restore(&second).unwrap();
    assert_eq!(stage.frame(0.0).scene(), [(shot, Some(1), 1.0)]);
    stage.world().restore(&start).unwrap();
    assert_eq!(stage.frame(0.0).scene(), []);
}

#[test]
fn pausing_virtual_time_pauses_the_game_and_drops_presses() {
    let mut stage = Stage::local();
    stage.0.world_mut().resource_mut::<Time<Virtual>>().pause();
    stage.press(0).frame(2.0);
    assert_eq!((stage.world().tick(), stage.game().status()), (0, Status::Paused));
    stage.0.world_mut().resource_mut::<Time<Virtual>>().unpause();
    assert_eq!(stage.frame(2.0).world().tick(), 2);
    assert_eq!(stage.heard().0, []);
}

#[test]
fn a_new_game_starts_with_new_twins_and_events_and_no_game_has_none() {
    let mut stage = Stage::new(new_world(), LocalGame::<Button>::new(rules(), DELTA));
    stage.press(0).frame(3.0);
    stage.0.insert_resource(GameWorld::new(new_world()));
    assert_eq!(stage.press(1).frame(1.0).scene().iter().map(|twin| twin.1).collect::<Vec<_>>(), [Some(1)]);
    assert_eq!(stage.heard().1, [Fired(0, 1), Fired(1, 1)]);
    stage.0.world_mut().remove_resource::<GameWorld>();
    assert_eq!(stage.frame(1.0).scene(), []);
}

#[test]
fn an_error_stops_the_game_until_it_is_taken() {
    let mut stage = Stage::new(dacapo::World::new(), LocalGame::<Button>::new(rules(), DELTA));
    let tick = stage.frame(1.0).world().tick();
    assert_eq!((stage.frame(2.0).game().status(), stage.world().tick()), (Status::Failed, tick));
    let error = stage.game().take_error().unwrap();
    assert!(error.is::<dacapo::Error>() && error.to_string().contains("Shots"), "{error}");
    *stage.0.world_mut().non_send_mut::<LocalGame<Button>>().schedule_mut() = Schedule::new();
    assert_eq!((stage.frame(1.0).game().status(), stage.world().tick()), (Status::Playing, tick + 1));
}
