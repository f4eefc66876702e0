//! Notices when data files are saved.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::data::error::{DataError, DataErrorKind};

/// Tells when any of some files has been written, so that a game can [reload](super::Scene::reload) them. It needs the
/// feature `watch`.
///
/// It watches their folders, since many editors save by replacing a file. One save may be reported twice, first
/// with the file half written: a reload then fails and changes nothing, and the second report brings the rest.
///
/// ```no_run
/// # use dacapo::{data::FileWatcher, prelude::*};
/// # let (registry, mut world) = (Registry::new(), World::new());
/// let mut units = registry.open_scene("units.json")?.linked("units");
/// let watcher = FileWatcher::new(["units.json"])?;
/// // Each frame:
/// if watcher.changed()
///     && let Err(error) = registry.open_scene("units.json").and_then(|new| units.reload(&mut world, new))
/// {
///     eprintln!("{error}");
/// }
/// # Ok::<(), dacapo::Error>(())
/// ```
pub struct FileWatcher {
    changed: Arc<AtomicBool>,
    _folders: RecommendedWatcher,
}

impl FileWatcher {
    /// Starts watching, on a thread of its own that ends when this is dropped.
    ///
    /// # Errors
    /// If a file does not exist, or the system cannot watch it.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, DataError> {
        let real = |path: &Path| path.canonicalize().map_err(|error| failed(error).in_file(path.display()));
        Self::start(paths.into_iter().map(|path| real(path.as_ref())).collect::<Result<_, _>>()?)
    }

    fn start(files: Vec<PathBuf>) -> Result<Self, DataError> {
        let changed = Arc::new(AtomicBool::new(false));
        // Systems spell the folder in an event in different ways, so only the file's own name is compared.
        let names: Vec<OsString> = files.iter().filter_map(|file| Some(file.file_name()?.into())).collect();
        let is_ours = move |path: &PathBuf| names.iter().any(|name| path.file_name() == Some(name));
        let flag = changed.clone();
        let mut folders = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // After an error or an overflow, anything may have happened.
            let matters =
                |event: Event| event.need_rescan() || !event.kind.is_access() && event.paths.iter().any(&is_ours);
            flag.fetch_or(event.ok().is_none_or(matters), Relaxed);
        })
        .map_err(failed)?;
        for file in &files {
            let watched = folders.watch(file.parent().unwrap_or(file), RecursiveMode::NonRecursive);
            watched.map_err(|error| failed(error).in_file(file.display()))?;
        }
        Ok(Self { changed, _folders: folders })
    }

    /// Whether a file has been written, replaced or removed since the last call. It does not wait.
    pub fn changed(&self) -> bool {
        self.changed.swap(false, Relaxed)
    }
}

fn failed(cause: impl fmt::Display) -> DataError {
    DataError::new(DataErrorKind::Io, format!("cannot watch the file: {cause}"))
}

impl fmt::Debug for FileWatcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileWatcher").finish_non_exhaustive()
    }
}
