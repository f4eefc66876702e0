//! How much a playtest may spend, and the lines that tell how far it has got.

use std::io::{self, Write};
use std::time::{Duration, Instant};

/// The time from one line of progress to the next. It grows to a minute.
const FIRST_PAUSE: Duration = Duration::from_secs(5);

pub(crate) struct Budget {
    pub ticks: Option<u64>,
    pub shrink_ticks: u64,
    pub time: Option<Duration>,
    pub bytes: usize,
}

impl Budget {
    /// A budget of time alone puts no limit on the ticks.
    pub fn search_ticks(&self) -> u64 {
        self.ticks.unwrap_or(if self.time.is_some() { u64::MAX } else { 100_000 })
    }

    /// For the search, and for shrinking, which is left a tenth of the time but at most a minute.
    pub fn deadlines(&self) -> [Deadline; 2] {
        let now = Instant::now();
        let search = self.time.map(|time| time - (time / 10).min(Duration::from_secs(60)));
        [search, self.time].map(|time| Deadline(time.and_then(|time| now.checked_add(time))))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Deadline(Option<Instant>);

impl Deadline {
    pub fn has_passed(self) -> bool {
        self.0.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// Writes a line now and then, once a playtest has taken a while.
pub(crate) struct Progress {
    label: String,
    start: Instant,
    due: Duration,
}

impl Progress {
    pub fn new(label: String) -> Self {
        Self { label, start: Instant::now(), due: FIRST_PAUSE }
    }

    pub fn show(&mut self, state: impl FnOnce() -> String) {
        let elapsed = self.start.elapsed();
        if elapsed >= self.due {
            self.due = elapsed + (elapsed / 4).clamp(FIRST_PAUSE, Duration::from_secs(60));
            tell(&format!("{}: {} s, {}", self.label, elapsed.as_secs(), state()));
        }
    }
}

/// Writes a line to standard error. A test would hold back one from `eprintln!` until it has ended.
pub(crate) fn tell(line: &str) {
    // There is nowhere to report that this failed.
    _ = writeln!(io::stderr(), "{line}");
}
