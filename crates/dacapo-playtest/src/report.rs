//! What a playtest found.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::input::Turn;

/// Of a failure's inputs, the last so many lines are printed.
const MOST_LINES: usize = 12;

/// What a playtest found. Print it to read it.
///
/// [`Playtest::run`](crate::Playtest::run) returns it if nothing failed. Otherwise it is the error's message, and
/// [`dacapo::Error::downcast_ref`] gives it.
#[derive(Clone, PartialEq, Eq)]
pub struct Report {
    pub(crate) seed: u64,
    pub(crate) ticks: u64,
    pub(crate) places: usize,
    /// How many kept replays passed.
    pub(crate) kept: usize,
    pub(crate) unreached_goals: Vec<String>,
    pub(crate) unreached_systems: Vec<String>,
    pub(crate) failure: Option<Failure>,
}

/// A tick in which the game broke, and the way there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub(crate) tick: u64,
    pub(crate) name: String,
    pub(crate) message: String,
    /// How it came to be known.
    pub(crate) origin: String,
    pub(crate) inputs: Vec<String>,
    /// The replay and the command that opens it, or why there is none.
    pub(crate) replay: Result<(PathBuf, String), String>,
}

impl Report {
    /// How many ticks the search played. Kept replays and shrinking are not counted.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// How many places the search knew at its end.
    pub fn places(&self) -> usize {
        self.places
    }

    /// The goals that never held during the search.
    pub fn unreached_goals(&self) -> &[String] {
        &self.unreached_goals
    }

    /// The systems that never ran to their end during the search.
    pub fn unreached_systems(&self) -> &[String] {
        &self.unreached_systems
    }

    /// What failed, if anything did.
    pub fn failure(&self) -> Option<&Failure> {
        self.failure.as_ref()
    }
}

impl Failure {
    /// The number of the tick that failed, which is the replay's last.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The name of the check or system that failed, or of the type that holds a NaN.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What went wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The replay. There is none if it could not be written, or the failure did not repeat; the report says why.
    pub fn replay(&self) -> Option<&Path> {
        self.replay.as_ref().ok().map(|(path, _)| &**path)
    }

    /// The shell command that opens the replay in the inspector.
    pub fn command(&self) -> Option<&str> {
        self.replay.as_ref().ok().map(|(_, command)| &**command)
    }
}

/// A line for each stretch of ticks that have the same inputs. `start` is the tick before the first.
pub(crate) fn describe(turns: &[Turn], start: u64) -> Vec<String> {
    let text = |turn: &Turn| Vec::from_iter(turn.acts.iter().map(|(player, act)| act.describe(*player))).join(" | ");
    let texts: Vec<_> = (start + 1..).zip(turns.iter().map(text)).filter(|(_, text)| !text.is_empty()).collect();
    let stretches: Vec<_> = texts.chunk_by(|one, next| one.1 == next.1 && one.0 + 1 == next.0).collect();
    let hidden = stretches.len().saturating_sub(MOST_LINES);
    let lines = stretches[hidden..].iter().map(|stretch| match (&stretch[0], stretch.len() as u64) {
        ((tick, text), 1) => format!("tick {tick}: {text}"),
        ((tick, text), count) => format!("ticks {tick} to {}: {text}", tick + count - 1),
    });
    (hidden > 0).then(|| format!("({hidden} earlier inputs)")).into_iter().chain(lines).collect()
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seed, ticks, places, kept, .. } = self;
        match &self.failure {
            None => write!(f, "the playtest passed: {ticks} ticks and {places} places, with seed {seed}")?,
            Some(Failure { tick, message, origin, inputs, replay, .. }) => {
                write!(f, "the playtest failed at tick {tick}: {message}\n{origin}")?;
                inputs.iter().try_for_each(|line| write!(f, "\n    {line}"))?;
                match replay {
                    Ok((path, command)) => write!(f, "\nreplay: {}\nopen it with: {command}", path.display())?,
                    Err(why) => write!(f, "\nthere is no replay: {why}")?,
                }
            }
        }
        if *kept > 0 {
            write!(f, "\nkept replays that pass: {kept}")?;
        }
        let lists = [("goals", &self.unreached_goals), ("systems", &self.unreached_systems)];
        let mut lists = lists.into_iter().filter(|(_, names)| !names.is_empty() && *ticks > 0);
        lists.try_for_each(|(noun, names)| write!(f, "\n{noun} never reached: `{}`", names.join("`, `")))
    }
}

/// The same as `Display`, because this is what `unwrap` prints.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Report {}
