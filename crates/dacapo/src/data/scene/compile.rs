//! Expands an outline into a template: merges its values, and resolves their references.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::footprint::{Footprint, ValueSize};
use super::inherit::{Inheritance, Inherited, Stack};
use super::outline::{Outline, label};
use super::paths::{Lineage, Paths, path_of};
use super::recipe::{Given, Misread, Recipe, ValueReader};
use super::template::{Contents, Remade, Template, TemplateEntity};
use crate::data::codec::entity::NOBODY;
use crate::data::codec::json::TextSpan;
use crate::data::error::{DataError, DataErrorKind, KeyFault, Result, quote};
use crate::data::limits::{COMPONENT_BYTES, UNCHECKED_BYTES};
use crate::world::for_each_target;
use crate::{ChildOf, Entity};

pub(super) struct Compiler<'a> {
    outline: &'a Outline,
    inheritance: Inheritance<'a>,
    values: ValueReader<'a>,
    /// The prefab that is being compiled, if it is not the scene.
    prefab: Option<&'a str>,
    template: Template,
    ids: HashMap<Box<str>, u32>,
    /// The contents of entities that add nothing to their prefabs, by their stack and whether they have a name and a
    /// parent.
    shared: HashMap<(Stack, bool, bool), (Contents, Footprint)>,
    /// The values that only prefabs give, by whether they are enabled and by their layers. Each has its index in the
    /// template's `cloned`, and the bytes of a clone.
    inherited: [HashMap<Box<[TextSpan]>, (u32, u64)>; 2],
    /// The memory that the components of the entities so far will take.
    bytes: u64,
    /// How many more bytes of values the template may hold. At `None` they are only counted, and it is of no use.
    allowance: Option<u64>,
}

/// A relation's source and target, and the value that says so.
type PlannedLink<'a> = (u32, u32, &'a Recipe<'static>);

/// The layers of each type in a list that is sorted by type.
fn by_type(layers: &[Given]) -> impl Iterator<Item = &[Given]> {
    layers.chunk_by(|one, next| Arc::ptr_eq(&one.of, &next.of))
}

impl<'a> Compiler<'a> {
    pub fn new(outline: &'a Outline) -> Self {
        let (inheritance, values) = (Inheritance::new(outline), ValueReader::new(&outline.texts));
        let (template, ids, shared, inherited) = Default::default();
        let allowance =
            Some(UNCHECKED_BYTES + outline.texts.iter().map(|it| it.root().span().len() as u64).sum::<u64>());
        Self { outline, inheritance, values, prefab: None, template, ids, shared, inherited, bytes: 0, allowance }
    }

    /// Finds mistakes in prefabs, used or not. One may leave fields for its instances to give.
    pub fn check_prefabs(&mut self) -> Result<()> {
        let Outline { declarations, homes, prefabs, .. } = self.outline;
        for (at, home) in homes.iter().enumerate().filter(|&(at, _)| declarations[at].mentions_components()) {
            // A patch lies over its prefab, and a mistake is reported even if a patch above it mends it.
            let is_patch = declarations[prefabs[home]].extras().patches.binary_search(&at).is_ok();
            let mut stack = self.inheritance.stack(if is_patch { prefabs[home] } else { at });
            stack.truncate(stack.iter().rposition(|&layer| layer == at).map_or(0, |top| top + 1));
            let (mut faults, own) = (Vec::new(), declarations[at].span);
            match self.inheritance.components(&stack) {
                Ok(Inherited { layers, .. }) => {
                    let own = by_type(&layers).filter(|layers| own.contains(layers[layers.len() - 1].span));
                    faults.extend(own.filter_map(|layers| self.values.read_parsed(layers).err()));
                }
                Err(fault) => faults.push(fault),
            }
            let is_unfinished = |error: &DataError| {
                matches!(error.key(), Some(KeyFault::Missing(_))) || error.kind() == DataErrorKind::Migration
            };
            if let Some(fault) = faults.into_iter().find(|(_, error)| !is_unfinished(error)) {
                return Err(self.blame(fault).owned_by(label("prefab", home)));
            }
        }
        Ok(())
    }

    pub fn scene(mut self) -> Result<Template> {
        let outline = self.outline;
        self.expand_roots(&outline.entities)?;
        // They stay in the order in which each was first written.
        let mut resources = Vec::<Vec<Given>>::new();
        for layer in self.outline.resources.iter().cloned() {
            match resources.iter_mut().find(|layers| Arc::ptr_eq(&layers[0].of, &layer.of)) {
                Some(layers) => layers.push(layer),
                None => resources.push(vec![layer]),
            }
        }
        for layers in resources {
            let (recipe, _) = self.values.read_parsed(&layers).map_err(|fault| self.blame(fault))?;
            self.template.resources.push((recipe, 0));
        }
        self.finish()
    }

    pub fn prefab(mut self, prefab: usize) -> Result<Template> {
        self.prefab = Some(&self.outline.homes[prefab]);
        self.expand_roots(&[prefab])?;
        self.finish()
    }

    /// If the values outgrow the allowance, the rest are only counted, and all are made again once they are known to fit.
    fn expand_roots(&mut self, roots: &[usize]) -> Result<()> {
        for &root in roots {
            let stack = self.inheritance.stack(root);
            self.expand(stack, None)?;
        }
        if self.allowance.is_none() {
            *self = Self { prefab: self.prefab, allowance: Some(u64::MAX), ..Self::new(self.outline) };
            return self.expand_roots(roots);
        }
        Ok(())
    }

    fn blame(&self, (span, error): Misread) -> DataError {
        span.node(&self.outline.texts).blame_part(error)
    }

    fn owner(&self, at: u32) -> String {
        let path = path_of(&self.template.lineage, at);
        match self.prefab {
            Some(prefab) => label("prefab", &format!("{prefab}{}", path.find('/').map_or("", |slash| &path[slash..]))),
            None if path == "*" => "an entity without a name".into(),
            None => label("entity", &path),
        }
    }

    fn expand(&mut self, stack: Stack, parent: Option<u32>) -> Result<()> {
        let (outline, at, name) = (self.outline, self.template.len() as u32, self.inheritance.name(&stack));
        let layers = || stack.iter().map(|&layer| &outline.declarations[layer]);
        self.template.lineage.push(Lineage { parent, name: name.cloned() });
        let contents = self.contents(&stack, name.is_some(), parent.is_some());
        let (contents, footprint) = contents.map_err(|error| error.owned_by(self.owner(at)))?;
        let prefab = layers().rev().find_map(|layer| layer.bases.first()).map(|base| base.0 as u32);
        self.template.entities.push(TemplateEntity { contents, first_target: 0, prefab });
        self.count(&footprint)
            .map_err(|error| outline.blame(outline.declarations[stack[stack.len() - 1]].span, error))?;
        for (id, span) in layers().filter_map(|layer| layer.extras().id.as_ref()) {
            if **id == NOBODY[1..] || self.ids.insert(id.clone(), at).is_some() {
                let error = DataError::invalid(format!("the id {} is taken", quote(id)));
                return Err(outline.blame(*span, error.owned_by(self.owner(at))));
            }
        }
        let children = self.inheritance.children(&stack).map_err(|error| error.owned_by(self.owner(at)))?;
        children.into_iter().try_for_each(|child| self.expand(child, Some(at)))
    }

    /// Instances share their prefab's values until they are spawned, so this refuses before the memory is taken.
    fn count(&mut self, footprint: &Footprint) -> Result<()> {
        self.bytes = self.bytes.saturating_add(footprint.bytes);
        let Some((bytes, info)) = footprint.largest.filter(|_| self.bytes > COMPONENT_BYTES) else {
            return Ok(());
        };
        let subject = self.prefab.map_or("the scene".into(), |name| format!("prefab {}", quote(name)));
        let of = self.inheritance.types.iter().find(|of| of.entry.info == info).expect("the scene gave this type");
        let (limit, entities, name) = (COMPONENT_BYTES >> 20, self.template.len(), quote(&of.entry.name));
        let message = format!(
            "{subject} expands to more than the limit of {limit} MiB of values within {entities} entities: \
             this one's {name} takes about {bytes} bytes, with its defaults"
        );
        Err(DataError::new(DataErrorKind::Limit, message))
    }

    fn contents(&mut self, stack: &[usize], named: bool, child: bool) -> Result<(Contents, Footprint)> {
        let outline = self.outline;
        let layers = || stack.iter().copied().filter(|&at| outline.declarations[at].mentions_components());
        if layers().any(|at| at >= outline.homes.len()) {
            return self.new_contents(stack, named, child);
        }
        let key = (Stack::from_iter(layers()), named, child);
        if let Some(known) = self.shared.get(&key) {
            return Ok(known.clone());
        }
        let made = self.new_contents(&key.0, named, child)?;
        Ok(self.shared.entry(key).or_insert(made).clone())
    }

    fn new_contents(&mut self, stack: &[usize], named: bool, child: bool) -> Result<(Contents, Footprint)> {
        let (outline, mut footprint) = (self.outline, Footprint::default());
        let inherited = self.inheritance.components(stack).map_err(|fault| self.blame(fault))?;
        let disabled = self.disabled(stack, &inherited, named, child)?;
        let (first_cloned, first_remade) = (self.template.uses.len(), self.template.remade.len());
        for layers in by_type(&inherited.layers) {
            let Given { of, span, .. } = &layers[layers.len() - 1];
            if child && of.is::<ChildOf>() {
                let message = "an entity under `children` has its parent, and cannot have a `child_of` too";
                return Err(outline.blame(*span, DataError::invalid(message)));
            }
            footprint.add(of.entry.info, self.add_value(layers, !disabled.contains(&&*of.entry.name))?);
        }
        let (cloned, remade) = (first_cloned..self.template.uses.len(), first_remade..self.template.remade.len());
        let [name_is_off, parent_is_off] = ["name", "child_of"].map(|name| disabled.contains(&name));
        Ok((Contents { cloned, remade, name_is_off, parent_is_off }, footprint))
    }

    /// Gives the present entity one component, and returns the bytes that each of its instances will take for it.
    fn add_value(&mut self, layers: &[Given], enabled: bool) -> Result<u64> {
        let Given { of, span, .. } = &layers[layers.len() - 1];
        let is_inherited = layers.iter().all(|layer| layer.in_prefab && layer.parsed.is_none());
        let key: Option<Box<[_]>> = is_inherited.then(|| layers.iter().map(|layer| layer.span).collect());
        if let Some(&(index, bytes)) = key.as_ref().and_then(|key| self.inherited[usize::from(enabled)].get(key)) {
            self.template.uses.push(index);
            return Ok(bytes);
        }
        let (entry, (recipe, sample)) = (&of.entry, self.values.read(layers).map_err(|fault| self.blame(fault))?);
        let mut aimless = false;
        for_each_target(entry.info, sample.get().as_any(), |target| {
            aimless |= target.index() as usize >= recipe.references.len()
        });
        if aimless {
            let error = self.outline.blame(*span, DataError::invalid("a relation needs an entity as its target"));
            return Err(error.in_type(&entry.name));
        }
        let cloned = recipe.references.is_empty() && entry.info.vtable.can_clone();
        let size = ValueSize::of(entry, sample.get(), cloned);
        if !cloned {
            let target = entry.relation_target(sample.get()).map(Entity::index);
            self.template.remade.push(Remade { recipe: recipe.into_owned(), enabled, target });
            return Ok(size.each);
        }
        let index = self.template.cloned.len() as u32;
        self.template.uses.push(index);
        self.inherited[usize::from(enabled)].extend(key.map(|key| (key, (index, size.each))));
        self.bytes = self.bytes.saturating_add(size.shared);
        self.allowance = self.allowance.and_then(|left| left.checked_sub(size.whole()));
        if self.allowance.is_some() {
            self.template.cloned.push_boxed(entry.info, sample, enabled);
        }
        Ok(size.each)
    }

    /// The names of the components that end up disabled.
    fn disabled<'i>(&self, stack: &[usize], given: &'i Inherited, named: bool, child: bool) -> Result<Vec<&'i str>>
    where
        'a: 'i,
    {
        let (outline, mut disabled) = (self.outline, Vec::<&str>::new());
        let extras = || stack.iter().filter_map(|&at| outline.declarations[at].extras.as_deref());
        for layer in extras() {
            disabled.retain(|&name| layer.removed.iter().all(|removed| **removed != *name));
            for (name, on, span) in &layer.switches {
                let is_there = given.layers.iter().any(|layer| layer.of.entry.name == *name)
                    || named && &**name == "name"
                    || child && &**name == "child_of"
                    || extras().any(|layer| layer.removed.contains(name));
                // A type that the program no longer has is not among the outline's.
                if !is_there && outline.types.iter().any(|of| of.entry.name == *name) {
                    let message = format!("there is no {} to enable or disable", quote(name));
                    let error = DataError::new(DataErrorKind::NotFound, message).help("list it under `components` too");
                    return Err(outline.blame(*span, error));
                }
                let heirs = given.migrated_from.iter().filter(|it| it.1 == *name).map(|it| &*it.0);
                for name in heirs.chain([&**name]) {
                    disabled.retain(|&other| other != name);
                    disabled.extend((!on).then_some(name));
                }
            }
        }
        Ok(disabled)
    }

    fn finish(mut self) -> Result<Template> {
        if !self.ids.is_empty() {
            self.template.paths.get_or_init(|| Paths::new(&self.template.lineage, std::mem::take(&mut self.ids)));
        }
        let (mut targets, mut starts, mut links) = (Vec::new(), Vec::new(), BTreeMap::<_, Vec<PlannedLink<'_>>>::new());
        for (at, entity) in (0..).zip(&self.template.entities) {
            starts.push(targets.len());
            for Remade { recipe, target, .. } in &self.template.remade[entity.contents.remade.clone()] {
                let (entry, found) = (&recipe.of().entry, self.resolve(recipe, Some(at), &mut targets)?);
                if let Some(number) = target.filter(|_| entry.info.relation.is_some_and(|relation| relation.acyclic)) {
                    links.entry(&entry.name).or_default().push((at, found[number as usize], recipe));
                }
            }
        }
        for (recipe, _) in &self.template.resources {
            starts.push(targets.len());
            self.resolve(recipe, None, &mut targets)?;
        }
        links.values().try_for_each(|links| self.refuse_cycles(links))?;

        let Template { entities, resources, .. } = &mut self.template;
        let holders =
            entities.iter_mut().map(|it| &mut it.first_target).chain(resources.iter_mut().map(|it| &mut it.1));
        holders.zip(starts).for_each(|(first_target, start)| *first_target = start);
        Ok(Template { texts: self.outline.texts.clone(), types: self.inheritance.types, targets, ..self.template })
    }

    /// Adds the entity that each of a value's references means to `targets`, and returns those by their numbers.
    fn resolve<'t>(&self, recipe: &Recipe<'_>, holder: Option<u32>, targets: &'t mut Vec<u32>) -> Result<&'t [u32]> {
        let first = targets.len();
        targets.resize(first + recipe.references.len(), 0);
        for (text, number) in recipe.references.iter() {
            let target = self.template.paths().resolve(&self.template.lineage, holder, text);
            targets[first + *number as usize] = target.map_err(|error| {
                let error = self.blame(recipe.locate(&self.outline.texts, text, error));
                holder.into_iter().fold(error, |error, at| error.owned_by(self.owner(at)))
            })?;
        }
        Ok(&targets[first..])
    }

    /// Takes all the links of one type of relation.
    fn refuse_cycles(&self, links: &[PlannedLink<'_>]) -> Result<()> {
        let (of, lineage) = (links[0].2.of(), &self.template.lineage);
        let mut above: Vec<_> = lineage.iter().map(|entity| entity.parent.filter(|_| of.is::<ChildOf>())).collect();
        links.iter().for_each(|&(source, target, _)| above[source as usize] = Some(target));
        // Which walk came by each entity first.
        let mut walks = vec![None; above.len()];
        for (walk, &(source, _, recipe)) in links.iter().enumerate() {
            let (mut trail, mut next) = (Vec::new(), Some(source));
            while let Some(at) = next.filter(|&at| walks[at as usize].is_none()) {
                walks[at as usize] = Some(walk);
                trail.push(at);
                next = above[at as usize];
            }
            if let Some(again) = next.filter(|&at| walks[at as usize] == Some(walk)) {
                let names = trail.into_iter().chain([again]).take(12).map(|at| quote(&path_of(lineage, at)));
                let message =
                    format!("an entity would be its own ancestor: {}", names.collect::<Vec<_>>().join(" -> "));
                let error = DataError::new(DataErrorKind::Cycle, message).in_type(&of.entry.name);
                return Err(self.blame((recipe.span(), error.owned_by(self.owner(source)))));
            }
        }
        Ok(())
    }
}
