//! How each state that is worth returning to was reached: a tree of runs, and saves along it.
//!
//! A run's inputs follow from its seed, so any state can be had again by playing on from an earlier one. Saves only
//! shorten that. One is made when a state is first returned to, and dropped when memory is short.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::script::Stretch;

/// What a save costs besides its bytes.
const SAVE_OVERHEAD: usize = 96;

/// The state after some ticks of a run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Point {
    pub run: u32,
    pub ticks: u32,
}

impl Point {
    /// The game's start. Run 0 has no ticks.
    pub const START: Self = Self { run: 0, ticks: 0 };
}

/// Random play from a point.
#[derive(Clone, Copy)]
struct Run {
    from: Point,
    /// The ticks from the game's start to `from`.
    depth: u64,
    seed: u64,
    longest_hold: u32,
}

struct Save {
    bytes: Arc<[u8]>,
    /// The number of the request that last used it.
    used: u64,
}

pub(crate) struct Paths {
    runs: Vec<Run>,
    pub start: Arc<[u8]>,
    saves: BTreeMap<Point, Save>,
    save_bytes: usize,
    requests: u64,
}

impl Paths {
    pub fn new(start: Arc<[u8]>) -> Self {
        let none = Run { from: Point::START, depth: 0, seed: 0, longest_hold: 1 };
        Self { runs: vec![none], start, saves: BTreeMap::new(), save_bytes: 0, requests: 0 }
    }

    /// Returns the new run's number.
    pub fn add(&mut self, from: Point, stretch: &Stretch) -> u32 {
        self.runs.push(Run { from, depth: self.depth(from), seed: stretch.seed, longest_hold: stretch.longest_hold });
        self.runs.len() as u32 - 1
    }

    /// The ticks from the game's start to a point.
    pub fn depth(&self, point: Point) -> u64 {
        self.runs[point.run as usize].depth + u64::from(point.ticks)
    }

    /// What to play from the game's start to get to a point.
    pub fn whole_route(&self, point: Point) -> Vec<Stretch> {
        self.route_from(point, |_| None).1
    }

    /// The nearest save on the way to a point, and what to play from there.
    pub fn route(&mut self, point: Point) -> (Arc<[u8]>, Vec<Stretch>) {
        let saved = |point: Point| Some(*self.saves.range(Point { ticks: 0, ..point }..=point).next_back()?.0);
        let (from, route) = self.route_from(point, saved);
        self.requests += 1;
        let Some(save) = self.saves.get_mut(&from) else { return (self.start.clone(), route) };
        save.used = self.requests;
        (save.bytes.clone(), route)
    }

    /// `stop` gives the point at which to start instead, if there is one earlier in the same run.
    fn route_from(&self, mut point: Point, stop: impl Fn(Point) -> Option<Point>) -> (Point, Vec<Stretch>) {
        let mut route = Vec::new();
        while point != Point::START {
            let (Run { from, seed, longest_hold, .. }, stop) = (self.runs[point.run as usize], stop(point));
            route.push(Stretch { seed, longest_hold, from: stop.map_or(0, |stop| stop.ticks), to: point.ticks });
            point = stop.unwrap_or(from);
            if stop.is_some() {
                break;
            }
        }
        route.reverse();
        (point, route)
    }

    pub fn keep(&mut self, point: Point, bytes: Arc<[u8]>) {
        self.requests += 1;
        self.save_bytes += bytes.len() + SAVE_OVERHEAD;
        let replaced = self.saves.insert(point, Save { bytes, used: self.requests });
        self.save_bytes -= replaced.map_or(0, |save| save.bytes.len() + SAVE_OVERHEAD);
    }

    /// The memory of the runs, with room for their list to double.
    pub fn run_bytes(&self) -> usize {
        2 * size_of_val(&self.runs[..])
    }

    /// The size of a usual save.
    pub fn save_size(&self) -> usize {
        self.start.len().max(self.save_bytes / self.saves.len().max(1))
    }

    /// If the saves take more than `bytes`, drops those that have gone unused for longest, and a few more.
    pub fn limit_saves(&mut self, bytes: usize) {
        if self.save_bytes <= bytes {
            return;
        }
        let mut by_use: Vec<_> = self.saves.iter().map(|(&point, save)| (save.used, point)).collect();
        by_use.sort_unstable();
        for (_, point) in by_use {
            if self.save_bytes <= bytes - bytes / 8 {
                break;
            }
            self.save_bytes -= self.saves.remove(&point).map_or(0, |save| save.bytes.len() + SAVE_OVERHEAD);
        }
    }

    /// Drops the runs that lead to none of `points`, and renumbers the rest.
    pub fn retain(&mut self, points: Vec<&mut Point>) {
        let mut needed = vec![false; self.runs.len()];
        needed[0] = true;
        points.iter().for_each(|point| needed[point.run as usize] = true);
        // A run comes after the one that it starts from.
        for run in (0..needed.len()).rev() {
            needed[self.runs[run].from.run as usize] |= needed[run];
        }
        let (mut numbers, mut runs) = (Vec::with_capacity(needed.len()), Vec::new());
        for (&run, &is_needed) in self.runs.iter().zip(&needed) {
            numbers.push(runs.len() as u32);
            runs.extend(
                is_needed.then(|| Run { from: Point { run: numbers[run.from.run as usize], ..run.from }, ..run }),
            );
        }
        let renumber = |point: Point| Point { run: numbers[point.run as usize], ..point };
        points.into_iter().for_each(|point| *point = renumber(*point));
        let saves = std::mem::take(&mut self.saves).into_iter().filter(|(point, _)| needed[point.run as usize]);
        self.saves = saves.map(|(point, save)| (renumber(point), save)).collect();
        self.save_bytes = self.saves.values().map(|save| save.bytes.len() + SAVE_OVERHEAD).sum();
        self.runs = runs;
    }
}
