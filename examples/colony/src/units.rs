//! Unit types, from data files that can be reloaded while the game runs.

use dacapo::App;
use dacapo::data::Origin;

use crate::{Fallible, Game, modding};

/// The text of the game's own unit types.
pub const UNITS: &str = include_str!("../data/units.json");

impl Game {
    /// Reads the unit types again, from this text and the folders of the game's mods. Each living unit gets the fields
    /// that changed in its type, unless its own value had moved on. Returns how many units changed.
    pub fn reload(&mut self, units: &str, mods: &[&str]) -> Fallible<usize> {
        Ok(self.units.reload(&mut self.world, modding::scene(&self.registry, units, mods)?)?)
    }
}

pub fn plugin(app: &mut App) {
    // Each unit's `Origin` names its type. Older saves have a `kind` instead.
    app.component::<Origin>("origin").registry_mut().dropped("kind");
}
