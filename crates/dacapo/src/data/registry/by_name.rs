//! Reading and writing a world by registered name, as JSON.

use serde_json::{Map, Value, json};

use super::entry::{Entry, Role};
use crate::base::sort_by_key;
use crate::data::Registry;
use crate::data::error::{DataError, DataErrorKind, Result, quote};
use crate::erased::{AnyValue, Ref};
use crate::store::{Losses, Values};
use crate::world::Strictness;
use crate::{AnyBundle, Entity, Name, World};

/// How an error says whose value was at fault.
pub(crate) fn owner(world: &World, entity: Entity) -> String {
    format!("entity {}", world.label(entity))
}

fn component<'w>(world: &'w World, entity: Entity, entry: &Entry) -> Result<Ref<'w>> {
    world.store(entity).get_ref(entry.info, entity).ok_or_else(|| world.lacks(entity, entry.info).into())
}

fn resource<'w>(world: &'w World, entry: &Entry) -> Result<Ref<'w>> {
    let missing =
        || DataError::new(DataErrorKind::NotFound, format!("the world has no resource {}", quote(&entry.name)));
    world.resources.get_ref(entry.info).ok_or_else(missing)
}

fn put(world: &mut World, entity: Entity, entry: &Entry, value: AnyValue, enabled: bool) -> Result<()> {
    let mut values = Values::default();
    values.push_boxed(entry.info, value, enabled);
    Ok(world.insert_parts(entity, values, Strictness::Strict)?)
}

/// Writes a component in place, so that no hook fires, or else inserts it.
pub(crate) fn replace(
    world: &mut World,
    entity: Entity,
    entry: &Entry,
    mut value: AnyValue,
    enabled: bool,
) -> Result<()> {
    let store = world.store_mut(entity);
    let Some(place) = store.get_ref_mut(entry.info, entity) else { return put(world, entity, entry, value, enabled) };
    place.swap(value.get_mut());
    if store.is_enabled(entry.info, entity) != Some(enabled) {
        store.set_enabled(entry.info, entity, enabled);
    }
    Ok(())
}

/// Adds or replaces a resource.
pub(crate) fn put_resource(world: &mut World, entry: &Entry, value: AnyValue) {
    world.resources.insert_boxed(entry.info, value, &mut Losses::new(&mut Values::default()));
}

/// By name, as JSON. An [`Entity`] is text such as `"3v1"`, and a float that JSON has no number for is `"NaN"`,
/// `"Infinity"` or `"-Infinity"`. A call that fails changes nothing.
impl Registry {
    /// An entity's component, enabled or not.
    pub fn get(&self, world: &World, entity: Entity, name: &str) -> Result<Value, DataError> {
        let entry = self.entry(Role::Component, name)?;
        entry.to_json(component(world, entity, entry)?).map_err(|error| error.owned_by(owner(world, entity)))
    }

    /// Adds or replaces a component, as [`World::insert`] does. Fields that are left out come from the type's
    /// default, and an unknown field is an error.
    pub fn insert(&self, world: &mut World, entity: Entity, name: &str, value: &Value) -> Result<(), DataError> {
        let entry = self.entry(Role::Component, name)?;
        let value = entry.read_over_default(value).map_err(|error| error.owned_by(owner(world, entity)))?;
        put(world, entity, entry, value, true)
    }

    /// Like [`insert`](Self::insert), into a bundle that is being put together.
    pub fn insert_into(&self, bundle: &mut AnyBundle, name: &str, value: &Value) -> Result<(), DataError> {
        let entry = self.entry(Role::Component, name)?;
        let value = entry.read_over_default(value)?;
        bundle.0.discard(&[entry.info]);
        bundle.0.push_boxed(entry.info, value, true);
        Ok(())
    }

    /// Changes the fields of a component that `fields` gives, at any depth. Lists and maps are replaced whole.
    ///
    /// It stays enabled or disabled. No hook fires, except for a type that can be changed only by inserting it.
    pub fn patch(&self, world: &mut World, entity: Entity, name: &str, fields: &Value) -> Result<(), DataError> {
        let entry = self.entry(Role::Component, name)?;
        let patched = entry.patched(component(world, entity, entry)?, fields);
        let value = patched.map_err(|error| error.owned_by(owner(world, entity)))?;
        replace(world, entity, entry, value, world.store(entity).is_enabled(entry.info, entity) == Some(true))
    }

    /// Removes a component.
    pub fn remove(&self, world: &mut World, entity: Entity, name: &str) -> Result<(), DataError> {
        Ok(world.discard(entity, self.entry(Role::Component, name)?.info)?)
    }

    /// Undoes [`disable`](Self::disable).
    pub fn enable(&self, world: &mut World, entity: Entity, name: &str) -> Result<(), DataError> {
        self.set_enabled(world, entity, name, true)
    }

    /// Hides a component from queries, as [`World::disable`] does.
    pub fn disable(&self, world: &mut World, entity: Entity, name: &str) -> Result<(), DataError> {
        self.set_enabled(world, entity, name, false)
    }

    fn set_enabled(&self, world: &mut World, entity: Entity, name: &str, enabled: bool) -> Result<()> {
        let info = self.entry(Role::Component, name)?.info;
        let done = world.toggle(info, entity, enabled);
        done.ok_or_else(|| world.lacks(entity, info).into())
    }

    /// A resource.
    pub fn get_resource(&self, world: &World, name: &str) -> Result<Value, DataError> {
        let entry = self.entry(Role::Resource, name)?;
        entry.to_json(resource(world, entry)?)
    }

    /// Adds or replaces a resource, on the terms of [`insert`](Self::insert).
    pub fn insert_resource(&self, world: &mut World, name: &str, value: &Value) -> Result<(), DataError> {
        let entry = self.entry(Role::Resource, name)?;
        put_resource(world, entry, entry.read_over_default(value)?);
        Ok(())
    }

    /// Changes some fields of a resource, on the terms of [`patch`](Self::patch).
    pub fn patch_resource(&self, world: &mut World, name: &str, fields: &Value) -> Result<(), DataError> {
        let entry = self.entry(Role::Resource, name)?;
        let value = entry.patched(resource(world, entry)?, fields)?;
        put_resource(world, entry, value);
        Ok(())
    }

    /// Removes a resource.
    pub fn remove_resource(&self, world: &mut World, name: &str) -> Result<(), DataError> {
        let entry = self.entry(Role::Resource, name)?;
        resource(world, entry)?;
        world.resources.evict(|info| info == entry.info, &mut Losses::new(&mut Values::default()));
        Ok(())
    }

    /// The events of a type that are still kept, oldest first, each with its tick. No reader moves.
    pub fn get_events(&self, world: &World, name: &str) -> Result<Vec<(u64, Value)>, DataError> {
        let (entry, mut events) = (self.entry(Role::Event, name)?, Vec::new());
        if let Some(channel) = world.resources.get_ref(entry.info).and_then(|stored| entry.channel(stored)) {
            for chunk in 0..channel.chunks() {
                let span = channel.span(chunk);
                for at in 0..span.count {
                    events.push((span.tick, entry.to_json(channel.event(chunk, at))?));
                }
            }
        }
        Ok(events)
    }

    /// An entity with its name and components:
    ///
    /// ```json
    /// { "id": "3v1", "name": "bullet0", "components": { "motion": { "dx": 0.0, "dy": 0.0 } },
    ///   "disabled": ["motion"], "unregistered": ["Sprite"] }
    /// ```
    ///
    /// `name`, `disabled` and `unregistered` are left out where there is none.
    pub fn get_entity(&self, world: &World, entity: Entity) -> Result<Value, DataError> {
        let (mut components, mut disabled, mut unregistered) = (Map::new(), Vec::new(), Vec::new());
        let mut whole = json!({ "id": entity.to_string() });
        for part in world.entity(entity)?.components() {
            let Some(name) = self.name_of(part) else {
                unregistered.push(part.name());
                continue;
            };
            let value = self.get(world, entity, name)?;
            match part.info.vtable.is::<Name>() {
                true => whole["name"] = value,
                false => _ = components.insert(name.into(), value),
            }
            disabled.extend((!part.is_enabled()).then_some(name));
        }
        components.sort_keys();
        sort_by_key(&mut disabled, |&name| name);
        whole["components"] = components.into();
        for (key, names) in [("disabled", disabled), ("unregistered", unregistered)] {
            if !names.is_empty() {
                whole[key] = names.into();
            }
        }
        Ok(whole)
    }
}
