//! `arcade diff A B`.

use crate::{Entry, GAMES, platform};
use anyhow::{Result, bail};
use clap::Parser;
use dacapo::World;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Name the entities, components and fields in which two saves of one game differ.
///
/// The exit status is 0 if they hold the same state, 1 if not, and 2 on an error.
#[derive(Parser)]
#[command(bin_name = "arcade diff")]
struct Options {
    /// The save whose values are shown first
    a: PathBuf,
    /// The save to compare it with
    b: PathBuf,
}

/// Runs the command. Its words start with `diff`.
pub fn main(words: &[OsString]) -> ExitCode {
    match compare(&Options::parse_from(words)) {
        Ok(same) => ExitCode::from(u8::from(!same)),
        Err(error) => {
            platform::print_error(&format!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}

fn compare(Options { a, b }: &Options) -> Result<bool> {
    let (left, right) = (readings(a)?, readings(b)?);
    for (game, left) in &left {
        if let Some((_, right)) = right.iter().find(|right| right.0.info.name == game.info.name) {
            let diff = (game.registry)().diff(left, right)?;
            platform::print(&diff.to_string())?;
            return Ok(diff.is_empty());
        }
    }
    bail!("{} is a save of {}, and {} one of {}", a.display(), left[0].0.info.name, b.display(), right[0].0.info.name)
}

/// A save does not name its game, so this loads it as each game that knows all of its types: at least one.
fn readings(path: &Path) -> Result<Vec<(&'static Entry, World)>> {
    let (mut worlds, mut refusals) = (Vec::new(), Vec::new());
    for &game in GAMES {
        let mut world = World::new();
        match (game.registry)().load(&mut world, path) {
            Ok(()) => worlds.push((game, world)),
            Err(error) => refusals.push((game.info.name, error.to_string())),
        }
    }
    match &refusals[..] {
        _ if !worlds.is_empty() => Ok(worlds),
        [(_, first), rest @ ..] if rest.iter().all(|other| other.1 == *first) => bail!("{first}"),
        all => {
            let reasons: Vec<_> = all.iter().map(|(game, why)| format!("as {game}: {why}")).collect();
            bail!("no game can load {}\n{}", path.display(), reasons.join("\n"))
        }
    }
}
