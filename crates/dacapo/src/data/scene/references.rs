//! What the text in an `Entity` field stands for, at each stage of reading a scene.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::sync::Arc;

use crate::Entity;
use crate::data::codec::entity::{EntityNames, NOBODY, parse_nobody};

/// Each name or path in one value, sorted, with its number.
pub(super) type References = Arc<[(String, u32)]>;

/// The handle that stands for a number, where no real entity exists yet.
pub(super) fn numbered(number: u32) -> Entity {
    Entity::new(number, NonZeroU32::MIN)
}

/// Gives each reference that it is asked for the next number.
#[derive(Default)]
pub(super) struct ReferenceRecorder(RefCell<BTreeMap<String, u32>>);

impl ReferenceRecorder {
    /// Ends a value.
    pub fn take(&self) -> References {
        if self.0.borrow().is_empty() { References::default() } else { self.0.take().into_iter().collect() }
    }
}

impl EntityNames for ReferenceRecorder {
    fn read(&self, text: &str) -> Result<Entity, String> {
        if let Some(nobody) = parse_nobody(text) {
            return Ok(nobody);
        }
        let mut seen = self.0.borrow_mut();
        let next = seen.len() as u32;
        Ok(numbered(*seen.entry(text.into()).or_insert(next)))
    }

    fn write(&self, entity: Entity) -> Result<String, String> {
        Ok(stand_in(entity))
    }
}

/// Gives each reference its entity in one instance.
pub(super) struct ResolvedReferences {
    pub references: References,
    /// By the references' numbers.
    pub targets: Vec<Entity>,
}

impl EntityNames for ResolvedReferences {
    fn read(&self, text: &str) -> Result<Entity, String> {
        match self.references.binary_search_by_key(&text, |(known, _)| known) {
            Ok(at) => Ok(self.targets[self.references[at].1 as usize]),
            Err(_) => parse_nobody(text)
                .ok_or_else(|| "the value did not refer to this entity when the scene was read".into()),
        }
    }

    fn write(&self, entity: Entity) -> Result<String, String> {
        Ok(stand_in(entity))
    }
}

/// While a scene is read, only defaults are written, and values that are checked for keys that serde passed over.
fn stand_in(entity: Entity) -> String {
    if entity == Entity::PLACEHOLDER { NOBODY.into() } else { entity.to_string() }
}

/// Fails at one reference, so that the error tells where that is.
pub(super) struct ReferenceFinder(pub String);

impl EntityNames for ReferenceFinder {
    fn read(&self, text: &str) -> Result<Entity, String> {
        if text == self.0 { Err(String::new()) } else { Ok(Entity::PLACEHOLDER) }
    }

    fn write(&self, _: Entity) -> Result<String, String> {
        Ok(NOBODY.into())
    }
}
