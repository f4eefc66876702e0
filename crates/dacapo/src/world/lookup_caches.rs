//! The memory in which queries remember each table's column pointers. A cache, never state.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::base::QueryId;

/// The words of each query type's `TableCache`, and the epoch that tells fresh entries from stale ones.
///
/// Only the query types that look entities up get any. Such a query has only `&World`, so it asks for room, and does
/// without until the world is next borrowed mutably.
#[derive(Default)]
pub(crate) struct LookupCaches {
    /// Rises whenever queries start to run on a world that may have changed.
    epoch: AtomicU64,
    by_query: Vec<Box<[AtomicU64]>>,
    /// A query type that lacks room, and how many words it wants.
    wanted: OnceLock<(QueryId, usize)>,
}

impl LookupCaches {
    #[inline(always)]
    pub fn epoch(&self) -> u64 {
        self.epoch.load(Relaxed)
    }

    /// Makes every entry stale.
    #[inline(always)]
    pub fn outdate(&mut self) {
        *self.epoch.get_mut() += 1;
    }

    /// Makes every entry stale for the queries that are made from now on.
    #[inline(always)]
    pub fn outdate_shared(&self) {
        self.epoch.fetch_add(1, Relaxed);
    }

    #[inline(always)]
    pub fn words(&self, query: QueryId) -> &[AtomicU64] {
        self.by_query.get(query.index()).map_or(&[], |words| words)
    }

    /// Whether [`ask_for_room`](Self::ask_for_room) would be heard.
    #[inline(always)]
    pub fn takes_requests(&self) -> bool {
        self.wanted.get().is_none()
    }

    /// One request is kept at a time. A query whose request is dropped asks again.
    #[cold]
    pub fn ask_for_room(&self, query: QueryId, words: usize) {
        _ = self.wanted.set((query, words));
    }

    #[inline(always)]
    pub fn grant_room(&mut self) {
        if self.wanted.get_mut().is_some() {
            self.allocate();
        }
    }

    #[cold]
    fn allocate(&mut self) {
        let Some((query, words)) = self.wanted.take() else { return };
        self.by_query.resize_with(self.by_query.len().max(query.index() + 1), Box::default);
        self.by_query[query.index()] = (0..words).map(|_| AtomicU64::new(0)).collect();
    }
}
