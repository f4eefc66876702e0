//! `--replay` and `--record`.

use crate::{Driver, Keyboard, Session, foreign, platform};
use anyhow::Result;
use dacapo::ErrorKind;
use dacapo::data::{Playback, Recorder};
use std::collections::BTreeMap;
use std::path::Path;

/// Takes each tick from a replay. It can be paused and rewound like a game.
pub struct Replaying {
    playback: Playback,
    length: u64,
    /// The tick that `playback` has led to.
    reached: u64,
    /// The playback as it was at each tick that the history can go back to.
    earlier: BTreeMap<u64, Playback>,
}

impl Replaying {
    /// Loads the replay's first state into the session.
    pub fn start(session: &mut Session, path: &Path) -> Result<Self> {
        let (playback, length) = foreign::read_own(session, path, "replay", |game, registry, world| {
            let replay = (game.open_replay)(path)?;
            Ok((replay.start(registry, world)?, replay.ticks()))
        })?;
        Ok(Self { playback, length, reached: session.world.tick(), earlier: BTreeMap::new() })
    }
}

impl Driver for Replaying {
    fn step(&mut self, session: &mut Session, _: Option<&Keyboard>) -> Result<()> {
        if let Some(held) = session.history.ticks() {
            self.earlier.insert(self.reached, self.playback.clone());
            self.playback = self.earlier.get(&session.world.tick()).unwrap_or(&self.playback).clone();
            self.earlier = self.earlier.split_off(held.start());
        }
        session.advance(|world, schedule| self.playback.step(world, schedule))?;
        self.reached = session.world.tick();
        Ok(())
    }

    fn is_over(&self, session: &Session) -> bool {
        self.playback.is_finished() && session.world.tick() == self.reached
    }

    fn length(&self) -> Option<u64> {
        Some(self.length)
    }
}

/// Writes down the ticks that lead to a session's present. Those that were rewound are left out.
pub struct Recording(Recorder);

impl Recording {
    /// Starts at the session's present state.
    pub fn start(session: &mut Session) -> Result<Self> {
        let recorder = (session.game.new_recorder)(&session.registry, &mut session.world)?;
        Ok(Self(recorder.with_checksum_every(session.stride())))
    }

    /// Catches up with a tick or a rewind. After a load, which no input explains, it adds the whole state.
    pub fn follow(&mut self, session: &mut Session) -> Result<()> {
        match self.0.record(&mut session.world) {
            Err(error) if error.kind() == ErrorKind::Edited => Ok(self.0.cut(&mut session.world)?),
            outcome => Ok(outcome?),
        }
    }

    /// Writes the replay.
    pub fn save(&mut self, session: &mut Session, path: &Path) -> Result<()> {
        self.follow(session)?;
        platform::save_replay(&self.0, path)
    }
}
