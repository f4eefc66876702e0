//! A run across ten ledges, with a pit between each two. On the last stands a wall that seals off a gem.
//!
//! The bug: only where a move ends is tested against the wall, so a dash can carry a jump through it.

use std::hash::Hash;

use dacapo::prelude::*;
use dacapo_playtest::Dice;
use serde::{Deserialize, Serialize};

use super::{Planted, only};

/// From where, to where, and how high.
const LEDGES: [(f32, f32, f32); 10] = [
    (-20.0, 60.0, 0.0),
    (110.0, 145.0, 10.0),
    (200.0, 230.0, 25.0),
    (295.0, 325.0, 15.0),
    (375.0, 400.0, 35.0),
    (470.0, 495.0, 20.0),
    (550.0, 575.0, 35.0),
    (640.0, 665.0, 30.0),
    (715.0, 740.0, 50.0),
    (800.0, 930.0, 40.0),
];
const WALL: std::ops::Range<f32> = 880.0..888.0;
const RUN_SPEED: f32 = 3.0;
const DASH_SPEED: f32 = 8.6;

pub struct Ledges;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Pad {
    x: i8,
    jump: bool,
    dash: bool,
}

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Position {
    x: f32,
    y: f32,
}

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Runner {
    dx: f32,
    dy: f32,
    grounded: bool,
    /// Each jump has one dash.
    dashed: bool,
    dash_ticks: u8,
}

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Gems(u32);

fn steer(mut runners: Query<&mut Runner>, input: Input<Pad>) {
    let pad = input.get(0).copied().unwrap_or_default();
    runners.for_each(|runner| {
        let way = f32::from(pad.x);
        if pad.dash && pad.x != 0 && !runner.grounded && !runner.dashed && runner.dy < 0.0 {
            (runner.dashed, runner.dash_ticks, runner.dx) = (true, 3, way * DASH_SPEED);
        }
        if runner.dash_ticks > 0 {
            runner.dash_ticks -= 1;
        } else {
            runner.dx = (runner.dx + (way * RUN_SPEED - runner.dx) * 0.3).clamp(-RUN_SPEED, RUN_SPEED);
        }
        runner.dy = if pad.jump && runner.grounded { 6.0 } else { runner.dy - 0.5 };
    });
}

fn travel(mut runners: Query<(&mut Position, &mut Runner)>) {
    runners.for_each(|(at, runner)| {
        let (x, y) = (at.x + runner.dx, at.y + runner.dy);
        if WALL.contains(&x) {
            runner.dx = 0.0;
        } else {
            at.x = x;
        }
        let ledge = LEDGES.iter().find(|(from, to, top)| (*from..*to).contains(&at.x) && at.y >= *top && y <= *top);
        (at.y, runner.grounded) = (ledge.map_or(y, |ledge| ledge.2), ledge.is_some());
        if runner.grounded {
            (runner.dy, runner.dashed) = (0.0, false);
        }
    });
}

fn collect(runners: Query<(&Position, &Runner)>, mut gems: ResMut<Gems>) {
    if runners.iter().any(|(at, runner)| runner.grounded && at.x > WALL.end) {
        gems.0 = 1;
    }
}

impl Planted for Ledges {
    const NAME: &str = "ledges";

    type Input = Pad;

    fn registry() -> Registry {
        let mut registry = Registry::new();
        registry.component::<Position>("position").component::<Runner>("runner").resource::<Gems>("gems");
        registry
    }

    fn schedule() -> Schedule {
        Schedule::new().with(steer).with(travel).with(collect)
    }

    fn world() -> World {
        let mut world = World::new();
        world.spawn((Position::default(), Runner { grounded: true, ..Runner::default() }));
        world.insert_resource(Gems(0));
        world
    }

    fn input(dice: &mut Dice) -> Pad {
        Pad { x: dice.whole(-1..=1), jump: dice.chance(0.5), dash: dice.chance(0.3) }
    }

    fn place(world: &World) -> impl Hash + use<> {
        let Position { x, y } = only(world);
        ((x / 16.0).floor() as i32, (y / 16.0).floor() as i32)
    }

    fn holds(world: &World) -> bool {
        world.resource::<Gems>().0 == 0
    }

    fn is_over(world: &World) -> bool {
        only::<Position>(world).y < -20.0
    }
}
