//! The command line.

use std::error::Error;
use std::io::{IsTerminal, Write, stderr, stdout};
use std::process::ExitCode;
use std::time::Duration;

use crate::figures::is_peer;
use crate::measure::Pace;
use crate::table::{self, Table};
use crate::{Entry, Figures, Growth, Unit, WORKLOADS, Workload, growth, measure, threads};

const USAGE: &str = "\
usage: dacapo-bench [OPTION…] [WORKLOAD…]

Measures the named workloads, or all of them. A word such as `iter` that is not a whole name stands for each
that starts with it.

  --tsv              print `workload <tab> contestant <tab> figure` lines, in nanoseconds or bytes
  --methods          print every method that a contestant entered with, and not only its fastest
  --growth           measure how dacapo's costs grow, instead of the workloads
  --smoke            run everything small and compare the results; measure nothing
  --rounds N         for a profiler: warm each entry up on one thread, run N rounds in `profiled_round`, and name it
  --list             print the names of the timed workloads that have entries
  --only CONTESTANT  leave out the others; may be given more than once
  --seconds S        how long to sample each workload (default 2)
";

#[derive(Clone, Copy, Default)]
enum Mode {
    #[default]
    Table,
    Tsv,
    Methods,
    Growth,
    Smoke,
    Rounds(u32),
    List,
    Help,
}

#[derive(Default)]
struct Options {
    mode: Mode,
    budget: Duration,
    contestants: Vec<String>,
    prefixes: Vec<String>,
}

/// Runs the benchmark as the command line asks.
pub fn main(entries: &[Entry], checks: &[Growth]) -> ExitCode {
    let outcome = Options::parse()
        .map_err(|error| format!("{error}\n\n{USAGE}").into())
        .and_then(|options| options.run(entries, checks));
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

impl Options {
    fn parse() -> Result<Self, lexopt::Error> {
        use lexopt::prelude::*;
        let mut options = Self { budget: Duration::from_secs(2), ..Self::default() };
        let mut parser = lexopt::Parser::from_env();
        while let Some(argument) = parser.next()? {
            match argument {
                Long("tsv") => options.mode = Mode::Tsv,
                Long("methods") => options.mode = Mode::Methods,
                Long("growth") => options.mode = Mode::Growth,
                Long("smoke") => options.mode = Mode::Smoke,
                Long("rounds") => options.mode = Mode::Rounds(parser.value()?.parse()?),
                Long("list") => options.mode = Mode::List,
                Long("only") => options.contestants.push(parser.value()?.string()?),
                Long("seconds") => {
                    let seconds = Duration::try_from_secs_f64(parser.value()?.parse()?);
                    options.budget = seconds.map_err(|error| format!("--seconds: {error}"))?;
                }
                Long("help") | Short('h') => options.mode = Mode::Help,
                Value(prefix) => options.prefixes.push(prefix.string()?),
                _ => return Err(argument.unexpected()),
            }
        }
        Ok(options)
    }

    fn run(&self, entries: &[Entry], checks: &[Growth]) -> Result<(), Box<dyn Error>> {
        measure::settle_allocator();
        threads::confine_to_one()?;
        if let Some(unknown) =
            self.contestants.iter().find(|name| entries.iter().all(|entry| entry.contestant != *name))
        {
            let mut known: Vec<_> = entries.iter().map(|entry| entry.contestant).collect();
            known.sort_unstable();
            known.dedup();
            return Err(format!("no contestant is called `{unknown}`; there are {}", known.join(", ")).into());
        }
        let workloads = || self.select(WORKLOADS, |workload| workload.name);
        let mut out = stdout();
        match self.mode {
            Mode::Help => write!(out, "{USAGE}")?,
            Mode::Growth => {
                let checks = self.select(checks, Growth::name)?;
                write!(out, "{}", growth::table(&checks, self.budget))?;
            }
            Mode::Smoke => {
                let small = |size: usize| (size / 100).clamp(size.min(20), 2_000);
                for workload in workloads()? {
                    let entries = self.entries_for(workload, entries);
                    threads::as_allowed(workload, || cross_check(workload, &entries, small(workload.size)))?;
                    writeln!(out, "{}: {} entries agree", workload.name, entries.len())?;
                }
                for mut trial in checks.iter().flat_map(|check| check.trials(small)) {
                    trial.time(1);
                }
            }
            Mode::Rounds(rounds) => {
                for workload in workloads()? {
                    for entry in self.entries_for(workload, entries) {
                        let mut trial = (entry.build)(workload.size);
                        trial.time(Pace::of(workload).first_rounds);
                        trial.profile(rounds);
                        writeln!(out, "{}\t{}\t{}", workload.name, entry.contestant, entry.method)?;
                    }
                }
            }
            Mode::List => {
                for workload in workloads()? {
                    if workload.unit == Unit::Nanoseconds && !self.entries_for(workload, entries).is_empty() {
                        writeln!(out, "{}", workload.name)?;
                    }
                }
            }
            Mode::Table | Mode::Tsv | Mode::Methods => {
                write!(out, "{}", self.measure(&workloads()?, entries)?)?;
            }
        }
        Ok(())
    }

    /// Measures the workloads, and words the outcome as the mode asks.
    fn measure(&self, workloads: &[&Workload], entries: &[Entry]) -> Result<String, String> {
        let mut best = Figures::default();
        let mut methods = Table::new(["Workload", "Contestant", "Method", "Figure"], 3);
        for (number, workload) in (1..).zip(workloads) {
            show_progress(&format!("{number}/{} {}", workloads.len(), workload.name));
            let entries = self.entries_for(workload, entries);
            // A memory figure needs one round, and a small world shows as well that it is right.
            let checked = if workload.unit == Unit::Nanoseconds { workload.size } else { workload.size / 100 };
            let figures = threads::as_allowed(workload, || {
                cross_check(workload, &entries, checked)?;
                let trials = entries.iter().map(|entry| (entry.build)(workload.size));
                Ok::<_, String>(measure::figures(trials, workload.unit, Pace::of(workload), self.budget))
            })?;
            for (entry, figure) in entries.iter().zip(figures) {
                best.note(workload.name, entry.contestant, figure);
                let names = [workload.name, entry.contestant, entry.method].map(String::from);
                methods.push(names.into_iter().chain([table::quantity(figure, workload.unit)]));
            }
        }
        show_progress("");
        Ok(match self.mode {
            Mode::Tsv => best.to_string(),
            Mode::Methods => format!("{methods}\n{}\n", threads::statement(workloads)),
            _ => {
                let (table, threads) = (Table::of_figures(&best), threads::statement(workloads));
                format!("{table}\nLead: the best peer's figure ÷ dacapo's.\n{threads}\n")
            }
        })
    }

    /// The items that the command line names.
    fn select<'a, T>(&self, all: &'a [T], name: fn(&T) -> &'static str) -> Result<Vec<&'a T>, String> {
        let names: Vec<_> = all.iter().map(name).collect();
        if let Some(unknown) = self.prefixes.iter().find(|prefix| !names.iter().any(|name| name.starts_with(*prefix))) {
            return Err(format!("nothing is called `{unknown}`; there are {}", names.join(", ")));
        }
        let stands_for =
            |word: &str, name: &str| if names.contains(&word) { name == word } else { name.starts_with(word) };
        let named =
            |item: &&T| self.prefixes.is_empty() || self.prefixes.iter().any(|word| stands_for(word, name(item)));
        Ok(all.iter().filter(named).collect())
    }

    fn entries_for(&self, workload: &Workload, entries: &[Entry]) -> Vec<Entry> {
        let invited = |entry: &&Entry| {
            self.contestants.is_empty() || self.contestants.iter().any(|name| name == entry.contestant)
        };
        let entered = |entry: &&Entry| {
            entry.job == workload.job || (workload.peers_of == Some(entry.job) && is_peer(entry.contestant))
        };
        entries.iter().filter(invited).filter(entered).copied().collect()
    }
}

fn cross_check(workload: &Workload, entries: &[Entry], size: usize) -> Result<(), String> {
    measure::cross_check(entries, size, Pace::of(workload)).map_err(|error| format!("{}: {error}", workload.name))
}

fn show_progress(line: &str) {
    if stderr().is_terminal() {
        eprint!("\r\x1b[K{line}");
    }
}
