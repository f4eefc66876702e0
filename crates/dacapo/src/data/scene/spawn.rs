//! How the entities of a scene or a prefab enter a world.
//!
//! Ids are promised first, so that values can hold them. All values are then made, which is where user code
//! can fail or panic. Only after that does the world change.

use crate::data::error::Result;
use crate::store::{FirstValues, Reserved, Values};
use crate::world::Strictness;
use crate::{Entity, World};

/// Entities whose components have been made, and which are yet to be spawned.
#[derive(Default)]
pub(super) struct Arrivals {
    /// The components of each entity in turn.
    pub values: Values,
    /// Likewise the relations that are inserted once all of the entities exist.
    relations: Values,
    /// Each entity, with how many of both it has.
    entities: Vec<(Entity, u32, u32)>,
    /// Whether they are to gain no required component.
    pub exact: bool,
}

impl Arrivals {
    /// Adds an entity, to which `make` gives its values and its relations.
    pub fn add(&mut self, id: Entity, make: impl FnOnce(&mut Values, &mut Values) -> Result<()>) -> Result<()> {
        let before = (self.values.len(), self.relations.len());
        make(&mut self.values, &mut self.relations)?;
        self.entities.push((id, (self.values.len() - before.0) as u32, (self.relations.len() - before.1) as u32));
        Ok(())
    }
}

/// Moves the first `count` values of one list to the end of another.
pub(super) fn transfer(count: usize, from: &mut Values, to: &mut Values) {
    for _ in 0..count {
        let (tag, value) = from.pop().expect("the list holds that many");
        to.push_owned(tag.info, value, tag.enabled);
    }
}

impl World {
    /// The ids that the next spawns would get. Nothing changes until they are held.
    pub(super) fn promise_ids(&self, count: usize) -> (Vec<Entity>, Reserved) {
        let mut reserved = Reserved::default();
        ((0..count).map(|_| self.state.entities().promise(&mut reserved)).collect(), reserved)
    }

    pub(super) fn hold_and_place(&mut self, mut reserved: Reserved, arrivals: Arrivals) -> crate::Result {
        self.state.hold_ids(&mut reserved);
        self.place(arrivals)
    }

    /// Spawns entities whose ids are held. A hook may despawn any of them on the way.
    pub(super) fn place(&mut self, arrivals: Arrivals) -> crate::Result {
        self.arriving(|world| world.place_each(arrivals))
    }

    fn place_each(&mut self, Arrivals { mut values, mut relations, entities, exact }: Arrivals) -> crate::Result {
        let how = if exact { Strictness::Exact } else { Strictness::Lenient };
        let held = HeldIds { world: self, ids: entities.iter().map(|entity| entity.0).collect() };
        for &(id, count, _) in &entities {
            held.world.spawn_parts(Some(id), FirstValues(count as usize, &mut values), how)?;
        }
        for (id, _, count) in entities.into_iter().filter(|entity| entity.2 > 0) {
            let mut bundle = Values::default();
            transfer(count as usize, &mut relations, &mut bundle);
            if held.world.contains(id) {
                held.world.keep_twins(id, &mut bundle);
                held.world.insert_parts(id, bundle, how)?;
            }
        }
        Ok(())
    }
}

/// Gives back those of the ids that are still held when it is dropped, as after an error or a hook's panic.
pub(super) struct HeldIds<'w> {
    pub world: &'w mut World,
    pub ids: Vec<Entity>,
}

impl Drop for HeldIds<'_> {
    fn drop(&mut self) {
        self.ids.iter().for_each(|&id| self.world.state.abandon_id(id));
    }
}
