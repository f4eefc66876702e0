//! Gives every contestant of a row the same threads.

use std::{panic, thread};

use rayon::{ThreadPoolBuildError, ThreadPoolBuilder};

use crate::Workload;

/// Makes the calling thread a rayon pool of one, so that nothing that it runs can share work out through rayon.
/// bevy has a pool of its own, which its entries use only in the rows for all cores.
pub(crate) fn confine_to_one() -> Result<(), ThreadPoolBuildError> {
    // The thread stays in the pool for good, so the pool must never end.
    ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().map(std::mem::forget)
}

/// Runs `work` with the threads that a workload allows.
pub(crate) fn as_allowed<T: Send>(workload: &Workload, work: impl FnOnce() -> T + Send) -> T {
    if !workload.all_cores {
        return work();
    }
    // A new thread is in no pool, so it uses the global one, as a game's main thread does.
    thread::scope(|scope| scope.spawn(work).join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
}

/// Says which of the workloads use more than one thread.
pub(crate) fn statement(workloads: &[&Workload]) -> String {
    let shared = Vec::from_iter(workloads.iter().filter(|workload| workload.all_cores));
    let Some(first) = shared.first() else {
        return "Threads: one for each contestant.".into();
    };
    let (count, names) = (as_allowed(first, rayon::current_num_threads), shared.iter().map(|workload| workload.name));
    format!("Threads: up to {count} for each contestant in {}; one in any other row.", Vec::from_iter(names).join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::WORKLOADS;

    #[test]
    fn only_the_rows_for_all_cores_reach_the_global_pool() {
        ThreadPoolBuilder::new().num_threads(3).build_global().unwrap();
        confine_to_one().unwrap();
        let threads =
            |name| as_allowed(WORKLOADS.iter().find(|row| row.name == name).unwrap(), rayon::current_num_threads);
        assert_eq!((threads("checksum_all"), threads("par_100k")), (1, 3));
    }
}
