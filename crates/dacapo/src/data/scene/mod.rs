//! Scenes and prefabs: entities as people write them. `docs/scenes.md` specifies the format.
//!
//! A text goes through `outline` (its structure), `measure` (cycles and limits) and `compile` (values and
//! references) to become a `Template`, which `spawn` can add to any world, any number of times. Every error
//! is found on that way, before a world is touched.

mod compile;
mod dump;
mod measure;
mod outline;
mod paths;
mod prefab;
mod recipe;
mod spawn;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub use prefab::{Draft, Prefab};

use super::Registry;
use super::error::{DataError, DataErrorKind, Result};
use super::json::Source;
use super::limits::SCENE_BYTES;
use super::reflect::put_resource;
use crate::{Entity, World};
use compile::Compiler;
use outline::Outline;
use spawn::Template;

/// The version of the format that is written, and the newest that is read.
const VERSION: u32 = 1;

/// Entities, prefabs and resources, read from JSON and found to be sound. Clones share their contents.
///
/// ```
/// use dacapo::prelude::*;
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Component, Clone, Default, Serialize, Deserialize)]
/// struct Turret { power: u32, reload: u32 }
///
/// let mut registry = Registry::new();
/// registry.component::<Turret>("turret");
/// let scene = registry.parse_scene("arena.json", r#"{
///     "version": 1,
///     "prefabs": { "tank": { "components": { "turret": { "power": 9, "reload": 20 } } } },
///     "entities": [{ "name": "boss", "prefab": "tank", "components": { "turret": { "power": 30 } } }]
/// }"#)?;
///
/// let mut world = World::new();
/// let arena = world.spawn_scene(&scene)?;
/// let turret = world.require::<Turret>(arena.find("boss").unwrap())?;
/// assert_eq!((turret.power, turret.reload), (30, 20));
/// arena.unload(&mut world);
/// assert!(world.is_empty());
/// # Ok::<(), dacapo::Error>(())
/// ```
#[derive(Clone)]
pub struct Scene {
    outline: Arc<Outline>,
    template: Arc<Template>,
}

/// The entities that one [`World::spawn_scene`] made.
#[derive(Clone)]
pub struct SpawnedScene {
    template: Arc<Template>,
    entities: Vec<Entity>,
}

impl Registry {
    /// Reads a scene from JSON in any common encoding. Errors call it `file`.
    ///
    /// # Errors
    /// For anything wrong with the scene, with the line, the column, the entity and the field.
    pub fn parse_scene(&self, file: &str, text: impl AsRef<[u8]>) -> Result<Scene, DataError> {
        self.read_scene(file, text.as_ref())
    }

    /// Reads a scene from a file; see [`parse_scene`](Self::parse_scene).
    pub fn open_scene(&self, path: impl AsRef<Path>) -> Result<Scene, DataError> {
        let name = path.as_ref().display().to_string();
        let io = |error| DataError::new(DataErrorKind::Io, format!("cannot be read: {error}")).in_file(&name);
        let file = File::open(path).map_err(io)?;
        check_size(&name, file.metadata().map_err(io)?.len())?;
        // A pipe has no length, and may have no end.
        let mut text = Vec::new();
        file.take(SCENE_BYTES as u64 + 1).read_to_end(&mut text).map_err(io)?;
        self.read_scene(&name, &text)
    }

    fn read_scene(&self, file: &str, text: &[u8]) -> Result<Scene> {
        check_size(file, text.len() as u64)?;
        let mut outline = Outline::read(self, Source::new(text, Some(file.into()))?)?;
        measure::check(&outline)?;
        let mut compiler = Compiler::new(&outline);
        compiler.check_prefabs()?;
        let template = Arc::new(compiler.scene()?);
        outline.keep_only_prefabs();
        Ok(Scene { outline: Arc::new(outline), template })
    }
}

fn check_size(file: &str, bytes: u64) -> Result<()> {
    if bytes <= SCENE_BYTES as u64 {
        return Ok(());
    }
    let message = format!("a scene may be at most {} MiB long", SCENE_BYTES >> 20);
    Err(DataError::new(DataErrorKind::Limit, message).in_file(file))
}

impl Scene {
    /// How many entities it spawns, children included.
    pub fn len(&self) -> usize {
        self.template.nodes.len()
    }

    /// Whether it spawns no entities.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The names of its prefabs, sorted.
    pub fn prefabs(&self) -> impl Iterator<Item = &str> {
        self.outline.prefabs.keys().map(|name| &**name)
    }

    /// Makes a prefab ready to be spawned from code. This merges its values, so keep the result.
    ///
    /// # Errors
    /// If there is none of that name, or it cannot stand alone: it leaves out a field that has no default, or
    /// refers to an entity outside itself.
    pub fn prefab(&self, name: &str) -> Result<Prefab, DataError> {
        let spec = self.outline.prefab(name).map_err(|error| self.outline.source.name(error))?;
        Ok(Prefab::new(name, Compiler::new(&self.outline).prefab(spec)?))
    }
}

impl World {
    /// Adds a scene's entities in the order written, and its resources in place of any of the same types.
    /// A scene can be added many times, and beside others.
    ///
    /// Hooks fire as for any other spawn, and can use the scene's resources. Those end up as the scene gives
    /// them, so a count that a hook keeps is not doubled when a dump is loaded.
    ///
    /// # Errors
    /// Only if a type's `Deserialize` refuses what it accepted when the scene was read. Nothing changes then.
    pub fn spawn_scene(&mut self, scene: &Scene) -> Result<SpawnedScene, DataError> {
        let template = scene.template.clone();
        let (entities, reserved) = self.promise_ids(template.nodes.len());
        let drafts = template.drafts(&entities)?;
        let before = if self.hooks.any() { template.resources(&entities)? } else { Vec::new() };
        let after = template.resources(&entities)?;
        before.into_iter().for_each(|(entry, value)| put_resource(self, entry, value));
        self.hold_and_place(reserved, drafts)?;
        after.into_iter().for_each(|(entry, value)| put_resource(self, entry, value));
        Ok(SpawnedScene { template, entities })
    }
}

impl SpawnedScene {
    /// Every entity, in the order written, each before its children.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// The entity that a name or a path meant in the scene, whatever else in the world has that name.
    pub fn find(&self, path: &str) -> Option<Entity> {
        self.template.paths().resolve(&self.template.nodes, None, path).ok().map(|at| self.entities[at as usize])
    }

    /// Despawns those of the entities that are left, and so their children. The scene's resources stay.
    pub fn unload(self, world: &mut World) {
        self.entities.into_iter().for_each(|entity| _ = world.despawn_if_alive(entity));
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefabs: Vec<_> = self.prefabs().collect();
        f.debug_struct("Scene").field("entities", &self.len()).field("prefabs", &prefabs).finish()
    }
}

impl fmt::Debug for SpawnedScene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SpawnedScene").field(&self.entities).finish()
    }
}
