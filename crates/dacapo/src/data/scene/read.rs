//! Reads the files of a scene into its outline, and checks their keys and names.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::outline::{Declaration, Outline, VERSION, find_prefab, label};
use super::recipe::{Given, SceneType};
use crate::Name;
use crate::data::codec::json::{JsonMember, JsonNode, JsonText};
use crate::data::error::{DataError, DataErrorKind, Result, quote};
use crate::data::registry::Registry;
use crate::data::registry::entry::Role;

/// Reads files that are laid over one another, lowest first.
pub(super) fn outline(registry: &Registry, texts: Arc<[JsonText]>) -> Result<Outline> {
    let (declarations, prefabs, homes, entities, resources, types) = Default::default();
    let migrations = registry.has_migrations().then(|| registry.clone());
    let outline = Outline {
        texts: texts.clone(),
        declarations,
        prefabs,
        homes,
        entities,
        resources,
        types,
        migrations,
        exact: false,
    };
    let mut reader = OutlineReader { registry, outline, files: Vec::new() };

    // Any file may use any prefab, so all are named before one is read.
    let (mut bodies, mut rest) = (Vec::new(), Vec::new());
    for root in texts.iter().map(JsonText::root) {
        check_version(root)?;
        let [_, types, prefabs, patches, entities, resources, add_required] =
            root.pick("a scene", ["version", "types", "prefabs", "patches", "entities", "resources", "add_required"])?;
        reader.outline.exact |= !add_required.map_or(Ok(true), flag)?;
        reader.start_file(types)?;
        members(prefabs)?.into_iter().try_for_each(|prefab| reader.name_prefab(prefab, &mut bodies))?;
        rest.push((patches, entities, resources));
    }
    for (at, body) in bodies.into_iter().enumerate() {
        reader.outline.declarations[at] = reader.part_of_prefab(at, body, Nesting::Prefab)?;
    }
    for &(patches, ..) in &rest {
        members(patches)?.into_iter().try_for_each(|patch| reader.patch(patch))?;
    }
    for (_, entities, resources) in rest {
        let entities = reader.list(entities, Nesting::Entity)?;
        let resources = reader.values(resources, Role::Resource, &mut Declaration::default())?;
        reader.outline.entities.extend(entities);
        reader.outline.resources.extend(resources);
    }
    check_removed_children(&reader.outline).map(|()| reader.outline)
}

/// Where a declaration stands, which decides the keys that it may have.
#[derive(Clone, Copy, PartialEq)]
enum Nesting {
    Prefab,
    PrefabChild,
    Entity,
}

/// What one file's names of components and of resources mean.
#[derive(Default)]
struct FileTypes<'t> {
    /// What `types` says, by present name.
    versions: [BTreeMap<Arc<str>, u32>; 2],
    /// Each name that has been met, with its version. It has no type if the program no longer does.
    met: [BTreeMap<Cow<'t, str>, (Option<Arc<SceneType>>, u32)>; 2],
}

struct OutlineReader<'r, 't> {
    registry: &'r Registry,
    outline: Outline,
    files: Vec<FileTypes<'t>>,
}

impl<'t> OutlineReader<'_, 't> {
    fn start_file(&mut self, types: Option<JsonNode<'_>>) -> Result<()> {
        let groups = types.map(|types| types.pick("`types`", ["components", "resources"])).transpose()?;
        let file = self.files.push_mut(FileTypes::default());
        for (group, role) in groups.into_iter().flatten().zip([Role::Component, Role::Resource]) {
            for JsonMember { name, key, value } in members(group)? {
                let entry = self.registry.entry_unless_gone(role, &name).map_err(|error| key.blame(error))?;
                let (name, version) = (entry.map_or_else(|| name.into(), |it| it.name.clone()), whole_number(value)?);
                entry.map_or(Ok(()), |entry| entry.check_version(version)).map_err(|error| value.blame(error))?;
                if file.versions[role as usize].insert(name.clone(), version).is_some() {
                    return Err(key.blame(given_twice(&name)));
                }
            }
        }
        Ok(())
    }

    /// The type that a name means, unless the program no longer has it, and the version that its file is written in.
    fn named_type(
        &mut self,
        role: Role,
        node: JsonNode<'t>,
        name: Cow<'t, str>,
    ) -> Result<(Option<Arc<SceneType>>, u32)> {
        let (file, types) = (&mut self.files[node.span().text()], &mut self.outline.types);
        if let Some(known) = file.met[role as usize].get(&name) {
            return Ok(known.clone());
        }
        let entry = self.registry.entry_unless_gone(role, &name).map_err(|error| node.blame(error))?;
        let version = file.versions[role as usize].get(entry.map_or(&*name, |entry| &entry.name)).copied().unwrap_or(1);
        let of = entry.map(|entry| SceneType::among(types, entry)).transpose().map_err(|error| node.blame(error))?;
        Ok(file.met[role as usize].entry(name).or_insert((of, version)).clone())
    }

    /// The present name of a component in a list of them.
    fn component_name(&mut self, item: JsonNode<'t>) -> Result<Arc<str>> {
        match self.named_type(Role::Component, item, item.string()?)? {
            (Some(of), _) => Ok(of.entry.name.clone()),
            (None, _) => item.string().map(Arc::from),
        }
    }

    fn name_prefab(&mut self, prefab: JsonMember<'t>, bodies: &mut Vec<JsonNode<'t>>) -> Result<()> {
        let (outline, name) = (&mut self.outline, Arc::<str>::from(prefab.name));
        if let Some(first) = outline.prefabs.insert(name.clone(), bodies.len()) {
            let file = outline.texts[bodies[first].span().text()].file();
            let error = DataError::invalid(format!("the prefab {} is already defined in {file}", quote(&name)));
            return Err(prefab.key.blame(error.help("to change it, list it under `patches`; or rename this one")));
        }
        outline.homes.push(name);
        outline.declarations.push(Declaration::default());
        bodies.push(prefab.value);
        Ok(())
    }

    fn part_of_prefab(&mut self, prefab: usize, node: JsonNode<'t>, nesting: Nesting) -> Result<Declaration> {
        let home = self.outline.homes[prefab].clone();
        let declaration = self.declaration(node, nesting).map_err(|error| error.owned_by(label("prefab", &home)))?;
        self.outline.homes.resize(self.outline.declarations.len(), home);
        Ok(declaration)
    }

    fn patch(&mut self, patch: JsonMember<'t>) -> Result<()> {
        let prefab = find_prefab(&self.outline.prefabs, &patch.name).map_err(|error| patch.key.blame(error))?;
        let declaration = self.part_of_prefab(prefab, patch.value, Nesting::Prefab)?;
        let Outline { declarations, homes, .. } = &mut self.outline;
        declarations[prefab].extras_mut().patches.push(homes.len());
        declarations.push(declaration);
        homes.push(homes[prefab].clone());
        Ok(())
    }

    fn list(&mut self, list: Option<JsonNode<'t>>, nesting: Nesting) -> Result<Box<[usize]>> {
        let mut listed = Vec::new();
        for node in items(list)? {
            let name = || node.member("name")?.value.string().ok().filter(|_| nesting == Nesting::Entity);
            let declaration = self
                .declaration(node, nesting)
                .map_err(|error| name().iter().fold(error, |error, name| error.owned_by(label("entity", name))))?;
            listed.push(self.outline.declarations.len());
            self.outline.declarations.push(declaration);
        }
        Ok(listed.into())
    }

    fn declaration(&mut self, node: JsonNode<'t>, nesting: Nesting) -> Result<Declaration> {
        let (what, base) = if nesting == Nesting::Prefab { ("a prefab", "extends") } else { ("an entity", "prefab") };
        let keys = ["name", "id", base, "components", "disabled", "enabled", "children", "remove", "remove_children"];
        let [name, id, bases, components, disabled, enabled, children, removed, removed_children] =
            node.pick(what, keys)?;
        let mut read = Declaration { span: node.span(), ..Declaration::default() };
        read.name = name.map(JsonNode::string).transpose()?.map(Name::new);
        if let Some(id) = id {
            if nesting != Nesting::Entity {
                let error = DataError::invalid("an id cannot be given in a prefab, whose instances would share it");
                return Err(id.blame(error.help("give a name instead")));
            }
            read.extras_mut().id = Some((id.string()?.into(), id.span()));
        }
        if let Some(bases) = bases {
            let names = if bases.first() == b'[' { bases.items()?.collect() } else { vec![bases] };
            let find = |name: JsonNode<'_>| {
                let prefab = find_prefab(&self.outline.prefabs, &name.string()?).map_err(|error| name.blame(error))?;
                Ok((prefab, name.span()))
            };
            read.bases = names.into_iter().map(find).collect::<Result<_>>()?;
        }
        read.components = self.values(components, Role::Component, &mut read)?;
        read.components.iter_mut().for_each(|given| given.in_prefab = nesting != Nesting::Entity);
        for (list, on) in [(disabled, false), (enabled, true)] {
            items(list)?.try_for_each(|item| self.switch(item, on, &mut read))?;
        }
        for item in items(removed)? {
            let name = self.component_name(item)?;
            if &*name == "name" {
                return Err(item.blame(DataError::invalid("a name can be replaced, but not removed")));
            }
            read.extras_mut().removed.push(name);
        }
        for item in items(removed_children)? {
            read.extras_mut().removed_children.push((Name::new(item.string()?), item.span()));
        }
        read.children = self.list(children, if nesting == Nesting::Entity { nesting } else { Nesting::PrefabChild })?;
        Ok(read)
    }

    fn switch(&mut self, item: JsonNode<'t>, on: bool, read: &mut Declaration) -> Result<()> {
        let (name, switches) = (self.component_name(item)?, &mut read.extras_mut().switches);
        match switches.iter().find(|switch| switch.0 == name) {
            None => switches.push((name, on, item.span())),
            Some(switch) if switch.1 == on => {}
            Some(_) => {
                return Err(item.blame(DataError::invalid(format!("{} is both enabled and disabled", quote(&name)))));
            }
        }
        Ok(())
    }

    /// The values of the types that the program has. The others go to `owner`.
    fn values(&mut self, object: Option<JsonNode<'t>>, role: Role, owner: &mut Declaration) -> Result<Box<[Given]>> {
        let members = members(object)?;
        let mut values = Vec::<Given>::with_capacity(members.len());
        for JsonMember { name, key, value } in members {
            let (of, version) = self.named_type(role, key, name.clone())?;
            let Some(of) = of else {
                owner.extras_mut().retired.push((name.into(), version, value.span()));
                continue;
            };
            if of.is::<Name>() {
                return Err(key.blame(DataError::invalid("`name` goes beside `components`, and not inside it")));
            }
            if values.iter().any(|other| Arc::ptr_eq(&other.of, &of)) {
                return Err(key.blame(given_twice(&of.entry.name)));
            }
            values.push(Given { of, version, span: value.span(), in_prefab: false, parsed: None });
        }
        Ok(values.into())
    }
}

/// Removing a child that is not there does nothing, so that two files may both do it. This still finds a misspelling.
fn check_removed_children(outline: &Outline) -> Result<()> {
    let in_prefabs = &outline.declarations[..outline.homes.len()];
    let known: BTreeSet<_> = in_prefabs.iter().filter_map(|declaration| declaration.name.as_deref()).collect();
    let mut removed = outline.declarations.iter().flat_map(|declaration| &declaration.extras().removed_children);
    let Some((name, span)) = removed.find(|(name, _)| !known.contains(name.as_str())) else { return Ok(()) };
    let error = DataError::new(DataErrorKind::NotFound, format!("no prefab has a child named {}", quote(name)));
    Err(outline.blame(*span, error.suggest(name, &Vec::from_iter(known))))
}

fn check_version(root: JsonNode<'_>) -> Result<()> {
    let Some(version) = root.members()?.into_iter().find(|member| member.name == "version") else {
        let error = DataError::new(DataErrorKind::Version, "the scene does not give its format's version");
        return Err(root.blame(error.help(format!("add `\"version\": {VERSION}`"))));
    };
    match whole_number(version.value)? {
        VERSION => Ok(()),
        other => {
            let message = format!("the scene has format version {other}, and this program reads version {VERSION}");
            Err(version.value.blame(DataError::new(DataErrorKind::Version, message)))
        }
    }
}

fn flag(node: JsonNode<'_>) -> Result<bool> {
    node.value()?.as_bool().ok_or_else(|| node.blame(DataError::invalid("`add_required` is `true` or `false`")))
}

fn whole_number(node: JsonNode<'_>) -> Result<u32> {
    let number = node.value()?.as_f64().filter(|&number| f64::from(number as u32) == number);
    let wrong = || node.blame(DataError::new(DataErrorKind::Version, "a version is a whole number, without quotes"));
    number.map(|number| number as u32).ok_or_else(wrong)
}

fn members(object: Option<JsonNode<'_>>) -> Result<Vec<JsonMember<'_>>> {
    object.map_or(Ok(Vec::new()), JsonNode::members)
}

fn items(list: Option<JsonNode<'_>>) -> Result<impl Iterator<Item = JsonNode<'_>>> {
    Ok(list.map(JsonNode::items).transpose()?.into_iter().flatten())
}

fn given_twice(name: &str) -> DataError {
    DataError::invalid(format!("{} is given twice, under a present and a former name", quote(name)))
}
