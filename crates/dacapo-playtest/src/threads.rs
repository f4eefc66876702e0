//! The threads that play. Their panics are expected, and shrinking causes thousands, so they print nothing.

use std::cell::Cell;
use std::panic;
use std::sync::Once;

use dacapo::{Error, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};

thread_local! {
    static QUIET: Cell<bool> = const { Cell::new(false) };
}

/// A pool with as many threads as the caller's.
pub(crate) fn quiet_pool() -> Result<ThreadPool> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let before = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !QUIET.get() {
                before(panic);
            }
        }));
    });
    // A game that runs on the main thread counts on its stack, which is four times a new thread's.
    let builder = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).stack_size(8 << 20);
    builder.start_handler(|_| QUIET.set(true)).build().map_err(Error::other)
}
