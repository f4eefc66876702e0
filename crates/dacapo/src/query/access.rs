//! What a query borrows, and whether two borrows can meet.

use super::term::Term;
use crate::component::{Cosmetic, Info};
use crate::intern::Interner;
use crate::storage::Tables;

static QUERIES: Interner<QueryInfo> = Interner::new();

/// One way for an entity to match: it has these enabled, and none of those.
#[derive(Clone, Default)]
struct Case {
    with: Vec<&'static Info>,
    without: Vec<&'static Info>,
}

impl Case {
    fn excludes(&self, other: &Self) -> bool {
        self.with.iter().any(|info| other.without.contains(info))
            || self.without.iter().any(|info| other.with.contains(info))
    }
}

/// What terms say about themselves.
pub struct Access {
    /// Each borrowed type, and whether it is written.
    pub(crate) borrows: Vec<(&'static Info, bool)>,
    /// The types of its change filters.
    pub(crate) watches: Vec<&'static Info>,
    pub(crate) toggles: Vec<&'static Info>,
    /// Every match satisfies at least one.
    cases: Vec<Case>,
}

/// Past this many cases, an `Or` proves nothing about disjointness.
const MAX_CASES: usize = 64;

impl Access {
    pub(super) fn require(&mut self, info: &'static Info) {
        self.cases.iter_mut().for_each(|case| case.with.push(info));
    }

    pub(super) fn forbid(&mut self, info: &'static Info) {
        self.cases.iter_mut().for_each(|case| case.without.push(info));
    }

    /// Adds terms of which at least one matches.
    pub(super) fn any_of(&mut self, members: &[fn(&mut Self, bool)], blind: bool) {
        let (before, mut after) = (self.cases.clone(), Vec::new());
        for describe in members {
            describe(self, blind);
            after.append(&mut std::mem::replace(&mut self.cases, before.clone()));
        }
        if (1..=MAX_CASES).contains(&after.len()) {
            self.cases = after;
        }
    }

    /// Adds a term that need not match.
    pub(super) fn maybe(&mut self, describe: fn(&mut Self, bool), blind: bool) {
        let before = self.cases.clone();
        describe(self, blind);
        self.cases = before;
    }
}

/// The one description of each query type in the process.
pub struct QueryInfo {
    pub(crate) id: u32,
    pub(crate) access: Access,
    pub(crate) admits: fn(&Tables, u32) -> bool,
    /// A type that it borrows twice, at least once for writing.
    pub(crate) aliased: Option<&'static Info>,
    /// Whether it matches only cosmetic entities.
    pub(crate) cosmetic: bool,
    /// Whether it can run on a `World` outside any system.
    pub(crate) standalone: bool,
}

impl QueryInfo {
    #[inline(always)]
    pub(crate) fn of<Q: Term>() -> &'static Self {
        QUERIES.get::<Q>(|id| Self::new(id, Q::describe, |tables, table| Q::admits(tables, table, false)))
    }

    fn new(id: u32, describe: fn(&mut Access, bool), admits: fn(&Tables, u32) -> bool) -> Self {
        let mut access =
            Access { borrows: Vec::new(), watches: Vec::new(), toggles: Vec::new(), cases: vec![Case::default()] };
        describe(&mut access, false);
        let borrows = &access.borrows;
        let aliased = (0..borrows.len()).find_map(|at| clash(&borrows[..at], &borrows[at..=at])).map(|clash| clash.0);
        let cosmetic = access.cases.iter().all(|case| case.with.contains(&Info::of::<Cosmetic>()));
        let standalone = aliased.is_none() && access.watches.is_empty() && access.toggles.is_empty();
        Self { id, access, admits, aliased, cosmetic, standalone }
    }

    /// A type that one query writes and the other borrows, on an entity that could match both; and whether
    /// both write it.
    pub(crate) fn conflict(&self, other: &Self) -> Option<(&'static Info, bool)> {
        let disjoint =
            self.access.cases.iter().all(|ours| other.access.cases.iter().all(|theirs| ours.excludes(theirs)));
        clash(&self.access.borrows, &other.access.borrows).filter(|_| !disjoint)
    }

    pub(crate) fn writes(&self) -> impl Iterator<Item = &'static Info> {
        self.access.borrows.iter().filter(|borrow| borrow.1).map(|borrow| borrow.0)
    }
}

fn clash(ours: &[(&'static Info, bool)], theirs: &[(&'static Info, bool)]) -> Option<(&'static Info, bool)> {
    ours.iter().find_map(|&(info, writes)| {
        let other = theirs.iter().find(|other| other.0 == info && (writes || other.1))?;
        Some((info, writes && other.1))
    })
}
