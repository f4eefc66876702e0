//! Monsters' turns, and death.

use dacapo::prelude::*;

use crate::map::{Dungeon, Ground};
use crate::parts::*;

pub fn hunt(
    monsters: Query<(Entity, &Name, &Monster, &Tile)>,
    mut hero: Query<(&Tile, &mut Health), With<Hero>>,
    solids: Query<(), With<Solid>>,
    tiles: Index<Tile>,
    dungeon: Res<Dungeon>,
    mut dice: ResMut<Dice>,
    mut narrator: Narrator,
    mut commands: Commands,
) -> Result {
    let (&prey, health) = hero.single_mut()?;
    // The index learns of a move when this system returns, so two monsters could otherwise pick one tile.
    let mut claimed = Vec::new();
    for (entity, name, monster, &from) in monsters {
        if from.distance(prey) <= 1 {
            let damage = dice.roll(1, monster.strength.max(1));
            health.0 -= damage;
            narrator.say(format!("The {name} hits you for {damage}."));
        } else if dungeon.sees(from, prey) {
            let free = |tile: &Tile| {
                dungeon.ground(*tile) != Ground::Wall
                    && !claimed.contains(tile)
                    && !tiles.find(tile).any(|thing| solids.contains(thing))
            };
            let nearest = |tile: &Tile| (tile.0 - prey.0).pow(2) + (tile.1 - prey.1).pow(2);
            if let Some(to) = from.around(1).filter(free).min_by_key(nearest) {
                claimed.push(to);
                commands.insert(entity, to);
            }
        }
    }
    Ok(())
}

pub fn bury(
    living: Query<(Entity, &Name, &Health, Has<Hero>), With<Tile>>,
    mut phase: ResMut<State<Phase>>,
    mut narrator: Narrator,
    mut commands: Commands,
) {
    for (entity, name, _, is_hero) in living.iter().filter(|(_, _, health, _)| health.0 <= 0) {
        if is_hero {
            phase.set(Phase::Dead);
        } else {
            narrator.say(format!("The {name} dies."));
            commands.despawn(entity);
        }
    }
}
