//! Scenes and prefabs: entities as people write them. `docs/scenes.md` specifies the format.
//!
//! Files go through `read` (their structure, as an `outline`), `measure` (cycles and limits) and `compile` (values and
//! references) to become a `template`, which `spawn` can add to any world, any number of times. Every error is found on
//! that way, before a world is touched.

mod clone;
mod compile;
mod dump;
mod footprint;
mod inherit;
mod measure;
mod origin;
mod outline;
mod paths;
mod prefab;
mod read;
mod recipe;
mod references;
mod reload;
mod spawn;
mod template;
#[cfg(feature = "watch")]
mod watch;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

pub use origin::Origin;
pub use prefab::{Draft, Prefab};
pub use reload::ReloadLock;
#[cfg(feature = "watch")]
pub use watch::FileWatcher;

use super::Registry;
use super::codec::json::JsonText;
use super::error::{DataError, DataErrorKind, Result};
use super::file::{START_BYTES, read_file};
use super::limits::SCENE_BYTES;
use super::registry::by_name::put_resource;
use crate::{Entity, Name, World};
use compile::Compiler;
use origin::{origins, placed};
use outline::Outline;
use spawn::Arrivals;
use template::Template;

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
    /// The name that it is linked under, and then the origins of its own entities.
    link: Option<Name>,
    origins: Arc<[Option<Origin>]>,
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
        self.parse_scene_layers([(file, text)])
    }

    /// Reads a scene from a file; see [`parse_scene`](Self::parse_scene).
    pub fn open_scene(&self, path: impl AsRef<Path>) -> Result<Scene, DataError> {
        self.open_scene_layers([path])
    }

    /// Reads several texts as one scene, such as a game's and then those of its mods. Each comes with the name that
    /// errors give it.
    ///
    /// Any of them can use or patch the prefabs of any other, and refer to its entities. Entities are spawned in the
    /// order of the texts. A later patch or resource is laid over an earlier one, field by field.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// # #[derive(Component, Clone, Default, serde::Serialize, serde::Deserialize)]
    /// # struct Turret { power: u32, reload: u32 }
    /// # let mut registry = Registry::new();
    /// # registry.component::<Turret>("turret");
    /// let game = r#"{ "version": 1, "prefabs": { "tank": { "components": { "turret": { "power": 9 } } } } }"#;
    /// let rapid = r#"{ "version": 1, "patches": { "tank": { "components": { "turret": { "reload": 2 } } } } }"#;
    /// let tank = registry.parse_scene_layers([("game.json", game), ("rapid.json", rapid)])?.prefab("tank")?;
    /// assert_eq!(tank.get::<Turret>().map(|turret| (turret.power, turret.reload)), Some((9, 2)));
    /// # Ok::<(), dacapo::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`parse_scene`](Self::parse_scene), and if two texts define a prefab of one name.
    pub fn parse_scene_layers(
        &self,
        layers: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>,
    ) -> Result<Scene, DataError> {
        let mut texts = SceneTexts::default();
        layers.into_iter().try_for_each(|(file, text)| texts.add(file.as_ref(), text.as_ref()))?;
        texts.compile(self)
    }

    /// Reads several files as one scene; see [`parse_scene_layers`](Self::parse_scene_layers).
    pub fn open_scene_layers(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Scene, DataError> {
        let mut texts = SceneTexts::default();
        paths.into_iter().try_for_each(|path| texts.open(path.as_ref()))?;
        texts.compile(self)
    }
}

/// The files of one scene so far, which share the limit on its size.
#[derive(Default)]
struct SceneTexts {
    texts: Vec<JsonText>,
    bytes: u64,
}

impl SceneTexts {
    fn open(&mut self, path: &Path) -> Result<()> {
        let text = read_file(path, &|start, length| {
            check_size(self.bytes.saturating_add(length.unwrap_or(0)))?;
            check_start(start).map(|()| SCENE_BYTES as u64)
        })?;
        self.add(&path.display().to_string(), &text)
    }

    fn add(&mut self, file: &str, text: &[u8]) -> Result<()> {
        self.bytes += text.len() as u64;
        check_size(self.bytes).map_err(|error| error.in_file(file))?;
        self.texts.push(JsonText::new(text, Some(file.into()), self.texts.len() as u32)?);
        Ok(())
    }

    fn compile(self, registry: &Registry) -> Result<Scene> {
        let mut outline = read::outline(registry, self.texts.into())?;
        measure::check(&outline)?;
        let mut compiler = Compiler::new(&outline);
        compiler.check_prefabs()?;
        let template = Arc::new(compiler.scene()?);
        outline.keep_only_prefabs();
        Ok(Scene { outline: Arc::new(outline), template, link: None, origins: Arc::default() })
    }
}

fn check_size(bytes: u64) -> Result<()> {
    if bytes <= SCENE_BYTES as u64 {
        return Ok(());
    }
    let message = format!("a scene may be at most {} MiB long", SCENE_BYTES >> 20);
    Err(DataError::new(DataErrorKind::Limit, message))
}

/// Refuses a long file whose first byte starts no scene, in any encoding. The parser explains a short one better.
fn check_start(start: &[u8]) -> Result<()> {
    // In UTF-16 and UTF-32, up to three zeros may come first.
    let may_be_scene = match start.iter().take(4).find(|&&byte| byte != 0) {
        Some(b'{' | b'/' | b' ' | b'\t'..=b'\r') => true,
        // A byte-order mark, or a space that is not ASCII.
        Some(0xef | 0xfe | 0xff | 0xa0 | 0xc2 | 0xe1..=0xe3) => true,
        _ => false,
    };
    if may_be_scene || start.len() < START_BYTES {
        return Ok(());
    }
    Err(DataError::new(DataErrorKind::Syntax, "this is not a scene: it does not start with `{`"))
}

impl Scene {
    /// How many entities it spawns, children included.
    pub fn len(&self) -> usize {
        self.template.len()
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
        let template = self.compile(name)?;
        let origins = self.link.as_ref().map(|link| origins(link, Some(name), &template, &self.outline));
        Ok(Prefab::new(name, template, origins.unwrap_or_default()))
    }

    fn compile(&self, prefab: &str) -> Result<Arc<Template>> {
        Compiler::new(&self.outline).prefab(self.outline.prefab(prefab)?).map(Arc::new)
    }

    /// This scene, but each entity that it or one of its prefabs spawns gets an [`Origin`], by which
    /// [`reload`](Self::reload) finds it again. `name` tells its entities from those of the world's other scenes, and is
    /// saved with them.
    #[must_use]
    pub fn linked(self, name: &str) -> Self {
        let link = Name::new(name);
        Self { origins: origins(&link, None, &self.template, &self.outline).into(), link: Some(link), ..self }
    }
}

impl World {
    /// Adds a scene's entities in the order written, and its resources in place of any of the same types.
    /// A scene can be added many times, and beside others.
    ///
    /// Hooks fire as for any other spawn, and observers once all is there.
    /// Both can use the scene's resources. Those end up as the scene gives
    /// them, so a count that a hook keeps is not doubled when a dump is loaded.
    ///
    /// # Errors
    /// Only if a type's `Deserialize` refuses what it accepted when the scene was read. Nothing changes then.
    pub fn spawn_scene(&mut self, scene: &Scene) -> Result<SpawnedScene, DataError> {
        let template = scene.template.clone();
        let (entities, reserved) = self.promise_ids(template.len());
        let mut arrivals = Arrivals::default();
        for (at, &id) in entities.iter().enumerate() {
            arrivals.add(id, |values, relations| {
                template.make(at, &entities, values, relations)?;
                placed(&scene.origins, at, id, entities[0]).into_iter().for_each(|origin| values.push(origin, true));
                Ok(())
            })?;
        }
        let before = if self.hooks.any() || self.observers.any() { template.resources(&entities)? } else { Vec::new() };
        let after = template.resources(&entities)?;
        before.into_iter().for_each(|(entry, value)| put_resource(self, entry, value));
        arrivals.exact = scene.outline.exact;
        self.hold_and_place(reserved, arrivals)?;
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
        self.template.paths().resolve(&self.template.lineage, None, path).ok().map(|at| self.entities[at as usize])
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
