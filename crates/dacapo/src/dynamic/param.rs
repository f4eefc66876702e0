//! The system parameter through which fields and events are reached.

use std::fmt;

use super::{DynamicQuery, DynamicType, Field, FieldType, Value};
use crate::base::{Entity, Result};
use crate::data::Role;
use crate::event::BoxedEvent;
use crate::query::{RawDynamic, RawRow, undeclared};
use crate::system::{Mailbox, ParamStruct};
use crate::world::World;

/// A system's way to the types that it has declared with a [`DynamicAccess`](super::DynamicAccess). Outside a system,
/// [`World::dynamic`] gives one that reaches every type.
///
/// Values are copied in and out, so any entity can be read and written at any time. It sees no cosmetic entity.
///
/// # Errors
/// Each method that reaches a type fails if that was not declared, if the entity or the world lacks it, or if a value
/// does not fit. Nothing is changed then.
pub struct Dynamic<'w> {
    raw: RawDynamic<'w>,
    /// `None` outside a system.
    mailbox: Option<&'w mut Mailbox>,
}

impl ParamStruct for Dynamic<'_> {
    type Fields = (RawDynamic<'static>, &'static mut Mailbox);
    type Item<'w> = Dynamic<'w>;

    fn build<'w>((raw, mailbox): <Self::Fields as crate::SystemParam>::Item<'w>) -> Dynamic<'w> {
        Dynamic { raw, mailbox: Some(mailbox) }
    }
}

impl World {
    /// Reads and writes fields and runs run-time queries. Events and change filters need a system.
    #[inline]
    pub fn dynamic(&mut self) -> Dynamic<'_> {
        Dynamic { raw: RawDynamic::exclusive(self), mailbox: None }
    }
}

impl<'w> Dynamic<'w> {
    /// Whether an entity is alive.
    pub fn contains(&self, entity: Entity) -> bool {
        self.raw.cell().entities(false).locate(entity).is_some()
    }

    /// Whether an entity has a component, enabled or not. It need not have been declared.
    pub fn has(&self, entity: Entity, component: &DynamicType) -> bool {
        self.raw.has(component.info(), entity)
    }

    /// A field of an entity's component, enabled or not.
    #[inline(always)]
    pub fn get<T: FieldType>(&self, entity: Entity, field: &Field<T>) -> Result<T> {
        Ok(T::read(&field.route, self.raw.get(field.info, entity)?))
    }

    /// Writes such a field.
    #[inline(always)]
    pub fn set<T: FieldType>(&mut self, entity: Entity, field: &Field<T>, value: T) -> Result {
        field.write(value, || self.raw.get_mut(field.info, entity))
    }

    /// A field of a resource.
    pub fn resource<T: FieldType>(&self, field: &Field<T>) -> Result<T> {
        Ok(T::read(&field.route, self.raw.resource(field.info)?))
    }

    /// Writes such a field.
    pub fn set_resource<T: FieldType>(&mut self, field: &Field<T>, value: T) -> Result {
        field.write(value, || self.raw.resource_mut(field.info))
    }

    /// Visits each entity that a query matches, until one visit fails. It is the fastest way to their fields.
    #[inline]
    pub fn for_each(&mut self, query: &DynamicQuery, mut visit: impl FnMut(Row<'_, 'w>) -> Result) -> Result {
        self.raw.for_each(&query.clauses, |row| visit(Row(row)))
    }

    /// The entities that a query matches.
    pub fn entities(&self, query: &DynamicQuery) -> Result<Vec<Entity>> {
        self.raw.entities(&query.clauses)
    }

    /// The events of a type that this system has not read yet, as [`EventReader::read`](crate::EventReader::read) gives
    /// them. One whose type does not show its fields is a struct with none.
    pub fn read(&mut self, event: &DynamicType) -> Result<Vec<Value>> {
        let (info, mut events) = (event.as_a(Role::Event)?, Vec::new());
        let own = self.mailbox.iter_mut().flat_map(|mailbox| &mut mailbox.positions).find(|own| own.0 == info);
        let (_, position) = own.ok_or_else(|| undeclared(event.name(), "reads"))?;
        if let (Some(ops), Some(channel)) = (info.channel, self.raw.channel(info)) {
            (ops.dynamic.each_from)(channel, *position, &mut |stored| {
                events.push(event.read(BoxedEvent::open(stored)))
            });
            *position = (ops.end)(channel);
        }
        Ok(events)
    }

    /// Sends an event, as an [`EventWriter`](crate::EventWriter) does. Fields that are left out come from its default.
    pub fn send(&mut self, event: &DynamicType, value: &Value) -> Result {
        let mailbox = self.mailbox.as_mut().filter(|mailbox| mailbox.may_send.contains(&event.info()));
        let mailbox = mailbox.ok_or_else(|| undeclared(event.name(), "writes"))?;
        mailbox.sent.push((event.info(), event.make_event(value)?));
        Ok(())
    }
}

/// One entity that [`Dynamic::for_each`] visits. It reaches any declared component, and fails as [`Dynamic`] does.
pub struct Row<'a, 'w>(RawRow<'a, 'w>);

impl Row<'_, '_> {
    /// The entity.
    #[inline(always)]
    pub fn entity(&self) -> Entity {
        self.0.entity()
    }

    /// A field of one of its components.
    #[inline(always)]
    pub fn get<T: FieldType>(&self, field: &Field<T>) -> Result<T> {
        Ok(T::read(&field.route, self.0.get(field.info)?))
    }

    /// Writes such a field.
    #[inline(always)]
    pub fn set<T: FieldType>(&mut self, field: &Field<T>, value: T) -> Result {
        field.write(value, || self.0.get_mut(field.info))
    }
}

impl fmt::Debug for Dynamic<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dynamic").finish_non_exhaustive()
    }
}

impl fmt::Debug for Row<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Row").field(&self.entity()).finish()
    }
}
