//! What a contestant hands to the harness.

use std::hint::black_box;
use std::time::{Duration, Instant};

use crate::Job;

/// Sets up a trial of a given size.
pub type Build = fn(usize) -> Trial;

/// One contestant's way of doing one job.
#[derive(Clone, Copy)]
pub struct Entry {
    pub(crate) job: Job,
    pub(crate) contestant: &'static str,
    pub(crate) method: &'static str,
    pub(crate) build: Build,
}

/// The entries of one contestant.
pub struct Roster {
    contestant: &'static str,
    entries: Vec<Entry>,
}

impl Roster {
    /// A contestant that has entered for nothing yet.
    pub fn new(contestant: &'static str) -> Self {
        Self { contestant, entries: Vec::new() }
    }

    /// Enters for a job. Where a contestant enters with several methods, the fastest one counts.
    pub fn enter(&mut self, job: Job, method: &'static str, build: Build) {
        self.entries.push(Entry { job, contestant: self.contestant, method, build });
    }
}

impl IntoIterator for Roster {
    type Item = Entry;
    type IntoIter = std::vec::IntoIter<Entry>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.into_iter()
    }
}

/// A world that is set up, the round of work to time on it, and a digest of the result.
pub struct Trial(Box<dyn Rounds>);

impl Trial {
    /// A trial whose round is `run`.
    pub fn new<S: 'static>(
        state: S,
        run: impl FnMut(&mut S) + 'static,
        digest: impl FnMut(&mut S) -> u64 + 'static,
    ) -> Self {
        Self(Box::new(Steps { state, prepare: None::<fn(&mut S)>, run, digest }))
    }

    /// A trial whose round is `prepare` and then `run`, of which only `run` is measured.
    pub fn prepared<S: 'static>(
        state: S,
        prepare: impl FnMut(&mut S) + 'static,
        run: impl FnMut(&mut S) + 'static,
        digest: impl FnMut(&mut S) -> u64 + 'static,
    ) -> Self {
        Self(Box::new(Steps { state, prepare: Some(prepare), run, digest }))
    }

    /// A trial whose round makes a value. Dropping the last round's value is not measured.
    pub fn making<T: 'static>(
        mut make: impl FnMut() -> T + 'static,
        mut digest: impl FnMut(&mut T) -> u64 + 'static,
    ) -> Self {
        Self::prepared(
            None,
            |made| *made = None,
            move |made| *made = Some(make()),
            move |made| made.as_mut().map_or(0, &mut digest),
        )
    }

    /// A trial whose round does something and undoes it. Its digest looks at the state halfway
    /// too, since a round that did nothing would end the same.
    pub fn there_and_back<S: 'static>(
        state: S,
        there: impl Fn(&mut S) + Copy + 'static,
        back: impl Fn(&mut S) + Copy + 'static,
        digest: impl FnMut(&mut S) -> u64 + 'static,
    ) -> Self {
        Self::new(state, round_trip(there, back), digest_both_ends(there, back, digest))
    }

    /// [`there_and_back`](Self::there_and_back), with a `prepare` before each round that is not measured.
    pub fn prepared_there_and_back<S: 'static>(
        state: S,
        prepare: impl FnMut(&mut S) + 'static,
        there: impl Fn(&mut S) + Copy + 'static,
        back: impl Fn(&mut S) + Copy + 'static,
        digest: impl FnMut(&mut S) -> u64 + 'static,
    ) -> Self {
        Self::prepared(state, prepare, round_trip(there, back), digest_both_ends(there, back, digest))
    }

    /// Runs some rounds with no clock, for a profiler that looks only inside `profiled_round`.
    pub(crate) fn profile(&mut self, rounds: u32) {
        for _ in 0..rounds {
            self.prepare();
            profiled_round(&mut *self.0);
        }
        profile_ends();
    }

    /// Runs some rounds, and returns the time that their measured parts took.
    pub(crate) fn time(&mut self, rounds: u32) -> Duration {
        let rounds_of = &mut *self.0;
        if rounds_of.needs_preparing() {
            (0..rounds)
                .map(|_| {
                    rounds_of.prepare();
                    measured_rounds(rounds_of, 1)
                })
                .sum()
        } else {
            measured_rounds(rounds_of, rounds)
        }
    }

    pub(crate) fn prepare(&mut self) {
        self.0.prepare();
    }

    pub(crate) fn run(&mut self) {
        self.0.run();
    }

    /// The result so far. It takes the trial because a digest may rewind the world.
    pub(crate) fn into_digest(mut self) -> u64 {
        self.0.digest()
    }
}

fn round_trip<S>(there: impl Fn(&mut S), back: impl Fn(&mut S)) -> impl Fn(&mut S) {
    move |state| {
        there(state);
        back(black_box(state));
    }
}

fn digest_both_ends<S>(
    there: impl Fn(&mut S),
    back: impl Fn(&mut S),
    mut digest: impl FnMut(&mut S) -> u64,
) -> impl FnMut(&mut S) -> u64 {
    move |state| {
        there(state);
        let halfway = digest(state);
        back(state);
        halfway.rotate_left(1) ^ digest(state)
    }
}

// `instructions.sh` names the next two functions. Their `black_box`es keep them from becoming a jump, from being
// merged with others, and from being dropped.

#[inline(never)]
fn profiled_round(trial: &mut dyn Rounds) {
    trial.run();
    black_box("profiled_round");
}

#[inline(never)]
fn profile_ends() {
    black_box("profile_ends");
}

fn measured_rounds(trial: &mut dyn Rounds, rounds: u32) -> Duration {
    let start = Instant::now();
    for _ in 0..rounds {
        trial.run();
    }
    start.elapsed()
}

trait Rounds {
    fn needs_preparing(&self) -> bool;
    fn prepare(&mut self);
    fn run(&mut self);
    fn digest(&mut self) -> u64;
}

struct Steps<S, P, R, D> {
    state: S,
    prepare: Option<P>,
    run: R,
    digest: D,
}

impl<S, P, R, D> Rounds for Steps<S, P, R, D>
where
    P: FnMut(&mut S),
    R: FnMut(&mut S),
    D: FnMut(&mut S) -> u64,
{
    fn needs_preparing(&self) -> bool {
        self.prepare.is_some()
    }

    fn prepare(&mut self) {
        if let Some(prepare) = &mut self.prepare {
            prepare(&mut self.state);
        }
    }

    fn run(&mut self) {
        (self.run)(black_box(&mut self.state));
    }

    fn digest(&mut self) -> u64 {
        (self.digest)(&mut self.state)
    }
}
