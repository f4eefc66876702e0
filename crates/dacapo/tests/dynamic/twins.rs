//! One game, written with Rust's types and again with schemas.

use dacapo::data::{DeltaSender, DeterminismCheck, Replica};
use dacapo::dynamic::{Dynamic, DynamicAccess, DynamicQuery, Fields, Value};
use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Fields)]
#[component(tracked)]
struct Health {
    alert: bool,
    now: f32,
    mood: Mood,
    hits: u64,
}

impl Default for Health {
    fn default() -> Self {
        Self { alert: false, now: 20.0, mood: Mood::Calm, hits: 0 }
    }
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Fields)]
enum Mood {
    Calm,
    Angry,
}

#[derive(Component, Clone, Default, Serialize, Deserialize, Fields)]
struct Place([f64; 2]);

#[derive(Component, Clone, Default, PartialEq, Debug, Serialize, Deserialize, Fields)]
#[component(sparse, tracked)]
struct Grudges {
    latest: Option<Entity>,
    notes: Vec<(String, i16)>,
}

#[derive(Component, Clone, Default, Serialize, Deserialize, Fields)]
struct Veteran;

#[derive(Resource, Clone, Default, Serialize, Deserialize, Fields)]
struct Tally(u32, i8);

#[derive(Event, Clone, Serialize, Deserialize, Fields)]
struct Hit {
    by: Entity,
    on: Entity,
    cry: String,
}

pub const SCHEMAS: &str = r#"{
    "components": {
        "health": {
            "type": { "alert": "bool", "now": "f32", "mood": ["enum", "Calm", "Angry"], "hits": "u64" },
            "default": { "now": 20 },
            "tracked": true,
        },
        "place": { "type": ["newtype", ["array", "f64", 2]] },
        "grudges": {
            "type": { "latest": ["option", "entity"], "notes": ["list", ["tuple", "text", "i16"]] },
            "sparse": true,
            "tracked": true,
        },
        "veteran": {},
    },
    "resources": { "tally": { "type": ["tuple", "u32", "i8"] } },
    "events": { "hit": { "type": { "by": "entity", "on": "entity", "cry": "text" } } },
}"#;

const SCENE: &str = r#"{
    "version": 1,
    "prefabs": { "unit": { "components": { "health": { "mood": "Angry" }, "place": [1, 2] } } },
    "entities": [
        { "name": "a", "prefab": "unit", "components": { "grudges": { "latest": "b", "notes": [["old", -3]] } } },
        { "name": "b", "prefab": "unit", "components": { "health": { "now": "NaN" }, "veteran": {} } },
        { "prefab": "unit", "disabled": ["place"] }
    ],
    "resources": { "tally": [0, -1] }
}"#;

fn rust_types() -> Registry {
    let mut registry = Registry::new();
    registry.component::<Health>("health").component::<Place>("place").component::<Grudges>("grudges");
    registry.component::<Veteran>("veteran").resource::<Tally>("tally").event::<Hit>("hit");
    registry.show_fields::<Health>().show_fields::<Place>().show_fields::<Grudges>().show_fields::<Veteran>();
    registry.show_fields::<Tally>().show_fields::<Hit>();
    registry
}

/// Who strikes whom in a tick.
fn duels(units: &[Entity], tick: u64) -> impl Iterator<Item = (Entity, Entity)> {
    let pick = move |at: usize| units[(at * 7 + tick as usize) % units.len()];
    (0..units.len()).step_by(3).map(move |at| (units[at], pick(at)))
}

fn typed_rules() -> Schedule {
    let muster = |mut commands: Commands, time: Res<Time>| {
        (0..6).for_each(|at| _ = commands.spawn((Health::default(), Place([f64::from(at), time.tick() as f64]))));
    };
    let march = |mut units: Query<&mut Place, Without<Veteran>>| units.for_each(|place| place.0[0] += place.0[1] / 3.0);
    let strike = |units: Query<Entity, With<Health>>, mut hits: EventWriter<Hit>, time: Res<Time>| {
        let units = Vec::from_iter(&units);
        duels(&units, time.tick()).for_each(|(by, on)| hits.send(Hit { by, on, cry: format!("ha {by}") }));
    };
    let suffer =
        |mut hits: EventReader<Hit>, mut units: Query<(&mut Health, Option<&mut Grudges>)>, mut commands: Commands| {
            for hit in hits.read() {
                let (health, grudges) = units.get_mut(hit.on).unwrap();
                (health.now, health.hits, health.mood) = (health.now - 3.5, health.hits + 1, Mood::Angry);
                match grudges {
                    Some(grudges) => grudges.notes.push((hit.cry.clone(), health.hits as i16)),
                    None => commands.insert(hit.on, Grudges { latest: Some(hit.by), notes: Vec::new() }),
                }
            }
        };
    let judge = |hurt: Query<(Entity, &Health), Changed<Health>>, mut commands: Commands| {
        for (unit, health) in &hurt {
            match health.hits {
                2 => commands.insert(unit, Veteran),
                3 => commands.remove::<Grudges>(unit),
                _ if health.now < 3.0 => commands.despawn(unit),
                _ => {}
            }
        }
    };
    let count = |new: Query<Entity, Added<Grudges>>, mut tally: ResMut<Tally>| {
        new.iter().for_each(|unit| tally.0 = tally.0.wrapping_mul(31).wrapping_add(unit.index()));
    };
    let first = Schedule::new().with(muster.named("muster")).with(march.named("march")).with(strike.named("strike"));
    first.with(suffer.named("suffer")).with(judge.named("judge")).with(count.named("count"))
}

/// The same rules, for whichever types the registry has under those names.
fn dynamic_rules(registry: &Registry) -> Result<Schedule> {
    let [health, place, grudges, veteran] =
        ["health", "place", "grudges", "veteran"].map(|it| registry.component_type(it).unwrap());
    let (tally, hit, access) = (registry.resource_type("tally")?, registry.event_type("hit")?, DynamicAccess::new);
    let (now, hits, mood) = (health.field::<f32>("now")?, health.field::<u64>("hits")?, health.field::<Value>("mood")?);
    let nothing = || Value::Struct(Vec::new());

    let types = (health.clone(), place.clone());
    let muster = move |mut commands: Commands, time: Res<Time>| {
        let place = |at: i32| Value::List(vec![at.into(), time.tick().into()]);
        (0..6).try_for_each(|at| commands.spawn_dynamic([(&types.0, &nothing()), (&types.1, &place(at))]).map(drop))
    };
    let (x, y) = (registry.field::<f64>("place[0]")?, registry.field::<f64>("place.1")?);
    let recruits = DynamicQuery::new().with(&place)?.without(&veteran)?;
    let march = access().writes(&place).system("march", move |mut world: Dynamic| {
        world.for_each(&recruits, |mut unit| unit.set(&x, unit.get(&x)? + unit.get(&y)? / 3.0))
    });
    let (units, event) = (DynamicQuery::new().with(&health)?, hit.clone());
    let strike = access().writes(&hit).system("strike", move |mut world: Dynamic, time: Res<Time>| {
        let fields =
            |by: Entity, on: Entity| [("by", by.into()), ("on", on.into()), ("cry", format!("ha {by}").into())];
        duels(&world.entities(&units)?, time.tick())
            .try_for_each(|(by, on)| world.send(&event, &Value::fields(fields(by, on))))
    });
    let (event, held, notes, fields) =
        (hit.clone(), grudges.clone(), grudges.field::<Value>("notes")?, (now.clone(), hits.clone()));
    let suffer = move |mut world: Dynamic, mut commands: Commands| -> Result {
        for hit in world.read(&event)? {
            let (Some(&Value::Entity(on)), (now, hits)) = (hit.get("on"), &fields) else { panic!("{hit:?}") };
            world.set(on, now, world.get(on, now)? - 3.5)?;
            world.set(on, hits, world.get(on, hits)? + 1)?;
            world.set(on, &mood, "Angry".into())?;
            if let Ok(Value::List(mut list)) = world.get(on, &notes) {
                list.push(Value::List(vec![hit.get("cry").unwrap().clone(), world.get(on, hits)?.into()]));
                world.set(on, &notes, Value::List(list))?;
            } else {
                commands.insert_dynamic(on, [(&held, &Value::fields([("latest", hit.get("by").unwrap().clone())]))])?;
            }
        }
        Ok(())
    };
    let suffer = access().reads(&hit).writes(&health).writes(&grudges).system("suffer", suffer);
    let (hurt, held) = (DynamicQuery::new().changed(&health)?, grudges.clone());
    let judge = access().query(&hurt).system("judge", move |mut world: Dynamic, mut commands: Commands| {
        world.for_each(&hurt, |unit| match unit.get(&hits)? {
            2 => commands.insert_dynamic(unit.entity(), [(&veteran, &nothing())]),
            3 => commands.remove_dynamic(unit.entity(), &held),
            _ => unit.get(&now).map(|now| {
                if now < 3.0 {
                    commands.despawn(unit.entity())
                }
            }),
        })
    });
    let (new, sum) = (DynamicQuery::new().added(&grudges)?, tally.field::<u32>("0")?);
    let count = access().query(&new).writes(&tally).system("count", move |mut world: Dynamic| {
        let new = world.entities(&new)?;
        new.iter().try_for_each(|it| {
            world.set_resource(&sum, world.resource(&sum)?.wrapping_mul(31).wrapping_add(it.index()))
        })
    });
    Ok(Schedule::new().with(muster.named("muster")).with(march).with(strike).with(suffer).with(judge).with(count))
}

fn start(registry: &Registry) -> World {
    let mut world = World::new();
    world.spawn_scene(&registry.parse_scene("start.json", SCENE).unwrap()).unwrap();
    world
}

/// One way to write the game, with a client that follows it.
struct Twin {
    registry: Registry,
    rules: Schedule,
    world: World,
    history: History,
    sender: DeltaSender,
    client: (World, Replica),
}

impl Twin {
    fn new(registry: Registry, rules: Schedule) -> Self {
        let (world, sender) = (start(&registry), DeltaSender::new(&registry));
        Self { registry, rules, world, history: History::new(8), sender, client: (World::new(), Replica::new()) }
    }

    /// Runs a tick, and returns the checksum, the save, the delta without its origin, and the dumps of both worlds.
    fn step(&mut self, step: u32) -> Result<(u64, Vec<u8>, Vec<u8>, [String; 2])> {
        let Self { registry, rules, world, history, sender, client: (client, replica) } = self;
        if step % 7 == 6 {
            history.rewind(world, 3)?;
        }
        rules.run(world, 0.1)?;
        history.record(world)?;
        let now = world.snapshot()?;
        let delta = sender.delta(world, &now)?;
        assert!(replica.apply(registry, client, &delta)?);
        sender.acknowledge(replica.receipt());
        let mut payload = &delta[12..delta.len() - 8];
        rmp::decode::read_int::<u64, _>(&mut payload).unwrap();
        let dumps = [registry.dump(world)?, registry.dump(client)?];
        Ok((registry.checksum(world)?, registry.save_bytes(world)?, payload.to_vec(), dumps))
    }
}

#[test]
fn schemas_give_the_saves_checksums_deltas_and_dumps_of_rust_types_on_every_tick() -> Result {
    let schemas = crate::defined(SCHEMAS)?;
    assert_eq!(schemas.fingerprint(), rust_types().fingerprint());
    assert_eq!(schemas.signatures()["component health"], rust_types().signatures()["component health"]);
    let mut twins = [
        Twin::new(rust_types(), typed_rules()),
        Twin::new(rust_types(), dynamic_rules(&rust_types())?),
        Twin::new(schemas.clone(), dynamic_rules(&schemas)?),
    ];
    for step in 0..if cfg!(miri) { 8 } else { 40 } {
        let [typed, through_handles, defined] = twins.each_mut().map(|twin| twin.step(step).unwrap());
        for other in [&through_handles, &defined] {
            assert_eq!(typed.3, other.3, "step {step}");
            assert!(typed == *other, "step {step}: {:?}", (typed.0 == other.0, typed.1 == other.1, typed.2 == other.2));
        }
        // Each goes on from the other kind's save.
        if step % 14 == 9 {
            for (twin, save) in twins.iter_mut().zip([&defined.1, &defined.1, &typed.1]) {
                twin.registry.load_bytes(&mut twin.world, save)?;
            }
        }
    }
    let [Twin { world, registry, .. }, ..] = &mut twins;
    assert!(world.query::<&Grudges>().iter().any(|grudges| !grudges.notes.is_empty()));
    assert!(world.query::<&Veteran>().count() > 1 && !registry.get_events(world, "removed:grudges")?.is_empty());
    Ok(())
}

#[test]
fn a_game_of_schemas_passes_the_determinism_check() -> Result {
    let registry = crate::defined(SCHEMAS)?;
    DeterminismCheck::new(&registry, &dynamic_rules(&registry)?).with_ticks(12).run(|| start(&registry))
}

#[test]
fn a_world_goes_on_when_its_schemas_are_defined_again() -> Result {
    let [first, again] = [(); 2].map(|()| crate::defined(SCHEMAS).unwrap());
    let mut world = start(&first);
    dynamic_rules(&again)?.run(&mut world, 0.1)?;
    assert_eq!(first.checksum(&mut world)?, again.checksum(&mut world)?);

    let changed = crate::defined(&SCHEMAS.replace(r#""hits": "u64""#, r#""hits": "u32""#))?;
    crate::says(changed.checksum(&mut world).unwrap_err(), &["not registered: component health"]);
    let mut moved = World::new();
    changed.load_bytes(&mut moved, &first.save_bytes(&world)?)?;
    assert_eq!(changed.dump(&moved)?, first.dump(&world)?);
    Ok(())
}

#[test]
fn a_history_counts_what_a_schemas_values_own() -> Result {
    let registry = crate::defined(SCHEMAS)?;
    let (mut world, mut history) = (start(&registry), History::new(2));
    history.record(&mut world)?;
    let (before, a) = (history.bytes(), world.named("a").unwrap());
    let long = Value::List(vec![Value::List(vec!["x".repeat(100_000).into(), 1.into()])]);
    world.dynamic().set(a, &registry.field("grudges.notes")?, long)?;
    Schedule::new().run(&mut world, 0.1)?;
    history.record(&mut world)?;
    assert!(history.bytes() > before + 100_000);
    Ok(())
}
