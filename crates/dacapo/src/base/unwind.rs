//! Finishing a clean-up in which user code panics.

/// Calls `drain`, and calls it once more while unwinding if it panics.
///
/// `drain` must take each item off its list before it drops the item, so that the second call goes on with the rest.
/// A second panic aborts, as it does in the standard collections.
#[inline]
pub(crate) fn finish_despite_panic<T>(list: &mut T, drain: impl Fn(&mut T)) {
    struct Rest<'a, T, F: Fn(&mut T)>(&'a mut T, F);
    impl<T, F: Fn(&mut T)> Drop for Rest<'_, T, F> {
        fn drop(&mut self) {
            (self.1)(self.0);
        }
    }
    let rest = Rest(list, &drain);
    drain(rest.0);
    std::mem::forget(rest);
}
