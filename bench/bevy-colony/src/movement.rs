//! Moving, and the grids of where things are.

use bevy_ecs::prelude::*;
use glam::Vec2;

use crate::grid::Spot;
use crate::parts::*;

const DT: f32 = 1.0 / 20.0;

pub fn index_units(mut grid: ResMut<UnitGrid>, units: Query<(Entity, &Id, &Pos, &Team)>) {
    grid.0.fill(units.iter().map(|(unit, id, at, team)| Spot::new(id.index << 8 | u32::from(team.0), at.0, unit)));
}

pub fn index_deposits(mut grid: ResMut<DepositGrid>, deposits: Query<(Entity, &Pos), With<Deposit>>) {
    grid.0.fill(deposits.iter().map(|(entity, at)| Spot::new(entity, at.0, ())));
}

pub fn integrate(mut movers: Query<(&mut Pos, &Vel)>, map: Res<MapSize>) {
    let edge = Vec2::splat(map.0);
    for (mut places, vels) in movers.contiguous_iter_mut().unwrap() {
        for (pos, vel) in places.bypass_change_detection().iter_mut().zip(vels) {
            pos.0 = (pos.0 + vel.0 * DT).clamp(Vec2::ZERO, edge);
        }
    }
}

pub fn face(mut movers: Query<(&mut Facing, &Vel)>) {
    movers.iter_mut().for_each(|(mut facing, vel)| {
        if vel.0 != Vec2::ZERO {
            facing.bypass_change_detection().0 = libm::atan2f(vel.0.y, vel.0.x);
        }
    });
}
