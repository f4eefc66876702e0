//! What is wrong with a mod, and where.

use std::fmt;

use dacapo::__private::tame;
use dacapo::data::DataError;

/// Why a mod could not be loaded, or its script failed. It prints as one line:
///
/// ```text
/// mod `plague`: mods/plague/rules.rhai:14:9: plague/mana has no field `nw`; did you mean `now`?
/// ```
///
/// A script's failure is its system's error, and [`dacapo::Error::downcast_ref`] gives this.
#[derive(Clone)]
pub struct ModError {
    name: Option<String>,
    file: Option<String>,
    position: Option<(usize, usize)>,
    /// All that follows the mod's name.
    text: String,
}

pub(crate) type Result<T, E = ModError> = std::result::Result<T, E>;

impl ModError {
    /// The mod's name, if its manifest could be read.
    pub fn mod_name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The file at fault.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The line and column in that file, counted from 1.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.position
    }

    pub(crate) fn new(file: &str, position: Option<(usize, usize)>, message: impl fmt::Display) -> Self {
        let place = position.map_or(String::new(), |(line, column)| format!(":{line}:{column}"));
        let text = format!("{}{place}: {}", tame(file, 400), tame(&message.to_string(), 2000));
        Self { name: None, file: Some(file.into()), position, text }
    }

    pub(crate) fn in_mod(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }
}

impl From<DataError> for ModError {
    fn from(error: DataError) -> Self {
        Self { name: None, file: error.file().map(Into::into), position: error.position(), text: error.to_string() }
    }
}

impl From<ModError> for dacapo::Error {
    fn from(error: ModError) -> Self {
        Self::other(error)
    }
}

impl fmt::Display for ModError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.iter().try_for_each(|name| write!(f, "mod `{name}`: "))?;
        f.write_str(&self.text)
    }
}

/// The same as `Display`, since that is what `unwrap` and a failing `main` print.
impl fmt::Debug for ModError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ModError {}
