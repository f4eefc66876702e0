//! Checks of dacapo against itself: what ten times the size costs.

use std::time::Duration;

use crate::measure::Pace;
use crate::table::{self, Table};
use crate::{Build, Trial, Unit, measure};

/// Two trials, and the most that the second may cost as a multiple of the first.
pub struct Growth {
    name: &'static str,
    what: &'static str,
    unit: Unit,
    base: (Build, usize),
    grown: (Build, usize),
    limit: f64,
}

impl Growth {
    /// The time of one trial at `size`, and at ten times that.
    pub fn tenfold(name: &'static str, what: &'static str, build: Build, size: usize, limit: f64) -> Self {
        Self::between(name, what, (build, size), (build, size * 10), limit)
    }

    /// The times of two trials, each with its size.
    pub fn between(
        name: &'static str,
        what: &'static str,
        base: (Build, usize),
        grown: (Build, usize),
        limit: f64,
    ) -> Self {
        Self { name, what, unit: Unit::Nanoseconds, base, grown, limit }
    }

    /// Counts something other than time.
    pub fn counting(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    /// The two trials, with their sizes passed through `scale`.
    pub(crate) fn trials(&self, scale: fn(usize) -> usize) -> impl Iterator<Item = Trial> {
        [self.base, self.grown].into_iter().map(move |(build, size)| build(scale(size)))
    }
}

/// Measures each check.
pub(crate) fn table(checks: &[&Growth], budget: Duration) -> Table {
    let mut table = Table::new(["Check", "From, to", "Before", "After", "Ratio", "Limit"], 2);
    for check in checks {
        let figures = measure::figures(check.trials(|size| size), check.unit, Pace::USUAL, budget);
        let ratio = figures[1] / figures[0];
        table.push([
            format!("`{}`", check.name),
            check.what.into(),
            table::quantity(figures[0], check.unit),
            table::quantity(figures[1], check.unit),
            table::ratio(ratio),
            format!("{}{}", check.limit, if ratio > check.limit { " (over)" } else { "" }),
        ]);
    }
    table
}
