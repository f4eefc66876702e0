//! An entity's edges, in both directions.

use dacapo::__private::inspection::{self, Neighbours};
use dacapo::Entity;
use serde_json::{Value, json};

use super::entities::limit;
use super::{Context, Result};
use crate::http::Request;

impl Context<'_> {
    pub(super) fn edges(&self, request: &Request, entity: Entity) -> Result {
        request.allow(&["offset", "limit"])?;
        let (offset, limit) = (request.number("offset")?.unwrap_or(0), limit(request)?);
        let kinds = inspection::neighbours(self.world, self.registry, self.world.entity(entity)?.id());
        let all = kinds.iter().flat_map(|Neighbours { name, symmetric, targets, sources }| {
            let outward = if *symmetric { "both" } else { "out" };
            let targets = targets.iter().map(move |&other| (*name, outward, other));
            targets.chain(sources.iter().map(move |&other| (*name, "in", other)))
        });

        // The list that was read last: all of a kind's outward edges are in one.
        let mut list = (None, Value::Null);
        let edges = all.clone().skip(offset).take(limit).map(|(name, direction, other)| {
            let (source, target) = if direction == "in" { (other, entity) } else { (entity, other) };
            if list.0 != Some((name, source)) {
                list = (Some((name, source)), self.registry.get(self.world, source, name).unwrap_or_default());
            }
            let mut edge = json!({ "name": name, "direction": direction, "entity": self.label(other) });
            data_in(&list.1, target).into_iter().for_each(|data| edge["data"] = data.clone());
            edge
        });
        Ok(json!({ "edges": Value::from_iter(edges), "total": all.count() }))
    }
}

/// An edge is written as `[target, data]`, or as a bare target if its kind has no data.
fn data_in(list: &Value, target: Entity) -> Option<&Value> {
    let index = |edge: &Value| Some(inspection::parse_entity(edge[0].as_str()?)?.index());
    let edges = list.as_array()?;
    edges[edges.binary_search_by_key(&Some(target.index()), index).ok()?].get(1)
}
