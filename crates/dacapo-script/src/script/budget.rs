//! The limits on a running script. Each is counted in units that are the same on every machine and in every build.
//!
//! Rhai's own limits leave gaps: a step may copy a value of any size, and an assignment to an item or a key is not
//! checked against the size of the whole. Every such value is reached through a variable, so each use of a variable is
//! weighed here, and is paid for in steps.

use std::cell::Cell;

use rhai::{Array, Dynamic, ImmutableString, Map};

use super::Outcome;
use super::batch::Batch;

/// Steps in one turn: the start of a call, and each entity or event that the call was given.
const STEPS: u64 = 200_000;
/// Steps beyond those. An error that is raised at a variable keeps its line, and one that stops Rhai loses it, so a
/// script that has run out is given the time to reach its next variable.
const GRACE: u64 = 100;
/// Spawns, despawns, inserts, removes and events in one turn.
const CHANGES: u64 = 1_000;
/// Spawned entities in one call.
const SPAWNS: u64 = 10_000;
/// The size of one value, in units of about 16 bytes, and how deep it nests.
const WEIGHT: u64 = 1 << 14;
const DEPTH: u32 = 40;
/// How much of a value one step pays for.
const WEIGHT_PER_STEP: u64 = 16;

pub const TOO_LARGE: &str = "a value is too large, or nests too deep";

thread_local! {
    static STEPS_LEFT: Cell<u64> = const { Cell::new(0) };
    static CHANGES_LEFT: Cell<u64> = const { Cell::new(0) };
    static SPAWNS_LEFT: Cell<u64> = const { Cell::new(0) };
}

/// Runs one call of a script.
pub fn within<T>(call: impl FnOnce() -> T) -> T {
    SPAWNS_LEFT.set(SPAWNS);
    next_turn();
    call()
}

/// Starts a turn. What was left of the last one is not carried over.
pub fn next_turn() {
    STEPS_LEFT.set(STEPS + GRACE);
    CHANGES_LEFT.set(CHANGES);
}

#[inline]
fn take(left: &Cell<u64>, amount: u64) -> bool {
    left.get().checked_sub(amount).map(|rest| left.set(rest)).is_some()
}

/// Pays for one of Rhai's steps, if there is one left.
#[inline]
pub fn step() -> bool {
    STEPS_LEFT.with(|left| take(left, 1))
}

/// Pays for work that is done for a script, on this many items or units of weight.
#[inline]
pub fn work(weight: u64) -> Outcome {
    match STEPS_LEFT.with(|left| take(left, weight / WEIGHT_PER_STEP) && left.get() >= GRACE) {
        true => Ok(()),
        false => super::fail(out_of_steps()),
    }
}

#[cold]
pub fn out_of_steps() -> String {
    format!("the script took more than {STEPS} steps in one turn; does a loop never end?")
}

pub fn change() -> Outcome {
    match CHANGES_LEFT.with(|left| take(left, 1)) {
        true => Ok(()),
        false => super::fail(format_args!("a script may make at most {CHANGES} changes and events in one turn")),
    }
}

pub fn spawn(entities: u64) -> Outcome {
    match SPAWNS_LEFT.with(|left| take(left, entities)) {
        true => change(),
        false => super::fail(format_args!("a script may spawn at most {SPAWNS} entities in one call")),
    }
}

/// Checks the size of a value that is about to be used, and pays for copying it.
#[inline]
pub fn weigh(value: &Dynamic) -> Outcome {
    if !(value.is_map() || value.is_array() || value.is_string()) {
        return work(0);
    }
    match weight(value, 0) {
        weight @ ..=WEIGHT => work(weight),
        _ => super::fail(TOO_LARGE),
    }
}

fn weight(value: &Dynamic, depth: u32) -> u64 {
    let bytes = |text: &str| text.len() as u64 / 16;
    if value.is_int() || value.is_float() {
        1
    } else if depth == DEPTH {
        WEIGHT
    } else if let Some(map) = value.read_lock::<Map>() {
        map.iter().fold(32, |sum, (key, item)| sum + 3 + bytes(key) + weight(item, depth + 1))
    } else if let Some(array) = value.read_lock::<Array>() {
        array.iter().fold(4, |sum, item| sum + weight(item, depth + 1))
    } else if let Some(text) = value.read_lock::<ImmutableString>() {
        3 + bytes(&text)
    } else {
        3 + value.read_lock::<Batch>().map_or(0, |batch| batch.len() as u64)
    }
}
