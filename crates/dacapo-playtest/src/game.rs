//! The game under test, and one judged tick of it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use dacapo::{Registry, Result, Schedule, World};

use crate::input::{Controls, Turn};
use crate::script::Held;

/// One of the author's functions of the world.
pub(crate) type Reader<'a, T> = Box<dyn Fn(&World) -> T + Send + Sync + 'a>;

/// All that the author has said about the game.
pub(crate) struct Game<'a> {
    pub registry: &'a Registry,
    pub schedule: &'a Schedule,
    pub make_world: Box<dyn Fn() -> World + Send + Sync + 'a>,
    pub delta: f32,
    pub longest_hold: u32,
    pub controls: Controls<'a>,
    /// An error may be empty.
    pub checks: Vec<(String, Reader<'a, Result<(), String>>)>,
    pub goals: Vec<(String, Reader<'a, bool>)>,
    pub key: Option<Reader<'a, u64>>,
    pub end: Option<Reader<'a, bool>>,
    /// The names of the types that may hold a NaN.
    pub nan_allowed: Vec<String>,
    /// Worlds that no thread is using. They have the game's hooks and transient resources.
    pub spare_worlds: Mutex<Vec<World>>,
}

/// Where a [`Fault`] showed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    Check,
    /// The tick did not run to its end.
    System,
    /// The state holds a NaN, or a value that cannot be written.
    State,
    /// Another of the author's functions panicked.
    Playtest,
}

/// What is wrong with one tick.
pub(crate) struct Fault {
    pub source: Source,
    /// The name of the check, system or type.
    pub name: String,
    pub message: String,
}

impl Fault {
    /// Whether this is the same bug. A system can fail in several ways, which its messages tell apart, but for the
    /// numbers in them.
    pub fn is_like(&self, other: &Self) -> bool {
        let words = |fault: &Self| fault.message.replace(|letter: char| !letter.is_alphabetic(), "");
        self.source == other.source
            && self.name == other.name
            && (self.source != Source::System || words(self) == words(other))
    }
}

/// What the author's functions say of a state that passed its checks.
#[derive(Default)]
pub(crate) struct Sight {
    pub key: Option<u64>,
    /// The numbers of the goals that hold.
    pub goals: Vec<usize>,
    pub is_over: bool,
}

/// Calls one of the author's functions. `what` names it, if it panics.
fn guarded<T>(source: Source, name: &str, what: &str, call: impl FnOnce() -> T) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let message = format!("{what} `{name}` panicked: {}", text.unwrap_or("no message was given"));
        Fault { source, name: name.to_owned(), message }
    })
}

impl Game<'_> {
    /// Lends `play` a world in the state of `save`.
    pub fn with_world<T>(&self, save: &[u8], play: impl FnOnce(&mut World) -> Result<T>) -> Result<T> {
        let spare = || self.spare_worlds.lock().expect("nothing panics while it holds the lock");
        let world = spare().pop();
        let mut world = world.unwrap_or_else(&self.make_world);
        self.registry.load_bytes(&mut world, save)?;
        let outcome = play(&mut world);
        spare().push(world);
        outcome
    }

    /// What the players do in the next tick, from each lane's dice.
    pub fn draw(&self, world: &World, held: &[Held]) -> Result<Turn, Fault> {
        let mut acts = Vec::new();
        for ((method, player, draw), held) in self.controls.each().zip(held) {
            let draw = || draw(&mut held.dice(), world, player);
            acts.extend(guarded(Source::Playtest, method, "the function given to", draw)?.map(|act| (player, act)));
        }
        Ok(Turn { delta: self.delta, acts })
    }

    /// Runs a tick and judges its result. `ran` is told of each system that ran.
    pub fn step(&self, world: &mut World, turn: &Turn, ran: Option<&mut dyn FnMut(&str)>) -> Result<Sight, Fault> {
        turn.queue(world);
        let outcome = match ran {
            Some(ran) => self.schedule.run_observed(world, turn.delta, |system, _| ran(system)),
            None => self.schedule.run(world, turn.delta),
        };
        outcome.map_err(|error| {
            let name = error.system().unwrap_or("tick").to_owned();
            Fault { source: Source::System, name, message: error.to_string() }
        })?;
        self.judge(world)
    }

    /// Applies the author's functions to a state.
    pub fn judge(&self, world: &World) -> Result<Sight, Fault> {
        for (name, check) in &self.checks {
            guarded(Source::Check, name, "check", || check(world))?.map_err(|why| {
                let joint = if why.is_empty() { "" } else { ": " };
                Fault {
                    source: Source::Check,
                    name: name.clone(),
                    message: format!("check `{name}` failed{joint}{why}"),
                }
            })?;
        }
        let mut sight = Sight::default();
        for (number, (name, goal)) in self.goals.iter().enumerate() {
            sight.goals.extend(guarded(Source::Playtest, name, "goal", || goal(world))?.then_some(number));
        }
        if let Some(key) = &self.key {
            sight.key = Some(guarded(Source::Playtest, "with_place", "the function given to", || key(world))?);
        }
        if let Some(end) = &self.end {
            sight.is_over = guarded(Source::Playtest, "with_end", "the function given to", || end(world))?;
        }
        Ok(sight)
    }
}
