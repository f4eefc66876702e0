//! Handles to registered types.

use std::fmt;
use std::sync::Arc;

use super::{Field, FieldType, Value};
use crate::component::Info;
use crate::data::registry::entry::Entry;
use crate::data::schema::Part;
use crate::data::{DataError, DataErrorKind, Registry, Role};
use crate::erased::{AnyValue, Ref};
use crate::event::BoxedEvent;

/// A registered component, resource or event, whether a [`Schema`](super::Schema) defines it or Rust does. It can be used
/// with any world.
#[derive(Clone)]
pub struct DynamicType(pub(super) Arc<Entry>);

/// Handles, for code that learns the names of types and fields only at run time.
impl Registry {
    /// The component or relation of this name.
    ///
    /// # Errors
    /// If there is none, as for the next two.
    pub fn component_type(&self, name: &str) -> Result<DynamicType, DataError> {
        self.dynamic_type(Role::Component, name)
    }

    /// The resource of this name.
    pub fn resource_type(&self, name: &str) -> Result<DynamicType, DataError> {
        self.dynamic_type(Role::Resource, name)
    }

    /// The event of this name.
    pub fn event_type(&self, name: &str) -> Result<DynamicType, DataError> {
        self.dynamic_type(Role::Event, name)
    }

    fn dynamic_type(&self, role: Role, name: &str) -> Result<DynamicType, DataError> {
        self.entry(role, name).map(|entry| DynamicType(Arc::new(entry.clone())))
    }

    /// A field of a component, by the component's name and a path: `"health.now"`. See [`DynamicType::field`].
    pub fn field<T: FieldType>(&self, path: &str) -> Result<Field<T>, DataError> {
        let (name, rest) = split_path(path, |name| self.lookup(Role::Component, name).is_some());
        self.component_type(name)?.field(rest)
    }
}

/// Splits a path into a type's name and the rest. A name may hold a dot, so the longest one that is known counts.
pub fn split_path(path: &str, is_known: impl Fn(&str) -> bool) -> (&str, &str) {
    let mut ends = path.match_indices(['.', '[']).map(|(at, _)| at).chain([path.len()]);
    let known = ends.clone().rfind(|&end| is_known(&path[..end]));
    path.split_at(known.or_else(|| ends.next()).unwrap_or(0))
}

impl DynamicType {
    /// Its registered name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// A handle to one of its fields, by a path such as `"wheels[2].radius"`. The empty path is the whole value, and
    /// a path passes through a newtype without naming it.
    ///
    /// # Errors
    /// If the type does not show its fields or has no such field, or `T` is neither the field's type nor [`Value`].
    pub fn field<T: FieldType>(&self, path: &str) -> Result<Field<T>, DataError> {
        let part = self.root()?.find(path).map_err(|error| error.in_type(self.name()))?;
        let joint = if path.is_empty() || path.starts_with(['.', '[']) { "" } else { "." };
        Field::new(self.info(), part, format!("{}{joint}{path}", self.name()))
    }

    /// Checks that a value of this type could be made from `value`.
    ///
    /// # Errors
    /// If not, with the field at fault.
    pub fn check(&self, value: &Value) -> Result<(), DataError> {
        self.make(value).map(drop)
    }

    pub(super) fn info(&self) -> &'static Info {
        self.0.info
    }

    /// Its `Info`, if it has this role.
    pub(super) fn as_a(&self, role: Role) -> Result<&'static Info, DataError> {
        let wrong = || DataError::invalid(format!("it is not registered as {} {}", role.article(), role.noun()));
        if self.0.role == role { Ok(self.info()) } else { Err(wrong().in_type(self.name())) }
    }

    pub(super) fn root(&self) -> Result<Part, DataError> {
        self.0.fields.map(|fields| fields.root).ok_or_else(|| {
            DataError::new(DataErrorKind::UnknownField, "the program does not show its fields")
                .help("derive `Fields` for it, and call `Registry::show_fields`")
                .in_type(self.name())
        })
    }

    /// Writes `value` over some or all of a value of this type. An empty one needs no fields to be shown.
    pub(super) fn patch(&self, whole: crate::erased::RefMut<'_>, value: &Value) -> Result<(), DataError> {
        if matches!(value, Value::Struct(fields) if fields.is_empty()) {
            return Ok(());
        }
        let root = self.root()?;
        root.structure.check(value).map_err(|error| error.in_type(self.name()))?;
        root.write(whole, value);
        Ok(())
    }

    /// A value of this type: its default, or else a blank, with `value` written over it.
    pub(super) fn make(&self, value: &Value) -> Result<AnyValue, DataError> {
        let entry = &*self.0;
        let start = entry.default.as_ref().map(|default| default()).or_else(|| (entry.fields?.blank)());
        // A marker needs neither a default nor fields.
        let start = start.or_else(|| entry.read_json(&[&serde_json::Map::new().into()], 0).ok());
        let mut made = start.ok_or_else(|| {
            let error =
                self.root().err().unwrap_or_else(|| DataError::invalid("a field that is not shown has no default"));
            error.in_type(self.name())
        })?;
        self.patch(made.get_mut(), value)?;
        entry.after_load.iter().for_each(|after_load| after_load(made.get_mut()));
        Ok(made)
    }

    /// An event, as its channel and its observers take it.
    pub(super) fn make_event(&self, value: &Value) -> Result<AnyValue, DataError> {
        self.as_a(Role::Event)?;
        let event = self.make(value)?;
        Ok(if event.get().vtable().is_schema() { AnyValue::new(BoxedEvent(event)) } else { event })
    }

    /// A copy of a value of this type. One that does not show its fields is a struct with none.
    pub(super) fn read(&self, whole: Ref<'_>) -> Value {
        self.0.fields.map_or(Value::Struct(Vec::new()), |fields| fields.root.read(whole))
    }
}

impl fmt::Debug for DynamicType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DynamicType({} {:?})", self.0.role.noun(), self.name())
    }
}
