//! What a game gives the shell.

use crate::common::{Motion, Rng, Transform};
use crate::{Keyboard, platform};
use dacapo::data::{Recorder, Replay};
use dacapo::prelude::*;
use dacapo_playtest::{Dice, Playtest};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Debug;
use std::path::Path;

/// The seconds that one tick stands for, in every game.
pub const TICK: f32 = 1.0 / 60.0;

/// A game. Implement it for a unit struct, and add that to the list in `games/mod.rs`.
pub trait Game: 'static {
    /// Its name and help.
    const INFO: Info;

    /// What one player does in one tick. Rules read it through [`dacapo::Input`].
    type Input: Copy + Default + PartialEq + Debug + Serialize + DeserializeOwned + Send + Sync + 'static;

    /// Names its state, for saves, scenes and checksums. `transform`, `motion` and `rng` are named already.
    fn register(registry: &mut Registry);

    /// Gives an empty world its hooks and resources. A scene or a save is loaded on top of this.
    fn prepare(world: &mut World, setup: Setup) -> Result;

    /// Spawns the entities of a new game.
    fn populate(world: &mut World, setup: Setup) -> Result;

    /// The rules.
    fn schedule() -> Schedule;

    /// The systems that fill the [`Frame`](crate::draw::Frame) resource.
    fn view() -> View<'static>;

    /// How many players give input.
    fn players(_world: &World) -> usize {
        0
    }

    /// What the keyboard tells a player to do, or `None` to leave that player to the bot.
    fn keys(_keyboard: &Keyboard, _player: usize) -> Option<Self::Input> {
        None
    }

    /// What the bot does for a player. It has no memory, so it plays on alike after a rewind or a load.
    fn bot(_world: &World, _player: usize) -> Self::Input {
        Self::Input::default()
    }

    /// What a playtest does for a player.
    fn random_input(_dice: &mut Dice, world: &World, player: usize) -> Self::Input {
        Self::bot(world, player)
    }

    /// Gives a playtest the game's checks, goals and places. A panic, an error or a NaN fails it in any case.
    fn playtest(playtest: Playtest<'_>) -> Playtest<'_> {
        playtest
    }

    /// The lines to print after a tick that was played by hand.
    fn report(_world: &World) -> Vec<String> {
        Vec::new()
    }

    /// The names of all of its state.
    fn registry() -> Registry {
        let mut registry = Registry::new();
        registry.component::<Transform>("transform").component::<Motion>("motion").resource::<Rng>("rng");
        Self::register(&mut registry);
        registry
    }

    /// A new game's world.
    fn world(setup: Setup) -> Result<World> {
        let mut world = World::new();
        Self::prepare(&mut world, setup)?;
        Self::populate(&mut world, setup)?;
        Ok(world)
    }
}

/// How a game is listed.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Info {
    /// Its word on the command line.
    pub name: &'static str,
    /// Its name for people.
    pub title: &'static str,
    /// One line about it.
    pub about: &'static str,
    /// Its own keys, each with what it does. An entry with no key heads the keys of one of up to four players, or
    /// is a note if it comes last.
    pub keys: &'static [(&'static str, &'static str)],
    /// What `--count` may be, if it counts anything.
    pub count: Option<Count>,
    /// Whether a window starts paused, with `Space` playing one tick.
    pub turn_based: bool,
}

/// The values that a game takes for `--count`.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Count {
    /// The lowest.
    pub least: u32,
    /// The one used without the flag.
    pub default: u32,
    /// The highest.
    pub most: u32,
}

/// What a new game is made from.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// The seed of its random numbers.
    pub seed: u64,
    /// How many tanks, rocks or dots it has.
    pub count: u32,
}

impl Setup {
    /// The seed used without `--seed`.
    pub const DEFAULT_SEED: u64 = 1;

    /// The default seed and count, but a count of at most `limit`: tests have no time for a million dots.
    pub fn at_most(info: &Info, limit: u32) -> Self {
        Self { seed: Self::DEFAULT_SEED, count: info.count.map_or(0, |count| count.default.min(limit)) }
    }
}

/// A [`Game`] with its type erased, so that the shell is compiled once.
#[derive(Debug)]
pub struct Entry {
    /// Its name and help.
    pub info: Info,
    pub(crate) prepare: fn(&mut World, Setup) -> Result,
    pub(crate) populate: fn(&mut World, Setup) -> Result,
    pub(crate) registry: fn() -> Registry,
    pub(crate) schedule: fn() -> Schedule,
    pub(crate) view: fn() -> View<'static>,
    pub(crate) queue_inputs: fn(&mut World, Option<&Keyboard>),
    pub(crate) new_recorder: fn(&Registry, &mut World) -> Result<Recorder>,
    pub(crate) open_replay: fn(&Path) -> anyhow::Result<Replay>,
    pub(crate) report: fn(&World) -> Vec<String>,
}

impl Entry {
    /// The entry for a game.
    pub const fn of<G: Game>() -> &'static Self {
        &const {
            Self {
                info: G::INFO,
                prepare: G::prepare,
                populate: G::populate,
                registry: G::registry,
                schedule: G::schedule,
                view: G::view,
                queue_inputs: queue_inputs::<G>,
                new_recorder: Recorder::new::<G::Input>,
                open_replay: platform::open_replay::<G::Input>,
                report: G::report,
            }
        }
    }
}

fn queue_inputs<G: Game>(world: &mut World, keyboard: Option<&Keyboard>) {
    for player in 0..G::players(world) {
        let input = keyboard.and_then(|keyboard| G::keys(keyboard, player)).unwrap_or_else(|| G::bot(world, player));
        world.queue_input(player, input);
    }
}

/// Code that needs each game's own types; see [`visit_games`](crate::visit_games).
pub trait Visitor {
    /// Called once for each game.
    fn visit<G: Game>(&mut self);
}
