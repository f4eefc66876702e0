//! Worlds as data: everything that leaves the process.
//!
//! A [`Registry`] gives each type a stable name. With one, components can be read and written by name as
//! JSON, and a world can be saved, loaded, checksummed and compared.

mod checksum;
mod codec;
mod delta;
mod determinism;
mod error;
mod file;
#[cfg(feature = "__inspect")]
mod inspection;
mod limits;
mod recorded;
pub(crate) mod registry;
mod replay;
mod role;
mod save;
mod scene;
pub(crate) mod schema;

pub use codec::json::parse_json;
pub use delta::{DeltaSender, Replica};
pub use determinism::{DeterminismCheck, Diff, Difference, Divergence};
pub use error::{DataError, DataErrorKind};
pub use file::write_file;
pub(crate) use registry::{DefaultResource, Registry};
pub use replay::{Playback, Recorder, Replay};
pub(crate) use role::Role;
#[cfg(feature = "watch")]
pub use scene::FileWatcher;
pub use scene::{Draft, Origin, Prefab, Scene, SpawnedScene};
pub use serde_json::{Value, json};

/// What the derives, and this project's benchmark, fuzz targets and other crates need.
pub(crate) mod private {
    pub use super::codec::binary::reseal;
    pub use super::codec::document::{decode_text, nearest, parse_as, tame};
    pub use super::codec::hash::{append_hashed, hash_bytes, hash_of};
    pub use super::codec::shape::shape_of;
    pub use super::scene::ReloadLock;
    pub use super::schema::{Part, Structure, field_of, variant_mut, variant_of};
    pub use crate::erased::Projection;

    /// What the inspector needs.
    #[cfg(feature = "__inspect")]
    pub mod inspection {
        pub use super::super::inspection::*;
    }
}
