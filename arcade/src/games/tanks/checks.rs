//! What `--playtest` checks.

use super::Turret;
use crate::common::{Motion, Transform, count, every};
use dacapo_playtest::Playtest;

pub fn add(playtest: Playtest<'_>) -> Playtest<'_> {
    playtest
        .with_check("a turret has its bullet", every(|world, _, turret: &Turret| world.has::<Transform>(turret.bullet)))
        .with_check("a gun reloads in time", every(|_, _, it: &Turret| it.reload_countdown <= it.reload_time))
        .with_check("a position is finite", every(|_, _, at: &Transform| at.position().is_finite()))
        .with_goal("every tank has fired", |world| count::<Motion>(world) == 2 * count::<Turret>(world))
}
