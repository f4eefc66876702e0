//! Queries that are put together at run time.

use std::fmt;

use super::DynamicType;
use crate::data::{DataError, Role};
use crate::query::{Clause, Test};

/// Which entities to visit, for [`Dynamic::for_each`](super::Dynamic::for_each) and
/// [`Dynamic::entities`](super::Dynamic::entities). They come in the order of the typed query with the same filters.
///
/// Each method fails if its type is not a component.
#[derive(Clone, Default)]
#[must_use]
pub struct DynamicQuery {
    pub(super) clauses: Vec<Clause>,
}

impl DynamicQuery {
    /// A query that matches every entity.
    pub fn new() -> Self {
        Self::default()
    }

    /// Like [`With`](crate::With).
    pub fn with(self, component: &DynamicType) -> Result<Self, DataError> {
        self.and(component, Test::With)
    }

    /// Like [`Without`](crate::Without).
    pub fn without(self, component: &DynamicType) -> Result<Self, DataError> {
        self.and(component, Test::Without)
    }

    /// Like [`Changed`](crate::Changed). It also fails if the component is not tracked.
    pub fn changed(self, component: &DynamicType) -> Result<Self, DataError> {
        self.with(component)?.and(component, Test::Changed)
    }

    /// Like [`Added`](crate::Added). It also fails if the component is not tracked.
    pub fn added(self, component: &DynamicType) -> Result<Self, DataError> {
        self.with(component)?.and(component, Test::Added)
    }

    fn and(mut self, component: &DynamicType, test: Test) -> Result<Self, DataError> {
        let info = component.as_a(Role::Component)?;
        if matches!(test, Test::Changed | Test::Added) && info.tracking.is_none() {
            let error = DataError::invalid("it is not tracked, so its changes cannot be asked for");
            return Err(error.help("declare it `tracked`").in_type(component.name()));
        }
        if !self.clauses.contains(&(info, test)) {
            self.clauses.push((info, test));
        }
        Ok(self)
    }
}

impl fmt::Debug for DynamicQuery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clauses = self.clauses.iter().map(|(info, test)| format!("{test:?}<{info}>"));
        write!(f, "DynamicQuery({})", clauses.collect::<Vec<_>>().join(", "))
    }
}
