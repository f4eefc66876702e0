//! Serves ggrs's requests from a `History`.
//!
//! A frame is a count of ticks since the session began, and names the state after that many.

use std::collections::VecDeque;

use dacapo::{History, Registry, Schedule, World};
use ggrs::{Frame, GgrsRequest, PredictRepeatLast};

use crate::input::Packed;
use crate::{NetInput, Result};

/// How many ticks are kept. The session waits rather than drop one that some player has yet to agree on.
pub const KEPT: Frame = 256;

/// ggrs holds no state for us, only its checksum, and knows a peer by the number of its link.
pub struct Config;

impl ggrs::Config for Config {
    type Input = Packed;
    type InputPredictor = PredictRepeatLast;
    type State = ();
    type Address = usize;
}

pub struct Timeline {
    schedule: Schedule,
    /// `None` if no checksums are wanted. They are all 0 then.
    registry: Option<Registry>,
    queue_input: fn(&mut World, usize, Packed),
    delta: f32,
    history: History,
    first_tick: u64,
    /// The checksums of the frames up to the world's.
    checksums: VecDeque<u64>,
    /// ggrs's frame. It runs on past `last`, which keeps input and corrections flowing; the world does not.
    frame: Frame,
    pub last: Frame,
    /// The newest frame that rests on no guess.
    pub confirmed: Frame,
    pub rerun_ticks: u64,
}

impl Timeline {
    pub fn new<I: NetInput>(
        world: &mut World,
        schedule: Schedule,
        registry: Option<Registry>,
        delta: f32,
    ) -> Result<Self> {
        schedule.systems()?;
        let mut timeline = Self {
            schedule,
            registry,
            queue_input: |world, player, input| world.queue_input(player, input.unpack::<I>()),
            delta,
            history: History::new(KEPT as usize),
            first_tick: world.tick(),
            checksums: VecDeque::new(),
            frame: 0,
            // Short of where ggrs's frames overflow: over a year at 60 ticks a second.
            last: Frame::MAX - (1 << 20),
            confirmed: 0,
            rerun_ticks: 0,
        };
        timeline.record(world)?;
        Ok(timeline)
    }

    pub fn serve(&mut self, world: &mut World, requests: Vec<GgrsRequest<Config>>) -> Result {
        for request in requests {
            match request {
                // Each tick was recorded as it ran.
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, None, self.checksum(frame).map(u128::from));
                }
                GgrsRequest::LoadGameState { frame, .. } => {
                    if frame < self.last {
                        let undone = self.newest() - frame;
                        self.seek(world, frame)?;
                        self.checksums.truncate(self.checksums.len() - undone as usize);
                        self.rerun_ticks += undone as u64;
                    }
                    self.frame = frame;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    if self.frame < self.last {
                        for (player, (input, _)) in inputs.into_iter().enumerate() {
                            (self.queue_input)(world, player, input);
                        }
                        self.schedule.run(world, self.delta)?;
                        self.record(world)?;
                    }
                    self.frame += 1;
                }
            }
        }
        Ok(())
    }

    fn record(&mut self, world: &mut World) -> Result {
        self.history.record(world)?;
        let checksum =
            self.registry.as_ref().map_or(Ok(0), |registry| registry.checksum(world)).map_err(dacapo::Error::from)?;
        if self.checksums.len() == KEPT as usize {
            self.checksums.pop_front();
        }
        self.checksums.push_back(checksum);
        Ok(())
    }

    pub fn seek(&self, world: &mut World, frame: Frame) -> Result {
        Ok(self.history.seek(world, self.tick(frame))?)
    }

    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// The world's frame.
    pub fn newest(&self) -> Frame {
        self.frame.min(self.last)
    }

    pub fn tick(&self, frame: Frame) -> u64 {
        self.first_tick + frame as u64
    }

    pub fn frame_of(&self, tick: u64) -> Option<Frame> {
        tick.checked_sub(self.first_tick)?.try_into().ok()
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    fn checksum(&self, frame: Frame) -> Option<u64> {
        let age = usize::try_from(self.newest().checked_sub(frame)?).ok()?;
        self.checksums.iter().nth_back(age).copied()
    }

    /// The checksum of a frame that is confirmed and still kept.
    pub fn confirmed_checksum(&self, frame: Frame) -> Option<u64> {
        self.checksum(frame).filter(|_| frame <= self.confirmed)
    }
}
