//! What `--playtest` checks.

use super::rules::{FULL_HEALTH, TANK_RADIUS};
use super::{Bullet, Gun, Orders, Pillar, Round, Tank, bot};
use crate::common::{Transform, count, every};
use crate::draw::SCREEN;
use dacapo::prelude::*;
use dacapo_playtest::{Dice, Playtest};
use glam::Vec2;

/// Now and then the bot has a turn, since it can aim.
pub fn orders(dice: &mut Dice, world: &World, player: usize) -> Orders {
    if dice.chance(0.4) {
        return bot::orders(world, player).unwrap_or_default();
    }
    let [left, right, turn] = [(); 3].map(|()| dice.whole(-1..=1));
    Orders { left, right, turn, fire: dice.chance(0.5), by_hand: false }
}

/// Whether an entity is on the field, and at least `margin` from its edges.
fn is_within(world: &World, entity: Entity, margin: f32) -> bool {
    let at = world.get(entity).map(Transform::position);
    at.is_some_and(|at| at == at.clamp(Vec2::splat(margin), SCREEN - margin))
}

/// Tanks push each other, so one may overlap a pillar a little.
fn is_clear_of_pillars(world: &World, tank: Entity, _: &Tank) -> bool {
    let pillars = world.query_ref::<(&Pillar, &Transform), ()>();
    world.get(tank).map(Transform::position).is_some_and(|at| {
        pillars.iter().all(|(pillar, place)| at.distance(place.position()) > pillar.radius + TANK_RADIUS / 2.0)
    })
}

/// Each player's health, which is 0 for one with no tank.
fn healths(world: &World) -> Vec<u32> {
    let tanks = world.query_ref::<&Tank, ()>();
    let health = |player| tanks.iter().filter(|tank| tank.player == player).map(|tank| tank.health).sum();
    (0..world.resource::<Round>().players()).map(health).collect()
}

pub fn add(playtest: Playtest<'_>) -> Playtest<'_> {
    let is_decided = |world: &World| world.resource::<Round>().countdown.is_some();
    let rounds_won = |world: &World| world.resource::<Round>().wins.iter().copied().map(u64::from).sum::<u64>();
    playtest
        .with_check("a tank is on the field", every(|world, tank, _: &Tank| is_within(world, tank, TANK_RADIUS)))
        .with_check("a tank is clear of the pillars", every(is_clear_of_pillars))
        .with_check("a bullet is on the field", every(|world, bullet, _: &Bullet| is_within(world, bullet, 0.0)))
        .with_check("a wreck is removed", every(|_, _, tank: &Tank| tank.health > 0))
        .with_check("nobody has more than full health", |world| healths(world).iter().all(|&it| it <= FULL_HEALTH))
        .with_check("a turret goes with its tank", |world| count::<Gun>(world) == count::<Tank>(world))
        .with_goal("a round is won", move |world| rounds_won(world) > 0)
        .with_goal("no tank is left", |world| count::<Tank>(world) == 0)
        .with_goal("another round begins", move |world| rounds_won(world) > 0 && !is_decided(world))
        .with_place(move |world| (healths(world), rounds_won(world)))
}
