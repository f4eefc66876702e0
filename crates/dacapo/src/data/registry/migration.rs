//! Migrations that see all of an entity's components, and types that a program no longer has.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::entry::{Entry, Role, Upgrade};
use super::{OWN, REMOVED, Registry, checked};
use crate::data::codec::json::edit_unmarked;
use crate::data::error::{DataError, DataErrorKind, Result, quote};

/// A function to run on each entity that has one component at one version.
#[derive(Clone)]
pub(super) struct Migration {
    component: Arc<str>,
    from: u32,
    run: Upgrade,
}

/// A component that migrations added, changed or removed.
pub(crate) struct MigratedComponent<'r> {
    pub name: Arc<str>,
    /// In its type's present version. `None` if it was removed.
    pub value: Option<(&'r Entry, Value)>,
    /// If it is new, the component whose migration added it.
    pub added_by: Option<Arc<str>>,
}

/// What is known of one component while its entity is migrated.
struct Migrating {
    version: u32,
    changed: bool,
    added_by: Option<Arc<str>>,
}

/// The mod that a name such as `plague/infected` belongs to.
fn mod_of(name: &str) -> Option<&str> {
    Some(name.strip_prefix(REMOVED).unwrap_or(name).split_once('/')?.0)
}

impl Registry {
    /// Like [`upgrade`](Self::upgrade), for a change that splits or merges components, or moves a field between them.
    ///
    /// `migrate` runs on each entity of a save or a scene that has `component` at version `from`. It gets an object of
    /// the entity's components by name, and may change, add and remove any. One that becomes `null`, as
    /// [`take`](Value::take) leaves it, is removed. The others are at their present versions, unless a later migration
    /// is still due on them, and the types that are [`dropped`](Self::dropped) are among them.
    ///
    /// If `component` is registered, this raises its version. If not, it is a type that the program no longer has, and
    /// is dropped after its last migration. Migrations run in the order in which they were added.
    ///
    /// ```
    /// # use dacapo::{data::json, prelude::*};
    /// # let mut registry = Registry::new();
    /// registry.migrate("stats", 1, |entity| {
    ///     let stats = entity["stats"].take();
    ///     entity["health"] = json!({ "now": stats["hp"], "max": stats["max_hp"] });
    ///     entity["armor"] = json!(stats["armor"]);
    ///     Ok(())
    /// });
    /// ```
    ///
    /// # Panics
    /// If `from` is not a registered component's version so far, or already has a migration.
    #[track_caller]
    pub fn migrate(
        &mut self,
        component: &str,
        from: u32,
        migrate: impl Fn(&mut Value) -> Result<(), Box<dyn std::error::Error + Send + Sync>> + Send + Sync + 'static,
    ) -> &mut Self {
        let entry = self.names[Role::Component as usize].get(checked(component)).map(|&at| &mut self.entries[at]);
        let component = entry.map_or_else(|| component.into(), |entry| entry.add_upgrade(from, None).name.clone());
        let is_new = self.migrations.iter().all(|other| (&other.component, other.from) != (&component, from));
        assert!(is_new, "`{component}` already has a migration from version {from}");
        self.migrations.push(Migration { component, from, run: Arc::new(migrate) });
        self
    }

    /// Lets files hold the types of a mod that the program lacks: those whose names start with `name` and a slash.
    /// Their values are dropped on loading. [`DataError::missing_mods`] says which mods a save needs.
    pub fn dropped_mod(&mut self, name: &str) -> &mut Self {
        self.dropped_mods.insert(name.into());
        self
    }

    pub(super) fn is_dropped(&self, name: &str) -> bool {
        self.dropped.contains(name) || mod_of(name).is_some_and(|name| self.dropped_mods.contains(name))
    }

    /// The mod that an unknown name belongs to, if no type of that mod is registered.
    pub(crate) fn missing_mod<'n>(&self, name: &'n str) -> Option<&'n str> {
        mod_of(name).filter(|&name| self.entries.iter().all(|entry| mod_of(&entry.name) != Some(name)))
    }

    /// Like [`entry_unless_dropped`](Self::entry_unless_dropped), for a file that holds whole entities: it is `None`
    /// also for a component that only migrations know.
    pub(crate) fn entry_unless_gone(&self, role: Role, name: &str) -> Result<Option<&Entry>> {
        let is_retired = role == Role::Component && self.lookup(role, name).is_none() && self.is_migrated(name);
        if is_retired { Ok(None) } else { self.entry_unless_dropped(role, name) }
    }

    pub(crate) fn has_migrations(&self) -> bool {
        !self.migrations.is_empty()
    }

    pub(super) fn is_migrated(&self, name: &str) -> bool {
        self.migrations.iter().any(|migration| *migration.component == *name)
    }

    /// Whether a component, by its present name, must go through [`migrate_entity`](Self::migrate_entity).
    pub(crate) fn needs_migration(&self, name: &str, version: u32) -> bool {
        let is_retired = || self.lookup(Role::Component, name).is_none();
        self.migrations.iter().any(|it| *it.component == *name && (it.from >= version || is_retired()))
    }

    /// Runs the migrations that are due on one entity's components, each given by its present name with its version.
    ///
    /// With `partial` the values may lack fields, as in a scene. What a migration makes of those is `null`, and is left
    /// out in turn.
    pub(crate) fn migrate_entity(
        &self,
        components: BTreeMap<Arc<str>, (u32, Value)>,
        partial: bool,
    ) -> Result<Vec<MigratedComponent<'_>>> {
        let (mut values, mut states) = (Map::new(), BTreeMap::new());
        for (name, (version, value)) in components {
            values.insert(name.to_string(), value);
            states.insert(name, Migrating { version, changed: false, added_by: None });
        }
        for migration in &self.migrations {
            self.upgrade_each(&mut values, &mut states)?;
            if values.contains_key(&*migration.component) && states[&migration.component].version == migration.from {
                let message = |error| format!("the migration from version {} failed: {error}", migration.from);
                self.run_migration(migration, &mut values, &mut states, partial).map_err(|cause| {
                    DataError::new(DataErrorKind::Migration, message(cause)).in_type(&migration.component)
                })?;
            }
        }
        self.upgrade_each(&mut values, &mut states)?;

        let mut changes = Vec::new();
        for (name, Migrating { version, changed, added_by }) in states {
            let (entry, value) = (self.lookup(Role::Component, &name), values.remove(&*name));
            if value.is_some() && !changed && self.needs_migration(&name, version) {
                let message = format!("the data has version {version}, and no migration starts from that");
                return Err(DataError::new(DataErrorKind::Version, message).in_type(&name));
            }
            changes.extend(changed.then(|| MigratedComponent { name, value: entry.zip(value), added_by }));
        }
        Ok(changes)
    }

    /// Takes each value through the upgrades that need nothing else, up to its next migration.
    fn upgrade_each(&self, values: &mut Map<String, Value>, states: &mut BTreeMap<Arc<str>, Migrating>) -> Result<()> {
        for (name, state) in states {
            if let (Some(entry), Some(value)) = (self.lookup(Role::Component, name), values.get_mut(&**name)) {
                state.version = entry.upgrade_alone(value, state.version)?;
            }
        }
        Ok(())
    }

    fn run_migration(
        &self,
        Migration { component, run, .. }: &Migration,
        values: &mut Map<String, Value>,
        states: &mut BTreeMap<Arc<str>, Migrating>,
        partial: bool,
    ) -> Result<(), crate::base::Cause> {
        let (before, mut entity) = (values.clone(), Value::Object(std::mem::take(values)));
        edit_unmarked(&mut entity, |entity| run(entity))?;
        let Value::Object(after) = entity else { return Err("it must leave an object of components".into()) };
        // The entity itself may have been taken for a map that had a mark.
        for (name, mut value) in after.into_iter().filter(|(name, _)| !name.starts_with(OWN)) {
            let old = before.get(&name);
            if value.is_null() && old.is_none_or(|old| !old.is_null()) {
                continue;
            }
            if partial {
                drop_new_nulls(&mut value, old.unwrap_or(&Value::Bool(false)));
            }
            if old.is_none() {
                let added = Migrating { version: self.written_version(&name)?, changed: true, added_by: None };
                let cause = states[component].added_by.clone().unwrap_or_else(|| component.clone());
                states.insert(name.as_str().into(), Migrating { added_by: Some(cause), ..added });
            }
            values.insert(name, value);
        }
        for (name, state) in states {
            state.changed |= name == component || before.get(&**name) != values.get(&**name);
            state.version += u32::from(name == component);
        }
        Ok(())
    }

    /// The version of a component that a migration adds: its type's present one, or its last if the type is gone.
    fn written_version(&self, name: &str) -> Result<u32, String> {
        let last = self.migrations.iter().rfind(|migration| *migration.component == *name);
        match self.lookup(Role::Component, name) {
            Some(entry) if *entry.name == *name => Ok(entry.version()),
            Some(entry) => Err(format!("it wrote {}, which is now called {}", quote(name), quote(&entry.name))),
            None => match (last, self.entry_unless_dropped(Role::Component, name)) {
                (None, Err(unknown)) => Err(unknown.to_string()),
                (last, _) => Ok(last.map_or(1, |migration| migration.from)),
            },
        }
    }
}

/// Removes each member of an object that is `null` and was not so in `before`.
fn drop_new_nulls(value: &mut Value, before: &Value) {
    let Value::Object(members) = value else { return };
    members.retain(|key, member| !member.is_null() || before.get(key).is_some_and(Value::is_null));
    members.iter_mut().for_each(|(key, member)| drop_new_nulls(member, &before[key]));
}
