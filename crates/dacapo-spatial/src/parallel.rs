//! A search from every spot, on all cores.

use dacapo::__private::on_all_cores;

use crate::{Grid, Point, Spot};

/// How many spots a thread takes at a time.
const SHARE: usize = 512;

impl<P: Point, V: Sync, E: Copy + Ord + Send + Sync> Grid<P, V, E> {
    /// Calls `search` for every spot, on all the threads of the current rayon pool, and returns the results in the
    /// order of the entities. Neighbours are visited together, so their searches find the same cells in the cache.
    ///
    /// To write components as you go, search from inside a query's `par_for_each` instead.
    pub fn par_map<T: Send>(&self, search: impl Fn(&Spot<P, V, E>) -> T + Sync) -> Vec<(E, T)> {
        let mut shares = Vec::from_iter(self.spots().chunks(SHARE).map(|spots| (spots, Vec::new())));
        on_all_cores(&mut shares, &|(spots, results)| results.extend(spots.iter().map(|at| (at.entity, search(at)))));
        let mut results = Vec::with_capacity(self.len());
        shares.iter_mut().for_each(|(_, share)| results.append(share));
        results.sort_unstable_by_key(|result| result.0);
        results
    }
}
