//! A room's recent records.

use std::collections::VecDeque;

use crate::protocol::{Bytes, Record, Table, decode, encode};

/// What keeping a record costs besides its bytes, its checksum included.
const OVERHEAD: usize = 96;

/// The encoded records of the ticks after `base`.
pub struct Log {
    pub base: u64,
    /// The seats at `base`.
    table: Table,
    records: VecDeque<Bytes>,
    pub bytes: usize,
}

impl Log {
    pub fn new(base: u64, table: Table) -> Self {
        Self { base, table, records: VecDeque::new(), bytes: 0 }
    }

    /// The room's tick: that of the newest record.
    pub fn tick(&self) -> u64 {
        self.base + self.records.len() as u64
    }

    pub fn push(&mut self, record: &Record) {
        let record = encode(record);
        self.bytes += record.len() + OVERHEAD;
        self.records.push_back(record);
    }

    pub fn drop_oldest(&mut self) {
        if let Some(record) = self.records.pop_front() {
            self.bytes -= record.len() + OVERHEAD;
            self.base += 1;
            self.table.apply(&decode(&record).expect("the log encoded it"));
        }
    }

    /// The records after a tick from `base` on.
    pub fn after(&self, tick: u64) -> impl DoubleEndedIterator<Item = &Bytes> {
        self.records.range((tick - self.base) as usize..)
    }

    /// The seats at a tick from `base` on.
    pub fn table_at(&self, tick: u64) -> Table {
        let mut table = self.table.clone();
        for record in self.records.range(..(tick - self.base) as usize) {
            table.apply(&decode(record).expect("the log encoded it"));
        }
        table
    }
}
