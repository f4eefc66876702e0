//! What `--playtest` checks.

use super::{Body, GROUND, Pad, Player, Stance};
use crate::common::{Transform, every};
use dacapo::prelude::*;
use dacapo_playtest::{Dice, Playtest};

pub fn pad(dice: &mut Dice) -> Pad {
    Pad { x: dice.whole(-1..=1), y: dice.whole(-1..=1), switch: dice.chance(0.1) }
}

/// Where the player is, and whether in a body.
fn player(world: &World) -> Option<(Transform, bool)> {
    let players = world.query_ref::<(&Transform, Has<Body>), With<Player>>();
    players.iter().next().map(|(&at, has_body)| (at, has_body))
}

pub fn add(playtest: Playtest<'_>) -> Playtest<'_> {
    let fits = |world: &World, entity, stance: &Stance| world.get(entity).map(Stance::of) == Some(*stance);
    playtest
        .with_check("nothing is under the ground", every(|_, _, at: &Transform| at.y <= GROUND))
        .with_check("a stance is that of its body", every(fits))
        .with_goal("the body is left in the air", |world| {
            player(world).is_some_and(|(at, body)| !body && at.y < GROUND)
        })
        .with_goal("the last crate is passed", |world| player(world).is_some_and(|(at, _)| at.x > 1200.0))
        .with_place(|world| player(world).map(|(at, body)| ((at.x / 64.0) as i32, (at.y / 32.0) as i32, body)))
}
