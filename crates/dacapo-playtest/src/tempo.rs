//! How each field of the state behaves over time, as learnt from the runs so far.

use crate::hash::IdMap;

/// A field is busy if it changes once in this many ticks, over the runs in which it changes at all.
const BUSY_PERIOD: u64 = 12;
/// How many changes it takes to tell.
const EVIDENCE: u64 = 40;

/// How a field behaves. It only ever moves down this list, so that marks settle.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tempo {
    /// It changes seldom, as a count of keys does.
    #[default]
    Calm,
    /// It changes in many ticks, as a position does.
    Busy,
    /// It is a whole number that changes in every tick, or a tick's number. It makes no state new but itself.
    Clock,
}

/// How a field changed in one run.
#[derive(Default)]
pub(crate) struct Changes {
    pub count: u32,
    /// In how many of those it was a whole number, and the number of the tick.
    pub whole: u32,
    pub stamps: u32,
}

#[derive(Default)]
struct Record {
    tempo: Tempo,
    changes: u64,
    /// How much those looked like a clock's.
    clock_votes: u64,
    /// The ticks of the runs that had any.
    ticks: u64,
}

#[derive(Default)]
pub(crate) struct Tempos(IdMap<Record>);

impl Tempos {
    pub fn of(&self, field: u64) -> Tempo {
        self.0.get(&field).map_or(Tempo::Calm, |record| record.tempo)
    }

    /// Takes in a run of so many ticks, and returns whether any field has a new tempo.
    pub fn learn(&mut self, changes: IdMap<Changes>, ticks: u32) -> bool {
        // A short run began just before a change, or met the game's end, so it is no fair sample.
        if ticks < 16 {
            return false;
        }
        let mut is_news = false;
        for (field, Changes { count, whole, stamps }) in changes {
            let record = self.0.entry(field).or_default();
            record.changes += u64::from(count);
            // For each stamp that is made, another may be removed.
            record.clock_votes += u64::from(if whole + 2 >= ticks { whole } else { 2 * stamps });
            record.ticks += u64::from(ticks);
            let tempo = match record {
                Record { changes: ..EVIDENCE, .. } => Tempo::Calm,
                _ if record.ticks >= 256 && record.clock_votes * 10 >= record.changes * 9 => Tempo::Clock,
                _ if record.changes * BUSY_PERIOD >= record.ticks => Tempo::Busy,
                _ => Tempo::Calm,
            };
            is_news |= tempo > record.tempo;
            record.tempo = record.tempo.max(tempo);
        }
        is_news
    }

    /// With room for the map to double.
    pub fn bytes(&self) -> usize {
        self.0.len() * 2 * (size_of::<(u64, Record)>() + 8)
    }
}
