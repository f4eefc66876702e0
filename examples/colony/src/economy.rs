//! Deposits, gathering and inventories.

use std::collections::BTreeMap;

use dacapo::lifecycle::Despawn;
use dacapo::prelude::*;
use dacapo::{App, On};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::movement::Vel;
use crate::spatial::Deposits;
use crate::{Legs, Pos};

/// How near a worker must be to gather.
const REACH: f32 = 2.0;
/// The ticks that it takes to gather one item.
const GATHERING: u64 = 40;

/// A heap of one item on the map.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct Deposit {
    /// The item's name.
    pub item: String,
    /// How many are left.
    pub left: u32,
}

/// How many of each item a unit carries.
#[derive(Component, Clone, Default, Debug, Serialize, Deserialize)]
pub struct Inventory(pub BTreeMap<String, u32>);

/// What makes a unit a worker.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Gatherer {
    /// How far it looks for a deposit.
    pub sight: f32,
    /// The deposit that it stands at.
    pub at: Option<Entity>,
}

fn seek(mut workers: Query<(&Pos, &Legs, &mut Gatherer, &mut Vel)>, deposits: Deposits) {
    workers.par_for_each(|(at, legs, gatherer, vel)| {
        (gatherer.at, vel.0) = match deposits.nearest(at.0, gatherer.sight, |_| true) {
            Some(spot) if at.distance(spot.at.into()) < REACH => (Some(spot.entity), Vec2::ZERO),
            Some(spot) => (None, legs.toward(at.0, spot.at.into())),
            None => (None, Vec2::ZERO),
        };
    });
}

fn gather(
    mut workers: Query<(Entity, &Gatherer, Mut<Inventory>)>,
    mut deposits: Query<&mut Deposit>,
    time: Res<Time>,
    mut commands: Commands,
) {
    workers.for_each(|(worker, gatherer, mut inventory)| {
        let ready = (time.tick() + u64::from(worker.index())).is_multiple_of(GATHERING);
        let Some(place) = gatherer.at.filter(|_| ready) else { return };
        let Some(deposit) = deposits.get_mut(place).filter(|deposit| deposit.left > 0) else { return };
        *inventory.0.entry(deposit.item.clone()).or_default() += 1;
        deposit.left -= 1;
        if deposit.left == 0 {
            commands.despawn(place);
        }
    });
}

/// Leaves what a unit carried where it stood, whichever plugin despawns it.
fn drop_loot(gone: On<Despawn<Inventory>>, carriers: Query<(&Pos, &Inventory)>, mut commands: Commands) {
    let Some((at, inventory)) = carriers.get(gone.entity()) else { return };
    for (item, &left) in &inventory.0 {
        commands.spawn((*at, Deposit { item: item.clone(), left }));
    }
}

pub fn plugin(app: &mut App) {
    app.component::<Deposit>("deposit").component::<Inventory>("inventory").component::<Gatherer>("gatherer");
    app.system(seek);
    app.system(gather).before("movement");
    app.observe(drop_loot);
}
