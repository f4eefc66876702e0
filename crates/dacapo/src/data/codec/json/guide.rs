//! Which layers merge within a tagged, untagged or flattened value.
//!
//! Serde reads those without saying what they are, so the value is read once, and written back to see its shape.

use serde_json::{Map, Value};

use super::marks::members;
use super::tree::{ObjectKind, SerdeTree};

/// What is known of the type of one part.
#[derive(Clone, Copy)]
pub(super) enum Guide<'a> {
    /// The top layer is taken alone.
    None,
    /// Objects merge unless they look like two variants of an enum.
    Guess,
    Shape(&'a SerdeTree),
}

impl Guide<'_> {
    pub fn member(self, key: &str) -> Self {
        match self {
            Self::Shape(tree) => tree.as_object().and_then(|object| object.get(key)).map_or(Self::Guess, Self::Shape),
            other => other,
        }
    }

    /// The first of `objects`, lowest first, that merges into the last.
    pub fn first_to_merge(self, objects: &[&Map<String, Value>]) -> usize {
        let top = objects.len() - 1;
        let after_last = |apart: &dyn Fn(&Map<String, Value>) -> bool| {
            objects[..top].iter().rposition(|lower| apart(lower)).map_or(0, |at| at + 1)
        };
        let other_variant = |lower: &Map<String, Value>| variant(lower) != variant(objects[top]);
        let shape = match self {
            Self::None => return top,
            Self::Guess => None,
            Self::Shape(tree) => tree.as_object(),
        };
        let Some(shape) = shape else {
            return after_last(&|lower| variant(lower).and(variant(objects[top])).is_some() && other_variant(lower));
        };
        // A layer without the tag belongs to the variant that was named below it.
        let changes = shape.tags().map(|(tag, _)| {
            let named: Vec<_> = objects.iter().enumerate().filter_map(|(at, it)| Some((at, it.get(tag)?))).collect();
            named.windows(2).rfind(|pair| pair[0].1 != pair[1].1).map_or(0, |pair| pair[1].0)
        });
        match (shape.kind, changes.max()) {
            (ObjectKind::Map(_), _) => top,
            (ObjectKind::Variant, _) => after_last(&other_variant),
            (_, Some(first)) => first,
            (ObjectKind::Flattened, None) => 0,
            // A field that this struct lacks is one of another variant, of an untagged enum.
            (ObjectKind::Struct(_), None) => {
                after_last(&|lower| members(lower).any(|(key, _)| shape.keys().all(|known| known != key)))
            }
        }
    }
}

/// The key of an object that has only one.
pub(super) fn variant(object: &Map<String, Value>) -> Option<&str> {
    let mut keys = members(object).map(|(key, _)| &**key);
    keys.next().filter(|_| keys.next().is_none())
}
