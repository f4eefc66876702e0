//! A maze with three keys and three doors, to be crossed before the torch burns out.
//!
//! The bug: the elixir behind the last door heals past full health.

use std::hash::Hash;

use dacapo::prelude::*;
use dacapo_playtest::Dice;
use serde::{Deserialize, Serialize};

use super::{Planted, only};

const MAP: [&[u8; 31]; 17] = [
    b"###############################",
    b"#..b#.....#...#.............#.#",
    b"#.###.#.#.#.#.###.###.#####.#.#",
    b"#.#...#.#a#.#...#...#.#..!#...#",
    b"#.#.###.###.###.###.#.#.#####.#",
    b"#.#.#.#.#...#...#...#.#...C...#",
    b"#.#.#.#.#.###.#####.#.#########",
    b"#.#...#...#...#@..#.#.........#",
    b"#.###.#####.#####.###########.#",
    b"#...#.A...#.......#.......#...#",
    b"#.#.#####.#########.#####.#.#.#",
    b"#.#.#.....#.........#...#..B#.#",
    b"#.###.#######.#########.#####.#",
    b"#...#.#.......#.#...........#.#",
    b"#.#.#.#####.###.#.###.#######.#",
    b"#.#.........#c......#.........#",
    b"###############################",
];
const FULL_HEALTH: u32 = 10;

pub struct Maze;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Step {
    Stay,
    North,
    East,
    South,
    West,
}

#[derive(Component, Clone, Copy, PartialEq, Hash, Serialize, Deserialize)]
struct Tile {
    x: usize,
    y: usize,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Health(u32);

#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Thing {
    Key(u8),
    Door(u8),
    Elixir,
}

/// A bit for each key that the hero holds.
#[derive(Resource, Clone, Serialize, Deserialize)]
struct Keys(u8);

/// The ticks of light that are left.
#[derive(Resource, Clone, Serialize, Deserialize)]
struct Torch(u32);

fn walk(
    mut hero: Query<(&mut Tile, &mut Health)>,
    things: Query<(Entity, &Tile, &Thing), Without<Health>>,
    mut keys: ResMut<Keys>,
    input: Input<Step>,
    mut commands: Commands,
) -> Result {
    let (tile, health) = hero.single_mut()?;
    let to = match input.get(0) {
        Some(Step::North) => Tile { y: tile.y - 1, ..*tile },
        Some(Step::East) => Tile { x: tile.x + 1, ..*tile },
        Some(Step::South) => Tile { y: tile.y + 1, ..*tile },
        Some(Step::West) => Tile { x: tile.x - 1, ..*tile },
        _ => return Ok(()),
    };
    if let Some((entity, _, thing)) = things.iter().find(|thing| *thing.1 == to) {
        match thing {
            Thing::Key(key) => keys.0 |= 1 << key,
            Thing::Door(key) if keys.0 & 1 << key == 0 => return Ok(()),
            Thing::Door(_) => {}
            Thing::Elixir => health.0 += 5,
        }
        commands.despawn(entity);
    }
    if MAP[to.y][to.x] != b'#' {
        *tile = to;
    }
    Ok(())
}

fn burn(mut torch: ResMut<Torch>) {
    torch.0 = torch.0.saturating_sub(1);
}

impl Planted for Maze {
    const NAME: &str = "maze";

    type Input = Step;

    fn registry() -> Registry {
        let mut registry = Registry::new();
        registry.component::<Tile>("tile").component::<Health>("health").component::<Thing>("thing");
        registry.resource::<Keys>("keys").resource::<Torch>("torch");
        registry
    }

    fn schedule() -> Schedule {
        Schedule::new().with(walk).with(burn)
    }

    fn world() -> World {
        let mut world = World::new();
        for (y, row) in MAP.iter().enumerate() {
            for (x, &letter) in row.iter().enumerate() {
                let tile = Tile { x, y };
                match letter {
                    b'@' => world.spawn((tile, Health(8))),
                    b'!' => world.spawn((tile, Thing::Elixir)),
                    b'a'..=b'c' => world.spawn((tile, Thing::Key(letter - b'a'))),
                    b'A'..=b'C' => world.spawn((tile, Thing::Door(letter - b'A'))),
                    _ => continue,
                };
            }
        }
        world.insert_resource(Keys(0));
        world.insert_resource(Torch(5000));
        world
    }

    fn input(dice: &mut Dice) -> Step {
        dice.pick(&[Step::Stay, Step::North, Step::East, Step::South, Step::West])
    }

    fn place(world: &World) -> impl Hash + use<> {
        (*world.query_ref::<&Tile, Without<Thing>>().single().unwrap(), world.resource::<Keys>().0)
    }

    fn holds(world: &World) -> bool {
        only::<Health>(world).0 <= FULL_HEALTH
    }

    fn is_over(world: &World) -> bool {
        world.resource::<Torch>().0 == 0
    }
}
