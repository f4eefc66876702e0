//! Schemas in files: their versions, and what is said of a wrong one.

use dacapo::data::{DataErrorKind, json};
use dacapo::prelude::*;

use crate::{defined, says};

#[test]
fn an_old_save_goes_through_the_upgrades_and_gains_the_new_defaults() -> Result {
    let old =
        defined(r#"{ "components": { "mana": { "type": { "mp": "u8", "a": "u8", "b": "u8", "junk": "text" } } } }"#)?;
    let new = defined(
        r#"{ "components": { "mana": {
            "type": { "pool": { "now": "f32", "max": "f32" }, "a": "u8", "b": "u8" },
            "default": { "pool": { "max": 50 } },
            "version": 3,
            "upgrades": [{ "remove": ["junk"], "rename": { "a": "b", "b": "a" } }, { "rename": { "mp": "pool.now" } }]
        } } }"#,
    )?;
    let mut world = World::new();
    let mage = world.spawn(());
    old.insert(&mut world, mage, "mana", &json!({ "mp": 9, "a": 1, "b": 2 }))?;
    let save = old.save_bytes(&world)?;
    new.load_bytes(&mut world, &save)?;
    assert_eq!(new.get(&world, mage, "mana")?, json!({ "pool": { "now": 9.0, "max": 50.0 }, "a": 2, "b": 1 }));
    let newer = new.save_bytes(&world)?;
    assert_eq!(old.load_bytes(&mut world, &newer).unwrap_err().kind(), DataErrorKind::Version);
    Ok(())
}

#[test]
fn a_wrong_schema_is_refused_with_its_place_and_the_fix() {
    for (schema, parts) in [
        (r#"{ "typ": "f32" }"#, &["types.json:2:11: mana: a schema has no key `typ`; did you mean `type`?"][..]),
        (r#"{ "type": { "now": "float" } }"#, &[":2:28:", "there is no type `float`; write \"f32\" or \"f64\""]),
        (r#"{ "type": { "now": 0 } }"#, &["belongs under `default`"]),
        (r#"{ "type": ["lsit", "f32"] }"#, &["did you mean `list`?"]),
        (r#"{ "type": ["list"] }"#, &["[\"list\", TYPE]"]),
        (r#"{ "type": ["array", "u8", -1] }"#, &["the array's length"]),
        (r#"{ "type": ["array", ["array", "u8", 1e300], 1e300] }"#, &["at most 1024 fields"]),
        (r#"{ "type": ["enum"] }"#, &["an enum needs a variant"]),
        (r#"{ "type": { "a": ["enum", "x", "x"] } }"#, &[":2:26: mana.a: the variant `x` is given twice"]),
        (r#"{ "type": ["option", ["option", "u8"]] }"#, &["read back as `None`"]),
        (r#"{ "type": { "hit points": "u8" } }"#, &["`hit points` cannot be the name of a field"]),
        (r#"{ "type": { "now": "u8" }, "default": { "nw": 1 } }"#, &[":2:1: mana has no field `nw`", "`now`?"]),
        (r#"{ "type": { "now": "u8" }, "default": { "now": 300 } }"#, &["mana.now", "300", "in the default"]),
        (r#"{ "sparse": "yes" }"#, &["expected true or false"]),
        (r#"{ "version": 2 }"#, &["its upgrades lead to version 1"]),
    ] {
        says(defined(&format!("{{ \"components\": {{\n\"mana\": {schema} }} }}")).unwrap_err(), parts);
    }
    let deep = format!("{}\"u8\"{}", "[\"list\", ".repeat(50), "]".repeat(50));
    says(defined(&format!(r#"{{ "events": {{ "e": {{ "type": {deep} }} }} }}"#)).unwrap_err(), &["limit of 16 levels"]);
}

#[test]
fn a_scenes_error_in_a_schemas_value_names_the_field() -> Result {
    let registry =
        defined(r#"{ "components": { "mana": { "type": { "now": "f32", "school": ["enum", "fire", "frost"] } } } }"#)?;
    let scene = |value| format!(r#"{{ "version": 1, "entities": [{{ "components": {{ "mana": {value} }} }}] }}"#);
    says(
        registry.parse_scene("s", scene(r#"{ "nwo": 1 }"#)).unwrap_err(),
        &["s:1:", "mana has no field `nwo`", "`now`?"],
    );
    says(registry.parse_scene("s", scene(r#"{ "school": "forst" }"#)).unwrap_err(), &["mana.school", "`frost`?"]);
    says(registry.parse_scene("s", scene("5")).unwrap_err(), &["expected an object, found 5"]);
    Ok(())
}

/// The text, with a few bytes dropped, repeated or replaced by others of its own.
fn mutated(text: &str, random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.usize(1..3) {
        let [start, from] = [(); 2].map(|()| random.usize(..bytes.len()));
        let end = (start + random.usize(..8)).min(bytes.len() - 1);
        let copy = bytes[from..(from + random.usize(..8)).min(bytes.len())].to_vec();
        bytes.splice(start..end, copy);
    }
    bytes
}

#[test]
fn a_damaged_file_is_refused_with_its_place_or_defines_types_that_save_and_load() -> Result {
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..if cfg!(miri) { 0 } else { 10_000 } {
        let (text, mut registry, mut world) =
            (mutated(crate::twins::SCHEMAS, &mut random), Registry::new(), World::new());
        let read = dacapo::dynamic::Schema::parse("f", text);
        if let Err(error) = read.and_then(|all| all.iter().try_for_each(|schema| registry.define(schema).map(drop))) {
            assert!(error.file() == Some("f") && error.position().is_some(), "{error}");
            continue;
        }
        let (entity, empty) = (world.spawn(()), dacapo::dynamic::Value::Struct(Vec::new()));
        for name in registry.components().filter(|name| !["name", "child_of"].contains(name)) {
            world.insert_dynamic(entity, [(&registry.component_type(name)?, &empty)])?;
        }
        let (before, save) = (registry.checksum(&mut world)?, registry.save_bytes(&world)?);
        registry.load_bytes(&mut world, &save)?;
        assert_eq!(registry.checksum(&mut world)?, before);
        accepted += 1;
    }
    assert!(cfg!(miri) || accepted > 100, "{accepted}");
    Ok(())
}
