//! A snapshot for each of the last ticks, with the input that led to it.

use std::collections::VecDeque;
use std::fmt;
use std::ops::RangeInclusive;

use super::Snapshot;
use crate::base::{Error, ErrorKind, Result};
use crate::system::Schedule;
use crate::world::{Inputs, World};

/// The recent past of one world: record after each tick, rewind to any tick held, and play on from there.
///
/// ```
/// # use dacapo::prelude::*;
/// let (mut world, game) = (World::new(), Schedule::new());
/// let mut history = History::new(600);
/// for _ in 0..100 {
///     game.run(&mut world, 1.0 / 60.0)?;
///     history.record(&mut world)?;
/// }
/// history.rewind(&mut world, 40)?;
/// assert_eq!(world.tick(), 60);
/// history.seek(&mut world, 100)?; // The future is kept until something else is recorded over it.
/// # Ok::<(), dacapo::Error>(())
/// ```
pub struct History {
    /// By rising tick.
    entries: VecDeque<RecordedTick>,
    /// Records of a future that was played over. One is dropped with each new record, which so finds its
    /// buffers ready, and no tick pays for dropping them all. A history with a budget keeps none.
    abandoned: Vec<Snapshot>,
    capacity: usize,
    /// The most bytes to hold, and how many are held. Without a budget they are counted only on request.
    budget: Option<(usize, usize)>,
    /// Measures the heap data of a tick's inputs, and of its commands.
    input_heap: [Option<Box<dyn Fn(&Inputs) -> usize + Send + Sync>>; 2],
}

struct RecordedTick {
    snapshot: Snapshot,
    /// The tick that led here, if one ran since the entry before.
    step: Option<Step>,
}

impl RecordedTick {
    /// The memory that this holds and `other` does not.
    fn bytes_beyond(&self, other: Option<&Snapshot>) -> usize {
        size_of::<Self>() + self.snapshot.bytes_beyond(other) + self.step.as_ref().map_or(0, |step| step.input_bytes)
    }
}

struct Step {
    delta: f32,
    inputs: Inputs,
    input_bytes: usize,
    /// The moments before and after the tick. Where a snapshot's differs, the world was edited.
    from: u64,
    to: u64,
}

impl History {
    /// Keeps the last `ticks` records, and at least one. Nothing is reserved, so `usize::MAX` gives unlimited undo.
    pub fn new(ticks: usize) -> Self {
        Self {
            entries: VecDeque::new(),
            abandoned: Vec::new(),
            capacity: ticks.max(1),
            budget: None,
            input_heap: [None, None],
        }
    }

    /// Keeps as many records as fit in this many [`bytes`](Self::bytes), and at least one.
    pub fn with_budget(bytes: usize) -> Self {
        Self { budget: Some((bytes, 0)), ..Self::new(usize::MAX) }
    }

    /// Says how much heap data an input owns, for the budget and for [`bytes`](Self::bytes). An input needs no
    /// derive, so its [`HeapSize`](crate::HeapSize) cannot be found as a component's is.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// #[derive(Clone)]
    /// struct Chat(String);
    ///
    /// let history = History::with_budget(10_000_000).with_input_heap(|chat: &Chat| chat.0.capacity());
    /// ```
    #[must_use]
    pub fn with_input_heap<I: 'static>(mut self, heap_size: fn(&I) -> usize) -> Self {
        let measure = move |inputs: &Inputs| {
            inputs.get::<I>().map_or(0, |inputs| inputs.iter().map(|(_, input)| heap_size(input)).sum())
        };
        self.input_heap[0] = Some(Box::new(measure));
        self
    }

    /// Like [`with_input_heap`](Self::with_input_heap), for [players' commands](World::queue_command).
    #[must_use]
    pub fn with_command_heap<C: 'static>(mut self, heap_size: fn(&C) -> usize) -> Self {
        let measure = move |inputs: &Inputs| {
            inputs.commands::<C>().map_or(0, |commands| commands.iter().map(|(_, command)| heap_size(command)).sum())
        };
        self.input_heap[1] = Some(Box::new(measure));
        self
    }

    /// Records the world as it is, under its tick, with the input of the tick that led here.
    ///
    /// Whatever was held for this tick or later is dropped: that is how playing on after a rewind branches.
    ///
    /// # Errors
    /// If the world holds something `no_clone`, or is not the one recorded so far. Nothing is dropped then.
    pub fn record(&mut self, world: &mut World) -> Result {
        if let Some(entry) = self.entries.back() {
            entry.snapshot.check_world(world).map_err(|_| {
                Error::new(ErrorKind::WrongWorld, "this history holds another world's ticks").help("`clear` it first")
            })?;
        }
        let snapshot = world.snapshot()?;
        let last = world.journal.last_tick.as_ref().filter(|last| last.tick == snapshot.tick());
        let mut step = last.map(|last| {
            let heap: usize = self.input_heap.iter().flatten().map(|measure| measure(&last.inputs)).sum();
            let input_bytes = last.inputs.bytes() + heap;
            Step { delta: last.delta, inputs: last.inputs.clone(), input_bytes, from: last.from, to: last.to }
        });
        while self.entries.back().is_some_and(|newest| newest.snapshot.tick() >= snapshot.tick()) {
            let dropped = self.remove(self.entries.len() - 1);
            let ran_since = step.as_ref().is_some_and(|step| step.to == snapshot.0.moment);
            if dropped.snapshot.tick() == snapshot.tick() && !ran_since {
                step = dropped.step.or(step);
            }
            self.abandoned.extend(self.budget.is_none().then_some(dropped.snapshot));
        }
        self.abandoned.pop();
        let entry = RecordedTick { snapshot, step };
        if let Some((_, held)) = &mut self.budget {
            *held += entry.bytes_beyond(self.entries.back().map(|newest| &newest.snapshot));
        }
        self.entries.push_back(entry);
        while self.entries.len() > self.capacity
            || self.entries.len() > 1 && self.budget.is_some_and(|(most, held)| held > most)
        {
            self.remove(0);
        }
        Ok(())
    }

    /// Removes the oldest or the newest entry.
    fn remove(&mut self, at: usize) -> RecordedTick {
        let entry = self.entries.remove(at).expect("the history is not empty");
        if let Some((_, held)) = &mut self.budget {
            let neighbour = self.entries.get(at.saturating_sub(1)).map(|neighbour| &neighbour.snapshot);
            *held = held.saturating_sub(entry.bytes_beyond(neighbour));
        }
        entry
    }

    /// Restores the tick that lies `ticks` before the world's.
    ///
    /// # Errors
    /// As for [`seek`](Self::seek).
    pub fn rewind(&self, world: &mut World, ticks: u64) -> Result {
        match world.tick().checked_sub(ticks) {
            Some(tick) => self.seek(world, tick),
            None => Err(self.not_held(i128::from(world.tick()) - i128::from(ticks))),
        }
    }

    /// Restores a tick, earlier or later than the world's. Changes made since the last record are dropped.
    ///
    /// # Errors
    /// If that tick is not held. The error gives the range that is, and the world is unchanged.
    pub fn seek(&self, world: &mut World, tick: u64) -> Result {
        world.restore(self.snapshot(tick)?)
    }

    /// Goes back to tick `from`, and runs the schedule up to the world's tick again, with each tick's recorded
    /// input and delta. The new states are recorded in place of the old. Input queued for the next tick stays.
    ///
    /// # Errors
    /// If a tick in that stretch is not held, or the world was edited between two of them or since the last,
    /// because the rerun would lose that edit. The world is unchanged then. A system's error ends the rerun.
    pub fn rerun(&mut self, world: &mut World, schedule: &Schedule, from: u64) -> Result {
        let (now, moment) = (world.tick(), world.moment());
        let newest = self.snapshot(now)?;
        newest.check_world(world)?;
        if from > now {
            return Err(Error::new(
                ErrorKind::Limit,
                format!("cannot rerun from tick {from}: the world is at tick {now}"),
            ));
        }
        if newest.0.moment != moment {
            return Err(edited(now));
        }
        let steps = (from..now).map(|tick| self.step(tick + 1).map(|step| (step.delta, step.inputs.clone())));
        let steps = steps.collect::<Result<Vec<_>>>()?;
        self.seek(world, from)?;
        let queued = std::mem::take(&mut world.journal.queued);
        let outcome = steps.into_iter().try_for_each(|(delta, inputs)| {
            world.journal.queued = inputs;
            schedule.run(world, delta)?;
            self.record(world)
        });
        world.journal.queued = queued;
        outcome
    }

    /// A fork of the world as it was just before `tick`, with that tick's input queued, and the tick's delta.
    /// Running a schedule on it repeats the tick, and disturbs neither the world nor the history.
    ///
    /// # Errors
    /// If `tick` or the one before is not held, or the world was edited between the two records.
    pub fn fork_before(&self, world: &World, tick: u64) -> Result<(World, f32)> {
        self.step(tick)?;
        self.fork_before_edited(world, tick)
    }

    /// Like [`fork_before`](Self::fork_before), even if the world was edited between the tick and its record.
    pub(crate) fn fork_before_edited(&self, world: &World, tick: u64) -> Result<(World, f32)> {
        let before = self.snapshot(tick.checked_sub(1).ok_or_else(|| self.not_held(-1))?)?;
        let step = self.entry(tick)?.step.as_ref().filter(|step| step.from == before.0.moment);
        let (step, mut fork) = (step.ok_or_else(|| edited(tick - 1))?, world.fork_at(before)?);
        fork.journal.queued = step.inputs.clone();
        Ok((fork, step.delta))
    }

    /// The tick that led to the record of `tick`, provided that nothing else did.
    fn step(&self, tick: u64) -> Result<&Step> {
        let before = self.snapshot(tick.checked_sub(1).ok_or_else(|| self.not_held(-1))?)?;
        let entry = self.entry(tick)?;
        match &entry.step {
            Some(step) if step.from != before.0.moment => Err(edited(tick - 1)),
            Some(step) if step.to == entry.snapshot.0.moment => Ok(step),
            _ => Err(edited(tick)),
        }
    }

    /// The snapshot of a tick.
    ///
    /// # Errors
    /// If that tick is not held.
    pub fn snapshot(&self, tick: u64) -> Result<&Snapshot> {
        Ok(&self.entry(tick)?.snapshot)
    }

    /// The input that a player gave in a recorded tick, if it is an `I`.
    pub fn input<I: 'static>(&self, tick: u64, player: usize) -> Option<&I> {
        let inputs = self.entry(tick).ok()?.step.as_ref()?.inputs.get::<I>().ok()?;
        inputs.iter().find(|input| input.0 == player).map(|input| &input.1)
    }

    fn entry(&self, tick: u64) -> Result<&RecordedTick> {
        let found = self.entries.binary_search_by_key(&tick, |entry| entry.snapshot.tick());
        found.map(|at| &self.entries[at]).map_err(|_| self.not_held(tick.into()))
    }

    /// The oldest and newest ticks held; `None` before the first record.
    pub fn ticks(&self) -> Option<RangeInclusive<u64>> {
        Some(self.entries.front()?.snapshot.tick()..=self.entries.back()?.snapshot.tick())
    }

    /// The tick of each record, rising.
    #[cfg(feature = "__inspect")]
    pub(crate) fn recorded(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.entries.iter().map(|entry| entry.snapshot.tick())
    }

    /// How many records are held.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether no record is held.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Drops the records of the ticks before `tick`, such as those that no rollback can reach any more.
    pub fn drop_before(&mut self, tick: u64) {
        while self.entries.front().is_some_and(|oldest| oldest.snapshot.tick() < tick) {
            self.remove(0);
        }
    }

    /// Drops every record. The history can then serve any world.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.abandoned.clear();
        self.budget = self.budget.map(|(most, _)| (most, 0));
    }

    /// The memory that the records hold, counting once what they share. The heap data of a component, resource or
    /// event counts where its type implements [`HeapSize`](crate::HeapSize); for an input's, see
    /// [`with_input_heap`](Self::with_input_heap).
    pub fn bytes(&self) -> usize {
        let count = || {
            let mut before = None;
            let recorded: usize =
                self.entries.iter().map(|entry| entry.bytes_beyond(before.replace(&entry.snapshot))).sum();
            recorded + self.abandoned.iter().rev().map(|it| it.bytes_beyond(before.replace(it))).sum::<usize>()
        };
        self.budget.map_or_else(count, |(_, held)| held)
    }

    #[cold]
    fn not_held(&self, tick: i128) -> Error {
        let held = match self.ticks() {
            None => "it is empty".to_owned(),
            Some(ticks) if ticks.end() - ticks.start() + 1 == self.len() as u64 => {
                format!("it holds ticks {} to {}", ticks.start(), ticks.end())
            }
            Some(ticks) => format!("it holds {} of the ticks from {} to {}", self.len(), ticks.start(), ticks.end()),
        };
        Error::new(ErrorKind::TickNotHeld, format!("the history does not hold tick {tick}; {held}"))
    }
}

#[cold]
fn edited(after: u64) -> Error {
    let message =
        format!("the world was edited after tick {after}, and running the ticks around it again would lose that edit");
    Error::new(ErrorKind::Edited, message).help("make the change through an input, or record it and start from there")
}

impl fmt::Debug for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("History").field("ticks", &self.ticks()).finish_non_exhaustive()
    }
}
