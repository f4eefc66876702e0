//! Running the real command, in a folder of its own.

use arcade::GAMES;
use std::path::PathBuf;
use std::process::{Command, Output};
use tempfile::TempDir;

/// Each game's name, and the flags that keep it small enough for a debug build.
pub fn games() -> impl Iterator<Item = (&'static str, &'static str)> {
    GAMES.iter().map(|game| {
        let is_large = game.info.count.is_some_and(|count| count.default > 1500);
        (game.info.name, if is_large { "--count 1500" } else { "" })
    })
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// `arcade` with these words, and no display.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_arcade"));
        command.args(words.split_whitespace()).current_dir(&self.0).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    /// The standard output and standard error of a run that must succeed.
    pub fn run(&self, words: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.command(words).output().unwrap();
        let (stdout, stderr) = (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
        assert!(status.success(), "arcade {words}: {stderr}");
        (stdout, stderr)
    }

    /// The last line of a headless run.
    pub fn ending(&self, words: &str) -> String {
        self.run(&format!("--headless {words}")).0.lines().last().unwrap().to_owned()
    }

    /// Checks that a headless run fails without a panic, with a message that holds each of `parts`.
    #[track_caller]
    pub fn refuses(&self, words: &str, parts: &[&str]) {
        let Output { status, stderr, .. } = self.command(&format!("--headless {words}")).output().unwrap();
        let message = String::from_utf8(stderr).unwrap();
        assert!(matches!(status.code(), Some(1 | 2)), "arcade {words} ended with {status}: {message}");
        assert!(message.starts_with("error: ") && !message.contains("panicked"), "arcade {words}: {message}");
        assert!(parts.iter().all(|part| message.contains(part)), "arcade {words}: {message}");
    }
}
