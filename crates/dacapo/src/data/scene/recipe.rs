//! One component's or resource's value: merged from its layers, upgraded, and made again for each instance.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;

use crate::Entity;
use crate::data::entity::{EntityNames, with_entity_names};
use crate::data::entry::Entry;
use crate::data::error::{DataError, Result};
use crate::storage::AnyValue;

/// How a scene spells [`Entity::PLACEHOLDER`].
pub(super) const NOBODY: &str = "#none";

/// A registered type, as one scene has it.
pub(super) struct Type {
    pub entry: Entry,
    /// The version that the scene's values are written in.
    version: u32,
    default: Option<Arc<Value>>,
}

impl Type {
    pub fn new(entry: &Entry, version: u32) -> Result<Self> {
        let default = with_entity_names(Some(Rc::new(Recorder::default())), || entry.default_json())?;
        Ok(Self { entry: entry.clone(), version, default: default.map(Arc::new) })
    }

    pub fn is<T: 'static>(&self) -> bool {
        self.entry.info.kind.is::<T>()
    }
}

/// How to make a value that cannot be cloned into place, because it holds an entity or is not `Clone`.
pub(super) struct Recipe {
    pub of: Arc<Type>,
    layers: Vec<Arc<Value>>,
    /// Each name or path in the value, with its number.
    references: Arc<BTreeMap<String, u32>>,
}

impl Recipe {
    /// Merges what a scene says of one value, lowest first, over the type's default. In the sample that comes
    /// back, an entity's index is the number of its reference. An error comes with the place in `given` at fault.
    pub fn new(of: &Arc<Type>, given: &[Arc<Value>]) -> Result<(Self, AnyValue), (usize, DataError)> {
        let top = given.len() - 1;
        if of.version == of.entry.version() {
            let below = usize::from(of.default.is_some());
            return Self::read(of, given)
                .map_err(|error| (error.layer().map_or(top, |at| at.saturating_sub(below)), error));
        }
        // An upgrade needs the whole value, and the type that would say how its layers merge is gone.
        let attempt = |variants| {
            let mut value = given.iter().fold(Value::Null, |below, layer| merge_untyped(below, layer, variants));
            of.entry.upgrade(&mut value, of.version)?;
            Self::read(of, &[Arc::new(value)])
        };
        attempt(false).or_else(|error| attempt(true).map_err(|_| error)).map_err(|error| {
            let (name, now) = (&of.entry.name, of.entry.version());
            let help =
                format!("it was read as version {} of `{name}`; if it is {now}, say so under `types`", of.version);
            (top, error.more_help(help))
        })
    }

    fn read(of: &Arc<Type>, given: &[Arc<Value>]) -> Result<(Self, AnyValue)> {
        let layers = of.default.iter().chain(given).cloned().collect();
        let mut recipe = Self { of: of.clone(), layers, references: Arc::default() };
        let recorder = Rc::new(Recorder::default());
        let sample = recipe.read_with(recorder.clone())?;
        recipe.references = Arc::new(recorder.0.take());
        Ok((recipe, sample))
    }

    fn read_with(&self, names: Rc<dyn EntityNames>) -> Result<AnyValue> {
        let layers: Vec<_> = self.layers.iter().map(|layer| &**layer).collect();
        with_entity_names(Some(names), || self.of.entry.read_json(&layers, usize::from(self.of.default.is_some())))
    }

    /// Each name or path in the value, with its number.
    pub fn references(&self) -> impl ExactSizeIterator<Item = (&str, u32)> {
        self.references.iter().map(|(text, &number)| (&**text, number))
    }

    /// Makes the value, given the entity for each reference by its number.
    pub fn make(&self, targets: Vec<Entity>) -> Result<AnyValue> {
        self.read_with(Rc::new(Resolved { references: self.references.clone(), targets }))
    }

    /// Gives `error` the type and the field that hold the reference `text`, and the given layer that they are in.
    pub fn locate(&self, text: &str, error: DataError) -> (Option<usize>, DataError) {
        let error = error.in_type(&self.of.entry.name);
        let Err(found) = self.read_with(Rc::new(Refuse(text.into()))) else { return (None, error) };
        let layer = found.layer().and_then(|at| at.checked_sub(usize::from(self.of.default.is_some())));
        let upgraded = self.of.version != self.of.entry.version();
        (layer.filter(|_| !upgraded), found.path().iter().rev().cloned().fold(error, DataError::under))
    }
}

/// Objects merge key by key. With `variants`, two that have one key each, and not the same, are an enum's.
fn merge_untyped(below: Value, layer: &Value, variants: bool) -> Value {
    match (below, layer) {
        (Value::Object(mut members), Value::Object(above))
            if !(variants && members.len() == 1 && above.len() == 1 && members.keys().ne(above.keys())) =>
        {
            for (key, value) in above {
                let below = members.remove(key).unwrap_or_default();
                members.insert(key.clone(), merge_untyped(below, value, variants));
            }
            members.into()
        }
        (below, Value::Object(above)) if above.is_empty() && !below.is_null() => below,
        _ => layer.clone(),
    }
}

/// Numbers the references that it is asked for.
#[derive(Default)]
struct Recorder(RefCell<BTreeMap<String, u32>>);

impl EntityNames for Recorder {
    fn read(&self, text: &str) -> Result<Entity, String> {
        if text == NOBODY {
            return Ok(Entity::PLACEHOLDER);
        }
        let mut seen = self.0.borrow_mut();
        let next = seen.len() as u32;
        Ok(Entity::new(*seen.entry(text.into()).or_insert(next), NonZeroU32::MIN))
    }

    fn write(&self, entity: Entity) -> Result<String, String> {
        Ok(stand_in(entity))
    }
}

struct Resolved {
    references: Arc<BTreeMap<String, u32>>,
    targets: Vec<Entity>,
}

impl EntityNames for Resolved {
    fn read(&self, text: &str) -> Result<Entity, String> {
        match self.references.get(text) {
            Some(&number) => Ok(self.targets[number as usize]),
            None if text == NOBODY => Ok(Entity::PLACEHOLDER),
            None => Err("the value did not refer to this entity when the scene was read".into()),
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
struct Refuse(String);

impl EntityNames for Refuse {
    fn read(&self, text: &str) -> Result<Entity, String> {
        if text == self.0 { Err(String::new()) } else { Ok(Entity::PLACEHOLDER) }
    }

    fn write(&self, _: Entity) -> Result<String, String> {
        Ok(NOBODY.into())
    }
}
