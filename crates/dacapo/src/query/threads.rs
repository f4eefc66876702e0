//! Sharing a list of jobs between the calling thread and the current rayon pool.

/// Calls `work` with each item, on as many threads as the current pool has.
pub fn on_all_cores<T: Send>(items: &mut [T], work: &(dyn Fn(&mut T) + Sync)) {
    #[cfg(feature = "parallel")]
    if items.len() > 1 && rayon::current_num_threads() > 1 {
        return pool::share(items, work);
    }
    items.iter_mut().for_each(work);
}

#[cfg(feature = "parallel")]
mod pool {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    use std::sync::{Arc, Mutex, PoisonError};

    use crate::erased::Invitation;

    /// How often the caller checks on its helpers before it lets rayon put it to sleep: some tens of
    /// microseconds, about what being woken would cost.
    const SPINS: u32 = 2_000;

    /// A thread with this many invitations still queued sends no more, so a pool that stays busy costs no memory.
    const MOST_UNANSWERED: usize = 512;

    /// The caller works too, and waits only for helpers that have begun. It takes from the front and the helpers
    /// from the back, so that one pass after another finds its rows in the same core's cache.
    pub fn share<T: Send>(items: &mut [T], work: &(dyn Fn(&mut T) + Sync)) {
        let threads = rayon::current_num_threads().min(items.len());
        let rest = Mutex::new(items);
        // Portions shrink as the list does: few turns at the lock, and a short wait for the last one.
        let portion = |front: bool| {
            let mut rest = rest.lock().unwrap_or_else(PoisonError::into_inner);
            let (len, count) = (rest.len(), rest.len().div_ceil(4 * threads));
            if front { rest.split_off_mut(..count) } else { rest.split_off_mut(len - count..) }.filter(|_| len > 0)
        };
        with_helpers(threads - 1, &|front| std::iter::from_fn(|| portion(front)).flatten().for_each(work));
    }

    /// Calls `drain(true)`, and `drain(false)` on each of up to `helpers` threads that become free meanwhile.
    ///
    /// A rayon scope waits for all of its jobs, even those still queued behind other work. So what is queued is
    /// only an invitation, outside the scope, and the thread that answers it in time adds its own job to the scope.
    fn with_helpers(helpers: usize, drain: &(dyn Fn(bool) + Sync)) {
        thread_local! {
            /// Each queued invitation holds a clone.
            static UNANSWERED: Arc<()> = Arc::new(());
        }
        let unanswered = UNANSWERED.try_with(Arc::clone).unwrap_or_default();
        let helpers = helpers.min(MOST_UNANSWERED.saturating_sub(Arc::strong_count(&unanswered)));
        let helping = AtomicUsize::new(0);
        rayon::in_place_scope(|scope| {
            let join = || {
                helping.fetch_add(1, Relaxed);
                scope.spawn(|_| {
                    drain(false);
                    helping.fetch_sub(1, Relaxed);
                });
            };
            Invitation::open(&join, |invitation| {
                for _ in 0..helpers {
                    let (invitation, unanswered) = (invitation.clone(), unanswered.clone());
                    rayon::spawn(move || {
                        drop(unanswered);
                        if invitation.answer() {
                            // Run the new job now, before this thread goes back to any work that it interrupted.
                            rayon::yield_local();
                        }
                    });
                }
                drain(true);
            });
            (0..SPINS).take_while(|_| helping.load(Relaxed) != 0).for_each(|_| std::hint::spin_loop());
        });
    }
}
