//! A gallery of sixteen rooms with a charm in each. The hero wears four at most, and the oldest makes way.
//!
//! The bug: one set of four makes the hero weigh exactly nothing, and so makes the stride NaN.

use std::hash::Hash;

use dacapo::prelude::*;
use dacapo_playtest::Dice;
use serde::{Deserialize, Serialize};

use super::{Planted, only};

/// What each room's charm adds to the hero's weight. Only the four below zero cancel it.
const WEIGHTS: [i32; 16] = [3, 8, -10, 5, 2, 9, -20, 4, 7, 1, -15, 6, 12, 11, -25, 13];
const HERO_WEIGHT: i32 = 70;
const SLOTS: usize = 4;

pub struct Charms;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Act {
    Wait,
    Left,
    Right,
    Wear,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Hero {
    room: usize,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Charm {
    room: usize,
    weight: i32,
}

/// A charm that is taken off returns to its own room.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Worn {
    since: u64,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Stride(f32);

fn act(
    mut hero: Query<&mut Hero>,
    lying: Query<(Entity, &Charm), Without<Worn>>,
    worn: Query<(Entity, &Worn)>,
    input: Input<Act>,
    time: Res<Time>,
    mut commands: Commands,
) -> Result {
    let hero = hero.single_mut()?;
    match input.get(0) {
        Some(Act::Left) => hero.room = hero.room.saturating_sub(1),
        Some(Act::Right) => hero.room = (hero.room + 1).min(WEIGHTS.len() - 1),
        Some(Act::Wear) if let Some((charm, _)) = lying.iter().find(|(_, charm)| charm.room == hero.room) => {
            if let Some((oldest, _)) = worn.iter().min_by_key(|(_, worn)| worn.since).filter(|_| worn.count() == SLOTS)
            {
                commands.remove::<Worn>(oldest);
            }
            commands.insert(charm, Worn { since: time.tick() });
        }
        _ => {}
    }
    Ok(())
}

fn weigh(mut strides: Query<&mut Stride>, worn: Query<&Charm, With<Worn>>) {
    let weight = (HERO_WEIGHT + worn.iter().map(|charm| charm.weight).sum::<i32>()) as f32;
    let push = weight.sqrt() * 8.0;
    strides.for_each(|stride| stride.0 = push / weight);
}

impl Planted for Charms {
    const NAME: &str = "charms";

    type Input = Act;

    fn registry() -> Registry {
        let mut registry = Registry::new();
        registry.component::<Hero>("hero").component::<Stride>("stride");
        registry.component::<Charm>("charm").component::<Worn>("worn");
        registry
    }

    fn schedule() -> Schedule {
        Schedule::new().with(act).with(weigh)
    }

    fn world() -> World {
        let mut world = World::new();
        world.spawn((Name::new("hero"), Hero { room: 0 }, Stride(1.0)));
        world.spawn_batch(WEIGHTS.into_iter().enumerate().map(|(room, weight)| Charm { room, weight }));
        world
    }

    fn input(dice: &mut Dice) -> Act {
        dice.pick(&[Act::Wait, Act::Left, Act::Right, Act::Wear])
    }

    fn place(world: &World) -> impl Hash + use<> {
        only::<Hero>(world).room
    }

    fn has_nan(world: &World) -> bool {
        only::<Stride>(world).0.is_nan()
    }
}
