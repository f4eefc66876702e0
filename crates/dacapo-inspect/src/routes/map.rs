//! Entities as points, by two numeric fields.

use dacapo::__private::inspection::{self, Search};
use dacapo::Entity;
use serde_json::{Value, json};

use super::entities::no_field;
use super::{Context, Owner, Result};
use crate::http::{Refusal, Request};

/// Of more entities than this, a map shows a sample.
const MOST_POINTS: usize = 2000;
/// Of one component's numbers, the first so many are offered.
const MOST_FIELDS: usize = 32;
/// So many holders of a component are asked for its fields, since an enum's or an option's differ.
const HOLDERS_ASKED: usize = 8;

/// A component's name, and a pointer into its value.
fn axis<'a>(request: &'a Request, component: &str, field: &str) -> Result<(&'a str, &'a str)> {
    Ok((request.text(component).ok_or_else(|| Refusal::missing(component))?, request.pointer(field)?))
}

impl Context<'_> {
    pub(super) fn map(&self, request: &Request) -> Result {
        request.allow(&["x", "x_field", "y", "y_field", "name", "with", "entity"])?;
        let axes = [axis(request, "x", "x_field")?, axis(request, "y", "y_field")?];
        let chosen = request.text("entity").map(|entity| self.find(entity)).transpose()?;
        let with = request.all("with").chain(axes.map(|axis| axis.0)).collect();
        let search = Search { name: request.text("name").unwrap_or_default(), with, parent: None };
        let (total, mut entities) = inspection::search(self.world, self.registry, &search, 0, usize::MAX)?;
        // The sample goes by a hash of the index, so it holds the same entities from tick to tick.
        let share = u32::MAX / total.div_ceil(MOST_POINTS).next_power_of_two() as u32;
        entities.retain(|&entity| entity.index().wrapping_mul(0x9e37_79b9) <= share || Some(entity) == chosen);

        let (mut kinds, mut points, mut found) = (Vec::<Vec<&str>>::new(), Vec::new(), [false; 2]);
        for &entity in &entities {
            let [x, y] = [0, 1].map(|at| {
                let value = self.registry.get(self.world, entity, axes[at].0).ok()?;
                let field = value.pointer(axes[at].1)?;
                found[at] = true;
                field.as_f64()
            });
            let Some((x, y)) = x.zip(y) else { continue };
            let parts = self.components(entity)?;
            let is_enabled =
                parts.iter().all(|(name, part)| part.is_enabled() || axes.iter().all(|axis| axis.0 != *name));
            let names: Vec<_> = parts.into_iter().map(|(name, _)| name).collect();
            let kind = kinds.iter().position(|kind| *kind == names).unwrap_or(kinds.len());
            kinds.extend((kind == kinds.len()).then_some(names));
            let mut point = self.label(entity);
            (point["x"], point["y"], point["kind"], point["enabled"]) =
                (x.into(), y.into(), kind.into(), is_enabled.into());
            points.push(point);
        }
        match axes.iter().zip(found).find(|(_, found)| !found && !entities.is_empty()) {
            Some(((name, field), _)) => Err(no_field(Owner::Component(Entity::PLACEHOLDER, name), field)),
            None => Ok(json!({ "total": total, "kinds": kinds, "points": points })),
        }
    }

    /// The numeric fields of the components that some entity holds.
    pub(super) fn map_fields(&self) -> Result {
        let mut fields = Vec::new();
        for name in self.registry.components() {
            let (search, mut pointers) = (Search { with: vec![name], ..Search::default() }, Vec::new());
            for holder in inspection::search(self.world, self.registry, &search, 0, HOLDERS_ASKED)?.1 {
                self.registry.get(self.world, holder, name).iter().for_each(|value| numbers(value, "", &mut pointers));
            }
            fields.extend(pointers.into_iter().map(|field| json!({ "component": name, "field": field })));
        }
        Ok(json!({ "fields": fields }))
    }
}

/// Adds the pointer of each number in a value.
fn numbers(value: &Value, pointer: &str, pointers: &mut Vec<String>) {
    match value {
        _ if pointers.len() == MOST_FIELDS => {}
        Value::Number(_) if !pointers.iter().any(|known| known == pointer) => pointers.push(pointer.into()),
        Value::Array(items) => {
            (0..).zip(items).for_each(|(at, item)| numbers(item, &format!("{pointer}/{at}"), pointers))
        }
        Value::Object(members) => {
            members.iter().for_each(|(key, member)| numbers(member, &super::changes::step(pointer, key), pointers));
        }
        _ => {}
    }
}
