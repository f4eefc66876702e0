//! Flags that columns raise when they are first written, so that nobody need visit the clean ones.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

const PAGE: usize = 64;

/// Numbered flags. Finding the raised ones takes time only for the pages of 64 that have one.
///
/// Flags are raised on any thread, and read only once those threads have been joined, so no ordering is needed.
#[derive(Default)]
pub(crate) struct DirtyFlags {
    pages: Vec<Arc<Page>>,
    raised: Arc<Raised>,
}

/// The numbers of the pages that have a raised flag.
#[derive(Default)]
struct Raised {
    any: AtomicBool,
    pages: Mutex<Vec<usize>>,
}

struct Page {
    flags: [AtomicBool; PAGE],
    listed: AtomicBool,
    number: usize,
    raised: Arc<Raised>,
}

/// A handle on one flag.
#[derive(Clone)]
pub(crate) struct DirtyFlag(Arc<Page>, u8);

impl DirtyFlag {
    #[inline]
    pub fn raise(&self) {
        self.0.flags[usize::from(self.1) % PAGE].store(true, Relaxed);
        if !self.0.listed.load(Relaxed) {
            self.0.list();
        }
    }
}

impl Page {
    /// Two threads may both list a page, which does no harm.
    #[cold]
    fn list(&self) {
        self.listed.store(true, Relaxed);
        self.raised.any.store(true, Relaxed);
        self.raised.pages.lock().unwrap_or_else(PoisonError::into_inner).push(self.number);
    }
}

impl DirtyFlags {
    pub fn flag(&mut self, number: usize) -> DirtyFlag {
        while self.pages.len() <= number / PAGE {
            let flags = [const { AtomicBool::new(false) }; PAGE];
            let page = Page { flags, listed: false.into(), number: self.pages.len(), raised: self.raised.clone() };
            self.pages.push(Arc::new(page));
        }
        DirtyFlag(self.pages[number / PAGE].clone(), (number % PAGE) as u8)
    }

    /// Lowers the raised flags, and passes their numbers to `visit`, which must raise none.
    #[inline]
    pub fn drain(&mut self, mut visit: impl FnMut(usize)) {
        if !self.raised.any.load(Relaxed) {
            return;
        }
        self.raised.any.store(false, Relaxed);
        for number in self.raised.pages.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
            let page = &self.pages[number];
            page.listed.store(false, Relaxed);
            for (at, flag) in page.flags.iter().enumerate().filter(|(_, flag)| flag.load(Relaxed)) {
                flag.store(false, Relaxed);
                visit(number * PAGE + at);
            }
        }
    }
}
