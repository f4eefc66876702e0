//! Between a script's values and the world's.

use dacapo::Entity;
use dacapo::dynamic::Value;
use rhai::{Array, Dynamic, INT, Map};

use super::{Outcome, budget, fail};

/// A copy for a script, which is checked and paid for as the use of a variable is.
pub fn to_script(value: Value) -> Outcome<Dynamic> {
    let copy = convert(value)?;
    budget::weigh(&copy).map(|()| copy)
}

fn convert(value: Value) -> Outcome<Dynamic> {
    Ok(match value {
        Value::Bool(value) => value.into(),
        Value::Integer(whole) => {
            INT::try_from(whole).or_else(|_| fail(format_args!("{whole} is too large for a script")))?.into()
        }
        Value::Float(number) => number.into(),
        Value::Text(text) => text.into(),
        Value::Entity(entity) => Dynamic::from(entity),
        Value::List(items) => Dynamic::from_array(items.into_iter().map(convert).collect::<Outcome<_>>()?),
        Value::Struct(fields) => {
            let mut map = Map::new();
            for (name, field) in fields {
                map.insert((&*name).into(), convert(field)?);
            }
            Dynamic::from_map(map)
        }
        _ => Dynamic::UNIT,
    })
}

pub fn from_script(value: &Dynamic) -> Outcome<Value> {
    Ok(if let Ok(number) = value.as_float() {
        Value::Float(number)
    } else if let Ok(whole) = value.as_int() {
        whole.into()
    } else if let Some(map) = value.read_lock::<Map>() {
        let mut fields = Vec::with_capacity(map.len());
        for (name, field) in map.iter() {
            fields.push((name.as_str().to_owned().into(), from_script(field)?));
        }
        Value::Struct(fields)
    } else if let Some(items) = value.read_lock::<Array>() {
        Value::List(items.iter().map(from_script).collect::<Outcome<_>>()?)
    } else if let Some(entity) = value.read_lock::<Entity>() {
        Value::Entity(*entity)
    } else if let Ok(flag) = value.as_bool() {
        flag.into()
    } else if value.is_string() || value.is_char() {
        value.to_string().into()
    } else if value.is_unit() {
        Value::None
    } else {
        return fail(format_args!("{} cannot be stored in the world", kind(value)));
    })
}

/// Whether two values are equal at every depth.
pub fn same(one: &Dynamic, other: &Dynamic) -> bool {
    matches!((from_script(one), from_script(other)), (Ok(one), Ok(other)) if one == other)
}

/// What a value is, for messages.
pub fn kind(value: &Dynamic) -> &'static str {
    match value.type_name() {
        "()" => "nothing",
        "bool" => "a boolean",
        "i64" | "f64" => "a number",
        "string" | "char" => "text",
        "array" => "an array",
        "map" => "a map",
        "Fn" => "a function",
        _ if value.is::<Entity>() => "an entity",
        _ => "a range or a batch",
    }
}
