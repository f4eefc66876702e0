#![no_main]

use dacapo::data::{DataErrorKind, json};
use dacapo::dynamic::{Schema, Value};
use dacapo::prelude::*;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut registry = Registry::new();
    let defined = Schema::parse("fuzz.json", bytes)
        .and_then(|schemas| schemas.iter().try_for_each(|schema| registry.define(schema).map(drop)));
    if let Err(error) = defined {
        assert!(error.to_string().starts_with("fuzz.json:"), "{error}");
        // Every different schema is kept, so a long search would go on with nothing left to define.
        if error.kind() == DataErrorKind::Limit && error.to_string().contains("this process") {
            std::process::exit(0);
        }
        return;
    }

    // One entity with the default of every component, written again through a handle.
    let (mut world, empty) = (World::new(), Value::Struct(Vec::new()));
    let entity = world.spawn(());
    for name in registry.components().filter(|name| !["name", "child_of"].contains(name)) {
        let component = registry.component_type(name).unwrap();
        world.insert_dynamic(entity, [(&component, &empty)]).unwrap();
        let (whole, before) = (component.field::<Value>("").unwrap(), registry.get(&world, entity, name).unwrap());
        let read = world.field(entity, &whole).unwrap();
        world.dynamic().set(entity, &whole, read).unwrap();
        assert_eq!(json!([name, registry.get(&world, entity, name).unwrap()]), json!([name, before]));
    }
    let start = world.snapshot().unwrap();
    Schedule::new().run(&mut world, 0.1).unwrap();
    let mut loaded = World::new();
    registry.load_bytes(&mut loaded, &registry.save_bytes(&world).unwrap()).unwrap();
    assert_eq!(registry.checksum(&mut loaded).unwrap(), registry.checksum(&mut world).unwrap());
    world.despawn(entity).unwrap();
    world.restore(&start).unwrap();
});
