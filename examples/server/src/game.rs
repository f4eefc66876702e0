//! The rules. All that a client does reaches them as input, so a match can be recorded and run again.

use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

/// Tiles along each side of the field.
pub const SIDE: i32 = 64;
/// How far a player sees, along either axis.
pub const SIGHT: i32 = 8;
/// Gems on the field. One that is taken grows again elsewhere.
pub const GEMS: usize = 200;
/// The types that clients are sent. They never learn the dice.
pub const PUBLIC: [&str; 3] = ["tile", "player", "gem"];

/// Where an entity is.
#[derive(Component, Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
#[component(indexed)]
pub struct Tile(pub i32, pub i32);

impl Tile {
    /// How many steps away another tile is.
    pub fn distance(self, other: Self) -> i32 {
        (self.0 - other.0).abs().max((self.1 - other.1).abs())
    }
}

/// The entity that a client steers.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Player {
    /// Its place in the match.
    pub seat: usize,
    /// How many gems it has taken.
    pub gems: u32,
}

/// Something to take.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Gem;

#[derive(Resource, Clone)]
struct Dice(fastrand::Rng);

impl Dice {
    fn tile(&mut self) -> Tile {
        Tile(self.0.i32(0..SIDE), self.0.i32(0..SIDE))
    }
}

/// What a client may ask for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// Moves to a neighbouring tile.
    Step(i32, i32),
    /// Takes a gem, which is named by the server's id.
    Take(Entity),
}

/// One seat's input for one tick.
#[derive(Clone, Default)]
pub struct Orders {
    /// Its client has gone.
    pub left: bool,
    /// A client has taken it, after any that left.
    pub joined: bool,
    /// What that client asks for, unchecked.
    pub commands: Vec<Command>,
}

/// A command broke a rule, and did nothing.
#[derive(Event, Clone)]
pub struct Refused {
    /// Whose it was.
    pub seat: usize,
    /// The rule.
    pub why: &'static str,
}

/// The names under which both sides know the types.
pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.component::<Tile>("tile").component::<Player>("player").component::<Gem>("gem");
    registry
}

/// A match before its first tick.
pub fn new_match(seed: u64) -> World {
    let mut world = World::new();
    world.insert_resource(Dice(fastrand::Rng::with_seed(seed)));
    world
}

/// One tick of any match.
pub fn schedule() -> Schedule {
    Schedule::new().with(seat_players).with(step).with(take).with(grow_gems)
}

/// The entities that a seat's player can see, itself among them.
pub fn in_sight(world: &World, seat: usize) -> Vec<Entity> {
    let players = world.query_ref::<(&Player, &Tile), ()>();
    let Some((_, &Tile(x, y))) = players.iter().find(|(player, _)| player.seat == seat) else { return Vec::new() };
    let tiles = (x - SIGHT..=x + SIGHT).flat_map(|x| (y - SIGHT..=y + SIGHT).map(move |y| Tile(x, y)));
    tiles.flat_map(|tile| world.find(&tile)).collect()
}

fn seat_players(
    players: Query<(Entity, &Player)>,
    input: Input<Orders>,
    mut dice: ResMut<Dice>,
    mut commands: Commands,
) {
    for (entity, player) in &players {
        if input.get(player.seat).is_some_and(|orders| orders.left) {
            commands.despawn(entity);
        }
    }
    for (seat, _) in input.iter().filter(|(_, orders)| orders.joined) {
        commands.spawn((Player { seat, gems: 0 }, dice.tile()));
    }
}

fn commands_of<'w>(input: &Input<'w, Orders>, seat: usize) -> &'w [Command] {
    input.get(seat).map_or(&[], |orders| &orders.commands)
}

fn step(
    players: Query<(Entity, &Player, &Tile)>,
    input: Input<Orders>,
    mut refused: EventWriter<Refused>,
    mut commands: Commands,
) {
    for (entity, &Player { seat, .. }, &Tile(x, y)) in &players {
        let mut moved = false;
        for &command in commands_of(&input, seat) {
            let Command::Step(dx, dy) = command else { continue };
            let why = if moved {
                "a player takes one step in a tick"
            } else if ![dx, dy].iter().all(|step| (-1..=1).contains(step)) {
                "a step goes to a neighbouring tile"
            } else if ![x + dx, y + dy].iter().all(|at| (0..SIDE).contains(at)) {
                "that is off the field"
            } else {
                commands.insert(entity, Tile(x + dx, y + dy));
                moved = true;
                continue;
            };
            refused.send(Refused { seat, why });
        }
    }
}

fn take(
    players: Query<(&mut Player, &Tile)>,
    gems: Query<&Tile, With<Gem>>,
    input: Input<Orders>,
    mut refused: EventWriter<Refused>,
    mut commands: Commands,
) {
    let mut taken = Vec::new();
    for (player, tile) in players {
        for &command in commands_of(&input, player.seat) {
            let Command::Take(gem) = command else { continue };
            if gems.get(gem) == Some(tile) && !taken.contains(&gem) {
                taken.push(gem);
                commands.despawn(gem);
                player.gems += 1;
            } else {
                // One answer for every case, or a client could probe for what it cannot see.
                refused.send(Refused { seat: player.seat, why: "there is no such gem on this tile" });
            }
        }
    }
}

fn grow_gems(gems: Query<(), With<Gem>>, mut dice: ResMut<Dice>, mut commands: Commands) {
    for _ in gems.count()..GEMS {
        commands.spawn((Gem, dice.tile()));
    }
}
