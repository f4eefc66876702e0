//! Checks trials against each other, and takes their figures.

use std::hint::black_box;
use std::time::{Duration, Instant};

use crate::{Entry, Trial, Unit, Workload, memory};

/// A sample is this long at least, so that the clock's own cost vanishes, and no longer than it
/// must be, so that few samples are interrupted.
const SAMPLE: Duration = Duration::from_micros(200);
const MOST_ROUNDS_A_SAMPLE: u32 = 2_000;

/// How many rounds trials get.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    /// Rounds before results are compared, and before the first sample.
    pub(crate) first_rounds: u32,
    /// Whether a round that is not counted comes before each sample.
    warm_up: bool,
    fewest_samples: usize,
}

impl Pace {
    /// Its first rounds fill a history and wrap it.
    pub(crate) const USUAL: Self = Self { first_rounds: 11, warm_up: true, fewest_samples: 15 };

    pub(crate) fn of(workload: &Workload) -> Self {
        if workload.long_rounds { Self { first_rounds: 2, warm_up: false, fewest_samples: 7 } } else { Self::USUAL }
    }
}

/// Runs every entry for the same number of rounds, and refuses results that differ.
pub(crate) fn cross_check(entries: &[Entry], size: usize, pace: Pace) -> Result<(), String> {
    let mut results = entries.iter().map(|entry| {
        let mut trial = (entry.build)(size);
        trial.time(pace.first_rounds);
        (entry, trial.into_digest())
    });
    let Some((first, expected)) = results.next() else {
        return Ok(());
    };
    match results.find(|&(_, digest)| digest != expected) {
        None => Ok(()),
        Some((other, digest)) => Err(format!(
            "{} ({}) ended with {digest:016x}, but {} ({}) with {expected:016x}",
            other.contestant, other.method, first.contestant, first.method
        )),
    }
}

/// One figure for each trial.
pub(crate) fn figures(trials: impl Iterator<Item = Trial>, unit: Unit, pace: Pace, budget: Duration) -> Vec<f64> {
    let count = |mut trial: Trial| {
        trial.prepare();
        memory::count(|| trial.run())
    };
    match unit {
        Unit::Nanoseconds => median_times(trials.collect(), pace, budget),
        Unit::Bytes => trials.map(|trial| count(trial).held as f64).collect(),
        Unit::PeakBytes => trials.map(|trial| count(trial).peak as f64).collect(),
    }
}

/// Samples the trials in turn until the budget is spent, so that all of them meet the same noise.
fn median_times(trials: Vec<Trial>, pace: Pace, budget: Duration) -> Vec<f64> {
    let mut samplers: Vec<Sampler> = trials.into_iter().map(|trial| Sampler::new(trial, pace)).collect();
    let mut order = fastrand::Rng::with_seed(0);
    let mut turns: Vec<usize> = (0..samplers.len()).collect();
    let start = Instant::now();
    let mut taken = 0;
    while taken < pace.fewest_samples || start.elapsed() < budget {
        // Nobody always follows the same neighbour, whose threads may still be winding down.
        order.shuffle(&mut turns);
        for &turn in &turns {
            samplers[turn].sample(pace);
        }
        taken += 1;
    }
    samplers.into_iter().map(Sampler::median).collect()
}

struct Sampler {
    trial: Trial,
    rounds: u32,
    samples: Vec<f64>,
}

impl Sampler {
    fn new(mut trial: Trial, pace: Pace) -> Self {
        trial.time(pace.first_rounds);
        // Preparation counts here, or a quick round after a slow preparation would take all day.
        let round = (0..3)
            .map(|_| {
                let start = Instant::now();
                trial.time(1);
                start.elapsed()
            })
            .fold(Duration::MAX, Duration::min);
        let rounds = (SAMPLE.div_duration_f64(round) as u32).clamp(1, MOST_ROUNDS_A_SAMPLE);
        Self { trial, rounds, samples: Vec::new() }
    }

    fn sample(&mut self, pace: Pace) {
        // The others have had the caches since this trial's last turn.
        self.trial.time(pace.warm_up.into());
        let time = self.trial.time(self.rounds);
        self.samples.push(time.as_nanos() as f64 / f64::from(self.rounds));
    }

    fn median(mut self) -> f64 {
        self.samples.sort_by(f64::total_cmp);
        self.samples[self.samples.len() / 2]
    }
}

/// glibc returns large blocks to the system until it has seen a larger one freed. Freeing one now
/// keeps a workload's page faults from depending on which workloads ran before it.
pub(crate) fn settle_allocator() {
    drop(black_box(Vec::<u8>::with_capacity(31 << 20)));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Build, Job, Roster};

    fn check(builds: [Build; 2]) -> Result<(), String> {
        let mut roster = Roster::new("counter");
        roster.enter(Job::Iter, "first", builds[0]);
        roster.enter(Job::Iter, "second", builds[1]);
        cross_check(&Vec::from_iter(roster), 1, Pace::USUAL)
    }

    #[test]
    fn a_contestant_that_skips_the_work_is_named() {
        let honest: Build = |_| Trial::new(0, |n| *n += 1, |n| *n);
        assert_eq!(check([honest, honest]), Ok(()));
        let error = check([honest, |_| Trial::new(0, |_| {}, |n| *n)]).unwrap_err();
        assert!(error.starts_with("counter (second) ended with"), "{error}");
    }

    #[test]
    fn doing_nothing_does_not_pass_for_doing_and_undoing() {
        let honest: Build = |_| Trial::there_and_back(0, |n| *n += 1, |n| *n -= 1, |n| *n);
        let idle: Build = |_| Trial::there_and_back(0, |_| {}, |_| {}, |n| *n);
        assert!(check([honest, idle]).is_err());
    }
}
