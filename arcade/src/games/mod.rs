//! The games, one folder each.

pub mod asteroids;
pub mod duel;
pub mod jump;
pub mod swarm;
pub mod tanks;

use crate::{Entry, Visitor};

macro_rules! games {
    ($($game:ty,)*) => {
        /// Every game. The first is the default.
        pub static GAMES: &[&Entry] = &[$(Entry::of::<$game>()),*];

        /// Calls `visitor` with the type of every game.
        pub fn visit_games(visitor: &mut impl Visitor) {
            $(visitor.visit::<$game>();)*
        }
    };
}

games! {
    tanks::Tanks,
    asteroids::Asteroids,
    jump::Jump,
    swarm::Swarm,
    duel::Duel,
}
