//! What differs between two worlds.

use std::fmt;

use serde_json::{Value, json};

use crate::base::{SlotIndex, sort_by_key};
use crate::component::Marks;
use crate::data::Registry;
use crate::data::codec::entity::with_entity_names;
use crate::data::codec::json::{Marking, to_value};
use crate::data::error::{DataError, PathStep, Result, path_text, tame};
use crate::data::registry::by_name::owner;
use crate::data::registry::entry::{Entry, Role};
use crate::erased::Ref;
use crate::store::Store;
use crate::{Entity, Name, Snapshot, World};

/// Everything that differs between two states, from [`Registry::diff`]. It prints one difference a line:
///
/// ```text
/// entity "tank0" (0v1) turret.angle: 1.5 vs 1.25
/// ```
///
/// Components come first, by entity index, then resources, events, and the world's bookkeeping, such as its clock.
#[derive(Clone, Default)]
pub struct Diff(Vec<Difference>);

/// One value that differs between two states.
#[derive(Clone)]
pub struct Difference {
    entity: Option<(Entity, Option<Name>)>,
    type_name: String,
    path: Vec<PathStep>,
    values: [Option<Value>; 2],
}

impl Diff {
    /// Whether the states are the same in all that serde shows of them.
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
    /// has, and starts with `dacapo:` for the world's bookkeeping.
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

fn note(text: &str) -> Vec<PathStep> {
    vec![PathStep::Key(format!("({text})"))]
}

fn occupant(store: &Store, slot: usize) -> Option<Entity> {
    store
        .entities()
        .slots
        .get(slot)
        .filter(|slot| slot.is_occupied())
        .map(|_| store.entities().occupant(SlotIndex::new(slot)))
}

impl Differ<'_> {
    fn all(&mut self) -> Result<()> {
        let (registry, stores) = (self.registry, self.worlds.map(|world| &world.state));
        let components: Vec<_> = registry.entries(Role::Component).filter(|entry| entry.info.is_state()).collect();
        let mut shared = Vec::new();
        for slot in 0..stores[0].entities().slots.len().max(stores[1].entities().slots.len()) {
            match stores.map(|store| occupant(store, slot)) {
                [Some(left), Some(right)] if left == right => {
                    self.entity = Some(left);
                    let compared = components.iter().try_for_each(|entry| self.component(entry, left));
                    compared.map_err(|error| error.owned_by(owner(self.worlds[0], left)))?;
                    shared.push(left);
                }
                occupants => self.unmatched(occupants)?,
            }
        }
        self.entity = None;
        // Internal resources come last, since they usually differ only because something else does.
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
        self.list(
            "dacapo:free",
            Vec::new(),
            stores.map(|store| store.entities().free.iter().map(|slot| slot.0).collect()),
        );
        let generations = |store: &Store| store.entities().slots.iter().map(|slot| slot.generation).collect();
        self.list("dacapo:generations", Vec::new(), stores.map(generations));
        Ok(())
    }

    /// Reports the occupants of one slot, which the other world lacks, each with all of its components.
    fn unmatched(&mut self, occupants: [Option<Entity>; 2]) -> Result<()> {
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
        self.values(entry, Vec::new(), stores.map(|store| store.get_ref(entry.info, entity)))?;
        if let [Some(left), Some(right)] = stores.map(|store| store.is_enabled(entry.info, entity))
            && left != right
        {
            self.report(&entry.name, note("enabled"), [left, right].map(|enabled| Some(enabled.into())));
        }
        Ok(())
    }

    /// Compares what the world stores beside a component: a relation's sources, and change tracking.
    fn notes(&mut self, entry: &Entry, entity: Entity) -> Result<()> {
        let stores = self.worlds.map(|world| &world.state);
        if entry.info.relation.is_some() {
            let sources = |store: &Store| {
                let slots = store.links(entry.info).into_iter().flat_map(|links| links.sources(entity.slot()));
                slots.map(|slot| store.entities().occupant(slot)).collect()
            };
            self.list(&entry.name, note("sources"), stores.map(sources));
        }
        let Some([kept, marks]) = entry.info.companions else { return Ok(()) };
        if let [Some(left), Some(right)] = stores.map(|store| store.get_ref(marks, entity)?.downcast_ref::<Marks>()) {
            self.values(entry, note("last seen"), stores.map(|store| entry.kept_value(store.get_ref(kept, entity)?)))?;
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
            let Some(channel) = entry.state_in(world).and_then(|stored| entry.channel(stored)) else { return Ok(None) };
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
        let known = self.found.len();
        self.json(&entry.name, &mut Vec::new(), [left.as_ref(), right.as_ref()]);
        // The same JSON may stand for different events.
        let channels = self.worlds.map(|world| entry.channel(entry.state_in(world)?));
        let (true, [Some(left), Some(right)]) = (self.found.len() == known, channels) else { return Ok(()) };
        for chunk in 0..left.chunks() {
            let span = left.span(chunk);
            for at in 0..span.count {
                let path = [note(&format!("at tick {}", span.tick)), vec![PathStep::Index(at)]].concat();
                self.values(entry, path, [left, right].map(|channel| Some(channel.event(chunk, at))))?;
            }
        }
        Ok(())
    }

    /// Compares two values, and spells out those that differ.
    fn values(&mut self, entry: &Entry, mut path: Vec<PathStep>, values: [Option<Ref<'_>>; 2]) -> Result<()> {
        let pair = values[0].zip(values[1]);
        if pair.map_or(values.iter().all(Option::is_none), |(left, right)| entry.alike(left, right, &mut self.bytes)) {
            return Ok(());
        }
        let trees = both(values.map(|value| value.map(|value| entry.to_tree(value)).transpose()))?;
        let json = |marking| trees.each_ref().map(|tree| Some(tree.as_ref()?.json(marking)));
        let (known, [left, right]) = (self.found.len(), json(Marking::None));
        self.json(&entry.name, &mut path, [left.as_ref(), right.as_ref()]);
        let (true, [Some(left), Some(right)]) = (self.found.len() == known, &trees) else { return Ok(()) };
        for (bytes, value) in self.bytes.iter_mut().zip(values.into_iter().flatten()) {
            bytes.clear();
            entry.codec.hash(value, bytes).map_err(|error| error.in_type(&entry.name))?;
        }
        if self.bytes[0] != self.bytes[1] || entry.differ_beyond_json(left, right) {
            self.report(&entry.name, path, json(Marking::All));
        }
        Ok(())
    }

    fn json(&mut self, name: &str, path: &mut Vec<PathStep>, values: [Option<&Value>; 2]) {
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
                    descend(self, PathStep::Key(key.clone()), [left.get(key), right.get(key)]);
                }
            }
            [Some(Value::Array(left)), Some(Value::Array(right))] => {
                for at in 0..left.len().max(right.len()) {
                    descend(self, PathStep::Index(at), [left.get(at), right.get(at)]);
                }
            }
            // The two zeros are equal as numbers, but not as state.
            [left, right] if left == right && sign(left) == sign(right) => {}
            _ => self.report(name, path.clone(), values.map(Option::<&Value>::cloned)),
        }
    }

    /// Reports only the first place at which two lists part, since all that follows tends to shift.
    fn list<T: PartialEq + serde::Serialize>(&mut self, name: &str, mut path: Vec<PathStep>, lists: [Vec<T>; 2]) {
        if let Some(at) = (0..lists[0].len().max(lists[1].len())).find(|&at| lists[0].get(at) != lists[1].get(at)) {
            path.push(PathStep::Index(at));
            self.report(name, path, lists.map(|list| to_value(list.get(at)?).ok()));
        }
    }

    fn report(&mut self, name: &str, path: Vec<PathStep>, values: [Option<Value>; 2]) {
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
