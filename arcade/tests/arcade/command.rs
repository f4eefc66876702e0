use crate::support::{Folder, games};
use tiny_skia::Pixmap;

#[test]
fn with_no_display_it_says_so_and_writes_tanks_png() {
    let folder = Folder::new();
    let (out, error) = folder.run("");
    assert!(error.contains("no display") && error.contains("tanks.png"), "{error}");
    assert!(out.contains("ticks a second") && out.lines().last().unwrap().starts_with("tick 600"), "{out}");
    let picture = Pixmap::decode_png(&folder.read("tanks.png")).unwrap();
    assert_eq!((picture.width(), picture.height()), (800, 600));
    let count = |rgba: [u8; 4]| picture.data().chunks(4).filter(|pixel| *pixel == rgba).count();
    assert!(count([255; 4]) > 450_000 && count([255, 0, 0, 255]) > 500 && count([0, 0, 255, 255]) > 500);
}

#[cfg(target_os = "linux")]
#[test]
fn display_that_cannot_be_opened_counts_as_none() {
    let folder = Folder::new();
    let output = folder
        .command("jump --ticks 1")
        .env("DISPLAY", "nonsense")
        .env("XDG_RUNTIME_DIR", folder.path(""))
        .output()
        .unwrap();
    let error = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && error.contains("no display") && !error.contains("panicked"), "{error}");
    assert!(folder.path("jump.png").exists());
}

#[test]
fn headless_run_writes_nothing_unasked() {
    let folder = Folder::new();
    assert!(folder.ending("--ticks 0").starts_with("tick 0"));
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 0);
}

#[test]
fn help_lists_every_game() {
    let (help, _) = Folder::new().run("--help");
    games().for_each(|(game, _)| assert!(help.contains(&format!("- {game}:")), "{help}"));
}

#[test]
fn bad_flags_get_a_message() {
    let folder = Folder::new();
    folder.refuses("--tick 5", &["--tick", "--ticks", "Usage:"]);
    folder.refuses("tank", &["'tank'", "tanks", "swarm"]);
    folder.refuses("--ticks many", &["many", "--ticks"]);
    folder.refuses("--ticks=-1", &["-1", "--ticks"]);
    folder.refuses("--seed 1.5", &["1.5", "--seed"]);
    folder.refuses("--threads 0", &["--threads", "1..=256"]);
    folder.refuses("--png", &["--png"]);
    folder.refuses("swarm --count 4000000000", &["--count", "0 to 20000000"]);
    folder.refuses("jump --count 2", &["jump", "--count"]);
    folder.refuses("--load a --scene b", &["--load", "--scene"]);
    folder.refuses("--load a --seed 2", &["--load", "--seed"]);
    folder.refuses("--png nowhere/a.png", &["cannot write nowhere/a.png"]);
}

#[test]
fn every_game_runs_at_its_lowest_count() {
    let folder = Folder::new();
    for info in arcade::GAMES.iter().map(|game| game.info) {
        if let Some(count) = info.count {
            folder.ending(&format!("{} --count {} --ticks 30 --png a.png", info.name, count.least));
        }
    }
}
