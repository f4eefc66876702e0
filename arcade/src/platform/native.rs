use anyhow::{Context, Result, ensure};
use dacapo::data::{Recorder, Replay, Scene};
use dacapo::{Registry, World};
use indicatif::{ProgressBar, ProgressStyle};
use serde::{Serialize, de::DeserializeOwned};
use std::ffi::OsString;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Prepares the platform, and returns the command line.
pub fn start() -> Vec<OsString> {
    std::env::args_os().collect()
}

/// Prints a line on standard output. A reader that has stopped listening is not an error.
pub fn print(line: &str) -> io::Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Prints a line on standard error.
pub fn print_error(line: &str) {
    // There is nowhere left to report that this failed.
    let _ = writeln!(io::stderr(), "{line}");
}

/// Prints a line that is neither a result nor an error, on standard error.
pub fn print_note(line: &str) {
    print_error(line);
}

/// Seconds since some fixed moment.
pub fn now() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64()
}

/// Replaces a world's state with a save's.
pub fn load(registry: &Registry, world: &mut World, path: &Path) -> Result<()> {
    Ok(registry.load(world, path)?)
}

/// Whether a second reading would give the same bytes, as one of a pipe would not.
pub fn can_read_again(path: &Path) -> bool {
    path.is_file()
}

/// Reads a scene.
pub fn open_scene(registry: &Registry, path: &Path) -> Result<Scene> {
    Ok(registry.open_scene(path)?)
}

/// Reads a replay whose inputs are `I`s.
pub fn open_replay<I: Serialize + DeserializeOwned + Send + Sync + 'static>(path: &Path) -> Result<Replay> {
    Ok(Replay::open::<I>(path)?)
}

/// Writes a replay.
pub fn save_replay(recorder: &Recorder, path: &Path) -> Result<()> {
    Ok(recorder.save(path)?)
}

/// Writes a save.
pub fn save(registry: &Registry, world: &World, path: &Path) -> Result<()> {
    Ok(registry.save(world, path)?)
}

/// Writes a whole file.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    Ok(dacapo::data::write_file(path, bytes)?)
}

/// Refuses a place where no file could be written, so that nobody plays for an hour to learn it.
pub fn check_destination(path: &Path) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
    let read_only = path.metadata().is_ok_and(|old| old.permissions().readonly());
    ensure!(!read_only, "cannot write {}: it is read-only", path.display());
    ensure!(folder.is_dir(), "cannot write {}: there is no folder {}", path.display(), folder.display());
    Ok(())
}

/// Sets how many threads the games use.
pub fn use_threads(threads: usize) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
    pool.with_context(|| format!("cannot start {threads} threads"))
}

/// Leaves the processor to others while there is no tick to play.
pub fn wait_a_moment() {
    std::thread::sleep(Duration::from_millis(1));
}

/// Calls `open`, which runs a window and calls its argument once that has appeared. Returns whether it did.
///
/// miniquad panics when it finds no display or no OpenGL, so a panic before then is caught, and shown as one line.
pub fn open_window(open: impl FnOnce(fn())) -> bool {
    static OPENED: AtomicBool = AtomicBool::new(false);
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(target_os = "linux") && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") {
        return false;
    }
    panic::set_hook(Box::new(|panic| {
        print_error(&format!("Cannot open a window: {}", panic.payload_as_str().unwrap_or("no reason was given")));
    }));
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        open(|| {
            drop(panic::take_hook());
            OPENED.store(true, Relaxed);
        });
    }));
    drop(panic::take_hook());
    match outcome {
        Err(cause) if OPENED.load(Relaxed) => panic::resume_unwind(cause),
        _ => OPENED.load(Relaxed),
    }
}

/// A progress bar, which appears on a terminal once the work has taken a second.
pub struct Progress {
    bar: ProgressBar,
    due: f64,
}

impl Progress {
    /// A bar for `total` ticks.
    pub fn new(total: u64) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} ticks, {eta} left");
        let bar = ProgressBar::new(total).with_style(style.expect("the template is valid"));
        Self { bar, due: now() + 1.0 }
    }

    /// Shows that `done` ticks have run.
    pub fn set(&self, done: u64) {
        if now() > self.due {
            self.bar.set_position(done);
        }
    }
}
