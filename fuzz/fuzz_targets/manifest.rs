#![no_main]

use dacapo::App;
use dacapo_script::{Mod, Mods};

const FILES: [(&str, &[u8]); 3] = [
    ("types.json", br#"{ "components": { "wear": { "type": "u8" } } }"#),
    ("data/units.json", br#"{ "version": 1, "prefabs": { "gate": {} } }"#),
    ("rules.rhai", b"system(\"idle\", #{}); fn idle() {}"),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut app = App::new();
    app.plugin("combat", |_: &mut App| {});
    let read = Mod::from_files(FILES.into_iter().chain([("mod.json", bytes)]));
    match read.and_then(|one| Mods::new().with(one).load(&mut app)) {
        Ok(_) => {
            let game = app.build().unwrap();
            game.schedule().run(&mut game.new_world(), 0.1).unwrap();
        }
        Err(error) => assert!(error.file().is_some() && !error.to_string().contains(char::is_control), "{error}"),
    }
});
