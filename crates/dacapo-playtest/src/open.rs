//! Opening a replay in the inspector, through the test that wrote it.

use std::env;
use std::path::{Path, PathBuf};

use dacapo::Result;

use crate::budget::tell;
use crate::game::Game;

/// Names a replay for the playtest to open instead of searching.
const VARIABLE: &str = "DACAPO_OPEN";

/// The command that runs the caller again with [`VARIABLE`] set. The test harness names a thread after its test.
pub(crate) fn command(replay: &Path) -> String {
    let thread = std::thread::current();
    let words = match (thread.name().filter(|&name| name != "main"), env::var("CARGO_PKG_NAME")) {
        (Some(test), Ok(package)) => {
            let profile = if cfg!(debug_assertions) { "" } else { " --release" };
            format!("cargo test{profile} -p {package} -- --include-ignored --exact {test}")
        }
        _ => Vec::from_iter(env::args_os().map(|word| quoted(&word.to_string_lossy()))).join(" "),
    };
    let replay = replay.to_string_lossy();
    match cfg!(windows) {
        true => format!("$env:{VARIABLE} = '{}'; {words}; $env:{VARIABLE} = ''", replay.replace('\'', "''")),
        false => format!("{VARIABLE}={} {words}", quoted(&replay)),
    }
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), Into::into)
}

/// The replay that is asked for, unless it belongs to another playtest.
pub(crate) fn wanted(folder: &Path) -> Option<PathBuf> {
    let replay = PathBuf::from(env::var_os(VARIABLE).filter(|path| !path.is_empty())?);
    let is_ours = replay.parent().and_then(|parent| parent.canonicalize().ok()) == folder.canonicalize().ok();
    if !is_ours {
        tell(&format!("{VARIABLE} names no replay in {}, so that playtest runs as usual", folder.display()));
    }
    is_ours.then_some(replay)
}

/// Serves the inspector until the process is stopped.
#[cfg(feature = "inspect")]
pub(crate) fn serve(game: &Game<'_>, path: &Path) -> Result<std::convert::Infallible> {
    let (replay, mut world) = (game.controls.open(path)?, (game.make_world)());
    let title = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut inspector = dacapo_inspect::Options::new().with_title(title).start()?;
    // If it does not get to its end, the inspector has the reason already.
    let end = inspector.open_replay(&replay, &mut world, game.schedule, game.registry)?.then(|| world.tick());
    tell(&format!("inspector: {}\nIt is at tick {}. Ctrl-C ends it.", inspector.url(), world.tick()));
    let (pause, mut was_at_end) = (std::time::Duration::from_secs_f32(game.delta.clamp(0.001, 0.25)), false);
    loop {
        let is_at_end = end == Some(world.tick());
        if is_at_end && !was_at_end {
            game.judge_whole(&mut world).err().into_iter().for_each(|fault| inspector.pause_with_note(fault.message));
        }
        was_at_end = is_at_end;
        _ = inspector.serve(&mut world, game.schedule, game.registry);
        if !inspector.is_paused() {
            std::thread::sleep(pause);
        }
    }
}

#[cfg(not(feature = "inspect"))]
pub(crate) fn serve(_: &Game<'_>, _: &Path) -> Result<std::convert::Infallible> {
    Err(dacapo::Error::other(format!("{VARIABLE} needs the `inspect` feature of dacapo-playtest")))
}
