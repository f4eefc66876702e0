//! Saves, scenes, dumps and replays, through the command line.

use crate::support::{Folder, games};
use serde_json::{Value, json};

#[test]
fn last_line_is_the_tick_and_a_checksum_that_follows_the_seed() {
    let folder = Folder::new();
    for (game, small) in games() {
        let [one, again, other] =
            [4, 4, 5].map(|seed| folder.ending(&format!("{game} {small} --ticks 9 --seed {seed}")));
        let checksum = one.strip_prefix("tick 9 checksum ").unwrap();
        assert!(checksum.len() == 16 && u64::from_str_radix(checksum, 16).is_ok(), "{one}");
        assert!(one == again && one != other, "{game}");
    }
}

/// `controls` does the same with drawing, and CI again in a real window.
#[test]
fn save_continued_in_a_new_process_equals_never_stopping() {
    let folder = Folder::new();
    for (game, small) in games() {
        let straight = folder.ending(&format!("{game} {small} --threads 1"));
        for (first, second) in [(1, 8), (8, 1)] {
            let half = folder.ending(&format!("{game} {small} --ticks 300 --threads {first} --save a.sav"));
            assert_eq!(folder.ending(&format!("{game} --load a.sav --ticks 0")), half);
            assert_eq!(
                folder.ending(&format!("{game} --load a.sav --ticks 300 --threads {second}")),
                straight,
                "{game}"
            );
        }
    }
}

#[test]
fn replay_plays_to_the_recorded_end_or_stops_early() {
    let folder = Folder::new();
    for (game, small) in games() {
        folder.ending(&format!("{game} {small} --ticks 10 --save a.sav"));
        let end = folder.ending(&format!("{game} --load a.sav --ticks 130 --record a.replay"));
        assert_eq!(folder.ending(&format!("{game} --replay a.replay")), end);
        assert_eq!(folder.ending(&format!("{game} --replay a.replay --ticks 999")), end);
        let early = folder.ending(&format!("{game} --load a.sav --ticks 20"));
        assert_eq!(folder.ending(&format!("{game} --replay a.replay --ticks 20")), early);
    }
}

#[test]
fn replay_longer_than_the_default_run_is_played_whole() {
    let folder = Folder::new();
    let end = folder.ending("jump --ticks 700 --record a.replay");
    assert_eq!(folder.ending("jump --replay a.replay"), end);
}

#[test]
fn dump_loads_as_a_scene_and_dumps_the_same() {
    let folder = Folder::new();
    for (game, small) in games() {
        folder.ending(&format!("{game} {small} --ticks 90 --dump a.json"));
        folder.ending(&format!("{game} --scene a.json --ticks 0 --dump b.json"));
        assert!(folder.read("a.json") == folder.read("b.json"), "{game}");
        folder.ending(&format!("{game} --scene a.json --ticks 30"));
    }
}

#[test]
fn dump_to_standard_output_sends_the_reports_to_standard_error() {
    let (out, error) = Folder::new().run("--headless --ticks 1 --count 1 --dump -");
    assert!(error.lines().last().unwrap().starts_with("tick 1 checksum "), "{error}");
    let scene: Value = serde_json::from_str(&out).unwrap();
    let entity = |name: &str| scene["entities"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
    let components: Vec<_> = entity("tank0")["components"].as_object().unwrap().keys().collect();
    assert_eq!(components, ["motion", "track_left", "track_right", "transform", "turret"]);
    assert_eq!(entity("tank0")["components"]["turret"]["bullet"], "bullet0");
    assert_eq!(entity("bullet0")["disabled"], json!(["motion", "transform"]));
}

#[test]
fn scene_replaces_the_starting_entities_and_plays_by_the_rules() {
    let folder = Folder::new();
    folder.write("heavy.json", include_str!("../../scenes/heavy.json"));
    let (out, _) = folder.run("--headless --ticks 3 --dump - --scene heavy.json");
    let scene: Value = serde_json::from_str(&out).unwrap();
    let entities = scene["entities"].as_array().unwrap();
    let at = |name: &str| &entities.iter().find(|it| it["name"] == name).unwrap()["components"]["transform"];
    assert_eq!(entities.len(), 4);
    assert_eq!(at("scout"), &json!({ "x": 250.0, "y": 18.0, "rotation": 0.0 }));
    assert_eq!(at("shell"), &json!({ "x": 550.0, "y": 26.0, "rotation": 0.0 }));
}

#[test]
fn absurd_values_in_a_scene_are_played_and_drawn() {
    /// Sets each fraction in `value` to `extreme`.
    fn bend(value: &mut Value, extreme: f64) {
        match value {
            Value::Number(number) if number.is_f64() => *value = json!(extreme),
            Value::Array(items) => items.iter_mut().for_each(|item| bend(item, extreme)),
            Value::Object(fields) => fields.values_mut().for_each(|field| bend(field, extreme)),
            _ => {}
        }
    }
    let folder = Folder::new();
    for (game, small) in games() {
        folder.ending(&format!("{game} {small} --ticks 40 --dump a.json"));
        for extreme in [3e38, -3e38, 0.0] {
            let mut scene: Value = serde_json::from_slice(&folder.read("a.json")).unwrap();
            bend(&mut scene, extreme);
            folder.write("b.json", scene.to_string());
            folder.ending(&format!("{game} --scene b.json --ticks 40 --png b.png"));
        }
    }
}

#[test]
fn bad_files_get_a_message_that_names_them() {
    let folder = Folder::new();
    folder.ending("--ticks 70 --save good.sav --record good.replay --dump good.json");
    folder.write("empty", "");
    folder.write("noise", [0xff, 0, 7, 0x80].repeat(100));
    for (flag, good) in [("--load", "good.sav"), ("--replay", "good.replay"), ("--scene", "good.json")] {
        let mut bytes = folder.read(good);
        let middle = bytes.len() / 2;
        folder.write("cut", &bytes[..middle]);
        bytes[middle] ^= 0x80;
        folder.write("flipped", bytes);
        let others = ["good.sav", "good.replay", "good.json"].into_iter().filter(|other| *other != good);
        for bad in ["missing", "empty", "noise", "cut", "flipped", "."].into_iter().chain(others) {
            folder.refuses(&format!("{flag} {bad}"), &[bad]);
        }
        folder.refuses(&format!("jump {flag} {good}"), &[good]);
    }
    folder.write("typo.json", "{ \"version\": 1, \"entities\": [\n{ \"name\": \"t\", \"components\": { \"turret\": { \"gunPower\": 1 } } }] }");
    folder.refuses("--scene typo.json", &["typo.json:2:", "gunPower", "gun_power"]);
}

#[test]
fn place_that_cannot_take_a_file_is_refused_before_the_first_tick() {
    let folder = Folder::new();
    folder.write("locked", "");
    let mut permissions = folder.path("locked").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("locked"), permissions).unwrap();
    for flag in ["--save", "--dump", "--record", "--png"] {
        folder.refuses(&format!("--ticks 99999999999 {flag} locked"), &["locked", "read-only"]);
        folder.refuses(&format!("--ticks 99999999999 {flag} nowhere/a"), &["nowhere/a", "no folder"]);
        folder.refuses(&format!("--ticks 99999999999 {flag} ."), &["is a folder"]);
    }
}

#[test]
fn file_that_cannot_be_written_does_not_cost_the_others() {
    let (folder, too_long) = (Folder::new(), "a".repeat(300));
    folder.refuses(&format!("--save {too_long}.sav --dump a.json --png {too_long}.png"), &["a.sav", "a.png"]);
    folder.ending("--scene a.json");
}

/// The limit on a file's size kills the process in the middle of its write.
#[cfg(unix)]
#[test]
fn kill_during_a_write_keeps_the_old_file_and_the_next_write_clears_what_is_left() {
    for flag in ["--save", "--record", "--dump", "--png"] {
        let folder = Folder::new();
        folder.write("kept", "old");
        let script = format!("ulimit -c 0; ulimit -f 1; exec \"$0\" --headless --ticks 1 {flag} kept");
        let mut shell = std::process::Command::new("sh");
        let killed = shell.args(["-c", &script, env!("CARGO_BIN_EXE_arcade")]).current_dir(folder.path("")).output();
        assert_eq!(killed.unwrap().status.code(), None, "{flag}");
        assert_eq!(folder.read("kept"), b"old", "{flag}");

        let files = || std::fs::read_dir(folder.path("")).unwrap().count();
        assert_eq!(files(), 2, "{flag}");
        folder.ending(&format!("--ticks 1 {flag} kept"));
        assert_eq!(files(), 1, "{flag}");
    }
}
