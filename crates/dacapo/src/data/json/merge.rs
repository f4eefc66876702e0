//! Reads one Rust value from a stack of JSON values, and makes up for what serde hides from a deserializer.

use super::{de::Layers, to_value};
use crate::data::error::{DataError, KeyFault, Result, Step};
use crate::storage::AnyValue;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::{any::Any, cell::Cell};

/// Converts one type to and from JSON.
#[derive(Clone, Copy)]
pub(crate) struct Codec {
    read: fn(Layers<'_>) -> Result<AnyValue>,
    pub(crate) write: fn(&dyn Any) -> Result<Value>,
}

impl Codec {
    pub(crate) fn of<T: Serialize + DeserializeOwned + Send + Sync + 'static>() -> Self {
        Self {
            read: |layers| Ok(Box::new(T::deserialize(layers)?)),
            write: |value| to_value(value.downcast_ref::<T>().expect("a codec is given only its own type")),
        }
    }
}

/// What one attempt at reading shares.
pub(super) struct Context {
    checked_from: usize,
    guesses_floats: bool,
    buffered: Cell<bool>,
}

impl Context {
    /// Whether an unknown field in this layer is an error.
    pub(super) fn is_checked(&self, layer: usize) -> bool {
        layer >= self.checked_from
    }

    /// Whether `"NaN"` is a number where the type does not say.
    pub(super) fn guesses_floats(&self) -> bool {
        self.guesses_floats
    }

    pub(super) fn note_buffering(&self) {
        self.buffered.set(true);
    }
}

/// Merges `layers`, lowest first, into one value. Unknown fields are refused in the layers from
/// `checked_from` up, and an error says which layer is at fault.
pub(crate) fn read_layers(codec: Codec, layers: &[&Value], checked_from: usize) -> Result<AnyValue> {
    let (value, buffered) = read(codec, layers, checked_from)?;
    if buffered {
        for top in checked_from..layers.len() {
            refuse_ignored_keys(codec, &layers[..=top]).map_err(|error| error.in_layer(top))?;
        }
    }
    Ok(value)
}

/// Also tells whether serde buffered any of the value.
fn read(codec: Codec, mut layers: &[&Value], checked_from: usize) -> Result<(AnyValue, bool)> {
    // `{}` changes nothing, also in a type whose JSON is not an object.
    while let [.., lower, Value::Object(top)] = layers
        && top.is_empty()
        && !lower.is_null()
        && lower.as_object().is_none_or(|lower| lower.is_empty())
    {
        layers = &layers[..layers.len() - 1];
    }
    let attempt = |guesses_floats| {
        let context = Context { checked_from, guesses_floats, buffered: Cell::new(false) };
        ((codec.read)(Layers::new(layers, &context)), context.buffered.get())
    };
    let (result, buffered) = attempt(false);
    let error = match result {
        Ok(value) => return Ok((value, buffered)),
        Err(error) => error.in_layer(layers.len() - 1),
    };
    // One layer may spell a field with an alias and another not. The lower one gives way.
    if let Some(KeyFault::Twice(field)) = error.key() {
        for (index, &layer) in layers[..error.layer().unwrap_or(0)].iter().enumerate() {
            let mut lower = layer.clone();
            if part(&mut lower, error.path()).and_then(|part| part.as_object_mut()?.remove(*field)).is_some() {
                let mut layers = layers.to_vec();
                layers[index] = &lower;
                return read(codec, &layers, checked_from);
            }
        }
    }
    match buffered.then(|| attempt(true).0) {
        Some(Ok(value)) => Ok((value, true)),
        _ => Err(error),
    }
}

fn part<'a>(value: &'a mut Value, path: &[Step]) -> Option<&'a mut Value> {
    path.iter().try_fold(value, |value, step| match step {
        Step::Key(key) => value.get_mut(key),
        Step::Index(index) => value.get_mut(index),
    })
}

/// Finds a key of the top layer that a tagged, untagged or flattened type passed over: one that is
/// missing when the value is written back, and whose value can be spoilt with no effect.
fn refuse_ignored_keys(codec: Codec, layers: &[&Value]) -> Result<()> {
    let rewrite = |layers: &[&Value]| (codec.write)(&*read(codec, layers, usize::MAX).ok()?.0).ok();
    let (Some(written), Some((&top, lower))) = (rewrite(layers), layers.split_last()) else { return Ok(()) };
    let mut suspects = Vec::new();
    missing_keys(top, &written, &mut Vec::new(), &mut suspects);
    for (path, key, written_there) in suspects {
        let mut spoilt = top.clone();
        part(&mut spoilt, &path).expect("the path was found in this value")[key] = json!([{ "": [null] }, ""]);
        if rewrite(&[lower, &[&spoilt]].concat()).as_ref() == Some(&written) {
            let known: Vec<_> = written_there.as_object().into_iter().flatten().map(|(key, _)| &**key).collect();
            return Err(path.into_iter().rev().fold(DataError::unknown_key(key, &known), DataError::under));
        }
    }
    Ok(())
}

fn missing_keys<'a>(
    given: &'a Value,
    written: &'a Value,
    path: &mut Vec<Step>,
    found: &mut Vec<(Vec<Step>, &'a str, &'a Value)>,
) {
    /// Each suspect costs a reading of the whole value.
    const MOST_SUSPECTS: usize = 32;
    let descend = |step, given, written, path: &mut Vec<Step>, found: &mut _| {
        path.push(step);
        missing_keys(given, written, path, found);
        path.pop();
    };
    match (given, written) {
        (Value::Object(members), Value::Object(_)) => {
            for (key, member) in members {
                match written.get(key) {
                    Some(written) => descend(Step::Key(key.clone()), member, written, path, found),
                    None if found.len() < MOST_SUSPECTS => found.push((path.clone(), key, written)),
                    None => {}
                }
            }
        }
        (Value::Array(given), Value::Array(written)) => {
            for (index, (given, written)) in given.iter().zip(written).enumerate() {
                descend(Step::Index(index), given, written, path, found);
            }
        }
        _ => {}
    }
}
