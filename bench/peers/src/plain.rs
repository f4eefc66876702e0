//! Plain arrays: what the work costs with no ECS at all. They have no generations and no tables.

use std::rc::Rc;

use harness::model::{self, MATRIX, Mat4, NUDGE, ROTATION, Tally, VELOCITY, Vec3};
use harness::rewind::{self, Change, DEPTH, Recorder, Ring};
use harness::{Job, Roster, Trial};
use rayon::prelude::*;

pub fn roster() -> Roster {
    let mut roster = Roster::new("plain");
    roster.enter(Job::Iter, "AVX2", |size| Trial::new(Bodies::new(size), Bodies::advance, Bodies::digest));
    roster.enter(Job::Scalar, "AVX2", scalar);
    roster.enter(Job::Fragmented, "AVX2, one array", fragmented);
    roster.enter(Job::Parallel, "rayon", parallel);
    roster.enter(Job::SpawnBatch, "collect", |size| Trial::making(move || Bodies::new(size), Bodies::digest));
    roster.enter(Job::Toggle, "a bit each", toggle);
    roster.enter(Job::Get, "an index of rows", get);
    roster.enter(Job::GetMut, "an index of rows", get_mut);
    rewind::enter_writes::<Copied>(&mut roster, "written columns");
    roster
}

/// What a map costs to record when it is an ordinary `Vec`. It stands in for the peers.
pub fn cloned_vec() -> Roster {
    let mut roster = Roster::new("Vec");
    roster.enter(Job::SnapshotMap, "clone", |size| {
        let mut tick = 0;
        Trial::prepared(
            (vec![0; size], Ring::default()),
            move |(map, _)| {
                tick += 1;
                map[rewind::cell_written(tick, size)] = tick;
            },
            |(map, copies)| copies.record(|oldest| refill(oldest, map)),
            |(_, copies)| rewind::digest_map(copies.go_back(DEPTH - 1).iter()),
        )
    });
    roster
}

/// A clone of `value`, in the memory of `spare` if there is one.
fn refill<T: Clone>(spare: Option<Vec<T>>, value: &Vec<T>) -> Vec<T> {
    let mut copy = spare.unwrap_or_default();
    copy.clone_from(value);
    copy
}

/// Calls `visit` for each pair, with AVX2 where the processor has it.
#[inline(always)]
#[allow(unsafe_code)]
fn zip<A, B>(written: &mut [A], read: &[B], visit: impl Fn(&mut A, &B)) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<A, B>(written: &mut [A], read: &[B], visit: impl Fn(&mut A, &B)) {
            written.iter_mut().zip(read).for_each(|(a, b)| visit(a, b));
        }
        // SAFETY: AVX2 has been detected.
        return unsafe { with_avx2(written, read, visit) };
    }
    written.iter_mut().zip(read).for_each(|(a, b)| visit(a, b));
}

struct Bodies {
    positions: Vec<Vec3>,
    others: Others,
}

#[derive(Clone, Default)]
struct Others {
    transforms: Vec<Mat4>,
    rotations: Vec<Vec3>,
    velocities: Vec<Vec3>,
}

impl Bodies {
    fn new(size: usize) -> Self {
        let others = Others {
            transforms: vec![MATRIX; size],
            rotations: vec![ROTATION; size],
            velocities: vec![VELOCITY; size],
        };
        Self { positions: (0..size).map(model::position).collect(), others }
    }

    fn advance(&mut self) {
        zip(&mut self.positions, &self.others.velocities, |position, velocity| *position += *velocity);
    }

    fn digest(&mut self) -> u64 {
        let Others { transforms, rotations, velocities } = &self.others;
        let body = |row: usize| (transforms[row], (self.positions[row], (rotations[row], velocities[row])));
        model::digest((0..transforms.len()).map(body))
    }
}

fn scalar(size: usize) -> Trial {
    let (amounts, gains): (Vec<_>, Vec<_>) = (0..size).map(model::scalars).unzip();
    Trial::new(
        amounts,
        move |amounts| zip(amounts, &gains, |amount, &gain| *amount = model::blend(*amount, gain)),
        |amounts| model::digest(amounts.iter().copied()),
    )
}

fn fragmented(size: usize) -> Trial {
    let units = vec![(); size * model::KINDS];
    Trial::new(
        vec![1.0_f32; units.len()],
        move |amounts| zip(amounts, &units, |amount, ()| model::flip(amount)),
        |amounts| model::digest(amounts.iter().copied()),
    )
}

fn parallel(size: usize) -> Trial {
    let run = |bodies: &mut Bodies| bodies.others.transforms.par_iter_mut().for_each(|it| *it = it.inverse());
    Trial::new(Bodies::new(size), run, Bodies::digest)
}

fn toggle(size: usize) -> Trial {
    Trial::there_and_back(
        (vec![0_u64; size.div_ceil(64)], Vec::from_iter(0..size)),
        |(mask, rows)| rows.iter().for_each(|row| mask[row / 64] |= 1 << (row % 64)),
        |(mask, rows)| rows.iter().for_each(|row| mask[row / 64] &= !(1 << (row % 64))),
        |(mask, rows)| {
            let enabled = rows.iter().filter(|&row| mask[row / 64] >> (row % 64) & 1 == 0);
            model::digest(enabled.map(|&row| (model::position(row), 1.0)))
        },
    )
}

/// Ids in random order, and the row of each id.
fn lookups(size: usize) -> (Vec<u32>, Vec<u32>) {
    let rows = Vec::from_iter(0..size as u32);
    (model::shuffled(rows.clone()), rows)
}

fn get(size: usize) -> Trial {
    let ((ids, rows), positions) = (lookups(size), Bodies::new(size).positions);
    let run = move |tally: &mut Tally| {
        *tally = ids.iter().fold(Tally::default(), |sum, &id| sum.with(positions[rows[id as usize] as usize].x));
    };
    Trial::new(Tally::default(), run, |tally| tally.digest())
}

fn get_mut(size: usize) -> Trial {
    let (ids, rows) = lookups(size);
    let run = move |bodies: &mut Bodies| {
        let positions = &mut bodies.positions[..];
        ids.iter().for_each(|&id| positions[rows[id as usize] as usize] += NUDGE);
    };
    Trial::new(Bodies::new(size), run, Bodies::digest)
}

/// Copies the positions each tick, and the other columns when they were written, into recycled memory.
struct Copied {
    bodies: Bodies,
    /// The copy that the other columns still equal.
    kept: Option<Rc<Others>>,
    copies: Ring<(Vec<Vec3>, Rc<Others>)>,
}

impl Recorder for Copied {
    fn new(size: usize) -> Self {
        Self { bodies: Bodies::new(size), kept: None, copies: Ring::default() }
    }

    fn tick(&mut self, change: Change<'_>) {
        let Bodies { positions, others: Others { transforms, rotations, velocities } } = &mut self.bodies;
        match change {
            Change::Everything => {
                for (row, position) in positions.iter_mut().enumerate() {
                    model::stir(&mut transforms[row], position, &mut rotations[row], &mut velocities[row]);
                }
                self.kept = None;
            }
            Change::Positions => self.bodies.advance(),
            Change::Nudge(picks) => picks.iter().for_each(|&pick| positions[pick] += NUDGE),
            Change::Replace(_) | Change::Nothing => unreachable!("plain arrays enter only for writes"),
        }
    }

    fn record(&mut self) {
        let Bodies { positions, others } = &self.bodies;
        self.copies.record(|oldest| {
            let (spare_positions, spare) = oldest.unzip();
            let kept = self.kept.get_or_insert_with(|| {
                let mut copy = spare.and_then(Rc::into_inner).unwrap_or_default();
                copy.transforms.clone_from(&others.transforms);
                copy.rotations.clone_from(&others.rotations);
                copy.velocities.clone_from(&others.velocities);
                Rc::new(copy)
            });
            (refill(spare_positions, positions), kept.clone())
        });
    }

    fn go_back(&mut self, ticks: usize) {
        let (positions, others) = self.copies.go_back(ticks);
        self.bodies.positions.clone_from(positions);
        if !self.kept.as_ref().is_some_and(|kept| Rc::ptr_eq(kept, others)) {
            self.bodies.others = Others::clone(others);
            self.kept = Some(others.clone());
        }
    }

    fn digest(&mut self) -> u64 {
        self.bodies.digest()
    }
}
