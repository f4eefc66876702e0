//! What writing and reading do to the file system, for saves and replays alike.
#![cfg(unix)]

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use dacapo::data::{DataError, DataErrorKind, Recorder, Replay};
use dacapo::prelude::*;

use crate::{says, scratch};

const WRITERS: [fn(&Path) -> Result<(), DataError>; 2] = [
    |path| Registry::new().save(&World::new(), path),
    |path| Recorder::new::<()>(&Registry::new(), &mut World::new()).unwrap().save(path),
];

const READERS: [fn(&Path) -> Result<(), DataError>; 3] = [
    |path| Registry::new().load(&mut World::new(), path),
    |path| Replay::open::<()>(path).map(drop),
    |path| Registry::new().open_scene(path).map(drop),
];

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_write_clears_the_temporaries_of_dead_writers_and_no_other_file() {
    for write in WRITERS {
        let folder = scratch("temporaries");
        for name in [".dacapo-0.tmp", ".dacapo-31.tmp", ".dacapo-5.tmp", ".dacapo-notes.tmp", "other.tmp"] {
            fs::write(folder.join(name), "half").unwrap();
        }
        let living_writer = File::options().write(true).open(folder.join(".dacapo-5.tmp")).unwrap();
        living_writer.lock().unwrap();
        write(&folder.join("game")).unwrap();
        assert_eq!(names(&folder), [".dacapo-5.tmp", ".dacapo-notes.tmp", "game", "other.tmp"]);
    }
}

#[test]
fn writers_in_one_folder_do_not_clear_each_others_temporaries() {
    let folder = scratch("crowd");
    std::thread::scope(|scope| {
        for name in ["a", "a", "b", "c"] {
            let path = folder.join(name);
            scope.spawn(move || (0..25).try_for_each(|_| WRITERS[0](&path).and_then(|()| READERS[0](&path))).unwrap());
        }
    });
    assert_eq!(names(&folder), ["a", "b", "c"]);
}

#[test]
fn a_read_only_file_is_refused_and_kept_also_through_a_link() {
    let folder = scratch("read-only");
    let (file, link) = (folder.join("kept"), folder.join("link"));
    fs::write(&file, "precious").unwrap();
    fs::set_permissions(&file, Permissions::from_mode(0o444)).unwrap();
    symlink("kept", &link).unwrap();
    for write in WRITERS {
        says(write(&file).unwrap_err(), &["kept: cannot write", "read-only"]);
        says(write(&link).unwrap_err(), &["link: cannot write", "read-only"]);
    }
    assert_eq!(fs::read(&file).unwrap(), b"precious");
    assert_eq!(names(&folder), ["kept", "link"]);
}

#[test]
fn links_are_followed_whether_or_not_their_file_exists() {
    for write in WRITERS {
        let folder = scratch("links");
        fs::create_dir(folder.join("cloud")).unwrap();
        symlink("cloud/latest", folder.join("quick")).unwrap();
        symlink("slot1", folder.join("cloud/latest")).unwrap();
        for _ in ["dangling", "whole"] {
            write(&folder.join("quick")).unwrap();
            assert!(folder.join("quick").is_symlink() && folder.join("cloud/latest").is_symlink());
            assert!(fs::read(folder.join("cloud/slot1")).unwrap().starts_with(b"dacapo"));
            fs::write(folder.join("cloud/slot1"), "old").unwrap();
        }
    }
}

#[test]
fn a_link_to_itself_or_into_a_missing_folder_is_refused_and_kept() {
    let folder = scratch("bad-links");
    for (name, target) in [("loop", "loop"), ("lost", "unmounted/slot1")] {
        symlink(target, folder.join(name)).unwrap();
        for write in WRITERS {
            says(write(&folder.join(name)).unwrap_err(), &[name, "cannot write"]);
        }
        assert!(folder.join(name).is_symlink());
    }
}

#[test]
fn a_replaced_file_keeps_its_permissions() {
    let path = scratch("permissions").join("private");
    fs::write(&path, "old").unwrap();
    fs::set_permissions(&path, Permissions::from_mode(0o600)).unwrap();
    WRITERS[0](&path).unwrap();
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
}

/// A reader that went on would end at the limit on size instead.
#[test]
fn endless_zeros_are_refused_from_their_first_bytes() {
    for read in READERS {
        let error = read(Path::new("/dev/zero")).unwrap_err();
        assert_ne!(error.kind(), DataErrorKind::Limit);
        says(error, &["/dev/zero", "this is not a"]);
    }
}

#[test]
fn a_large_file_is_refused_for_its_start_or_its_length() {
    let path = scratch("large").join("large");
    WRITERS[0](&path).unwrap();
    File::options().write(true).open(&path).unwrap().set_len(900_000_000).unwrap();
    says(READERS[0](&path).unwrap_err(), &["longer than it was written: it has 900000000 bytes"]);
    says(READERS[2](&path).unwrap_err(), &["this is not a scene"]);
    fs::remove_file(path).unwrap();
}

#[test]
fn a_long_scene_opens_whatever_its_encoding_and_first_character() {
    let path = scratch("long-scene").join("scene.json");
    for start in ["", "\n", "// A comment.\n", "\u{feff}", "\u{feff}\u{a0}"] {
        let text = format!("{start}{{ \"version\": 1 {} }}", " ".repeat(20_000));
        let little: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let wide: Vec<_> = text.chars().flat_map(|letter| u32::from(letter).to_be_bytes()).collect();
        for bytes in [text.as_bytes(), &little, &wide] {
            fs::write(&path, bytes).unwrap();
            READERS[2](&path).unwrap();
        }
    }
}
