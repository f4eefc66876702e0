//! Five small games, each with a planted bug.

pub mod charms;
pub mod crown;
pub mod ledges;
pub mod maze;
pub mod waves;

use std::fmt::Debug;
use std::hash::Hash;

use dacapo::prelude::*;
use dacapo_playtest::Dice;
use serde::{Serialize, de::DeserializeOwned};

/// A game, and what its author would tell a playtest.
pub trait Planted: 'static {
    const NAME: &str;
    const PLAYERS: usize = 1;

    type Input: Clone + Debug + Serialize + DeserializeOwned + Send + Sync + 'static;

    fn registry() -> Registry;
    fn schedule() -> Schedule;
    fn world() -> World;
    fn input(dice: &mut Dice) -> Self::Input;

    /// The key. It reads nothing that the bug's check reads.
    fn place(world: &World) -> impl Hash + use<Self>;

    /// The check that the bug breaks, unless it shows as a panic or a NaN.
    fn holds(_world: &World) -> bool {
        true
    }

    /// For random play, which does not search the state for one.
    fn has_nan(_world: &World) -> bool {
        false
    }

    fn is_over(_world: &World) -> bool {
        false
    }
}

/// The value of a component that exactly one entity has.
fn only<T: Component + Clone>(world: &World) -> T {
    world.query_ref::<&T, ()>().single().unwrap().clone()
}
