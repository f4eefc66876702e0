//! What a hand-written rollback game does: it keeps arrays, and copies every one into recycled buffers each tick.

use harness::model::{self, MATRIX, Mat4, NUDGE, ROTATION, VELOCITY, Vec3};
use harness::rewind::{self, Change, Inventory, Recorder, Ring, Stocked};
use harness::{Job, Roster};

const METHOD: &str = "every column";

pub fn roster() -> Roster {
    let mut roster = Roster::new("copy");
    rewind::enter::<Game>(&mut roster, METHOD);
    roster.enter(Job::SnapshotHeap, METHOD, rewind::heap::<Game>);
    roster.enter(Job::SnapshotIdle, METHOD, |size| rewind::idle(Game::new(size)));
    roster
}

#[derive(Default)]
struct Columns {
    transforms: Vec<Mat4>,
    positions: Vec<Vec3>,
    rotations: Vec<Vec3>,
    velocities: Vec<Vec3>,
    inventories: Vec<Inventory>,
}

impl Columns {
    fn copy_from(&mut self, other: &Self) {
        self.transforms.clone_from(&other.transforms);
        self.positions.clone_from(&other.positions);
        self.rotations.clone_from(&other.rotations);
        self.velocities.clone_from(&other.velocities);
        self.inventories.clone_from(&other.inventories);
    }
}

struct Game {
    now: Columns,
    copies: Ring<Columns>,
}

impl Recorder for Game {
    fn new(size: usize) -> Self {
        let now = Columns {
            transforms: vec![MATRIX; size],
            positions: (0..size).map(model::position).collect(),
            rotations: vec![ROTATION; size],
            velocities: vec![VELOCITY; size],
            inventories: Vec::new(),
        };
        Self { now, copies: Ring::default() }
    }

    fn tick(&mut self, change: Change<'_>) {
        let Columns { transforms, positions, rotations, velocities, .. } = &mut self.now;
        match change {
            Change::Everything => {
                for (row, position) in positions.iter_mut().enumerate() {
                    model::stir(&mut transforms[row], position, &mut rotations[row], &mut velocities[row]);
                }
            }
            Change::Positions => positions.iter_mut().zip(velocities).for_each(|(position, by)| *position += *by),
            Change::Nudge(picks) => picks.iter().for_each(|&pick| positions[pick] += NUDGE),
            Change::Replace(picks) => {
                for &pick in picks {
                    (transforms[pick], positions[pick]) = (MATRIX, model::position(pick));
                    (rotations[pick], velocities[pick]) = (ROTATION, VELOCITY);
                }
            }
            Change::Nothing => {}
        }
    }

    fn record(&mut self) {
        self.copies.record(|spare| {
            let mut copy = spare.unwrap_or_default();
            copy.copy_from(&self.now);
            copy
        });
    }

    fn go_back(&mut self, ticks: usize) {
        self.now.copy_from(self.copies.go_back(ticks));
    }

    fn digest(&mut self) -> u64 {
        let Columns { transforms, positions, rotations, velocities, inventories } = &self.now;
        let body = |row: usize| (transforms[row], (positions[row], (rotations[row], velocities[row])));
        model::digest((0..transforms.len()).map(body)) ^ inventories.iter().map(rewind::digest_inventory).sum::<u64>()
    }
}

impl Stocked for Game {
    fn stocked(size: usize) -> Self {
        let mut game = Self::new(size);
        game.now.inventories = (0..size).map(rewind::inventory).collect();
        game
    }

    fn inventory_mut(&mut self, number: usize) -> &mut Inventory {
        &mut self.now.inventories[number]
    }
}
