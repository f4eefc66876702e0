//! Files that the first release's binary wrote, and the checksums that it reached from them.
//!
//! `scripts/release-fixtures.sh` makes the fixtures. A failure here is a broken promise, never a reason to run it.

use crate::support::Folder;
use std::path::Path;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(FIXTURES).join(name)).unwrap()
}

/// Runs the listed commands of one game, each on a fresh copy of the file that it reads.
fn ends_as_in_the_release(game: &str) {
    let lines = include_str!("../fixtures/endings.txt").lines().map(|line| line.split_once(" => ").unwrap());
    let cases: Vec<_> = lines.filter(|(command, _)| command.starts_with(game)).collect();
    assert!(!cases.is_empty(), "endings.txt has no command for {game}");

    for (command, ending) in cases {
        let (folder, words) = (Folder::new(), command.split(' ').collect::<Vec<_>>());
        let files_after = |flags: &'static [&str]| words.windows(2).filter(|it| flags.contains(&it[0])).map(|it| it[1]);
        for read in files_after(&["--load", "--scene", "--replay"]) {
            folder.write(read, fixture(read));
        }
        assert_eq!(folder.ending(command), ending, "arcade {command}");
        for written in files_after(&["--save", "--record"]) {
            assert!(folder.read(written) == fixture(written), "arcade {command} writes other bytes than the release");
        }
    }
}

#[test]
fn tanks_ends_as_in_the_release() {
    ends_as_in_the_release("tanks");
}

#[test]
fn asteroids_ends_as_in_the_release() {
    ends_as_in_the_release("asteroids");
}

#[test]
fn jump_ends_as_in_the_release() {
    ends_as_in_the_release("jump");
}

#[test]
fn swarm_ends_as_in_the_release() {
    ends_as_in_the_release("swarm");
}

#[test]
fn duel_ends_as_in_the_release() {
    ends_as_in_the_release("duel");
}
