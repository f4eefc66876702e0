//! Mods, as a game loads them and as their authors get them wrong.

mod bulk;
mod folders;
mod game;
mod limits;
mod loading;
mod scripts;

/// Asserts that an error's message holds each of some texts.
#[track_caller]
fn says(error: impl std::fmt::Display, parts: &[&str]) {
    let message = error.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}
