//! Buffs, choosing a target, and striking it.

use std::f32::consts::TAU;

use bevy_ecs::prelude::*;
use glam::Vec2;

use crate::parts::*;

pub fn apply_buffs(
    buffs: Query<(Entity, &Buff)>,
    mut boosts: Query<&mut Boost>,
    tick: Res<Tick>,
    mut hits: ResMut<Hits>,
    mut commands: Commands,
) {
    for mut boosts in boosts.contiguous_iter_mut().unwrap() {
        boosts.bypass_change_detection().fill(Boost(0.0));
    }
    let hits = &mut hits.0;
    buffs.iter().for_each(|(entity, buff)| match buff.effect {
        _ if buff.until == tick.0 => commands.entity(entity).despawn(),
        Effect::Poison(amount) => hits.push(Hit { target: buff.on, by: None, amount }),
        Effect::Rage(more) => boosts.get_mut(buff.on).unwrap().bypass_change_detection().0 += more,
    });
}

pub fn acquire(
    mut units: Query<(&Id, &Pos, &Team, &Weapon, &Legs, &mut Vel, &mut Target)>,
    grid: Res<UnitGrid>,
    dice: Res<Dice>,
    friends: Res<Friends>,
    tick: Res<Tick>,
) {
    units.par_iter_mut().for_each(|(&id, at, team, weapon, legs, mut vel, mut target)| {
        let friends = friends.0[usize::from(team.0)];
        let foe = grid.0.nearest(at.0, weapon.sight, |spot| friends >> (spot.entity & 0xff) & 1 == 0);
        vel.bypass_change_detection().0 = match foe {
            Some(foe) if at.0.distance(foe.at.into()) <= weapon.range => Vec2::ZERO,
            Some(foe) => legs.toward(at.0, foe.at.into()),
            None => {
                let (y, x) = libm::sincosf(dice.0.derive(id.bits, tick.0 / 40, "wander").float(0.0..TAU));
                Vec2::new(x, y) * legs.0
            }
        };
        target.bypass_change_detection().0 = foe.map(|foe| foe.value);
    });
}

/// A strike whose dice are still to be rolled.
pub struct Swing {
    order: u32,
    by: Entity,
    target: Entity,
    weapon: Weapon,
    boost: f32,
}

pub fn strike(
    fighters: Query<(Entity, &Id, &Pos, &Weapon, &Target, &Boost, &Health)>,
    places: Query<(&Pos, &Health)>,
    tick: Res<Tick>,
    mut dice: ResMut<Dice>,
    mut hits: ResMut<Hits>,
    mut swings: Local<Vec<Swing>>,
    mut commands: Commands,
) {
    fighters.iter().for_each(|(by, id, at, &weapon, target, boost, health)| {
        if (tick.0 + u64::from(id.index)).is_multiple_of(weapon.period.max(1).into())
            && let Some(target) = target.0
            // Those whom poison has just killed are still there.
            && health.0 > 0.0
            && places.get(target).is_ok_and(|(there, life)| life.0 > 0.0 && there.0.distance(at.0) <= weapon.range)
        {
            swings.push(Swing { order: id.index, by, target, weapon, boost: boost.0 });
        }
    });
    // A rollback changes the order of rows, and the dice must not follow it.
    swings.sort_unstable_by_key(|swing| swing.order);
    let mut poisons = Vec::new();
    for Swing { by, target, weapon, boost, .. } in swings.drain(..) {
        hits.0.push(Hit { target, by: Some(by), amount: weapon.damage * (dice.0.float(0.5..1.5) + boost) });
        if weapon.poison > 0 {
            poisons.push(Buff { on: target, effect: Effect::Poison(0.05), until: tick.0 + u64::from(weapon.poison) });
        }
    }
    commands.spawn_batch(poisons);
}
