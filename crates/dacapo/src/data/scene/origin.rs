//! The component by which a reload finds a scene's entities again.

use std::collections::HashMap;
use std::fmt;

use super::outline::Outline;
use super::template::Template;
use crate::component::Spec;
use crate::data::codec::builtin::record;
use crate::{Component, Entity, Name};

/// Where an entity came from: which [linked](super::Scene::linked) scene, which prefab, and which part of that.
///
/// It is state, so that a loaded game can be [reloaded](super::Scene::reload) too. Register it as any other component:
/// `registry.component::<Origin>("origin")`. Remove it from an entity that reloads should leave alone.
#[derive(Clone, PartialEq)]
pub struct Origin {
    scene: Name,
    /// `None` for the scene's own entities.
    prefab: Option<Name>,
    /// See [`parts`].
    pub(super) part: Name,
    /// The first entity of its instance, unless it is that one. It only tells instances apart, so it may be dead.
    pub(super) first: Option<Entity>,
}

record!(Origin { scene, prefab, part, first });

impl Component for Origin {
    const SPEC: Spec<Self> = Spec::state().named("Origin").immutable().sparse();
}

impl Origin {
    /// The name that the scene was linked under.
    pub fn scene(&self) -> &str {
        &self.scene
    }

    /// The prefab that was spawned from code to make this entity, as its root or as a child. It is `None` for the
    /// entities of [`World::spawn_scene`](crate::World::spawn_scene).
    pub fn prefab(&self) -> Option<&str> {
        self.prefab.as_deref()
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Origin");
        fields.field("scene", &self.scene).field("prefab", &self.prefab).field("part", &self.part).finish()
    }
}

/// The origin of each entity of a template, but for those whose text gives one, as a dump's does.
pub(super) fn origins(
    scene: &Name,
    prefab: Option<&str>,
    template: &Template,
    outline: &Outline,
) -> Vec<Option<Origin>> {
    let prefab = prefab.map(Name::new);
    let origin = |(at, part)| {
        (!template.has::<Origin>(at)).then(|| Origin {
            scene: scene.clone(),
            prefab: prefab.clone(),
            part,
            first: None,
        })
    };
    parts(template, outline, prefab.is_some()).into_iter().enumerate().map(origin).collect()
}

/// A key for each entity of a template, which stays the same when other parts of the file change.
///
/// It is a path. Each step is the entity's id, or else its name, or else its prefab, with a number from the second
/// such sibling on. The root of a prefab has the empty key.
pub(super) fn parts(template: &Template, outline: &Outline, is_prefab: bool) -> Vec<Name> {
    let ids: HashMap<_, _> = template.paths.get().into_iter().flat_map(|paths| paths.ids()).collect();
    let (mut parts, mut uses) = (Vec::<Name>::new(), HashMap::<String, usize>::new());
    for ((at, lineage), entity) in (0..).zip(&template.lineage).zip(&template.entities) {
        let above = lineage.parent.map_or("", |parent| &parts[parent as usize]);
        let mut part = match (ids.get(&at), &lineage.name) {
            _ if is_prefab && at == 0 => String::new(),
            (Some(id), _) => format!("{above}/#{id}"),
            (None, Some(name)) => format!("{above}/{name}"),
            (None, None) => format!("{above}/*{}", entity.prefab.map_or("", |prefab| &outline.homes[prefab as usize])),
        };
        // A name may itself end as a numbered step does.
        while let count @ 2.. = *uses.entry(part.clone()).and_modify(|count| *count += 1).or_insert(1) {
            part += &format!("[{count}]");
        }
        parts.push(Name::new(part));
    }
    parts
}

/// The origin that entity `at` gets in the instance that starts with `first`.
pub(super) fn placed(origins: &[Option<Origin>], at: usize, id: Entity, first: Entity) -> Option<Origin> {
    Some(Origin { first: (id != first).then_some(first), ..origins.get(at)?.clone()? })
}
