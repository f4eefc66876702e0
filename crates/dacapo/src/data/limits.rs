//! The limits on what is read and written. `docs/formats.md` states them.

/// Bytes in a scene file.
pub(crate) const SCENE_BYTES: usize = 1 << 30;
/// Bytes in a save or a replay.
pub(crate) const FILE_BYTES: usize = (1 << 31) - 1;
/// Levels of brackets in a JSON text.
pub(crate) const JSON_DEPTH: usize = 200;
/// Levels of structs, lists, maps and enums in one component, resource, event or input.
pub(crate) const VALUE_DEPTH: usize = 128;
/// Prefabs in a chain of `extends`, and levels of children once prefabs are expanded.
pub(crate) const PREFAB_DEPTH: usize = 100;
/// What prefabs may add to one scene or instance, counted in entities.
pub(crate) const EXPANDED_ENTITIES: u64 = 4_000_000;
/// The same, counted in bytes of JSON.
pub(crate) const EXPANDED_BYTES: u64 = 1 << 30;
