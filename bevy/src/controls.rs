//! Input, on its way from frames to ticks.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use dacapo::Latch;

/// The input of this machine's players, as a resource. A frame may run no tick or several, and a press still reaches
/// exactly one.
///
/// Call [`set`](Self::set) in each frame, from a system in [`DacapoSystems::Input`](crate::DacapoSystems::Input).
/// Presses are dropped while the game is paused, connecting or over.
#[derive(Resource, Debug, Default)]
pub struct Controls<I: Latch + Send + Sync + 'static>(BTreeMap<usize, I>);

impl<I: Latch + Send + Sync + 'static> Controls<I> {
    /// Takes in a frame's reading. In a local game `player` is the number that the rules know. Over a network this
    /// machine has one player, which is 0 here whatever its seat.
    pub fn set(&mut self, player: usize, reading: I) {
        self.0.entry(player).or_default().merge(reading);
    }

    /// One tick's input of each player, by rising number.
    pub(crate) fn take(&mut self) -> impl Iterator<Item = (usize, I)> {
        self.0.iter_mut().map(|(&player, latched)| {
            let input = latched.clone();
            latched.consume();
            (player, input)
        })
    }

    #[cfg(any(feature = "session", feature = "online"))]
    pub(crate) fn take_first(&mut self) -> I {
        self.take().next().filter(|first| first.0 == 0).map(|first| first.1).unwrap_or_default()
    }

    pub(crate) fn reset(&mut self) {
        self.0.values_mut().for_each(|latched| *latched = I::default());
    }
}
