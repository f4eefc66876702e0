//! Marks: what is added to JSON where it could not otherwise say what a value was.
//!
//! A [`Value`] sorts an object's keys, has only text for keys, and has no infinity. A type usually says what is meant,
//! but not a map's order, and nothing at all within a tagged, untagged or flattened value.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

/// A member that lists its object's keys, in their order and as what they are. Such an object is whole: it takes
/// nothing from a prefab or a default but for fields without which it cannot be read.
pub(super) const KEYS: &str = "dacapo:keys";
/// Starts the text of a float that JSON has no number for.
const FLOAT: &str = "dacapo:";

pub(super) fn keys(object: &Map<String, Value>) -> Option<&Vec<Value>> {
    object.get(KEYS)?.as_array()
}

/// An object's members, without its mark.
pub(super) fn members(object: &Map<String, Value>) -> impl Iterator<Item = (&String, &Value)> + Clone {
    object.iter().filter(|(key, value)| *key != KEYS || !value.is_array())
}

/// The float that unmarked text may stand for.
pub(super) fn spelt_float(text: &str) -> Option<f64> {
    match text {
        "NaN" => Some(f64::NAN),
        "Infinity" => Some(f64::INFINITY),
        "-Infinity" => Some(f64::NEG_INFINITY),
        _ => None,
    }
}

pub(super) fn marked_float(text: &str) -> Option<f64> {
    spelt_float(text.strip_prefix(FLOAT)?)
}

/// Marks the JSON of a float, if it is text.
pub(crate) fn mark_float(float: Value) -> Value {
    float.as_str().map(|text| format!("{FLOAT}{text}").into()).unwrap_or(float)
}

/// A map's key as an object's: text as it is, and anything else as its JSON.
pub(crate) fn key_text(key: &Value) -> String {
    match plain(key) {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

/// The object of a map's entries, marked if it has to be.
pub(crate) fn marked_object(entries: Vec<(Value, Value)>) -> Result<Value, &'static str> {
    let is_text = |key: &Value| key.as_str().is_some_and(|text| marked_float(text).is_none());
    let needs_mark = !entries.iter().all(|(key, _)| is_text(key)) || !entries.is_sorted_by_key(|(key, _)| key.as_str());
    let (mut object, mut listed) = (Map::new(), Vec::new());
    for (key, value) in entries {
        if object.insert(key_text(&key), value).is_some() {
            return Err("a key is repeated");
        }
        listed.push(key);
    }
    if keys(&object).is_some() {
        return Err("the key `dacapo:keys` is reserved");
    }
    if let Some(number) = precise_number(&object) {
        return Ok(number);
    }
    if needs_mark {
        object.entry(KEYS).or_insert(listed.into());
    }
    Ok(object.into())
}

/// With its feature `arbitrary_precision`, serde_json writes a number as a struct with one field, both of this name.
pub(super) const PRECISE_NUMBER: &str = "$serde_json::private::Number";

pub(super) fn precise_number(object: &Map<String, Value>) -> Option<Value> {
    object.get(PRECISE_NUMBER).filter(|_| object.len() == 1)?.as_str()?.parse().ok().map(Value::Number)
}

/// A copy without marks.
fn plain(value: &Value) -> Value {
    match value {
        Value::String(text) if marked_float(text).is_some() => text[FLOAT.len()..].into(),
        Value::Array(items) => items.iter().map(plain).collect(),
        Value::Object(object) => members(object).map(|(key, value)| (key.clone(), plain(value))).collect(),
        _ => value.clone(),
    }
}

/// Lets `edit` change a value without its marks, then puts them back on the parts that remain, wherever those are now.
pub(crate) fn edit_unmarked<E>(value: &mut Value, edit: impl FnOnce(&mut Value) -> Result<(), E>) -> Result<(), E> {
    let before = std::mem::take(value);
    *value = plain(&before);
    edit(value)?;
    let mut marks = MarkIndex::default();
    marks.gather(&before);
    if marks.has_floats || !marks.by_keys.is_empty() {
        marks.restore(value, &before);
    }
    Ok(())
}

/// The marks of a value, indexed so that a part which has moved can find its own.
#[derive(Default)]
struct MarkIndex<'a> {
    /// By all of an object's keys, sorted.
    by_keys: BTreeMap<Vec<&'a str>, &'a [Value]>,
    by_key: BTreeMap<&'a str, &'a [Value]>,
    has_floats: bool,
    /// Whether there is text that looks like a float and is none.
    has_lookalikes: bool,
}

fn sorted_keys(object: &Map<String, Value>) -> Vec<&str> {
    let mut keys: Vec<_> = members(object).map(|(key, _)| &**key).collect();
    keys.sort_unstable();
    keys
}

impl<'a> MarkIndex<'a> {
    fn gather(&mut self, value: &'a Value) {
        match value {
            Value::String(text) => {
                self.has_floats |= marked_float(text).is_some();
                self.has_lookalikes |= spelt_float(text).is_some();
            }
            Value::Array(items) => items.iter().for_each(|item| self.gather(item)),
            Value::Object(object) => {
                if let Some(listed) = keys(object) {
                    self.by_keys.entry(sorted_keys(object)).or_insert(listed);
                    self.by_key.extend(members(object).map(|(key, _)| (&**key, &**listed)));
                }
                members(object).for_each(|(_, member)| self.gather(member));
            }
            _ => {}
        }
    }

    /// `before` is what stood in the same place.
    fn restore(&self, value: &mut Value, before: &'a Value) {
        let was_float = || before.as_str().and_then(marked_float).is_some() || self.has_floats && !self.has_lookalikes;
        match value {
            Value::String(text) if spelt_float(text).is_some() && was_float() => text.insert_str(0, FLOAT),
            Value::Array(items) => items.iter_mut().enumerate().for_each(|(at, item)| self.restore(item, &before[at])),
            Value::Object(object) => {
                object.iter_mut().for_each(|(key, member)| self.restore(member, &before[key]));
                if let Some(listed) = self.keys_for(object, before) {
                    object.entry(KEYS).or_insert(listed.into());
                }
            }
            _ => {}
        }
    }

    fn keys_for(&self, object: &Map<String, Value>, before: &'a Value) -> Option<Vec<Value>> {
        let (now, before) = (sorted_keys(object), before.as_object());
        let listed = match (before, self.by_keys.get(&now)) {
            (Some(before), _) if sorted_keys(before) == now => keys(before)?,
            (_, Some(&listed)) => listed,
            (Some(before), _) if now.iter().any(|&key| before.contains_key(key)) => keys(before)?,
            _ => *now.iter().find_map(|&key| self.by_key.get(key))?,
        };
        let texts: BTreeMap<_, _> = listed.iter().enumerate().map(|(at, key)| (key_text(key), at)).collect();
        let mut ranked: Vec<_> = now.iter().map(|&key| (texts.get(key).copied().unwrap_or(usize::MAX), key)).collect();
        ranked.sort_unstable();
        // A new key comes last, and is of the same kind as the others.
        let typed = listed.first().is_some_and(|key| !key.is_string());
        let new = |key: &str| typed.then(|| serde_json::from_str(key).ok()).flatten().unwrap_or_else(|| key.into());
        Some(ranked.into_iter().map(|(at, key)| listed.get(at).cloned().unwrap_or_else(|| new(key))).collect())
    }
}
