//! The one description of each component and resource type in the process.

use std::any::type_name;
use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{fmt, iter, ptr};

use super::spec::Traits;
use super::{Class, Component, Marks, Resource};
use crate::base::{Interner, TypeIndex, short_name};
use crate::erased::VTable;

static COMPONENTS: Interner<Info> = Interner::new();
static RESOURCES: Interner<Info> = Interner::new();

/// All that is known about a component or resource type. There is one for each type, so they compare by address.
pub struct Info {
    pub(crate) id: TypeIndex,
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
        let intern = || COMPONENTS.get::<T>(|_| Self::new_component(const { &T::SPEC.traits }, type_name::<T>()));
        match const { T::SPEC.cache } {
            Some(cache) => cache.info(intern),
            None => intern(),
        }
    }

    /// The quickest way to an id for looking `T` up. For a type that was never stored, it may be out of range.
    #[inline(always)]
    pub(crate) fn id_of<T: Component>() -> TypeIndex {
        match const { T::SPEC.cache } {
            Some(cache) => cache.id(),
            None => Self::of::<T>().id,
        }
    }

    #[inline(always)]
    pub(crate) fn of_resource<T: Resource>() -> &'static Self {
        RESOURCES.get::<T>(|_| Self::new(const { &T::SPEC.traits }, type_name::<T>()))
    }

    /// The description of a type that a schema defines. Each call makes another type.
    #[cfg(feature = "serde")]
    pub(crate) fn of_schema(traits: &Traits, name: String) -> &'static Self {
        Box::leak(Box::new(Self { name: name.clone(), ..Self::new(traits, name.leak()) }))
    }

    /// A type that is also a resource may use that specification here. A tracked resource's companions are left out:
    /// they would become columns of its tables, which no spawn or insert fills.
    fn new_component(traits: &Traits, path: &'static str) -> Self {
        Self::new(&Traits { resource_tracking: None, ..*traits }, path)
    }

    fn new(traits: &Traits, path: &'static str) -> Self {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        assert!(traits.is_state() || !traits.needs_upkeep(), "{path} is not state, so it cannot be tracked or indexed");
        let companion = |vtable: VTable| -> &'static Self {
            let traits = Traits { sparse: traits.sparse, hidden: true, ..Traits::of(vtable, Class::State) };
            Box::leak(Box::new(Self::new(&traits, path)))
        };
        let of_resource = traits.resource_tracking.filter(|_| !traits.hidden).map(|_| -> [&'static Self; 2] {
            [
                Box::leak(Box::new(Self::new(&Traits { hidden: true, ..*traits }, path))),
                companion(VTable::plain::<u64>()),
            ]
        });
        Self {
            id: TypeIndex(NEXT_ID.fetch_add(1, Ordering::Relaxed)),
            loss_matters: traits.vtable.needs_drop() || traits.tracking.is_some(),
            companions: traits
                .tracking
                .map(|tracking| [(tracking.kept)(&traits.vtable), VTable::plain::<Marks>()].map(companion))
                .or(of_resource),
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
