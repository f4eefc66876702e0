//! One game in play.

use crate::draw::Frame;
use crate::{Entry, Game, Keyboard, Setup, TICK, foreign, platform};
use anyhow::Result;
use dacapo::{History, Registry, Resource, Schedule, View, World};
use std::path::Path;

/// The memory that a session's history may hold.
const HISTORY_BYTES: usize = 256 << 20;

/// For each this many entities, one more tick passes between records, so that a huge world keeps some seconds.
const ENTITIES_PER_SKIPPED_TICK: usize = 50_000;

/// How long a tick takes by the clock, averaged. It is there for views to show, and is not state.
#[derive(Resource, Default)]
#[resource(transient)]
pub struct Pace {
    /// Milliseconds for one run of the schedule.
    pub milliseconds: f64,
}

/// A game's world, with all that it takes to play, rewind and draw it. The fields are open to tools.
pub struct Session {
    /// Which game this is.
    pub game: &'static Entry,
    /// The state.
    pub world: World,
    /// The rules.
    pub schedule: Schedule,
    /// The names of its state.
    pub registry: Registry,
    /// The recent past. It is empty, and costs nothing, until [`keep_history`](Self::keep_history) is called.
    pub history: History,
    /// Whether even a huge world is recorded after every tick, as running one again needs.
    pub records_every_tick: bool,
    /// The player's pause, which is not state: a [`Run`](crate::Run) stops playing ticks while it is set.
    pub paused: bool,
    /// Made at the first drawing, because it may draw textures.
    view: Option<View<'static>>,
}

impl Session {
    /// A new game of `G`.
    pub fn of<G: Game>(setup: Setup) -> Result<Self> {
        Self::new(Entry::of::<G>(), setup)
    }

    /// A new game.
    pub fn new(game: &'static Entry, setup: Setup) -> Result<Self> {
        let mut session = Self::empty(game, setup)?;
        (game.populate)(&mut session.world, setup)?;
        Ok(session)
    }

    /// A game with its hooks and resources and no entities, to load a scene or a save into.
    pub fn empty(game: &'static Entry, setup: Setup) -> Result<Self> {
        let mut world = World::new();
        (game.prepare)(&mut world, setup)?;
        let history = History::with_budget(HISTORY_BYTES);
        Ok(Self {
            game,
            world,
            schedule: (game.schedule)(),
            registry: (game.registry)(),
            history,
            records_every_tick: false,
            paused: false,
            view: None,
        })
    }

    /// Forgets the past, and records the present and every tick that follows.
    pub fn keep_history(&mut self) -> Result<()> {
        self.history.clear();
        Ok(self.history.record(&mut self.world)?)
    }

    /// Lets the bot play some ticks.
    pub fn play(&mut self, ticks: u64) -> Result<()> {
        (0..ticks).try_for_each(|_| self.tick(None))
    }

    /// Plays one tick. The bot plays whoever the keyboard does not.
    pub fn tick(&mut self, keyboard: Option<&Keyboard>) -> Result<()> {
        self.queue_inputs(keyboard);
        self.advance(|world, schedule| schedule.run(world, TICK))
    }

    /// Queues every player's input for the next tick.
    pub fn queue_inputs(&mut self, keyboard: Option<&Keyboard>) {
        (self.game.queue_inputs)(&mut self.world, keyboard);
    }

    /// Calls `tick`, which runs the schedule once, then notes the time that took and records the result.
    pub fn advance<T>(&mut self, tick: impl FnOnce(&mut World, &Schedule) -> dacapo::Result<T>) -> Result<T> {
        let start = platform::now();
        let outcome = tick(&mut self.world, &self.schedule)?;
        let took = (platform::now() - start) * 1000.0;
        let before = self.world.get_resource::<Pace>().map_or(took, |pace| pace.milliseconds);
        self.world.insert_resource(Pace { milliseconds: before + (took - before) * 0.05 });

        if let Some(held) = self.history.ticks() {
            // Playing on after a rewind always records, which drops the old future.
            if self.records_every_tick || !(held.end() + 1..held.end() + self.stride()).contains(&self.world.tick()) {
                self.history.record(&mut self.world)?;
            }
        }
        Ok(outcome)
    }

    /// The ticks from one record of the history to the next, and from one checksum of a replay to the next.
    pub(crate) fn stride(&self) -> u64 {
        1 + (self.world.len() / ENTITIES_PER_SKIPPED_TICK) as u64
    }

    /// Goes back to the newest record that is no later than `tick`, or else to the oldest.
    pub fn rewind_to(&mut self, tick: u64) -> Result<()> {
        let Some(held) = self.history.ticks() else { return Ok(()) };
        let recorded = (*held.start()..=tick.min(*held.end())).rev().find(|&tick| self.history.snapshot(tick).is_ok());
        let target = recorded.unwrap_or(*held.start());
        if target < self.world.tick() {
            self.history.seek(&mut self.world, target)?;
        }
        Ok(())
    }

    /// A hash of all of the state.
    pub fn checksum(&mut self) -> Result<u64> {
        Ok(self.registry.checksum(&mut self.world)?)
    }

    /// Writes a save.
    pub fn save(&self, path: &Path) -> Result<()> {
        platform::save(&self.registry, &self.world, path)
    }

    /// Continues from a save, with no past. If that fails, nothing has changed.
    pub fn load(&mut self, path: &Path) -> Result<()> {
        foreign::read_own(self, path, "save", |_, registry, world| platform::load(registry, world, path))?;
        if self.history.is_empty() { Ok(()) } else { self.keep_history() }
    }

    /// Runs the game's view, and returns what it drew.
    pub fn draw(&mut self) -> Result<&Frame> {
        self.world.insert_resource(Frame::default());
        self.view.get_or_insert_with(self.game.view).run(&mut self.world)?;
        Ok(self.world.resource())
    }
}
