//! The one description in the process of each type that a schema defines.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use super::codec::SchemaType;
use super::layout::{lay_out_root, leak, optional};
use super::{Role, Type, tracking};
use crate::component::{Class, Info, InfoSource, Removals, Resource, Tracking, Traits};
use crate::data::error::{DataError, DataErrorKind, Result};
use crate::data::limits::DEFINED_PARTS;
use crate::erased::AnyValue;
use crate::event::{BoxedEvent, Channel};

/// All of a schema that decides how a world stores its values. Schemas that agree in this define the same type.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) struct Blueprint {
    pub role: Role,
    pub name: String,
    pub of: Type,
    pub sparse: bool,
    pub tracked: bool,
}

/// A type that a schema has defined. Like a Rust type, it lasts as long as the process.
pub(crate) struct Definition {
    /// For an event, that of its channel.
    pub info: &'static Info,
    pub codec: &'static SchemaType,
    /// For a tracked component, its `Removed` event.
    pub removed: Option<Box<Self>>,
}

/// The type of every schema's `Removed` events.
static REMOVED: LazyLock<SchemaType> = LazyLock::new(|| SchemaType(lay_out_root(&Type::Entity)));

/// What a definition counts for besides its parts, against [`DEFINED_PARTS`].
const OVERHEAD: usize = 32;

impl Blueprint {
    /// The type, which is made if no equal blueprint came before. It has been checked, and has this many `parts`.
    pub fn define(&self, parts: usize) -> Result<&'static Definition> {
        static DEFINED: LazyLock<Mutex<(HashMap<Blueprint, &'static Definition>, usize)>> =
            LazyLock::new(Mutex::default);
        let (known, total) = &mut *DEFINED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(definition) = known.get(self) {
            return Ok(definition);
        }
        if *total + parts + OVERHEAD > DEFINED_PARTS {
            let error = DataError::new(DataErrorKind::Limit, "this process has defined as many schemas as it can");
            return Err(error.help("each changed schema is kept until the program ends, so restart it"));
        }
        *total += parts + OVERHEAD;
        Ok(known.entry(self.clone()).or_insert(leak(self.make())))
    }

    fn make(&self) -> Definition {
        let (name, codec) = (&self.name, leak(SchemaType(lay_out_root(&self.of))));
        if self.role == Role::Event {
            return event(name, codec);
        }
        let removed = self.tracked.then(|| Box::new(event(&format!("Removed<{name}>"), &REMOVED)));
        let tracking = removed.as_ref().map(|removed| Tracking {
            kept: |vtable| optional(leak(*vtable)),
            sweep: tracking::sweep,
            removals: Removals {
                channel: InfoSource::Schema(removed.info),
                push: |channel, now, entity| {
                    let mut event = AnyValue::blank(REMOVED.0.projection.whole());
                    REMOVED.0.write(event.get_mut(), &entity.into());
                    Channel::of_mut(channel).push(now, BoxedEvent(event));
                },
            },
        });
        let traits = Traits { sparse: self.sparse, tracking, ..Traits::of(*codec.0.projection.whole(), Class::State) };
        Definition { info: Info::of_schema(&traits, name.clone()), codec, removed }
    }
}

fn event(name: &str, codec: &'static SchemaType) -> Definition {
    let info = Info::of_schema(&Channel::<BoxedEvent>::SPEC.traits, format!("Channel<{name}>"));
    Definition { info, codec, removed: None }
}
