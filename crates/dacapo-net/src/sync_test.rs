//! ggrs's sync test, for a world.

use dacapo::{Registry, Schedule, World};
use ggrs::{GgrsError, SessionBuilder};

use crate::input::Packed;
use crate::setup::{MAX_PREDICTION, within};
use crate::timeline::{Config, Timeline};
use crate::{Error, NetInput};

/// Checks on one machine that a game survives rollbacks, with ggrs's `SyncTestSession`: before each tick it goes
/// back some ticks, runs them again, and compares their checksums with the first time.
///
/// ```
/// # use dacapo::prelude::*;
/// # let (mut world, game, registry) = (World::new(), Schedule::new(), Registry::new());
/// dacapo_net::SyncTest::new(2).run(&mut world, game, registry, 100, |world, player| {
///     world.tick() % 7 == player as u64
/// })?;
/// # Ok::<(), dacapo_net::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct SyncTest {
    players: usize,
    check_distance: usize,
    delta: f32,
}

impl SyncTest {
    /// A test for one to four players, which goes back 7 ticks of 1/60 second.
    pub fn new(players: usize) -> Self {
        Self { players, check_distance: 7, delta: 1.0 / 60.0 }
    }

    /// Sets how many ticks to go back, from 2 to 32.
    pub fn with_check_distance(self, check_distance: usize) -> Self {
        Self { check_distance, ..self }
    }

    /// Sets the seconds that a tick stands for.
    pub fn with_delta(self, delta: f32) -> Self {
        Self { delta, ..self }
    }

    /// Plays `ticks` ticks, asking `input` once a tick for each player's input.
    ///
    /// ggrs never runs the first tick again, and runs the next few again less often than the rest.
    ///
    /// # Errors
    /// [`Error::NotRepeatable`] if the game fails the test, and otherwise as for
    /// [`Session::start`](crate::Session::start).
    pub fn run<I: NetInput>(
        self,
        world: &mut World,
        schedule: Schedule,
        registry: Registry,
        ticks: u32,
        mut input: impl FnMut(&World, usize) -> I,
    ) -> Result<(), Error> {
        within("the number of players", self.players, 1..=4)?;
        // At a distance of 1 ggrs compares nothing, and so passes every game.
        within("the check distance", self.check_distance, 2..=MAX_PREDICTION)?;
        let mut timeline = Timeline::new::<I>(world, schedule, Some(registry), self.delta)?;
        within("the number of ticks", ticks, 2..=timeline.last as u32)?;
        timeline.last = ticks as _;
        let mut ggrs = SessionBuilder::<Config>::new()
            .with_max_prediction_window(self.check_distance + 1)
            .with_check_distance(self.check_distance)
            .with_num_players(self.players)
            .and_then(SessionBuilder::start_synctest_session)
            .map_err(Error::setup)?;
        // ggrs goes on after the world has stopped, until it has been over the last tick too.
        while timeline.frame() <= timeline.last + self.check_distance as i32 + 1 {
            for player in 0..self.players {
                let playing = timeline.frame() < timeline.last;
                let input =
                    if playing { Packed::new(&input(world, player), Some(world.tick()))? } else { Packed::default() };
                ggrs.add_local_input(player, input).map_err(Error::setup)?;
            }
            match ggrs.advance_frame() {
                Ok(requests) => timeline.serve(world, requests)?,
                Err(GgrsError::MismatchedChecksum { mismatched_frames, .. }) => {
                    return Err(Error::NotRepeatable { tick: timeline.tick(mismatched_frames[0]) });
                }
                Err(error) => return Err(Error::setup(error)),
            }
            timeline.trim(timeline.frame() - self.check_distance as i32);
        }
        Ok(())
    }
}
