//! Choosing a target, and striking it.

use std::f32::consts::TAU;

use dacapo::dynamic::Fields;
use dacapo::prelude::*;
use dacapo::{App, Random};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::buffs::{Boost, Effect, buff};
use crate::damage::{self, Hit};
use crate::movement::Vel;
use crate::spatial::Units;
use crate::{Friends, Legs, Pos, Team};

/// What a unit fights with.
#[derive(Component, Clone, Copy, Default, Debug, Serialize, Deserialize, Fields)]
pub struct Weapon {
    /// The mean harm of a hit.
    pub damage: f32,
    /// How far it reaches.
    pub range: f32,
    /// How far its bearer looks for an enemy.
    pub sight: f32,
    /// The ticks from one strike to the next.
    pub period: u32,
    /// For how many ticks a hit poisons.
    pub poison: u32,
}

/// From a fighter to the nearest enemy in its sight.
#[derive(Relation, Clone, Serialize, Deserialize)]
pub struct Targets(pub Entity);

/// Walks toward the nearest enemy until it is in range. With none in sight, wanders.
fn acquire(
    mut units: Query<(Entity, &Pos, &Team, &Weapon, &Legs, &mut Vel, Option<&Targets>)>,
    near: Units,
    dice: Res<Random>,
    friends: Res<Friends>,
    time: Res<Time>,
    mut commands: Commands,
) {
    let tick = time.tick();
    units.par_for_each_with(&mut commands, |(unit, at, team, weapon, legs, vel, old), commands| {
        let friends = friends.0[usize::from(team.0)];
        let foe = near.nearest(at.0, weapon.sight, |spot| friends >> spot.value.0 & 1 == 0);
        vel.0 = match foe {
            Some(foe) if at.distance(foe.at.into()) <= weapon.range => Vec2::ZERO,
            Some(foe) => legs.toward(at.0, foe.at.into()),
            None => legs.heading(dice.for_entity(unit, tick / 40, "wander").float(0.0..TAU)),
        };
        match (foe, old) {
            (Some(foe), old) if old.is_none_or(|old| old.0 != foe.entity) => commands.insert(unit, Targets(foe.entity)),
            (None, Some(_)) => commands.remove::<Targets>(unit),
            _ => {}
        }
    });
}

fn strike(
    mut fighters: Query<(Entity, &Pos, &Weapon, &Targets, &Boost)>,
    places: Query<&Pos>,
    time: Res<Time>,
    mut dice: ResMut<Random>,
    mut commands: Commands,
) {
    fighters.for_each(|(unit, at, weapon, target, boost)| {
        let ready = (time.tick() + u64::from(unit.index())).is_multiple_of(weapon.period.max(1).into());
        if ready && places.get(target.0).is_some_and(|there| there.distance(at.0) <= weapon.range) {
            let amount = weapon.damage * (dice.float(0.5..1.5) + boost.damage);
            commands.trigger_on(target.0, Hit { by: Some(unit), amount });
            if weapon.poison > 0 {
                commands.spawn(buff(target.0, Effect::Poison(0.05), time.tick() + u64::from(weapon.poison)));
            }
        }
    });
}

pub fn plugin(app: &mut App) {
    app.component::<Weapon>("weapon").component::<Targets>("targets").resource::<Random>("dice");
    app.system(acquire);
    damage::install(app);
    app.system(strike).after("movement");
}
