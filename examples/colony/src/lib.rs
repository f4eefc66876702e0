//! A headless colony game.
#![forbid(unsafe_code)]

mod buffs;
mod combat;
#[cfg(feature = "coop")]
pub mod coop;
mod damage;
mod diplomacy;
mod economy;
mod game;
mod modding;
mod movement;
mod orders;
mod populate;
mod social;
mod spatial;
mod units;

use dacapo::App;
use dacapo::prelude::*;

pub use combat::{Targets, Weapon};
pub use damage::{Armor, Health, Hit, Tally, Thorns, Volatile};
pub use diplomacy::{Allied, Faction, Friends};
pub use economy::{Deposit, Gatherer, Inventory};
pub use game::{DT, Game, Setup};
pub use modding::{PLAGUE, Signatures};
pub use movement::{Facing, Legs};
pub use orders::{Order, Seats};
pub use social::{Building, InSquad, Inside, LedBy, OwnedBy, Sheltered, Squad, Team};
pub use spatial::{MapSize, Pos};
pub use units::UNITS;

/// A result with any error.
pub type Fallible<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// A plugin, with its name.
pub type Part = (&'static str, fn(&mut App));

/// The parts of the game. Their order here does not matter: each could have another author.
pub const PLUGINS: &[Part] = &[
    ("combat", combat::plugin),
    ("buffs", buffs::plugin),
    ("economy", economy::plugin),
    ("social", social::plugin),
    ("spatial", spatial::plugin),
    ("units", units::plugin),
    ("movement", movement::plugin),
];

/// An empty map with the starting resources, the rules, and the names of the state.
pub fn build() -> (World, Schedule, Registry) {
    let game = app(PLUGINS).build().expect("the game's own plugins fit together");
    (game.new_world(), game.schedule().clone(), game.registry().clone())
}

fn app(plugins: &[Part]) -> App {
    let mut app = App::new();
    for (name, plugin) in plugins {
        app.plugin(name, plugin);
    }
    modding::show_fields(&mut app);
    app
}
