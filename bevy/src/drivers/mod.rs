//! What runs a game's ticks.

mod local;
#[cfg(any(feature = "session", feature = "online"))]
mod network;

use bevy_ecs::prelude::*;
use bevy_time::{Real, Time, Virtual};
pub use local::LocalGame;

use crate::{Controls, GameWorld, Status};

/// What runs a game's ticks: a [`LocalGame`], or with their features a `dacapo_net::Session` or a
/// `dacapo_online::Client`. The input type must be a [`Latch`](dacapo::Latch).
///
/// Insert one as non-send data, beside the [`GameWorld`]. Systems reach it as `NonSendMut<D>`.
pub trait Driver: sealed::Drive {}

impl<D: sealed::Drive> Driver for D {}

pub(crate) mod sealed {
    use dacapo::{Latch, World};

    use crate::game_world::AnyError;
    use crate::{Controls, Status};

    /// How long a frame was.
    pub struct Frame {
        /// In seconds.
        #[cfg_attr(not(any(feature = "session", feature = "online")), allow(dead_code))]
        pub(super) real: f32,
        /// In seconds of Bevy's virtual time; `None` while that is paused.
        pub(super) in_game: Option<f32>,
    }

    pub trait Drive: 'static {
        type Input: Latch + Send + Sync + 'static;

        /// Runs the ticks that are due. Returns the status, and how far the present lies past the last tick.
        fn drive(
            &mut self,
            world: &mut World,
            frame: Frame,
            controls: &mut Controls<Self::Input>,
        ) -> Result<(Status, f32), AnyError>;
    }
}

pub(crate) fn advance<D: Driver>(
    driver: Option<NonSendMut<D>>,
    game: Option<ResMut<GameWorld>>,
    mut controls: ResMut<Controls<D::Input>>,
    real: Res<Time<Real>>,
    in_game: Res<Time<Virtual>>,
) {
    let Some(mut game) = game else { return controls.reset() };
    let Some(mut driver) = driver else { return };
    if game.error.is_none() {
        let frame =
            sealed::Frame { real: real.delta_secs(), in_game: (!in_game.is_paused()).then(|| in_game.delta_secs()) };
        match driver.drive(&mut game.world, frame, &mut controls) {
            Ok((status, fraction)) => (game.status, game.fraction) = (status, fraction),
            Err(error) => {
                log::error!("the game has stopped at tick {}: {error}", game.world.tick());
                (game.status, game.error) = (Status::Failed, Some(error));
            }
        }
    }
    if !matches!(game.status, Status::Playing | Status::Waiting) {
        controls.reset();
    }
}
