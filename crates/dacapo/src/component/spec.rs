//! What the derives write down about a type. Each builder asks for the bounds that its claim needs, so no
//! specification can make the storage unsound.

use std::any::Any;
use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;

use super::{Component, HeapSize, Memo, Relation};
use crate::entity::Entity;
use crate::event::{self, ChannelOps, Removed};
use crate::storage::{self, AnyIndex, Block, BlockMut, Kind, Resources, ValueIndex};

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Class {
    State,
    Transient,
    Derived,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OnDespawn {
    Unlink,
    Despawn,
}

#[derive(Clone, Copy)]
pub(crate) struct RelationOps {
    pub on_despawn: OnDespawn,
    pub acyclic: bool,
    pub target: fn(&dyn Any) -> Entity,
    pub set_target: fn(&mut dyn Any, Entity),
}

#[derive(Clone, Copy)]
pub(crate) struct Tracking {
    /// The kind of the kept copy.
    pub kept: Kind,
    pub sweep: fn(Block<'_>, u64, [BlockMut<'_>; 2], u64) -> u64,
    pub report_removal: fn(&mut Resources, Entity),
}

/// A [`Spec`] with its type erased.
#[derive(Clone, Copy)]
pub struct Traits {
    pub(crate) kind: Kind,
    pub(crate) class: Class,
    pub(crate) sparse: bool,
    /// No mutable borrow is given out.
    pub(crate) immutable: bool,
    /// The library inserts and removes it; users cannot.
    pub(crate) managed: bool,
    /// The library's own, and left out of listings.
    pub(crate) hidden: bool,
    pub(crate) tracking: Option<Tracking>,
    pub(crate) index: Option<fn() -> Box<dyn AnyIndex>>,
    pub(crate) relation: Option<RelationOps>,
    pub(crate) channel: Option<ChannelOps>,
}

impl Traits {
    pub(crate) const fn of(kind: Kind, class: Class) -> Self {
        Self {
            kind,
            class,
            sparse: !matches!(class, Class::State),
            immutable: false,
            managed: false,
            hidden: false,
            tracking: None,
            index: None,
            relation: None,
            channel: None,
        }
    }

    pub(crate) const fn is_state(&self) -> bool {
        matches!(self.class, Class::State)
    }

    /// Whether the world keeps books on where this type is.
    pub(crate) const fn is_observed(&self) -> bool {
        self.tracking.is_some() || self.index.is_some() || self.relation.is_some()
    }
}

/// How a component or resource is stored. Only the derives use this; it is not part of the stable API.
pub struct Spec<T: 'static> {
    pub(crate) traits: Traits,
    /// The type's `Default`, where the derive could see that it has one.
    pub(crate) default: Option<fn() -> T>,
    pub(crate) memo: Option<&'static Memo<T>>,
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
    const fn new(kind: Kind, class: Class) -> Self {
        Self { traits: Traits::of(kind, class), default: None, memo: None, of: PhantomData }
    }

    pub const fn state() -> Self
    where
        T: StateValue<T>,
    {
        Self::new(Kind::cloned::<T>(), Class::State)
    }

    pub const fn copy() -> Self
    where
        T: Copy,
    {
        Self::new(Kind::copied::<T>(), Class::State)
    }

    pub const fn no_clone() -> Self {
        Self::new(Kind::opaque::<T>(), Class::State)
    }

    pub const fn transient() -> Self {
        Self::new(Kind::opaque::<T>(), Class::Transient)
    }

    pub const fn derived() -> Self {
        Self::new(Kind::opaque::<T>(), Class::Derived)
    }

    /// Takes in what [`Probe`] found out.
    pub const fn detect(mut self, copy: Option<Self>, heap: Option<Self>) -> Self {
        if let Some(copy) = copy {
            self.traits.kind = copy.traits.kind;
        }
        if let Some(heap) = heap {
            self.traits.kind.measure = heap.traits.kind.measure;
        }
        self
    }

    pub const fn defaulting(mut self, default: Option<fn() -> T>) -> Self {
        self.default = default;
        self
    }

    pub const fn memo(mut self, memo: &'static Memo<T>) -> Self {
        self.memo = Some(memo);
        self
    }

    pub const fn sparse(mut self) -> Self {
        self.traits.sparse = true;
        self
    }

    pub const fn tracked(mut self) -> Self
    where
        T: Component + Clone + PartialEq + Debug,
    {
        self.traits.tracking = Some(Tracking {
            kept: Kind::optional::<T>(&self.traits.kind),
            sweep: storage::sweep_rows::<T>,
            report_removal: |resources, entity| event::send(resources, Removed::<T>::new(entity)),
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
        self.traits.kind.measure = Some(|value, older| {
            let value = value.downcast_ref::<T>().expect("the kind's own type");
            older
                .and_then(<dyn Any>::downcast_ref)
                .map_or_else(|| value.heap_size(), |older| value.heap_size_beyond(older))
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

    pub(crate) const fn hidden(mut self) -> Self {
        self.traits.hidden = true;
        self
    }

    pub(crate) const fn channel(mut self, ops: ChannelOps) -> Self {
        self.traits.channel = Some(ops);
        self
    }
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
