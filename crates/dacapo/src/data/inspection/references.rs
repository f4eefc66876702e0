//! References to entities in a value that a person typed.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::Value;

use crate::data::codec::entity::{EntityNames, parse_entity, with_entity_names};
use crate::{Entity, Name, World};

/// What each text in an edit stands for, if its type turns out to read it as an [`Entity`].
///
/// Only the type knows which those are, and the world is borrowed while it reads. So all are looked up beforehand.
#[derive(Debug)]
pub struct References {
    meanings: BTreeMap<String, Result<Entity, Fault>>,
    met_dead_id: Cell<bool>,
}

#[derive(Debug)]
enum Fault {
    /// With the world's own account of the id.
    Dead(String),
    Unknown,
    Ambiguous,
}

impl References {
    /// Looks up the texts of `given`. An id in `current`, the value being edited, may stay even if it is dead.
    pub fn new(world: &World, given: &Value, current: &Value) -> Rc<Self> {
        let mut kept = BTreeSet::from([Entity::PLACEHOLDER]);
        visit_texts(current, &mut |text| kept.extend(parse_entity(text)));
        let meaning = |text: &str| match parse_entity(text) {
            Some(id) if kept.contains(&id) => Ok(id),
            Some(id) => world.entity(id).map(|_| id).map_err(|error| Fault::Dead(error.to_string())),
            None if world.find(&Name::new(text)).nth(1).is_some() => Err(Fault::Ambiguous),
            None => world.named(text).or_else(|| world.find_path(text)).ok_or(Fault::Unknown),
        };
        let mut meanings = BTreeMap::new();
        visit_texts(given, &mut |text| _ = meanings.entry(text.to_owned()).or_insert_with(|| meaning(text)));
        Rc::new(Self { meanings, met_dead_id: Cell::new(false) })
    }

    /// Runs an edit, in which a reference may be a name or a path, and must lead to an entity.
    pub fn during<T>(self: &Rc<Self>, edit: impl FnOnce() -> T) -> T {
        with_entity_names(Some(self.clone()), edit)
    }

    /// Whether an id was refused because no living entity has it.
    pub fn met_dead_id(&self) -> bool {
        self.met_dead_id.get()
    }
}

impl EntityNames for References {
    fn read(&self, text: &str) -> Result<Entity, String> {
        let unknown = || format!("{text:?} is neither an id such as 3v1 nor an entity's name");
        match self.meanings.get(text) {
            // It is from the current value or from the type's default.
            None => parse_entity(text).ok_or_else(unknown),
            Some(Ok(entity)) => Ok(*entity),
            Some(Err(Fault::Unknown)) => Err(unknown()),
            Some(Err(Fault::Ambiguous)) => Err(format!("several entities are named {text:?}; give a path or an id")),
            Some(Err(Fault::Dead(why))) => {
                self.met_dead_id.set(true);
                Err(why.clone())
            }
        }
    }

    fn write(&self, entity: Entity) -> Result<String, String> {
        Ok(entity.to_string())
    }

    fn reads_ids(&self) -> bool {
        true
    }
}

/// Visits each string and key, and the id of each number that could be an entity's bits.
fn visit_texts(value: &Value, visit: &mut dyn FnMut(&str)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter().for_each(|item| visit_texts(item, visit)),
        Value::Object(members) => members.iter().for_each(|(key, member)| {
            visit(key);
            visit_texts(member, visit);
        }),
        other => other.as_u64().and_then(Entity::from_bits).into_iter().for_each(|id| visit(&id.to_string())),
    }
}
