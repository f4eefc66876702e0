//! The game's world, inside Bevy's.

use std::error::Error;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bevy_ecs::prelude::Resource;
use dacapo::World;

pub(crate) type AnyError = Box<dyn Error + Send + Sync>;

/// The dacapo world that is being played, as a resource. Insert another to start a new game; remove it, and every twin is
/// despawned.
#[derive(Resource, Debug)]
pub struct GameWorld {
    pub(crate) world: World,
    /// Tells this game from the one before it.
    pub(crate) serial: u64,
    pub(crate) status: Status,
    pub(crate) fraction: f32,
    pub(crate) error: Option<AnyError>,
}

/// Where a game stood after the last frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// No driver has run it yet, or its driver has not yet reached the others.
    Connecting,
    /// Ticks run as time passes.
    Playing,
    /// It waits for the network, or is catching up.
    Waiting,
    /// It is local, and Bevy's virtual time or the inspector has paused it.
    Paused,
    /// It has reached the last tick that its setup gave.
    Finished,
    /// Its driver returned an [error](GameWorld::error), and is no longer run.
    Failed,
}

impl GameWorld {
    /// A game that starts from this world.
    pub fn new(world: World) -> Self {
        static SERIALS: AtomicU64 = AtomicU64::new(1);
        Self { world, serial: SERIALS.fetch_add(1, Relaxed), status: Status::Connecting, fraction: 0.0, error: None }
    }

    /// The world, to read.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to rewind it, load into it, queue a command or run a view. In a network game, a change to its state
    /// is a desync.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Where the game stands.
    pub fn status(&self) -> Status {
        self.status
    }

    /// How far the frame lies past the last tick, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        self.fraction
    }

    /// Why the game has [failed](Status::Failed). It was logged too. It downcasts to the driver's own error type.
    pub fn error(&self) -> Option<&(dyn Error + Send + Sync + 'static)> {
        self.error.as_deref()
    }

    /// Takes the error away, so that a driver runs again: the same local one, or a new one after a network game.
    pub fn take_error(&mut self) -> Option<Box<dyn Error + Send + Sync>> {
        self.error.take()
    }
}
