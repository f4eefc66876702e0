//! The rules of `examples/colony` on bevy_ecs, with no mod and no orders, and a rollback that clones every component.
//!
//! It is written for speed, and does not copy the game's data model where bevy has a quicker one. A link that changes
//! often is a plain field, since a relationship would run hooks and move rows. No entity changes tables once it is
//! spawned. Change detection is bypassed in the loops over every unit.
//!
//! It starts from the game's own map, searches with the game's own grid, and rolls its dice in the same order, so the
//! two count the same hits and deaths.

mod combat;
mod damage;
mod economy;
// The search and the dice are the game's. They are compiled from their files, since a dependency on dacapo would have
// this crate rebuilt whenever that is.
#[allow(dead_code, unused_imports)]
#[path = "../../../crates/dacapo-spatial/src/grid/mod.rs"]
mod grid;
mod movement;
mod parts;
#[allow(dead_code)]
#[path = "../../../crates/dacapo/src/base/random.rs"]
mod random;
mod rollback;
mod social;
mod start;

use std::marker::PhantomData;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{MultiThreadedExecutor, SingleThreadedExecutor};
use bevy_tasks::{ComputeTaskPool, TaskPool};
use harness::colony::{Colony, Totals};
use parts::{Deposit, Health, Inventory, Tally, Tick};
pub use parts::{Id, Volatile, Weapon};
pub use start::{Recruit, Start};

/// The source of the starting map. This crate cannot name the game without being rebuilt whenever dacapo is.
pub trait Map: 'static {
    /// The map of a game of `units`.
    fn start(units: usize) -> Start;
}

/// The game on the map of `M`. With `OVERLAP`, systems that do not conflict run at once.
pub struct Port<M, const OVERLAP: bool>(Game, PhantomData<M>);

impl<M: Map, const OVERLAP: bool> Colony for Port<M, OVERLAP> {
    fn new(units: usize) -> Self {
        Self(Game::new(M::start(units), OVERLAP), PhantomData)
    }

    fn tick(&mut self) {
        self.0.tick();
    }

    fn record(&mut self) {
        self.0.history.record(&mut self.0.world);
    }

    fn go_back(&mut self, ticks: usize) {
        self.0.history.go_back(&mut self.0.world, ticks);
    }

    fn totals(&mut self) -> Totals {
        self.0.totals()
    }
}

struct Game {
    world: World,
    rules: Schedule,
    history: rollback::History,
}

impl Game {
    fn new(start: Start, overlap: bool) -> Self {
        ComputeTaskPool::get_or_init(TaskPool::new);
        let (mut world, mut rules) = (start.into_world(), Schedule::default());
        if overlap {
            rules.set_executor(MultiThreadedExecutor::new());
        } else {
            rules.set_executor(SingleThreadedExecutor::new());
        }
        let first = (
            combat::apply_buffs,
            (social::befriend, social::promote, social::shelter).chain(),
            movement::index_units,
            movement::index_deposits,
        );
        let decide =
            (combat::acquire, damage::find_neighbours, (economy::seek, economy::gather).chain_ignore_deferred());
        let fight = (movement::integrate, damage::resolve, combat::strike, damage::resolve).chain_ignore_deferred();
        let act = (movement::face, fight);
        // The dead must take this tick's buffs with them, so commands are applied before they are buried.
        let before_burial = (first, decide, social::rally, act).chain_ignore_deferred();
        rules.add_systems((before_burial, (economy::drop_loot, damage::bury).chain_ignore_deferred()).chain());
        let history = rollback::History::new(&mut world);
        Self { world, rules, history }
    }

    fn tick(&mut self) {
        self.world.resource_mut::<Tick>().0 += 1;
        self.rules.run(&mut self.world);
        self.world.clear_trackers();
    }

    fn totals(&mut self) -> Totals {
        let world = &mut self.world;
        let Tally { hits, deaths } = *world.resource();
        let carried: u32 = world.query::<&Inventory>().iter(world).flat_map(|inventory| inventory.0.values()).sum();
        let lying: u32 = world.query::<&Deposit>().iter(world).map(|deposit| deposit.left).sum();
        Totals { hits, deaths, units: world.query::<&Health>().iter(world).len(), items: carried + lying }
    }
}
