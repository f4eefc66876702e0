//! The events of a type that a schema defines.

use super::Event;
use crate::component::{HeapSize, Spec};
use crate::erased::{AnyValue, Ref, RefMut};

/// An event that has no Rust type, as a channel stores it. Each such type has a channel of its own.
pub(crate) struct BoxedEvent(pub AnyValue);

impl BoxedEvent {
    /// The event in a box, or any other value as it is.
    #[inline]
    pub fn open(stored: Ref<'_>) -> Ref<'_> {
        stored.downcast_ref::<Self>().map_or(stored, |boxed| boxed.0.get())
    }

    pub fn open_mut(stored: RefMut<'_>) -> RefMut<'_> {
        if stored.as_ref().vtable().is::<Self>() {
            stored.downcast_mut::<Self>().expect("just checked").0.get_mut()
        } else {
            stored
        }
    }
}

impl Clone for BoxedEvent {
    fn clone(&self) -> Self {
        Self(AnyValue::clone_of(self.0.get()))
    }
}

impl HeapSize for BoxedEvent {
    fn heap_size(&self) -> usize {
        let (event, vtable) = (self.0.get(), self.0.get().vtable());
        vtable.size() + vtable.measure.map_or(0, |measure| measure(event, None))
    }
}

impl Event for BoxedEvent {
    const __HEAP: Option<Spec<Self>> = Some(Spec::no_clone().measured());
}
