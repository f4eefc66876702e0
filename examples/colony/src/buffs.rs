//! Timed buffs: an entity each, which dies with its bearer.

use dacapo::App;
use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

use crate::damage::Wounds;

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub enum Effect {
    /// Harms the bearer each tick.
    Poison(f32),
    /// Adds to the bearer's [`Boost`].
    Rage(f32),
}

#[derive(Relation, Clone, Serialize, Deserialize)]
#[relation(despawn)]
struct BuffOn(Entity);

/// The tick in which a buff ends. The index makes a timer wheel of it.
#[derive(Component, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(indexed)]
struct Expires(u64);

/// The sum of a unit's buffs in this tick.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Boost {
    /// A share of its weapon's damage, added to each hit.
    pub damage: f32,
}

pub fn buff(on: Entity, effect: Effect, until: u64) -> impl Bundle {
    (BuffOn(on), effect, Expires(until))
}

fn expire(timers: Index<Expires>, time: Res<Time>, mut commands: Commands) {
    timers.find(&Expires(time.tick())).for_each(|buff| commands.despawn(buff));
}

fn apply(mut buffs: Query<(&Effect, &BuffOn)>, mut boosts: Query<&mut Boost>, mut wounds: Wounds) {
    boosts.for_each(|boost| *boost = Boost::default());
    buffs.for_each(|(effect, on)| match *effect {
        Effect::Poison(amount) => wounds.deal(on.0, amount),
        Effect::Rage(more) => {
            if let Some(boost) = boosts.get_mut(on.0) {
                boost.damage += more;
            }
        }
    });
}

pub fn plugin(app: &mut App) {
    app.component::<Effect>("effect").component::<BuffOn>("buff_on");
    app.component::<Expires>("expires").component::<Boost>("boost");
    app.system(expire).after("movement");
    app.system(apply).before("combat/strike");
}
