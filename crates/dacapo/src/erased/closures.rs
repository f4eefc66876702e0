//! Erased closures: a queue that needs no allocation for each, and a borrowed one that other threads can call.
#![allow(unsafe_code)]

use std::alloc::Layout;
#[cfg(feature = "parallel")]
use std::sync::{Arc, Mutex, PoisonError};

use super::arena::{Arena, Label};

/// Names what queued closures are called with, and what they return.
pub(crate) trait Callee: 'static {
    type Argument<'a>;
    type Output;
}

/// How to run or drop one queued closure.
struct Call<C: Callee> {
    run: unsafe fn(*mut u8, &mut C::Argument<'_>) -> C::Output,
    drop: unsafe fn(*mut u8),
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
        unsafe { (self.drop)(value) }
    }
}

/// Closures, first in and first out. Those that are never run are dropped with the queue.
pub(crate) struct ClosureQueue<C: Callee>(Arena<Call<C>>);

impl<C: Callee> Default for ClosureQueue<C> {
    #[inline]
    fn default() -> Self {
        Self(Arena::default())
    }
}

impl<C: Callee> ClosureQueue<C> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn push<F: FnOnce(&mut C::Argument<'_>) -> C::Output + Send + 'static>(&mut self, call: F) {
        let label = Call {
            // SAFETY: this label is only ever given the `F` written below, once.
            run: |call, argument| unsafe { call.cast::<F>().read()(argument) },
            // SAFETY: as for `run`.
            drop: |call| unsafe { call.cast::<F>().drop_in_place() },
        };
        // SAFETY: the room has an `F`'s layout, and the label was made for `F`.
        unsafe { self.0.push(label, Layout::new::<F>(), |room| room.cast::<F>().write(call)) }
    }

    /// Runs the oldest closure, if there is one.
    #[inline]
    pub fn run_next(&mut self, argument: &mut C::Argument<'_>) -> Option<C::Output> {
        let (label, call) = self.0.pop()?;
        // SAFETY: `pop` gave up the closure with its own label, and `run` moves it out before calling it.
        Some(unsafe { (label.run)(call, argument) })
    }
}

/// A borrowed function that other threads can call until it is withdrawn. The handle may outlive the borrow.
#[cfg(feature = "parallel")]
pub(crate) struct Invitation(Mutex<Option<&'static (dyn Fn() + Sync)>>);

#[cfg(feature = "parallel")]
impl Invitation {
    /// Offers `function` for as long as `body` runs.
    pub fn open(function: &(dyn Fn() + Sync), body: impl FnOnce(&Arc<Self>)) {
        struct Withdraw(Arc<Invitation>);

        impl Drop for Withdraw {
            fn drop(&mut self) {
                *self.0.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
            }
        }

        // SAFETY: the reference is used only by `answer`, under the lock. `Withdraw` takes that lock and removes
        // it before this function returns or unwinds, so no use outlasts the borrow.
        let function = unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(function) };
        body(&Withdraw(Arc::new(Self(Mutex::new(Some(function))))).0);
    }

    /// Calls the function, and returns false if it is too late for that.
    pub fn answer(&self) -> bool {
        let offer = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        offer.map(|function| function()).is_some()
    }
}
