//! A queue of closures that needs no allocation for each.
#![allow(unsafe_code)]

use std::alloc::Layout;

use super::arena::{Arena, Label};
use super::kind::drop_values;

/// Names what queued closures are called with, and what they return.
pub(crate) trait Callee: 'static {
    type Argument<'a>;
    type Output;
}

struct Call<C: Callee> {
    run: unsafe fn(*mut u8, &mut C::Argument<'_>) -> C::Output,
    drop: unsafe fn(*mut u8, usize),
}

impl<C: Callee> Clone for Call<C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C: Callee> Copy for Call<C> {}

impl<C: Callee> Label for Call<C> {
    unsafe fn drop_value(&self, value: *mut u8) {
        // SAFETY: `push` made `drop` for this value's type.
        unsafe { (self.drop)(value, 1) }
    }
}

/// Closures, first in and first out. Those that are never run are dropped with the queue.
pub(crate) struct Calls<C: Callee>(Arena<Call<C>>);

impl<C: Callee> Default for Calls<C> {
    #[inline]
    fn default() -> Self {
        Self(Arena::default())
    }
}

impl<C: Callee> Calls<C> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn push<F: FnOnce(&mut C::Argument<'_>) -> C::Output + Send + 'static>(&mut self, call: F) {
        let label = Call {
            // SAFETY: this label is only ever given the `F` written below, once.
            run: |call, argument| unsafe { call.cast::<F>().read()(argument) },
            drop: drop_values::<F>,
        };
        // SAFETY: `room` fits an `F`, which is written before it is committed.
        unsafe {
            self.0.room(Layout::new::<F>()).cast::<F>().write(call);
            self.0.commit(label, size_of::<F>());
        }
    }

    /// Runs the oldest closure, if there is one.
    #[inline]
    pub fn run_next(&mut self, argument: &mut C::Argument<'_>) -> Option<C::Output> {
        let (label, call) = self.0.pop()?;
        // SAFETY: `pop` gave up the closure with its own label, and `run` moves it out before calling it.
        Some(unsafe { (label.run)(call, argument) })
    }
}
