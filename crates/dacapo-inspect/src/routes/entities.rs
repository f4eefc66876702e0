//! Reading the present: entities, components and resources.

use dacapo::__private::inspection::{self, Held, Search};
use dacapo::data::{DataError, DataErrorKind};
use dacapo::{ChildOf, ComponentInfo, Entity, Name, Registry, World};
use serde_json::{Value, json};

use super::{Context, Owner, Result};
use crate::http::{Refusal, Request};

/// The `limit` of a paged route.
pub(super) fn limit(request: &Request) -> Result<usize> {
    match request.number("limit")?.unwrap_or(100) {
        limit @ 1..=1000 => Ok(limit),
        limit => Err(Refusal::bad_request(format!("`limit` must be from 1 to 1000, not {limit}"))),
    }
}

pub(super) fn no_field(owner: Owner<'_>, pointer: &str) -> Refusal {
    let (Owner::Component(_, name) | Owner::Resource(name)) = owner;
    Refusal::not_found(format!("{name} has no field at {pointer:?}"))
}

impl Owner<'_> {
    pub(super) fn get(self, world: &World, registry: &Registry) -> Result<Value, DataError> {
        match self {
            Self::Component(entity, name) => registry.get(world, entity, name),
            Self::Resource(name) => registry.get_resource(world, name),
        }
    }

    /// `None` if the world does not hold it.
    pub(super) fn held(self, world: &World, registry: &Registry) -> Result<Option<Held>, DataError> {
        let value = match self.get(world, registry) {
            Err(error) if error.kind() == DataErrorKind::NotFound => return Ok(None),
            value => value?,
        };
        let Self::Component(entity, name) = self else { return Ok(Some(Held { value, enabled: true })) };
        let mut parts = world.entity(entity)?.components();
        let enabled = parts.any(|part| registry.name_of(part) == Some(name) && part.is_enabled());
        Ok(Some(Held { value, enabled }))
    }
}

impl Context<'_> {
    pub(super) fn entities(&self, request: &Request) -> Result {
        request.allow(&["name", "with", "parent", "offset", "limit"])?;
        let parent = request.text("parent").map(|parent| (parent != "none").then(|| self.find(parent)).transpose());
        let search = Search {
            name: request.text("name").unwrap_or_default(),
            with: request.all("with").collect(),
            parent: parent.transpose()?,
        };
        let (offset, limit) = (request.number("offset")?.unwrap_or(0), limit(request)?);
        let (total, page) = inspection::search(self.world, self.registry, &search, offset, limit)?;
        let rows = page.into_iter().map(|entity| {
            let mut row = self.label(entity);
            row["components"] = self.components(entity)?.into_iter().map(|(name, _)| name).collect();
            row["children"] = self.world.relations::<ChildOf>().sources(entity).count().into();
            Ok(row)
        });
        Ok(json!({ "total": total, "entities": rows.collect::<Result>()? }))
    }

    pub(super) fn entity(&self, entity: Entity) -> Result {
        let components = self.components(entity)?.into_iter().map(|(name, part)| {
            let owner = self.registry.name_of(part).map(|name| Owner::Component(entity, name));
            let mut item = self.item(name, owner, inspection::is_marker(part));
            item["enabled"] = part.is_enabled().into();
            item
        });
        let mut whole = self.label(entity);
        whole["parent"] = self.world.relations::<ChildOf>().target(entity).map(|parent| self.label(parent)).into();
        whole["components"] = components.collect();
        Ok(whole)
    }

    pub(super) fn resources(&self) -> Value {
        let resources = inspection::resources(self.world, self.registry).into_iter();
        let items =
            resources.map(|it| self.item(it.name, it.registered.then_some(Owner::Resource(it.name)), it.marker));
        json!({ "resources": Value::from_iter(items) })
    }

    pub(super) fn value(&self, request: &Request, owner: Owner<'_>) -> Result {
        request.allow(&["field", "tick"])?;
        let mut value = match request.number("tick")? {
            None => owner.get(self.world, self.registry)?,
            Some(tick) => match owner.held_in(self.past(tick)?)? {
                Some(held) => held.value,
                None => return Err(Refusal::not_found(format!("the state at tick {tick} does not hold it"))),
            },
        };
        let pointer = request.pointer("field")?;
        value.pointer_mut(pointer).map(Value::take).ok_or_else(|| no_field(owner, pointer))
    }

    pub(super) fn label(&self, entity: Entity) -> Value {
        json!({ "id": entity.to_string(), "name": self.world.get::<Name>(entity).map(Name::as_str) })
    }

    /// Sorted by registered name, or Rust's where there is none.
    pub(super) fn components(&self, entity: Entity) -> Result<Vec<(&str, ComponentInfo)>> {
        let parts = self.world.entity(entity)?.components();
        let mut parts: Vec<_> = parts.map(|part| (self.registry.name_of(part).unwrap_or(part.name()), part)).collect();
        parts.sort_by_key(|part| part.0);
        Ok(parts)
    }

    /// One value that cannot be written as JSON does not hide the others.
    fn item(&self, name: &str, owner: Option<Owner<'_>>, marker: bool) -> Value {
        let mut item = json!({ "name": name, "registered": owner.is_some(), "marker": marker });
        match owner.map(|owner| owner.get(self.world, self.registry)) {
            Some(Ok(value)) => item["value"] = value,
            Some(Err(error)) => item["error"] = error.to_string().into(),
            None => {}
        }
        item
    }
}
