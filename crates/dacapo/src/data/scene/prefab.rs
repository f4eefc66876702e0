//! Spawning prefabs from code.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::origin::{Origin, placed};
use super::paths::{Lineage, path_of};
use super::references::numbered;
use super::spawn::{Arrivals, HeldIds, transfer};
use super::template::Template;
use crate::base::{Error, ErrorKind, Result};
use crate::component::Info;
use crate::data::DataError;
use crate::data::codec::entity::{EntityNames, NOBODY, with_entity_names};
use crate::erased::{AnyValue, RefMut};
use crate::store::{Reserved, Supply, Values};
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
    /// Empty unless its scene is linked.
    origins: Arc<[Option<Origin>]>,
}

/// The root of a prefab's instance, before it enters the world. Hooks see only what it holds in the end.
pub struct Draft {
    values: Values,
    /// The relations within the instance.
    relations: Values,
}

impl Prefab {
    pub(super) fn new(name: &str, template: Arc<Template>, origins: Vec<Option<Origin>>) -> Self {
        Self { name: name.into(), template, origins: origins.into() }
    }

    /// Its name in the scene.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many entities an instance has, its root included.
    pub fn entity_count(&self) -> usize {
        self.template.len()
    }

    /// The `T` that an instance's root starts with, unless that holds an entity or cannot be cloned.
    pub fn get<T: Component>(&self) -> Option<&T> {
        self.template.cloned_of(0).find_map(|(_, value, _)| value.downcast_ref())
    }

    /// The components that one entity of an instance starts with, as an object of JSON values by registered name, with
    /// all that they inherit and their defaults. `path` is `"."` for the root, or a child's, such as `"./turret/barrel"`.
    /// References are written as such paths too.
    ///
    /// # Errors
    /// If the path leads to no entity, or a value cannot be written.
    pub fn components(&self, path: &str) -> Result<Value, DataError> {
        let template = &self.template;
        let at = template.paths().resolve(&template.lineage, Some(0), path)?;
        let components = template.components(at as usize, &Vec::from_iter((0..template.len() as u32).map(numbered)))?;
        with_entity_names(Some(Rc::new(PathsFromRoot(template.clone()))), || {
            let values =
                components.iter().map(|(entry, value, _)| Ok((entry.name.to_string(), entry.to_json(value.get())?)));
            values.collect::<Result<Map<_, _>, _>>().map(Value::Object)
        })
    }

    /// How many entities `count` instances have, or an error if that is more than there is `room` for.
    fn entities(&self, count: usize, room: usize) -> Result<usize> {
        count.checked_mul(self.template.len()).filter(|&entities| entities <= room).ok_or_else(|| {
            let name = &self.name;
            let message =
                format!("{count} instances of prefab `{name}` do not fit: the world has ids for {room} more entities");
            Error::new(ErrorKind::Limit, message)
        })
    }

    fn roots(&self, ids: &[Entity]) -> Vec<Entity> {
        ids.iter().copied().step_by(self.template.len()).collect()
    }

    /// The components of the instances whose entities will have these ids. `check` sees each root's, after `init`.
    fn arrivals(
        &self,
        ids: &[Entity],
        init: &mut dyn FnMut(usize, &mut Draft),
        check: &dyn Fn(&Values) -> Result,
    ) -> Result<Arrivals> {
        let (mut arrivals, mut root) =
            (Arrivals::default(), Draft { values: Values::default(), relations: Values::default() });
        for (index, ids) in ids.chunks(self.template.len()).enumerate() {
            let make = |at: usize, values: &mut Values, relations: &mut Values| {
                self.template.make(at, ids, values, relations)?;
                placed(&self.origins, at, ids[at], ids[0]).into_iter().for_each(|origin| values.push(origin, true));
                Ok(())
            };
            make(0, &mut root.values, &mut root.relations)?;
            init(index, &mut root);
            check(&root.values)?;
            arrivals.add(ids[0], |values, relations| {
                transfer(root.values.len(), &mut root.values, values);
                transfer(root.relations.len(), &mut root.relations, relations);
                Ok(())
            })?;
            (1..ids.len()).try_for_each(|at| arrivals.add(ids[at], |values, relations| make(at, values, relations)))?;
        }
        Ok(arrivals)
    }
}

/// Writes each [`numbered`] entity of a prefab as its path.
struct PathsFromRoot(Arc<Template>);

impl EntityNames for PathsFromRoot {
    fn read(&self, _: &str) -> Result<Entity, String> {
        Err("an entity cannot be read while a prefab's values are written".into())
    }

    fn write(&self, entity: Entity) -> Result<String, String> {
        let Some(root) = self.0.lineage.first().filter(|_| (entity.index() as usize) < self.0.len()) else {
            return Ok(NOBODY.into());
        };
        Ok(format!(".{}", &path_of(&self.0.lineage, entity.index())[root.name.as_deref().unwrap_or("*").len()..]))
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
        crate::base::or_panic(self.get_mut().ok_or_else(missing))
    }

    /// Adds or replaces components, as [`World::insert`] does.
    pub fn insert(&mut self, bundle: impl Bundle) -> &mut Self {
        let parts = bundle.into_parts();
        let shape = parts.shape();
        self.values.discard(&shape.infos);
        self.relations.discard(&shape.infos);
        parts.give(&mut self.values);
        self
    }

    pub(crate) fn get_erased(&mut self, info: &Info) -> Option<RefMut<'_>> {
        let at = self.values.infos().position(|known| known == info)?;
        Some(self.values.get_ref_mut(at).1)
    }

    pub(crate) fn insert_erased(&mut self, info: &'static Info, value: AnyValue) {
        self.values.discard(&[info]);
        self.relations.discard(&[info]);
        self.values.push_boxed(info, value, true);
    }
}

/// Makes an init function for a batch of one.
fn once(init: impl FnOnce(&mut Draft)) -> impl FnMut(usize, &mut Draft) {
    let mut init = Some(init);
    move |_, draft| init.take().into_iter().for_each(|init| init(draft))
}

/// Spawning prefabs. Each call returns the roots, and fails where [`try_spawn`](Self::try_spawn) would, or if the
/// world has too few ids left. A call that fails, or whose init function panics, changes nothing.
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
        match &*prefab.template.lineage {
            [Lineage { name: None, .. }] if prefab.template.remade.is_empty() && prefab.origins.is_empty() => {
                let count = prefab.entities(count, self.state.entities().room(&Reserved::default()))?;
                self.spawn_clones(&prefab.template.cloned, count)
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
        let entities = prefab.entities(count, self.state.entities().room(&Reserved::default()))?;
        let (ids, reserved) = self.promise_ids(entities);
        let arrivals = prefab.arrivals(&ids, init, &|root| self.check_spawn(root))?;
        self.hold_and_place(reserved, arrivals)?;
        Ok(prefab.roots(&ids))
    }
}

/// Spawning prefabs. The roots' ids are known at once, and an init function runs at once too. A batch for
/// which the world has too few ids returns no roots, and becomes the system's error.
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
        let entities = prefab.entities(count, self.room()).unwrap_or_else(|error| {
            self.try_queue(|_| Err(error));
            0
        });
        let ids: Vec<_> = (0..entities).map(|_| self.promise()).collect();
        let (roots, arrivals) = (prefab.roots(&ids), prefab.arrivals(&ids, init, &|_| Ok(())));
        self.place(ids, arrivals);
        roots
    }

    fn place(&mut self, ids: Vec<Entity>, arrivals: Result<Arrivals>) {
        self.try_queue(move |world| {
            let own = OnceCell::<HashSet<_>>::new();
            let is_outside = |target: Entity| !own.get_or_init(|| ids.iter().copied().collect()).contains(&target);
            let awaited = arrivals.as_ref().ok().and_then(|it| world.awaited_target(&it.values, &is_outside));
            match awaited.and_then(|target| world.postponed(target)) {
                Some(mut later) => later.place(ids, arrivals),
                None => HeldIds { world, ids }.world.place(arrivals?)?,
            }
            Ok(())
        });
    }
}

impl fmt::Debug for Prefab {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prefab").field("name", &self.name).field("entities", &self.template.len()).finish()
    }
}

impl fmt::Debug for Draft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.values.iter().chain(self.relations.iter()).map(|(tag, _)| &tag.info.name).collect();
        f.debug_struct("Draft").field("components", &names).finish()
    }
}
