//! Changing the present. Each route checks all that it can before it writes anything.

use std::rc::Rc;

use dacapo::__private::inspection::References;
use dacapo::data::DataError;
use dacapo::{Entity, Registry, World};
use hyper::StatusCode;
use serde_json::{Value, json};

use super::entities::no_field;
use super::{Context, Owner, Result};
use crate::http::{Refusal, Request};

impl Context<'_> {
    /// The field is set in the value as it is now, so the fields that a running game is changing are left alone.
    pub(super) fn set(&mut self, request: &Request, owner: Owner<'_>) -> Result {
        request.allow(&["field"])?;
        let given = request.json()?.ok_or_else(|| Refusal::bad_request("the body must be the new value, as JSON"))?;
        let (mut value, pointer) = (owner.get(self.world, self.registry)?, request.pointer("field")?);
        let references = References::new(self.world, &given, &value);
        *value.pointer_mut(pointer).ok_or_else(|| no_field(owner, pointer))? = given;
        self.edit(|registry, world| {
            with_references(&references, || match owner {
                Owner::Component(entity, name) => registry.patch(world, entity, name, &value),
                Owner::Resource(name) => registry.patch_resource(world, name, &value),
            })
        })
    }

    pub(super) fn add(&mut self, request: &Request, owner: Owner<'_>) -> Result {
        request.allow(&[])?;
        let value = request.json()?.unwrap_or_else(|| json!({}));
        if owner.held(self.world, self.registry)?.is_some() {
            return Err(Refusal::new(StatusCode::CONFLICT, "it is there already; PUT changes it"));
        }
        let references = References::new(self.world, &value, &Value::Null);
        self.edit(|registry, world| {
            with_references(&references, || match owner {
                Owner::Component(entity, name) => registry.insert(world, entity, name, &value),
                Owner::Resource(name) => registry.insert_resource(world, name, &value),
            })
        })
    }

    pub(super) fn remove(&mut self, request: &Request, owner: Owner<'_>) -> Result {
        request.allow(&[])?;
        self.edit(|registry, world| match owner {
            Owner::Component(entity, name) => Ok(registry.remove(world, entity, name)?),
            Owner::Resource(name) => Ok(registry.remove_resource(world, name)?),
        })
    }

    pub(super) fn set_enabled(&mut self, request: &Request, entity: Entity, name: &str, enabled: bool) -> Result {
        request.allow(&[])?;
        self.edit(|registry, world| match enabled {
            true => Ok(registry.enable(world, entity, name)?),
            false => Ok(registry.disable(world, entity, name)?),
        })
    }

    pub(super) fn despawn(&mut self, entity: Entity) -> Result {
        self.edit(|_, world| Ok(world.despawn(entity)?))
    }

    /// Makes a change that can be undone, if there is a history.
    fn edit(&mut self, change: impl FnOnce(&Registry, &mut World) -> Result<()>) -> Result {
        let before = if self.history.is_empty() { None } else { self.world.snapshot().ok() };
        change(self.registry, self.world)?;
        self.record_edit();
        if let Some(before) = before {
            self.controls.undo.push(before, self.history);
        }
        self.controls.undo.prune(self.history);
        Ok(self.status())
    }

    /// Makes the edit part of this tick's record, so that scrubbing keeps it and the next tick can be run again.
    pub(super) fn record_edit(&mut self) {
        self.controls.edits += 1;
        if !self.history.is_empty() {
            self.controls.history_error = self.history.record(self.world).err().map(|error| error.to_string());
        }
    }
}

fn with_references(references: &Rc<References>, write: impl FnOnce() -> Result<(), DataError>) -> Result<()> {
    references.during(write).map_err(|error| match references.met_dead_id() {
        true => Refusal::not_found(error.to_string()),
        false => error.into(),
    })
}
