//! Tables for people: Markdown, padded so that it reads in a terminal too.

use std::fmt;

use crate::{Figures, OURS, Unit, WORKLOADS};

/// Rows of text under a heading.
pub struct Table {
    rows: Vec<Vec<String>>,
    text_columns: usize,
}

impl Table {
    /// A table whose first `text_columns` are aligned left, and the others right.
    pub fn new(heading: impl IntoIterator<Item: Into<String>>, text_columns: usize) -> Self {
        Self { rows: vec![heading.into_iter().map(Into::into).collect()], text_columns }
    }

    /// Adds a row.
    pub fn push(&mut self, row: impl IntoIterator<Item = String>) {
        self.rows.push(row.into_iter().collect());
    }

    /// Every workload that has figures, with a column for each contestant, our lead and its target.
    pub fn of_figures(figures: &Figures) -> Self {
        let mut contestants = vec![OURS];
        for (contestant, _) in WORKLOADS.iter().flat_map(|workload| figures.of(workload.name)) {
            if !contestants.contains(&contestant) {
                contestants.push(contestant);
            }
        }
        let heading = ["Workload"].iter().chain(&contestants).chain(&["Lead", "Target"]);
        let mut table = Self::new(heading.copied(), 1);
        for workload in WORKLOADS.iter().filter(|row| figures.of(row.name).next().is_some()) {
            let standing = figures.standing(workload);
            let mut row = vec![format!("`{}`", workload.name)];
            row.extend(contestants.iter().map(|contestant| {
                let figure = figures.get(workload.name, contestant);
                figure.map_or("–".into(), |figure| quantity(figure, workload.unit))
            }));
            row.push(standing.as_ref().map_or("–".into(), |standing| ratio(standing.lead)));
            let short = standing.is_some_and(|standing| !standing.met);
            row.push(format!("{}{}", workload.target, if short { " (short)" } else { "" }));
            table.push(row);
        }
        table
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths: Vec<usize> = (0..self.rows[0].len())
            .map(|column| self.rows.iter().map(|row| row[column].chars().count()).fold(3, usize::max))
            .collect();
        for (number, row) in self.rows.iter().enumerate() {
            for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
                if column < self.text_columns {
                    write!(out, "| {cell:<width$} ")?;
                } else {
                    write!(out, "| {cell:>width$} ")?;
                }
            }
            writeln!(out, "|")?;
            if number == 0 {
                for (column, &width) in widths.iter().enumerate() {
                    let end = if column < self.text_columns { '-' } else { ':' };
                    write!(out, "| {end:->width$} ")?;
                }
                writeln!(out, "|")?;
            }
        }
        Ok(())
    }
}

/// A figure to three digits, in the unit that suits its size.
pub fn quantity(figure: f64, unit: Unit) -> String {
    let names = match unit {
        Unit::Nanoseconds => ["ns", "µs", "ms", "s"],
        Unit::Bytes | Unit::PeakBytes => ["B", "kB", "MB", "GB"],
    };
    let (mut value, mut step) = (figure, 0);
    while value >= 999.5 && step + 1 < names.len() {
        value /= 1000.0;
        step += 1;
    }
    format!("{} {}", three_digits(value), names[step])
}

/// A ratio to three digits.
pub fn ratio(ratio: f64) -> String {
    format!("{}×", three_digits(ratio))
}

fn three_digits(value: f64) -> String {
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    format!("{value:.decimals$}")
}
