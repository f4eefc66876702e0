//! What the players do, behind traits, so that the search is compiled once.
//!
//! Each player's input, each player's commands and each seat of the roster has a *lane*, with dice of its own.

use std::fmt::Debug;
use std::path::Path;

use dacapo::__private::inspection::{ListReader, RecordedTick};
use dacapo::data::{Recorder, Replay};
use dacapo::{Registry, Result, World};
use serde::{Serialize, de::DeserializeOwned};

use crate::Dice;
use crate::script::Script;

/// How likely a player is to come or go in one tick.
const ROSTER_CHANCE: f64 = 1.0 / 64.0;

/// One thing that a player does in a tick.
pub(crate) trait Act {
    fn queue(&self, world: &mut World, player: usize);
    fn describe(&self, player: usize) -> String;
}

struct InputAct<I>(I);

impl<I: Clone + Debug + Send + Sync + 'static> Act for InputAct<I> {
    fn queue(&self, world: &mut World, player: usize) {
        world.queue_input(player, self.0.clone());
    }

    fn describe(&self, _: usize) -> String {
        format!("{:?}", self.0)
    }
}

struct CommandAct<C>(C);

impl<C: Clone + Debug + Send + Sync + 'static> Act for CommandAct<C> {
    fn queue(&self, world: &mut World, player: usize) {
        world.queue_command(player, self.0.clone());
    }

    fn describe(&self, player: usize) -> String {
        format!("player {player} commands {:?}", self.0)
    }
}

#[derive(Clone, Copy)]
struct RosterAct {
    joins: bool,
}

impl Act for RosterAct {
    fn queue(&self, world: &mut World, player: usize) {
        if self.joins { world.queue_join(player) } else { world.queue_leave(player) }
    }

    fn describe(&self, player: usize) -> String {
        format!("player {player} {}", if self.joins { "joins" } else { "leaves" })
    }
}

type Acts = Vec<(usize, Box<dyn Act>)>;

/// All that a tick is given.
pub(crate) struct Turn {
    pub delta: f32,
    pub acts: Acts,
}

impl Turn {
    pub fn queue(&self, world: &mut World) {
        self.acts.iter().for_each(|(player, act)| act.queue(world, *player));
    }
}

pub(crate) type Draw<'a> = Box<dyn Fn(&mut Dice, &World, usize) -> Option<Box<dyn Act>> + Send + Sync + 'a>;

/// The lanes of one kind, one for each player.
struct Lanes<'a> {
    /// The method that set them up.
    method: &'static str,
    players: usize,
    draw: Draw<'a>,
}

impl Lanes<'_> {
    fn none() -> Self {
        Self { method: "", players: 0, draw: Box::new(|_, _, _| None) }
    }
}

/// How a type of input or command goes into a replay, and comes out.
struct Format<R> {
    record: R,
    reader: ListReader,
    acts: fn(RecordedTick<'_>) -> Acts,
}

/// All the ways in which players reach the game.
pub(crate) struct Controls<'a> {
    /// The inputs, the roster and the commands.
    lanes: [Lanes<'a>; 3],
    input: Format<fn(&Registry, &mut World) -> Result<Recorder>>,
    commands: Option<Format<fn(Recorder) -> Recorder>>,
}

/// What [`Controls`] need of a type of input or command.
pub(crate) trait Value: Clone + Debug + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Clone + Debug + Serialize + DeserializeOwned + Send + Sync + 'static> Value for T {}

fn erase<T: Clone, A: Act + 'static>(list: &[(usize, T)], act: fn(T) -> A) -> Acts {
    list.iter().map(|(player, value)| (*player, Box::new(act(value.clone())) as _)).collect()
}

fn input_format<I: Value>() -> Format<fn(&Registry, &mut World) -> Result<Recorder>> {
    Format {
        record: Recorder::new::<I>,
        reader: ListReader::of::<I>(),
        acts: |tick| erase(tick.inputs::<I>(), InputAct),
    }
}

impl<'a> Controls<'a> {
    pub fn new() -> Self {
        Self { lanes: [(); 3].map(|()| Lanes::none()), input: input_format::<()>(), commands: None }
    }

    pub fn set_input<I: Value>(
        &mut self,
        players: usize,
        draw: impl Fn(&mut Dice, &World, usize) -> I + Send + Sync + 'a,
    ) {
        let draw: Draw<'a> = Box::new(move |dice, world, player| Some(Box::new(InputAct(draw(dice, world, player)))));
        (self.lanes[0], self.input) = (Lanes { method: "with_input", players, draw }, input_format::<I>());
    }

    pub fn set_roster(&mut self, players: usize, is_present: impl Fn(&World, usize) -> bool + Send + Sync + 'a) {
        let draw: Draw<'a> = Box::new(move |dice, world, player| {
            dice.chance(ROSTER_CHANCE).then(|| Box::new(RosterAct { joins: !is_present(world, player) }) as _)
        });
        self.lanes[1] = Lanes { method: "with_roster", players, draw };
    }

    pub fn set_commands<C: Value>(
        &mut self,
        players: usize,
        draw: impl Fn(&mut Dice, &World, usize) -> Option<C> + Send + Sync + 'a,
    ) {
        let draw: Draw<'a> =
            Box::new(move |dice, world, player| Some(Box::new(CommandAct(draw(dice, world, player)?))));
        self.lanes[2] = Lanes { method: "with_commands", players, draw };
        self.commands = Some(Format {
            record: Recorder::with_commands::<C>,
            reader: ListReader::of::<C>(),
            acts: |tick| erase(tick.commands::<C>(), CommandAct),
        });
    }

    /// How many lanes there are.
    pub fn count(&self) -> usize {
        self.lanes.iter().map(|lanes| lanes.players).sum()
    }

    /// A script of no ticks. Only inputs are held: the other lanes get new dice in each tick.
    pub fn script(&self) -> Script {
        Script::new(self.count(), self.lanes[0].players)
    }

    /// For each lane, the method that set it up, its player, and its function.
    pub fn each(&self) -> impl Iterator<Item = (&'static str, usize, &Draw<'a>)> {
        self.lanes.iter().flat_map(|lanes| (0..lanes.players).map(move |player| (lanes.method, player, &lanes.draw)))
    }

    pub fn recorder(&self, registry: &Registry, world: &mut World) -> Result<Recorder> {
        let recorder = (self.input.record)(registry, world)?;
        Ok(self.commands.iter().fold(recorder, |recorder, commands| (commands.record)(recorder)))
    }

    pub fn open(&self, path: &Path) -> Result<Replay> {
        Ok(self.input.reader.open(path, self.commands.as_ref().map(|commands| commands.reader))?)
    }

    /// The ticks of a replay that [`open`](Self::open) gave.
    pub fn turns(&self, replay: &Replay) -> Vec<Turn> {
        let turn = |tick: RecordedTick<'_>| {
            let mut acts = (self.input.acts)(tick);
            for (players, joins) in tick.roster().into_iter().zip([false, true]) {
                acts.extend(players.iter().map(|&player| (player, Box::new(RosterAct { joins }) as _)));
            }
            acts.extend(self.commands.iter().flat_map(|commands| (commands.acts)(tick)));
            Turn { delta: tick.delta, acts }
        };
        RecordedTick::all(replay).map(turn).collect()
    }
}
