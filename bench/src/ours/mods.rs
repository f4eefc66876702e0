//! The Mods rows: components that schemas define, reached through field handles.

use dacapo::dynamic::{DynamicQuery, Field, Schema, Type, Value};
use dacapo::prelude::*;
use harness::model::{self, Tally};
use harness::mods::{self, FIELDS};
use harness::{Job, Roster, Trial};

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::DynamicIter, "for_each", iter);
    roster.enter(Job::DynamicGet, "field", get);
}

fn world(size: usize) -> (Registry, World, Vec<Entity>) {
    let (mut registry, mut world) = (Registry::new(), World::new());
    let [pool, source] = ["pool", "source"].map(|name| {
        let schema = Schema::component(name, Type::fields(FIELDS.map(|field| (field, Type::F32))));
        registry.define(&schema).unwrap().component_type(name).unwrap()
    });
    let value = |numbers: [f32; 3]| Value::fields(FIELDS.into_iter().zip(numbers.map(Value::from)));
    let spawn = |number| {
        let [of_pool, of_source] = mods::values(number).map(value);
        world.spawn_dynamic([(&pool, &of_pool), (&source, &of_source)]).unwrap()
    };
    let entities = (0..size).map(spawn).collect();
    (registry, world, entities)
}

fn sum(world: &World, entities: &[Entity], field: &Field<f32>) -> Tally {
    entities.iter().fold(Tally::default(), |sum, &entity| sum.with(world.field(entity, field).unwrap()))
}

fn iter(size: usize) -> Trial {
    let (registry, world, entities) = world(size);
    let [pool, source] = ["pool", "source"].map(|name| registry.component_type(name).unwrap());
    let query = DynamicQuery::new().with(&pool).unwrap().with(&source).unwrap();
    let [to, from, result] = ["pool.b", "source.c", "pool.b"].map(|path| registry.field::<f32>(path).unwrap());
    let run = move |world: &mut World| {
        world.dynamic().for_each(&query, |mut row| row.set(&to, row.get(&to)? + row.get(&from)?)).unwrap();
    };
    Trial::new(world, run, move |world| sum(world, &entities, &result).digest())
}

fn get(size: usize) -> Trial {
    let (registry, world, entities) = world(size);
    let (field, entities) = (registry.field("pool.b").unwrap(), model::shuffled(entities));
    let run = move |(world, tally): &mut (World, Tally)| *tally = sum(world, &entities, &field);
    Trial::new((world, Tally::default()), run, |state| state.1.digest())
}
