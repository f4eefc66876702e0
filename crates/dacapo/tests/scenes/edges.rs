//! Edges as text: in scenes, by name, in diffs, and in saves that a later program reads.

use dacapo::data::json;
use dacapo::{Edge, Edges};
use serde::{Deserialize, Serialize};

use super::*;

#[derive(Edge, Clone, Serialize, Deserialize)]
struct Knows;

#[derive(Edge, Clone, PartialEq, Debug, Serialize, Deserialize)]
#[edge(symmetric)]
struct Road {
    length: u32,
}

fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.component::<Edges<Knows>>("knows").component::<Edges<Road>>("roads");
    registry
}

fn parse(entities: &str) -> Result<Scene, DataError> {
    registry().parse_scene("map.json", format!("{{ \"version\": 1, \"entities\": [\n{entities}] }}"))
}

const TOWNS: &str = r#"
    { "name": "ely", "components": { "roads": [["york", { "length": 9 }], ["bath", { "length": 5 }]] } },
    { "name": "bath", "components": { "roads": [["york", { "length": 7 }]], "knows": ["york", "ely"] } },
    { "name": "york", "components": { "roads": [], "knows": [] } }"#;

fn towns() -> (World, [Entity; 3]) {
    let mut world = World::new();
    let spawned = world.spawn_scene(&parse(TOWNS).unwrap()).unwrap();
    (world, spawned.entities().try_into().unwrap())
}

#[test]
fn a_scene_gives_a_symmetric_edge_at_either_end_and_a_dump_loads_as_it_was() {
    let (world, [ely, bath, york]) = towns();
    let road = |length| Road { length };
    assert_eq!(world.get(bath), Some(&Edges::from([(ely, road(5)), (york, road(7))])));
    assert_eq!(world.get(york), Some(&Edges::from([(ely, road(9)), (bath, road(7))])));
    assert_eq!(Vec::from_iter(world.graph::<Knows>().sources(ely)), [bath]);
    assert!(!world.has::<Edges<Knows>>(york));

    let (text, mut again) = (registry().dump(&world).unwrap(), World::new());
    assert!(text.contains(r#""knows": ["ely", "york"]"#), "{text}");
    again.spawn_scene(&registry().parse_scene("dump.json", &text).unwrap()).unwrap();
    assert_eq!(registry().dump(&again).unwrap(), text);
}

#[test]
fn a_mistake_in_a_list_of_edges_is_named_with_its_place() {
    for (components, parts) in [
        (r#""knows": ["a", "nobody"]"#, &["map.json:2:", "nobody"][..]),
        (r#""knows": ["a", "a"]"#, &["map.json:2:", "edges [0] and [1] have the same target"]),
        (r##""knows": ["#none"]"##, &["map.json:2:", "needs an entity as its target"]),
        (r#""roads": [["a", { "lenght": 1 }]]"#, &["map.json:2:", "did you mean `length`"]),
        (r#""roads": ["a"]"#, &["map.json:2:", "[target, data]"]),
    ] {
        let error = parse(&format!(r#"{{ "name": "a", "components": {{ {components} }} }}"#)).unwrap_err().to_string();
        assert!(parts.iter().all(|part| error.contains(part)), "{error}");
    }
}

#[test]
fn an_edit_by_name_reaches_both_ends_and_shows_in_a_diff() {
    let (mut world, [ely, bath, york]) = towns();
    let (registry, mut before) = (registry(), world.fork().unwrap());
    assert_eq!(registry.get(&world, bath, "knows").unwrap(), json!(["0v1", "2v1"]));
    registry.patch(&mut world, ely, "roads", &json!([["2v1", { "length": 1 }]])).unwrap();
    assert_eq!(registry.get(&world, bath, "roads").unwrap(), json!([["2v1", { "length": 7 }]]));
    assert_eq!(world.graph().get(york, ely), Some(&Road { length: 1 }));
    assert!(registry.patch(&mut world, ely, "roads", &json!([["9v1", { "length": 1 }]])).is_err());

    assert_ne!(registry.checksum(&mut world).unwrap(), registry.checksum(&mut before).unwrap());
    let diff = registry.diff(&before, &world).unwrap().to_string();
    assert!(["ely", "bath", "york", "roads"].iter().all(|part| diff.contains(part)), "{diff}");
}

#[test]
fn a_save_whose_edges_break_the_kinds_rules_is_refused() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(sparse)]
    struct Unchecked(Vec<(Entity, Road)>);

    for (despawn, fault) in [(true, "points at 0v1, which is not alive"), (false, "has no edge back")] {
        let (mut world, mut older) = (World::new(), Registry::new());
        older.component::<Unchecked>("roads");
        let target = world.spawn(());
        world.spawn(Unchecked(vec![(target, Road { length: 1 })]));
        if despawn {
            world.despawn(target).unwrap();
        }
        let error = registry().load_bytes(&mut World::new(), &older.save_bytes(&world).unwrap()).unwrap_err();
        assert!(error.to_string().contains(fault), "{error}");
    }
}
