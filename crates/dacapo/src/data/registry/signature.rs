//! Signatures: a stricter comparison of two programs' types than their names and versions.

use std::collections::BTreeMap;

use super::Registry;
use super::entry::{Entry, Role};
use crate::component::OnDespawn;
use crate::data::codec::hash::hash_of;

/// For telling, before they play together, whether two programs have the same game.
impl Registry {
    /// A description of each registered type of state, by its role and name: its version, how it is stored, and a
    /// hash of its shape. Comparing two programs' signatures says which of their types differ.
    ///
    /// A shape is what the type asks of serde, at any depth: the names, order and types of fields and variants. Rust's
    /// names for types are no part of it. It cannot see inside a type that serde buffers, which is one with `flatten`,
    /// `tag` or `untagged`. The wording, and the hashes, may change between releases.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// # use serde::{Deserialize, Serialize};
    /// #[derive(Component, Clone, Serialize, Deserialize)]
    /// #[component(sparse)]
    /// struct Burning { ticks: u32 }
    ///
    /// let signatures = Registry::new().component::<Burning>("burning").signatures();
    /// assert!(signatures["component burning"].starts_with("version 1, sparse, shape "));
    /// ```
    pub fn signatures(&self) -> BTreeMap<String, String> {
        let entries = [Role::Component, Role::Resource, Role::Event].into_iter().flat_map(|role| self.entries(role));
        let state = entries.filter(|entry| entry.info.is_state());
        state.map(|entry| (format!("{} {}", entry.role.noun(), entry.name), signature(entry))).collect()
    }

    /// A hash of the [`signatures`](Self::signatures). Unlike [`fingerprint`](Self::fingerprint), it also differs
    /// where only the order or the type of a field, or a storage flag, does.
    pub fn strict_fingerprint(&self) -> u64 {
        hash_of(&self.signatures()).expect("text can be hashed")
    }
}

fn signature(entry: &Entry) -> String {
    let (info, relation) = (entry.info, entry.info.relation);
    let flags = [
        (info.sparse, "sparse, "),
        (info.tracking.is_some(), "tracked, "),
        (info.index.is_some(), "indexed, "),
        (relation.is_some(), "relation, "),
        (relation.is_some_and(|it| it.acyclic), "acyclic, "),
        (relation.is_some_and(|it| it.on_despawn == OnDespawn::Despawn), "despawned with its target, "),
    ];
    let flags: String = flags.iter().filter(|flag| flag.0 && entry.role == Role::Component).map(|it| it.1).collect();
    format!("version {}, {flags}shape {:016x}", entry.version(), entry.codec.shape())
}
