//! One connection in a room.

use std::collections::VecDeque;

use super::saves::Save;
use crate::outbox::Refusal;
use crate::{Reason, Token};

/// A member that needs more saves than this, with less than a minute between them, is sent away.
const STRIKES: u32 = 4;

pub struct Member {
    pub datagrams: bool,
    /// Whether its checksums count, and its saves are trusted.
    pub votes: bool,
    pub seat: Option<u16>,
    pub stage: Stage,
    /// When it came to that stage.
    pub since: f64,
    pub heard: f64,
    /// The tick of the last record that it was sent, once it has a start.
    pub sent: Option<u64>,
    /// The checksums that have not been judged, each with its tick before it and its time after.
    pub reports: VecDeque<(u64, u64, f64)>,
    /// The last tick that it has reported, and the last that has been judged.
    pub reported: u64,
    pub agreed: u64,
    /// It is not asked for a save until then, because its last one was no good.
    pub shunned_until: f64,
    /// How many saves it has needed lately, and when it needed the last.
    strikes: (u32, f64),
}

/// Joining, reconnecting and repairing all go through these, in this order.
pub enum Stage {
    /// It waits for a seat.
    Queued {
        token: Option<Token>,
        secret: u128,
        state: (u64, u64),
    },
    /// It waits for a save of tick `least` or later, other than the one that it `refused`. Best is tick `ask`.
    Waiting {
        least: u64,
        ask: u64,
        refused: Option<u32>,
    },
    /// It has been sent its start, and `sent` bytes of the save, of which it has `got` some.
    Loading {
        save: Save,
        sent: usize,
        got: usize,
    },
    Live,
}

impl Member {
    pub fn new(datagrams: bool, votes: bool, stage: Stage, now: f64) -> Self {
        Self {
            datagrams,
            votes,
            seat: None,
            stage,
            since: now,
            heard: now,
            sent: None,
            reports: VecDeque::new(),
            reported: 0,
            agreed: 0,
            shunned_until: now,
            strikes: (0, now),
        }
    }

    pub fn enter(&mut self, stage: Stage, now: f64) {
        (self.stage, self.since) = (stage, now);
        self.reports.clear();
    }

    pub fn is_live(&self) -> bool {
        matches!(self.stage, Stage::Live)
    }

    pub fn is_voter(&self) -> bool {
        self.votes && self.is_live()
    }

    /// Counts a desync or a refused save.
    pub fn strike(&mut self, now: f64, what: &str) -> Result<(), Refusal> {
        let (count, last) = self.strikes;
        self.strikes = (if now - last < 60.0 { count + 1 } else { 1 }, now);
        if self.strikes.0 > STRIKES { Err((Reason::Desync, what.to_owned())) } else { Ok(()) }
    }
}
