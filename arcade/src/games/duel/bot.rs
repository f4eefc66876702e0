use super::rules::BULLET_SPEED;
use super::{Gun, Orders, Round, Tank};
use crate::common::{Motion, Transform, direction};
use dacapo::prelude::*;
use glam::Vec2;

/// Circles the nearest enemy, and shoots at where it will be. `None` leaves the tank alone.
pub fn orders(world: &World, player: usize) -> Option<Orders> {
    world.resource::<Round>().by_hand.get(player).filter(|&&ticks| ticks == 0)?;
    let tanks = world.query_ref::<(Entity, &Tank, &Transform, &Motion), ()>();
    let guns = world.query_ref::<(&Gun, &ChildOf), ()>();
    let (me, _, hull, _) = tanks.iter().find(|(_, tank, ..)| tank.player == player)?;
    let (gun, _) = guns.iter().find(|(_, parent)| parent.0 == me)?;

    let enemies = tanks.iter().filter(|enemy| enemy.0 != me);
    let enemies = enemies.map(|(_, _, place, motion)| (place.position() - hull.position(), motion.velocity()));
    let (offset, velocity) = enemies.min_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()))?;

    // Each bot changes direction at a rhythm of its own, so that two never mirror each other for long.
    let clockwise = (world.tick() / (170 + 47 * player as u64)).is_multiple_of(2);
    let sideways = offset.normalize_or_zero().perp() * if clockwise { 1.0 } else { -1.0 };
    let course = sideways + offset.normalize_or_zero() * (offset.length() - 200.0) / 150.0;
    let steer = turn_towards(hull.rotation, course, 0.25);
    let turn = turn_towards(hull.rotation + gun.angle, offset + velocity * offset.length() / BULLET_SPEED, 0.06);
    Some(Orders { left: (steer >= 0).into(), right: (steer <= 0).into(), turn, fire: turn == 0, by_hand: false })
}

/// 1 to turn clockwise from `angle` to `goal`, -1 for the other way, and 0 within about `slack` radians of it.
fn turn_towards(angle: f32, goal: Vec2, slack: f32) -> i8 {
    let (facing, goal) = (direction(angle), goal.normalize_or_zero());
    match facing.perp_dot(goal) {
        side if side.abs() < slack && facing.dot(goal) > 0.0 => 0,
        side if side < 0.0 => -1,
        _ => 1,
    }
}
