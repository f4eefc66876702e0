//! The world's ticks: confirming them from the room's records, guessing ahead, and rolling back.

use std::collections::{BTreeMap, VecDeque};

use dacapo::data::Recorder;
use dacapo::{ErrorKind, History, Registry, Schedule, World};

use crate::Result;
use crate::outgoing::Outgoing;
use crate::protocol::{Bytes, Record, Table};
use crate::setup::Settings;
use crate::values::Types;

/// How many checksums are kept.
const CHECKSUMS: usize = 1024;

/// All that one tick is given.
#[derive(PartialEq)]
struct Step {
    left: Vec<u16>,
    joined: Vec<u16>,
    inputs: Table,
    commands: Vec<(u16, Bytes)>,
}

struct Guess {
    step: Step,
    /// Whether its tick was recorded and checksummed, so that it can stand if it is right.
    kept: bool,
    checksum: Option<u64>,
}

pub struct Timeline {
    schedule: Schedule,
    pub registry: Registry,
    types: Types,
    settings: Settings,
    pub checksum_every: u64,
    pub history: History,
    recorder: Option<Recorder>,
    /// The newest tick that rests on no guess, and its seats.
    pub confirmed: u64,
    pub table: Table,
    /// The records that have arrived for later ticks.
    pub records: BTreeMap<u64, Record>,
    /// For the ticks from there to the world's.
    guesses: VecDeque<Guess>,
    /// The share of recent guesses that were wrong.
    wrong: f32,
    /// Confirmed ticks, rising, each with its checksum.
    pub checksums: VecDeque<(u64, u64)>,
    /// The newest of those, which the relay has not been told yet.
    pub unreported: Vec<(u64, u64)>,
    pub rerun_ticks: u64,
}

impl Timeline {
    pub fn new(
        world: &mut World,
        schedule: Schedule,
        registry: Registry,
        types: Types,
        settings: Settings,
    ) -> Result<Self> {
        let mut history = (types.new_history)();
        history.record(world)?;
        Ok(Self {
            schedule,
            registry,
            types,
            settings,
            checksum_every: 1,
            history,
            recorder: None,
            confirmed: world.tick(),
            table: Table::default(),
            records: BTreeMap::new(),
            guesses: VecDeque::new(),
            wrong: 0.0,
            checksums: VecDeque::new(),
            unreported: Vec::new(),
            rerun_ticks: 0,
        })
    }

    /// The world's tick.
    pub fn shown(&self) -> u64 {
        self.confirmed + self.guesses.len() as u64
    }

    /// Undoes every guess.
    pub fn settle(&mut self, world: &mut World) -> Result {
        self.guesses.clear();
        Ok(self.history.seek(world, self.confirmed)?)
    }

    /// Goes on from the world as it is: at the confirmed tick, or at that of a save that was `loaded`. After a load,
    /// a replay jumps there.
    pub fn start(&mut self, world: &mut World, checksum: u64, table: Table, loaded: bool) -> Result {
        (self.confirmed, self.table) = (world.tick(), table);
        self.records = self.records.split_off(&(self.confirmed + 1));
        self.unreported.clear();
        if loaded {
            self.history.clear();
            self.history.record(world)?;
            self.checksums.clear();
        }
        if self.checksums.back().is_none_or(|newest| newest.0 < self.confirmed) {
            self.checksums.push_back((self.confirmed, checksum));
        }
        match &mut self.recorder {
            Some(recorder) if loaded => recorder.cut(world)?,
            None if self.settings.replay => {
                let recorder = (self.types.new_recorder)(&self.registry, world)?;
                self.recorder = Some(recorder.with_checksum_every(self.checksum_every));
            }
            _ => {}
        }
        Ok(())
    }

    /// Ends the replay at a tick, before a load. If the history no longer has that tick, the replay starts anew.
    pub fn end_replay_at(&mut self, world: &mut World, tick: u64) {
        let Some(recorder) = &mut self.recorder else { return };
        if self.history.seek(world, tick).and_then(|()| recorder.record(world)).is_err() {
            self.recorder = None;
        }
    }

    /// The replay up to the confirmed tick. The world is left as it was.
    pub fn replay(&mut self, world: &mut World) -> Result<Option<Vec<u8>>> {
        let Some(recorder) = &mut self.recorder else { return Ok(None) };
        let present = world.snapshot()?;
        self.history.seek(world, self.confirmed)?;
        let followed = recorder.record(world);
        world.restore(&present)?;
        followed?;
        Ok(Some(recorder.to_bytes()?))
    }

    /// Confirms the ticks up to `goal` whose records are here. A wrong guess takes the world back.
    pub fn confirm(&mut self, world: &mut World, goal: u64, seat: Option<u16>, outgoing: &mut Outgoing) -> Result {
        while self.confirmed < goal
            && let Some(record) = self.records.remove(&(self.confirmed + 1))
        {
            let mut inputs = self.table.clone();
            inputs.apply(&record);
            let own = record.commands.iter().filter(|command| Some(command.0) == seat).map(|it| it.1).max();
            let commands = record.commands.into_iter().map(|(seat, _, command)| (seat, command)).collect();
            let step = Step { left: record.left, joined: record.joined, inputs, commands };

            let guess = self.guesses.pop_front();
            let is_right = guess.as_ref().map(|guess| guess.step == step);
            self.wrong += is_right.map_or(0.0, |is_right| (f32::from(!is_right) - self.wrong) * 0.1);
            let checksum = match guess {
                Some(guess) if guess.kept && is_right == Some(true) => guess.checksum,
                Some(_) => {
                    self.rerun_ticks += 1 + self.guesses.len() as u64;
                    self.settle(world)?;
                    self.run(world, &step, true)?
                }
                None => self.run(world, &step, true)?,
            };
            (self.confirmed, self.table) = (self.confirmed + 1, step.inputs);
            outgoing.confirm(self.confirmed, own);
            if let Some(checksum) = checksum {
                self.checksums.drain(..self.checksums.len().saturating_sub(CHECKSUMS - 1));
                self.checksums.push_back((self.confirmed, checksum));
                self.unreported.push((self.confirmed, checksum));
            }
        }
        Ok(())
    }

    /// Runs on to `goal`, guessing that the others go on as they were.
    pub fn predict(&mut self, world: &mut World, goal: u64, seat: Option<u16>, outgoing: &Outgoing) -> Result {
        let seat = seat.filter(|seat| self.table.0.contains_key(seat));
        for tick in self.shown() + 1..=goal {
            let mut step = Step { left: vec![], joined: vec![], inputs: self.table.clone(), commands: vec![] };
            if let Some(seat) = seat {
                step.inputs.0.extend(outgoing.input_at(tick).map(|input| (seat, input.clone())));
                step.commands.extend(outgoing.commands_at(tick, self.guesses.is_empty()).map(|it| (seat, it.clone())));
            }
            // In a busy room nearly every guess is run again, so its snapshot and its checksum would be wasted.
            let kept = self.wrong < 0.6 && self.guesses.back().is_none_or(|last| last.kept);
            let checksum = self.run(world, &step, kept)?;
            self.guesses.push_back(Guess { step, kept, checksum });
        }
        Ok(())
    }

    /// Runs a tick. If it is to be `kept`, records it, and returns its checksum if one is due.
    fn run(&mut self, world: &mut World, step: &Step, kept: bool) -> Result<Option<u64>> {
        step.left.iter().for_each(|&seat| world.queue_leave(seat.into()));
        step.joined.iter().for_each(|&seat| world.queue_join(seat.into()));
        step.inputs.0.iter().for_each(|(&seat, input)| (self.types.queue_input)(world, seat.into(), input));
        step.commands.iter().for_each(|(seat, command)| (self.types.queue_command)(world, (*seat).into(), command));
        self.schedule.run(world, self.settings.delta)?;
        if !kept {
            return Ok(None);
        }
        self.history.record(world)?;
        if let Some(recorder) = &mut self.recorder {
            // An edit is a desync, and is repaired like any other.
            let cut_after_edit =
                |error: dacapo::Error| if error.kind() == ErrorKind::Edited { Ok(true) } else { Err(error) };
            if recorder.record(world).map(|()| false).or_else(cut_after_edit)? {
                recorder.cut(world)?;
            }
        }
        Ok(world.tick().is_multiple_of(self.checksum_every).then(|| self.registry.checksum(world)).transpose()?)
    }

    /// Drops the oldest snapshots until the rest are within the limits, but none from the confirmed tick on.
    pub fn trim(&mut self) {
        let Settings { history_ticks, history_bytes, .. } = self.settings;
        while let Some(oldest) = self.history.ticks().map(|ticks| *ticks.start()).filter(|&it| it < self.confirmed)
            && (self.history.len() > history_ticks || self.history.bytes() > history_bytes)
        {
            self.history.drop_before(oldest + 1);
        }
    }

    pub fn checksum(&self, tick: u64) -> Option<u64> {
        self.checksums.binary_search_by_key(&tick, |entry| entry.0).ok().map(|at| self.checksums[at].1)
    }
}
