//! The structure of a scene's text. Values stay as spans until it is known what they merge with.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::VERSION;
use super::recipe::Type;
use crate::Name;
use crate::data::Registry;
use crate::data::entry::Role;
use crate::data::error::{DataError, DataErrorKind, Result, quote, tame};
use crate::data::json::{Node, Source, Span};

/// One prefab, entity or child, as written.
#[derive(Default)]
pub(super) struct Spec {
    pub span: Span,
    pub name: Option<Name>,
    pub id: Option<(Box<str>, Span)>,
    /// The prefab that it extends or is an instance of.
    pub base: Option<(usize, Span)>,
    pub components: Vec<(Arc<Type>, Span)>,
    /// What `enabled` and `disabled` list.
    pub switches: Vec<(Arc<Type>, bool, Span)>,
    pub children: Vec<usize>,
}

pub(super) struct Outline {
    pub source: Source,
    /// The prefabs, then their children, then the entities and theirs.
    pub specs: Vec<Spec>,
    pub prefabs: BTreeMap<Arc<str>, usize>,
    /// For each spec that is a prefab or part of one, that prefab's name.
    pub homes: Vec<Arc<str>>,
    pub entities: Vec<usize>,
    pub resources: Vec<(Arc<Type>, Span)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Prefab,
    PrefabChild,
    Entity,
}

impl Outline {
    pub fn read(registry: &Registry, source: Source) -> Result<Self> {
        let mut reader = Reader {
            registry,
            versions: BTreeMap::new(),
            types: HashMap::new(),
            specs: Vec::new(),
            prefabs: BTreeMap::new(),
        };
        let root = source.root();
        let members = root.members()?;
        check_version(root, members.iter().find(|member| member.0 == "version").map(|member| member.2))?;
        let [_, types, prefabs, entities, resources] =
            pick(root, "a scene", ["version", "types", "prefabs", "entities", "resources"])?;
        if let Some(types) = types {
            reader.versions(types)?;
        }
        let homes = prefabs.map(|prefabs| reader.prefabs(prefabs)).transpose()?.unwrap_or_default();
        let entities = reader.list(entities, Place::Entity)?;
        let resources = reader.values(resources, Role::Resource)?;
        let Reader { specs, prefabs, .. } = reader;
        Ok(Self { source, specs, prefabs, homes, entities, resources })
    }

    pub fn prefab(&self, name: &str) -> Result<usize> {
        find_prefab(&self.prefabs, name)
    }

    /// Frees what is needed only to compile the scene's own entities.
    pub fn keep_only_prefabs(&mut self) {
        self.specs.truncate(self.homes.len());
        self.specs.shrink_to_fit();
        (self.entities, self.resources) = Default::default();
    }

    pub fn blame(&self, span: &Span, error: DataError) -> DataError {
        self.source.node(span).blame(error)
    }
}

/// How an error says whose value was at fault.
pub(super) fn label(kind: &str, name: &str) -> String {
    format!("{kind} {:?}", tame(name, 150))
}

fn find_prefab(prefabs: &BTreeMap<Arc<str>, usize>, name: &str) -> Result<usize> {
    prefabs.get(name).copied().ok_or_else(|| {
        let known: Vec<_> = prefabs.keys().map(|name| &**name).collect();
        DataError::new(DataErrorKind::NotFound, format!("there is no prefab {}", quote(name))).suggest(name, &known)
    })
}

fn check_version(root: Node<'_>, version: Option<Node<'_>>) -> Result<()> {
    let Some(node) = version else {
        let error = DataError::new(DataErrorKind::Version, "the scene does not give its format's version");
        return Err(root.blame(error.help(format!("add `\"version\": {VERSION}`"))));
    };
    match whole_number(node)? {
        VERSION => Ok(()),
        other => {
            let message = format!("the scene has format version {other}, and this program reads version {VERSION}");
            Err(node.blame(DataError::new(DataErrorKind::Version, message)))
        }
    }
}

fn whole_number(node: Node<'_>) -> Result<u32> {
    let number = node.value()?.as_f64().filter(|&number| f64::from(number as u32) == number);
    let wrong = || node.blame(DataError::new(DataErrorKind::Version, "a version is a whole number, without quotes"));
    number.map(|number| number as u32).ok_or_else(wrong)
}

/// The values of an object's `keys`, which are all that it may have. `null` counts as absent.
fn pick<'a, const N: usize>(object: Node<'a>, what: &str, keys: [&str; N]) -> Result<[Option<Node<'a>>; N]> {
    let mut picked = [None; N];
    for (name, key, value) in object.members()? {
        let Some(at) = keys.iter().position(|key| *key == name) else {
            let error = DataError::new(DataErrorKind::UnknownField, format!("{what} has no key {}", quote(&name)));
            return Err(key.blame(error.suggest(&name, &keys)));
        };
        picked[at] = Some(value).filter(|value| !value.is_null());
    }
    Ok(picked)
}

struct Reader<'r> {
    registry: &'r Registry,
    /// What `types` says, by the id of the type's `Info`.
    versions: BTreeMap<u32, u32>,
    types: HashMap<u32, Arc<Type>>,
    specs: Vec<Spec>,
    prefabs: BTreeMap<Arc<str>, usize>,
}

impl Reader<'_> {
    fn versions(&mut self, types: Node<'_>) -> Result<()> {
        let groups = pick(types, "`types`", ["components", "resources"])?;
        for (group, role) in groups.into_iter().zip([Role::Component, Role::Resource]) {
            for (name, key, value) in group.map(Node::members).transpose()?.unwrap_or_default() {
                let entry = self.registry.entry_unless_dropped(role, &name).map_err(|error| key.blame(error))?;
                let Some(entry) = entry else { continue };
                let version = whole_number(value)?;
                entry.check_version(version).map_err(|error| value.blame(error))?;
                if self.versions.insert(entry.info.id, version).is_some() {
                    return Err(key.blame(given_twice(&entry.name)));
                }
            }
        }
        Ok(())
    }

    /// `None` for a type that the program has dropped.
    fn named_type(&mut self, role: Role, name: Node<'_>) -> Result<Option<Arc<Type>>> {
        let entry = self.registry.entry_unless_dropped(role, &name.string()?).map_err(|error| name.blame(error))?;
        let Some(entry) = entry else { return Ok(None) };
        if !self.types.contains_key(&entry.info.id) {
            let version = self.versions.get(&entry.info.id).copied().unwrap_or(1);
            self.types.insert(entry.info.id, Arc::new(Type::new(entry, version).map_err(|error| name.blame(error))?));
        }
        Ok(self.types.get(&entry.info.id).cloned())
    }

    fn prefabs(&mut self, prefabs: Node<'_>) -> Result<Vec<Arc<str>>> {
        let members = prefabs.members()?;
        let mut homes: Vec<Arc<str>> = members.iter().map(|member| (*member.0).into()).collect();
        self.prefabs.extend(homes.iter().cloned().zip(0..));
        self.specs.resize_with(members.len(), Spec::default);
        for (at, (name, _, node)) in members.into_iter().enumerate() {
            self.specs[at] = self.spec(node, Place::Prefab).map_err(|error| error.owned_by(label("prefab", &name)))?;
            homes.resize(self.specs.len(), homes[at].clone());
        }
        Ok(homes)
    }

    fn list(&mut self, list: Option<Node<'_>>, place: Place) -> Result<Vec<usize>> {
        let mut listed = Vec::new();
        for node in list.map(Node::items).transpose()?.unwrap_or_default() {
            let spec = self.spec(node, place).map_err(|error| match (place, name_of(node)) {
                (Place::Entity, Some(name)) => error.owned_by(label("entity", &name)),
                _ => error,
            })?;
            listed.push(self.specs.len());
            self.specs.push(spec);
        }
        Ok(listed)
    }

    fn spec(&mut self, node: Node<'_>, place: Place) -> Result<Spec> {
        let (what, base) = if place == Place::Prefab { ("a prefab", "extends") } else { ("an entity", "prefab") };
        let [name, id, base, components, disabled, enabled, children] =
            pick(node, what, ["name", "id", base, "components", "disabled", "enabled", "children"])?;
        let mut spec = Spec { span: node.span(), ..Spec::default() };
        spec.name = name.map(Node::string).transpose()?.map(Name::new);
        if let Some(id) = id {
            if place != Place::Entity {
                let error = DataError::invalid("an id cannot be given in a prefab, whose instances would share it");
                return Err(id.blame(error.help("give a name instead")));
            }
            spec.id = Some((id.string()?.into(), id.span()));
        }
        if let Some(base) = base {
            let prefab = find_prefab(&self.prefabs, &base.string()?).map_err(|error| base.blame(error))?;
            spec.base = Some((prefab, base.span()));
        }
        spec.components = self.values(components, Role::Component)?;
        for (list, on) in [(disabled, false), (enabled, true)] {
            for item in list.map(Node::items).transpose()?.unwrap_or_default() {
                let Some(of) = self.named_type(Role::Component, item)? else { continue };
                match spec.switches.iter().find(|switch| Arc::ptr_eq(&switch.0, &of)) {
                    None => spec.switches.push((of, on, item.span())),
                    Some(switch) if switch.1 == on => {}
                    Some(_) => {
                        let message = format!("{} is both enabled and disabled", quote(&of.entry.name));
                        return Err(item.blame(DataError::invalid(message)));
                    }
                }
            }
        }
        spec.children = self.list(children, if place == Place::Entity { place } else { Place::PrefabChild })?;
        Ok(spec)
    }

    fn values(&mut self, object: Option<Node<'_>>, role: Role) -> Result<Vec<(Arc<Type>, Span)>> {
        let mut values: Vec<(Arc<Type>, Span)> = Vec::new();
        for (_, key, value) in object.map(Node::members).transpose()?.unwrap_or_default() {
            let Some(of) = self.named_type(role, key)? else { continue };
            if of.is::<Name>() {
                return Err(key.blame(DataError::invalid("`name` goes beside `components`, and not inside it")));
            }
            if values.iter().any(|(other, _)| Arc::ptr_eq(other, &of)) {
                return Err(key.blame(given_twice(&of.entry.name)));
            }
            values.push((of, value.span()));
        }
        Ok(values)
    }
}

fn given_twice(name: &str) -> DataError {
    DataError::invalid(format!("{} is given twice, under a present and a former name", quote(name)))
}

fn name_of(entity: Node<'_>) -> Option<String> {
    Some(entity.members().ok()?.into_iter().find(|member| member.0 == "name")?.2.string().ok()?.into())
}
