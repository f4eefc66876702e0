//! Worlds as data: everything that leaves the process.
//!
//! A [`Registry`] gives each type a stable name. With one, components can be read and written by name as
//! JSON, and a world can be saved, loaded, checksummed and compared.

mod binary;
mod builtin;
mod checksum;
mod delta;
mod determinism;
mod diff;
mod entity;
mod entry;
mod error;
mod events;
mod hash;
#[cfg(feature = "__inspect")]
mod inspection;
mod json;
mod limits;
mod recorded;
mod reflect;
pub(crate) mod registry;
mod replay;
mod save;
mod scene;
mod unlike;

pub use delta::{DeltaSender, Replica};
pub use determinism::{DeterminismCheck, Divergence};
pub use diff::{Diff, Difference};
pub use error::{DataError, DataErrorKind};
pub use json::parse_json;
pub(crate) use registry::Registry;
pub use replay::{Playback, Recorder, Replay};
pub use scene::{Draft, Prefab, Scene, SpawnedScene};
pub use serde_json::{Value, json};

/// What this project's benchmark and fuzz targets need.
pub(crate) mod private {
    pub use super::binary::reseal;
    pub use super::hash::{append_hashed, hash_bytes, hash_of};

    /// What the inspector needs.
    #[cfg(feature = "__inspect")]
    pub mod inspection {
        pub use super::super::inspection::*;
    }
}
