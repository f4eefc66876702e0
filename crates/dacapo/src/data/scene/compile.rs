//! Expands specs into a template: merges their values, and resolves their references.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::outline::{Outline, label};
use super::paths::{Paths, path_of};
use super::recipe::{Recipe, Type};
use super::spawn::{Node, Parts, Remade, Template};
use crate::data::error::{DataError, DataErrorKind, KeyFault, Result, quote};
use crate::data::json::Span;
use crate::sort::sort_by_key;
use crate::storage::AnyValue;
use crate::{ChildOf, Entity, Name};

/// The specs that make one entity, the most basic first.
type Stack = Vec<usize>;

/// Where a value is written, and whether that is in a prefab.
type Layer<'a> = (&'a Span, bool);

pub(super) struct Compiler<'a> {
    outline: &'a Outline,
    /// The prefab that is being compiled, if it is not the scene.
    prefab: Option<&'a str>,
    nodes: Vec<Node>,
    ids: HashMap<Box<str>, u32>,
    /// The values in prefabs, by where they start.
    parsed: HashMap<usize, Arc<Value>>,
    /// Entities that add nothing to their prefabs share their parts.
    shared: HashMap<(Stack, bool, bool), Arc<Parts>>,
}

impl<'a> Compiler<'a> {
    pub fn new(outline: &'a Outline) -> Self {
        let (ids, parsed, shared) = Default::default();
        Self { outline, prefab: None, nodes: Vec::new(), ids, parsed, shared }
    }

    /// Finds mistakes in prefabs, used or not. One may leave fields for its instances to give.
    pub fn check_prefabs(&mut self) -> Result<()> {
        for (at, home) in self.outline.homes.iter().enumerate() {
            let stack = self.stack(at);
            for (of, _) in &self.outline.specs[at].components {
                self.merge(of, &self.layers(&stack, of), false)
                    .map_err(|error| error.owned_by(label("prefab", home)))?;
            }
        }
        Ok(())
    }

    pub fn scene(mut self) -> Result<Template> {
        for &spec in &self.outline.entities {
            self.expand(self.stack(spec), None)?;
        }
        let mut resources = Vec::new();
        for (of, span) in &self.outline.resources {
            let (recipe, _) = self.complete(of, &[(span, false)])?;
            resources.push(Remade { recipe, enabled: true, target: None, spans: vec![span.clone()] });
        }
        self.finish(resources)
    }

    pub fn prefab(mut self, spec: usize) -> Result<Template> {
        self.prefab = Some(&self.outline.homes[spec]);
        self.expand(self.stack(spec), None)?;
        self.finish(Vec::new())
    }

    fn stack(&self, top: usize) -> Stack {
        let base = |&at: &usize| self.outline.specs[at].base.as_ref().map(|base| base.0);
        let mut stack: Stack = std::iter::successors(Some(top), base).collect();
        stack.reverse();
        stack
    }

    fn owner(&self, at: u32) -> String {
        let path = path_of(&self.nodes, at);
        match self.prefab {
            Some(prefab) => label("prefab", &format!("{prefab}{}", path.find('/').map_or("", |slash| &path[slash..]))),
            None if path == "*" => "an entity without a name".into(),
            None => label("entity", &path),
        }
    }

    fn expand(&mut self, stack: Stack, parent: Option<u32>) -> Result<()> {
        let (outline, at) = (self.outline, self.nodes.len() as u32);
        let name = stack.iter().rev().find_map(|&spec| outline.specs[spec].name.clone());
        let parts = self.parts(&stack, name.is_some(), parent.is_some());
        self.nodes.push(Node { parent, name, parts: parts.as_ref().map_or_else(|_| Arc::default(), Arc::clone) });
        parts.map_err(|error| error.owned_by(self.owner(at)))?;
        for (id, span) in stack.iter().filter_map(|&spec| outline.specs[spec].id.as_ref()) {
            if id.as_ref() == &super::recipe::NOBODY[1..] || self.ids.insert(id.clone(), at).is_some() {
                let error = DataError::invalid(format!("the id {} is taken", quote(id)));
                return Err(outline.blame(span, error.owned_by(self.owner(at))));
            }
        }
        let children = self.children(&stack).map_err(|error| error.owned_by(self.owner(at)))?;
        children.into_iter().try_for_each(|child| self.expand(child, Some(at)))
    }

    /// A child that has the name of an inherited one is laid over it. The others follow in the order written.
    fn children(&self, stack: &[usize]) -> Result<Vec<Stack>> {
        let specs = &self.outline.specs;
        let (mut children, mut inherited) = (Vec::<Stack>::new(), HashMap::<&Name, Option<usize>>::new());
        for &layer in stack {
            let mut added = Vec::new();
            for &child in &specs[layer].children {
                let name = specs[child].name.as_ref();
                match name.and_then(|name| inherited.get(name)) {
                    Some(&Some(at)) => children[at].extend(self.stack(child)),
                    Some(None) => {
                        let message = "several inherited children have this name, so it cannot override one of them";
                        return Err(self.outline.blame(&specs[child].span, DataError::invalid(message)));
                    }
                    None => {
                        let stack = self.stack(child);
                        let name = stack.iter().rev().find_map(|&spec| specs[spec].name.as_ref());
                        added.extend(name.map(|name| (name, children.len())));
                        children.push(stack);
                    }
                }
            }
            for (name, at) in added {
                inherited.entry(name).and_modify(|found| *found = None).or_insert(Some(at));
            }
        }
        Ok(children)
    }

    fn parts(&mut self, stack: &[usize], named: bool, child: bool) -> Result<Arc<Parts>> {
        let specs = &self.outline.specs;
        let says_something = |&at: &usize| !specs[at].components.is_empty() || !specs[at].switches.is_empty();
        let key = (stack.iter().copied().filter(says_something).collect::<Stack>(), named, child);
        if let Some(parts) = self.shared.get(&key) {
            return Ok(parts.clone());
        }
        let parts = Arc::new(self.new_parts(&key.0, named, child)?);
        if key.0.iter().all(|&at| at < self.outline.homes.len()) {
            self.shared.insert(key, parts.clone());
        }
        Ok(parts)
    }

    fn new_parts(&mut self, stack: &[usize], named: bool, child: bool) -> Result<Parts> {
        let outline = self.outline;
        let specs = || stack.iter().map(|&at| &outline.specs[at]);
        let mut types = Vec::from_iter(specs().flat_map(|spec| &spec.components).map(|(of, _)| of));
        sort_by_key(&mut types, |&of| &of.entry.name);
        types.dedup_by_key(|of| &of.entry.name);
        let switches = || specs().flat_map(|spec| &spec.switches);
        let is_on = |wanted: &dyn Fn(&Type) -> bool| switches().rfind(|it| wanted(&it.0)).is_none_or(|it| it.1);
        for (of, _, span) in switches() {
            if !(types.iter().any(|it| it.entry.name == of.entry.name)
                || named && of.is::<Name>()
                || child && of.is::<ChildOf>())
            {
                let message = format!("there is no {} to enable or disable", quote(&of.entry.name));
                let error = DataError::new(DataErrorKind::NotFound, message).help("list it under `components` too");
                return Err(outline.blame(span, error));
            }
        }
        let mut parts = Parts::default();
        (parts.name_is_off, parts.parent_is_off) = (!is_on(&Type::is::<Name>), !is_on(&Type::is::<ChildOf>));
        for of in types {
            let (info, layers) = (of.entry.info, self.layers(stack, of));
            let refuse = |message: &str| outline.blame(layers[layers.len() - 1].0, DataError::invalid(message));
            if child && of.is::<ChildOf>() {
                return Err(refuse("an entity under `children` has its parent, and cannot have a `child_of` too"));
            }
            let (recipe, sample) = self.complete(of, &layers)?;
            let enabled = is_on(&|other| other.entry.info == info);
            let target = info.relation.map(|relation| (relation.target)(&*sample)).map(Entity::index);
            if target.is_some_and(|number| number as usize >= recipe.references().len()) {
                return Err(refuse("a relation needs an entity as its target").in_type(&of.entry.name));
            }
            if recipe.references().len() == 0 && info.kind.can_clone() {
                parts.cloned.push_boxed(info, sample, enabled);
            } else {
                let spans = layers.iter().map(|layer| layer.0.clone()).collect();
                parts.remade.push(Remade { recipe, enabled, target, spans });
            }
        }
        Ok(parts)
    }

    fn layers(&self, stack: &[usize], of: &Arc<Type>) -> Vec<Layer<'a>> {
        let outline = self.outline;
        let layer = |&at: &usize| {
            let (_, span) = outline.specs[at].components.iter().find(|given| Arc::ptr_eq(&given.0, of))?;
            Some((span, at < outline.homes.len()))
        };
        stack.iter().filter_map(layer).collect()
    }

    fn complete(&mut self, of: &Arc<Type>, layers: &[Layer<'_>]) -> Result<(Recipe, AnyValue)> {
        Ok(self.merge(of, layers, true)?.expect("a value that must be whole is made or refused"))
    }

    /// `None` for a value that lacks fields, unless it must be `whole`.
    fn merge(&mut self, of: &Arc<Type>, layers: &[Layer<'_>], whole: bool) -> Result<Option<(Recipe, AnyValue)>> {
        let source = &self.outline.source;
        let mut values = Vec::new();
        for &(span, in_prefab) in layers {
            let known = self.parsed.get(&span.start).cloned();
            let value = known.map_or_else(|| source.node(span).value().map(Arc::new), Ok)?;
            if in_prefab {
                self.parsed.insert(span.start, value.clone());
            }
            values.push(value);
        }
        Recipe::new(of, &values).map(Some).or_else(|(layer, error)| {
            let unfinished =
                matches!(error.key(), Some(KeyFault::Missing(_))) || error.kind() == DataErrorKind::Migration;
            if unfinished && !whole { Ok(None) } else { Err(source.node(layers[layer].0).blame_part(error)) }
        })
    }

    fn finish(mut self, resources: Vec<Remade>) -> Result<Template> {
        let paths = OnceLock::new();
        if !self.ids.is_empty() {
            paths.get_or_init(|| Paths::new(&self.nodes, std::mem::take(&mut self.ids)));
        }
        let (mut targets, mut links) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        let held = (0..).zip(&self.nodes).flat_map(|(at, node)| node.parts.remade.iter().map(move |it| (Some(at), it)));
        for (from, remade) in held.chain(resources.iter().map(|remade| (None, remade))) {
            let first = targets.len();
            targets.resize(first + remade.recipe.references().len(), 0);
            for (text, number) in remade.recipe.references() {
                let paths = paths.get_or_init(|| Paths::new(&self.nodes, HashMap::new()));
                targets[first + number as usize] = paths.resolve(&self.nodes, from, text).map_err(|error| {
                    let (layer, error) = remade.recipe.locate(text, error);
                    self.blame(remade, layer, from, error)
                })?;
            }
            let entry = &remade.recipe.of.entry;
            if let (Some(from), Some(number), Some(relation)) = (from, remade.target, entry.info.relation)
                && relation.acyclic
            {
                links.entry(&entry.name).or_default().push((from, targets[first + number as usize], remade));
            }
        }
        links.values().try_for_each(|links| self.refuse_cycles(links))?;
        Ok(Template { nodes: self.nodes, resources, targets, paths })
    }

    fn blame(&self, remade: &Remade, layer: Option<usize>, holder: Option<u32>, error: DataError) -> DataError {
        let error = holder.into_iter().fold(error, |error, at| error.owned_by(self.owner(at)));
        self.outline.source.node(&remade.spans[layer.unwrap_or(remade.spans.len() - 1)]).blame_part(error)
    }

    /// Takes the sources and targets of one kind of relation.
    fn refuse_cycles(&self, links: &[(u32, u32, &Remade)]) -> Result<()> {
        let of = &links[0].2.recipe.of;
        let mut above: Vec<_> = self.nodes.iter().map(|node| node.parent.filter(|_| of.is::<ChildOf>())).collect();
        links.iter().for_each(|&(source, target, _)| above[source as usize] = Some(target));
        // Which walk came by each entity first.
        let mut walks = vec![None; above.len()];
        for (walk, &(source, _, remade)) in links.iter().enumerate() {
            let (mut trail, mut next) = (Vec::new(), Some(source));
            while let Some(at) = next.filter(|&at| walks[at as usize].is_none()) {
                walks[at as usize] = Some(walk);
                trail.push(at);
                next = above[at as usize];
            }
            if let Some(again) = next.filter(|&at| walks[at as usize] == Some(walk)) {
                let names = trail.into_iter().chain([again]).take(12).map(|at| quote(&path_of(&self.nodes, at)));
                let message =
                    format!("an entity would be its own ancestor: {}", names.collect::<Vec<_>>().join(" -> "));
                let error = DataError::new(DataErrorKind::Cycle, message).in_type(&of.entry.name);
                return Err(self.blame(remade, None, Some(source), error));
            }
        }
        Ok(())
    }
}
