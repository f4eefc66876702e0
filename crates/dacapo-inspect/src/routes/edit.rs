//! Changing the present. Each route checks all that it can before it writes anything.

use dacapo::Entity;
use hyper::StatusCode;
use serde_json::json;

use super::entities::{no_field, pointer};
use super::{Context, Owner, Result};
use crate::http::{Refusal, Request};

impl Context<'_> {
    /// The field is set in the value as it is now, so the fields that a running game is changing are left alone.
    pub(super) fn set(&mut self, request: &Request, owner: Owner<'_>) -> Result {
        request.allow(&["field"])?;
        let given = request.json()?.ok_or_else(|| Refusal::bad_request("the body must be the new value, as JSON"))?;
        let (mut value, pointer) = (owner.get(self.world, self.registry)?, pointer(request)?);
        *value.pointer_mut(pointer).ok_or_else(|| no_field(owner, pointer))? = given;
        match owner {
            Owner::Component(entity, name) => self.registry.patch(self.world, entity, name, &value)?,
            Owner::Resource(name) => self.registry.patch_resource(self.world, name, &value)?,
        }
        self.edited()
    }

    pub(super) fn add(&mut self, request: &Request, owner: Owner<'_>) -> Result {
        request.allow(&[])?;
        let value = request.json()?.unwrap_or_else(|| json!({}));
        if owner.held(self.world, self.registry)?.is_some() {
            return Err(Refusal::new(StatusCode::CONFLICT, "it is there already; PUT changes it"));
        }
        match owner {
            Owner::Component(entity, name) => self.registry.insert(self.world, entity, name, &value)?,
            Owner::Resource(name) => self.registry.insert_resource(self.world, name, &value)?,
        }
        self.edited()
    }

    pub(super) fn remove(&mut self, request: &Request, owner: Owner<'_>) -> Result {
        request.allow(&[])?;
        match owner {
            Owner::Component(entity, name) => self.registry.remove(self.world, entity, name)?,
            Owner::Resource(name) => self.registry.remove_resource(self.world, name)?,
        }
        self.edited()
    }

    pub(super) fn set_enabled(&mut self, request: &Request, entity: Entity, name: &str, enabled: bool) -> Result {
        request.allow(&[])?;
        match enabled {
            true => self.registry.enable(self.world, entity, name)?,
            false => self.registry.disable(self.world, entity, name)?,
        }
        self.edited()
    }

    pub(super) fn despawn(&mut self, entity: Entity) -> Result {
        self.world.despawn(entity)?;
        self.edited()
    }

    /// Makes the edit part of this tick's record, so that scrubbing keeps it and the next tick can be run again.
    fn edited(&mut self) -> Result {
        self.controls.edits += 1;
        if !self.history.is_empty() {
            self.controls.history_error = self.history.record(self.world).err().map(|error| error.to_string());
        }
        Ok(self.status())
    }
}
