//! A game in progress: turns, undo and saves.

use std::path::Path;

use dacapo::prelude::*;

use crate::blast::{self, Blast};
use crate::hero::{self, Action};
use crate::levels::{self, Parked};
use crate::map::{self, Dungeon};
use crate::monsters;
use crate::parts::*;

/// A world, its rules, and every turn since it was started or loaded.
#[derive(Debug)]
pub struct Game {
    /// All of the game's state.
    pub world: World,
    rules: Schedule,
    history: History,
    registry: Registry,
}

/// One turn.
pub fn rules() -> Schedule {
    let turn = Group::new("turn")
        .with(hero::step)
        .with(hero::handle_items)
        .with(blast::burn_fuses)
        .with(blast::chain_reaction())
        .with(monsters::bury.named("bury the slain"))
        .with(monsters::hunt)
        // After the monsters, so that a level is found exactly as it was left.
        .with(levels::take_stairs)
        .with(monsters::bury);
    let acted = |input: Input<Action>| input.get(0).is_some();
    Schedule::new()
        .with(turn.run_if(acted).run_if(in_state(Phase::Exploring)))
        .with(Transitions::new().on_enter(Phase::Exploring, levels::dig))
        .with(map::explore)
}

/// The names of the state.
pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry
        .component::<Tile>("tile")
        .component::<Hero>("hero")
        .component::<Health>("health")
        .component::<Monster>("monster")
        .component::<Solid>("solid")
        .component::<Item>("item")
        .component::<Explosive>("explosive")
        .component::<Fuse>("fuse")
        .component::<Parked>("parked")
        .component::<CarriedBy>("carried_by")
        .resource::<Dungeon>("dungeon")
        .resource::<Dice>("dice")
        .resource::<Log>("log")
        .event::<Blast>("blast")
        .state::<Phase>("phase");
    registry
}

impl Game {
    /// Digs the dungeon that belongs to `seed`.
    pub fn new(seed: u64) -> Result<Self> {
        let mut world = World::new();
        world.insert_resource(Dice(seed));
        world.insert_resource(Log::default());
        world.insert_resource(State::new(Phase::Exploring));
        rules().run(&mut world, 1.0)?;
        Self::starting_at(world)
    }

    /// Continues a saved game. Undo reaches back to this point.
    pub fn load(path: &Path) -> Result<Self> {
        let mut world = World::new();
        registry().load(&mut world, path)?;
        Self::starting_at(world)
    }

    fn starting_at(mut world: World) -> Result<Self> {
        let mut history = History::new(usize::MAX);
        history.record(&mut world)?;
        Ok(Self { world, rules: rules(), history, registry: registry() })
    }

    /// Plays one turn, unless the game is over.
    pub fn play(&mut self, action: Action) -> Result {
        if self.phase() != Phase::Exploring {
            return Ok(());
        }
        self.world.queue_input(0, action);
        self.rules.run(&mut self.world, 1.0)?;
        self.history.record(&mut self.world)
    }

    /// Takes back the last turn, and returns whether there was one.
    pub fn undo(&mut self) -> Result<bool> {
        let possible = self.history.ticks().is_some_and(|held| *held.start() < self.world.tick());
        if possible {
            self.history.rewind(&mut self.world, 1)?;
        }
        Ok(possible)
    }

    /// Writes the game to a file.
    pub fn save(&self, path: &Path) -> Result {
        Ok(self.registry.save(&self.world, path)?)
    }

    /// A hash of all of the state.
    pub fn checksum(&mut self) -> Result<u64> {
        Ok(self.registry.checksum(&mut self.world)?)
    }

    /// Whether the game goes on.
    pub fn phase(&self) -> Phase {
        *self.world.resource::<State<Phase>>().get()
    }
}
