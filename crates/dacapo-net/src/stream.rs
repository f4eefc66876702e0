//! Carries input from one peer's ggrs to another's: in order, exactly once, in datagrams of a bounded size.
//!
//! ggrs's own input messages never cross the network. Each depends on an acknowledgement having arrived, holds all
//! that is unacknowledged however large, and can make the receiver panic if it is damaged. So an [`Outbox`] takes
//! the rows from ggrs and acknowledges them at once, and an [`Inbox`] hands ggrs just the rows that come next.

use std::collections::{BTreeMap, VecDeque};

use ggrs::{Frame, NULL_FRAME};

use crate::rows::{self, Row, WINDOW};

/// The rows that a peer has not acknowledged.
pub struct Outbox {
    /// From the frame after `acked` on.
    rows: VecDeque<Row>,
    acked: Frame,
    newest: Row,
    /// The last row that was acknowledged to ggrs, which its messages follow.
    base: Row,
    /// Whether ggrs has given rows since then.
    fresh: bool,
}

impl Outbox {
    /// For rows of this many players.
    pub fn new(players: usize) -> Self {
        let blank = rows::blank(players);
        Self { rows: VecDeque::new(), acked: NULL_FRAME, newest: blank.clone(), base: blank, fresh: false }
    }

    fn next_frame(&self) -> Frame {
        self.acked + 1 + self.unacknowledged()
    }

    pub fn unacknowledged(&self) -> Frame {
        self.rows.len() as Frame
    }

    /// Takes what is new in one of ggrs's input messages.
    pub fn push(&mut self, first: Frame, coded: &[u8]) {
        // ggrs leaves out the blank frames of the input delay, but the receiver must know that nothing is missing.
        while self.next_frame() < first {
            self.rows.push_back(self.newest.clone());
        }
        let rows = rows::decode(&self.base, coded).expect("ggrs codes whole rows, and at most 129");
        for row in rows.into_iter().skip((self.next_frame() - first) as usize) {
            self.rows.push_back(row.clone());
            (self.newest, self.fresh) = (row, true);
        }
    }

    /// The frame to acknowledge to ggrs before it sends again, if it has given new rows.
    pub fn receipt(&mut self) -> Option<Frame> {
        self.base.clone_from(&self.newest);
        std::mem::take(&mut self.fresh).then(|| self.next_frame() - 1)
    }

    /// Drops the rows that the peer has, unless it claims one that was never sent.
    pub fn acknowledge(&mut self, frame: Frame) {
        if (self.acked..self.next_frame()).contains(&frame) {
            self.rows.drain(..(frame - self.acked) as usize);
            self.acked = frame;
        }
    }

    /// The oldest rows, [split](rows::split) for datagrams.
    pub fn pieces(&mut self) -> Vec<(Frame, Vec<u8>)> {
        let rows = self.rows.make_contiguous();
        rows::split(self.acked + 1, &rows[..rows.len().min(WINDOW)])
    }
}

/// A peer's rows that ggrs has not been given yet.
pub struct Inbox {
    rows: BTreeMap<Frame, Row>,
    /// The frame up to which none is missing.
    pub received: Frame,
    /// The last frame that ggrs was given, and its row.
    given: (Frame, Row),
}

impl Inbox {
    /// For rows of this many players.
    pub fn new(players: usize) -> Self {
        Self { rows: BTreeMap::new(), received: NULL_FRAME, given: (NULL_FRAME, rows::blank(players)) }
    }

    /// Takes in one piece. Rows that are too far ahead are dropped, and come again later.
    pub fn insert(&mut self, first: Frame, coded: &[u8]) {
        let wanted = self.received + 1..=self.given.0 + WINDOW as Frame;
        if !(0..=*wanted.end()).contains(&first) {
            return;
        }
        let rows = rows::decode(&vec![0; self.given.1.len()], coded).unwrap_or_default();
        self.rows.extend((first..).zip(rows).filter(|(frame, _)| wanted.contains(frame)));
        while self.rows.contains_key(&(self.received + 1)) {
            self.received += 1;
        }
    }

    /// The next rows up to `last`, coded for ggrs, with the first one's frame.
    pub fn take(&mut self, last: Frame) -> Option<(Frame, Vec<u8>)> {
        let (first, last) = (self.given.0 + 1, last.min(self.received));
        let mut rows: Vec<_> = (first..=last).filter_map(|frame| self.rows.remove(&frame)).collect();
        let coded = (!rows.is_empty()).then(|| rows::encode(&self.given.1, &rows))?;
        self.given = (last, rows.pop()?);
        Some((first, coded))
    }
}
