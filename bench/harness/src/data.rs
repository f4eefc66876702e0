//! The checksum workloads, written once for any world that has a checksum.

use std::collections::HashSet;

use crate::{Job, Roster, Trial};

/// A world of bodies that can be hashed.
pub trait Checksummed: 'static {
    /// `size` bodies.
    fn new(size: usize) -> Self;
    /// [`stir`](crate::model::stir) on every body.
    fn stir(&mut self);
    /// Adds [`NUDGE`](crate::model::NUDGE) to the positions of the first `count` bodies.
    fn nudge_first(&mut self, count: usize);
    /// The hash of the whole world.
    fn checksum(&mut self) -> u64;
    /// The digest of the bodies.
    fn digest(&mut self) -> u64;
}

/// Enters `C` for both checksum jobs.
pub fn enter<C: Checksummed>(roster: &mut Roster, method: &'static str) {
    roster.enter(Job::ChecksumAll, method, |size| summing(size, C::stir));
    roster.enter(Job::ChecksumClustered, method, |size| clustered::<C>(size, size / 100));
}

/// Checksums `size` bodies after the first `count` have moved.
pub fn clustered<C: Checksummed>(size: usize, count: usize) -> Trial {
    summing(size, move |world: &mut C| world.nudge_first(count))
}

/// Contestants' checksums differ by design, so what they must agree on is that each round gave a new one.
fn summing<C: Checksummed>(size: usize, change: impl Fn(&mut C) + 'static) -> Trial {
    Trial::prepared(
        (C::new(size), Vec::new()),
        move |(world, _)| change(world),
        |(world, sums)| sums.push(world.checksum()),
        |(world, sums)| world.digest() ^ HashSet::<&u64>::from_iter(sums.iter()).len() as u64,
    )
}
