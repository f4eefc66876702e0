//! What the search cannot see: messages, merges, older files, and values that stand far into a column.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Debug;
use std::marker::PhantomData;

use dacapo::data::{DataError, DeltaSender, Replica, json};
use dacapo::prelude::*;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

macro_rules! components {
    ($($item:item)*) => {$(#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)] $item)*};
}

trait Subject: Component + Clone + Debug + PartialEq + Serialize + DeserializeOwned {}
impl<T: Component + Clone + Debug + PartialEq + Serialize + DeserializeOwned> Subject for T {}

fn registry<T: Subject>() -> Registry {
    Registry::new().component::<T>("it").clone()
}

fn world_of<T: Subject>(values: impl IntoIterator<Item = T>) -> World {
    let mut world = World::new();
    values.into_iter().for_each(|value| _ = world.spawn(value));
    world
}

fn first<T: Subject>(mut world: World) -> T {
    world.query::<&T>().iter().next().unwrap().clone()
}

fn save<T: Subject>(values: impl IntoIterator<Item = T>) -> Result<Vec<u8>, DataError> {
    registry::<T>().save_bytes(&world_of(values))
}

fn load<T: Subject>(registry: &Registry, bytes: &[u8]) -> T {
    let mut world = World::new();
    registry.load_bytes(&mut world, bytes).unwrap();
    first(world)
}

fn spawn<T: Subject>(registry: &Registry, scene: &str) -> T {
    let mut world = World::new();
    world.spawn_scene(&registry.parse_scene("test.json", scene).unwrap()).unwrap();
    first(world)
}

#[track_caller]
fn says(error: DataError, parts: &[&str]) {
    assert!(parts.iter().all(|part| error.to_string().contains(part)), "{error}");
}

fn is_zero(number: &u8) -> bool {
    *number == 0
}

#[test]
fn a_field_that_is_written_and_never_read_loads_as_its_default() {
    components! {
        #[serde(tag = "type")]
        struct Path { goal: u8, #[serde(skip_deserializing)] steps: Vec<u8>, #[serde(flatten)] more: More }
        struct More { #[serde(skip_deserializing)] last: Option<u8> }
        struct Route { goal: u8, #[serde(skip_deserializing)] steps: Vec<u8> }
    }
    let bytes = save([Path { goal: 1, steps: vec![2, 3], more: More { last: Some(3) } }]).unwrap();
    assert_eq!(load::<Path>(&registry::<Path>(), &bytes), Path { goal: 1, steps: vec![], more: More { last: None } });
    let bytes = save([Route { goal: 1, steps: vec![2, 3] }]).unwrap();
    assert_eq!(load::<Route>(&registry::<Route>(), &bytes), Route { goal: 1, steps: vec![] });
    let typo =
        registry::<Route>().insert(&mut World::new(), Entity::PLACEHOLDER, "it", &json!({ "goal": 1, "step": [] }));
    says(typo.unwrap_err(), &["no field `step`"]);
}

#[test]
fn a_unit_struct_in_an_untagged_enum_loads_from_the_empty_list_of_format_1() {
    components! {
        struct Older { marker: Vec<u8>, items: Vec<u8> }
        #[serde(untagged)]
        enum Slot { Typed { marker: PhantomData<u8>, items: Vec<u8> } }
    }
    let slot = Slot::Typed { marker: PhantomData, items: vec![] };
    let bytes = save([Older { marker: vec![], items: vec![] }]).unwrap();
    assert_eq!(save([slot.clone()]).unwrap(), bytes);
    assert_eq!(load::<Slot>(&registry::<Slot>(), &bytes), slot);
}

#[test]
fn a_value_that_would_not_load_is_refused_however_many_good_ones_precede_it() {
    components! {
        struct Gun { #[serde(skip_serializing_if = "is_zero")] ammo: u8 }
        struct Wide { id: u128 }
        struct Flat { #[serde(flatten)] wide: Wide }
        #[serde(tag = "t", content = "c")]
        enum Cargo { Light(Option<u8>), Heavy(Vec<Option<Flat>>), #[serde(skip_deserializing)] Lost }
        #[serde(try_from = "u8")]
        struct Percent(u8);
        struct Health(Option<Percent>);
    }
    impl TryFrom<u8> for Percent {
        type Error = &'static str;
        fn try_from(number: u8) -> Result<Self, Self::Error> {
            if number <= 100 { Ok(Self(number)) } else { Err("over 100") }
        }
    }
    fn last_is_refused<T: Subject>(good: &[T], bad: T, cause: &str) {
        let (registry, mut world) = (registry::<T>(), world_of(good.iter().cycle().take(200).cloned()));
        registry.save_bytes(&world).unwrap();
        world.spawn(bad);
        let now = world.snapshot().unwrap();
        says(registry.save_bytes(&world).unwrap_err(), &["would not load", "200v1", cause]);
        says(DeltaSender::new(&registry).delta(&world, &now).unwrap_err(), &["would not load", "200v1", cause]);
    }
    last_is_refused(&[Gun { ammo: 1 }], Gun { ammo: 0 }, "`ammo`");
    let good = [Cargo::Light(Some(1)), Cargo::Heavy(vec![None])];
    last_is_refused(&good, Cargo::Heavy(vec![None, Some(Flat { wide: Wide { id: 1 } })]), "u128");
    last_is_refused(&good, Cargo::Lost, "`Lost`");
    last_is_refused(&[Health(Some(Percent(100)))], Health(Some(Percent(101))), "over 100");
}

#[test]
fn resources_events_and_kept_copies_that_would_not_load_are_refused_too() {
    #[derive(Component, Resource, Event, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[component(tracked)]
    struct Gun {
        #[serde(skip_serializing_if = "is_zero")]
        ammo: u8,
    }
    let registry = registry::<Gun>().resource::<Gun>("spare").event::<Gun>("shot").clone();
    let [mut held, mut sent, mut kept] = [(); 3].map(|()| World::new());
    held.insert_resource(Gun { ammo: 0 });
    [1, 0].into_iter().for_each(|ammo| sent.send(Gun { ammo }));
    let gun = kept.spawn(Gun { ammo: 0 });
    Schedule::new().run(&mut kept, 0.0).unwrap();
    kept.get_mut::<Gun>(gun).unwrap().ammo = 1;
    for (world, place) in [(held, "spare"), (sent, "shot"), (kept, "0v1")] {
        says(registry.save_bytes(&world).unwrap_err(), &[place, "`ammo`"]);
    }
}

#[test]
fn a_new_field_takes_its_default_and_a_skipped_one_does_not() {
    components! {
        struct Older { #[serde(skip_serializing_if = "Option::is_none")] ammo: Option<u8> }
        struct Gun { #[serde(skip_serializing_if = "Option::is_none")] ammo: Option<u8>, range: u8 }
    }
    let registry = registry::<Gun>().default_value(|| Gun { ammo: Some(6), range: 9 }).clone();
    assert_eq!(load::<Gun>(&registry, &save([Older { ammo: None }]).unwrap()), Gun { ammo: None, range: 9 });
    let older =
        self::registry::<Older>().default_value(|| Older { ammo: Some(6) }).dump(&world_of([Older { ammo: None }]));
    assert_eq!(spawn::<Gun>(&registry, &older.unwrap()), Gun { ammo: None, range: 9 });
}

#[test]
fn a_map_that_an_upgrade_moves_and_edits_keeps_its_order_and_its_kind_of_keys() {
    components! {
        struct Older { queue: IndexMap<u8, f32> }
        #[serde(tag = "kind")]
        enum Shop { Open { line: IndexMap<u8, f32> } }
    }
    let mut registry = registry::<Shop>();
    registry.upgrade::<Shop>(1, |value| {
        assert_eq!(*value, json!({ "queue": { "1": 0.5, "2": 0.5, "3": "Infinity" } }));
        value["queue"].as_object_mut().unwrap().remove("2");
        value["queue"]["0"] = json!(2);
        *value = json!({ "kind": "Open", "line": value["queue"] });
        Ok(())
    });
    let older = Older { queue: [(3, f32::INFINITY), (2, 0.5), (1, 0.5)].into() };
    let Shop::Open { line } = load(&registry, &save([older]).unwrap());
    assert_eq!(Vec::from_iter(line), [(3, f32::INFINITY), (1, 0.5), (0, 2.0)]);
}

#[test]
fn a_diff_and_a_delta_see_what_the_checksum_is_blind_to() {
    components! {
        struct Gun { #[serde(default, skip_serializing_if = "is_zero")] ammo: u8 }
        #[serde(untagged)]
        enum Figure { Circle { radius: u8 }, Square { side: u8 } }
        struct Queue { #[serde(flatten)] places: IndexMap<String, u8> }
    }
    fn is_seen<T: Subject>(before: T, after: T) {
        let (registry, mut worlds) = (registry::<T>(), [world_of([before]), world_of([after.clone()])]);
        assert_eq!(registry.checksum(&mut worlds[0]).unwrap(), registry.checksum(&mut worlds[1]).unwrap());
        assert!(!registry.diff(&worlds[0], &worlds[1]).unwrap().is_empty(), "{after:?}");
        let ([mut server, _], mut client) = (worlds, World::new());
        let (mut sender, mut replica) = (DeltaSender::new(&registry), Replica::new());
        for _ in 0..2 {
            let now = server.snapshot().unwrap();
            replica.apply(&registry, &mut client, &sender.delta(&server, &now).unwrap()).unwrap();
            sender.acknowledge(replica.receipt());
            let entity = server.entities().next().unwrap();
            server.insert(entity, after.clone()).unwrap();
        }
        assert_eq!(format!("{:?}", first::<T>(client)), format!("{after:?}"));
    }
    is_seen(Gun { ammo: 0 }, Gun { ammo: 255 });
    is_seen(Figure::Circle { radius: 1 }, Figure::Square { side: 1 });
    let queue = |names: [&str; 2]| Queue { places: names.map(|name| (name.into(), 1)).into() };
    is_seen(queue(["zed", "amy"]), queue(["amy", "zed"]));
}

#[test]
fn the_order_of_a_hash_map_shows_in_no_diff_and_no_dump() {
    components! {
        struct Bag { #[serde(flatten)] items: HashMap<String, u8> }
    }
    let world =
        || world_of((2..40).map(|count| Bag { items: (0..count % 4).map(|at| (format!("k{at}"), at)).collect() }));
    let registry = registry::<Bag>();
    assert_eq!(registry.diff(&world(), &world()).unwrap().to_string(), "no differences");
    assert_eq!(registry.dump(&world()).unwrap(), registry.dump(&world()).unwrap());
}

#[test]
fn an_override_merges_within_one_variant_of_a_tagged_enum() {
    components! {
        #[serde(tag = "kind")]
        enum Light {
            Lamp { power: u8, #[serde(default)] reach: u8, #[serde(default)] tints: BTreeMap<String, u8> },
            Torch { power: u8, #[serde(default)] reach: u8 },
        }
        struct Fitting { light: Light }
        struct Room { #[serde(flatten)] fitting: Fitting }
    }
    let lamp = |power, tint: &str| Light::Lamp { power, reach: 5, tints: [(tint.into(), 1)].into() };
    let base = json!({ "kind": "Lamp", "power": 60, "reach": 5, "tints": { "red": 1 } });
    for (change, expected) in [
        (json!({ "kind": "Lamp", "power": 40 }), lamp(40, "red")),
        (json!({ "power": 40 }), lamp(40, "red")),
        (json!({ "kind": "Lamp", "tints": { "blue": 1 } }), lamp(60, "blue")),
        (json!({ "kind": "Torch", "power": 40 }), Light::Torch { power: 40, reach: 0 }),
    ] {
        let scene = |base, change| {
            let entities = [json!({ "prefab": "base", "components": { "it": change } })];
            json!({ "version": 1, "prefabs": { "base": { "components": { "it": base } } }, "entities": entities })
        };
        assert_eq!(spawn::<Light>(&registry::<Light>(), &scene(base.clone(), change.clone()).to_string()), expected);
        let flattened = scene(json!({ "light": base }), json!({ "light": change })).to_string();
        assert_eq!(spawn::<Room>(&registry::<Room>(), &flattened).fitting.light, expected);
        let mut world = World::new();
        let hall = world.spawn(lamp(60, "red"));
        registry::<Light>().patch(&mut world, hall, "it", &change).unwrap();
        assert_eq!(world.get(hall), Some(&expected));
        let unknown = registry::<Light>().patch(&mut world, hall, "it", &json!({ "powr": 1 }));
        says(unknown.unwrap_err(), &["no field `powr`"]);
    }
    let mut world = World::new();
    let hall = world.spawn(lamp(60, "red"));
    says(registry::<Light>().patch(&mut world, hall, "it", &json!({ "kind": "Torch" })).unwrap_err(), &["`power`"]);
}

#[test]
fn handles_of_despawned_entities_stay_apart_in_a_dump() {
    components! {
        struct Grudges(BTreeMap<Entity, u8>, BTreeSet<Entity>);
    }
    let (registry, mut world) = (registry::<Grudges>(), World::new());
    let gone = [(); 2].map(|()| world.spawn(()));
    world.spawn(Grudges([(gone[0], 1), (gone[1], 2), (Entity::PLACEHOLDER, 3)].into(), [].into()));
    world.spawn(Grudges([].into(), gone.into()));
    gone.into_iter().for_each(|entity| world.despawn(entity).unwrap());
    let (dump, mut copy) = (registry.dump(&world).unwrap(), World::new());
    let spawned = copy.spawn_scene(&registry.parse_scene("dump.json", &dump).unwrap()).unwrap();
    let [Grudges(map, _), Grudges(_, set)] = [0, 1].map(|at| copy.get(spawned.entities()[at]).unwrap());
    assert_eq!((Vec::from_iter(map.values().copied()), map[&Entity::PLACEHOLDER], set.len()), (vec![1, 2, 3], 3, 2));
    assert!(map.keys().chain(set).all(|&entity| !copy.contains(entity)));
    assert_eq!(registry.dump(&copy).unwrap(), dump);
}

/// It holds with any features of serde_json. The second type writes what `arbitrary_precision` makes of a number.
#[test]
fn a_json_value_in_the_state_is_dumped_as_json() {
    components! {
        struct Notes(serde_json::Value);
    }
    let notes = Notes(json!({ "zed": [1, -2, 0.5], "amy": u64::MAX }));
    let registry = registry::<Notes>();
    let dump = registry.dump(&world_of([notes.clone()])).unwrap();
    assert!(dump.contains(r#""zed": [1, -2, 0.5]"#), "{dump}");
    let upgraded = registry.clone().upgrade::<Notes>(1, |_| Ok(())).clone();
    for copy in [spawn::<Notes>(&registry, &dump), load(&upgraded, &save([notes.clone()]).unwrap())] {
        assert_eq!(copy.0.to_string(), notes.0.to_string());
    }

    #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(rename = "$serde_json::private::Number")]
    struct Precise {
        #[serde(rename = "$serde_json::private::Number")]
        digits: String,
    }
    let mut world = World::new();
    let entity = world.spawn(Precise { digits: "1.5".into() });
    assert_eq!(self::registry::<Precise>().get(&world, entity, "it").unwrap(), json!(1.5));
}
