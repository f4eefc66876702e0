//! One maker for each kind of entity. What a kind always starts with is in `kinds.json`.

use super::Asteroids;
use super::components::{Rock, RockSize, Shield, Spin, Sprite};
use crate::Game;
use crate::common::{Motion, Rng, Transform, direction};
use dacapo::data::{DataError, Prefab};
use dacapo::prelude::*;
use glam::Vec2;
use std::sync::LazyLock;

struct Kinds {
    ship: Prefab,
    missile: Prefab,
    rocks: [Prefab; 3],
    saucer: Prefab,
    alien_shot: Prefab,
    explosion: Prefab,
}

static KINDS: LazyLock<Kinds> = LazyLock::new(|| read_kinds().expect("the kinds are built into the program"));

fn read_kinds() -> Result<Kinds, DataError> {
    let scene = Asteroids::registry().parse_scene("kinds.json", include_str!("kinds.json"))?;
    Ok(Kinds {
        ship: scene.prefab("ship")?,
        missile: scene.prefab("missile")?,
        rocks: [scene.prefab("large_rock")?, scene.prefab("medium_rock")?, scene.prefab("small_rock")?],
        saucer: scene.prefab("saucer")?,
        alien_shot: scene.prefab("alien_shot")?,
        explosion: scene.prefab("explosion")?,
    })
}

/// The ship, with its flame.
pub fn ship(commands: &mut Commands, at: Vec2) -> Entity {
    commands.spawn_prefab(&KINDS.ship, launch(at))
}

/// What the ship starts each life with.
pub fn launch(at: Vec2) -> impl Bundle {
    let upright = KINDS.ship.get::<Transform>().map_or(0.0, |transform| transform.rotation);
    (turned(at, upright), Motion::default(), KINDS.ship.get().copied().unwrap_or(Shield(0)))
}

/// A rock of any shape that drifts along `heading`, a little faster or slower than is usual for its size.
pub fn rock(commands: &mut Commands, size: RockSize, at: Vec2, heading: f32, rng: &mut Rng) -> Entity {
    commands.spawn_prefab_with(&KINDS.rocks[size as usize], |rock| {
        let speed = rock.component::<Rock>().speed * rng.float(0.6..1.3);
        *rock.component() = turned(at, rng.angle());
        *rock.component() = Motion::new(direction(heading) * speed);
        rock.component::<Spin>().0 *= rng.float(-1.0..1.0);
        rock.component::<Sprite>().frame = rng.whole(0..=3);
    })
}

/// One of the ship's missiles.
pub fn missile(commands: &mut Commands, at: Vec2, velocity: Vec2) -> Entity {
    commands.spawn_prefab(&KINDS.missile, flying(at, velocity))
}

/// One of the saucer's shots.
pub fn alien_shot(commands: &mut Commands, at: Vec2, velocity: Vec2) -> Entity {
    commands.spawn_prefab(&KINDS.alien_shot, flying(at, velocity))
}

/// A saucer that flies to the right if `way` is 1, and to the left if it is -1.
pub fn saucer(commands: &mut Commands, at: Vec2, way: f32) -> Entity {
    commands.spawn_prefab_with(&KINDS.saucer, |saucer| {
        saucer.insert(Transform::at(at)).component::<Motion>().dx *= way;
    })
}

/// An explosion where something was.
pub fn explosion(commands: &mut Commands, place: Transform) -> Entity {
    commands.spawn_prefab(&KINDS.explosion, place)
}

fn turned(at: Vec2, rotation: f32) -> Transform {
    Transform { rotation, ..Transform::at(at) }
}

fn flying(at: Vec2, velocity: Vec2) -> impl Bundle {
    (turned(at, libm::atan2f(velocity.y, velocity.x)), Motion::new(velocity))
}
