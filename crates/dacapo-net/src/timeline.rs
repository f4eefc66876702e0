//! Serves ggrs's requests from a `History`.
//!
//! A frame is a count of ticks since the session began, and names the state after that many.

use std::collections::VecDeque;

use dacapo::{History, Registry, Schedule, World};
use ggrs::{Frame, GgrsRequest, PredictRepeatLast};

use crate::input::Packed;
use crate::rows::Row;
use crate::{NetInput, Result, wire};

/// The most ticks that rollbacks and desyncs may need. The session waits rather than let more go unagreed.
pub const KEPT: Frame = 256;

/// How much of the past is kept.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most snapshots, and the most bytes in them. Those that may still be needed are kept regardless.
    pub ticks: usize,
    pub bytes: usize,
    /// The most frames whose checksum and input are kept.
    pub records: Frame,
}

impl Default for Limits {
    fn default() -> Self {
        Self { ticks: KEPT as usize, bytes: 32 << 20, records: KEPT }
    }
}

/// A frame's checksum, and each player's input that led to it.
struct Record {
    checksum: u64,
    inputs: Vec<Packed>,
}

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
    pub limits: Limits,
    /// Of the frames up to the world's.
    records: VecDeque<Record>,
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
            // With a budget it keeps count of its bytes. `trim` does the dropping.
            history: History::with_budget(usize::MAX),
            first_tick: world.tick(),
            limits: Limits::default(),
            records: VecDeque::new(),
            frame: 0,
            // Short of where ggrs's frames overflow: over a year at 60 ticks a second.
            last: Frame::MAX - (1 << 20),
            confirmed: 0,
            rerun_ticks: 0,
        };
        timeline.record(world, Vec::new())?;
        Ok(timeline)
    }

    pub fn serve(&mut self, world: &mut World, requests: Vec<GgrsRequest<Config>>) -> Result {
        for request in requests {
            match request {
                // Each tick was recorded as it ran.
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, None, self.checksum(frame).map(u128::from));
                }
                GgrsRequest::LoadGameState { frame, .. } => self.rerun_ticks += self.rewind(world, frame)?,
                GgrsRequest::AdvanceFrame { inputs } => self.run(world, inputs.iter().map(|it| it.0).collect())?,
            }
        }
        Ok(())
    }

    /// Goes back to a frame. Returns how many ticks that undid.
    fn rewind(&mut self, world: &mut World, frame: Frame) -> Result<u64> {
        let undone = (self.newest() - frame).max(0);
        if undone > 0 {
            self.seek(world, frame)?;
            self.records.truncate(self.records.len() - undone as usize);
        }
        self.frame = frame;
        Ok(undone as u64)
    }

    fn run(&mut self, world: &mut World, inputs: Vec<Packed>) -> Result {
        if self.frame < self.last {
            inputs.iter().enumerate().for_each(|(player, &input)| (self.queue_input)(world, player, input));
            self.schedule.run(world, self.delta)?;
            self.record(world, inputs)?;
        }
        self.frame += 1;
        Ok(())
    }

    /// Undoes every guess, and runs the rows that another player has confirmed beyond that, from frame `first` on.
    /// ggrs cannot go on afterwards.
    pub fn run_confirmed(&mut self, world: &mut World, first: Frame, rows: &[Row]) -> Result {
        if !(0..=self.confirmed).contains(&first) {
            return Ok(());
        }
        for row in rows.iter().skip((self.confirmed - first) as usize).take((self.last - self.confirmed) as usize) {
            self.rewind(world, self.confirmed)?;
            self.run(world, row.chunks(Packed::SIZE).filter_map(wire::decode).collect())?;
            self.confirmed += 1;
        }
        Ok(())
    }

    fn record(&mut self, world: &mut World, inputs: Vec<Packed>) -> Result {
        self.history.record(world)?;
        let checksum =
            self.registry.as_ref().map_or(Ok(0), |registry| registry.checksum(world)).map_err(dacapo::Error::from)?;
        if self.records.len() == self.limits.records as usize {
            self.records.pop_front();
        }
        self.records.push_back(Record { checksum, inputs });
        Ok(())
    }

    /// Drops the oldest snapshots until the rest are within the limits, but none from frame `needed` on.
    pub fn trim(&mut self, needed: Frame) {
        let Limits { ticks, bytes, .. } = self.limits;
        while self.oldest() < needed.min(self.newest()) && (self.history.len() > ticks || self.history.bytes() > bytes)
        {
            self.history.drop_before(self.tick(self.oldest() + 1));
        }
    }

    /// The oldest frame that has a snapshot.
    pub fn oldest(&self) -> Frame {
        self.history.ticks().and_then(|ticks| self.frame_of(*ticks.start())).expect("a frame is always held")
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

    fn record_of(&self, frame: Frame) -> Option<&Record> {
        let age = usize::try_from(self.newest().checked_sub(frame)?).ok()?;
        self.records.iter().nth_back(age)
    }

    fn checksum(&self, frame: Frame) -> Option<u64> {
        Some(self.record_of(frame)?.checksum)
    }

    /// Every player's input in a frame, which led to the next.
    pub fn row(&self, frame: Frame) -> Option<Row> {
        Some(self.record_of(frame + 1)?.inputs.iter().flat_map(wire::encode).collect())
    }

    /// The checksum of a frame that is confirmed and still kept.
    pub fn confirmed_checksum(&self, frame: Frame) -> Option<u64> {
        self.checksum(frame).filter(|_| frame <= self.confirmed)
    }
}
