//! Reading a file without trusting its size, and replacing one so that a crash loses nothing.

use std::fs::{self, File, Permissions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use super::error::{DataError, DataErrorKind, Result};

/// How much of a file is read before deciding whether to read the rest.
pub(super) const START_BYTES: usize = 4096;

/// What stands before and after the number in a temporary file's name.
const TEMPORARY: (&str, &str) = (".dacapo-", ".tmp");

fn io_error(verb: &str, path: &Path, error: &io::Error) -> DataError {
    DataError::new(DataErrorKind::Io, format!("cannot {verb} the file: {error}")).in_file(path.display())
}

/// Reads a file if `check` accepts its first bytes and its length, which for a pipe is unknown.
///
/// `check` returns the most bytes to expect. One more is read, so that the caller can tell that there were more.
pub(super) fn read_file(path: &Path, check: &dyn Fn(&[u8], Option<u64>) -> Result<u64>) -> Result<Vec<u8>> {
    let failed = |error| io_error("read", path, &error);
    let (file, mut bytes) = (File::open(path).map_err(failed)?, Vec::new());
    let metadata = file.metadata().map_err(failed)?;
    (&file).take(START_BYTES as u64).read_to_end(&mut bytes).map_err(failed)?;
    let length = metadata.is_file().then_some(metadata.len());
    let most = check(&bytes, length).map_err(|error| error.in_file(path.display()))?;
    file.take((most + 1).saturating_sub(bytes.len() as u64)).read_to_end(&mut bytes).map_err(failed)?;
    Ok(bytes)
}

/// Writes a file so that, whatever fails, it holds either all of its old bytes or all of the new ones.
///
/// Saves and replays are written this way; call it for a [dump](super::Registry::dump) or a file of your own. The
/// bytes go to a temporary file beside the old one, which is flushed and renamed into place. If the process is
/// killed first, the next write to that folder removes the temporary file. A symbolic link is followed, the old
/// file's permissions are kept, and a pipe or a device is simply written to.
///
/// # Errors
/// If the file is read-only, or cannot be written.
pub fn write_file(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<(), DataError> {
    write(path.as_ref(), contents.as_ref()).map_err(|error| io_error("write", path.as_ref(), &error))
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let permissions = match fs::metadata(path) {
        Ok(old) if !old.is_file() => return fs::write(path, bytes),
        // A rename asks only the folder's permission, so the file's own is checked here.
        Ok(old) if old.permissions().readonly() => {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        Ok(old) => File::options().write(true).open(path).map(|_| Some(old.permissions()))?,
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    replace(&follow_links(path), bytes, permissions)
}

/// Where a chain of symbolic links ends, whether or not a file is there. Renaming over a link would cut it.
fn follow_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    // The system has just followed the chain, so it is shorter than this unless someone is changing it.
    std::iter::successors(Some(path.to_owned()), next).take(256).last().expect("the path itself comes first")
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn replace(target: &Path, bytes: &[u8], permissions: Option<Permissions>) -> io::Result<()> {
    let folder = folder_of(target);
    remove_abandoned(folder);
    let (temporary, mut file) = create_temporary(folder)?;
    let written = permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions));
    let written = written.and_then(|()| file.write_all(bytes)).and_then(|()| file.sync_all());
    // The first error is the one to report.
    written.and_then(|()| fs::rename(&temporary, target)).inspect_err(|_| _ = fs::remove_file(&temporary))?;
    // This makes the rename outlast a loss of power. Not every system can sync a folder, and the file is in place.
    _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Makes a file that is locked for as long as it is open, which tells other writers that its owner is alive.
fn create_temporary(folder: &Path) -> io::Result<(PathBuf, File)> {
    loop {
        let path = folder.join(format!("{}{}{}", TEMPORARY.0, RandomState::new().hash_one(()), TEMPORARY.1));
        let file = File::create_new(&path)?;
        // On a file system without locks, no writer can take one and remove the file either.
        _ = file.lock();
        // Another writer may have removed it just before it was locked.
        if path.try_exists()? {
            return Ok((path, file));
        }
    }
}

/// Removes the temporary files whose writers have died. A failure here is no reason not to write.
fn remove_abandoned(folder: &Path) {
    let is_temporary = |name: &str| {
        let number = name.strip_prefix(TEMPORARY.0).and_then(|rest| rest.strip_suffix(TEMPORARY.1));
        number.is_some_and(|number| number.parse::<u64>().is_ok())
    };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_temporary)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::open(entry.path())
            && file.try_lock_shared().is_ok()
        {
            _ = fs::remove_file(entry.path());
        }
    }
}
