//! Taking edits back. An edit replaces its tick's record, so the state before it is kept here.

use std::collections::VecDeque;

use dacapo::__private::inspection::moment;
use dacapo::{History, Snapshot};

use super::{Context, Result};
use crate::http::Refusal;

const MOST_EDITS: usize = 100;

/// The edits that can be undone, oldest first.
#[derive(Default)]
pub(crate) struct Undo(VecDeque<Edit>);

struct Edit {
    before: Snapshot,
    /// The moment of the record that the edit made.
    after: u64,
}

impl Undo {
    /// Notes an edit that has just been recorded.
    pub(super) fn push(&mut self, before: Snapshot, history: &History) {
        let Ok(record) = history.snapshot(before.tick()) else { return };
        if self.0.len() == MOST_EDITS {
            self.0.pop_front();
        }
        // An edit in the past has dropped the later ticks, and their edits with them.
        self.0.retain(|edit| edit.before.tick() <= before.tick());
        self.0.push_back(Edit { before, after: moment(record) });
    }

    /// Forgets the edits whose ticks have been played over, or have left the history.
    pub fn prune(&mut self, history: &History) {
        let record = |edit: &Edit| history.snapshot(edit.before.tick()).ok().map(moment);
        while self.0.back().is_some_and(|edit| record(edit) != Some(edit.after)) {
            self.0.pop_back();
        }
        while self.0.front().is_some_and(|edit| record(edit).is_none()) {
            self.0.pop_front();
        }
    }

    /// The tick of the newest edit.
    pub(super) fn tick(&self) -> Option<u64> {
        self.0.back().map(|edit| edit.before.tick())
    }
}

impl Context<'_> {
    pub(super) fn undo(&mut self) -> Result {
        let none = || Refusal::not_found("the history holds no edit to undo");
        self.world.restore(&self.controls.undo.0.back().ok_or_else(none)?.before)?;
        self.controls.undo.0.pop_back();
        self.record_edit();
        self.controls.undo.prune(self.history);
        Ok(self.set_paused(true))
    }
}
