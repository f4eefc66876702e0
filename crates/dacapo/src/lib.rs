//! An entity-component-system library whose worlds can be run again.
//!
//! The same inputs give the same state on any number of threads, and any past tick can be restored at a cost
//! that follows what changed.
//!
//! - A [`World`] holds entities, their [`Component`]s, and [`Resource`]s.
//! - A system is a function that takes [`Query`]s and other [`SystemParam`]s. A [`Schedule`] runs systems to
//!   advance the world by a tick, and a [`View`] runs those that draw it.
//! - A [`History`] records ticks and rewinds to them.
//! - With the `serde` feature, a `Registry` names types for the saves, scenes, checksums, replays and deltas in `data`.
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
//! | `serde` | on | `Registry` and the `data` module |
//! | `tracing` | off | A span for each tick and each system |
//!
//! Whatever these pages do not show is not part of the API, and may change in any release. That includes the
//! hidden items of traits such as [`Component`] and [`QueryData`]: implement those only by deriving them.

mod component;
#[cfg(feature = "serde")]
pub mod data;
mod entity;
mod error;
mod event;
mod history;
mod intern;
#[cfg(all(doctest, feature = "serde"))]
mod manual;
#[cfg(doctest)]
mod misuse;
mod query;
mod relation;
mod sort;
mod storage;
mod system;
mod time;
mod tuples;
mod vector;
mod world;

pub use component::{Bundle, Component, Cosmetic, Disabled, HeapSize, Name, Relation, Resource};
pub use dacapo_derive::{Bundle, Component, Event, QueryData, Relation, Resource, SystemParam};
#[cfg(feature = "serde")]
pub use data::registry::Registry;
pub use entity::Entity;
pub use error::{Error, ErrorKind, Result};
pub use event::{Event, Removed, Retention};
pub use history::{History, PagedVec, Snapshot};
pub use query::{
    Added, Changed, ChunkData, EntityChunk, Has, IncludeDisabled, Iter, IterMut, Mut, Or, ParOutput, Query, QueryData,
    QueryFilter, ReadOnlyQueryData, Toggle, With, Without,
};
pub use relation::{ChildOf, Relations, Tree};
pub use system::{
    Button, Condition, DespawnOnExit, EventReader, EventWriter, FixedStep, Group, Index, Input, IntoSystem, Latch,
    LocalSystem, ParamSet, Paused, Res, ResMut, Restored, Schedule, State, System, SystemInfo, SystemOutput,
    SystemParam, Threading, Transitions, View, in_state, not, rebuild,
};
pub use time::Time;
pub use world::{Commands, ComponentInfo, EntityRef, Hook, ParCommands, ViewCommands, World};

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
    pub use crate::component::{Memo, NotDetected, Parts, Probe, Spec, StateValue};
    #[cfg(feature = "serde")]
    pub use crate::data::private::*;
    pub use crate::query::{Raw, RawRef};
    pub use crate::system::{ParamStruct, Rebuilt};
    pub use crate::vector::use_vector_path;
}
