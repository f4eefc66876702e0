//! Reads one Rust value from layers of JSON, with further attempts where serde buffers a part or misses a field.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::context::{Findings, ReadContext};
use super::tree::{Marking, ObjectKind, SerdeTree, UNIT_STRUCT};
use super::{guide::Guide, layers::LayeredReader, marks, ser::to_tree};
use crate::data::codec::SerdeType;
use crate::data::error::{DataError, DataErrorKind, KeyFault, PathStep, Result};
use crate::erased::{AnyValue, Ref};

/// Converts one type to and from JSON.
pub(crate) trait JsonCodec {
    fn read(&self, layers: LayeredReader<'_>) -> Result<AnyValue>;
    fn write(&self, value: Ref<'_>) -> Result<SerdeTree>;
}

impl<S: SerdeType> JsonCodec for S {
    fn read(&self, layers: LayeredReader<'_>) -> Result<AnyValue> {
        Ok(self.erase(layers.read(self.seed())?, |value| value.into()))
    }

    fn write(&self, value: Ref<'_>) -> Result<SerdeTree> {
        to_tree(&self.view(value).next().expect("one value has one view"))
    }
}

/// Supplies a field without which a whole object cannot be read: one that the type has gained since it was written.
/// A field that serde can do without may have been skipped, so it is left to serde.
#[derive(Clone, Copy)]
pub(crate) struct Filler<'a> {
    pub default: &'a dyn Fn() -> Option<SerdeTree>,
    /// Whether every object is whole, as in a save, and not only those with a mark.
    pub everywhere: bool,
}

/// Like [`read_filling`], for a type that has no default.
pub(crate) fn read_layers(codec: &dyn JsonCodec, layers: &[&Value], checked_from: usize) -> Result<AnyValue> {
    read_filling(codec, layers, checked_from, Filler { default: &|| None, everywhere: false })
}

/// Merges `layers`, lowest first, into one value. Unknown fields are refused in the layers from
/// `checked_from` up, and an error says which layer is at fault.
pub(crate) fn read_filling(
    codec: &dyn JsonCodec,
    layers: &[&Value],
    checked_from: usize,
    filler: Filler<'_>,
) -> Result<AnyValue> {
    let mut reading = Reading::new(codec, layers, filler);
    let value = match reading.checked_attempt(checked_from) {
        Ok(value) if !reading.findings().buffered => return Ok(value),
        Ok(value) => reading.merge(Ok(value))?,
        Err(first) => {
            let value =
                reading.read().map_err(|it| if first.kind() == DataErrorKind::UnknownField { first } else { it })?;
            // A field that the type writes is not unknown: `skip_deserializing` and a struct's `tag` make such fields.
            if let Ok(tree) = codec.write(value.get()) {
                tree.for_each(&mut |part| reading.note_written(part));
            }
            reading.checked_attempt(checked_from)?
        }
    };
    if reading.findings().buffered {
        let top = reading.layers.len() - 1;
        for top in checked_from..top {
            let mut lower = Reading::new(codec, &layers[..=top], filler);
            lower
                .read()
                .map_or(Ok(()), |value| lower.refuse_ignored_keys(value.get()))
                .map_err(|it| it.in_layer(top))?;
        }
        if checked_from <= top
            && let Err(error) = reading.refuse_ignored_keys(value.get())
        {
            // A later variant of an untagged enum may have taken what an earlier one would, with other guesses.
            while let Some(value) = reading.next_guess() {
                if reading.refuse_ignored_keys(value.get()).is_ok() {
                    return Ok(value);
                }
            }
            return Err(error.in_layer(top));
        }
    }
    Ok(value)
}

/// Whether the type buffers or converts any part of this value. `None` if it cannot read it.
pub(crate) fn audit(codec: &dyn JsonCodec, value: &Value, filler: Filler<'_>) -> Option<Findings> {
    let mut reading = Reading::new(codec, &[value], filler);
    reading.context.audits = true;
    reading.read().ok().map(|_| reading.findings())
}

/// Whether the type passes over the field that `path` ends at, when it reads `value`.
pub(crate) fn ignores(codec: &dyn JsonCodec, value: &Value, path: &[PathStep], filler: Filler<'_>) -> bool {
    let Some((PathStep::Key(key), path)) = path.split_last() else { return false };
    let mut reading = Reading::new(codec, &[value], filler);
    let shape = |value: AnyValue| Some(codec.write(value.get()).ok()?.shape(&BTreeSet::new()));
    reading.read().ok().and_then(shape).is_some_and(|before| reading.spoilt(path, key).and_then(shape) == Some(before))
}

/// The search for a way to read one stack of layers. Its attempts pass over unknown fields.
struct Reading<'a> {
    codec: &'a dyn JsonCodec,
    layers: Vec<Cow<'a, Value>>,
    filler: Filler<'a>,
    merging: Merging,
    context: ReadContext,
}

/// Owns what a [`Guide`] borrows.
enum Merging {
    None,
    Guess,
    Shape(SerdeTree),
}

impl<'a> Reading<'a> {
    fn new(codec: &'a dyn JsonCodec, mut layers: &[&'a Value], filler: Filler<'a>) -> Self {
        // `{}` changes nothing, also in a type whose JSON is not an object.
        while let [.., lower, Value::Object(top)] = layers
            && top.is_empty()
            && !lower.is_null()
            && lower.as_object().is_none_or(|lower| lower.is_empty())
        {
            layers = &layers[..layers.len() - 1];
        }
        let (layers, mut context) = (layers.iter().copied().map(Cow::Borrowed).collect(), ReadContext::default());
        context.checked_from = usize::MAX;
        Self { codec, layers, filler, merging: Merging::None, context }
    }

    fn findings(&self) -> Findings {
        self.context.findings.get()
    }

    fn note_written(&mut self, part: &SerdeTree) {
        if let SerdeTree::Object(object) = part
            && let ObjectKind::Struct(name) = object.kind
        {
            self.context.written.extend(object.keys().map(|key| (name, key.into())));
        }
    }

    fn attempt(&self) -> Result<AnyValue> {
        let guide = match &self.merging {
            Merging::None => Guide::None,
            Merging::Guess => Guide::Guess,
            Merging::Shape(tree) => Guide::Shape(tree),
        };
        self.context.findings.take();
        self.codec.read(LayeredReader::new(&Vec::from_iter(self.layers.iter().map(|it| &**it)), guide, &self.context))
    }

    fn checked_attempt(&mut self, checked_from: usize) -> Result<AnyValue> {
        self.context.checked_from = checked_from;
        let result = self.attempt();
        self.context.checked_from = usize::MAX;
        result
    }

    fn read(&mut self) -> Result<AnyValue> {
        let unmerged = self.guess();
        self.merge(unmerged)
    }

    /// Reads again with the layers merged within buffered parts too. `unmerged` is the result without that.
    fn merge(&mut self, unmerged: Result<AnyValue>) -> Result<AnyValue> {
        /// A field that is inherited may have layers of its own, whose shape shows only in the next round.
        const ROUNDS: usize = 4;
        if !self.findings().overlapped {
            return unmerged;
        }
        let complete = unmerged.is_ok();
        self.merging = Merging::Guess;
        let mut value = unmerged.or_else(|error| self.guess().map_err(|_| error))?;
        for _ in 0..ROUNDS {
            let (shape, all) = (self.codec.write(value.get()), BTreeSet::new());
            let Ok(shape) = shape else { break };
            if matches!(&self.merging, Merging::Shape(last) if last.shape(&all) == shape.shape(&all)) {
                break;
            }
            self.merging = Merging::Shape(shape);
            value = match self.guess() {
                Err(_) if complete => {
                    self.merging = Merging::None;
                    return self.guess();
                }
                merged => merged?,
            };
        }
        Ok(value)
    }

    /// Tries each meaning of what is doubtful in buffered parts.
    fn guess(&mut self) -> Result<AnyValue> {
        (self.context.guesses_floats, self.context.guesses) = (false, 0);
        let error = match self.mend() {
            Err(error) if self.context.choices() > 1 => error,
            result => return result,
        };
        let findings = self.findings();
        self.context.guesses_floats = true;
        if let Ok(value) = self.mend() {
            return Ok(value);
        }
        self.context.guesses_floats = false;
        if error.key().is_none()
            && let Some(value) = self.next_guess()
        {
            return Ok(value);
        }
        self.context.note(|last| last.overlapped |= findings.overlapped);
        Err(error)
    }

    /// The value that the next workable setting of the guesses gives.
    fn next_guess(&mut self) -> Option<AnyValue> {
        while self.context.guesses + 1 < self.context.choices() {
            self.context.guesses += 1;
            if let Some(value) = self.mend().ok().filter(|value| self.has_guessed_units(value.get())) {
                return Some(value);
            }
        }
        None
    }

    /// An `Option` takes a unit too, and must not be given one for `[]`.
    fn has_guessed_units(&self, value: Ref<'_>) -> bool {
        let (mut units, Ok(tree)) = (0, self.codec.write(value)) else { return false };
        tree.for_each(&mut |part| units += usize::from(matches!(part, SerdeTree::Scalar(UNIT_STRUCT, _))));
        units >= self.findings().units
    }

    /// Reads the value. Each time serde reports a field that is given twice or is missing, this mends the layers if it
    /// can, and tries again.
    fn mend(&mut self) -> Result<AnyValue> {
        loop {
            let error = match self.attempt() {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            let mended = match error.key() {
                // One layer may spell a field with an alias and another not. The lower one gives way.
                Some(KeyFault::Twice(field)) => self.layers[..error.layer().unwrap_or(0)].iter_mut().any(|lower| {
                    part(lower.to_mut(), error.path()).and_then(|part| part.as_object_mut()?.remove(*field)).is_some()
                }),
                Some(KeyFault::Missing(field)) => (self.filler.default)().is_some_and(|default| {
                    let mut layers = self.layers.iter_mut().rev();
                    layers.any(|layer| fill(layer.to_mut(), &default, error.path(), field, self.filler.everywhere))
                }),
                _ => false,
            };
            if !mended {
                return Err(error);
            }
        }
    }

    /// Reads the layers with a nonsense value under one key of the top one. If that works, the type ignores the key.
    fn spoilt(&mut self, path: &[PathStep], key: &str) -> Option<AnyValue> {
        let mut spoilt = self.layers.last()?.clone();
        part(spoilt.to_mut(), path)?.as_object_mut()?.insert(key.into(), json!([{ "": [null] }, ""]));
        let sound = std::mem::replace(self.layers.last_mut()?, spoilt);
        let value = self.attempt();
        *self.layers.last_mut()? = sound;
        value.ok()
    }

    /// Finds a key of the top layer that a tagged, untagged or flattened type passed over: one that is
    /// missing when the value is written back, and whose value can be spoilt with no effect.
    fn refuse_ignored_keys(&mut self, value: Ref<'_>) -> Result<()> {
        let codec = self.codec;
        let rewrite = |value: Ref<'_>| Some(codec.write(value).ok()?.json(Marking::None));
        let (Some(written), Some(top)) = (rewrite(value), self.layers.last().cloned()) else { return Ok(()) };
        let mut suspects = Vec::new();
        missing_keys(&top, &written, &mut Vec::new(), &mut suspects);
        for (path, key, written_there) in suspects {
            if self.spoilt(&path, key).and_then(|value| rewrite(value.get())).as_ref() == Some(&written) {
                let known: Vec<_> = written_there.as_object().into_iter().flatten().map(|(key, _)| &**key).collect();
                return Err(path.into_iter().rev().fold(DataError::unknown_key(key, &known), DataError::under));
            }
        }
        Ok(())
    }
}

fn part<'a>(value: &'a mut Value, path: &[PathStep]) -> Option<&'a mut Value> {
    path.iter().try_fold(value, |value, step| match step {
        PathStep::Key(key) => value.get_mut(key),
        PathStep::Index(index) => value.get_mut(index),
    })
}

/// Copies `field` from `default` into the first struct that lacks it, at the end of `path` or, since a path stops
/// where serde buffers, below that. Lists, maps and other variants than the default's take nothing from it.
fn fill(value: &mut Value, default: &SerdeTree, path: &[PathStep], field: &str, everywhere: bool) -> bool {
    let Some(default) = default.as_object().filter(|it| !matches!(it.kind, ObjectKind::Map(_))) else { return false };
    // A save holds a unit struct as `[]`.
    if everywhere && value.as_array().is_some_and(Vec::is_empty) {
        *value = json!({});
    }
    let Some(object) = value.as_object_mut() else { return false };
    if default.tags().any(|(tag, variant)| object.get(tag).is_some_and(|other| other != variant)) {
        return false;
    }
    let takes_it =
        path.is_empty() && default.kind != ObjectKind::Variant && (everywhere || marks::keys(object).is_some());
    if let Some(given) = default.get(field).filter(|_| takes_it && !object.contains_key(field)) {
        object.insert(field.into(), given.json(Marking::All));
        return true;
    }
    let is_next = |key: &str| path.first().is_none_or(|step| matches!(step, PathStep::Key(next) if next == key));
    default.members.iter().filter(|member| is_next(&member.text)).any(|member| {
        let rest = path.get(1..).unwrap_or_default();
        object.get_mut(&member.text).is_some_and(|value| fill(value, &member.value, rest, field, everywhere))
    })
}

fn missing_keys<'a>(
    given: &'a Value,
    written: &'a Value,
    path: &mut Vec<PathStep>,
    found: &mut Vec<(Vec<PathStep>, &'a str, &'a Value)>,
) {
    /// Each suspect costs a reading of the whole value.
    const MOST_SUSPECTS: usize = 32;
    let descend = |step, given, written, path: &mut Vec<PathStep>, found: &mut _| {
        path.push(step);
        missing_keys(given, written, path, found);
        path.pop();
    };
    match (given, written) {
        (Value::Object(members), Value::Object(_)) => {
            for (key, member) in marks::members(members) {
                match written.get(key) {
                    Some(written) => descend(PathStep::Key(key.clone()), member, written, path, found),
                    None if found.len() < MOST_SUSPECTS => found.push((path.clone(), key, written)),
                    None => {}
                }
            }
        }
        (Value::Array(given), Value::Array(written)) => {
            for (index, (given, written)) in given.iter().zip(written).enumerate() {
                descend(PathStep::Index(index), given, written, path, found);
            }
        }
        _ => {}
    }
}
