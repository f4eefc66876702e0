//! The functions through which a script reaches the world.

use std::sync::Arc;

use dacapo::dynamic::{DynamicQuery, DynamicType, Value};
use dacapo::{Entity, Random};
use rhai::{Array, Dynamic, Engine, FLOAT, INT, Map};

use super::batch::{self, Batch};
use super::call::{Call, current};
use super::convert::{from_script, kind, same, to_script};
use super::library::number;
use super::names::{Known, Names};
use super::prefabs::Prefabs;
use super::space::{Space, read_point};
use super::{Outcome, budget, bulk, fail};

pub fn register(engine: &mut Engine, names: &Arc<Names>, prefabs: &Arc<Prefabs>) {
    batch::register(engine);
    bulk::register(engine, names);
    values(engine, names);
    changes(engine, names, prefabs);
    events(engine, names);
    searches(engine, names);
    chance(engine);
    engine
        .register_fn("tick", || current(|call| call.time.tick() as INT))
        .register_fn("delta", || current(|call| FLOAT::from(call.time.delta())));
}

/// Registers a function whose first parameter is the mod's [`Names`].
macro_rules! with_names {
    ($engine:ident.$register:ident($($name:literal,)? |$names:ident $(, $parameter:ident: $type:ty)*| -> $output:ty $body:block)) => {{
        let $names = Arc::clone($names);
        $engine.$register($($name,)? move |$($parameter: $type),*| -> Outcome<$output> { $body });
    }};
}

/// Where a value is: on an entity, or else among the resources.
type Holder = Option<Entity>;

fn get(holder: Holder, known: &Arc<Known>) -> Outcome<Dynamic> {
    let value = current(|Call { function, world, .. }| {
        function.check(&function.reads, "reads", known)?;
        let whole = known.whole()?;
        holder.map_or_else(|| world.resource(whole), |entity| world.get(entity, whole)).or_else(fail)
    });
    to_script(value?)
}

fn set(holder: Holder, known: &Arc<Known>, value: &Dynamic) -> Outcome {
    // Rhai writes a value back after any method that might have changed it, such as `len`.
    if !current(|call| call.function.may_write(known)) && get(holder, known).is_ok_and(|old| same(&old, value)) {
        return Ok(());
    }
    let (whole, value) = (known.whole()?, from_script(value)?);
    current(|Call { function, world, .. }| {
        function.check(&function.writes, "writes", known)?;
        match holder {
            Some(entity) => world.set(entity, whole, value).or_else(fail),
            None => world.set_resource(whole, value).or_else(fail),
        }
    })
}

fn values(engine: &mut Engine, names: &Arc<Names>) {
    engine
        .register_type_with_name::<Entity>("entity")
        .register_fn("==", |one: Entity, other: Entity| one == other)
        .register_fn("!=", |one: Entity, other: Entity| one != other)
        .register_fn("to_string", |entity: Entity| entity.to_string())
        .register_fn("to_debug", |entity: Entity| entity.to_string())
        .register_fn("is_alive", |entity: Entity| current(|call| call.world.contains(entity)));
    for (name, known) in names.components.iter() {
        let [read, written] = [known.clone(), known.clone()];
        engine
            .register_get(name, move |entity: &mut Entity| get(Some(*entity), &read))
            .register_set(name, move |entity: &mut Entity, value: Dynamic| set(Some(*entity), &written, &value));
    }
    // These also answer for a property that has no getter.
    with_names!(engine.register_indexer_get(|names, entity: &mut Entity, name: &str| -> Dynamic {
        get(Some(*entity), names.components.get(name)?)
    }));
    with_names!(engine.register_indexer_set(|names, entity: &mut Entity, name: &str, value: Dynamic| -> () {
        set(Some(*entity), names.components.get(name)?, &value)
    }));
    with_names!(engine.register_fn("has", |names, entity: Entity, name: &str| -> bool {
        names.components.get(name).map(|known| current(|call| call.world.has(entity, &known.of)))
    }));
    with_names!(
        engine.register_fn("resource", |names, name: &str| -> Dynamic { get(None, names.resources.get(name)?) })
    );
    with_names!(engine.register_fn("set_resource", |names, name: &str, value: Dynamic| -> () {
        set(None, names.resources.get(name)?, &value)
    }));
}

fn nothing() -> Dynamic {
    Map::new().into()
}

/// The types and values in a map of components.
fn components<'a>(names: &'a Names, map: &Map) -> Outcome<Vec<(&'a DynamicType, Value)>> {
    map.iter().map(|(name, value)| Ok((&names.components.get(name)?.of, from_script(value)?))).collect()
}

fn insert(names: &Names, entity: Entity, name: &str, value: &Dynamic) -> Outcome {
    let (of, value) = (&names.components.get(name)?.of, from_script(value)?);
    budget::change()?;
    current(|call| call.commands.insert_dynamic(entity, [(of, &value)])).or_else(fail)
}

fn spawn_prefab(names: &Names, prefabs: &Prefabs, name: &str, overrides: &Map) -> Outcome<Entity> {
    let (prefab, overrides) = (prefabs.get(name)?, components(names, overrides)?);
    budget::spawn(prefab.entity_count() as u64)?;
    let mut patched = Ok(());
    let root = current(|call| {
        call.commands.spawn_prefab_with(prefab, |root| {
            patched = overrides.iter().try_for_each(|(of, value)| root.patch_dynamic(of, value));
        })
    });
    patched.map(|()| root).or_else(fail)
}

fn changes(engine: &mut Engine, names: &Arc<Names>, prefabs: &Arc<Prefabs>) {
    engine
        .register_fn("despawn", |entity: Entity| budget::change().map(|()| current(|it| it.commands.despawn(entity))));
    with_names!(
        engine.register_fn("insert", |names, entity: Entity, name: &str| -> () {
            insert(&names, entity, name, &nothing())
        })
    );
    with_names!(engine.register_fn("insert", |names, entity: Entity, name: &str, value: Dynamic| -> () {
        insert(&names, entity, name, &value)
    }));
    with_names!(engine.register_fn("remove", |names, entity: Entity, name: &str| -> () {
        let of = &names.components.get(name)?.of;
        budget::change()?;
        current(|call| call.commands.remove_dynamic(entity, of)).or_else(fail)
    }));
    with_names!(engine.register_fn("spawn_entity", |names, map: Map| -> Entity {
        let components = components(&names, &map)?;
        budget::spawn(1)?;
        current(|call| call.commands.spawn_dynamic(components.iter().map(|(of, value)| (*of, value)))).or_else(fail)
    }));
    let [plain, overridden] = [prefabs.clone(), prefabs.clone()];
    with_names!(engine.register_fn("spawn_prefab", |names, name: &str| -> Entity {
        spawn_prefab(&names, &plain, name, &Map::new())
    }));
    with_names!(engine.register_fn("spawn_prefab", |names, name: &str, overrides: Map| -> Entity {
        spawn_prefab(&names, &overridden, name, &overrides)
    }));
}

/// Checks and pays for an event, and gives it to `deliver`.
fn emit(
    names: &Names,
    name: &str,
    value: &Dynamic,
    deliver: impl FnOnce(&mut Call<'_>, &DynamicType, &Value) -> dacapo::Result,
) -> Outcome {
    let (known, value) = (names.events.get(name)?, from_script(value)?);
    budget::change()?;
    current(|call| {
        call.function.check(&call.function.sends, "sends", known)?;
        deliver(call, &known.of, &value).or_else(fail)
    })
}

fn events(engine: &mut Engine, names: &Arc<Names>) {
    with_names!(engine.register_fn("send", |names, name: &str, value: Dynamic| -> () {
        emit(&names, name, &value, |call, of, value| call.world.send(of, value))
    }));
    with_names!(engine.register_fn("trigger", |names, name: &str, value: Dynamic| -> () {
        emit(&names, name, &value, |call, of, value| call.commands.trigger_dynamic(None, of, value))
    }));
    with_names!(engine.register_fn("trigger", |names, entity: Entity, name: &str, value: Dynamic| -> () {
        emit(&names, name, &value, |call, of, value| call.commands.trigger_dynamic(Some(entity), of, value))
    }));
    engine.register_fn("set_event", |value: Dynamic| {
        let value = from_script(&value)?;
        current(|call| match &mut call.event {
            Some((of, event)) => of.check(&value).map(|()| **event = value).or_else(fail),
            None => fail("`set_event` works only in an `on_trigger` observer"),
        })
    });
}

fn space<'a>(call: &Call<'a>) -> Outcome<&'a dyn Space> {
    call.space.map_or_else(|| fail(format_args!("`{}` must declare `spatial: true` to search", call.function.name)), Ok)
}

/// The types of a name, or of an array of names.
fn required<'a>(names: &'a Names, given: &Dynamic) -> Outcome<Vec<&'a DynamicType>> {
    let one = |name: &Dynamic| match name.as_immutable_string_ref() {
        Ok(name) => Ok(&names.components.get(&name)?.of),
        Err(_) => fail(format_args!("expected the name of a component, found {}", kind(name))),
    };
    given.read_lock::<Array>().map_or_else(|| Ok(vec![one(given)?]), |all| all.iter().map(one).collect())
}

fn near(at: &Dynamic, radius: &Dynamic, required: &[&DynamicType]) -> Outcome<Batch> {
    let (at, radius) = (read_point(at)?, number(radius)?);
    current(|call| {
        let mut found = space(call)?.within(at, radius);
        budget::work(found.len() as u64 * (4 + 4 * required.len() as u64))?;
        found.retain(|&entity| required.iter().all(|of| call.world.has(entity, of)));
        Batch::found(found)
    })
}

fn nearest(at: &Dynamic, radius: &Dynamic, required: &[&DynamicType], except: Option<Entity>) -> Outcome<Dynamic> {
    let (at, radius) = (read_point(at)?, number(radius)?);
    // How many spots the search looks at is no part of its promise, so the price is fixed.
    budget::work(1024)?;
    current(|call| {
        let test = |entity| Some(entity) != except && required.iter().all(|of| call.world.has(entity, of));
        Ok(space(call)?.nearest(at, radius, &test).map_or(Dynamic::UNIT, Dynamic::from))
    })
}

fn searches(engine: &mut Engine, names: &Arc<Names>) {
    with_names!(engine.register_fn("find", |names, components: Dynamic| -> Batch {
        let query = required(&names, &components)?.into_iter().try_fold(DynamicQuery::new(), DynamicQuery::with);
        budget::work(256)?;
        Batch::found(current(|call| call.world.entities(&query.or_else(fail)?).or_else(fail))?)
    }));
    engine.register_fn("near", |at: Dynamic, radius: Dynamic| near(&at, &radius, &[]));
    with_names!(engine.register_fn("near", |names, at: Dynamic, radius: Dynamic, components: Dynamic| -> Batch {
        near(&at, &radius, &required(&names, &components)?)
    }));
    with_names!(engine.register_fn("nearest", |names, at: Dynamic, radius: Dynamic, components: Dynamic| -> Dynamic {
        nearest(&at, &radius, &required(&names, &components)?, None)
    }));
    with_names!(engine.register_fn(
        "nearest",
        |names, at: Dynamic, radius: Dynamic, components: Dynamic, except: Entity| -> Dynamic {
            nearest(&at, &radius, &required(&names, &components)?, Some(except))
        }
    ));
}

fn draw<T>(draw: impl FnOnce(&mut Random) -> T) -> Outcome<T> {
    let drawn = current(|call| call.random.as_deref_mut().map(draw));
    drawn.map_or_else(|| fail("this game offers mods no random numbers: its world has no `Random`"), Ok)
}

/// A number from 0 up to 1, which it never is.
fn fraction() -> Outcome<FLOAT> {
    draw(|random| (random.bits() >> 11) as FLOAT / (1_u64 << 53) as FLOAT)
}

fn chance(engine: &mut Engine) {
    engine
        .register_fn("random", fraction)
        .register_fn("chance", |probability: Dynamic| -> Outcome<_> { Ok(number(&probability)? > fraction()?) })
        .register_fn("random_below", |count: INT| match u32::try_from(count) {
            Ok(count @ 1..) => draw(|random| INT::from(random.below(count))),
            _ => fail(format_args!("`random_below` takes a count from 1 to {}, not {count}", u32::MAX)),
        });
}
