//! What differs between two ticks, a page at a time.

use std::collections::{BTreeMap, BTreeSet};

use dacapo::__private::inspection::{Held, Past};
use dacapo::Entity;
use serde_json::{Value, json};

use super::entities::limit;
use super::{Context, Owner, Result};
use crate::http::{Refusal, Request};

/// One page looks at no more entities than this, so that it holds the game up only briefly.
const MOST_EXAMINED: usize = 20_000;
/// A page of counts compares every entity that it looks at, so it looks at fewer.
const MOST_COUNTED: usize = 2500;
/// What can become of an entity.
const FATES: [&str; 3] = ["spawned", "despawned", "changed"];
/// Of one value's differing fields, the first so many are listed.
const MOST_FIELDS: usize = 100;

/// Which changes to list. The default is all.
#[derive(Clone, Copy, Default, PartialEq)]
struct Filter<'a> {
    /// What became of the entity.
    change: Option<&'a str>,
    component: Option<&'a str>,
}

impl Context<'_> {
    pub(super) fn changes(&self, request: &Request) -> Result {
        request.allow(&["from", "to", "entity", "change", "component", "cursor", "limit"])?;
        let (sides, limit) = (self.sides(request)?, limit(request)?);
        let filter = Filter { change: request.text("change"), component: request.text("component") };
        if let Some(change) = filter.change.filter(|change| !FATES.contains(change)) {
            return Err(Refusal::bad_request(format!("`change` must be one of {}, not {change:?}", FATES.join(", "))));
        }
        filter.component.map(|name| sides[0].component(Entity::PLACEHOLDER, name)).transpose()?;
        if let Some(entity) = request.text("entity") {
            let entities = Value::from_iter(self.entity_change(sides, self.find(entity)?, filter)?);
            return Ok(json!({ "resources": [], "entities": entities, "next": null }));
        }

        let cursor = request.number("cursor")?.unwrap_or(0);
        let resources = self.registry.resources().filter(|_| cursor == 0 && filter == Filter::default());
        let resources = named_changes(sides, resources.map(|name| (name, Owner::Resource(name))))?;
        let (entities, next) = self.entity_changes(sides, filter, cursor, limit, MOST_EXAMINED)?;
        Ok(json!({ "resources": resources, "entities": entities, "next": next }))
    }

    pub(super) fn change_counts(&self, request: &Request) -> Result {
        request.allow(&["from", "to", "cursor"])?;
        let (sides, cursor) = (self.sides(request)?, request.number("cursor")?.unwrap_or(0));
        let (entities, next) = self.entity_changes(sides, Filter::default(), cursor, usize::MAX, MOST_COUNTED)?;
        let (mut fates, mut components) = (BTreeMap::from(FATES.map(|fate| (fate, 0))), BTreeMap::new());
        for entity in &entities {
            *fates.entry(entity["change"].as_str().unwrap_or_default()).or_default() += 1;
            for component in entity["components"].as_array().into_iter().flatten() {
                *components.entry(component["name"].as_str().unwrap_or_default()).or_insert(0) += 1;
            }
        }
        let components = components.into_iter().map(|(name, count)| json!({ "name": name, "count": count }));
        Ok(json!({ "entities": fates, "components": Value::from_iter(components), "next": next }))
    }

    fn sides(&self, request: &Request) -> Result<[Past<'_>; 2]> {
        let tick = |key| self.past(request.number(key)?.ok_or_else(|| Refusal::missing(key))?);
        Ok([tick("from")?, tick("to")?])
    }

    /// The changes from index `cursor` on, and the index at which to go on, if there may be more.
    fn entity_changes(
        &self,
        sides: [Past<'_>; 2],
        filter: Filter<'_>,
        cursor: u32,
        limit: usize,
        most_examined: usize,
    ) -> Result<(Vec<Value>, Option<u32>)> {
        let mut entities = Vec::new();
        for (examined, index) in sides[0].suspects(sides[1]).skip_while(|&index| index < cursor).enumerate() {
            if entities.len() >= limit || examined == most_examined {
                return Ok((entities, Some(index)));
            }
            let [before, after] = sides.map(|side| side.occupant(index));
            for entity in before.into_iter().chain(after.filter(|_| after != before)) {
                entities.extend(self.entity_change(sides, entity, filter)?);
            }
        }
        Ok((entities, None))
    }

    fn entity_change(&self, sides: [Past<'_>; 2], entity: Entity, filter: Filter<'_>) -> Result<Option<Value>> {
        let alive = sides.map(|side| side.occupant(entity.index()) == Some(entity));
        let change = match alive {
            [false, true] => "spawned",
            [true, false] => "despawned",
            _ => "changed",
        };
        if filter.change.is_some_and(|wanted| wanted != change) {
            return Ok(None);
        }
        let names = self.registry.components().filter(|&name| filter.component.is_none_or(|wanted| wanted == name));
        let components = named_changes(sides, names.map(|name| (name, Owner::Component(entity, name))))?;
        if components.is_empty() && (change == "changed" || filter.component.is_some()) {
            return Ok(None);
        }
        let name = sides[usize::from(alive[1])].component(entity, "name")?.map(|held| held.value);
        Ok(Some(json!({ "id": entity.to_string(), "name": name, "change": change, "components": components })))
    }
}

fn named_changes<'a>(sides: [Past<'_>; 2], owners: impl Iterator<Item = (&'a str, Owner<'a>)>) -> Result<Vec<Value>> {
    let mut changes = Vec::new();
    for (name, owner) in owners {
        if let Some(mut change) = change(owner.held_in(sides[0])?.as_ref(), owner.held_in(sides[1])?.as_ref()) {
            change["name"] = name.into();
            changes.push(change);
        }
    }
    Ok(changes)
}

/// What became of a component or a resource, if anything did.
pub(super) fn change(before: Option<&Held>, after: Option<&Held>) -> Option<Value> {
    let change = match (before, after) {
        _ if before == after => return None,
        (None, _) => "added",
        (_, None) => "removed",
        (Some(before), Some(after)) if before.enabled == after.enabled => "changed",
        (_, Some(after)) if after.enabled => "enabled",
        _ => "disabled",
    };
    let mut fields = Vec::new();
    compare(before.map(|held| &held.value), after.map(|held| &held.value), "", &mut fields);
    Some(json!({ "change": change, "fields": fields }))
}

fn compare(before: Option<&Value>, after: Option<&Value>, pointer: &str, fields: &mut Vec<Value>) {
    match (before, after) {
        _ if fields.len() == MOST_FIELDS || before == after => {}
        (Some(Value::Object(before)), Some(Value::Object(after))) => {
            for key in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
                compare(before.get(key), after.get(key), &step(pointer, key), fields);
            }
        }
        (Some(Value::Array(before)), Some(Value::Array(after))) => {
            for at in (0..before.len().max(after.len())).filter(|&at| before.get(at) != after.get(at)) {
                compare(before.get(at), after.get(at), &format!("{pointer}/{at}"), fields);
            }
        }
        _ => {
            let mut field = json!({ "field": pointer });
            for (side, value) in [("before", before), ("after", after)] {
                value.into_iter().for_each(|value| field[side] = value.clone());
            }
            fields.push(field);
        }
    }
}

/// The JSON pointer of an object's member.
pub(super) fn step(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}
