//! Invaders come down five lanes, four to a wave. Each that gets past the cannon costs one of three lives.
//!
//! The bug: the bonus doubles with each wave, and overflows at the sixteenth.

use std::hash::Hash;

use dacapo::prelude::*;
use dacapo_playtest::Dice;
use serde::{Deserialize, Serialize};

use super::Planted;

const LANES: i8 = 5;
const INVADERS: u8 = 4;
const FALL_TICKS: u8 = 12;
const TICKS_APART: u8 = 6;
const RELOAD_TICKS: u8 = 3;

pub struct Waves;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Stick {
    x: i8,
    fire: bool,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Cannon {
    lane: i8,
    reload: u8,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Invader {
    lane: i8,
    height: u8,
}

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Wave {
    number: u32,
    waiting: u8,
    countdown: u8,
    random: u64,
}

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Lives(u8);

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Bonus(u16);

fn shoot(
    mut cannon: Query<&mut Cannon>,
    invaders: Query<(Entity, &Invader)>,
    input: Input<Stick>,
    mut commands: Commands,
) -> Result {
    let (cannon, stick) = (cannon.single_mut()?, input.get(0).copied().unwrap_or_default());
    cannon.lane = (cannon.lane + stick.x).clamp(0, LANES - 1);
    cannon.reload = cannon.reload.saturating_sub(1);
    if stick.fire && cannon.reload == 0 {
        cannon.reload = RELOAD_TICKS;
        let in_lane = invaders.iter().filter(|(_, invader)| invader.lane == cannon.lane);
        if let Some((lowest, _)) = in_lane.min_by_key(|(_, invader)| invader.height) {
            commands.despawn(lowest);
        }
    }
    Ok(())
}

fn descend(mut invaders: Query<(Entity, &mut Invader)>, mut lives: ResMut<Lives>, mut commands: Commands) {
    for (entity, invader) in &mut invaders {
        invader.height -= 1;
        if invader.height == 0 {
            lives.0 = lives.0.saturating_sub(1);
            commands.despawn(entity);
        }
    }
}

fn send(invaders: Query<&Invader>, mut wave: ResMut<Wave>, mut bonus: ResMut<Bonus>, mut commands: Commands) {
    wave.countdown = wave.countdown.saturating_sub(1);
    if wave.waiting > 0 && wave.countdown == 0 {
        wave.random = wave.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        commands.spawn(Invader { lane: ((wave.random >> 33) % LANES as u64) as i8, height: FALL_TICKS });
        (wave.waiting, wave.countdown) = (wave.waiting - 1, TICKS_APART);
    } else if wave.waiting == 0 && invaders.is_empty() {
        (wave.number, wave.waiting) = (wave.number + 1, INVADERS);
        bonus.0 = bonus.0.strict_mul(2);
    }
}

impl Planted for Waves {
    const NAME: &str = "waves";

    type Input = Stick;

    fn registry() -> Registry {
        let mut registry = Registry::new();
        registry.component::<Cannon>("cannon").component::<Invader>("invader");
        registry.resource::<Wave>("wave").resource::<Lives>("lives").resource::<Bonus>("bonus");
        registry
    }

    fn schedule() -> Schedule {
        Schedule::new().with(shoot).with(descend).with(send)
    }

    fn world() -> World {
        let mut world = World::new();
        world.spawn(Cannon { lane: 2, reload: 0 });
        world.insert_resource(Wave { number: 1, waiting: INVADERS, countdown: 0, random: 1 });
        world.insert_resource(Lives(3));
        world.insert_resource(Bonus(1));
        world
    }

    fn input(dice: &mut Dice) -> Stick {
        Stick { x: dice.whole(-1..=1), fire: dice.chance(0.5) }
    }

    fn place(world: &World) -> impl Hash + use<> {
        (world.resource::<Wave>().number, world.resource::<Lives>().0)
    }

    fn is_over(world: &World) -> bool {
        world.resource::<Lives>().0 == 0
    }
}
