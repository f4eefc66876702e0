//! The `Entity` fields inside values.
//!
//! One that names an entity which the receiver holds is written as the sender's id. Any other is `?0`, `?1` and
//! so on, counted within its value, so that the keys of a map stay distinct and no id is given away.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::num::NonZeroU32;
use std::sync::Arc;

use super::difference::Change;
use super::visible::Visible;
use crate::Entity;
use crate::data::codec::entity::{EntityNames, parse_entity};
use crate::data::error::quote;

/// Writes references on the sender's side, and notes what the present value refers to.
pub(super) struct Outgoing {
    visible: Visible,
    shown: RefCell<Vec<Entity>>,
    hidden: RefCell<BTreeMap<Entity, usize>>,
}

impl Outgoing {
    pub fn new(visible: &Visible) -> Self {
        Self { visible: visible.clone(), shown: RefCell::default(), hidden: RefCell::default() }
    }

    /// Ends a value, and returns the entities that it refers to.
    #[inline]
    pub fn take(&self) -> Vec<Entity> {
        let mut targets = self.shown.take();
        if !self.hidden.borrow().is_empty() {
            targets.extend(self.hidden.take().into_keys());
        }
        targets
    }
}

impl EntityNames for Outgoing {
    fn read(&self, _: &str) -> Result<Entity, String> {
        Err("an entity cannot be read while a delta is written".into())
    }

    fn write(&self, entity: Entity) -> Result<String, String> {
        if self.visible.shows(entity) {
            self.shown.borrow_mut().push(entity);
            return Ok(entity.to_string());
        }
        let mut hidden = self.hidden.borrow_mut();
        let next = hidden.len();
        Ok(format!("?{}", hidden.entry(entity).or_insert(next)))
    }
}

/// Which values refer to which entities. A value is sent again when one of them enters or leaves.
#[derive(Default)]
pub(super) struct Referrers {
    by_value: BTreeMap<Change, Vec<Entity>>,
    by_target: BTreeMap<Entity, BTreeSet<Change>>,
}

impl Referrers {
    #[inline]
    pub fn set(&mut self, value: Change, targets: Vec<Entity>) {
        if !targets.is_empty() || !self.by_value.is_empty() {
            self.replace(value, targets);
        }
    }

    fn replace(&mut self, value: Change, targets: Vec<Entity>) {
        for target in self.by_value.remove(&value).into_iter().flatten() {
            if self.by_target.get_mut(&target).is_some_and(|values| values.remove(&value) && values.is_empty()) {
                self.by_target.remove(&target);
            }
        }
        if !targets.is_empty() {
            targets.iter().for_each(|&target| _ = self.by_target.entry(target).or_default().insert(value));
            self.by_value.insert(value, targets);
        }
    }

    pub fn of(&self, target: Entity) -> impl Iterator<Item = Change> {
        self.by_target.get(&target).into_iter().flatten().copied()
    }
}

/// Pairs of a sender's id and a receiver's. The maps are only looked up, so their order shows nowhere.
#[derive(Clone, Default)]
pub(super) struct IdPairs {
    pub local: HashMap<Entity, Entity>,
    pub remote: HashMap<Entity, Entity>,
}

impl IdPairs {
    /// Replaces any pair that `remote` is in.
    pub fn insert(&mut self, remote: Entity, local: Entity) {
        self.remove(remote);
        self.local.insert(remote, local);
        self.remote.insert(local, remote);
    }

    pub fn remove(&mut self, remote: Entity) -> Option<Entity> {
        self.local.remove(&remote).inspect(|local| _ = self.remote.remove(local))
    }
}

/// Reads references on the receiver's side.
pub(super) struct Incoming {
    pub held: Arc<IdPairs>,
    /// The entities that this delta will spawn.
    pub fresh: IdPairs,
}

impl Incoming {
    pub fn local(&self, remote: Entity) -> Option<Entity> {
        self.fresh.local.get(&remote).or_else(|| self.held.local.get(&remote)).copied()
    }
}

impl EntityNames for Incoming {
    fn read(&self, text: &str) -> Result<Entity, String> {
        // No world gives out the placeholder's index, whatever the generation.
        let nobody = |count: u32| Some(Entity::new(Entity::PLACEHOLDER.index(), NonZeroU32::new(u32::MAX - count)?));
        let entity = match text.strip_prefix('?') {
            Some(count) => count.parse().ok().and_then(nobody),
            None => parse_entity(text).and_then(|remote| self.local(remote)),
        };
        entity.ok_or_else(|| format!("{} is not an entity that was sent", quote(text)))
    }

    /// The decoder checks a value by writing it again.
    fn write(&self, local: Entity) -> Result<String, String> {
        Ok(match self.fresh.remote.get(&local).or_else(|| self.held.remote.get(&local)) {
            Some(remote) => remote.to_string(),
            None => format!("?{}", u32::MAX - local.generation()),
        })
    }
}
