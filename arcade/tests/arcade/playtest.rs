//! `--playtest`.

use crate::support::{Folder, games};
use std::process::Output;

#[test]
fn every_game_passes_its_checks_and_nothing_is_written() {
    let folder = Folder::new();
    for (game, _) in games() {
        let (report, _) = folder.run(&format!("{game} --playtest --ticks 500 --seed 3"));
        assert!(report.starts_with("the playtest passed: 500 ticks") && report.contains("seed 3"), "{report}");
    }
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 0);
}

#[test]
fn report_is_the_same_on_any_number_of_threads() {
    let folder = Folder::new();
    let [one, five] =
        [1, 5].map(|threads| folder.run(&format!("asteroids --playtest --ticks 1500 --threads {threads}")).0);
    assert_eq!(one, five);
    assert!(one.contains("goals never reached") && one.contains("systems never reached: `new_game`"), "{one}");
}

#[test]
fn failure_ends_with_status_1_and_a_replay_that_is_played_first_the_next_time() {
    let folder = Folder::new();
    folder.write("runaway.json", include_str!("../../scenes/runaway.json"));
    let fail = || {
        let Output { status, stderr, .. } = folder.command("tanks --playtest --scene runaway.json").output().unwrap();
        assert_eq!(status.code(), Some(1));
        String::from_utf8(stderr).unwrap()
    };
    let report = fail();
    assert!(report.contains("failed at tick 18: check `a position is finite` failed"), "{report}");
    assert!(report.contains("(\"runaway\")") && report.contains("DACAPO_OPEN"), "{report}");
    let replay = report.lines().find_map(|line| line.strip_prefix("replay: ")).unwrap();
    assert!(folder.ending(&format!("tanks --replay {replay}")).starts_with("tick 18 "));
    assert!(fail().contains("kept replay"));
}

#[test]
fn flags_that_a_playtest_would_ignore_are_refused() {
    let folder = Folder::new();
    for flag in ["--png a.png", "--save a.sav", "--dump -", "--record a", "--replay a", "--inspect", "--bot"] {
        folder.refuses(&format!("--playtest {flag}"), &["--playtest", "cannot be used with"]);
    }
}
