//! The compiled entities of a scene or of one prefab, from which each instance's components are made.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::paths::{Lineage, Paths};
use super::recipe::{Recipe, SceneType};
use crate::component::Info;
use crate::data::codec::json::JsonText;
use crate::data::error::Result;
use crate::data::registry::entry::Entry;
use crate::erased::{AnyValue, Ref};
use crate::store::Values;
use crate::{ChildOf, Entity, Name};

/// Entities are numbered in the order in which they are spawned, each before its children.
#[derive(Default)]
pub(super) struct Template {
    pub texts: Arc<[JsonText]>,
    pub types: Vec<Arc<SceneType>>,
    /// Each entity's name and parent, and the rest of it.
    pub lineage: Vec<Lineage>,
    pub entities: Vec<TemplateEntity>,
    /// The values that are cloned into place. One that many entities inherit is here once.
    pub cloned: Values,
    /// What [`Contents`] refer to: indices in `cloned`, and the other values.
    pub uses: Vec<u32>,
    pub remade: Vec<Remade>,
    /// Each with the index of its first reference in `targets`.
    pub resources: Vec<(Recipe<'static>, usize)>,
    /// The entity that each reference means.
    pub targets: Vec<u32>,
    pub paths: OnceLock<Paths>,
}

pub(super) struct TemplateEntity {
    pub contents: Contents,
    /// Where the references of its remade values start in the template's `targets`.
    pub first_target: usize,
    /// The first prefab that it is an instance of.
    pub prefab: Option<u32>,
}

/// An entity's components, but for its name and its parent. Entities that add nothing to a prefab have the same ones.
#[derive(Clone, Default)]
pub(super) struct Contents {
    pub cloned: Range<usize>,
    pub remade: Range<usize>,
    pub name_is_off: bool,
    pub parent_is_off: bool,
}

/// A component that is deserialised for each instance.
pub(super) struct Remade {
    pub recipe: Recipe<'static>,
    pub enabled: bool,
    /// For a relation, the number of the reference that is its target.
    pub target: Option<u32>,
}

impl Template {
    pub fn len(&self) -> usize {
        self.entities.len()
    }

    pub fn paths(&self) -> &Paths {
        self.paths.get_or_init(|| Paths::new(&self.lineage, HashMap::new()))
    }

    /// The entry of a component that the files gave. A name and a parent under `children` have none.
    pub fn entry(&self, info: &Info) -> Option<&Entry> {
        self.types.iter().map(|of| &of.entry).find(|entry| entry.info == info)
    }

    /// The components of entity `at` that are cloned into place, and whether each is enabled.
    pub fn cloned_of(&self, at: usize) -> impl Iterator<Item = (&'static Info, Ref<'_>, bool)> {
        let values = self.uses[self.entities[at].contents.cloned.clone()].iter();
        values.map(|&index| self.cloned.get_ref(index as usize)).map(|(tag, value)| (tag.info, value, tag.enabled))
    }

    /// Whether the files give entity `at` a `T`.
    pub fn has<T: 'static>(&self, at: usize) -> bool {
        self.cloned_of(at).any(|(info, ..)| info.vtable.is::<T>())
            || self.remade[self.entities[at].contents.remade.clone()].iter().any(|remade| remade.recipe.of().is::<T>())
    }

    /// Makes the components of entity `at`, in an instance whose entities have these ids. The relations that were
    /// written under `components` go to a list of their own, since their targets may be spawned later.
    pub fn make(&self, at: usize, ids: &[Entity], values: &mut Values, relations: &mut Values) -> Result<()> {
        let (Lineage { parent, name }, entity) = (&self.lineage[at], &self.entities[at]);
        self.cloned_of(at).for_each(|(info, value, enabled)| values.push_clone(info, value, enabled));
        if let Some(name) = name {
            values.push(name.clone(), !entity.contents.name_is_off);
        }
        if let Some(parent) = *parent {
            values.push(ChildOf(ids[parent as usize]), !entity.contents.parent_is_off);
        }
        let mut first_target = entity.first_target;
        for Remade { recipe, enabled, .. } in &self.remade[entity.contents.remade.clone()] {
            let list = if recipe.of().entry.info.has_targets() { &mut *relations } else { &mut *values };
            list.push_boxed(recipe.of().entry.info, self.remake(recipe, first_target, ids)?, *enabled);
            first_target += recipe.references.len();
        }
        Ok(())
    }

    /// The components of entity `at` that have an [`entry`](Self::entry), and whether each is enabled.
    pub fn components(&self, at: usize, ids: &[Entity]) -> Result<Vec<(&Entry, AnyValue, bool)>> {
        let (mut lists, mut components) = ([Values::default(), Values::default()], Vec::new());
        let [values, relations] = &mut lists;
        self.make(at, ids, values, relations)?;
        for mut list in lists {
            while let Some((tag, value)) = list.pop() {
                let is_parent = tag.info.vtable.is::<ChildOf>() && self.lineage[at].parent.is_some();
                let entry = self.entry(tag.info).filter(|_| !is_parent && !tag.info.vtable.is::<Name>());
                components.extend(entry.map(|entry| (entry, AnyValue::from(value), tag.enabled)));
            }
        }
        Ok(components)
    }

    pub fn resources(&self, ids: &[Entity]) -> Result<Vec<(&Entry, AnyValue)>> {
        let resources = self.resources.iter();
        resources.map(|(recipe, first)| Ok((&recipe.of().entry, self.remake(recipe, *first, ids)?))).collect()
    }

    fn remake(&self, recipe: &Recipe<'_>, first_target: usize, ids: &[Entity]) -> Result<AnyValue> {
        let targets = &self.targets[first_target..][..recipe.references.len()];
        recipe.make(&self.texts, targets.iter().map(|&at| ids[at as usize]).collect())
    }
}
