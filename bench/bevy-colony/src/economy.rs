//! Deposits, gathering and loot.

use bevy_ecs::prelude::*;
use glam::Vec2;

use crate::parts::*;

pub fn seek(mut workers: Query<(&Pos, &Legs, &mut Gatherer, &mut Vel)>, grid: Res<DepositGrid>) {
    workers.par_iter_mut().for_each(|(at, legs, mut gatherer, mut vel)| {
        let (gatherer, vel) = (gatherer.bypass_change_detection(), vel.bypass_change_detection());
        (gatherer.at, vel.0) = match grid.0.nearest(at.0, gatherer.sight, |_| true) {
            Some(spot) if at.0.distance(spot.at.into()) < 2.0 => (Some(spot.entity), Vec2::ZERO),
            Some(spot) => (None, legs.toward(at.0, spot.at.into())),
            None => (None, Vec2::ZERO),
        };
    });
}

pub fn gather(
    mut workers: Query<(&Id, &Gatherer, &mut Inventory)>,
    mut deposits: Query<&mut Deposit>,
    tick: Res<Tick>,
    mut commands: Commands,
) {
    workers.iter_mut().for_each(|(id, gatherer, mut inventory)| {
        if (tick.0 + u64::from(id.index)).is_multiple_of(40)
            && let Some(place) = gatherer.at
            && let Ok(mut deposit) = deposits.get_mut(place)
            && deposit.left > 0
        {
            *inventory.0.entry(deposit.item.clone()).or_default() += 1;
            deposit.left -= 1;
            if deposit.left == 0 {
                commands.entity(place).despawn();
            }
        }
    });
}

pub fn drop_loot(dead: Res<Dead>, carriers: Query<(&Pos, &Inventory)>, mut commands: Commands) {
    for (at, inventory) in dead.0.iter().filter_map(|&unit| carriers.get(unit).ok()) {
        for (item, &left) in &inventory.0 {
            commands.spawn((*at, Deposit { item: item.clone(), left }));
        }
    }
}
