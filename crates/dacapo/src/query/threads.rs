//! Sharing a list of jobs between the calling thread and the current rayon pool.

/// Calls `work` with each item, on as many threads as the current pool has.
pub(crate) fn on_all_cores<T: Send>(items: &mut [T], work: &(dyn Fn(&mut T) + Sync)) {
    #[cfg(feature = "parallel")]
    if items.len() > 1 && rayon::current_num_threads() > 1 {
        return pool::share(items, work);
    }
    items.iter_mut().for_each(work);
}

#[cfg(feature = "parallel")]
mod pool {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    use std::sync::{Mutex, PoisonError};

    /// How often the caller checks on its helpers before it lets rayon put it to sleep: some tens of
    /// microseconds, about what being woken would cost.
    const SPINS: u32 = 2_000;

    /// The caller works too, so nothing waits for a thread to wake. It takes from the front and the helpers
    /// from the back, so that one pass after another finds its rows in the same core's cache.
    pub fn share<T: Send>(items: &mut [T], work: &(dyn Fn(&mut T) + Sync)) {
        let threads = rayon::current_num_threads().min(items.len());
        let (rest, helping) = (Mutex::new(items), AtomicUsize::new(threads - 1));
        // Portions shrink as the list does: few turns at the lock, and a short wait for the last one.
        let portion = |front: bool| {
            let mut rest = rest.lock().unwrap_or_else(PoisonError::into_inner);
            let (len, count) = (rest.len(), rest.len().div_ceil(4 * threads));
            if front { rest.split_off_mut(..count) } else { rest.split_off_mut(len - count..) }.filter(|_| len > 0)
        };
        let drain = |front| std::iter::from_fn(|| portion(front)).flatten().for_each(work);
        let help = || {
            drain(false);
            helping.fetch_sub(1, Relaxed);
        };
        in_scope(threads - 1, &help, &|| {
            drain(true);
            (0..SPINS).take_while(|_| helping.load(Relaxed) != 0).for_each(|_| std::hint::spin_loop());
        });
    }

    fn in_scope(helpers: usize, help: &(dyn Fn() + Sync), own: &dyn Fn()) {
        rayon::in_place_scope(|scope| {
            (0..helpers).for_each(|_| scope.spawn(|_| help()));
            own();
        });
    }
}
