//! Spawning prefabs from code.

use std::fmt;
use std::sync::Arc;

use super::spawn::{Held, Template};
use crate::component::Info;
use crate::error::{Error, ErrorKind, Result};
use crate::storage::{Supply, Values};
use crate::{Bundle, Commands, Component, Entity, World};

/// An entity and its children, ready to be spawned any number of times without reading the scene again.
///
/// Get one from [`Scene::prefab`](super::Scene::prefab). It is no part of any world, and clones share their
/// contents, so keep it in a `transient` resource, a `static` or a system's closure.
///
/// ```
/// use dacapo::prelude::*;
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Component, Clone, Default, Serialize, Deserialize)]
/// struct Body { x: f32, radius: f32 }
///
/// let mut registry = Registry::new();
/// registry.component::<Body>("body");
/// let text = r#"{ "version": 1, "prefabs": { "rock": { "components": { "body": { "radius": 40 } } } } }"#;
/// let rock = registry.parse_scene("kinds.json", text)?.prefab("rock")?;
///
/// let mut world = World::new();
/// world.spawn_prefab(&rock, Name::new("boulder"))?;
/// let rocks = world.spawn_prefab_batch_with(&rock, 3, |index, rock| rock.component::<Body>().x = index as f32)?;
/// let last = world.require::<Body>(rocks[2])?;
/// assert_eq!((last.x, last.radius), (2.0, 40.0));
/// # Ok::<(), dacapo::Error>(())
/// ```
#[derive(Clone)]
pub struct Prefab {
    name: Arc<str>,
    template: Arc<Template>,
}

/// The root of a prefab's instance, before it enters the world. Hooks see only what it holds in the end.
pub struct Draft {
    pub(super) id: Entity,
    pub(super) values: Values,
    /// The relations within the instance.
    pub(super) relations: Values,
}

impl Prefab {
    pub(super) fn new(name: &str, template: Template) -> Self {
        Self { name: name.into(), template: Arc::new(template) }
    }

    /// Its name in the scene.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The `T` that an instance's root starts with, unless that holds an entity or cannot be cloned.
    pub fn get<T: Component>(&self) -> Option<&T> {
        self.template.nodes[0].parts.cloned.iter().find_map(|(_, value)| value.downcast_ref())
    }

    fn entities(&self, count: usize) -> usize {
        count.saturating_mul(self.template.nodes.len())
    }

    fn roots(&self, ids: &[Entity]) -> Vec<Entity> {
        ids.iter().copied().step_by(self.template.nodes.len()).collect()
    }

    fn drafts(&self, ids: &[Entity], init: &mut dyn FnMut(usize, &mut Draft)) -> Result<Vec<Draft>> {
        let mut drafts = Vec::with_capacity(ids.len());
        for (index, ids) in ids.chunks(self.template.nodes.len()).enumerate() {
            let mut instance = self.template.drafts(ids)?;
            init(index, &mut instance[0]);
            drafts.append(&mut instance);
        }
        Ok(drafts)
    }
}

impl Draft {
    /// One of its components, if it has it. A relation that the prefab gives can only be replaced.
    pub fn get_mut<T: Component>(&mut self) -> Option<&mut T> {
        let at = self.values.iter().position(|(_, value)| value.is::<T>())?;
        self.values.get_mut(at).1.downcast_mut()
    }

    /// One of its components.
    ///
    /// # Panics
    /// If it has none of that type, with a message that names it.
    #[track_caller]
    pub fn component<T: Component>(&mut self) -> &mut T {
        let missing = || Error::new(ErrorKind::MissingComponent, format!("the prefab has no {}", Info::of::<T>()));
        crate::error::or_panic(self.get_mut().ok_or_else(missing))
    }

    /// Adds or replaces components, as [`World::insert`] does.
    pub fn insert(&mut self, bundle: impl Bundle) -> &mut Self {
        let parts = bundle.into_parts();
        let shape = parts.shape();
        self.values.discard(&shape.infos);
        self.relations.discard(&shape.infos);
        parts.give(true, &mut self.values);
        self
    }
}

/// Makes an init function for a batch of one.
fn once(init: impl FnOnce(&mut Draft)) -> impl FnMut(usize, &mut Draft) {
    let mut init = Some(init);
    move |_, draft| init.take().into_iter().for_each(|init| init(draft))
}

/// Spawning prefabs. Each call returns the roots, and fails where [`try_spawn`](Self::try_spawn) would. A call
/// that fails, or whose init function panics, changes nothing.
impl World {
    /// Spawns an instance of a prefab. `overrides` add to its root's components or replace them; `()` is none.
    pub fn spawn_prefab(&mut self, prefab: &Prefab, overrides: impl Bundle) -> Result<Entity> {
        self.spawn_prefab_with(prefab, |root| _ = root.insert(overrides))
    }

    /// Spawns an instance of a prefab, after `init` has changed its root.
    pub fn spawn_prefab_with(&mut self, prefab: &Prefab, init: impl FnOnce(&mut Draft)) -> Result<Entity> {
        Ok(self.spawn_instances(prefab, 1, &mut once(init))?[0])
    }

    /// Spawns `count` instances of a prefab. One that is a single entity of table components, with no name and
    /// no references, is cloned column by column, as fast as [`spawn_batch`](Self::spawn_batch).
    pub fn spawn_prefab_batch(&mut self, prefab: &Prefab, count: usize) -> Result<Vec<Entity>> {
        match &*prefab.template.nodes {
            [only] if only.name.is_none() && only.parts.remade.is_empty() => {
                self.spawn_clones(&only.parts.cloned, count)
            }
            _ => self.spawn_instances(prefab, count, &mut |_, _| {}),
        }
    }

    /// Spawns `count` instances of a prefab, after `init` has been given each one's number and root.
    pub fn spawn_prefab_batch_with(
        &mut self,
        prefab: &Prefab,
        count: usize,
        mut init: impl FnMut(usize, &mut Draft),
    ) -> Result<Vec<Entity>> {
        self.spawn_instances(prefab, count, &mut init)
    }

    fn spawn_instances(
        &mut self,
        prefab: &Prefab,
        count: usize,
        init: &mut dyn FnMut(usize, &mut Draft),
    ) -> Result<Vec<Entity>> {
        let (ids, reserved) = self.promise_ids(prefab.entities(count));
        let drafts = prefab.drafts(&ids, init)?;
        drafts.iter().step_by(prefab.template.nodes.len()).try_for_each(|root| self.check_spawn(&root.values))?;
        self.hold_and_place(reserved, drafts)?;
        Ok(prefab.roots(&ids))
    }
}

/// Spawning prefabs. The roots' ids are known at once, and an init function runs at once too.
impl Commands<'_> {
    /// See [`World::spawn_prefab`].
    pub fn spawn_prefab(&mut self, prefab: &Prefab, overrides: impl Bundle) -> Entity {
        self.spawn_prefab_with(prefab, |root| _ = root.insert(overrides))
    }

    /// See [`World::spawn_prefab_with`].
    pub fn spawn_prefab_with(&mut self, prefab: &Prefab, init: impl FnOnce(&mut Draft)) -> Entity {
        self.spawn_instances(prefab, 1, &mut once(init))[0]
    }

    /// Spawns `count` instances of a prefab, one by one. Where their ids are not needed, it is faster to
    /// [`try_queue`](Self::try_queue) a call of [`World::spawn_prefab_batch`].
    pub fn spawn_prefab_batch(&mut self, prefab: &Prefab, count: usize) -> Vec<Entity> {
        self.spawn_instances(prefab, count, &mut |_, _| {})
    }

    /// See [`World::spawn_prefab_batch_with`].
    pub fn spawn_prefab_batch_with(
        &mut self,
        prefab: &Prefab,
        count: usize,
        mut init: impl FnMut(usize, &mut Draft),
    ) -> Vec<Entity> {
        self.spawn_instances(prefab, count, &mut init)
    }

    fn spawn_instances(
        &mut self,
        prefab: &Prefab,
        count: usize,
        init: &mut dyn FnMut(usize, &mut Draft),
    ) -> Vec<Entity> {
        let ids: Vec<_> = (0..prefab.entities(count)).map(|_| self.promise()).collect();
        let (roots, drafts) = (prefab.roots(&ids), prefab.drafts(&ids, init));
        self.try_queue(move |world| Held { world, ids }.world.place(drafts?));
        roots
    }
}

impl fmt::Debug for Prefab {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prefab").field("name", &self.name).field("entities", &self.template.nodes.len()).finish()
    }
}

impl fmt::Debug for Draft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.values.iter().chain(self.relations.iter()).map(|(tag, _)| &tag.info.name).collect();
        f.debug_struct("Draft").field("components", &names).finish()
    }
}
