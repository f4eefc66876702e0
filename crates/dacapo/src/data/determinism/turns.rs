//! Checksums between the observers that one system sets off, which tell whose result differed.

use std::sync::{Arc, Mutex, PoisonError};

use crate::data::Registry;
use crate::world::World;

/// The end of an observer's run or of its commands, or with no name the end of the system's own part before one.
#[derive(PartialEq)]
pub(super) struct Turn {
    observer: Option<String>,
    /// `None` if the state at that moment has none. The checksum after the system reports why.
    checksum: Option<u64>,
}

/// The turns of one world.
#[derive(Default)]
pub(super) struct Turns(Arc<Mutex<Vec<Turn>>>);

impl Turns {
    /// Records the turns while `run` runs.
    pub fn during<T>(registry: &Registry, world: &mut World, run: impl FnOnce(&mut World, &Self) -> T) -> T {
        let turns = Self::default();
        if world.observers.any() {
            let (registry, list) = (registry.clone(), turns.0.clone());
            world.observers.tracer = Some(Box::new(move |observer, world| {
                let turn = Turn { observer: observer.map(Into::into), checksum: registry.checksum(world).ok() };
                list.lock().unwrap_or_else(PoisonError::into_inner).push(turn);
            }));
        }
        let value = run(world, &turns);
        world.observers.tracer = None;
        value
    }

    /// Those since the last call.
    pub fn take(&self) -> Vec<Turn> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The observer after whose turn two runs first differ, if both were at that same observer.
pub(super) fn first_to_differ(one: &[Turn], other: &[Turn]) -> Option<String> {
    let (one, other) = one.iter().zip(other).find(|(one, other)| one != other)?;
    one.observer.clone().filter(|_| one.observer == other.observer)
}
