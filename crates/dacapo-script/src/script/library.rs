//! Functions on numbers, arrays, maps and text.
//!
//! Rhai's own are left out. Its maths is the platform's, its sorts call back a number of times that depends on the
//! build, and some of its text functions allocate before a limit is checked.

use std::cmp::Ordering;

use rhai::{Array, Dynamic, Engine, FLOAT, INT, ImmutableString, Map};

use super::convert::same;
use super::{Outcome, budget, fail};

pub fn register(engine: &mut Engine) {
    numbers(engine);
    arrays(engine);
    maps(engine);
    text(engine);
}

/// An integer or a float, as a float.
pub fn number(value: &Dynamic) -> Outcome<FLOAT> {
    let float = value.as_float().or_else(|_| value.as_int().map(|whole| whole as FLOAT));
    float.or_else(|_| fail(format_args!("expected a number, found {}", super::convert::kind(value))))
}

fn numbers(engine: &mut Engine) {
    let of_one: [(&str, fn(f64) -> f64); 12] = [
        ("sqrt", libm::sqrt),
        ("sin", libm::sin),
        ("cos", libm::cos),
        ("tan", libm::tan),
        ("asin", libm::asin),
        ("acos", libm::acos),
        ("atan", libm::atan),
        ("exp", libm::exp),
        ("ln", libm::log),
        ("floor", libm::floor),
        ("ceiling", libm::ceil),
        ("round", libm::round),
    ];
    for (name, function) in of_one {
        engine.register_fn(name, move |x: Dynamic| number(&x).map(function));
    }
    let of_two: [(&str, fn(f64, f64) -> f64); 3] = [("atan2", libm::atan2), ("hypot", libm::hypot), ("pow", libm::pow)];
    for (name, function) in of_two {
        engine
            .register_fn(name, move |x: Dynamic, y: Dynamic| -> Outcome<_> { Ok(function(number(&x)?, number(&y)?)) });
    }
    engine
        .register_fn("PI", || std::f64::consts::PI)
        .register_fn("to_float", |x: Dynamic| number(&x))
        .register_fn("to_int", |x: INT| x)
        .register_fn("to_int", |x: FLOAT| match x.abs() < INT::MAX as FLOAT {
            true => Ok(x as INT),
            false => fail(format_args!("{x} is too large for an integer")),
        })
        .register_fn("clamp", |x: INT, low: INT, high: INT| x.max(low).min(high))
        .register_fn("clamp", |x: Dynamic, low: Dynamic, high: Dynamic| -> Outcome<_> {
            // `f64::max` may return either of two zeros.
            let (x, low, high) = (number(&x)?, number(&low)?, number(&high)?);
            let raised = if x < low { low } else { x };
            Ok(if raised > high { high } else { raised })
        });
}

fn index(array: &Array, at: INT, end: usize) -> Outcome<usize> {
    let within = usize::try_from(at).ok().filter(|&at| at < end);
    within.map_or_else(|| fail(format_args!("there is no index {at} in an array of {}", array.len())), Ok)
}

fn arrays(engine: &mut Engine) {
    engine
        .register_iterator::<Array>()
        .register_fn("len", |array: &mut Array| array.len() as INT)
        .register_fn("is_empty", |array: &mut Array| array.is_empty())
        .register_fn("contains", |array: &mut Array, item: Dynamic| array.iter().any(|it| same(it, &item)))
        .register_fn("==", |array: Array, other: Array| same(&array.into(), &other.into()))
        .register_fn("!=", |array: Array, other: Array| !same(&array.into(), &other.into()))
        .register_fn("push", |array: &mut Array, item: Dynamic| array.push(item))
        .register_fn("pop", |array: &mut Array| array.pop().unwrap_or_default())
        .register_fn("clear", |array: &mut Array| array.clear())
        .register_fn("reverse", |array: &mut Array| array.reverse())
        .register_fn("insert", |array: &mut Array, at: INT, item: Dynamic| {
            index(array, at, array.len() + 1).map(|at| array.insert(at, item))
        })
        .register_fn("remove", |array: &mut Array, at: INT| index(array, at, array.len()).map(|at| array.remove(at)))
        .register_fn("sort", |array: &mut Array| sort(array, number))
        .register_fn("sort_by", |array: &mut Array, field: &str| {
            sort(array, |item| match item.read_lock::<Map>().as_ref().and_then(|map| map.get(field)) {
                Some(key) => number(key),
                None => fail(format_args!("`sort_by` needs maps that each have a field `{field}`")),
            })
        });
}

/// A stable sort by a number, which has one result whatever the algorithm.
fn sort(array: &mut Array, key: impl Fn(&Dynamic) -> Outcome<FLOAT>) -> Outcome {
    budget::work(array.len() as u64 * 64)?;
    let keys = array.iter().map(key).collect::<Outcome<Vec<_>>>()?;
    if keys.iter().any(|key| key.is_nan()) {
        return fail("NaN cannot be sorted");
    }
    let mut keyed: Vec<_> = keys.into_iter().zip(array.drain(..)).collect();
    keyed.sort_by(|one, other| one.0.partial_cmp(&other.0).unwrap_or(Ordering::Equal));
    array.extend(keyed.into_iter().map(|(_, item)| item));
    Ok(())
}

fn maps(engine: &mut Engine) {
    engine
        .register_fn("len", |map: &mut Map| map.len() as INT)
        .register_fn("is_empty", |map: &mut Map| map.is_empty())
        .register_fn("contains", |map: &mut Map, key: &str| map.contains_key(key))
        .register_fn("==", |map: Map, other: Map| same(&map.into(), &other.into()))
        .register_fn("!=", |map: Map, other: Map| !same(&map.into(), &other.into()))
        .register_fn("keys", |map: &mut Map| map.keys().map(|key| key.as_str().into()).collect::<Array>())
        .register_fn("values", |map: &mut Map| map.values().cloned().collect::<Array>())
        .register_fn("remove", |map: &mut Map, key: &str| map.remove(key).unwrap_or_default());
}

fn text(engine: &mut Engine) {
    engine
        .register_fn("len", |text: &str| text.chars().count() as INT)
        .register_fn("is_empty", |text: &str| text.is_empty())
        .register_fn("contains", |text: &str, part: &str| text.contains(part))
        .register_fn("starts_with", |text: &str, start: &str| text.starts_with(start))
        .register_fn("ends_with", |text: &str, end: &str| text.ends_with(end))
        .register_fn("+", |context: rhai::NativeCallContext<'_>, text: &str, other: Dynamic| -> Outcome<String> {
            Ok(format!("{text}{}", context.call_native_fn::<ImmutableString>("to_string", (other,))?))
        });
}
