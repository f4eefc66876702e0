//! How [`Edges`] are written: a list of `[target, data]`, or of bare targets if the data is a unit struct.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Edge, Edges, Entity};

impl<E: Edge + Serialize> Serialize for Edges<E> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match E::__UNIT {
            Some(_) => serializer.collect_seq(self.targets()),
            None => serializer.collect_seq(self.iter()),
        }
    }
}

/// The edges may come in any order, and two to one target are an error.
impl<'de, E: Edge + Deserialize<'de>> Deserialize<'de> for Edges<E> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let list = match E::__UNIT {
            Some(unit) => Vec::<Entity>::deserialize(deserializer)?.into_iter().map(|to| (to, unit())).collect(),
            None => Vec::deserialize(deserializer)?.into_iter().map(|Pair(target, data)| (target, data)).collect(),
        };
        Self::distinct(list)
            .map_err(|[one, other]| Error::custom(format_args!("edges [{one}] and [{other}] have the same target")))
    }
}

/// One edge. It is read as a tuple is, with an error that shows the form.
struct Pair<E>(Entity, E);

impl<'de, E: Deserialize<'de>> Deserialize<'de> for Pair<E> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(2, PairVisitor(PhantomData))
    }
}

struct PairVisitor<E>(PhantomData<E>);

impl<'de, E: Deserialize<'de>> Visitor<'de> for PairVisitor<E> {
    type Value = Pair<E>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an edge, as [target, data]")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Pair<E>, A::Error> {
        let target = items.next_element()?.ok_or_else(|| Error::invalid_length(0, &self))?;
        Ok(Pair(target, items.next_element()?.ok_or_else(|| Error::invalid_length(1, &self))?))
    }
}
