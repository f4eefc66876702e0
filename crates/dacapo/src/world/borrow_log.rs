//! A run-time check that running systems' borrows do not overlap, for builds with `--cfg dacapo_check_borrows`.
//!
//! It compares the rows that queries really match, so it does not trust the reasoning that let the systems run.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::component::Info;

/// What a parameter borrows.
pub(crate) enum Borrowed {
    /// A component type's values for these entity indices, in rising order.
    Rows(&'static Info, Vec<u32>),
    Resource(&'static Info),
    Everything,
}

impl Borrowed {
    /// What the two have in common, in words.
    fn overlap(&self, other: &Self) -> Option<String> {
        match (self, other) {
            (Self::Rows(info, ours), Self::Rows(other, theirs)) if info == other => {
                let index = ours.iter().find(|index| theirs.binary_search(index).is_ok())?;
                Some(format!("the {info} of entity {index}"))
            }
            (Self::Resource(info), Self::Resource(other)) if info == other => Some(format!("the resource {info}")),
            (Self::Everything, Self::Everything) => None,
            (Self::Everything, part) | (part, Self::Everything) => part.overlap(part),
            _ => None,
        }
    }
}

/// Who holds a borrow: a `ParamSet`, whose borrows end when it lends again, or else the call as a whole.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Holder(Option<usize>);

struct Borrow {
    what: Borrowed,
    writes: bool,
    holder: Holder,
}

#[derive(Default)]
struct Notes {
    borrows: Vec<Borrow>,
    /// For each `ParamSet`, the holder that it is part of.
    sets: Vec<Holder>,
}

/// The borrows taken since the world was last borrowed mutably. Those of a batch's systems stay until the whole batch
/// is over, so finding an overlap does not depend on the threads' timing.
#[derive(Default)]
pub(crate) struct BorrowLog(Mutex<Notes>);

impl BorrowLog {
    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes a borrow. Panics if it overlaps another, and either writes.
    pub fn note(&self, what: Borrowed, writes: bool, holder: Holder) {
        let mut notes = self.notes();
        let mut rivals = notes.borrows.iter().filter(|other| writes || other.writes);
        if let Some(shared) = rivals.find_map(|other| what.overlap(&other.what)) {
            panic!("two borrows overlap on {shared}, and one of them writes");
        }
        notes.borrows.push(Borrow { what, writes, holder });
    }

    /// A holder for a `ParamSet` that is part of `outer`.
    pub fn new_set(&self, outer: Holder) -> Holder {
        let mut notes = self.notes();
        notes.sets.push(outer);
        Holder(Some(notes.sets.len() - 1))
    }

    /// Ends the borrows of a `ParamSet`, and of the sets inside it.
    pub fn release(&self, set: Holder) {
        let Notes { borrows, sets } = &mut *self.notes();
        let around = |holder| std::iter::successors(Some(holder), |inner: &Holder| inner.0.map(|at| sets[at]));
        borrows.retain(|borrow| around(borrow.holder).all(|holder| holder != set));
    }
}
