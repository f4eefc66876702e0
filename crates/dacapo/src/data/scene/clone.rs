//! Cloning a tree so that every `Entity` in it points at the copy. Serde finds them, as it does for a scene.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use super::spawn::Arrivals;
use crate::component::Info;
use crate::data::Registry;
use crate::data::codec::entity::{EntityNames, with_entity_names};
use crate::data::error::{DataError, DataErrorKind, Result};
use crate::data::registry::by_name::owner;
use crate::store::Values;
use crate::{ChildOf, Entity, World};

/// Writes each entity of the tree as its copy.
struct Copies {
    of: HashMap<Entity, Entity>,
    /// Whether it has done so since this was last cleared.
    used: Cell<bool>,
}

impl EntityNames for Copies {
    fn read(&self, _: &str) -> Result<Entity, String> {
        Err("an entity cannot be read while a clone is written".into())
    }

    fn write(&self, entity: Entity) -> Result<String, String> {
        let copy = self.of.get(&entity).inspect(|_| self.used.set(true));
        Ok(copy.unwrap_or(&entity).to_string())
    }
}

impl Registry {
    /// Like [`World::clone_tree`], but every [`Entity`] that names a member of the tree, at any depth of any component,
    /// names that member's copy instead.
    ///
    /// A value that holds such an entity is written and read again, as a save would do: a field that serde skips gets its
    /// default, and [`after_load`](Self::after_load) runs. Other values are cloned.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
    /// struct Weapons(Vec<Entity>);
    ///
    /// let (mut world, mut registry) = (World::new(), Registry::new());
    /// registry.component::<Weapons>("weapons");
    /// let tank = world.spawn(());
    /// let gun = world.spawn(ChildOf(tank));
    /// world.insert(tank, Weapons(vec![gun]))?;
    ///
    /// let copy = registry.clone_tree(&mut world, tank)?;
    /// let new_gun = world.require::<Weapons>(copy)?.0[0];
    /// assert_eq!(world.get(new_gun), Some(&ChildOf(copy)));
    /// # Ok::<(), dacapo::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the entity is gone or cosmetic, or the tree holds a component that is `no_clone` or is state and not registered.
    /// Nothing is spawned then.
    pub fn clone_tree(&self, world: &mut World, root: Entity) -> Result<Entity, DataError> {
        let originals = world.tree(root)?;
        if root.is_cosmetic() {
            let error = DataError::invalid("a cosmetic entity cannot be cloned through a registry");
            return Err(error.owned_by(owner(world, root)).help("use `World::clone_tree`"));
        }
        let (ids, reserved) = world.promise_ids(originals.len());
        let copies = Rc::new(Copies { of: originals.iter().copied().zip(ids).collect(), used: Cell::new(false) });
        let (mut arrivals, mut relation_types) = (Arrivals::default(), Vec::new());
        for &entity in &originals {
            arrivals.add(copies.of[&entity], |values, relations| {
                let types = self.copy_components(world, entity, &copies, values, relations);
                relation_types.push(types.map_err(|error| error.owned_by(owner(world, entity)))?);
                Ok(())
            })?;
        }
        let orders = world.orders_to_mend(&originals, relation_types);
        world.hold_and_place(reserved, arrivals)?;
        for (info, sources) in orders {
            sources.iter().for_each(|original| world.move_last(info, copies.of[original]));
        }
        Ok(copies.of[&root])
    }

    /// Adds an entity's components to `values`, and those that must wait for their targets to `relations`. Returns the
    /// types of the latter.
    fn copy_components(
        &self,
        world: &World,
        entity: Entity,
        copies: &Rc<Copies>,
        values: &mut Values,
        relations: &mut Values,
    ) -> Result<Vec<&'static Info>> {
        let mut late = Vec::new();
        let (mut clones, mut bytes) = (world.clone_components(entity, |_| true)?, Vec::new());
        while let Some((tag, mut clone)) = clones.pop() {
            let info = tag.info;
            let entry = self.entry_of(info).ok_or_else(|| {
                DataError::new(DataErrorKind::Unregistered, format!("component {info} is not registered"))
                    .help("name it in the registry, which can then find the entities in it")
            })?;
            let is_late = info.has_targets() && !info.vtable.is::<ChildOf>();
            late.extend(is_late.then_some(info));
            let list = if is_late { &mut *relations } else { &mut *values };
            bytes.clear();
            with_entity_names(Some(copies.clone()), || entry.encode(clone.as_mut().as_ref(), &mut bytes))?;
            if copies.used.take() {
                let remade = entry.decode(&bytes, 1, entry.version()).map_err(|(_, error)| error)?;
                remade.drain(|_, value| list.push_owned(info, value, tag.enabled));
            } else {
                list.push_owned(info, clone, tag.enabled);
            }
        }
        Ok(late)
    }
}
