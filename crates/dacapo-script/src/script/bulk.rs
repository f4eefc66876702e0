//! Work on a number of every entity in a batch, which costs far less than a script's own loop.

use std::sync::Arc;

use dacapo::__private::split_path;
use dacapo::Entity;
use dacapo::dynamic::{Field, Value};
use rhai::{Dynamic, Engine};

use super::batch::Batch;
use super::call::{Call, current};
use super::convert::from_script;
use super::names::{Known, Names};
use super::{Outcome, budget, fail};

/// The price of one entity, which is a quarter of a step.
const WORK: u64 = 4;

pub fn register(engine: &mut Engine, names: &Arc<Names>) {
    let for_add = names.clone();
    engine.register_fn("add", move |batch: Batch, path: &str, amount: Dynamic| add(&for_add, &batch, path, &amount));
    for (name, wanted) in [("at_least", true), ("below", false)] {
        let names = names.clone();
        engine.register_fn(name, move |batch: Batch, path: &str, limit: Dynamic| {
            narrow(&names, &batch, path, &limit, wanted)
        });
    }
}

/// A component or one of its fields, by a path such as `"health.now"`.
struct Place<'a> {
    known: &'a Arc<Known>,
    field: Field,
}

impl<'a> Place<'a> {
    fn new(names: &'a Names, call: &Call<'_>, path: &str) -> Outcome<Self> {
        let (component, field) = split_path(path, |name| names.components.find(name).is_some());
        let known = names.components.get(component)?;
        call.function.check(&call.function.reads, "reads", known)?;
        Ok(Self { known, field: known.of.field(field).or_else(fail)? })
    }

    fn get(&self, call: &Call<'_>, entity: Entity) -> Outcome<Value> {
        call.world.get(entity, &self.field).or_else(fail)
    }
}

/// A number that is the same for every entity, or the place of each one's own.
enum Operand<'a> {
    Given(Value),
    Own(Place<'a>),
}

impl<'a> Operand<'a> {
    fn new(names: &'a Names, call: &Call<'_>, given: &Dynamic) -> Outcome<Self> {
        match given.as_immutable_string_ref() {
            Ok(path) => Place::new(names, call, &path).map(Self::Own),
            Err(_) => from_script(given).map(Self::Given),
        }
    }

    fn get(&self, call: &Call<'_>, entity: Entity) -> Outcome<Value> {
        match self {
            Self::Given(value) => Ok(value.clone()),
            Self::Own(place) => place.get(call, entity),
        }
    }
}

/// Two numbers of which at least one is a float, as floats.
fn floats(values: [Value; 2], path: &str) -> Outcome<[f64; 2]> {
    let float = |value| match value {
        Value::Float(number) => Ok(number),
        Value::Integer(whole) => Ok(whole as f64),
        _ => fail(format_args!("`{path}` and what it is added to or compared with must both be numbers")),
    };
    let [one, other] = values.map(float);
    Ok([one?, other?])
}

fn add(names: &Names, batch: &Batch, path: &str, amount: &Dynamic) -> Outcome {
    budget::work(WORK * batch.len() as u64)?;
    current(|call| {
        let (place, amount) = (Place::new(names, call, path)?, Operand::new(names, call, amount)?);
        call.function.check(&call.function.writes, "writes", place.known)?;
        batch.entities()?.iter().try_for_each(|&entity| {
            let sum = match [place.get(call, entity)?, amount.get(call, entity)?] {
                [Value::Integer(old), Value::Integer(more)] => Value::Integer(old + more),
                values => floats(values, path).map(|[old, more]| Value::Float(old + more))?,
            };
            call.world.set(entity, &place.field, sum).or_else(fail)
        })
    })
}

/// The entities whose number is at least the limit, or else those whose number is below it.
fn narrow(names: &Names, batch: &Batch, path: &str, limit: &Dynamic, at_least: bool) -> Outcome<Batch> {
    budget::work(WORK * batch.len() as u64)?;
    current(|call| {
        let (place, limit, mut kept) = (Place::new(names, call, path)?, Operand::new(names, call, limit)?, Vec::new());
        for &entity in batch.entities()? {
            let order = match [place.get(call, entity)?, limit.get(call, entity)?] {
                [Value::Integer(number), Value::Integer(limit)] => Some(number.cmp(&limit)),
                values => floats(values, path).map(|[number, limit]| number.partial_cmp(&limit))?,
            };
            kept.extend(order.filter(|order| order.is_ge() == at_least).map(|_| entity));
        }
        Ok(batch.part(kept))
    })
}
