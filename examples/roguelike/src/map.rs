//! The tile map.

use dacapo::{PagedVec, prelude::*};
use serde::{Deserialize, Serialize};

use crate::parts::{Hero, Tile};

pub const WIDTH: i32 = 56;
pub const HEIGHT: i32 = 17;
pub const LEVELS: usize = 2;
const SIGHT: i32 = 7;

/// What a tile is made of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ground {
    /// Blocks movement and sight, until a blast clears it.
    Wall,
    /// Open ground.
    Floor,
    /// Stairs to the level above, or out of the dungeon.
    Up,
    /// Stairs to the level below.
    Down,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Cell {
    ground: Ground,
    seen: bool,
}

/// Every level's tiles. They are paged, so a turn's undo record holds only the pages that it wrote to.
#[derive(Resource, Clone, Serialize, Deserialize)]
pub struct Dungeon {
    cells: PagedVec<Cell>,
    pub(crate) depth: usize,
}

impl Dungeon {
    pub(crate) fn solid_rock() -> Self {
        let rock = Cell { ground: Ground::Wall, seen: false };
        Self { cells: PagedVec::filled(rock, LEVELS * (WIDTH * HEIGHT) as usize), depth: 0 }
    }

    /// The level that the hero is on, from 0. The other methods are about this one.
    pub fn depth(&self) -> usize {
        self.depth
    }

    fn index(&self, Tile(x, y): Tile) -> Option<usize> {
        ((0..WIDTH).contains(&x) && (0..HEIGHT).contains(&y))
            .then(|| self.depth * (WIDTH * HEIGHT) as usize + (y * WIDTH + x) as usize)
    }

    /// A tile's ground. Beyond the edge there is wall.
    pub fn ground(&self, tile: Tile) -> Ground {
        self.index(tile).map_or(Ground::Wall, |at| self.cells[at].ground)
    }

    /// Changes a tile, unless it is on the border.
    pub(crate) fn set(&mut self, tile: Tile, ground: Ground) {
        if let Some(at) = self.index(tile)
            && (1..WIDTH - 1).contains(&tile.0)
            && (1..HEIGHT - 1).contains(&tile.1)
        {
            self.cells[at].ground = ground;
        }
    }

    pub(crate) fn was_seen(&self, tile: Tile) -> bool {
        self.index(tile).is_some_and(|at| self.cells[at].seen)
    }

    pub(crate) fn tiles() -> impl Iterator<Item = Tile> {
        (0..HEIGHT).flat_map(|y| (0..WIDTH).map(move |x| Tile(x, y)))
    }

    /// The first tile with this ground.
    pub fn find(&self, ground: Ground) -> Option<Tile> {
        Self::tiles().find(|&tile| self.ground(tile) == ground)
    }

    /// Whether `to` is in sight: near enough, with no wall on the line between.
    pub(crate) fn sees(&self, from: Tile, to: Tile) -> bool {
        let steps = from.distance(to);
        let along = |start: i32, end: i32, step: i32| start + (2 * (end - start) * step + steps).div_euclid(2 * steps);
        steps <= SIGHT
            && (1..steps)
                .all(|step| self.ground(Tile(along(from.0, to.0, step), along(from.1, to.1, step))) != Ground::Wall)
    }
}

/// Puts what the hero sees on the map. It writes only news, so a turn on known ground copies no page.
pub fn explore(hero: Query<&Tile, With<Hero>>, mut dungeon: ResMut<Dungeon>) -> Result {
    let eye = *hero.single()?;
    for tile in eye.around(SIGHT) {
        if let Some(at) = dungeon.index(tile)
            && !dungeon.cells[at].seen
            && dungeon.sees(eye, tile)
        {
            dungeon.cells[at].seen = true;
        }
    }
    Ok(())
}
