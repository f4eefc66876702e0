//! Drawing between ticks, through rollbacks and teleports.

use dacapo::mirror::{Blender, Mirror};
use dacapo::prelude::*;

#[derive(Component, Clone, Copy)]
struct Body {
    at: f32,
    speed: f32,
}

/// A world with one body that has moved 1 a tick for 5 ticks, and a blender that has seen it.
struct Stage {
    world: World,
    history: History,
    blender: Blender<f32>,
    body: Entity,
}

impl Stage {
    fn new() -> Self {
        let mut world = World::new();
        let body = world.spawn(Body { at: 0.0, speed: 1.0 });
        let blender = Blender::new(Mirror::new::<&Body, ()>(|body| body.at));
        let blender = blender.with_snap_distance(20.0).with_smoothing(1.0);
        let mut stage = Self { world, history: History::new(99), blender, body };
        for _ in 0..5 {
            stage.run(1).frame(1.0, 0.0);
        }
        stage
    }

    fn run(&mut self, ticks: u32) -> &mut Self {
        let rules = Schedule::new().with(|mut all: Query<&mut Body>| all.for_each(|body| body.at += body.speed));
        for _ in 0..ticks {
            rules.run(&mut self.world, 1.0).unwrap();
            self.history.record(&mut self.world).unwrap();
        }
        self
    }

    fn back(&mut self, ticks: u64) -> &mut Self {
        self.history.rewind(&mut self.world, ticks).unwrap();
        self
    }

    fn set(&mut self, change: impl FnOnce(&mut Body)) -> &mut Self {
        change(self.world.require_mut(self.body).unwrap());
        self
    }

    /// What the frame draws for the body, if anything.
    fn frame(&mut self, fraction: f32, elapsed: f32) -> Option<f32> {
        self.blender.update(&mut self.world, fraction, elapsed).find(|it| it.0 == self.body).map(|it| it.1)
    }
}

#[test]
fn a_body_is_drawn_between_its_last_two_ticks_and_left_alone_once_it_rests() {
    let mut stage = Stage::new();
    assert_eq!(stage.run(1).frame(0.25, 0.0), Some(5.25));
    assert_eq!(stage.frame(0.75, 0.0), Some(5.75));
    assert_eq!(stage.run(4).frame(0.5, 0.0), Some(9.5));
    assert_eq!(stage.set(|body| body.speed = 0.0).run(1).frame(0.5, 0.0), Some(10.0));
    assert_eq!((stage.run(1).frame(0.5, 0.0), stage.blender.get(stage.body)), (None, Some(10.0)));
    assert_eq!(stage.set(|body| body.speed = 2.0).run(1).frame(f32::NAN, f32::NAN), Some(10.0));
    stage.world.despawn(stage.body).unwrap();
    assert_eq!((stage.frame(0.5, 0.0), stage.blender.get(stage.body)), (None, None));
}

#[test]
fn a_correction_does_not_jump_and_halves_in_each_half_life() {
    for new_ticks in [0, 1, 2] {
        let (mut stage, expected) = (Stage::new(), 5.0 + new_ticks as f32);
        stage.back(2).set(|body| body.at += 8.0).run(2 + new_ticks);
        assert!((stage.frame(1.0, 0.0).unwrap() - expected).abs() < 1e-5);
        assert!((stage.frame(1.0, 1.0).unwrap() - (expected + 4.0)).abs() < 1e-5);
        assert!((stage.run(1).frame(1.0, 1.0).unwrap() - (expected + 1.0 + 6.0)).abs() < 1e-5);
        assert_eq!(stage.frame(1.0, 60.0), Some(expected + 1.0 + 8.0));
    }
}

#[test]
fn rollbacks_that_correct_nothing_add_no_lag() {
    let mut stage = Stage::new();
    for tick in 5..20 {
        assert_eq!(stage.back(3).run(4).frame(0.5, 0.0), Some(tick as f32 + 0.5));
    }
}

#[test]
fn a_teleport_and_a_step_back_in_time_are_shown_at_once() {
    let mut stage = Stage::new();
    assert_eq!(stage.set(|body| body.at = 100.0).run(1).frame(0.0, 0.0), Some(101.0));
    stage.blender.snap(stage.body);
    assert_eq!(stage.set(|body| body.at = 103.0).run(1).frame(0.0, 0.0), Some(104.0));
    assert_eq!(stage.run(3).frame(0.5, 0.0), Some(106.5));
    assert_eq!(stage.back(1).frame(0.5, 0.0), Some(106.0));
    assert!(stage.set(|body| body.at = f32::NAN).run(1).frame(0.5, 0.0).unwrap().is_nan());
    assert_eq!(stage.set(|body| body.at = 0.0).run(1).frame(0.5, 0.0), Some(1.0));
}

#[test]
fn a_thing_that_is_spawned_again_goes_on_and_another_with_its_id_starts_anew() {
    for (start, expected) in [(50.0, 52.5), (60.0, 63.0)] {
        let mut stage = Stage::new();
        stage.body = stage.world.spawn(Body { at: 50.0, speed: 1.0 });
        stage.run(1).frame(1.0, 0.0);
        stage.run(1).frame(1.0, 0.0);
        assert_eq!(stage.back(2).world.spawn(Body { at: start, speed: 1.0 }), stage.body);
        assert_eq!(stage.run(3).frame(0.5, 0.0), Some(expected));
    }
}
