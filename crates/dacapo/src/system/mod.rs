//! Systems: functions whose parameters say what they borrow, and the ways to run them.

mod builder;
mod data_params;
mod event_params;
mod executor;
mod fixed_step;
mod function;
mod needs;
mod param;
mod param_set;
mod plan;
mod rebuild;
mod schedule;
mod state;
mod switches;
mod view;

pub use builder::{Condition, Group, IntoSystem, System, not};
pub use data_params::{Index, Input, Res, ResMut};
pub use event_params::{EventReader, EventWriter, Restored};
pub use executor::Threading;
pub use fixed_step::{Button, FixedStep, Latch};
pub use function::{LocalSystem, SystemOutput};
pub(crate) use needs::Needs;
pub(crate) use param::Context;
pub use param::{ParamStruct, SystemParam};
pub use param_set::ParamSet;
pub use rebuild::{Rebuilt, rebuild};
pub use schedule::{Schedule, SystemInfo};
pub use state::{DespawnOnExit, State, Transitions, in_state};
pub use switches::Paused;
pub(crate) use switches::Switches;
pub use view::View;
