//! The checksum workloads, written once for any world that has a checksum, and the text of the scenes.

use std::collections::HashSet;

use crate::model::{self, MATRIX, ROTATION, VELOCITY};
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

/// A body's components, as a scene has them.
pub fn components(number: usize) -> String {
    let (t, p, r, v) =
        (MATRIX.to_cols_array(), model::position(number).to_array(), ROTATION.to_array(), VELOCITY.to_array());
    format!(r#""components": {{ "transform": {t:?}, "position": {p:?}, "rotation": {r:?}, "velocity": {v:?} }}"#)
}

/// A scene of `size` named bodies, under a chain of `levels` parents.
pub fn scene(size: usize, levels: usize) -> String {
    let bodies = Vec::from_iter((0..size).map(|at| format!(r#"{{ "name": "body{at}", {} }}"#, components(at))));
    let (open, close) = (r#"{ "children": ["#.repeat(levels), "] }".repeat(levels));
    format!(r#"{{ "version": 1, "entities": [{open}{}{close}] }}"#, bodies.join(",\n"))
}
