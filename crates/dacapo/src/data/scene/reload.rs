//! Applies the difference between two readings of a scene to the entities that came from the first.
//!
//! Every new value is made before the world is touched, so a reload that fails changes nothing.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Weak};

use super::Scene;
use super::origin::{Origin, origins, parts, placed};
use super::references::numbered;
use super::spawn::Arrivals;
use super::template::Template;
use crate::component::{Info, Spec};
use crate::data::codec::entity::with_entity_names;
use crate::data::error::{DataError, DataErrorKind, Result};
use crate::data::registry::by_name::{owner, put_resource, replace};
use crate::data::registry::entry::Entry;
use crate::erased::{AnyValue, Ref};
use crate::store::Reserved;
use crate::{Entity, Name, Resource, World};

/// Makes [`Scene::reload`] refuse a world for as long as it exists. A network session holds one, since its peers
/// would not make the same edit.
#[derive(Debug)]
#[must_use = "reloads are allowed again once it is dropped"]
pub struct ReloadLock {
    _held: Arc<()>,
}

/// The resource that tells whether any [`ReloadLock`] of a world is left.
struct ReloadLocks(Weak<()>);

impl Resource for ReloadLocks {
    const SPEC: Spec<Self> = Spec::transient().hidden();
}

impl ReloadLock {
    /// Locks `world`.
    pub fn new(world: &mut World) -> Self {
        let held = Self::of(world).unwrap_or_default();
        world.resources.insert(ReloadLocks(Arc::downgrade(&held)));
        Self { _held: held }
    }

    fn of(world: &World) -> Option<Arc<()>> {
        world.resources.get::<ReloadLocks>()?.0.upgrade()
    }
}

impl Scene {
    /// Replaces this [linked](Self::linked) scene with a new reading of its files, and brings `world` into line. Returns
    /// how many entities and resources changed.
    ///
    /// A field that still equals the old scene's takes the new one's value, and any other keeps its own. Components,
    /// children and entities that the files have gained are added, and those that they have lost are removed. Get
    /// each [`prefab`](Self::prefab) again afterwards, since one that was kept still spawns the old values.
    ///
    /// Like any edit between ticks, it can be rewound, and a [`History`](crate::History) notes it.
    ///
    /// # Errors
    /// If this scene is not linked, the world is in a network match, a prefab that has instances can no longer be
    /// spawned, or a type refuses a mix of old and new fields. Neither the world nor this scene changes then.
    pub fn reload(&mut self, world: &mut World, new: Self) -> Result<usize, DataError> {
        let refuse = |message, help| Err(DataError::new(DataErrorKind::NotAllowed, message).help(help));
        let Some(link) = self.link.clone() else {
            return refuse(
                "the scene is not linked, so its entities cannot be found",
                "spawn from `scene.linked(name)`",
            );
        };
        if ReloadLock::of(world).is_some() {
            return refuse("a scene cannot be reloaded during a network match", "its peers would not change with it");
        }
        let (new, mut instances) = (new.linked(&link), instances(world, &link));
        // The scene's own template holds its resources, whether or not it has entities.
        instances.entry(None).or_default();
        instances.retain(|prefab, _| {
            prefab.as_deref().is_none_or(|name| [&*self, &new].iter().all(|it| it.outline.prefabs.contains_key(name)))
        });
        let comparisons = instances.keys().map(|prefab| Comparison::new([self, &new], &link, prefab.as_deref()));
        let comparisons: Vec<_> = comparisons.collect::<Result<_>>()?;

        let mut edits = Edits::default();
        with_entity_names(None, || {
            let mut scene_ids = None;
            for (comparison, (prefab, instances)) in comparisons.iter().zip(&instances) {
                for (&first, members) in instances {
                    let ids = edits.instance(world, comparison, first, members)?;
                    scene_ids = scene_ids.or(prefab.is_none().then_some(ids));
                }
            }
            edits.resources(world, &comparisons[0], scene_ids)
        })?;
        let changed = world.arriving(|world| edits.apply(world));
        *self = new;
        Ok(changed)
    }
}

/// The living entities of one instance, by their parts. A part has several if its entity was cloned.
type InstanceMembers = BTreeMap<Name, Vec<Entity>>;

/// The instances of a scene in a world, by their prefab and then by their first entity.
fn instances(world: &World, scene: &str) -> BTreeMap<Option<String>, BTreeMap<Entity, InstanceMembers>> {
    let mut linked: Vec<_> = world.entities().filter(|entity| !entity.is_cosmetic()).collect();
    linked.sort_unstable();
    let mut found = BTreeMap::<_, BTreeMap<_, InstanceMembers>>::new();
    for entity in linked {
        let Some(origin) = world.get::<Origin>(entity).filter(|origin| origin.scene() == scene) else { continue };
        let instance =
            found.entry(origin.prefab().map(String::from)).or_default().entry(origin.first.unwrap_or(entity));
        instance.or_default().entry(origin.part.clone()).or_default().push(entity);
    }
    found
}

/// The old and the new template of one prefab or of the scene itself, and how they differ.
struct Comparison {
    templates: [Arc<Template>; 2],
    parts: [Vec<Name>; 2],
    /// For the new template's entities.
    origins: Vec<Option<Origin>>,
    /// The old and the new number of each entity that differs, and the types that do.
    changed: Vec<([usize; 2], Vec<&'static Info>)>,
    /// The entities that only the old template has, and only the new one.
    removed: Vec<usize>,
    added: Vec<usize>,
}

/// A component in a template, and whether it is enabled.
type Written<'t> = (&'t Entry, AnyValue, bool);

fn take<'t>(components: &mut Vec<Written<'t>>, info: &Info) -> Option<Written<'t>> {
    Some(components.remove(components.iter().position(|it| it.0.info == info)?))
}

impl Comparison {
    fn new([old, new]: [&Scene; 2], link: &Name, prefab: Option<&str>) -> Result<Self> {
        let template = |scene: &Scene| prefab.map_or(Ok(scene.template.clone()), |name| scene.compile(name));
        let templates = [template(old)?, template(new)?];
        let parts = [(0, old), (1, new)].map(|(side, scene)| parts(&templates[side], &scene.outline, prefab.is_some()));
        let mut unmatched: HashMap<_, _> = parts[0].iter().zip(0..).collect();
        let in_old: Vec<Option<usize>> = parts[1].iter().map(|part| unmatched.remove(part)).collect();
        let mut removed = Vec::from_iter(unmatched.into_values());
        removed.sort_unstable();
        let added = (0..in_old.len()).filter(|&at| in_old[at].is_none()).collect();

        // A part has one made-up id on both sides, so that references to it compare equal.
        let old_ids = Vec::from_iter((0..parts[0].len() as u32).map(numbered));
        let new_ids = in_old.iter().zip(old_ids.len()..).map(|(old, spare)| numbered(old.unwrap_or(spare) as u32));
        let (new_ids, mut changed, mut scratch) = (Vec::from_iter(new_ids), Vec::new(), Default::default());
        for (was, is) in in_old.iter().enumerate().filter_map(|(is, was)| Some(((*was)?, is))) {
            let (mut before, mut differing) = (templates[0].components(was, &old_ids)?, Vec::new());
            for (entry, value, enabled) in templates[1].components(is, &new_ids)? {
                let same = |old: Written<'_>| old.2 == enabled && entry.alike(old.1.get(), value.get(), &mut scratch);
                differing.extend((!take(&mut before, entry.info).is_some_and(same)).then_some(entry.info));
            }
            differing.extend(before.iter().map(|gone| gone.0.info));
            if !differing.is_empty() || templates[0].lineage[was].name != templates[1].lineage[is].name {
                changed.push(([was, is], differing));
            }
        }
        let origins = origins(link, prefab, &templates[1], &new.outline);
        Ok(Self { templates, parts, origins, changed, removed, added })
    }

    /// The ids of the old and the new template's entities in one instance. One that is gone names nothing.
    fn ids(&self, members: &InstanceMembers) -> [Vec<Entity>; 2] {
        let id = |part| members.get(part).map_or(Entity::PLACEHOLDER, |entities| entities[0]);
        self.parts.each_ref().map(|parts| parts.iter().map(id).collect())
    }
}

/// One change to an entity that is already in the world.
enum EntityEdit<'t> {
    /// Adds or replaces a component.
    Put(Written<'t>),
    Switch(&'static Info, bool),
    Remove(&'static Info),
    Rename(Name),
    Despawn,
}

/// All that a reload will do to the world.
#[derive(Default)]
struct Edits<'t> {
    reserved: Reserved,
    arrivals: Arrivals,
    spawned: usize,
    /// Those of one entity stand together.
    entities: Vec<(Entity, EntityEdit<'t>)>,
    resources: Vec<(&'t Entry, AnyValue)>,
}

impl<'t> Edits<'t> {
    /// Returns the instance's [`ids`](Comparison::ids), with those of the entities that it gains.
    fn instance(
        &mut self,
        world: &World,
        of: &'t Comparison,
        first: Entity,
        members: &InstanceMembers,
    ) -> Result<[Vec<Entity>; 2]> {
        let ([old, new], mut ids) = (&of.templates, of.ids(members));
        let mut added = Vec::new();
        for &at in &of.added {
            let parent_is_gone = new.lineage[at].parent.is_some_and(|it| ids[1][it as usize] == Entity::PLACEHOLDER);
            if ids[1][at] == Entity::PLACEHOLDER && !parent_is_gone {
                ids[1][at] = world.state.entities().promise(&mut self.reserved);
                added.push(at);
            }
        }
        self.spawned += added.len();
        for at in added {
            self.arrivals.add(ids[1][at], |values, relations| {
                placed(&of.origins, at, ids[1][at], first).into_iter().for_each(|origin| values.push(origin, true));
                new.make(at, &ids[1], values, relations)
            })?;
        }
        let holders = |old_at: usize| members.get(&of.parts[0][old_at]).into_iter().flatten().copied();
        for &([was, is], ref types) in &of.changed {
            for entity in holders(was) {
                let (mut before, mut after) = (old.components(was, &ids[0])?, new.components(is, &ids[1])?);
                for &info in types {
                    let edit = component_edit(world, entity, info, take(&mut before, info), take(&mut after, info));
                    let edit = edit.map_err(|error| error.owned_by(owner(world, entity)))?;
                    self.entities.extend(edit.map(|edit| (entity, edit)));
                }
                let (was, is) = (old.lineage[was].name.as_ref(), new.lineage[is].name.as_ref());
                if was != is && world.get::<Name>(entity) == was {
                    let edit = is.cloned().map_or(EntityEdit::Remove(Info::of::<Name>()), EntityEdit::Rename);
                    self.entities.push((entity, edit));
                }
            }
        }
        self.entities.extend(of.removed.iter().flat_map(|&at| holders(at)).map(|entity| (entity, EntityEdit::Despawn)));
        Ok(ids)
    }

    /// Their references are to `ids`, those of one copy of the scene, if the world has any.
    fn resources(&mut self, world: &World, of: &'t Comparison, ids: Option<[Vec<Entity>; 2]>) -> Result<()> {
        let ids = ids.unwrap_or_else(|| of.ids(&InstanceMembers::new()));
        let before = of.templates[0].resources(&ids[0])?;
        for (entry, new) in of.templates[1].resources(&ids[1])? {
            let old = before.iter().find(|old| old.0.info == entry.info).map(|old| old.1.get());
            let value = match (world.resources.get_ref(entry.info), old) {
                (Some(own), Some(old)) => entry.followed(own, old, new)?,
                (own, old) => own.or(old).is_none().then_some(new),
            };
            self.resources.extend(value.map(|value| (entry, value)));
        }
        Ok(())
    }

    /// A hook may despawn anything on the way, so an edit that no longer applies is passed over.
    fn apply(self, world: &mut World) -> usize {
        let mut edited = Vec::from_iter(self.entities.iter().map(|edit| edit.0));
        edited.dedup();
        let changed = self.spawned + edited.len() + self.resources.len();
        self.resources.into_iter().for_each(|(entry, value)| put_resource(world, entry, value));
        _ = world.hold_and_place(self.reserved, self.arrivals);
        for (entity, edit) in self.entities {
            match edit {
                EntityEdit::Put((entry, value, enabled)) => _ = replace(world, entity, entry, value, enabled),
                EntityEdit::Switch(info, enabled) => _ = world.toggle(info, entity, enabled),
                EntityEdit::Remove(info) => _ = world.discard(entity, info),
                EntityEdit::Rename(name) => _ = world.insert(entity, name),
                EntityEdit::Despawn => _ = world.despawn_if_alive(entity),
            }
        }
        changed
    }
}

/// What becomes of one of an entity's components, given what the old and the new template have for it.
fn component_edit<'t>(
    world: &World,
    entity: Entity,
    info: &'static Info,
    old: Option<Written<'t>>,
    new: Option<Written<'t>>,
) -> Result<Option<EntityEdit<'t>>> {
    let own: Option<(Ref<'_>, bool)> = world.state.get_ref(info, entity).zip(world.state.is_enabled(info, entity));
    Ok(match (own, old, new) {
        (Some(_), Some(_), None) => Some(EntityEdit::Remove(info)),
        (None, None, Some(new)) => Some(EntityEdit::Put(new)),
        (Some((own, is_on)), Some((_, old, was_on)), Some((entry, new, now_on))) => {
            let enabled = if is_on == was_on { now_on } else { is_on };
            match entry.followed(own, old.get(), new)? {
                Some(value) => Some(EntityEdit::Put((entry, value, enabled))),
                None => (enabled != is_on).then_some(EntityEdit::Switch(info, enabled)),
            }
        }
        // The game has removed it, or has added one of its own.
        _ => None,
    })
}
