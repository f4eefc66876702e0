//! Counting the memory that a value owns.

/// Tells [`History::bytes`](crate::History::bytes) about the heap data of a component, a resource or an event.
///
/// Implement it, and the derives pick it up. Without it, only the value's own bytes are counted.
///
/// ```
/// # use dacapo::{HeapSize, prelude::*};
/// #[derive(Component, Clone)]
/// struct Path(Vec<[f32; 2]>);
///
/// impl HeapSize for Path {
///     fn heap_size(&self) -> usize {
///         self.0.capacity() * size_of::<[f32; 2]>()
///     }
/// }
/// ```
pub trait HeapSize {
    /// The bytes that this value owns outside itself.
    fn heap_size(&self) -> usize;

    /// The part of [`heap_size`](Self::heap_size) that is not shared with `other`, a copy of the value from
    /// another tick. Only a type that shares data between its clones needs to override this.
    fn heap_size_beyond(&self, other: &Self) -> usize {
        let _ = other;
        self.heap_size()
    }
}
