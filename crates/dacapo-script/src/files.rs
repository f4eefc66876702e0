//! Reading a mod's files, and no others.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::Path;
use std::{fmt, fs};

use dacapo::__private::{decode_text, hash_of, parse_as};

use crate::error::{ModError, Result};
use crate::manifest::{InnerPath, List, MANIFEST, Manifest};

/// Bytes in a manifest or a script, and in all of a mod's files.
const TEXT_BYTES: usize = 1 << 20;
const MOD_BYTES: usize = 64 << 20;

/// One mod: its manifest, and the files which that lists. Nothing in them has been run yet.
#[derive(Clone)]
pub struct Mod {
    pub(crate) manifest: Manifest,
    /// What errors call the manifest.
    pub(crate) manifest_file: String,
    pub(crate) schemas: Vec<TextFile>,
    pub(crate) scenes: Vec<TextFile>,
    pub(crate) scripts: Vec<TextFile>,
}

/// A file's text, with `\n` at the ends of its lines, and what errors call it.
#[derive(Clone)]
pub(crate) struct TextFile {
    pub name: String,
    pub text: String,
}

impl Mod {
    /// Reads the mod in a folder.
    ///
    /// # Errors
    /// If `mod.json` is missing or wrong, or a file that it lists is missing, too large or outside the folder. A link
    /// counts as the file that it leads to.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, ModError> {
        let folder = folder.as_ref();
        let refuse = |cause: &dyn fmt::Display| ModError::new(&folder.display().to_string(), None, cause);
        let root = fs::canonicalize(folder).map_err(|error| refuse(&error))?;
        if !root.is_dir() {
            return Err(refuse(&format_args!("expected a mod's folder, which holds its `{MANIFEST}`")));
        }
        Self::read(&|path| folder.join(path).display().to_string(), &|path, limit| read_within(&root, path, limit))
    }

    /// A mod whose files are in memory, as in a browser, each with its path within the mod.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn from_files(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> Result<Self, ModError> {
        let normal =
            |(path, bytes)| Some((InnerPath::try_from(String::from(AsRef::<str>::as_ref(&path))).ok()?, bytes));
        let files: BTreeMap<_, _> =
            files.into_iter().filter_map(normal).map(|(path, it)| (path.as_ref().to_owned(), it)).collect();
        Self::read(&str::to_owned, &|path, limit| {
            let bytes = files.get(path).ok_or_else(|| io::Error::other("the mod has no such file"))?.as_ref();
            Ok(bytes[..bytes.len().min(limit + 1)].to_vec())
        })
    }

    /// `fetch` returns more bytes than its limit only if the file is too large.
    fn read(label: &dyn Fn(&str) -> String, fetch: &dyn Fn(&str, usize) -> io::Result<Vec<u8>>) -> Result<Self> {
        let mut room = MOD_BYTES;
        let mut read = |path: &str, limit: usize| {
            let name = label(path);
            let bytes = fetch(path, limit.min(room)).map_err(|error| ModError::new(&name, None, error))?;
            if bytes.len() > limit.min(room) {
                let (what, limit) = if limit < room { ("this file", limit) } else { ("a mod", MOD_BYTES) };
                return Err(ModError::new(&name, None, format_args!("{what} may have at most {} MiB", limit >> 20)));
            }
            room -= bytes.len();
            let text = decode_text(&name, &bytes)?.replace("\r\n", "\n").replace('\r', "\n");
            Ok(TextFile { name, text })
        };
        let TextFile { name: manifest_file, text } = read(MANIFEST, TEXT_BYTES)?;
        let manifest: Manifest = parse_as(&manifest_file, "the manifest", &text)?;
        let mut read_all = |paths: &List<InnerPath>, limit| -> Result<Vec<_>> {
            paths.0.iter().map(|path| read(path.as_ref(), limit).map_err(|it| it.in_mod(&manifest.name.0))).collect()
        };
        let schemas = read_all(&manifest.schemas, MOD_BYTES)?;
        let scenes = read_all(&manifest.scenes, MOD_BYTES)?;
        let scripts = read_all(&manifest.scripts, TEXT_BYTES)?;
        Ok(Self { manifest, manifest_file, schemas, scenes, scripts })
    }

    /// The name in its manifest.
    pub fn name(&self) -> &str {
        &self.manifest.name.0
    }

    /// The version in its manifest.
    pub fn version(&self) -> &str {
        &self.manifest.version.0
    }

    /// The description in its manifest, which may be empty.
    pub fn description(&self) -> &str {
        &self.manifest.description
    }

    /// Its version and a hash of its files.
    pub(crate) fn signature(&self) -> String {
        let files =
            [&self.schemas, &self.scenes, &self.scripts].map(|files| Vec::from_iter(files.iter().map(|it| &it.text)));
        let hash = hash_of(&(&self.manifest.after, files)).expect("text can be hashed");
        format!("version {}, contents {hash:016x}", self.version())
    }
}

fn read_within(root: &Path, path: &str, limit: usize) -> io::Result<Vec<u8>> {
    let real = fs::canonicalize(root.join(path))?;
    if !real.starts_with(root) {
        return Err(io::Error::other("it is a link that leads out of the mod's folder"));
    }
    // Opening a pipe or a device could wait for ever.
    if !real.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    let mut bytes = Vec::new();
    fs::File::open(real)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl fmt::Debug for Mod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mod").field("name", &self.name()).field("version", &self.version()).finish_non_exhaustive()
    }
}
