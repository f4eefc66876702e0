//! A roguelike in the terminal. One tick is one turn, so undo is a rewind.
#![forbid(unsafe_code)]

mod blast;
mod game;
mod hero;
mod levels;
mod map;
mod monsters;
mod parts;
mod screen;

pub use game::{Game, registry, rules};
pub use hero::Action;
pub use map::{Dungeon, Ground};
pub use parts::{CarriedBy, Explosive, Fuse, Health, Hero, Item, Monster, Phase, Solid, Tile};
pub use screen::{draw_game, draw_menu};
