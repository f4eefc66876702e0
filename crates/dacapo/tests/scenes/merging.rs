//! A scene reads most values straight from its text. They must merge as parsed ones do.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::*;

macro_rules! derived {
    ($($item:item)*) => {$(#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)] $item)*};
}

derived! {
    struct Point { #[serde(default)] x: f32, #[serde(default = "seven")] y: i8 }
    struct Marker;
    enum Mode { #[default] Idle, Go(Point), Aim { at: Point, power: u64 }, Pair(bool, char) }
    #[serde(tag = "t", content = "c")]
    enum Order { #[default] Wait, Move(Point), Face(Point) }
    struct Flat { own: u8, #[serde(flatten)] rest: Point }
    #[derive(Component, Resource)]
    struct Whole {
        point: Point, maybe: Option<Point>, mode: Mode, order: Order, #[serde(default)] flat: Option<Flat>, marker: Marker,
        list: Vec<Point>, map: indexmap::IndexMap<String, f64>, keyed: BTreeMap<u8, String>,
    }
}

fn seven() -> i8 {
    7
}

/// The text of an object with some of these members, in any order.
fn some_of(rng: &mut Rng, mut members: Vec<(&str, String)>) -> String {
    rng.shuffle(&mut members);
    members.retain(|_| rng.u8(..3) == 0);
    format!("{{{}}}", Vec::from_iter(members.iter().map(|(key, value)| format!("\t\"{key}\" :{value}\n"))).join(","))
}

fn one_of(rng: &mut Rng, choices: &[&str]) -> String {
    choices[rng.usize(..choices.len())].into()
}

fn point(rng: &mut Rng) -> String {
    let x =
        one_of(rng, &["1", "-0", "0.1", "2.5e3", "16777217.0000001", "\"Infinity\"", "-Infinity", "1", "2", "1e39"]);
    let y = one_of(rng, &["1", "-128", "3.0", "-0", "4", "5", "6", "128"]);
    let mut members = vec![("x", x.clone()), ("y", y)];
    members.extend((rng.u8(..10) == 0).then_some(("\\u0078", x)));
    some_of(rng, members)
}

fn whole(rng: &mut Rng) -> String {
    let [a, b, c, d, e, f] = [(); 6].map(|()| point(rng));
    let aim = some_of(rng, vec![("at", c.clone()), ("power", "18446744073709551615".into())]);
    let modes =
        ["\"Idle\"".into(), format!("{{\"Go\":{c}}}"), format!("{{\"Aim\":{aim}}}"), r#"{"Pair":[true,"\n"]}"#.into()];
    let orders = [r#"{"t":"Wait"}"#.into(), format!(r#"{{"t":"Move","c":{d}}}"#), format!(r#"{{"t":"Face","c":{d}}}"#)];
    let members = vec![
        ("point", a),
        ("maybe", one_of(rng, &["null", &b])),
        ("mode", one_of(rng, &modes.each_ref().map(String::as_str))),
        ("order", one_of(rng, &orders.each_ref().map(String::as_str))),
        ("flat", e),
        ("marker", one_of(rng, &["{}", "{ }", "[]"])),
        ("list", one_of(rng, &["[]", &format!("[{f}]"), r#"[{"x":1},[2,3]]"#])),
        ("map", one_of(rng, &["{}", r#"{"zed":1,"amy":2}"#, r#"{"b":1,"a":2,"dacapo:keys":["b","a"]}"#])),
        ("keyed", one_of(rng, &["{}", r#"{"10":"a","9":"é"}"#])),
    ];
    some_of(rng, members)
}

/// A resource always takes the general path, which merges parsed values.
#[test]
fn text_and_parsed_values_merge_alike() {
    let mut registry = Registry::new();
    registry.component::<Whole>("whole").resource::<Whole>("whole");
    let (mut rng, mut read) = (Rng::with_seed(1), 0);
    for _ in 0..1000 {
        let (base, top) = (whole(&mut rng), whole(&mut rng));
        let spawn = |files: [String; 2]| {
            let files = files.map(|members| ("test.json", format!("{{ \"version\": 1, {members} }}")));
            let mut world = World::new();
            world.spawn_scene(&registry.parse_scene_layers(files).ok()?).ok().map(|_| world)
        };
        let prefab = r#""prefabs": { "base": { "components": { "whole": BASE } } }"#.replace("BASE", &base);
        let entity = r#""entities": [{ "prefab": "base", "components": { "whole": TOP } }]"#.replace("TOP", &top);
        // A mistake in a prefab is refused even where an instance replaces it.
        if spawn([prefab.clone(), "\"entities\": []".into()]).is_some() {
            let direct =
                spawn([prefab, entity]).map(|mut world| format!("{:?}", world.query::<&Whole>().iter().next()));
            let general = spawn([&base, &top].map(|value| format!(r#""resources": {{ "whole": {value} }}"#)));
            assert_eq!(
                direct,
                general.map(|world| format!("{:?}", world.get_resource::<Whole>())),
                "{top} over {base}"
            );
            read += usize::from(direct.is_some());
        }
    }
    assert!((300..950).contains(&read), "{read}");
}
