//! Scenes that are refused, and what is said about them.

use dacapo::data::DataErrorKind;
use serde::{Deserialize, Serialize};

use super::*;

#[track_caller]
fn assert_refused(members: &str, kind: DataErrorKind, message: &str) {
    let error = parse(members).unwrap_err();
    assert_eq!((error.kind(), &*error.to_string()), (kind, message));
}

#[test]
fn a_misspelt_field_is_named_with_its_place_its_entity_and_the_right_name() {
    let text = r#""entities": [{ "name": "tank0", "components": { "turret": { "gunPower": 3 } } }]"#;
    let message = "test.json:2:61: turret has no field `gunPower` (entity \"tank0\"); did you mean `gun_power`?";
    assert_refused(text, DataErrorKind::UnknownField, message);
}

#[test]
fn a_mistake_in_a_prefab_is_found_even_if_it_is_unused_or_overridden() {
    let prefabs = r#""prefabs": { "tank": { "children": [{ "components": { "turret": { "reload": -1 } } }] } }"#;
    let message = "test.json:2:77: turret.reload: expected u32, found -1 (prefab \"tank\")";
    assert_refused(prefabs, DataErrorKind::Invalid, message);
}

#[test]
fn every_kind_of_misspelt_name_gets_a_suggestion() {
    for (text, meant) in [
        (r#""entitys": []"#, "entities"),
        (r#""entities": [{ "compnents": {} }]"#, "components"),
        (r#""entities": [{ "components": { "Transform": {} } }]"#, "transform"),
        (r#""entities": [{ "components": { "turret": {} }, "disabled": ["turet"] }]"#, "turret"),
        (r#""prefabs": { "tank": {} }, "entities": [{ "prefab": "tnak" }]"#, "tank"),
        (r#""entities": [{ "name": "bullet0" }, { "components": { "chases": "bulet0" } }]"#, "bullet0"),
        (
            r#""entities": [{ "name": "a", "children": [{ "name": "flag" }] }], "resources": { "leader": "a/flg" }"#,
            "flag",
        ),
        (r#""resources": { "scor": 1 }"#, "score"),
    ] {
        let error = parse(text).unwrap_err();
        assert!(error.to_string().ends_with(&format!("did you mean `{meant}`?")), "{error}");
        assert_eq!(error.position().unwrap().0, 2);
    }
}

#[test]
fn a_reference_to_an_entity_outside_the_scene_is_named() {
    let text = r#""entities": [{ "name": "a", "components": { "squad": { "members": ["a", "0v1"] } } }]"#;
    let message = "test.json:2:73: squad.members[1]: there is no entity `0v1` here (entity \"a\"); expected one of `a`";
    assert_refused(text, DataErrorKind::NotFound, message);
    assert!(parse(r#""entities": [{ "components": { "chases": 4294967296 } }]"#).is_err());
}

#[test]
fn an_ambiguous_reference_is_refused() {
    let error = parse(r#""entities": [{ "name": "x" }, { "name": "x" }], "resources": { "leader": "x" }"#).unwrap_err();
    assert!(error.to_string().contains("leader: several entities are named `x`"), "{error}");
}

#[test]
fn a_prefab_that_needs_its_scene_cannot_be_spawned_from_code() {
    let scene = parse(
        r#""prefabs": { "dog": { "components": { "chases": "cat" } }, "orc": { "components": { "health": {} } } },
        "entities": [{ "name": "cat" }, { "prefab": "dog" }]"#,
    );
    let message = |name| scene.as_ref().unwrap().prefab(name).unwrap_err().to_string();
    assert_eq!(message("dog"), "test.json:2:49: chases: there is no entity `cat` here (prefab \"dog\")");
    assert!(message("orc").contains("health lacks the field `now` (prefab \"orc\")"));
    assert_eq!(message("Orc"), "test.json: there is no prefab `Orc`; did you mean `orc`?");
}

#[test]
fn prefabs_that_extend_or_contain_one_another_show_the_chain() {
    let text =
        r#""prefabs": { "a": { "extends": "b" }, "b": { "children": [{ "prefab": "c" }] }, "c": { "extends": "b" } }"#;
    let message = "test.json:2:99: prefabs extend or contain one another: `b` -> `c` -> `b`";
    assert_refused(text, DataErrorKind::Cycle, message);
    assert_eq!(parse(r#""prefabs": { "a": { "extends": "a" } }"#).unwrap_err().kind(), DataErrorKind::Cycle);
}

fn ladder(rungs: usize, rung: impl Fn(usize) -> String) -> String {
    let prefabs: Vec<_> = (1..=rungs).map(|at| format!("\"p{at}\": {}", rung(at - 1))).collect();
    format!("\"prefabs\": {{ \"p0\": {{}}, {} }}", prefabs.join(", "))
}

#[test]
fn prefabs_that_multiply_are_refused_without_being_expanded() {
    let tenfold = |below| format!("{{ \"children\": [{}] }}", format!("{{ \"prefab\": \"p{below}\" }},").repeat(10));
    let error = parse(&ladder(40, tenfold)).unwrap_err();
    let message = "prefab `p7` expands to more than the limit of 4000000 entities: `p7` -> `p6` -> `p5`";
    assert!(error.kind() == DataErrorKind::Limit && error.to_string().contains(message), "{error}");

    let many = format!("{}, \"entities\": [{}]", ladder(6, tenfold), "{ \"prefab\": \"p6\" },".repeat(4));
    assert!(parse(&many).unwrap_err().to_string().contains("the scene expands to more than the limit"));

    let large = format!("{{ \"components\": {{ \"key\": \"{}\" }} }}", "k".repeat(20_000));
    let heavy = ladder(6, |below| if below == 0 { large.clone() } else { tenfold(below) });
    assert!(parse(&heavy).unwrap_err().to_string().contains("1024 MiB of values"));
}

#[test]
fn long_chains_and_deep_brackets_are_refused_without_overflowing_the_stack() {
    let extending = |below| format!("{{ \"extends\": \"p{below}\" }}");
    assert!(parse(&ladder(100, extending)).is_ok());
    let downward = ladder(5000, |below| extending((below + 2) % 5001));
    let nested = format!("\"entities\": [{}{}]", "{ \"children\": [".repeat(5000), "] }".repeat(5000));
    for text in [ladder(101, extending), downward, nested] {
        assert_eq!(parse(&text).unwrap_err().kind(), DataErrorKind::Limit);
    }
}

#[test]
fn an_entity_that_is_its_own_ancestor_is_refused() {
    let text = r#""entities": [{ "name": "a", "components": { "child_of": "b" }, "children": [{ "name": "b" }] }]"#;
    let message = "test.json:2:57: child_of: an entity would be its own ancestor: `a` -> `a/b` -> `a` (entity \"a\")";
    assert_refused(text, DataErrorKind::Cycle, message);
    assert_eq!(
        parse(r#""entities": [{ "components": { "follows": "." } }]"#).unwrap_err().kind(),
        DataErrorKind::Cycle
    );
}

#[test]
fn contradictions_are_refused_and_never_settled_silently() {
    for (text, says) in [
        (r#""entities": [], "entities": []"#, "the key `entities` is repeated"),
        (r#""prefabs": { "a": {}, "a": {} }"#, "the key `a` is repeated"),
        (r#""entities": [{ "components": { "transform": { "x": 1, "x": 2 } } }]"#, "the key `x` is repeated"),
        (r#""entities": [{ "id": "a" }, { "id": "a" }]"#, "the id `a` is taken"),
        (r#""prefabs": { "a": { "id": "a" } }"#, "an id cannot be given in a prefab"),
        (r#""entities": [{ "disabled": ["turret"] }]"#, "there is no `turret` to enable or disable"),
        (r#""entities": [{ "disabled": ["turret"], "enabled": ["turret"] }]"#, "both enabled and disabled"),
        (r#""entities": [{ "components": { "name": "a" } }]"#, "`name` goes beside `components`"),
        (r#""entities": [{ "children": [{ "components": { "child_of": ".." } }] }]"#, "cannot have a `child_of` too"),
        (r##""entities": [{ "components": { "chases": "#none" } }]"##, "a relation needs an entity"),
        (r#""entities": [{ "components": { "chases": ".." } }]"#, "an entity that has none"),
        (r#""resources": { "dacapo:time": {} }"#, "no resource is registered"),
    ] {
        let error = parse(text).unwrap_err().to_string();
        assert!(error.starts_with("test.json:2:") && error.contains(says), "{error}");
    }
}

#[test]
fn a_missing_or_later_version_is_reported_before_anything_else() {
    for text in [r#"{ "entities": [] }"#, r#"{ "layers": [], "version": 2 }"#, r#"{ "version": "1" }"#] {
        assert_eq!(registry().parse_scene("test.json", text).unwrap_err().kind(), DataErrorKind::Version);
    }
}

#[test]
fn a_scene_pasted_with_its_markdown_fence_is_told_so() {
    let error = registry().parse_scene("test.json", "```json\n{ \"version\": 1 }\n```").unwrap_err();
    assert_eq!(error.to_string(), "test.json:1:1: expected value; remove the Markdown code fence around the JSON");
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let error = registry().open_scene("no such scene.json").unwrap_err();
    assert_eq!((error.kind(), error.file()), (DataErrorKind::Io, Some("no such scene.json")));
}

#[test]
fn a_spawn_that_fails_leaves_the_world_as_it_was() {
    use std::sync::atomic::{AtomicBool, Ordering};
    static BROKEN: AtomicBool = AtomicBool::new(false);

    #[derive(Component, Serialize, Deserialize)]
    #[component(no_clone)]
    #[serde(try_from = "u8")]
    struct Fickle(u8);

    impl TryFrom<u8> for Fickle {
        type Error = &'static str;

        fn try_from(value: u8) -> Result<Self, &'static str> {
            if BROKEN.load(Ordering::Relaxed) { Err("not now") } else { Ok(Self(value)) }
        }
    }

    let text = r#"{ "version": 1, "entities": [{}, { "components": { "fickle": 1 } }], "resources": { "score": 1 } }"#;
    let scene = registry().component::<Fickle>("fickle").parse_scene("test.json", text).unwrap();
    BROKEN.store(true, Ordering::Relaxed);
    let mut world = World::new();
    assert_eq!(world.spawn_scene(&scene).unwrap_err().to_string(), "fickle: not now");
    assert!(world.is_empty() && world.get_resource::<Score>().is_none());
    assert_eq!(world.spawn(()), World::new().spawn(()));
}
