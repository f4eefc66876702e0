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
/// Bytes of memory in the components of one scene or instance, with their defaults filled in.
pub(crate) const COMPONENT_BYTES: u64 = 1 << 30;
/// How many of those bytes are held, beyond the length of the scene's text, until it is known to be within that limit.
pub(crate) const UNCHECKED_BYTES: u64 = 32 << 20;
/// Bytes in a file of schemas, and schemas in it.
pub(crate) const SCHEMA_BYTES: usize = 1 << 18;
pub(crate) const SCHEMAS_IN_FILE: usize = 1024;
/// Levels of types within types in one schema.
pub(crate) const SCHEMA_DEPTH: usize = 16;
/// Fields, variants and items of arrays in one schema, at every depth.
pub(crate) const SCHEMA_PARTS: usize = 1024;
/// Bytes in the name of a field or a variant.
pub(crate) const SCHEMA_NAME_BYTES: usize = 64;
/// The parts of all the different schemas that one process defines.
pub(crate) const DEFINED_PARTS: usize = 1 << 20;
