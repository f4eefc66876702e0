//! What the player can do.

use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

use crate::map::{Dungeon, Ground};
use crate::parts::*;

pub const FULL_HEALTH: i32 = 30;
const PACK_SIZE: usize = 9;

/// One turn's input. Slots of the pack count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// Steps in a direction, or strikes the monster that is there.
    Step(i32, i32),
    /// Lets the turn pass.
    Wait,
    /// Picks up what lies here.
    Take,
    /// Uses the item in a slot.
    Use(usize),
    /// Moves the item in a slot to the top of the pack.
    Raise(usize),
    /// Takes the stairs.
    Stairs,
}

pub fn step(
    input: Input<Action>,
    hero: Query<(Entity, &Tile), With<Hero>>,
    mut solids: Query<(&Name, Option<&mut Health>), With<Solid>>,
    tiles: Index<Tile>,
    dungeon: Res<Dungeon>,
    mut dice: ResMut<Dice>,
    mut narrator: Narrator,
    mut commands: Commands,
) -> Result {
    let Some(&Action::Step(dx, dy)) = input.get(0) else { return Ok(()) };
    let (hero, from) = hero.single()?;
    let to = Tile(from.0 + dx.signum(), from.1 + dy.signum());
    match tiles.find(&to).find(|&thing| thing != hero && solids.contains(thing)) {
        Some(thing) => match solids.require_mut(thing)? {
            (name, Some(health)) => {
                let damage = dice.roll(2, 4);
                health.0 -= damage;
                narrator.say(format!("You hit the {name} for {damage}."));
            }
            (name, None) => narrator.say(format!("A {name} is in the way.")),
        },
        None if dungeon.ground(to) != Ground::Wall => commands.insert(hero, to),
        None => {}
    }
    Ok(())
}

pub fn handle_items(
    input: Input<Action>,
    mut hero: Query<(Entity, &Tile, &mut Health), With<Hero>>,
    items: Query<(&Name, &Item), Without<Fuse>>,
    tiles: Index<Tile>,
    packs: Relations<CarriedBy>,
    mut narrator: Narrator,
    mut commands: Commands,
) -> Result {
    let (hero, &tile, health) = hero.single_mut()?;
    match input.get(0) {
        Some(Action::Take) => match tiles.find(&tile).find(|&thing| items.contains(thing)) {
            None => narrator.say("There is nothing to take."),
            Some(_) if packs.sources(hero).count() == PACK_SIZE => narrator.say("Your pack is full."),
            Some(item) => {
                narrator.say(format!("You take the {}.", items.require(item)?.0));
                commands.remove::<Tile>(item);
                commands.insert(item, CarriedBy(hero));
            }
        },
        Some(&Action::Use(slot)) if let Some(item) = packs.sources(hero).nth(slot) => match items.require(item)?.1 {
            Item::Potion => {
                health.0 = FULL_HEALTH;
                narrator.say("You feel well again.");
                commands.despawn(item);
            }
            Item::Bomb => {
                narrator.say("You light the bomb. Run!");
                commands.remove::<CarriedBy>(item);
                commands.insert(item, (tile, Fuse(4)));
            }
            Item::Amulet => narrator.say("The amulet tugs you toward the way out."),
        },
        Some(&Action::Raise(slot)) if let Some(item) = packs.sources(hero).nth(slot) => {
            commands.reorder::<CarriedBy>(item, 0);
        }
        Some(Action::Use(_) | Action::Raise(_)) => narrator.say("That slot is empty."),
        _ => {}
    }
    Ok(())
}
