//! The Colony rows, written once for the game and for its port.

use crate::model::digest;
use crate::rewind::DEPTH;
use crate::{Job, Roster, Trial};

/// The tick at which measuring begins: the armies have met, and units are dying. A small game is only checked, and
/// begins sooner.
fn first_tick(units: usize) -> usize {
    if units < 1_000 { 30 } else { 100 }
}

/// After this many more ticks a game starts over, so that a longer run does not measure an emptier map.
const TICKS: usize = 100;

/// What the game and its port must agree on.
#[derive(Debug)]
pub struct Totals {
    /// Hits on living units so far.
    pub hits: u64,
    /// Units killed so far.
    pub deaths: u64,
    /// Units alive.
    pub units: usize,
    /// Items in inventories and in deposits.
    pub items: u32,
}

/// A game of the colony with no mod and no orders, and a history.
pub trait Colony: 'static {
    /// A game before its first tick, with room to go [`DEPTH`] ticks back.
    fn new(units: usize) -> Self;
    /// Runs one tick.
    fn tick(&mut self);
    /// Keeps the present state, and forgets the oldest if there is no room.
    fn record(&mut self);
    /// Returns to the state that was recorded `ticks` before the last one.
    fn go_back(&mut self, ticks: usize);
    /// The totals of the present state.
    fn totals(&mut self) -> Totals;
}

/// Enters `C` for the jobs that time ticks.
pub fn enter_ticks<C: Colony>(roster: &mut Roster, method: &'static str) {
    roster.enter(Job::ColonyTick, method, |units| {
        Trial::prepared(under_way::<C>(units, 0), starting_over(units, 0), C::tick, digest_totals)
    });
    roster.enter(Job::ColonyRollback, method, |units| {
        let run = |game: &mut C| {
            game.go_back(DEPTH);
            play(game, DEPTH);
        };
        Trial::new(under_way(units, DEPTH + 1), run, present_and_past)
    });
}

/// Enters `C` for the jobs that measure a record.
pub fn enter_records<C: Colony>(roster: &mut Roster, method: &'static str) {
    roster.enter(Job::ColonyRecord, method, |units| recording::<C>(units, DEPTH + 1));
    roster.enter(Job::ColonyHistory, method, |units| recording::<C>(units, DEPTH / 2));
}

fn recording<C: Colony>(units: usize, recorded: usize) -> Trial {
    let mut start_over = starting_over(units, recorded);
    let tick = move |game: &mut C| {
        start_over(game);
        game.tick();
    };
    Trial::prepared(under_way(units, recorded), tick, C::record, present_and_past)
}

/// A game at the first tick to be measured, whose last few ticks are recorded.
fn under_way<C: Colony>(units: usize, recorded: usize) -> C {
    let mut game = C::new(units);
    (recorded..first_tick(units)).for_each(|_| game.tick());
    play(&mut game, recorded);
    game
}

/// A function to call before each tick, which replaces a game that has run for long enough.
fn starting_over<C: Colony>(units: usize, recorded: usize) -> impl FnMut(&mut C) {
    let mut played = 0;
    move |game| {
        if played == TICKS {
            (*game, played) = (under_way(units, recorded), 0);
        }
        played += 1;
    }
}

fn play<C: Colony>(game: &mut C, ticks: usize) {
    for _ in 0..ticks {
        game.tick();
        game.record();
    }
}

fn digest_totals<C: Colony>(game: &mut C) -> u64 {
    let Totals { hits, deaths, units, items } = game.totals();
    hits ^ digest([(deaths as f32, (units as f32, items as f32))]) << 32
}

/// Shows that the records hold the whole state, by going back to one and playing on from it.
fn present_and_past<C: Colony>(game: &mut C) -> u64 {
    let present = digest_totals(game);
    game.go_back(DEPTH - 1);
    play(game, DEPTH / 2);
    present.rotate_left(1) ^ digest_totals(game)
}
