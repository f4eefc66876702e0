//! Systems: functions whose parameters say what they borrow, and the ways to run them.

mod access;
mod builder;
mod context;
mod executor;
mod fixed_step;
mod function;
#[cfg(feature = "serde")]
mod grant;
mod observer;
mod pace;
mod params;
mod plan;
mod schedule;
mod state;
mod switches;
mod view;

pub use builder::{Condition, Group, IntoSystem, System, not};
pub(crate) use context::Context;
pub use executor::Threading;
pub use fixed_step::{Button, FixedStep, Latch};
pub use function::{LocalSystem, SystemOutput};
pub use observer::{IntoObserver, Observable, Observer, On, lifecycle};
pub(crate) use params::SafeParam;
#[cfg(feature = "serde")]
pub(crate) use params::mailbox::Mailbox;
pub use params::{
    Cache, CacheSource, Cached, EventReader, EventWriter, Index, Input, ParamSet, ParamStruct, PlayerCommands, Rebuilt,
    RebuiltResource, Res, ResChanged, ResMut, Restored, Roster, SystemParam, rebuild, rebuild_resource,
};
pub use schedule::{Schedule, SystemInfo};
pub use state::{DespawnOnExit, State, Transitions, in_state};
pub use switches::Paused;
#[cfg(feature = "serde")]
pub(crate) use switches::Switches;
pub use view::View;
