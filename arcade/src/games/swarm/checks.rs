//! What `--playtest` checks.

use super::{Life, Population};
use crate::common::{Transform, count, every};
use dacapo::prelude::*;
use dacapo_playtest::Playtest;

pub fn add(playtest: Playtest<'_>) -> Playtest<'_> {
    // A scene may start with fewer, which the first tick makes up for.
    let is_full = |world: &World| count::<Life>(world) >= world.resource::<Population>().0 as usize;
    playtest
        .with_check("the dead are replaced", move |world| world.tick() == 0 || is_full(world))
        .with_check("a dot's life is within its span", every(|_, _, life: &Life| (1..=Life::SPAN).contains(&life.0)))
        .with_check("a position is finite", every(|_, _, at: &Transform| at.position().is_finite()))
}
