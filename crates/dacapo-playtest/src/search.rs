//! The search, in rounds. A round's runs are planned on one thread, played on all, and taken in again in the order
//! of the plans, so the number of threads changes nothing.

use std::ops::RangeInclusive;
use std::sync::Arc;

use dacapo::Result;
use rayon::prelude::*;

use crate::Dice;
use crate::budget::{Budget, Deadline, Progress};
use crate::game::{Fault, Game};
use crate::observer::Kind;
use crate::paths::{Paths, Point};
use crate::places::Places;
use crate::run::{Findings, Plan, Shared};
use crate::script::{Script, Stretch};
use crate::tempo::Tempos;

/// A round has one run for each so many ticks played so far, within [`RUNS`]. Short rounds build on news sooner, and
/// long ones keep more threads at work.
const TICKS_PER_RUN_OF_A_ROUND: u64 = 20_000;
const RUNS: (u64, u64) = (16, 512);
/// The ticks of a run: to which longer holds add; from the brink of a change; and in a game that takes no input.
const RUN: RangeInclusive<u32> = 16..=32;
const RUN_FROM_BRINK: u32 = 3;
const RUN_WITHOUT_INPUT: u32 = 1024;
/// Until so many ticks are played, a field's new tempo starts the places afresh.
const WARM_UP: u64 = 4000;
/// A state counts as doomed if the game ended within this many ticks of it.
const DOOM: u32 = 24;

pub(crate) struct Search<'a> {
    game: &'a Game<'a>,
    budget: &'a Budget,
    systems: &'a [String],
    dice: Dice,
    paths: Paths,
    pub places: Places,
    /// The end of one unbroken game that grows by a run in each round, for the bugs that only time brings.
    marathon: Option<(Point, Arc<[u8]>)>,
    pub tempos: Tempos,
    /// Whether the round has changed any.
    has_new_tempos: bool,
    pub ticks: u64,
    /// For each goal and then each system, whether it was reached.
    pub reached: Vec<bool>,
}

impl<'a> Search<'a> {
    pub fn new(game: &'a Game<'a>, budget: &'a Budget, systems: &'a [String], start: Arc<[u8]>, seed: u64) -> Self {
        let (places, tempos) = Default::default();
        let (marathon, reached) = (Some((Point::START, start.clone())), vec![false; game.goals.len() + systems.len()]);
        let (dice, paths) = (Dice::new(seed), Paths::new(start));
        Self { game, budget, systems, dice, paths, places, marathon, tempos, has_new_tempos: false, ticks: 0, reached }
    }

    /// Searches until the budget is spent, or a tick fails. Then it returns what leads from the start to that tick.
    pub fn run(&mut self, deadline: Deadline, progress: &mut Progress) -> Result<Option<(Script, Fault)>> {
        while self.ticks < self.budget.search_ticks() && !deadline.has_passed() {
            let plans = self.plan();
            if plans.is_empty() {
                break;
            }
            let Self { game, systems, places, tempos, .. } = &*self;
            let shared = Shared { game, systems, places, tempos, deadline };
            let findings: Vec<_> = plans.par_iter().with_max_len(1).map(|plan| shared.run(plan)).collect();

            let mut failures = Vec::new();
            for (plan, found) in plans.iter().zip(findings) {
                failures.extend(self.take_in(plan, found?));
            }
            if let Some(shortest) = failures.into_iter().min_by_key(|(script, _)| script.ticks()) {
                return Ok(Some(shortest));
            }
            match std::mem::take(&mut self.has_new_tempos) {
                // While most fields pass for calm, nearly every state is a situation of its own.
                true if self.ticks < WARM_UP => self.places = Places::default(),
                true => self.places.begin_era(),
                false => {}
            }
            self.limit_memory();
            progress.show(|| self.summary());
        }
        Ok(None)
    }

    fn summary(&self) -> String {
        let (limit, goals) = (self.budget.search_ticks(), self.game.goals.len());
        let share = if limit == u64::MAX { String::new() } else { format!(" of {limit}") };
        let reached = self.reached[..goals].iter().filter(|&&reached| reached).count();
        format!("{}{share} ticks, {} places, {reached} of {goals} goals", self.ticks, self.places.len())
    }

    fn plan(&mut self) -> Vec<Plan> {
        // Each run holds a save until its round ends.
        let affordable = (self.budget.bytes / 8 / self.paths.save_size().max(1)).max(2) as u64;
        let runs = (self.ticks / TICKS_PER_RUN_OF_A_ROUND).clamp(RUNS.0, RUNS.1).min(affordable);
        // With no input there is only one game to play.
        let runs = if self.game.controls.count() == 0 { self.marathon.iter().count() as u64 } else { runs };
        let (mut plans, mut left) = (Vec::new(), self.budget.search_ticks() - self.ticks);
        while (plans.len() as u64) < runs && left > 0 {
            let (is_marathon, mut is_brink) = (plans.is_empty(), false);
            let (mut from, mut save, mut route) = (Point::START, self.paths.start.clone(), Vec::new());
            if is_marathon {
                (from, save) = self.marathon.take().unwrap_or((from, save));
            } else {
                let (chosen, kind) = self.places.choose(&mut self.dice);
                is_brink = kind == Kind::Brink;
                let (nearest, rest) = self.paths.route(chosen);
                let cost = rest.iter().map(|stretch| u64::from(stretch.to - stretch.from)).sum::<u64>();
                if cost < left {
                    (from, save, route, left) = (chosen, nearest, rest, left - cost);
                }
            }
            // Each run has a style of its own, from twitching to holding for long.
            let styles = self.game.longest_hold.next_power_of_two().ilog2();
            let longest_hold = (1 << self.dice.whole(0..=styles)).min(self.game.longest_hold);
            let length = match self.game.controls.count() {
                0 => RUN_WITHOUT_INPUT,
                _ if is_brink => RUN_FROM_BRINK,
                _ => self.dice.whole(RUN) + 2 * longest_hold,
            };
            let to = left.min(length.into()) as u32;
            let play = Stretch { seed: self.dice.whole(0..=u64::MAX), longest_hold, from: 0, to };
            left -= u64::from(to);
            plans.push(Plan { from, save, route, play, is_marathon });
        }
        plans
    }

    fn take_in(&mut self, plan: &Plan, found: Findings) -> Option<(Script, Fault)> {
        self.ticks += found.returned + u64::from(found.explored);
        self.reached.iter_mut().zip(&found.reached).for_each(|(ever, now)| *ever |= now);
        if let Some(fault) = found.fault {
            let mut script = self.game.controls.script();
            self.paths.whole_route(plan.from).iter().for_each(|stretch| script.extend(stretch));
            script.extend(&Stretch { to: found.explored, ..plan.play });
            return Some((script, fault));
        }

        if let Some(save) = found.first_save {
            self.paths.keep(plan.from, save);
        }
        let (run, depth) = (self.paths.add(plan.from, &plan.play), self.paths.depth(plan.from));
        let new = found.unknown.iter().map(|&(ticks, mark)| (ticks, self.places.add(mark, Point { run, ticks })));
        for (ticks, place) in [found.known, new.collect()].concat() {
            let is_doomed = found.is_over && found.explored - ticks <= DOOM;
            self.places.visit(place, Point { run, ticks }, depth + u64::from(ticks), is_doomed);
        }
        if let Some(save) = found.last_save {
            let end = Point { run, ticks: found.explored };
            self.paths.keep(end, save.clone());
            self.marathon = Some((end, save));
        }

        self.has_new_tempos |= self.tempos.learn(found.changes, found.explored);
        None
    }

    /// Gives three eighths of the memory to places and runs, and half to saves. The rest is for the round in play.
    fn limit_memory(&mut self) {
        let share = self.budget.bytes / 8 * 3;
        let held = |search: &Self| search.places.bytes() + search.paths.run_bytes() + search.tempos.bytes();
        if held(self) > share {
            self.drop_unused_runs();
            while held(self) > share / 4 * 3 && self.places.len() > 0 {
                self.places.thin();
                self.drop_unused_runs();
            }
            if held(self) > share / 4 * 3 {
                self.tempos = Tempos::default();
                self.marathon.take_if(|_| self.game.controls.count() > 0);
                self.drop_unused_runs();
            }
        }
        self.paths.limit_saves(self.budget.bytes / 2);
    }

    fn drop_unused_runs(&mut self) {
        self.paths.retain(self.places.points_mut().chain(self.marathon.as_mut().map(|(end, _)| end)).collect());
    }
}
