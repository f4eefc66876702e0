//! Keeping an engine's scene in step with a world.
//!
//! A [`Mirror`] tells what appeared, changed, was replaced or vanished since it last looked. A [`Blender`] tells where
//! to draw what moves, between ticks and through rollbacks. Both compare states, so a restore, a load and a delta need no
//! code of their own. Neither is state, and neither changes any.

mod blend;
mod blender;
mod changes;
mod dirty_slots;
mod entity_map;
mod motion;

pub use blend::Blend;
pub use blender::Blender;
pub use changes::{Change, Mirror};
