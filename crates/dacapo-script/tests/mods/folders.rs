//! Manifests, and keeping a mod within its folder.

use std::fs;
use std::path::{Path, PathBuf};

use dacapo_script::Mod;

use crate::says;

/// A mod's folder whose manifest lists one script, with a file `outside.rhai` beside it.
fn folder(test: &str, script: &str) -> PathBuf {
    let around = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mods-{test}"));
    _ = fs::remove_dir_all(&around);
    fs::create_dir_all(around.join("mod/inner")).unwrap();
    fs::write(around.join("outside.rhai"), "").unwrap();
    fs::write(around.join("mod/inner/rules.rhai"), "").unwrap();
    fs::write(
        around.join("mod/mod.json"),
        format!("{{ \"name\": \"m\", \"version\": \"1\",\n\"scripts\": [{script:?}] }}"),
    )
    .unwrap();
    around.join("mod")
}

#[test]
fn a_path_may_be_written_as_on_any_system_but_may_not_leave_the_folder() {
    for path in ["inner/rules.rhai", "./inner\\rules.rhai"] {
        assert_eq!(Mod::open(folder("paths", path)).unwrap().name(), "m");
    }
    let absolute = folder("paths", "").with_file_name("outside.rhai");
    for path in ["../outside.rhai", "inner/../../outside.rhai", "..\\outside.rhai", "C:x", absolute.to_str().unwrap()] {
        says(Mod::open(folder("paths", path)).unwrap_err(), &["mod.json:2:13: scripts[0]: ", "within its folder"]);
    }
    says(Mod::open(folder("paths", "inner")).unwrap_err(), &["mod `m`: ", "not a plain file"]);
    says(Mod::open(folder("paths", "gone.rhai")).unwrap_err(), &["mod `m`: ", "gone.rhai: "]);
    says(Mod::open(folder("paths", "").join("mod.json")).unwrap_err(), &["expected a mod's folder"]);
}

#[cfg(unix)]
#[test]
fn a_link_may_not_lead_out_of_the_folder() {
    for (link, target, listed) in [("link", "../outside.rhai", "link"), ("up", "..", "up/outside.rhai")] {
        let folder = folder("links", listed);
        std::os::unix::fs::symlink(target, folder.join(link)).unwrap();
        says(Mod::open(folder).unwrap_err(), &["leads out of the mod's folder"]);
    }
}

#[test]
fn a_file_that_is_too_large_is_refused() {
    let folder = folder("large", "inner/rules.rhai");
    fs::File::create(folder.join("inner/rules.rhai")).unwrap().set_len(2 << 20).unwrap();
    says(Mod::open(folder).unwrap_err(), &["rules.rhai: this file may have at most 1 MiB"]);
}

#[test]
fn a_wrong_manifest_is_refused_with_its_place() {
    for (manifest, message) in [
        (r#"{ "version": "1" }"#, "mod.json:1:1: the manifest lacks the field `name`"),
        (r#"{ "name": "a/b", "version": "1" }"#, "mod.json:1:11: name: a mod's name has"),
        (r#"{ "name": "a", "version": 1.0 }"#, "mod.json:1:27: version: expected"),
        (r#"{ "name": "a", "version": "1", "script": [] }"#, "no field `script`; did you mean `scripts`?"),
        (r#"{ "name": "a", "version": "1", "scripts": ["a", "./a"] }"#, "`a` is listed twice"),
        (r#"["a", "1"]"#, "expected an object"),
    ] {
        says(Mod::from_files([("mod.json", manifest)]).unwrap_err(), &[message]);
    }
}
