//! Scenes that are older than the program.

use dacapo::data::DataErrorKind;

use super::*;

/// In version 1 `gun_power` was `power`, and until version 3 `reload` was in seconds.
fn later_program() -> Registry {
    let mut registry = registry();
    registry.upgrade::<Turret>(1, |turret| {
        if let Some(power) = turret.as_object_mut().ok_or("expected an object")?.remove("power") {
            turret["gun_power"] = power;
        }
        Ok(())
    });
    registry.upgrade::<Turret>(2, |turret| {
        if let Some(seconds) = turret["reload"].as_f64() {
            turret["reload"] = (seconds * 60.0).into();
        }
        Ok(())
    });
    registry.renamed_from::<Turret>("gun").dropped("smoke");
    registry
}

fn turret_in(text: &str) -> Result<(u32, u32), DataError> {
    let mut world = World::new();
    let spawned = world.spawn_scene(&later_program().parse_scene("old.json", text)?)?;
    let turret = world.require::<Turret>(spawned.entities()[0])?;
    assert!(later_program().dump(&world)?.contains("\"components\": { \"turret\": 3 }"));
    Ok((turret.gun_power, turret.reload))
}

#[test]
fn an_old_value_is_merged_then_upgraded_then_given_defaults() {
    let text = r#"{ "version": 1,
        "prefabs": { "tank": { "components": { "gun": { "power": 9, "reload": 2 }, "smoke": 1 } } },
        "entities": [{ "prefab": "tank", "components": { "gun": { "reload": 0.5 } }, "disabled": ["smoke"] }] }"#;
    assert_eq!(turret_in(text).unwrap(), (9, 30));
    assert_eq!(turret_in(r#"{ "version": 1, "entities": [{ "components": { "gun": {} } }] }"#).unwrap(), (1, 10));
}

#[test]
fn a_value_gets_only_the_upgrades_that_it_lacks() {
    let at = |version: u32| {
        let entities = r#"[{ "components": { "turret": { "gun_power": 4, "reload": 2 } } }]"#;
        turret_in(&format!(
            r#"{{ "version": 1, "types": {{ "components": {{ "turret": {version} }} }}, "entities": {entities} }}"#
        ))
    };
    assert_eq!((at(2).unwrap(), at(3).unwrap()), ((4, 120), (4, 2)));
    assert_eq!(at(4).unwrap_err().kind(), DataErrorKind::Version);
}

#[test]
fn a_failed_upgrade_says_where_and_which_version_was_assumed() {
    let error =
        turret_in(r#"{ "version": 1, "entities": [{ "name": "a", "components": { "gun": 5 } }] }"#).unwrap_err();
    let message = "old.json:1:68: turret: the upgrade from version 1 failed: expected an object (entity \"a\"); \
                   it was read as version 1 of `turret`; if it is 3, say so under `types`";
    assert_eq!(error.to_string(), message);
}

#[test]
fn a_type_under_its_old_and_its_new_name_at_once_is_refused() {
    let error =
        turret_in(r#"{ "version": 1, "entities": [{ "components": { "gun": {}, "turret": {} } }] }"#).unwrap_err();
    assert!(error.to_string().contains("`turret` is given twice"), "{error}");
}
