//! What a query borrows, and whether two borrows can meet.

use super::term::Term;
use crate::base::{Error, ErrorKind, Interner, QueryId, Result, TableId};
use crate::component::{Cosmetic, Info};
use crate::store::Tables;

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

/// What a query's terms borrow and watch, and what they require of every match.
pub struct QueryAccess {
    /// Each borrowed type, and whether it is written.
    pub(crate) borrows: Vec<(&'static Info, bool)>,
    /// Those of the borrowed types that it reads at the other end of a relation, and so from any entity.
    pub(crate) followed: Vec<&'static Info>,
    /// Each type that a term names, and whether that term borrows it.
    pub(crate) named: Vec<(&'static Info, bool)>,
    /// Whether a term follows a relation.
    pub(crate) joins: bool,
    /// The types of its change filters.
    pub(crate) watches: Vec<&'static Info>,
    pub(crate) toggles: Vec<&'static Info>,
    /// Every match satisfies at least one.
    cases: Vec<Case>,
}

/// Past this many cases, an `Or` proves nothing about disjointness.
const MAX_CASES: usize = 64;

impl QueryAccess {
    pub(super) fn require(&mut self, info: &'static Info) {
        self.cases.iter_mut().for_each(|case| case.with.push(info));
    }

    pub(super) fn forbid(&mut self, info: &'static Info) {
        self.named.push((info, false));
        self.cases.iter_mut().for_each(|case| case.without.push(info));
    }

    /// Adds terms of which at least one matches.
    pub(super) fn any_of(&mut self, members: &[fn(&mut Self, bool)], with_disabled: bool) {
        let (before, mut after) = (self.cases.clone(), Vec::new());
        for describe in members {
            describe(self, with_disabled);
            after.append(&mut std::mem::replace(&mut self.cases, before.clone()));
        }
        if (1..=MAX_CASES).contains(&after.len()) {
            self.cases = after;
        }
    }

    /// Adds a term that need not match.
    pub(super) fn optional(&mut self, describe: fn(&mut Self, bool), with_disabled: bool) {
        let before = self.cases.clone();
        describe(self, with_disabled);
        self.cases = before;
    }

    /// Adds a term that is about another entity than the one that matches.
    pub(super) fn follow(&mut self, describe: fn(&mut Self, bool), with_disabled: bool) {
        let first = self.borrows.len();
        self.joins = true;
        self.optional(describe, with_disabled);
        self.followed.extend(self.borrows[first..].iter().map(|borrow| borrow.0));
    }
}

/// The one description of each query type in the process.
pub struct QueryInfo {
    pub(crate) id: QueryId,
    pub(crate) access: QueryAccess,
    pub(crate) admits: fn(&Tables, TableId) -> bool,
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
        QUERIES.get::<Q>(|id| Self::new(QueryId(id), &Q::describe, |tables, table| Q::admits(tables, table, false)))
    }

    /// Stands, in the checks on a system, for what it has declared at run time: borrows from any entity.
    #[cfg(feature = "serde")]
    pub(crate) fn of_rights(borrows: &[(&'static Info, bool)], watches: &[&'static Info]) -> Self {
        let describe =
            |access: &mut QueryAccess, _| (access.borrows, access.watches) = (borrows.into(), watches.into());
        Self::new(QueryId::NONE, &describe, |_, _| true)
    }

    fn new(id: QueryId, describe: &dyn Fn(&mut QueryAccess, bool), admits: fn(&Tables, TableId) -> bool) -> Self {
        let mut access = QueryAccess {
            borrows: Vec::new(),
            followed: Vec::new(),
            named: Vec::new(),
            joins: false,
            watches: Vec::new(),
            toggles: Vec::new(),
            cases: vec![Case::default()],
        };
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
        let followed = self.follows_a_write_of(other).or_else(|| other.follows_a_write_of(self));
        followed.map(|info| (info, false)).or(clash(&self.access.borrows, &other.access.borrows).filter(|_| !disjoint))
    }

    /// A type that this query reads at the other end of a relation, and `other` writes. No filter keeps those apart.
    pub(crate) fn follows_a_write_of(&self, other: &Self) -> Option<&'static Info> {
        other.writes().find(|info| self.access.followed.contains(info))
    }

    /// Checks that it can run on a `World` outside any system.
    #[inline(always)]
    pub(super) fn check_standalone(&self) -> Result {
        if self.standalone { Ok(()) } else { Err(self.standalone_error()) }
    }

    /// The error for a query that borrows one type twice. Its message needs a subject in front.
    pub(crate) fn aliasing_error(&self, info: &Info) -> Error {
        if self.access.followed.contains(&info) {
            return Self::following_error(info);
        }
        Error::new(ErrorKind::Conflict, format!("borrows {info} twice in one query, and one of the borrows writes"))
            .help(format_args!("ask for `&mut {info}` once; it can be read through too"))
    }

    /// The error for reading a type at the other end of a relation while it is written. Its message needs a subject in front.
    pub(crate) fn following_error(info: &Info) -> Error {
        let message = format!("writes {info} and reads it through `Via` or `Up`, which can reach any entity");
        let help =
            "read first and write afterwards, with two queries in a `ParamSet`; or, down a hierarchy, use `walk`";
        Error::new(ErrorKind::Conflict, message).help(help)
    }

    #[cold]
    fn standalone_error(&self) -> Error {
        if let Some(info) = self.aliased {
            let error = self.aliasing_error(info);
            return Error::new(error.kind(), format!("the caller {error}"));
        }
        Error::new(ErrorKind::NotAllowed, "`Changed`, `Added` and `Toggle` work only in a system's query")
            .help("wrap the code in `world.run(|query: Query<..>| ..)`")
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
