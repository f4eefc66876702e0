//! How a playtest is set up.

use std::fmt::{self, Debug, Display};
use std::hash::Hash;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use dacapo::{Registry, Result, Schedule, World};
use serde::{Serialize, de::DeserializeOwned};

use crate::budget::Budget;
use crate::game::Game;
use crate::hash::hash_of;
use crate::input::Controls;
use crate::session::Session;
use crate::{Dice, Report};

/// A search for inputs that break a game. The [crate's page](crate) has an example.
///
/// Every function that it is given must depend only on its arguments. They are called from several threads.
#[must_use = "call `run`"]
pub struct Playtest<'a> {
    pub(crate) game: Game<'a>,
    pub(crate) budget: Budget,
    pub(crate) seed: u64,
}

/// What a check returns: a `bool`, or a `Result` whose error says what is wrong.
pub trait Verdict: sealed::Sealed {}

impl Verdict for bool {}
impl<E: Display> Verdict for Result<(), E> {}

mod sealed {
    pub trait Sealed {
        fn into_result(self) -> Result<(), String>;
    }

    impl Sealed for bool {
        fn into_result(self) -> Result<(), String> {
            if self { Ok(()) } else { Err(String::new()) }
        }
    }

    impl<E: std::fmt::Display> Sealed for Result<(), E> {
        fn into_result(self) -> Result<(), String> {
            self.map_err(|error| error.to_string())
        }
    }
}

impl<'a> Playtest<'a> {
    /// A playtest of 100,000 ticks of a sixtieth of a second, with no input and no checks of its own.
    ///
    /// `make_world` makes the game's first state, with its hooks and transient resources. It is called about once for
    /// each thread.
    pub fn new(
        registry: &'a Registry,
        schedule: &'a Schedule,
        make_world: impl Fn() -> World + Send + Sync + 'a,
    ) -> Self {
        let game = Game {
            registry,
            schedule,
            make_world: Box::new(make_world),
            delta: 1.0 / 60.0,
            longest_hold: 32,
            controls: Controls::new(),
            checks: Vec::new(),
            goals: Vec::new(),
            key: None,
            end: None,
            nan_allowed: Vec::new(),
            spare_worlds: Mutex::default(),
        };
        let budget = Budget { ticks: None, shrink_ticks: 1_000_000, time: None, bytes: 256 << 20 };
        Self { game, budget, seed: 0 }
    }

    /// Sets how many players there are, and how an input is drawn for one of them.
    ///
    /// `draw` is called before every tick. An input is held by giving it the same dice again, so one that reads the
    /// world, such as "step towards the third enemy", follows the world meanwhile.
    pub fn with_input<I>(
        mut self,
        players: usize,
        draw: impl Fn(&mut Dice, &World, usize) -> I + Send + Sync + 'a,
    ) -> Self
    where
        I: Clone + Debug + Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        self.game.controls.set_input(players, draw);
        self
    }

    /// Sets how many players give [commands](World::queue_command), and how one is drawn.
    ///
    /// `draw` is called for each player before every tick, with new dice, and should mostly return `None`.
    pub fn with_commands<C>(
        mut self,
        players: usize,
        draw: impl Fn(&mut Dice, &World, usize) -> Option<C> + Send + Sync + 'a,
    ) -> Self
    where
        C: Clone + Debug + Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        self.game.controls.set_commands(players, draw);
        self
    }

    /// Lets this many players [join](World::queue_join) and leave, each about once in 64 ticks. `is_present` says which
    /// of the two a player can do. Inputs and commands are drawn for absent players too.
    pub fn with_roster(
        mut self,
        players: usize,
        is_present: impl Fn(&World, usize) -> bool + Send + Sync + 'a,
    ) -> Self {
        self.game.controls.set_roster(players, is_present);
        self
    }

    /// Adds something that must be true of the first state, and after every tick. A check that panics has failed.
    pub fn with_check<V: Verdict>(mut self, name: &str, check: impl Fn(&World) -> V + Send + Sync + 'a) -> Self {
        self.game.checks.push((name.to_owned(), Box::new(move |world| check(world).into_result())));
        self
    }

    /// Adds something that should be true after some tick. The search plays on from where it is, and the report
    /// lists it if it never was. That is no failure.
    pub fn with_goal(mut self, name: &str, goal: impl Fn(&World) -> bool + Send + Sync + 'a) -> Self {
        self.game.goals.push((name.to_owned(), Box::new(goal)));
        self
    }

    /// Says what counts as a new place, such as a room, a wave or a position's cell. The search plays on most from
    /// the places that it has seen least.
    pub fn with_place<K: Hash>(mut self, key: impl Fn(&World) -> K + Send + Sync + 'a) -> Self {
        self.game.key = Some(Box::new(move |world| hash_of(&key(world))));
        self
    }

    /// Says when the game is over, so that no ticks are spent after that.
    pub fn with_end(mut self, is_over: impl Fn(&World) -> bool + Send + Sync + 'a) -> Self {
        self.game.end = Some(Box::new(is_over));
        self
    }

    /// Lets the component, resource or event that is registered under this name hold a NaN.
    pub fn with_nan_allowed_in(mut self, name: &str) -> Self {
        self.game.nan_allowed.push(name.to_owned());
        self
    }

    /// Sets the seconds that a tick stands for.
    pub fn with_delta(mut self, delta: f32) -> Self {
        self.game.delta = delta;
        self
    }

    /// Sets the most ticks for which an input is held, from 1 to 65,536. The default, 32, suits 60 ticks a second.
    pub fn with_longest_hold(mut self, ticks: u32) -> Self {
        self.game.longest_hold = ticks.clamp(1, 1 << 16);
        self
    }

    /// Sets the seed of the search. The default is 0.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the most ticks that the search plays. With 0, only the kept replays are run.
    pub fn with_ticks(mut self, ticks: u64) -> Self {
        self.budget.ticks = Some(ticks);
        self
    }

    /// Sets the most ticks that shrinking a failure plays. The default is a million.
    pub fn with_shrink_ticks(mut self, ticks: u64) -> Self {
        self.budget.shrink_ticks = ticks;
        self
    }

    /// Sets the most time for searching and shrinking, and lifts the default limit on ticks. If the time runs out, the
    /// result depends on the machine's speed.
    pub fn with_time(mut self, time: Duration) -> Self {
        self.budget.time = Some(time);
        self
    }

    /// Sets the most bytes for places and saves, not counting each thread's world. The default is 256 MiB.
    pub fn with_memory(mut self, bytes: usize) -> Self {
        self.budget.bytes = bytes;
        self
    }

    /// Plays the replays that are kept in `folder`, and then searches until something fails or the budget is spent.
    /// A failure is shrunk, and written to `folder`, which is made then. Give each playtest a folder of its own.
    ///
    /// It uses as many threads as the current rayon pool has. If the environment variable `DACAPO_OPEN` names a replay
    /// in `folder`, it serves the inspector on that instead, and does not return.
    ///
    /// # Errors
    /// If something failed; [`dacapo::Error::downcast_ref`] then gives the [`Report`]. Also if the world holds state
    /// that is not registered, the schedule cannot run, or a kept replay cannot be read.
    pub fn run(self, folder: impl AsRef<Path>) -> Result<Report> {
        Session::run(&self, folder.as_ref())
    }
}

impl Debug for Playtest<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Playtest").field("seed", &self.seed).finish_non_exhaustive()
    }
}
