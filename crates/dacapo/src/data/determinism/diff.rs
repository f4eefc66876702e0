//! What differs between two worlds.

use std::any::Any;
use std::fmt;

use serde_json::{Value, json};

use super::entity::with_entity_names;
use super::entry::{Entry, Role};
use super::error::{DataError, Result, Step, path_text, tame};
use super::json::to_value;
use super::{Registry, reflect::owner};
use crate::sort::sort_by_key;
use crate::storage::{Marks, Store};
use crate::{Entity, Name, Snapshot, World};

/// Everything that differs between two states, from [`Registry::diff`]. It prints one difference a line:
///
/// ```text
/// entity "tank0" (0v1) turret.angle: 1.5 vs 1.25
/// ```
///
/// Components come first, by entity index, then resources, events, and the world's own books.
#[derive(Clone, Default)]
pub struct Diff(Vec<Difference>);

/// One value that differs between two states.
#[derive(Clone)]
pub struct Difference {
    entity: Option<(Entity, Option<Name>)>,
    type_name: String,
    path: Vec<Step>,
    values: [Option<Value>; 2],
}

impl Diff {
    /// Whether the states are the same, as they are when their checksums are.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each difference.
    pub fn differences(&self) -> &[Difference] {
        &self.0
    }
}

impl Difference {
    /// The entity that it is about, unless it is about a resource, an event or the whole world.
    pub fn entity(&self) -> Option<Entity> {
        self.entity.as_ref().map(|entity| entity.0)
    }

    /// The registered name of the component, resource or event. It is empty for an entity that only one side
    /// has, and starts with `dacapo:` for the world's own books.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }

    /// The path to the field, such as `wheels[2].radius`; empty for the whole value. What the world notes
    /// about a component is in brackets: `(enabled)`, `(sources)`, `(last seen)`, `(changed at)`.
    pub fn field(&self) -> String {
        path_text("", &self.path)
    }

    /// The value in the first state, if it has one.
    pub fn left(&self) -> Option<&Value> {
        self.values[0].as_ref()
    }

    /// The value in the second state, if it has one.
    pub fn right(&self) -> Option<&Value> {
        self.values[1].as_ref()
    }
}

impl Registry {
    /// Compares all of the state of two worlds, field by field. Entities are matched by their ids.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// let (registry, mut world) = (Registry::new(), World::new());
    /// let ship = world.spawn(Name::new("ship"));
    /// let mut other = world.fork()?;
    /// other.insert(ship, Name::new("wreck"))?;
    /// let diff = registry.diff(&world, &other)?;
    /// assert_eq!(diff.to_string(), r#"entity "ship" (0v1) name: "ship" vs "wreck""#);
    /// # Ok::<(), dacapo::Error>(())
    /// ```
    ///
    /// # Errors
    /// If either world holds state that is not registered.
    pub fn diff(&self, left: &World, right: &World) -> Result<Diff, DataError> {
        self.check(left)?;
        self.check(right)?;
        let mut differ = Differ {
            registry: self,
            worlds: [left, right],
            entity: None,
            bytes: Default::default(),
            found: Vec::new(),
        };
        with_entity_names(None, || differ.all())?;
        Ok(Diff(differ.found))
    }

    /// Like [`diff`](Self::diff), between two snapshots of `world`.
    pub fn diff_snapshots(&self, world: &World, left: &Snapshot, right: &Snapshot) -> Result<Diff, DataError> {
        self.diff(&world.fork_at(left)?, &world.fork_at(right)?)
    }
}

struct Differ<'a> {
    registry: &'a Registry,
    worlds: [&'a World; 2],
    /// What the differences found now are about.
    entity: Option<Entity>,
    bytes: [Vec<u8>; 2],
    found: Vec<Difference>,
}

fn both<T>([left, right]: [Result<T>; 2]) -> Result<[T; 2]> {
    Ok([left?, right?])
}

fn note(text: &str) -> Vec<Step> {
    vec![Step::Key(format!("({text})"))]
}

fn occupant(store: &Store, slot: usize) -> Option<Entity> {
    store.entities.slots.get(slot).filter(|slot| slot.is_occupied()).map(|_| store.entities.occupant(slot as u32))
}

impl Differ<'_> {
    fn all(&mut self) -> Result<()> {
        let (registry, stores) = (self.registry, self.worlds.map(|world| &world.state));
        let components: Vec<_> = registry.entries(Role::Component).filter(|entry| entry.info.is_state()).collect();
        let mut shared = Vec::new();
        for slot in 0..stores[0].entities.slots.len().max(stores[1].entities.slots.len()) {
            match stores.map(|store| occupant(store, slot)) {
                [Some(left), Some(right)] if left == right => {
                    self.entity = Some(left);
                    let compared = components.iter().try_for_each(|entry| self.component(entry, left));
                    compared.map_err(|error| error.owned_by(owner(self.worlds[0], left)))?;
                    shared.push(left);
                }
                occupants => self.strangers(occupants)?,
            }
        }
        self.entity = None;
        // The library's own books sort last, since they differ as a consequence of something else.
        let (own, users): (Vec<_>, Vec<_>) =
            registry.entries(Role::Resource).partition(|entry| entry.name.starts_with("dacapo:"));
        for entry in users {
            self.values(entry, Vec::new(), self.worlds.map(|world| entry.state_in(world)))?;
        }
        registry.entries(Role::Event).try_for_each(|entry| self.channel(entry))?;
        for entity in shared {
            self.entity = Some(entity);
            components.iter().try_for_each(|entry| self.notes(entry, entity))?;
        }
        self.entity = None;
        for entry in own {
            self.values(entry, Vec::new(), self.worlds.map(|world| entry.state_in(world)))?;
        }
        self.list("dacapo:order", Vec::new(), stores.map(|store| store.iter().collect()));
        self.list("dacapo:free", Vec::new(), stores.map(|store| store.entities.free.to_vec()));
        let generations = |store: &Store| store.entities.slots.iter().map(|slot| slot.generation).collect();
        self.list("dacapo:generations", Vec::new(), stores.map(generations));
        Ok(())
    }

    /// Reports each entity whole, as one that the other side lacks.
    fn strangers(&mut self, occupants: [Option<Entity>; 2]) -> Result<()> {
        for (side, entity) in occupants.into_iter().enumerate().filter_map(|(side, it)| Some((side, it?))) {
            let mut values = [None, None];
            values[side] = Some(self.registry.get_entity(self.worlds[side], entity)?["components"].take());
            self.entity = Some(entity);
            self.report("", Vec::new(), values);
        }
        Ok(())
    }

    fn component(&mut self, entry: &Entry, entity: Entity) -> Result<()> {
        let stores = self.worlds.map(|world| &world.state);
        self.values(entry, Vec::new(), stores.map(|store| store.get_any(entry.info, entity)))?;
        if let [Some(left), Some(right)] = stores.map(|store| store.is_enabled(entry.info, entity))
            && left != right
        {
            self.report(&entry.name, note("enabled"), [left, right].map(|enabled| Some(enabled.into())));
        }
        Ok(())
    }

    /// What the world keeps beside a component.
    fn notes(&mut self, entry: &Entry, entity: Entity) -> Result<()> {
        let stores = self.worlds.map(|world| &world.state);
        if entry.info.relation.is_some() {
            let sources = |store: &Store| {
                let slots = store.links(entry.info).into_iter().flat_map(|links| links.sources(entity.slot() as u32));
                slots.map(|slot| store.entities.occupant(slot)).collect()
            };
            self.list(&entry.name, note("sources"), stores.map(sources));
        }
        let (Some([kept, marks]), Some(ops)) = (entry.info.companions, entry.kept) else { return Ok(()) };
        if let [Some(left), Some(right)] = stores.map(|store| store.get_any(marks, entity)?.downcast_ref::<Marks>()) {
            self.values(entry, note("last seen"), stores.map(|store| store.get_any(kept, entity).and_then(ops.get)))?;
            for (what, numbers) in
                [("added at", [left.added, right.added]), ("changed at", [left.changed, right.changed])]
            {
                self.json(&entry.name, &mut note(what), [Some(&numbers[0].into()), Some(&numbers[1].into())]);
            }
        }
        Ok(())
    }

    fn channel(&mut self, entry: &Entry) -> Result<()> {
        let describe = |world: &World| -> Result<Option<Value>> {
            let (Some(channel), Some(ops)) = (entry.state_in(world), entry.events) else { return Ok(None) };
            let channel = (ops.view)(channel);
            let (header, spans) = (channel.header(), (0..channel.chunks()).map(|chunk| (chunk, channel.span(chunk))));
            let mut whole = json!({ "(dropped)": header.start });
            (whole["(retention)"], whole["(readers)"]) = (to_value(&header.retention)?, to_value(&header.readers)?);
            for (chunk, span) in spans {
                let events = (0..span.count).map(|at| entry.to_json(channel.event(chunk, at)));
                whole[format!("(at tick {})", span.tick)] = events.collect::<Result<_>>()?;
                whole["(times)"][span.tick.to_string()] = to_value(&span.elapsed)?;
            }
            Ok(Some(whole))
        };
        let [left, right] = both(self.worlds.map(describe))?;
        self.json(&entry.name, &mut Vec::new(), [left.as_ref(), right.as_ref()]);
        Ok(())
    }

    /// Compares two values as a checksum would, and spells out those that differ.
    fn values(&mut self, entry: &Entry, mut path: Vec<Step>, values: [Option<&dyn Any>; 2]) -> Result<()> {
        for (bytes, value) in self.bytes.iter_mut().zip(values) {
            bytes.clear();
            if let Some(value) = value {
                bytes.push(1);
                (entry.ops.hash.one)(value, bytes).map_err(|error| error.in_type(&entry.name))?;
            }
        }
        if self.bytes[0] != self.bytes[1] {
            let values = both(values.map(|value| value.map(|value| entry.to_json(value)).transpose()))?;
            let known = self.found.len();
            self.json(&entry.name, &mut path, [values[0].as_ref(), values[1].as_ref()]);
            if self.found.len() == known {
                self.report(&entry.name, path, values);
            }
        }
        Ok(())
    }

    fn json(&mut self, name: &str, path: &mut Vec<Step>, values: [Option<&Value>; 2]) {
        let mut descend = |this: &mut Self, step, values| {
            path.push(step);
            this.json(name, path, values);
            path.pop();
        };
        match values {
            [Some(Value::Object(left)), Some(Value::Object(right))] => {
                let mut keys = Vec::from_iter(left.keys().chain(right.keys()));
                sort_by_key(&mut keys, |&key| key);
                keys.dedup();
                for key in keys {
                    descend(self, Step::Key(key.clone()), [left.get(key), right.get(key)]);
                }
            }
            [Some(Value::Array(left)), Some(Value::Array(right))] => {
                for at in 0..left.len().max(right.len()) {
                    descend(self, Step::Index(at), [left.get(at), right.get(at)]);
                }
            }
            // The two zeros are equal as numbers, but not as state.
            [left, right] if left == right && sign(left) == sign(right) => {}
            _ => self.report(name, path.clone(), values.map(Option::<&Value>::cloned)),
        }
    }

    /// Reports only the first place at which two lists part, since all that follows tends to shift.
    fn list<T: PartialEq + serde::Serialize>(&mut self, name: &str, mut path: Vec<Step>, lists: [Vec<T>; 2]) {
        if let Some(at) = (0..lists[0].len().max(lists[1].len())).find(|&at| lists[0].get(at) != lists[1].get(at)) {
            path.push(Step::Index(at));
            self.report(name, path, lists.map(|list| to_value(list.get(at)?).ok()));
        }
    }

    fn report(&mut self, name: &str, path: Vec<Step>, values: [Option<Value>; 2]) {
        let named = |entity| (entity, self.worlds.iter().find_map(|world| world.get::<Name>(entity)).cloned());
        self.found.push(Difference { entity: self.entity.map(named), type_name: name.into(), path, values });
    }
}

fn sign(value: Option<&Value>) -> Option<bool> {
    value?.as_f64().map(f64::is_sign_negative)
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut place = match &self.entity {
            Some((entity, Some(name))) => format!("entity {name:?} ({entity}) "),
            Some((entity, None)) => format!("entity {entity} "),
            None => String::new(),
        };
        place += &path_text(&self.type_name, &self.path).replace(".(", " (");
        let [left, right] = self.values.each_ref().map(|it| it.as_ref().map_or("absent".into(), Value::to_string));
        write!(f, "{}: {} vs {}", tame(place.trim_end(), 300), tame(&left, 200), tame(&right, 200))
    }
}

/// The first twenty differences, and how many more there are.
impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 20;
        let mut lines: Vec<_> = self.0.iter().take(SHOWN).map(Difference::to_string).collect();
        match self.0.len() {
            0 => lines.push("no differences".into()),
            1..=SHOWN => {}
            count => lines.push(format!("and {} more", count - SHOWN)),
        }
        f.write_str(&lines.join("\n"))
    }
}

impl fmt::Debug for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
