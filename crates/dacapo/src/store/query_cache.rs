//! Which tables each query has to visit.

use super::{Store, Tables};
use crate::base::{QueryId, TableId};

/// The tables that one query can match. A cache, never state.
#[derive(Default)]
pub(super) struct QueryCache {
    /// The `Tables::version` that `live` is right for.
    version: u64,
    /// How many tables have been tested.
    considered: usize,
    matching: Vec<TableId>,
    /// Those of `matching` that have rows, in the order of visits.
    live: Vec<TableId>,
}

impl Store {
    /// Brings a query's cache up to date. `admits` must give the same answer for a table every time.
    #[inline(always)]
    pub(crate) fn update_query_cache(&mut self, id: QueryId, admits: fn(&Tables, TableId) -> bool) {
        if self.tables.query_caches.get(id.index()).is_none_or(|cache| cache.version != self.tables.version) {
            self.tables.rebuild_query_cache(id.index(), admits);
        }
    }
}

impl Tables {
    #[inline(never)]
    fn rebuild_query_cache(&mut self, id: usize, admits: fn(&Self, TableId) -> bool) {
        self.query_caches.resize_with(self.query_caches.len().max(id + 1), QueryCache::default);
        let mut cache = std::mem::take(&mut self.query_caches[id]);
        let new = (cache.considered..self.tables.len()).map(TableId::new);
        cache.matching.extend(new.filter(|&table| admits(self, table)));
        let wanted = |table| cache.matching.binary_search(&table).is_ok();
        self.update_live(&mut cache.live, cache.version, &wanted, &mut cache.matching.iter().copied());
        self.query_caches[id] = QueryCache { version: self.version, considered: self.tables.len(), ..cache };
    }

    /// The live tables that a query can match; or, if its cache is out of date, all live tables.
    #[inline(always)]
    pub(crate) fn cached_for(&self, id: QueryId) -> &[TableId] {
        match self.query_caches.get(id.index()) {
            Some(cache) if cache.version == self.version => &cache.live,
            _ => {
                std::hint::cold_path();
                self.live()
            }
        }
    }
}
