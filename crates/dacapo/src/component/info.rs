//! The one description of each component and resource type in the process.

use std::any::type_name;
use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{fmt, iter, ptr};

use super::spec::Traits;
use super::{Class, Component, Resource};
use crate::intern::{Interner, short_name};
use crate::storage::{Kind, Marks};

static COMPONENTS: Interner<Info> = Interner::new();
static RESOURCES: Interner<Info> = Interner::new();

/// Two are equal only if they are the same one. No two share an id.
pub struct Info {
    /// An index for caches. It depends on which type the process saw first, so it orders nothing visible.
    pub(crate) id: u32,
    /// Whether a value that leaves an entity must be dropped or reported.
    pub(crate) loss_matters: bool,
    /// For a tracked type: its kept copy, and its marks.
    pub(crate) companions: Option<[&'static Info; 2]>,
    pub(crate) traits: Traits,
    /// The type's name without module paths, for messages.
    pub(crate) name: String,
    pub(crate) path: &'static str,
}

impl Info {
    #[inline(always)]
    pub(crate) fn of<T: Component>() -> &'static Self {
        let intern = || COMPONENTS.get::<T>(|_| Self::new(const { &T::SPEC.traits }, type_name::<T>()));
        match const { T::SPEC.memo } {
            Some(memo) => memo.info(intern),
            None => intern(),
        }
    }

    /// The quickest way to an id for looking `T` up. For a type that was never stored, it may be out of range.
    #[inline(always)]
    pub(crate) fn id_of<T: Component>() -> u32 {
        match const { T::SPEC.memo } {
            Some(memo) => memo.id(),
            None => Self::of::<T>().id,
        }
    }

    #[inline(always)]
    pub(crate) fn of_resource<T: Resource>() -> &'static Self {
        RESOURCES.get::<T>(|_| Self::new(const { &T::SPEC.traits }, type_name::<T>()))
    }

    fn new(traits: &Traits, path: &'static str) -> Self {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        assert!(traits.is_state() || !traits.is_observed(), "{path} is not state, so it cannot be tracked or indexed");
        let companion = |kind: Kind| -> &'static Self {
            let traits = Traits { sparse: traits.sparse, hidden: true, ..Traits::of(kind, Class::State) };
            Box::leak(Box::new(Self::new(&traits, path)))
        };
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            loss_matters: traits.kind.needs_drop() || traits.tracking.is_some() || traits.index.is_some(),
            companions: traits.tracking.map(|tracking| [tracking.kept, Kind::plain::<Marks>()].map(companion)),
            traits: *traits,
            name: short_name(path),
            path,
        }
    }

    /// This type, then its companions if it has any.
    pub(crate) fn with_companions(&'static self) -> impl Iterator<Item = &'static Self> {
        iter::once(self).chain(self.companions.into_iter().flatten())
    }
}

impl Deref for Info {
    type Target = Traits;

    #[inline(always)]
    fn deref(&self) -> &Traits {
        &self.traits
    }
}

impl PartialEq for Info {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
