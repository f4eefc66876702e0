//! A new game, and its ticks.

use dacapo::data::Scene;
use dacapo::prelude::*;

use crate::populate::populate;
use crate::{Fallible, PLUGINS, Part, Signatures, modding};

/// The length of a tick, in seconds.
pub const DT: f32 = 1.0 / 20.0;

/// What a game starts from.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    /// How many units there are, rounded down to whole squads of ten. The map grows with them.
    pub units: usize,
    /// The seed of the dice.
    pub seed: u64,
    /// Each mod's folder.
    pub mods: &'a [&'a str],
    /// The plugins, in any order.
    pub plugins: &'a [Part],
}

impl Default for Setup<'_> {
    fn default() -> Self {
        Self { units: 300, seed: 7, mods: &[], plugins: PLUGINS }
    }
}

/// A game in progress.
pub struct Game {
    /// All of its state.
    pub world: World,
    /// What a tick runs.
    pub rules: Schedule,
    /// The names of the state, for saves and checksums.
    pub registry: Registry,
    /// The unit types.
    pub units: Scene,
    /// Which mods it has.
    pub mods: Signatures,
}

impl Game {
    /// A populated map, before its first tick.
    pub fn new(setup: Setup<'_>) -> Fallible<Self> {
        let mut app = crate::app(setup.plugins);
        let (units, mods) = modding::load(&mut app, setup.mods)?;
        let (game, units) = (app.build()?, units.linked("units"));
        let (mut world, rules, registry) = (game.new_world(), game.schedule().clone(), game.registry().clone());
        populate(&mut world, &units, setup.units, setup.seed)?;
        Ok(Self { world, rules, registry, units, mods })
    }

    /// Runs one tick.
    pub fn tick(&mut self) -> Result {
        self.rules.run(&mut self.world, DT)
    }

    /// The checksum of the present state.
    pub fn checksum(&mut self) -> Result<u64> {
        Ok(self.registry.checksum(&mut self.world)?)
    }
}
