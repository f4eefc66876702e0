//! A replay that the inspector plays in place of the program's own ticks.

use std::collections::BTreeMap;

use dacapo::data::Playback;
use dacapo::{History, Schedule, World};

/// The playback as it was at each tick that the history can go back to.
pub(crate) struct Replaying(BTreeMap<u64, Playback>);

impl Replaying {
    pub fn new(playback: Playback, world: &World) -> Self {
        Self(BTreeMap::from([(world.tick(), playback)]))
    }

    /// Plays the tick that follows the world's, and returns whether there was one.
    pub fn step(&mut self, world: &mut World, schedule: &Schedule, history: &History) -> dacapo::Result<bool> {
        let Some(mut playback) = self.0.get(&world.tick()).cloned() else { return Ok(false) };
        let oldest = history.ticks().map_or(world.tick(), |held| *held.start());
        while self.0.first_key_value().is_some_and(|(&tick, _)| tick < oldest) {
            self.0.pop_first();
        }
        let outcome = playback.step(world, schedule);
        self.0.insert(world.tick(), playback);
        outcome
    }
}
