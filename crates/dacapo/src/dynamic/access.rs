//! Systems whose access is declared at run time.

use std::fmt;

use super::{DynamicQuery, DynamicType};
use crate::component::Info;
use crate::data::Role;
use crate::query::{DynamicRights, Test};
use crate::system::{IntoSystem, System};

/// What a system or an observer reaches through its [`Dynamic`](super::Dynamic) parameter. The schedule counts it as
/// it does typed parameters, which the same function may also take.
#[derive(Clone, Default)]
#[must_use]
pub struct DynamicAccess(pub(super) DynamicRights);

fn include(list: &mut Vec<&'static Info>, info: &'static Info) {
    if !list.contains(&info) {
        list.push(info);
    }
}

impl DynamicAccess {
    /// Access to nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets it read a component of any entity, or a resource, or the events of a type.
    pub fn reads(self, what: &DynamicType) -> Self {
        self.grant(what.0.role, what.info(), false)
    }

    /// Lets it read and write a component of any entity, or a resource, or send the events of a type.
    pub fn writes(self, what: &DynamicType) -> Self {
        self.grant(what.0.role, what.info(), true)
    }

    /// Lets it use a query's change filters, and read the components that the query requires.
    pub fn query(mut self, query: &DynamicQuery) -> Self {
        for &(info, test) in &query.clauses {
            match test {
                Test::With => self = self.grant(Role::Component, info, false),
                Test::Changed | Test::Added => include(&mut self.0.watches, info),
                Test::Without => {}
            }
        }
        self
    }

    fn grant(mut self, role: Role, info: &'static Info, writes: bool) -> Self {
        if role == Role::Event {
            include(if writes { &mut self.0.sends } else { &mut self.0.receives }, info);
            return self;
        }
        let list = if role == Role::Component { &mut self.0.components } else { &mut self.0.resources };
        let writes = writes && !info.immutable;
        match list.iter_mut().find(|right| right.0 == info) {
            Some(right) => right.1 |= writes,
            None => list.push((info, writes)),
        }
        self
    }

    /// Makes a system of a function that takes a [`Dynamic`](super::Dynamic). If its other parameters conflict with this
    /// access, the schedule refuses it as it would any other.
    ///
    /// # Panics
    /// If `system` is a group.
    #[track_caller]
    pub fn system<M>(&self, name: &str, system: impl IntoSystem<M>) -> System {
        system.named(name).granted(&self.0)
    }
}

impl fmt::Debug for DynamicAccess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let DynamicRights { components, resources, receives, sends, .. } = &self.0;
        let names = |writes, events: &[&Info]| -> Vec<_> {
            let values = components.iter().chain(resources).filter(|right| right.1 == writes).map(|right| right.0);
            values.chain(events.iter().copied()).map(ToString::to_string).collect()
        };
        f.debug_struct("DynamicAccess")
            .field("reads", &names(false, receives))
            .field("writes", &names(true, sends))
            .finish()
    }
}
