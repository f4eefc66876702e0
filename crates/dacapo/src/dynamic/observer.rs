//! Observers of types that are known only at run time.

use std::sync::Arc;

use super::{DynamicAccess, DynamicType, Value};
use crate::base::{Entity, Error, ErrorKind, Result};
use crate::component::Info;
use crate::data::Role;
use crate::erased::RefMut;
use crate::event::{BoxedEvent, Channel};
use crate::system::{IntoObserver, Observer};
use crate::world::{Commands, Firing, Occasion, World};

impl DynamicAccess {
    /// Makes an observer of a function that takes an `On<Value>` and a [`Dynamic`](super::Dynamic). It runs on an
    /// `occasion` of the event or the component `subject`.
    ///
    /// # Errors
    /// If `subject` cannot have that occasion, or the function's first parameter is of another type.
    pub fn observer<M>(
        &self,
        name: &str,
        occasion: Occasion,
        subject: &DynamicType,
        observer: impl IntoObserver<M>,
    ) -> Result<Observer> {
        let info = subject.as_a(if occasion == Occasion::Trigger { Role::Event } else { Role::Component })?;
        let mut observer = observer.into_observer_with(&|access| access.granted(&self.0)).named(name);
        if observer.erased.info != Info::of_resource::<Channel<Value>>() {
            return Err(Error::new(ErrorKind::NotAllowed, format!("observer `{name}` must take an `On<Value>`")));
        }
        let refuse = |why| Err(Error::new(ErrorKind::NotAllowed, format!("`{}` {why}", subject.name())));
        if !info.is_state() {
            return refuse("is not state, so its changes cannot be observed");
        }
        if occasion == Occasion::Remove && info.edges.is_some() {
            return refuse("goes with its last edge, so its removal cannot be observed beforehand");
        }
        let (inner, subject) = (observer.erased.call.clone(), subject.clone());
        observer.erased.info = info;
        observer.erased.occasion = occasion;
        observer.erased.call = Arc::new(move |world: &mut World, firing: &mut Firing<'_>| {
            let has_value = matches!(occasion, Occasion::Trigger | Occasion::Replace);
            let before = if has_value { subject.read(BoxedEvent::open(firing.value.as_ref())) } else { Value::None };
            let mut value = before.clone();
            let mut copy =
                Firing { value: RefMut::new(&mut value), entities: firing.entities, stopped: firing.stopped };
            inner(world, &mut copy)?;
            firing.stopped = copy.stopped;
            if occasion == Occasion::Trigger && value != before {
                subject.patch(BoxedEvent::open_mut(firing.value.reborrow()), &value)?;
            }
            Ok(())
        });
        Ok(observer)
    }
}

impl Commands<'_> {
    /// Like [`trigger_on`](Self::trigger_on), or with no entity like [`trigger`](Self::trigger).
    pub fn trigger_dynamic(&mut self, entity: Option<Entity>, event: &DynamicType, value: &Value) -> Result {
        let (info, event) = (event.info(), event.make_event(value)?);
        match entity {
            Some(entity) => self.queue_for(entity, move |world, entity| world.raise_erased(info, event, Some(entity))),
            None => self.try_queue(move |world| world.raise_erased(info, event, None)),
        }
        Ok(())
    }
}
