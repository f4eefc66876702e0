//! The parameters that a system can take.

mod cached;
mod commands;
mod events;
mod lookups;
#[cfg(feature = "serde")]
pub(super) mod mailbox;
mod players;
mod rebuild;
mod resource_changes;
mod resources;
mod set;
mod system_param;

pub use cached::{Cache, CacheSource, Cached};
pub use events::{EventReader, EventWriter, Restored};
pub use lookups::{Index, Input};
pub use players::{PlayerCommands, Roster};
pub use rebuild::{Rebuilt, RebuiltResource, rebuild, rebuild_resource};
pub use resource_changes::ResChanged;
pub use resources::{Res, ResMut};
pub use set::ParamSet;
pub use system_param::{ParamStruct, SystemParam};
pub(crate) use system_param::{Permit, SafeParam, access_of};
