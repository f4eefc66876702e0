//! What a type says about itself in order to live in a world.

mod builtin;
mod channel_ops;
mod checks;
mod compare;
mod edge_ops;
mod edges;
mod heap;
mod info;
mod random;
mod shape;
mod spec;
mod type_cache;
mod value_index;

pub use builtin::{Cosmetic, Inactive, Name};
#[cfg(feature = "serde")]
pub(crate) use channel_ops::DynamicChannelOps;
pub(crate) use channel_ops::{Aging, ChannelOps};
pub(crate) use compare::Marks;
pub(crate) use edge_ops::{AnyEdges, EdgeOps};
pub use edges::{Edge, Edges};
pub use heap::HeapSize;
pub(crate) use info::Info;
pub(crate) use shape::Shape;
pub(crate) use spec::{Class, InfoSource, OnDespawn, Removals};
pub use spec::{NotDetected, Probe, Spec, StateValue};
#[cfg(feature = "serde")]
pub(crate) use spec::{Tracking, Traits};
pub use type_cache::TypeCache;
pub(crate) use value_index::{AnyIndex, ValueIndex};

use crate::base::Entity;

/// Data that an entity can have. Derive it.
///
/// ```
/// # use dacapo::prelude::*;
/// #[derive(Component, Clone, Copy)]
/// struct Health(u32);
///
/// // Another crate's type, wrapped in one line.
/// #[derive(Component, Clone)] #[component(deref)] struct Route(std::collections::VecDeque<u32>);
/// ```
///
/// A component is *state* unless it says otherwise: it is rewound, saved and checksummed, so it must be
/// `Clone`. These words go in `#[component(...)]`:
///
/// | Word | Meaning |
/// |---|---|
/// | `sparse` | Stored by entity index, so adding and removing it moves nothing. Slower to iterate |
/// | `transient` | Not state. Survives a restore on an entity that does. Always sparse |
/// | `derived` | Not state. Dropped by every restore and load, to be rebuilt. Always sparse |
/// | `no_clone` | State that cannot be cloned: a snapshot of a world that holds one is an error |
/// | `tracked` | Allows [`Changed`](crate::Changed), [`Added`](crate::Added) and [`Removed`](crate::Removed). Needs `PartialEq` and `Debug` |
/// | `indexed` | Allows [`World::find`](crate::World::find). Needs `Eq` and `Hash`. Sparse, and changed only by inserting it again |
/// | `deref` | Implements `Deref` and `DerefMut` to its one field |
/// | `copy` | Moves by `memcpy` in snapshots. Detected without this, except on a generic type |
///
/// A type that is neither `Clone` nor declared otherwise is refused:
///
/// ```compile_fail,E0277
/// # use dacapo::prelude::*;
/// #[derive(Component)]
/// struct Socket(std::net::UdpSocket);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "add `#[derive(Component, Clone)]` to it, or wrap it in a type of your own that has them"
)]
pub trait Component: Send + Sync + Sized + 'static {
    #[doc(hidden)]
    const SPEC: Spec<Self>;
}

/// A value that a world has at most one of. Derive it.
///
/// As with a [`Component`], it is state and must be `Clone`, unless `#[resource(...)]` says `transient`,
/// `derived` or `no_clone`. It also takes `deref`, `copy`, and `tracked` for [`ResChanged`](crate::ResChanged).
/// A snapshot copies a resource whole when it was borrowed mutably, so keep large data in a
/// [`PagedVec`](crate::PagedVec).
///
/// ```
/// # use dacapo::prelude::*;
/// #[derive(Resource, Clone)]
/// struct Score(u32);
///
/// let mut world = World::new();
/// world.insert_resource(Score(0));
/// world.run(|mut score: ResMut<Score>| score.0 += 10)?;
/// assert_eq!(world.resource::<Score>().0, 10);
/// # Ok::<(), dacapo::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource",
    note = "add `#[derive(Resource, Clone)]` to it, or wrap it in a type of your own that has them"
)]
pub trait Resource: Send + Sync + Sized + 'static {
    #[doc(hidden)]
    const SPEC: Spec<Self>;
}

/// A component that points from its entity, the *source*, to one other, the *target*. Derive it.
///
/// The world keeps the reverse side: see [`Relations`](crate::Relations). A relation is sparse, so it never
/// splits a table, and it is changed only by inserting it again.
///
/// ```
/// # use dacapo::prelude::*;
/// #[derive(Relation, Clone)]
/// struct Chases(Entity);
///
/// #[derive(Relation, Clone)]
/// #[relation(despawn, acyclic)]
/// struct CarriedBy {
///     #[relation(target)]
///     carrier: Entity,
///     hand: u8,
/// }
/// ```
///
/// When a target is despawned its sources lose the component; with `despawn` they are despawned too.
/// With `acyclic`, an insert that would make an entity its own ancestor is refused.
/// `tracked` and `copy` are as for a [`Component`]. For any number of targets, see [`Edge`].
pub trait Relation: Component {
    /// The entity that this points to.
    fn target(&self) -> Entity;

    #[doc(hidden)]
    fn set_target(&mut self, target: Entity);
}
