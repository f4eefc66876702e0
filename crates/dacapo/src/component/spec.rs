//! What the derives write down about a type. Each builder asks for the bounds that its claim needs, so no
//! specification can make the storage unsound.

use std::any::Any;
use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;

use super::{AnyIndex, ChannelOps, Component, EdgeOps, HeapSize, Info, Relation, TypeCache, ValueIndex};
use crate::base::Entity;
use crate::column::{Block, BlockMut};
use crate::erased::{Ref, RefMut, VTable};

/// What a restore does to a value: puts the old one back, keeps it, or drops it.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Class {
    State,
    Transient,
    Derived,
}

/// What becomes of a relation's sources when their target is despawned.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OnDespawn {
    Unlink,
    Despawn,
}

/// A relation's policy, and how to reach the target in its value.
#[derive(Clone, Copy)]
pub(crate) struct RelationOps {
    pub on_despawn: OnDespawn,
    pub acyclic: bool,
    pub target: fn(&dyn Any) -> Entity,
    pub set_target: fn(&mut dyn Any, Entity),
}

/// The typed operations that change tracking needs.
#[derive(Clone, Copy)]
pub(crate) struct Tracking {
    /// Makes the vtable of the kept copy from the type's own.
    pub kept: fn(&VTable) -> VTable,
    pub sweep: fn(Block<'_>, u64, [BlockMut<'_>; 2], u64) -> u64,
    pub removals: Removals,
}

/// What a tracked resource and its kept copy need.
#[derive(Clone, Copy)]
pub(crate) struct ResourceTracking {
    /// The resource itself.
    pub resource: fn() -> &'static Info,
    pub same: fn(crate::erased::Ref<'_>, crate::erased::Ref<'_>) -> bool,
}

/// How to send a tracked type's `Removed` event.
#[derive(Clone, Copy)]
pub(crate) struct Removals {
    /// The resource that holds the events.
    pub channel: InfoSource,
    /// Adds an event to it, at a tick and an elapsed time.
    pub push: fn(RefMut<'_>, (u64, f64), Entity),
}

/// The way to a type's description. A Rust type's cannot be made while its `Spec` is.
#[derive(Clone, Copy)]
pub(crate) enum InfoSource {
    Rust(fn() -> &'static Info),
    #[cfg(feature = "serde")]
    Schema(&'static Info),
}

impl InfoSource {
    pub fn get(self) -> &'static Info {
        match self {
            Self::Rust(info) => info(),
            #[cfg(feature = "serde")]
            Self::Schema(info) => info,
        }
    }
}

/// A [`Spec`] with its type erased.
#[derive(Clone, Copy)]
pub struct Traits {
    pub(crate) vtable: VTable,
    pub(crate) class: Class,
    pub(crate) sparse: bool,
    /// No mutable borrow is given out.
    pub(crate) immutable: bool,
    /// The library inserts and removes it; users cannot.
    pub(crate) managed: bool,
    /// The library's own, and left out of listings.
    pub(crate) hidden: bool,
    /// A cache of the library's own, which may be dropped at any time.
    pub(crate) rebuildable: bool,
    /// It is `Inactive`.
    pub(crate) deactivates: bool,
    pub(crate) tracking: Option<Tracking>,
    pub(crate) resource_tracking: Option<ResourceTracking>,
    pub(crate) index: Option<fn() -> Box<dyn AnyIndex>>,
    pub(crate) relation: Option<RelationOps>,
    pub(crate) edges: Option<EdgeOps>,
    pub(crate) channel: Option<ChannelOps>,
}

impl Traits {
    pub(crate) const fn of(vtable: VTable, class: Class) -> Self {
        Self {
            vtable,
            class,
            sparse: !matches!(class, Class::State),
            immutable: false,
            managed: false,
            hidden: false,
            rebuildable: false,
            deactivates: false,
            tracking: None,
            resource_tracking: None,
            index: None,
            relation: None,
            edges: None,
            channel: None,
        }
    }

    pub(crate) const fn is_state(&self) -> bool {
        matches!(self.class, Class::State)
    }

    /// Whether the world must hear when a value comes or goes: the type is tracked, indexed or a relation.
    pub(crate) const fn needs_upkeep(&self) -> bool {
        self.tracking.is_some() || self.index.is_some() || self.has_targets()
    }

    /// Whether a value points at entities that the world keeps track of: it is a relation, or a list of edges.
    pub(crate) const fn has_targets(&self) -> bool {
        self.relation.is_some() || self.edges.is_some()
    }
}

/// How a component or resource is stored. Only the derives use this; it is not part of the stable API.
pub struct Spec<T: 'static> {
    pub(crate) traits: Traits,
    /// The type's name as declared, for compile errors, where `type_name` cannot be called.
    pub(crate) name: &'static str,
    /// The type's `Default`, where the derive could see that it has one.
    pub(crate) default: Option<fn() -> T>,
    pub(crate) cache: Option<&'static TypeCache<T>>,
    /// Invariant, so that one type's specification can never stand for another's.
    of: PhantomData<fn(T) -> T>,
}

/// `Clone`, under a name that can explain itself. `Same` is `Self`: without it `&Self` would do too, and the
/// compiler would suggest a borrow in place of these notes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is part of the world's state, so snapshots must be able to clone it",
    label = "not `Clone`",
    note = "derive `Clone` for it, or say what it is in `#[component(...)]` or `#[resource(...)]`:",
    note = "`transient`: not state, and kept through a rewind (a texture, a playing sound)",
    note = "`derived`: not state, dropped by a rewind and rebuilt from the state (a cache)",
    note = "`no_clone`: state, in a world that never takes a snapshot"
)]
pub trait StateValue<Same>: Clone {}

#[diagnostic::do_not_recommend]
impl<T: Clone> StateValue<T> for T {}

#[allow(missing_docs)]
impl<T: Send + Sync + 'static> Spec<T> {
    const fn new(vtable: VTable, class: Class) -> Self {
        Self { traits: Traits::of(vtable, class), name: "T", default: None, cache: None, of: PhantomData }
    }

    pub const fn state() -> Self
    where
        T: StateValue<T>,
    {
        Self::new(VTable::cloned::<T>(), Class::State)
    }

    pub const fn copy() -> Self
    where
        T: Copy,
    {
        Self::new(VTable::copied::<T>(), Class::State)
    }

    /// State that the library can make a blank value of.
    pub(crate) const fn defaulted() -> Self
    where
        T: Clone + Default,
    {
        Self::new(VTable::defaulted::<T>(), Class::State)
    }

    pub const fn no_clone() -> Self {
        Self::new(VTable::opaque::<T>(), Class::State)
    }

    pub const fn transient() -> Self {
        Self::new(VTable::opaque::<T>(), Class::Transient)
    }

    pub const fn derived() -> Self {
        Self::new(VTable::opaque::<T>(), Class::Derived)
    }

    /// Takes in what [`Probe`] found out.
    pub const fn detect(mut self, copy: Option<Self>, heap: Option<Self>) -> Self {
        if let Some(copy) = copy {
            self.traits.vtable = copy.traits.vtable;
        }
        if let Some(heap) = heap {
            self.traits.vtable.measure = heap.traits.vtable.measure;
        }
        self
    }

    pub const fn named(mut self, name: &'static str) -> Self {
        self.name = name;
        self
    }

    pub const fn defaulting(mut self, default: Option<fn() -> T>) -> Self {
        self.default = default;
        self
    }

    pub const fn cache(mut self, cache: &'static TypeCache<T>) -> Self {
        self.cache = Some(cache);
        self
    }

    pub const fn sparse(mut self) -> Self {
        self.traits.sparse = true;
        self
    }

    /// The part of `tracked` that needs no events.
    pub(crate) const fn compared(mut self, removals: Removals) -> Self
    where
        T: Component + Clone + PartialEq + Debug,
    {
        self.traits.tracking = Some(Tracking {
            kept: |inner| {
                let mut kept = VTable::optional::<T>(inner);
                kept.measure = inner.measure.map(|_| measure_kept::<T> as _);
                kept
            },
            sweep: super::compare::sweep_rows::<T>,
            removals,
        });
        self
    }

    pub const fn tracked_resource(mut self) -> Self
    where
        T: super::Resource + Clone + PartialEq + Debug,
    {
        self.traits.resource_tracking = Some(ResourceTracking {
            resource: Info::of_resource::<T>,
            same: |one, other| {
                let [one, other] =
                    [one, other].map(|value| value.downcast_ref::<T>().expect("the resource's own type"));
                super::compare::alike(one, other)
            },
        });
        self
    }

    pub const fn indexed(mut self) -> Self
    where
        T: Clone + Eq + Hash,
    {
        self.traits.index = Some(ValueIndex::<T>::boxed);
        self.immutable().sparse()
    }

    pub const fn relation(mut self, despawn: bool, acyclic: bool) -> Self
    where
        T: Relation,
    {
        self.traits.relation = Some(RelationOps {
            on_despawn: if despawn { OnDespawn::Despawn } else { OnDespawn::Unlink },
            acyclic,
            target: |value| value.downcast_ref::<T>().expect("the relation's own type").target(),
            set_target: |value, to| value.downcast_mut::<T>().expect("the relation's own type").set_target(to),
        });
        self.immutable().sparse()
    }

    pub(crate) const fn measured(mut self) -> Self
    where
        T: HeapSize,
    {
        self.traits.vtable.measure = Some(|value, older| {
            let value = value.downcast_ref::<T>().expect("the vtable's own type");
            older.and_then(Ref::downcast_ref).map_or_else(|| value.heap_size(), |older| value.heap_size_beyond(older))
        });
        self
    }

    pub(crate) const fn immutable(mut self) -> Self {
        self.traits.immutable = true;
        self
    }

    pub(crate) const fn managed(mut self) -> Self {
        self.traits.managed = true;
        self.immutable()
    }

    /// A hidden resource that only saves time.
    pub(crate) const fn rebuildable() -> Self {
        let mut spec = Self::transient().hidden();
        spec.traits.rebuildable = true;
        spec
    }

    pub(crate) const fn hidden(mut self) -> Self {
        self.traits.hidden = true;
        self
    }

    pub(crate) const fn channel(mut self, ops: ChannelOps) -> Self {
        self.traits.channel = Some(ops);
        self
    }
}

/// The heap data of a tracked value's kept copy, which is an `Option<T>`.
fn measure_kept<T: Component>(kept: Ref<'_>, older: Option<Ref<'_>>) -> usize {
    fn value<T: Component>(kept: Ref<'_>) -> Option<Ref<'_>> {
        kept.downcast_ref::<Option<T>>()?.as_ref().map(Ref::new)
    }
    let measure = T::SPEC.traits.vtable.measure;
    measure.zip(value::<T>(kept)).map_or(0, |(measure, kept)| measure(kept, older.and_then(value::<T>)))
}

/// Lets a derive ask whether a type is `Copy`, `Default` or [`HeapSize`]: an inherent constant wins where its
/// bound is known to hold, and [`NotDetected`]'s is used otherwise.
pub struct Probe<T>(PhantomData<T>);

#[allow(missing_docs)]
impl<T: Copy + Send + Sync + 'static> Probe<T> {
    pub const COPY: Option<Spec<T>> = Some(Spec::copy());
}

#[allow(missing_docs)]
impl<T: HeapSize + Send + Sync + 'static> Probe<T> {
    pub const HEAP: Option<Spec<T>> = Some(Spec::no_clone().measured());
}

#[allow(missing_docs)]
impl<T: Default> Probe<T> {
    pub const DEFAULT: Option<fn() -> T> = Some(T::default);
}

/// See [`Probe`].
#[allow(missing_docs)]
pub trait NotDetected<T: 'static> {
    const COPY: Option<Spec<T>> = None;
    const HEAP: Option<Spec<T>> = None;
    const DEFAULT: Option<fn() -> T> = None;
}

impl<T: 'static> NotDetected<T> for Probe<T> {}
