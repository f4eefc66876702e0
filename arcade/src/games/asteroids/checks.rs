//! What `--playtest` checks.

use super::bot;
use super::components::*;
use super::rules::LIVES;
use crate::common::{Transform, count, every};
use dacapo::prelude::*;
use dacapo_playtest::{Dice, Playtest};
use glam::Vec2;

/// Now and then the bot has a turn, since it can aim.
pub fn stick(dice: &mut Dice, world: &World) -> Stick {
    if dice.chance(0.4) {
        return bot::play(world);
    }
    Stick { turn: dice.whole(-1..=1), thrust: dice.chance(0.4), fire: dice.chance(0.5), restart: dice.chance(0.2) }
}

/// The flame trails the ship, so it may stick out.
fn is_on_the_field(world: &World, entity: Entity, at: &Transform) -> bool {
    world.has::<Flame>(entity) || at.position() == at.position().clamp(Vec2::ZERO, world.resource::<Field>().0)
}

fn is_in_play_unless_wrecked(world: &World, ship: Entity, _: &Engine) -> bool {
    world.is_enabled::<Transform>(ship) != world.has::<Wrecked>(ship)
}

pub fn add(playtest: Playtest<'_>) -> Playtest<'_> {
    let score = |world: &World| *world.resource::<Score>();
    let wave = |world: &World| *world.resource::<Wave>();
    playtest
        .with_check("the hooks count the rocks", |world| {
            world.resource::<RockCount>().0 as usize == count::<Rock>(world)
        })
        .with_check("there is one ship, with one flame", |world| {
            [count::<Engine>(world), count::<Flame>(world)] == [1, 1]
        })
        .with_check("there is one saucer at most", |world| count::<Alien>(world) <= 1)
        .with_check("everything is on the field", every(is_on_the_field))
        .with_check("a ship is in play unless it is wrecked", every(is_in_play_unless_wrecked))
        .with_check("no ship flies without a life", move |world| score(world).lives > 0 || count::<Wrecked>(world) > 0)
        .with_check("no life is gained", move |world| score(world).lives <= LIVES)
        .with_check("the best score is the best", move |world| score(world).points <= score(world).best)
        .with_goal("a saucer comes", |world| count::<Alien>(world) > 0)
        .with_goal("the second wave comes", move |world| wave(world).number > 1)
        .with_goal("the game is over", move |world| score(world).lives == 0)
        .with_goal("another game begins", move |world| wave(world).number == 1 && wave(world).began > 0)
        .with_place(move |world| (wave(world).number, score(world).lives, score(world).points / 200))
}
