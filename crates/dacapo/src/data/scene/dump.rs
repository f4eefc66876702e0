//! Writes entities as a scene.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use serde_json::{Value, json};

use super::outline::VERSION;
use crate::base::sort_by_key;
use crate::data::Registry;
use crate::data::codec::entity::{EntityNames, NOBODY, with_entity_names};
use crate::data::codec::json::write_inline;
use crate::data::error::{DataError, DataErrorKind, Result};
use crate::data::registry::by_name::owner;
use crate::data::registry::entry::{Entry, Role};
use crate::erased::Ref;
use crate::{ChildOf, Entity, Name, World};

/// Levels of `children` that leave room for the deepest value. Entities below are listed with a `child_of`.
const NESTING: usize = 30;

impl Registry {
    /// Writes a world's entities and resources as a scene, with the entities in the order of their indices.
    ///
    /// A scene is not the exact world, as a save is: it has no ids, tick or events.
    ///
    /// # Errors
    /// If the world holds a component or a resource that is state and is not registered, or that would not load again.
    pub fn dump(&self, world: &World) -> Result<String, DataError> {
        let parents = world.relations::<ChildOf>();
        let mut roots: Vec<_> = world.entities().filter(|&entity| parents.target(entity).is_none()).collect();
        roots.sort_unstable();
        Dump::new(self, world, &roots).write(&roots, true)
    }

    /// Writes these entities and their descendants as a scene, without their parents and without resources.
    ///
    /// # Errors
    /// If one is gone or cosmetic, has state that is not registered, or refers to a living entity that is not
    /// among them.
    pub fn dump_entities(&self, world: &World, entities: &[Entity]) -> Result<String, DataError> {
        let (tree, mut all) = (world.relations::<ChildOf>(), HashSet::new());
        let mut waiting = entities.to_vec();
        while let Some(entity) = waiting.pop() {
            if world.entity(entity)?.id().is_cosmetic() {
                return Err(DataError::invalid("a cosmetic entity cannot be dumped").owned_by(owner(world, entity)));
            }
            if all.insert(entity) {
                waiting.extend(tree.sources(entity));
            }
        }
        let mut seen = HashSet::new();
        let is_root =
            |entity: &Entity| tree.target(*entity).is_none_or(|it| !all.contains(&it)) && seen.insert(*entity);
        let roots: Vec<_> = entities.iter().copied().filter(is_root).collect();
        Dump::new(self, world, &roots).write(&roots, false)
    }
}

/// What the entities are called in the text.
#[derive(Default)]
struct Labels {
    /// Each one's number in the dump, and its name if that is enough to find it.
    dumped: HashMap<Entity, (usize, Option<Name>)>,
    /// Those whose number has been used, so that they need an `id`.
    numbered: RefCell<HashSet<Entity>>,
    /// The present value's handles of entities that are not dumped, each with a number from 1.
    outsiders: RefCell<BTreeMap<Entity, usize>>,
    /// Whether those are written with their numbers.
    tells_outsiders_apart: Cell<bool>,
    /// The entities of the present value by their labels, with which it is read back.
    written: RefCell<HashMap<String, Entity>>,
}

impl EntityNames for Labels {
    fn read(&self, text: &str) -> Result<Entity, String> {
        Ok(self.written.borrow().get(text).copied().unwrap_or(Entity::PLACEHOLDER))
    }

    fn write(&self, entity: Entity) -> Result<String, String> {
        let label = match self.dumped.get(&entity) {
            Some((_, Some(name))) => name.to_string(),
            Some((number, None)) => {
                self.numbered.borrow_mut().insert(entity);
                format!("#{number}")
            }
            None => {
                let mut outsiders = self.outsiders.borrow_mut();
                let next = outsiders.len() + 1;
                let number = *outsiders.entry(entity).or_insert(next);
                if !self.tells_outsiders_apart.get() || entity == Entity::PLACEHOLDER {
                    return Ok(NOBODY.into());
                }
                format!("{NOBODY}/{number}")
            }
        };
        self.written.borrow_mut().insert(label.clone(), entity);
        Ok(label)
    }
}

/// The lines of an object's members, without commas.
type Lines = Vec<String>;

struct Dump<'a> {
    registry: &'a Registry,
    world: &'a World,
    labels: Rc<Labels>,
    /// Each entity before its children, with its level.
    order: Vec<(Entity, usize)>,
    /// The types that are past their first version, for components and for resources.
    versions: [BTreeMap<&'a str, u32>; 2],
    unregistered: BTreeSet<String>,
}

impl<'a> Dump<'a> {
    fn new(registry: &'a Registry, world: &'a World, roots: &[Entity]) -> Self {
        let (tree, mut order) = (world.relations::<ChildOf>(), Vec::new());
        let mut waiting: Vec<_> = roots.iter().rev().map(|&root| (root, 0)).collect();
        while let Some((entity, level)) = waiting.pop() {
            order.push((entity, level));
            let first = waiting.len();
            waiting.extend(tree.sources(entity).map(|child| (child, level + 1)));
            waiting[first..].reverse();
        }
        let mut uses = HashMap::<&Name, usize>::new();
        order.iter().filter_map(|&(entity, _)| world.get(entity)).for_each(|name| *uses.entry(name).or_default() += 1);
        let finds_it = |name: &&Name| uses[name] == 1 && !name.starts_with(['#', '.']) && !name.contains('/');
        let label = |(number, &(entity, _))| (entity, (number, world.get::<Name>(entity).filter(finds_it).cloned()));
        let dumped = order.iter().enumerate().map(label).collect();
        let labels = Rc::new(Labels { dumped, ..Labels::default() });
        Self { registry, world, labels, order, versions: Default::default(), unregistered: BTreeSet::new() }
    }

    fn write(mut self, roots: &[Entity], with_resources: bool) -> Result<String> {
        let order = std::mem::take(&mut self.order);
        let components = |dump: &mut Self, &(entity, level)| {
            dump.components(entity, level).map_err(|error| error.owned_by(owner(dump.world, entity)))
        };
        let described: Vec<_> = order.iter().map(|place| components(&mut self, place)).collect::<Result<_>>()?;
        let resources = if with_resources { self.resources()? } else { Lines::new() };
        if !self.unregistered.is_empty() {
            let list = Vec::from_iter(self.unregistered).join(", ");
            let error = DataError::new(DataErrorKind::Unregistered, format!("state is not registered: {list}"));
            return Err(error.help("name each type in the registry, or declare it `transient`"));
        }

        let mut text = Text { out: format!("{{\n  \"version\": {VERSION}"), indent: 1, first: false };
        if !self.world.requirements.is_empty() {
            text.item(&line("add_required", &false.into()));
        }
        let groups = ["components", "resources"].into_iter().zip(&self.versions).filter(|group| !group.1.is_empty());
        text.object("types", &groups.map(|(role, versions)| line(role, &json!(versions))).collect::<Lines>());
        text.open("\"entities\": [");
        let mut deep = Vec::new();
        roots.iter().for_each(|&root| self.entity(&mut text, &described, root, 0, &mut deep));
        deep.iter().for_each(|&entity| self.entity(&mut text, &described, entity, NESTING + 1, &mut Vec::new()));
        text.close(']');
        text.object("resources", &resources);
        Ok(text.out + "\n}\n")
    }

    fn value(&mut self, entry: &'a Entry, value: Ref<'_>) -> Result<String> {
        if entry.version() > 1 {
            self.versions[entry.role as usize].insert(&entry.name, entry.version());
        }
        let labels = &self.labels;
        let value = with_entity_names(Some(labels.clone()), || {
            let default = entry.default_json()?;
            let write = |apart| {
                labels.tells_outsiders_apart.set(apart);
                labels.outsiders.take();
                labels.written.take();
                entry.to_scene_json(value, default.as_ref())
            };
            // As keys of a map or members of a set, handles of despawned entities cannot all be the same one.
            match write(false) {
                Ok((json, intact)) if intact || labels.outsiders.borrow().len() < 2 => Ok(json),
                _ => write(true).map(|(json, _)| json),
            }
        })?;
        let is_left_out = |entity: &Entity| !entity.is_cosmetic() && self.world.contains(*entity);
        if let Some(outsider) = self.labels.outsiders.take().into_keys().find(is_left_out) {
            let message = format!("refers to {}, which is not being dumped", owner(self.world, outsider));
            return Err(DataError::new(DataErrorKind::NotFound, message)
                .in_type(&entry.name)
                .help("dump that one too"));
        }
        Ok(line(&entry.name, &value))
    }

    /// An entity's components, and the names of the disabled ones.
    fn components(&mut self, entity: Entity, level: usize) -> Result<(Lines, Vec<&'a str>)> {
        let (world, mut parts) = (self.world, Vec::new());
        for part in world.entity(entity)?.components().filter(|part| part.is_state()) {
            match self.registry.entry_of(part.info) {
                Some(_) if level == 0 && part.info.vtable.is::<ChildOf>() => {}
                Some(entry) => parts.push((entry, part.is_enabled())),
                None => _ = self.unregistered.insert(format!("component {}", part.info)),
            }
        }
        sort_by_key(&mut parts, |&(entry, _)| &entry.name);
        let disabled = parts.iter().filter(|(_, enabled)| !enabled).map(|(entry, _)| &*entry.name).collect();
        let implied =
            |entry: &Entry| entry.info.vtable.is::<Name>() || entry.info.vtable.is::<ChildOf>() && level <= NESTING;
        let listed = parts.into_iter().filter(|(entry, _)| !implied(entry));
        let lines =
            listed.map(|(entry, _)| self.value(entry, world.state.get_ref(entry.info, entity).expect("listed")));
        Ok((lines.collect::<Result<_>>()?, disabled))
    }

    fn resources(&mut self) -> Result<Lines> {
        let (registry, world) = (self.registry, self.world);
        for info in world.resources.present().map(|field| field.info) {
            if info.is_state() && !info.hidden && info.channel.is_none() && registry.entry_of(info).is_none() {
                self.unregistered.insert(format!("resource {info}"));
            }
        }
        let entries = registry.resources().filter_map(|name| registry.lookup(Role::Resource, name));
        let present = entries.filter_map(|entry| Some((entry, world.resources.get_ref(entry.info)?)));
        present.filter(|(entry, _)| entry.info.is_state()).map(|(entry, value)| self.value(entry, value)).collect()
    }

    fn entity(
        &self,
        text: &mut Text,
        described: &[(Lines, Vec<&str>)],
        entity: Entity,
        level: usize,
        deep: &mut Vec<Entity>,
    ) {
        let (tree, number) = (self.world.relations::<ChildOf>(), self.labels.dumped[&entity].0);
        let (components, disabled) = &described[number];
        text.open("{");
        if let Some(name) = self.world.get::<Name>(entity) {
            text.item(&line("name", &name.as_str().into()));
        }
        if self.labels.numbered.borrow().contains(&entity) {
            text.item(&line("id", &number.to_string().into()));
        }
        text.object("components", components);
        if !disabled.is_empty() {
            text.item(&line("disabled", &disabled.as_slice().into()));
        }
        if level == NESTING {
            deep.extend(tree.descendants(entity));
        } else if level < NESTING && tree.sources(entity).next().is_some() {
            text.open("\"children\": [");
            tree.sources(entity).for_each(|child| self.entity(text, described, child, level + 1, deep));
            text.close(']');
        }
        text.close('}');
    }
}

fn line(key: &str, value: &Value) -> String {
    let mut line = format!("{}: ", Value::from(key));
    write_inline(&mut line, value);
    line
}

/// Indented JSON, one item to a line.
struct Text {
    out: String,
    indent: usize,
    /// Whether nothing has been written since the last opening bracket.
    first: bool,
}

impl Text {
    fn new_line(&mut self) {
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n("  ", self.indent));
    }

    fn item(&mut self, item: &str) {
        if !std::mem::take(&mut self.first) {
            self.out.push(',');
        }
        self.new_line();
        self.out.push_str(item);
    }

    fn open(&mut self, opening: &str) {
        self.item(opening);
        (self.indent, self.first) = (self.indent + 1, true);
    }

    fn close(&mut self, bracket: char) {
        self.indent -= 1;
        if !std::mem::take(&mut self.first) {
            self.new_line();
        }
        self.out.push(bracket);
    }

    /// Writes a member that is an object, unless it would be empty.
    fn object(&mut self, key: &str, members: &[String]) {
        if !members.is_empty() {
            self.open(&format!("\"{key}\": {{"));
            members.iter().for_each(|member| self.item(member));
            self.close('}');
        }
    }
}
