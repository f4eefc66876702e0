//! An entity-component-system library whose worlds can be run again.
//!
//! The same inputs give the same state on any number of threads, and any past tick can be restored at a cost
//! that follows what changed.
//!
//! - A [`World`] holds entities, their [`Component`]s, and [`Resource`]s.
//! - A system is a function that takes [`Query`]s and other [`SystemParam`]s. A [`Schedule`] runs systems to
//!   advance the world by a tick, and a [`View`] runs those that draw it.
//! - An [`Observer`] is a system that runs when an event is triggered, or a component comes or goes.
//! - An [`App`] puts plugins together into a [`Game`], whatever order they come in.
//! - A [`History`] records ticks and rewinds to them.
//! - A [`mirror`] keeps an engine's scene in step with a world, through rollbacks and loads.
//! - With the `serde` feature, a `Registry` names types for the saves, scenes, checksums, replays and deltas in `data`.
//!   With `dynamic`, types, queries and systems can also be made at run time.
//!
//! ```
//! use dacapo::prelude::*;
//!
//! #[derive(Component, Clone)]
//! struct Height(f32);
//!
//! fn fall(mut balls: Query<&mut Height>, time: Res<Time>) {
//!     balls.for_each(|height| height.0 -= 8.0 * time.delta());
//! }
//!
//! let mut world = World::new();
//! let ball = world.spawn(Height(10.0));
//! let start = world.snapshot()?;
//! Schedule::new().with(fall).run(&mut world, 0.5)?;
//! assert_eq!(world.require::<Height>(ball)?.0, 6.0);
//! world.restore(&start)?;
//! assert_eq!(world.require::<Height>(ball)?.0, 10.0);
//! # Ok::<(), dacapo::Error>(())
//! ```
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `parallel` | on | Threads for schedules and `par_for_each`, through rayon. Results are the same without it |
//! | `serde` | on | `Registry`, and the `data` and `dynamic` modules |
//! | `rand_core` | on | `rand_core`'s traits for [`Random`], so that `rand`'s distributions work |
//! | `tracing` | off | A span for each tick and each system |
//! | `watch` | off | `data::FileWatcher`, for hot reload, through notify |
//!
//! Whatever these pages do not show is not part of the API, and may change in any release. That includes the
//! hidden items of traits such as [`Component`] and [`QueryData`]: implement those only by deriving them.

mod app;
mod base;
mod column;
mod component;
#[cfg(feature = "serde")]
pub mod data;
#[cfg(feature = "serde")]
pub mod dynamic;
mod erased;
mod event;
mod history;
#[cfg(all(doctest, feature = "serde"))]
mod manual;
pub mod mirror;
#[cfg(doctest)]
mod misuse;
mod query;
mod relation;
mod store;
mod system;
mod world;

pub use app::{App, Game, Order, Plugin};
pub use base::{Entity, Error, ErrorKind, Random, Result};
pub use component::{Component, Cosmetic, Edge, Edges, HeapSize, Inactive, Name, Relation, Resource};
pub use dacapo_derive::{Bundle, Component, Edge, Event, QueryData, Relation, Resource, SystemParam};
#[cfg(feature = "serde")]
pub use data::registry::Registry;
pub use event::{Event, Removed, Retention, Time};
pub use history::{Confirmed, History, PagedVec, Predicted, Snapshot};
pub use query::{
    Added, Changed, ChunkData, EntityChunk, Has, IncludeDisabled, Iter, IterMut, Mut, Or, ParOutput, Query, QueryData,
    QueryFilter, ReadOnlyQueryData, Targets, Toggle, Up, Via, With, Without,
};
pub use relation::{ChildOf, Graph, Relations, Tree};
pub use store::{Bundle, Disabled};
pub use system::{
    Button, Cache, CacheSource, Cached, Condition, DespawnOnExit, EventReader, EventWriter, FixedStep, Group, Index,
    Input, IntoObserver, IntoSystem, Latch, LocalSystem, Observable, Observer, On, ParamSet, Paused, PlayerCommands,
    Res, ResChanged, ResMut, Restored, Roster, Schedule, State, System, SystemInfo, SystemOutput, SystemParam,
    Threading, Transitions, View, in_state, lifecycle, not, rebuild, rebuild_resource,
};
pub use world::{AnyBundle, Commands, ComponentInfo, EntityRef, Hook, ParCommands, ViewCommands, World};

/// What most programs need: `use dacapo::prelude::*`.
///
/// Its `Result` is `std`'s with defaults for both parameters, so `Result<T, E>` means what it always does.
pub mod prelude {
    #[cfg(feature = "serde")]
    pub use crate::Registry;
    pub use crate::{
        Added, Bundle, Changed, ChildOf, Commands, Component, Cosmetic, DespawnOnExit, Disabled, Entity, Event,
        EventReader, EventWriter, Group, Has, History, IncludeDisabled, Index, Input, IntoSystem, Mut, Name, Or,
        ParamSet, Paused, Query, QueryData, Relation, Relations, Removed, Res, ResMut, Resource, Restored, Result,
        Schedule, State, SystemParam, Time, Toggle, Transitions, Tree, View, ViewCommands, With, Without, World,
        in_state, not, rebuild,
    };
}

/// What the derives and this project's own crates need. It is not part of the API, and may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::base::use_vector_path;
    pub use crate::component::{NotDetected, Probe, Spec, StateValue, TypeCache};
    #[cfg(feature = "serde")]
    pub use crate::data::private::*;
    #[cfg(feature = "serde")]
    pub use crate::dynamic::types::split_path;
    pub use crate::history::{Confirmation, fork_later};
    pub use crate::query::{Raw, RawRef, on_all_cores};
    pub use crate::store::Parts;
    pub use crate::system::{ParamStruct, Rebuilt, RebuiltResource};
}
