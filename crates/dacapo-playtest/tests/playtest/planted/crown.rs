//! Two players race from opposite ends of a hall to grab the one crown.
//!
//! The bug: the crown's despawn is queued, so if both grab it in one tick, both get it.

use std::hash::Hash;

use dacapo::prelude::*;
use dacapo_playtest::Dice;
use serde::{Deserialize, Serialize};

use super::Planted;

const HALL: [&[u8; 21]; 9] = [
    b"#####################",
    b"#...#...........#...#",
    b"#...#..##...##..#...#",
    b"#...#..#.....#..#...#",
    b"#......#.....#......#",
    b"#...#..#.....#..#...#",
    b"#...#..#######..#...#",
    b"#...#...........#...#",
    b"#####################",
];
const STARTS: [Tile; 2] = [Tile(1, 7), Tile(19, 1)];
const THRONE: Tile = Tile(10, 4);

pub struct Crown;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Move {
    Wait,
    Step(i8, i8),
    Grab,
}

#[derive(Component, Clone, Copy, PartialEq, Hash, Serialize, Deserialize)]
struct Tile(usize, usize);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Player(usize);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Crowns(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Prize;

fn walk(mut players: Query<(&Player, &mut Tile)>, input: Input<Move>) {
    players.for_each(|(player, tile)| {
        if let Some(&Move::Step(dx, dy)) = input.get(player.0) {
            let to = Tile(tile.0.wrapping_add_signed(dx.into()), tile.1.wrapping_add_signed(dy.into()));
            *tile = if HALL[to.1][to.0] == b'#' { *tile } else { to };
        }
    });
}

fn grab(
    mut players: Query<(&Player, &Tile, &mut Crowns)>,
    prizes: Query<(Entity, &Tile), With<Prize>>,
    input: Input<Move>,
    mut commands: Commands,
) {
    for (player, tile, crowns) in &mut players {
        if let Some(Move::Grab) = input.get(player.0)
            && let Some((prize, _)) = prizes.iter().find(|prize| prize.1 == tile)
        {
            crowns.0 += 1;
            commands.despawn(prize);
        }
    }
}

impl Planted for Crown {
    const NAME: &str = "crown";
    const PLAYERS: usize = 2;

    type Input = Move;

    fn registry() -> Registry {
        let mut registry = Registry::new();
        registry.component::<Tile>("tile").component::<Player>("player");
        registry.component::<Crowns>("crowns").component::<Prize>("prize");
        registry
    }

    fn schedule() -> Schedule {
        Schedule::new().with(walk).with(grab)
    }

    fn world() -> World {
        let mut world = World::new();
        world.spawn_batch([0, 1].map(|player| (Player(player), STARTS[player], Crowns(0))));
        world.spawn((Prize, THRONE));
        world
    }

    fn input(dice: &mut Dice) -> Move {
        dice.pick(&[Move::Wait, Move::Step(0, -1), Move::Step(1, 0), Move::Step(0, 1), Move::Step(-1, 0), Move::Grab])
    }

    fn place(world: &World) -> impl Hash + use<> {
        Vec::from_iter(world.query_ref::<&Tile, With<Player>>().iter().copied())
    }

    fn holds(world: &World) -> bool {
        world.query_ref::<&Crowns, ()>().iter().map(|crowns| crowns.0).sum::<u32>() <= 1
    }

    fn is_over(world: &World) -> bool {
        world.query_ref::<&Prize, ()>().is_empty()
    }
}
