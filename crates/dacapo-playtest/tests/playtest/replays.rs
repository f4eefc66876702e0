//! The replays that a playtest keeps.

use std::fs;

use dacapo::data::Replay;
use dacapo::prelude::*;

use crate::lift::{Floor, Lift, Panel, failed, floor};

#[test]
fn replay_is_an_ordinary_one_that_ends_in_the_failure() {
    let lift = Lift::new(|rules| rules);
    let (_, failure) = failed(lift.with_roof(25), lift.folder.path().join("new/folder"));
    let (replay, mut world) = (Replay::open::<Panel>(failure.replay().unwrap()).unwrap(), World::new());
    replay.play(&lift.registry, &mut world, &lift.schedule).unwrap();
    assert_eq!((world.tick(), floor(&world)), (25, 25));
}

#[test]
fn kept_replay_fails_before_any_search_until_the_bug_is_fixed() {
    let mut lift = Lift::new(|rules| rules);
    let (_, first) = failed(lift.with_roof(25), &lift.folder);
    let (report, again) = failed(lift.with_roof(25), &lift.folder);
    assert_eq!((report.ticks(), again.tick(), again.replay()), (0, 25, first.replay()));
    assert_eq!(fs::read_dir(&lift.folder).unwrap().count(), 1);

    // The fix changes the checksums, which a kept replay is not held to.
    lift.schedule = lift.schedule.clone().with(|mut floor: ResMut<Floor>| floor.0 = floor.0.min(20));
    let report = lift.with_roof(25).with_ticks(0).run(&lift.folder).unwrap();
    assert!(report.to_string().ends_with("kept replays that pass: 1"), "{report}");
}

#[test]
fn failure_is_kept_before_it_is_shrunk() {
    let (lift, seen) = (Lift::new(|rules| rules), std::sync::OnceLock::new());
    let look = |_: &World| {
        fs::read_dir(&lift.folder).unwrap().for_each(|file| _ = seen.set(file.unwrap().path()));
        true
    };
    let (_, failure) = failed(lift.with_roof(25).with_check("a look at the folder", look), &lift.folder);
    assert_ne!(seen.get().unwrap(), failure.replay().unwrap());
    assert_eq!(fs::read_dir(&lift.folder).unwrap().count(), 1);
}

#[test]
fn other_files_are_left_alone_and_a_damaged_replay_is_named() {
    let lift = Lift::new(|rules| rules);
    for name in ["README.md", "._twin.replay"] {
        fs::write(lift.folder.path().join(name), "text").unwrap();
    }
    lift.playtest().with_ticks(0).run(&lift.folder).unwrap();
    fs::write(lift.folder.path().join("torn.replay"), "text").unwrap();
    let error = lift.playtest().run(&lift.folder).unwrap_err().to_string();
    assert!(error.contains("torn.replay") && error.contains("help: "), "{error}");
    let error = lift.playtest().run(lift.folder.path().join("README.md")).unwrap_err().to_string();
    assert!(error.contains("README.md cannot serve as the folder"), "{error}");
}
