//! The settings of one attempt at reading a value, and what that attempt learns of the type.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

/// A kind of JSON that is ambiguous in a part that serde buffers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Doubt {
    /// `[]` or `{}` may be a unit struct.
    Unit,
    /// `"NaN"` may be a float.
    Float,
    /// The key `"7"` may be a number.
    Key,
}

/// Where a part stands: under which key, and at which place in a list. Parts that share it are guessed at together.
#[derive(Clone, Copy, Default)]
pub(super) struct Site<'a> {
    pub key: &'a str,
    pub index: Option<usize>,
}

/// Each guess doubles the attempts, so any further doubts share the last.
const GUESSES: usize = 6;

/// What one attempt found out about the type.
#[derive(Clone, Copy, Default)]
pub(crate) struct Findings {
    /// Serde buffered a part.
    pub buffered: bool,
    /// A part is read as one type and turned into another, as by `try_from`, which may refuse some values.
    pub converted: bool,
    /// Several layers gave an object for a buffered part.
    pub(super) overlapped: bool,
    /// How many parts were guessed to be unit structs.
    pub(super) units: usize,
}

/// What all the parts of one value share while it is read.
#[derive(Default)]
pub(super) struct ReadContext {
    /// An unknown field is an error in this layer and those above it.
    pub checked_from: usize,
    /// The fields that each struct writes. They are not unknown, even if it never reads them.
    pub written: BTreeSet<(&'static str, String)>,
    /// Whether all text that looks like a float is one.
    pub guesses_floats: bool,
    /// A bit for each of `doubts` that is to be read the other way.
    pub guesses: u32,
    doubts: RefCell<Vec<(Doubt, String, Option<usize>)>>,
    pub findings: Cell<Findings>,
    /// Whether to look for conversions, and the name of the type that the next visitor should make.
    pub audits: bool,
    wanted: Cell<&'static str>,
}

impl ReadContext {
    pub fn is_unknown(&self, layer: usize, of: &'static str, key: &str) -> bool {
        layer >= self.checked_from && !self.written.contains(&(of, key.into()))
    }

    pub fn note(&self, note: impl FnOnce(&mut Findings)) {
        let mut findings = self.findings.get();
        note(&mut findings);
        self.findings.set(findings);
    }

    /// Notes a doubt, and returns whether this attempt reads it the other way.
    pub fn guesses(&self, doubt: Doubt, mut site: Site<'_>) -> bool {
        // A number is no field's name, and a map's values are all of one type.
        if site.key.parse::<i128>().is_ok() {
            site.key = "";
        }
        let mut doubts = self.doubts.borrow_mut();
        let known = doubts.iter().position(|it| (it.0, &*it.1, it.2) == (doubt, site.key, site.index));
        let bit = known.unwrap_or(doubts.len()).min(GUESSES - 1);
        if bit == doubts.len() {
            doubts.push((doubt, site.key.into(), site.index));
        }
        self.guesses >> bit & 1 != 0
    }

    /// How many settings of `guesses` there are, for the doubts that were met so far.
    pub fn choices(&self) -> u32 {
        1 << self.doubts.borrow().len()
    }

    /// Notes the type that is about to be read, for an audit.
    pub fn want(&self, mut name: &'static str) {
        if self.audits {
            while let Some(boxed) = name.strip_prefix("alloc::boxed::Box<").and_then(|it| it.strip_suffix('>')) {
                name = boxed;
            }
            self.wanted.set(name);
        }
    }

    /// Notes the type that a visitor makes. If it is not the one that was wanted, the value is converted afterwards. The
    /// library's own conversions accept every value, so they do not count.
    pub fn make(&self, name: &str) {
        let wanted = self.wanted.take();
        if !wanted.is_empty() && wanted != name && !wanted.starts_with("dacapo::") {
            self.note(|findings| findings.converted = true);
        }
    }
}
