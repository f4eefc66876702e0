//! What differs between two ticks, a page at a time.

use std::collections::BTreeSet;

use dacapo::__private::inspection::{Held, Past};
use dacapo::Entity;
use serde_json::{Value, json};

use super::entities::limit;
use super::{Context, Owner, Result};
use crate::http::{Refusal, Request};

/// One page looks at no more entities than this, so that it holds the game up only briefly.
const MOST_EXAMINED: usize = 20_000;
/// Of one value's differing fields, the first so many are listed.
const MOST_FIELDS: usize = 100;

impl Context<'_> {
    pub(super) fn changes(&self, request: &Request) -> Result {
        request.allow(&["from", "to", "entity", "cursor", "limit"])?;
        let tick = |key| self.past(request.number(key)?.ok_or_else(|| Refusal::missing(key))?);
        let (sides, limit) = ([tick("from")?, tick("to")?], limit(request)?);
        if let Some(entity) = request.text("entity") {
            let entities = Value::from_iter(self.entity_change(sides, self.find(entity)?)?);
            return Ok(json!({ "resources": [], "entities": entities, "next": null }));
        }

        let cursor: u32 = request.number("cursor")?.unwrap_or(0);
        let resources = self.registry.resources().filter(|_| cursor == 0).map(|name| (name, Owner::Resource(name)));
        let (mut entities, mut next) = (Vec::new(), None);
        for (examined, index) in sides[0].suspects(sides[1]).skip_while(|&index| index < cursor).enumerate() {
            if entities.len() >= limit || examined == MOST_EXAMINED {
                next = Some(index);
                break;
            }
            let [before, after] = sides.map(|side| side.occupant(index));
            for entity in before.into_iter().chain(after.filter(|_| after != before)) {
                entities.extend(self.entity_change(sides, entity)?);
            }
        }
        Ok(json!({ "resources": named_changes(sides, resources)?, "entities": entities, "next": next }))
    }

    fn entity_change(&self, sides: [Past<'_>; 2], entity: Entity) -> Result<Option<Value>> {
        let owners = self.registry.components().map(|name| (name, Owner::Component(entity, name)));
        let components = named_changes(sides, owners)?;
        let alive = sides.map(|side| side.occupant(entity.index()) == Some(entity));
        let change = match alive {
            [false, true] => "spawned",
            [true, false] => "despawned",
            _ if components.is_empty() => return Ok(None),
            _ => "changed",
        };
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
                let pointer = format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
                compare(before.get(key), after.get(key), &pointer, fields);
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
