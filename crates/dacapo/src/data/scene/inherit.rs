//! What an entity inherits: the declarations that make it, and the components and children that those leave it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde_json::Value;

use super::outline::Outline;
use super::recipe::{Given, Misread, SceneType, merge_untyped};
use crate::Name;
use crate::data::codec::json::TextSpan;
use crate::data::error::{DataError, Result};
use crate::data::registry::Registry;

/// The declarations that make one entity, lowest first.
pub(super) type Stack = Vec<usize>;

/// The components that a stack gives.
#[derive(Default)]
pub(super) struct Inherited {
    /// Sorted by the name of their type, and within one type lowest first.
    pub layers: Vec<Given>,
    /// Each component that a migration wrote, with the one for which it ran.
    pub migrated_from: Vec<(Arc<str>, Arc<str>)>,
}

/// A component that the program no longer has: its name, its version and its value.
type RetiredValue = (Arc<str>, u32, TextSpan);

/// Follows the prefabs, patches and removals of one outline.
pub(super) struct Inheritance<'a> {
    outline: &'a Outline,
    /// For each prefab, the number of the last stack that took it.
    taken_by: Vec<u64>,
    stacks: u64,
    /// The outline's types, and those that migrations have brought.
    pub types: Vec<Arc<SceneType>>,
}

impl<'a> Inheritance<'a> {
    pub fn new(outline: &'a Outline) -> Self {
        Self { outline, taken_by: vec![0; outline.prefabs.len()], stacks: 0, types: outline.types.clone() }
    }

    /// A declaration comes after its bases and before its patches. A prefab that is reached twice keeps its first
    /// place, so that what two mixins both extend does not undo the first of them.
    pub fn stack(&mut self, top: usize) -> Stack {
        let mut stack = Stack::new();
        self.stacks += 1;
        self.push(top, &mut stack);
        stack
    }

    fn push(&mut self, at: usize, stack: &mut Stack) {
        if self.taken_by.get_mut(at).is_some_and(|last| std::mem::replace(last, self.stacks) == self.stacks) {
            return;
        }
        let declaration = &self.outline.declarations[at];
        declaration.bases.iter().for_each(|&(base, _)| self.push(base, stack));
        stack.push(at);
        declaration.extras().patches.iter().for_each(|&patch| self.push(patch, stack));
    }

    pub fn name(&self, stack: &[usize]) -> Option<&'a Name> {
        stack.iter().rev().find_map(|&at| self.outline.declarations[at].name.as_ref())
    }

    /// A child that has the name of an inherited one is laid over it. The others follow in the order written.
    pub fn children(&mut self, stack: &[usize]) -> Result<Vec<Stack>> {
        let declarations = &self.outline.declarations;
        if stack.iter().all(|&at| declarations[at].children.is_empty()) {
            return Ok(Vec::new());
        }
        let (mut children, mut inherited) = (Vec::<Stack>::new(), HashMap::<&Name, Vec<usize>>::new());
        for (height, layer) in stack.iter().map(|&at| &declarations[at]).enumerate() {
            for (name, _) in &layer.extras().removed_children {
                inherited.remove(name).into_iter().flatten().for_each(|at| children[at].clear());
            }
            let mut added = Vec::new();
            for &child in &layer.children {
                let own = self.stack(child);
                match declarations[child].name.as_ref().and_then(|name| inherited.get(name)).map(Vec::as_slice) {
                    Some(&[at]) => children[at].extend(own),
                    Some(_) => {
                        let message = "several inherited children have this name, so it cannot override one of them";
                        return Err(self.outline.blame(declarations[child].span, DataError::invalid(message)));
                    }
                    None => {
                        added.extend(self.name(&own).filter(|_| height + 1 < stack.len()).zip(Some(children.len())));
                        children.push(own);
                    }
                }
            }
            added.into_iter().for_each(|(name, at)| inherited.entry(name).or_default().push(at));
        }
        children.retain(|child| !child.is_empty());
        Ok(children)
    }

    pub fn components(&mut self, stack: &[usize]) -> Result<Inherited, Misread> {
        let (declarations, mut all) = (&self.outline.declarations, Inherited::default());
        // Each file has versions of its own, so its layers are migrated apart from those of others.
        for run in stack.chunk_by(|&one, &next| declarations[one].span.text() == declarations[next].span.text()) {
            let (mut first, mut retired) = (all.layers.len(), Vec::<&RetiredValue>::new());
            for declaration in run.iter().map(|&at| &declarations[at]) {
                for removed in &declaration.extras().removed {
                    let came_from_it =
                        |name: &str| all.migrated_from.iter().any(|it| *it.0 == *name && it.1 == *removed);
                    let stays = |it: &Given| it.of.entry.name != *removed && !came_from_it(&it.of.entry.name);
                    first = all.layers[..first].iter().filter(|it| stays(it)).count();
                    all.layers.retain(stays);
                    retired.retain(|it| it.0 != *removed);
                }
                all.layers.extend_from_slice(&declaration.components);
                retired.extend(&declaration.extras().retired);
            }
            if let Some(registry) = &self.outline.migrations {
                self.migrate(registry, &mut all, first, &retired)?;
            }
        }
        all.layers.sort_by(|one, other| one.of.entry.name.cmp(&other.of.entry.name));
        Ok(all)
    }

    /// Runs the migrations that are due on the layers from `first` on, with `retired` beside them.
    fn migrate(
        &mut self,
        registry: &Registry,
        all: &mut Inherited,
        first: usize,
        retired: &[&RetiredValue],
    ) -> Result<(), Misread> {
        let given = all.layers[first..].iter().map(|it| (&it.of.entry.name, it.version, it.span));
        let written: Vec<_> = given.chain(retired.iter().map(|it| (&it.0, it.1, it.2))).collect();
        let Some(&(.., blamed)) = written.iter().rfind(|it| registry.needs_migration(it.0, it.1)) else {
            return Ok(());
        };
        let mut components = BTreeMap::new();
        for &(name, version, span) in &written {
            let layer = span.node(&self.outline.texts).value().map_err(|error| (span, error))?;
            let (_, value) = components.entry(name.clone()).or_insert((version, Value::Null));
            *value = merge_untyped(value.take(), &layer, false);
        }
        let mut layers = all.layers.split_off(first);
        for change in registry.migrate_entity(components, true).map_err(|error| (blamed, error))? {
            let span = layers.iter().rfind(|it| it.of.entry.name == change.name).map_or(blamed, |it| it.span);
            layers.retain(|layer| layer.of.entry.name != change.name);
            let Some((entry, value)) = change.value else { continue };
            let of = SceneType::among(&mut self.types, entry).map_err(|error| (span, error))?;
            layers.push(Given { of, version: entry.version(), span, in_prefab: false, parsed: Some(Arc::new(value)) });
            all.migrated_from.extend(change.added_by.map(|cause| (change.name, cause)));
        }
        all.layers.append(&mut layers);
        Ok(())
    }
}
