//! Scenes of several files, patches, mixins and removals.

use dacapo::data::{DataErrorKind, Value, json};

use super::*;

const GAME: &str = r#""prefabs": {
    "unit": { "components": { "health": { "now": 10, "most": 10 }, "transform": {} } },
    "tank": { "extends": "unit", "components": { "turret": { "gun_power": 9, "bullet": "shell" } },
              "children": [{ "name": "shell", "components": { "transform": { "x": 1 } } }, { "name": "flag" }] } },
    "entities": [{ "name": "boss", "prefab": "tank", "components": { "health": { "now": 3 } } }]"#;

/// The game's file, and then a file for each of `mods`.
fn layered(mods: &[&str]) -> Result<Scene, DataError> {
    let files = [GAME].into_iter().chain(mods.iter().copied()).enumerate();
    registry()
        .parse_scene_layers(files.map(|(at, text)| (format!("{at}.json"), format!("{{ \"version\": 1,\n{text} }}"))))
}

fn root(scene: &Scene, prefab: &str) -> Value {
    scene.prefab(prefab).unwrap().components(".").unwrap()
}

#[test]
fn a_later_file_extends_prefabs_and_refers_to_entities_of_an_earlier_one() {
    let scene =
        layered(&[r#""prefabs": { "heavy": { "extends": "tank", "components": { "turret": { "reload": 40 } } } },
        "entities": [{ "name": "rival", "prefab": "heavy", "components": { "chases": "boss/flag" } }]"#]);
    let mut world = World::new();
    let spawned = world.spawn_scene(&scene.unwrap()).unwrap();
    let rival = spawned.find("rival").unwrap();
    assert_eq!(spawned.entities()[3], rival);
    assert_eq!(world.get(rival), Some(&Turret { gun_power: 9, reload: 40, bullet: spawned.find("rival/shell") }));
    assert_eq!(world.get(rival), Some(&Chases(spawned.find("boss/flag").unwrap())));
}

#[test]
fn patches_reach_all_that_extends_a_prefab_in_the_order_of_their_files() {
    let scene = layered(&[
        r#""patches": { "unit": { "components": { "health": { "now": 50, "most": 50 }, "transform": { "y": 2 } } } }"#,
        r#""patches": { "unit": { "components": { "health": { "most": 70 } } },
            "tank": { "children": [{ "name": "shell", "components": { "transform": { "y": 5 } } }, { "name": "horn" }] } }"#,
    ]);
    let mut world = World::new();
    let spawned = world.spawn_scene(&scene.unwrap()).unwrap();
    let boss = spawned.find("boss").unwrap();
    assert_eq!(
        (world.get(boss), world.get(boss)),
        (Some(&Health { now: 3, most: 70 }), Some(&Transform { x: 0.0, y: 2.0 }))
    );
    assert_eq!(children(&world, boss), ["shell", "flag", "horn"]);
    assert_eq!(world.get(spawned.find("shell").unwrap()), Some(&Transform { x: 1.0, y: 5.0 }));
}

#[test]
fn mixins_apply_in_order_and_a_shared_base_only_once() {
    let scene = layered(&[r#""prefabs": {
        "tough": { "extends": "unit", "components": { "health": { "most": 99 } }, "children": [{}] },
        "placed": { "extends": "unit", "components": { "transform": { "x": 4 }, "health": { "now": 1 } } },
        "both": { "extends": ["tough", "placed", "tough"] } },
        "patches": { "tank": { "extends": "tough" } },
        "entities": [{ "name": "mixed", "prefab": ["placed", "tank"] }]"#]);
    let scene = scene.unwrap();
    assert_eq!(
        root(&scene, "both"),
        json!({ "health": { "now": 1, "most": 99 }, "transform": { "x": 4.0, "y": 0.0 } })
    );
    let mut world = World::new();
    let mixed = world.spawn_scene(&scene).unwrap().find("mixed").unwrap();
    assert_eq!(
        (world.get(mixed), children(&world, mixed)),
        (Some(&Health { now: 1, most: 99 }), vec!["shell", "flag", "*"])
    );
}

#[test]
fn a_removal_takes_away_what_lies_below_it_and_may_be_repeated() {
    let disarm = r#""patches": { "tank": { "remove": ["turret"], "remove_children": ["shell"] } }"#;
    let rearm = r#""prefabs": { "fresh": { "extends": "tank", "components": { "turret": {} }, "children": [{ "name": "shell" }] },
        "quiet": { "extends": "tank", "disabled": ["turret"] } },
        "entities": [{ "name": "ghost", "prefab": "unit", "remove": ["health", "squad"] }]"#;
    let scene = layered(&[disarm, disarm, rearm]).unwrap();
    let mut world = World::new();
    let spawned = world.spawn_scene(&scene).unwrap();
    let [boss, ghost] = ["boss", "ghost"].map(|name| spawned.find(name).unwrap());
    assert_eq!((world.get::<Turret>(boss), children(&world, boss)), (None, vec!["flag"]));
    assert_eq!((world.get::<Health>(ghost), world.get(ghost)), (None, Some(&Transform::default())));
    let fresh = world.spawn_prefab(&scene.prefab("fresh").unwrap(), ()).unwrap();
    assert_eq!((world.get(fresh), children(&world, fresh)), (Some(&Turret::default()), vec!["flag", "shell"]));
    assert_eq!(root(&scene, "quiet"), root(&scene, "unit"));
}

#[test]
fn a_later_resource_is_laid_over_an_earlier_one() {
    #[derive(Resource, Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Rules {
        lives: u8,
        speed: u8,
    }
    let files = [json!({ "lives": 3, "speed": 1 }), json!({ "speed": 2 })];
    let files = files.map(|rules| ("rules.json", json!({ "version": 1, "resources": { "rules": rules } }).to_string()));
    let mut world = World::new();
    world.spawn_scene(&Registry::new().resource::<Rules>("rules").parse_scene_layers(files).unwrap()).unwrap();
    assert_eq!(world.resource::<Rules>(), &Rules { lives: 3, speed: 2 });
}

#[test]
fn each_file_has_versions_of_its_own() {
    let mut registry = registry();
    registry.upgrade::<Turret>(1, |turret| {
        turret.get_mut("reload").into_iter().for_each(|seconds| *seconds = json!(seconds.as_f64().map(|it| it * 60.0)));
        Ok(())
    });
    let file = |version: u32, key: &str, turret: Value| {
        let types = json!({ "components": { "turret": version } });
        (
            "file",
            json!({ "version": 1, "types": types, key: { "tank": { "components": { "turret": turret } } } })
                .to_string(),
        )
    };
    for (base, patch, expected) in [(1, 2, (120, 7)), (2, 1, (2, 420))] {
        let game = file(base, "prefabs", json!({ "gun_power": 9, "reload": 2 }));
        let reload = |change| {
            let scene = registry.parse_scene_layers([game.clone(), file(patch, "patches", change)]).unwrap();
            scene.prefab("tank").unwrap().get::<Turret>().unwrap().reload
        };
        assert_eq!((reload(json!({ "gun_power": 1 })), reload(json!({ "reload": 7 }))), expected);
    }
}

#[test]
fn an_error_names_the_file_and_the_line_that_hold_the_mistake() {
    let fine = r#""patches": { "tank": { "components": { "turret": { "reload": 5 } } } }"#;
    for (wrong, message) in [
        (
            r#""patches": { "tank": { "components": { "turret": { "relod": 1 } } } }"#,
            "1.json:2:52: turret has no field `relod` (prefab \"tank\"); did you mean `reload`?",
        ),
        (
            r#""patches": { "tank": { "components": { "turret": { "reload": -1 } } } }"#,
            "1.json:2:62: turret.reload: expected u32, found -1 (prefab \"tank\")",
        ),
        (r#""patches": { "tnak": {} }"#, "1.json:2:14: there is no prefab `tnak`; did you mean `tank`?"),
        (
            r#""prefabs": { "tank": {} }"#,
            "1.json:2:14: the prefab `tank` is already defined in 0.json; to change it, list it under `patches`; or rename \
             this one",
        ),
        (
            r#""patches": { "tank": { "remove_children": ["shel"] } }"#,
            "1.json:2:44: no prefab has a child named `shel`; did you mean `shell`?",
        ),
        (
            r#""patches": { "tank": { "remove_children": ["shell"] } }"#,
            "0.json:4:88: turret.bullet: there is no entity `shell` here (entity \"boss\"); expected one of `boss`, `flag`",
        ),
        (
            r#""patches": { "unit": { "extends": ["tank"] } }"#,
            "0.json:4:26: prefabs extend or contain one another: `unit` -> `tank` -> `unit`",
        ),
        (r#""entities": [{} {}]"#, "1.json:2:17: expected `,` or `]`; is a comma missing before this?"),
    ] {
        assert_eq!(layered(&[wrong, fine]).unwrap_err().to_string(), message);
    }
}

#[test]
fn a_prefabs_values_are_read_without_a_world() {
    let tank = layered(&[]).unwrap().prefab("tank").unwrap();
    assert_eq!(tank.components(".").unwrap()["turret"], json!({ "gun_power": 9, "reload": 10, "bullet": "./shell" }));
    assert_eq!(tank.components("./shell").unwrap(), json!({ "transform": { "x": 1.0, "y": 0.0 } }));
    assert_eq!(tank.components("./horn").unwrap_err().kind(), DataErrorKind::NotFound);
}

#[test]
fn mixins_that_multiply_are_refused_without_being_followed() {
    let rung = |at: usize| format!(r#""p{}": {{ "extends": ["p{at}", "p{at}"] }}"#, at + 1);
    let ladder = format!(r#""prefabs": {{ "p0": {{}}, {} }}"#, Vec::from_iter((0..90).map(rung)).join(","));
    assert_eq!(parse(&ladder).unwrap_err().kind(), DataErrorKind::Limit);
}

#[test]
fn layers_are_opened_from_files_and_the_missing_one_is_named() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    let [game, extra, missing] = ["game", "extra", "missing"].map(|name| folder.join(format!("layers-{name}.json")));
    std::fs::write(&game, format!("{{ \"version\": 1, {GAME} }}")).unwrap();
    std::fs::write(&extra, "\u{feff}{ \"version\": 1, // More.\r\n\"entities\": [{ \"prefab\": \"unit\" },] }")
        .unwrap();
    assert_eq!(registry().open_scene_layers([&game, &extra]).unwrap().len(), 4);
    assert_eq!(registry().open_scene_layers([&game, &missing]).unwrap_err().file(), missing.to_str());
}

#[test]
fn an_error_shows_how_names_that_look_alike_differ() {
    for (written, shown) in [("e\u{301}pe\u{301}e", r"`e\u{301}pe\u{301}e`"), ("épée\u{200b}", r"`épée\u{200b}`")] {
        let files = [r#""prefabs": { "épée": {} }"#, &format!(r#""patches": {{ "{written}": {{}} }}"#)];
        let error = layered(&files).unwrap_err().to_string();
        assert!(error.contains(shown) && error.contains("`épée`"), "{error}");
    }
}
