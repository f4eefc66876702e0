//! Digging levels, and parking the one that the hero leaves.
//!
//! Every rule reaches an entity through its `Tile`, by a query or by the index. So disabling that one component
//! takes an entity out of play and keeps all of its data, lit fuses included.

use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

use crate::hero::{Action, FULL_HEALTH};
use crate::map::{Dungeon, Ground, HEIGHT, LEVELS, WIDTH};
use crate::parts::*;

/// The level that an entity waits on while its [`Tile`] is disabled.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
pub struct Parked(usize);

/// Digs and fills every level, from the bottom up, and puts the hero on the top one.
pub fn dig(world: &mut World) -> Result {
    let mut dice = world.resource::<Dice>().clone();
    let mut dungeon = Dungeon::solid_rock();
    for depth in (0..LEVELS).rev() {
        dungeon.depth = depth;
        let rooms = dig_rooms(&mut dungeon, &mut dice);
        let (first, last) = (rooms[0], rooms[rooms.len() - 1]);
        dungeon.set(first, Ground::Up);
        if depth + 1 < LEVELS {
            dungeon.set(last, Ground::Down);
        } else {
            world.spawn((Name::new("amulet"), Item::Amulet, last));
        }
        rooms[1..].iter().for_each(|&room| furnish(world, &mut dice, room, depth));
        if depth > 0 {
            world.run(|things: Things, mut commands: Commands| park(&things, depth, &mut commands))?;
        } else {
            let hero = world.spawn((Name::new("hero"), Hero, Health(FULL_HEALTH), Solid, first));
            world.spawn((Name::new("bomb"), Item::Bomb, Explosive, CarriedBy(hero)));
        }
    }
    world.insert_resource(dungeon);
    world.insert_resource(dice);
    Ok(())
}

/// Digs a row of rooms, each joined to the one before, and returns their centres.
fn dig_rooms(dungeon: &mut Dungeon, dice: &mut Dice) -> Vec<Tile> {
    let centres: Vec<Tile> = (5..WIDTH - 4).step_by(9).map(|x| Tile(x, dice.roll(4, HEIGHT - 5))).collect();
    for centre in &centres {
        centre.around(dice.roll(2, 3)).for_each(|tile| dungeon.set(tile, Ground::Floor));
    }
    for &[from, to] in centres.array_windows() {
        (from.0..=to.0).for_each(|x| dungeon.set(Tile(x, from.1), Ground::Floor));
        (from.1.min(to.1)..=from.1.max(to.1)).for_each(|y| dungeon.set(Tile(to.0, y), Ground::Floor));
    }
    centres
}

/// Puts a monster, an item and perhaps a row of kegs in a room. Kegs keep off the corridors, which cross its centre.
fn furnish(world: &mut World, dice: &mut Dice, Tile(x, y): Tile, depth: usize) {
    let (name, health, strength) = if dice.roll(0, 2) <= depth as i32 { ("orc", 7, 3) } else { ("rat", 3, 1) };
    world.spawn((Name::new(name), Monster { strength }, Health(health), Solid, Tile(x + 1, y + dice.roll(0, 2))));
    let shelf = Tile(x - dice.roll(1, 2), y + dice.roll(1, 2));
    match dice.roll(0, 1) {
        0 => world.spawn((Name::new("potion"), Item::Potion, shelf)),
        _ => world.spawn((Name::new("bomb"), Item::Bomb, Explosive, shelf)),
    };
    if dice.roll(0, 2) > 0 {
        world.spawn_batch([-2, -1, 1, 2].map(|dx| (Name::new("keg"), Explosive, Solid, Tile(x + dx, y - 2))));
    }
}

/// What is in play on this level, the hero aside.
type Things<'w> = Query<'w, Entity, (With<Tile>, Without<Hero>)>;

fn park(things: &Things, depth: usize, commands: &mut Commands) {
    for thing in things {
        commands.insert(thing, Parked(depth));
        commands.disable::<Tile>(thing);
    }
}

/// Takes the stairs that the hero stands on.
pub fn take_stairs(
    input: Input<Action>,
    hero: Query<(Entity, &Tile), With<Hero>>,
    things: Things,
    parked: Query<(Entity, &Parked)>,
    carried: Query<&Item, With<CarriedBy>>,
    mut dungeon: ResMut<Dungeon>,
    mut phase: ResMut<State<Phase>>,
    mut narrator: Narrator,
    mut commands: Commands,
) -> Result {
    if input.get(0) != Some(&Action::Stairs) {
        return Ok(());
    }
    let (hero, &tile) = hero.single()?;
    let from = dungeon.depth;
    let (to, arrival) = match dungeon.ground(tile) {
        Ground::Down => (from + 1, Ground::Up),
        Ground::Up if from > 0 => (from - 1, Ground::Down),
        ground => {
            if ground != Ground::Up {
                narrator.say("There are no stairs here.");
            } else if carried.iter().any(|&item| item == Item::Amulet) {
                phase.set(Phase::Won);
            } else {
                narrator.say("You will not leave without the amulet.");
            }
            return Ok(());
        }
    };
    park(&things, from, &mut commands);
    for (thing, _) in parked.iter().filter(|(_, parked)| parked.0 == to) {
        commands.remove::<Parked>(thing);
        commands.enable::<Tile>(thing);
    }
    dungeon.depth = to;
    commands.insert(hero, dungeon.find(arrival).unwrap_or(tile));
    narrator.say(format!("You reach level {}.", to + 1));
    Ok(())
}
