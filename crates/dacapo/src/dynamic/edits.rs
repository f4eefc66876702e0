//! Adding and removing components whose types are known only at run time.

use super::{DynamicType, Value};
use crate::base::{Entity, Result};
use crate::data::{Draft, Role};
use crate::store::Values;
use crate::world::{Commands, Strictness, World};

fn bundle<'a>(components: impl IntoIterator<Item = (&'a DynamicType, &'a Value)>) -> Result<Values> {
    let mut values = Values::default();
    for (component, value) in components {
        values.push_boxed(component.as_a(Role::Component)?, component.make(value)?, true);
    }
    Ok(values)
}

/// Components whose types are known only at run time. Each is made from its type's default, with the fields that its
/// [`Value`] gives. A call fails, and changes nothing, if a value does not fit or its typed form would fail.
impl World {
    /// Like [`try_spawn`](Self::try_spawn).
    pub fn spawn_dynamic<'a>(
        &mut self,
        components: impl IntoIterator<Item = (&'a DynamicType, &'a Value)>,
    ) -> Result<Entity> {
        self.spawn_parts(None, bundle(components)?, Strictness::Strict)
    }

    /// Like [`insert`](Self::insert).
    pub fn insert_dynamic<'a>(
        &mut self,
        entity: Entity,
        components: impl IntoIterator<Item = (&'a DynamicType, &'a Value)>,
    ) -> Result {
        self.insert_parts(entity, bundle(components)?, Strictness::Strict)
    }

    /// Like [`remove`](Self::remove).
    pub fn remove_dynamic(&mut self, entity: Entity, component: &DynamicType) -> Result {
        self.discard(entity, component.as_a(Role::Component)?)
    }
}

/// The same for [`Commands`]. A value that does not fit is an error at once, and queues nothing.
impl Commands<'_> {
    /// Like [`spawn`](Self::spawn).
    pub fn spawn_dynamic<'a>(
        &mut self,
        components: impl IntoIterator<Item = (&'a DynamicType, &'a Value)>,
    ) -> Result<Entity> {
        Ok(self.spawn_parts(bundle(components)?))
    }

    /// Like [`insert`](Self::insert).
    pub fn insert_dynamic<'a>(
        &mut self,
        entity: Entity,
        components: impl IntoIterator<Item = (&'a DynamicType, &'a Value)>,
    ) -> Result {
        bundle(components).map(|values| self.insert_parts(entity, values))
    }

    /// Like [`remove`](Self::remove).
    pub fn remove_dynamic(&mut self, entity: Entity, component: &DynamicType) -> Result {
        let info = component.as_a(Role::Component)?;
        self.queue_for(entity, move |world, entity| {
            if world.store(entity).is_enabled(info, entity).is_some() { world.discard(entity, info) } else { Ok(()) }
        });
        Ok(())
    }
}

impl Draft {
    /// Writes the fields that `value` gives over one of its components. A component that it lacks, or that can only be
    /// replaced, starts from its type's default.
    ///
    /// # Errors
    /// If the value does not fit. Nothing changes then.
    pub fn patch_dynamic(&mut self, component: &DynamicType, value: &Value) -> Result {
        let info = component.as_a(Role::Component)?;
        match self.get_erased(info).filter(|_| !info.immutable) {
            Some(whole) => component.patch(whole, value)?,
            None => self.insert_erased(info, component.make(value)?),
        }
        Ok(())
    }
}
