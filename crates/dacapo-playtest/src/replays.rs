//! Failures as files: playing one from the start, writing it down, and finding those that were kept.

use std::path::{Path, PathBuf};
use std::{fs, io};

use dacapo::{Error, Result, Schedule, World};

use crate::game::{Fault, Game, Source};
use crate::hash::hash_bytes;
use crate::input::Turn;
use crate::observer::Observer;
use crate::script::Script;
use crate::tempo::Tempos;

/// Ticks that lead from the game's start to a fault.
pub(crate) struct Trace {
    pub turns: Vec<Turn>,
    pub fault: Fault,
}

impl Game<'_> {
    /// Plays a script from the start, and returns its ticks up to the first fault, if there is one. The state is
    /// searched for NaN only if `like` was found that way, as it was while the script was shrunk.
    pub fn trace_script(&self, start: &[u8], script: &Script, like: &Fault) -> Result<Option<Trace>> {
        let mut ticks = 0..script.ticks();
        self.trace(start, like.source == Source::State, &mut |world| Some(self.draw(world, script.tick(ticks.next()?))))
    }

    /// Plays the inputs of a kept replay. They start from today's world and are not held to the replay's checksums,
    /// since a fix may have changed either.
    pub fn trace_replay(&self, start: &[u8], path: &Path) -> Result<Option<Trace>> {
        let replay = self.controls.open(path).map_err(|error| {
            Error::other(format!(
                "a kept replay cannot be read: {error}\nhelp: delete it, if the input's type has changed"
            ))
        })?;
        let mut turns = self.controls.turns(&replay).into_iter();
        self.trace(start, true, &mut |_| turns.next().map(Ok))
    }

    fn trace(
        &self,
        start: &[u8],
        scans: bool,
        next: &mut dyn FnMut(&World) -> Option<Result<Turn, Fault>>,
    ) -> Result<Option<Trace>> {
        self.with_world(start, |world| {
            let (none, mut turns) = (Tempos::default(), Vec::new());
            let mut observer = Observer::new(self, &none);
            while let Some(turn) = next(world) {
                let outcome = turn.and_then(|turn| {
                    let sight = self.step(world, turns.push_mut(turn), None)?;
                    if scans { observer.check(world) } else { Ok(()) }.map(|()| sight)
                });
                match outcome {
                    Err(fault) => return Ok(Some(Trace { turns, fault })),
                    Ok(sight) if sight.is_over => break,
                    Ok(_) => {}
                }
            }
            Ok(None)
        })
    }

    /// Writes a trace as a replay in `folder`. Its name follows from its contents, so no other is overwritten.
    pub fn keep(&self, start: &[u8], trace: &Trace, folder: &Path) -> Result<PathBuf> {
        let bytes = self.with_world(start, |world| {
            let mut recorder = self.controls.recorder(self.registry, world)?;
            let (last, others) =
                trace.turns.split_last().map_or((None, &[][..]), |(last, others)| (Some(last), others));
            for turn in others {
                turn.queue(world);
                self.schedule.run(world, turn.delta)?;
                recorder.record(world)?;
            }
            // A tick that fails may end early, or in a state that has no checksum. An empty schedule takes its input.
            if let Some(turn) = last {
                recorder = recorder.with_checksum_every(u64::MAX);
                turn.queue(world);
                Schedule::new().run(world, turn.delta)?;
                recorder.record(world)?;
            }
            Ok(recorder.to_bytes()?)
        })?;
        let words =
            trace.fault.name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut name = words.map(|word| word.to_ascii_lowercase() + "-").collect::<String>();
        name.truncate(60);
        let path = folder.join(format!("{name}{:08x}.replay", hash_bytes(&bytes) as u32));
        fs::create_dir_all(folder).map_err(|error| in_folder(folder, &error))?;
        dacapo::data::write_file(&path, bytes)?;
        Ok(path)
    }
}

/// The replays in a folder, by name.
pub(crate) fn kept_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = match listed {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        listed => listed.map_err(|error| in_folder(folder, &error))?,
    };
    // Hidden files are an editor's or the system's, such as the `._` twins that macOS leaves on other disks.
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "replay") && !is_hidden(path));
    paths.sort();
    Ok(paths)
}

fn in_folder(folder: &Path, error: &io::Error) -> Error {
    Error::other(format!("{} cannot serve as the folder of replays: {error}", folder.display()))
}
