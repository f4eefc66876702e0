//! The player that no key drives: it turns to where the nearest target will be, and fires.

use super::components::{Bounty, Engine, Field, Gun, Stick};
use crate::common::{Motion, Transform, direction};
use dacapo::prelude::*;

/// How far it expects a missile to carry.
const RANGE: f32 = 330.0;

pub fn play(world: &World) -> Stick {
    let ships = world.query_ref::<(&Transform, &Motion, &Gun), With<Engine>>();
    let (Ok((ship, drift, gun)), Some(field)) = (ships.single(), world.get_resource::<Field>()) else {
        return Stick { restart: true, ..Stick::default() };
    };
    let targets = world.query_ref::<(&Transform, &Motion), With<Bounty>>();
    let sighted = targets.iter().map(|(target, motion)| (field.offset(ship.position(), target.position()), motion));
    let Some((offset, motion)) =
        sighted.min_by(|one, other| one.0.length_squared().total_cmp(&other.0.length_squared()))
    else {
        return Stick::default();
    };
    let distance = offset.length();
    let lead = offset + (motion.velocity() - drift.velocity()) * distance / gun.speed;
    let (facing, wanted) = (direction(ship.rotation), lead.normalize_or_zero());
    let (ahead, aside) = (facing.dot(wanted), facing.perp_dot(wanted));
    let on_target = ahead > 0.0 && aside.abs() < 0.04;
    Stick {
        turn: if on_target { 0 } else { aside.signum() as i8 },
        thrust: ahead > 0.9 && distance > RANGE * 0.6 && drift.velocity().length() < 2.5,
        fire: ahead > 0.98 && distance < RANGE,
        restart: false,
    }
}
