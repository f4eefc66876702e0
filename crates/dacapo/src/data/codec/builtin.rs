//! Serde for the library's own types. It is written out, so that the library needs no `serde_derive`.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use serde::de;
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::event::{ChangeClock, Positions};
use crate::system::Switches;
use crate::{
    Button, ChildOf, DespawnOnExit, Entity, Inactive, Name, PagedVec, Paused, Random, Removed, Retention, State, Time,
};

/// A struct with named fields. A field with `= value` may be left out. After `;` stands an `Option` that was added
/// later: it is written only when set, and read only by name, so what was stored without it stays as it is.
macro_rules! record {
    ($type:ident $(<$generic:ident>)? { $($field:ident $(= $default:expr)?),* $(; $later:ident)? }) => {
        const _: () = {
            use std::fmt;
            use std::marker::PhantomData;

            use serde::de::{self, Error, MapAccess, SeqAccess};
            use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::SerializeStruct};

            impl<$($generic: Serialize)?> Serialize for $type<$($generic)?> {
                fn serialize<Out: Serializer>(&self, serializer: Out) -> Result<Out::Ok, Out::Error> {
                    let count = [$(stringify!($field)),*].len() $(+ usize::from(self.$later.is_some()))?;
                    let mut fields = serializer.serialize_struct(stringify!($type), count)?;
                    $(fields.serialize_field(stringify!($field), &self.$field)?;)*
                    $(if let Some(value) = &self.$later {
                        fields.serialize_field(stringify!($later), value)?;
                    })?
                    fields.end()
                }
            }

            impl<'de, $($generic: Deserialize<'de>)?> Deserialize<'de> for $type<$($generic)?> {
                fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    const FIELDS: &[&str] = &[$(stringify!($field),)* $(stringify!($later))?];
                    struct Visitor<T>(PhantomData<T>);

                    impl<'de, $($generic: Deserialize<'de>)?> de::Visitor<'de> for Visitor<$type<$($generic)?>> {
                        type Value = $type<$($generic)?>;

                        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                            f.write_str(concat!("struct ", stringify!($type)))
                        }

                        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
                            Ok($type {
                                $($field: items.next_element()?
                                    .ok_or_else(|| Error::missing_field(stringify!($field)))?,)*
                                $($later: None)?
                            })
                        }

                        fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
                            $(let mut $field = None;)*
                            $(let mut $later = None;)?
                            while let Some(key) = members.next_key::<String>()? {
                                match &*key {
                                    $(stringify!($field) => if $field.replace(members.next_value()?).is_some() {
                                        return Err(Error::duplicate_field(stringify!($field)));
                                    })*
                                    $(stringify!($later) => $later = members.next_value()?,)?
                                    other => return Err(Error::unknown_field(other, FIELDS)),
                                }
                            }
                            Ok($type {
                                $($field: $field $(.or(Some($default)))?
                                    .ok_or_else(|| Error::missing_field(stringify!($field)))?,)*
                                $($later)?
                            })
                        }
                    }

                    deserializer.deserialize_struct(stringify!($type), FIELDS, Visitor::<Self>(PhantomData))
                }
            }
        };
    };
}
pub(crate) use record;

record!(Button { down = false, presses = 0 });
record!(ChangeClock { now, settled, readers });
record!(Random { seed, drawn = 0 });
record!(Retention { seconds = Retention::default().seconds, count = Retention::default().count; until_read });
record!(State<S> { current, next = None, entered = false });
record!(Time { tick, delta, elapsed });

/// A type that is written as another: `|this| what is written`, then `|what is read| this`.
macro_rules! written_as {
    ($([$($generic:ident)?] $type:ty => $form:ty: |$this:ident| $write:expr, $read:expr;)*) => {$(
        impl<$($generic: Serialize)?> Serialize for $type {
            fn serialize<Out: Serializer>(&self, serializer: Out) -> Result<Out::Ok, Out::Error> {
                let $this = self;
                $write.serialize(serializer)
            }
        }

        impl<'de, $($generic: Deserialize<'de>)?> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$form>::deserialize(deserializer).map($read)
            }
        }
    )*};
}

written_as! {
    [] ChildOf => Entity: |this| this.0, Self;
    [S] DespawnOnExit<S> => S: |this| this.0, Self;
    [] Name => String: |this| this.as_str(), Self::new;
    [T] Removed<T> => Entity: |this| this.entity, Self::new;
    [] Switches => [Vec<String>; 2]: |this| [texts(&this.off), texts(&this.done)], |lists| {
        let (mut this, [off, done]) = (Self::default(), lists.map(|names| names.into_iter().map(Arc::from)));
        this.off.extend(off);
        this.done.extend(done);
        this
    };
    [] Positions => std::collections::BTreeMap<String, u64>: |this| Readers(this), |readers| {
        Self(readers.into_iter().map(|(name, position)| (name.into(), position)).collect())
    };
}

fn texts(names: &BTreeSet<Arc<str>>) -> Vec<&str> {
    names.iter().map(|name| &**name).collect()
}

struct Readers<'a>(&'a Positions);

impl Serialize for Readers<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.0.iter().map(|(name, position)| (&**name, position)))
    }
}

/// Unit structs.
macro_rules! unit {
    ($($type:ident)*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_unit_struct(stringify!($type))
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Visitor;

                impl de::Visitor<'_> for Visitor {
                    type Value = $type;

                    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                        f.write_str("`{}`")
                    }

                    fn visit_unit<E>(self) -> Result<$type, E> {
                        Ok($type)
                    }
                }

                deserializer.deserialize_unit_struct(stringify!($type), Visitor)
            }
        }
    )*};
}

unit!(Inactive Paused);

/// As a list, like a `Vec`.
impl<T: Serialize> Serialize for PagedVec<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.len()))?;
        self.iter().try_for_each(|value| list.serialize_element(value))?;
        list.end()
    }
}

impl<'de, T: Deserialize<'de> + Clone> Deserialize<'de> for PagedVec<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from_iter)
    }
}
