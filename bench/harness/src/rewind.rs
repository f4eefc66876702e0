//! The rewinding workloads, written once for any world that can be recorded.

use std::collections::{BTreeMap, VecDeque};

use crate::model::{Digest, Picker};
use crate::{Job, Roster, Trial};

/// How many ticks a history can go back.
pub const DEPTH: usize = 8;

/// What one tick does to the bodies, which are named by their place in the order of spawning.
#[derive(Clone, Copy)]
pub enum Change<'a> {
    /// [`stir`](crate::model::stir) on every body.
    Everything,
    /// Position += velocity on every body.
    Positions,
    /// Adds [`NUDGE`](crate::model::NUDGE) to the positions of these.
    Nudge(&'a [usize]),
    /// Despawns each of these, and spawns a new body of that number to take its place.
    Replace(&'a [usize]),
    /// No body changes.
    Nothing,
}

/// A world of bodies with a history.
pub trait Recorder: 'static {
    /// `size` bodies, with room to go [`DEPTH`] ticks back.
    fn new(size: usize) -> Self;
    /// Runs one tick.
    fn tick(&mut self, change: Change<'_>);
    /// Keeps the present state, and forgets the oldest if there is no room.
    fn record(&mut self);
    /// Returns to the state that was recorded `ticks` before the last one.
    fn go_back(&mut self, ticks: usize);
    /// The digest of the bodies.
    fn digest(&mut self) -> u64;
}

/// Enters `R` for the jobs that record changes to a table of bodies.
pub fn enter<R: Recorder>(roster: &mut Roster, method: &'static str) {
    enter_writes::<R>(roster, method);
    roster.enter(Job::SnapshotChurn, method, churn::<R>);
}

/// Enters `R` for the jobs that only write to the bodies.
pub fn enter_writes<R: Recorder>(roster: &mut Roster, method: &'static str) {
    roster.enter(Job::SnapshotAll, method, |size| recording(size, |world: &mut R| world.tick(Change::Everything)));
    roster.enter(Job::SnapshotMoving, method, |size| recording(size, |world: &mut R| world.tick(Change::Positions)));
    roster.enter(Job::SnapshotScattered, method, scattered::<R>);
    roster.enter(Job::Rollback, method, rollback::<R>);
}

/// Records bodies that do not change.
pub fn idle<R: Recorder>(world: R) -> Trial {
    Trial::prepared(world, |world| world.tick(Change::Nothing), R::record, present_and_past)
}

/// How many of each item a body carries.
pub type Inventory = BTreeMap<u32, u32>;

/// A [`Recorder`] whose bodies can carry inventories. Its digest covers them.
pub trait Stocked: Recorder {
    /// `size` bodies, each with its [`inventory`].
    fn stocked(size: usize) -> Self;
    /// The inventory of a body.
    fn inventory_mut(&mut self, number: usize) -> &mut Inventory;
}

/// What a body carries at first: one to four kinds of item.
pub fn inventory(number: usize) -> Inventory {
    (0..=number as u32 % 4).map(|item| (item, number as u32)).collect()
}

/// The hash of an inventory.
pub fn digest_inventory(inventory: &Inventory) -> Digest {
    Digest::of((inventory.len() as f32, inventory[&0] as f32))
}

/// Records `size` bodies after a random fiftieth have gained an item.
pub fn heap<R: Stocked>(size: usize) -> Trial {
    let mut picker = Picker::new((0..size).collect());
    let gain = move |world: &mut R| {
        picker.pick(size / 50).for_each(|pick| *world.inventory_mut(pick).entry(0).or_default() += 1);
        world.tick(Change::Nothing);
    };
    Trial::prepared(R::stocked(size), gain, R::record, present_and_past)
}

fn scattered<R: Recorder>(size: usize) -> Trial {
    picking::<R>(size, size / 100, |picks| Change::Nudge(picks))
}

fn churn<R: Recorder>(size: usize) -> Trial {
    picking::<R>(size, size / 1000, |picks| Change::Replace(picks))
}

/// Records `size` bodies after a change to `count` random ones.
pub fn picking<R: Recorder>(size: usize, count: usize, change: fn(&[usize]) -> Change<'_>) -> Trial {
    let mut picker = Picker::new((0..size).collect());
    recording(size, move |world: &mut R| world.tick(change(&Vec::from_iter(picker.pick(count)))))
}

fn recording<R: Recorder>(size: usize, tick: impl FnMut(&mut R) + 'static) -> Trial {
    Trial::prepared(R::new(size), tick, R::record, present_and_past)
}

fn rollback<R: Recorder>(size: usize) -> Trial {
    let play = |world: &mut R, ticks| {
        for _ in 0..ticks {
            world.tick(Change::Positions);
            world.record();
        }
    };
    let mut world = R::new(size);
    play(&mut world, DEPTH + 1);
    let run = move |world: &mut R| {
        world.go_back(DEPTH);
        play(world, DEPTH);
    };
    Trial::new(world, run, present_and_past)
}

/// Shows that the records hold what they should, by going back to one.
fn present_and_past<R: Recorder>(world: &mut R) -> u64 {
    let present = world.digest();
    world.go_back(DEPTH - 1);
    present.rotate_left(1) ^ world.digest()
}

/// The cell that a tick writes in a map of `size` cells.
pub fn cell_written(tick: u32, size: usize) -> usize {
    tick as usize * 7919 % size
}

/// The last few copies of something, for contestants that have no history of their own.
pub struct Ring<T> {
    copies: VecDeque<T>,
    /// Those of a future that was taken back.
    spares: Vec<T>,
}

impl<T> Default for Ring<T> {
    fn default() -> Self {
        Self { copies: VecDeque::new(), spares: Vec::new() }
    }
}

impl<T> Ring<T> {
    /// Adds a copy. `copy` is given one that is no longer needed, to reuse or drop.
    pub fn record(&mut self, copy: impl FnOnce(Option<T>) -> T) {
        let oldest = if self.copies.len() > DEPTH { self.copies.pop_front() } else { self.spares.pop() };
        self.copies.push_back(copy(oldest));
    }

    /// Forgets the newest `ticks` copies, and returns the one before them.
    pub fn go_back(&mut self, ticks: usize) -> &T {
        self.spares.extend(self.copies.drain(self.copies.len() - ticks..));
        self.copies.back().expect("the ring should reach that far back")
    }
}

/// The digest of a map's cells.
pub fn digest_map<'a>(cells: impl Iterator<Item = &'a u32>) -> u64 {
    crate::model::digest(cells.enumerate().map(|(at, &cell)| (at as f32, cell as f32)))
}
