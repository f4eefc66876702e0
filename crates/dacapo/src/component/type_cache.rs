//! A type's own static, which spares the hot paths a look-up by `TypeId`.

use std::marker::PhantomData;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{Info, Shape};
use crate::base::TypeIndex;

/// What the interners have said about the component `T`. A generic type cannot have a static, and goes without.
pub struct TypeCache<T> {
    /// Out of range for every list, until the type has an `Info`.
    id: AtomicU32,
    info: OnceLock<&'static Info>,
    shape: OnceLock<&'static Shape>,
    /// Invariant, so that one type's cache can never stand for another's.
    of: PhantomData<fn(T) -> T>,
}

impl<T> TypeCache<T> {
    #[allow(missing_docs, clippy::new_without_default)]
    pub const fn new() -> Self {
        Self { id: AtomicU32::new(u32::MAX), info: OnceLock::new(), shape: OnceLock::new(), of: PhantomData }
    }

    /// A type is stored only after [`info`](Self::info) has returned, so whoever can see it stored sees its id.
    #[inline(always)]
    pub(super) fn id(&self) -> TypeIndex {
        TypeIndex(self.id.load(Relaxed))
    }

    #[inline(always)]
    pub(super) fn info(&self, intern: impl FnOnce() -> &'static Info) -> &'static Info {
        self.info.get_or_init(|| {
            let info = intern();
            self.id.store(info.id.0, Relaxed);
            info
        })
    }

    #[inline(always)]
    pub(crate) fn shape(&self, intern: impl FnOnce() -> &'static Shape) -> &'static Shape {
        self.shape.get_or_init(intern)
    }
}
