//! The error of everything in this module.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

/// Why data could not be read or written, and where.
///
/// It prints as one line that gives the place, the cause and, where one is known, the fix:
///
/// ```text
/// arena.json:14:9: turret has no field `gunPower` (entity "tank0"); did you mean `gun_power`?
/// ```
pub struct DataError(Box<DataErrorDetails>);

/// The kinds of [`DataError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DataErrorKind {
    /// A file could not be read or written.
    Io,
    /// The text is not JSON, or repeats a key.
    Syntax,
    /// The bytes are of another kind, cut short, altered or inconsistent.
    Damaged,
    /// The file, or a type in it, has a version that this program does not know.
    Version,
    /// The input is past one of the stated limits.
    Limit,
    /// The world holds state of a type that is not registered.
    Unregistered,
    /// Nothing is registered under that name.
    UnknownType,
    /// The type has no such field.
    UnknownField,
    /// A value does not fit its type.
    Invalid,
    /// The entity, prefab, component or resource that was named is absent, or the name is ambiguous.
    NotFound,
    /// Prefabs or entities extend or contain one another.
    Cycle,
    /// An upgrade function failed.
    Migration,
    /// A delta needs a state that its receiver does not hold.
    WrongBase,
    /// A scene cannot be reloaded: it is not linked, or the world is in a network match.
    NotAllowed,
}

/// One step from a value to a part of it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PathStep {
    Key(String),
    Index(usize),
}

/// What is wrong with a key of the object that an error's path leads to.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum KeyFault {
    Unknown(String),
    Missing(&'static str),
    /// Given under its name and under an alias.
    Twice(&'static str),
}

struct DataErrorDetails {
    kind: DataErrorKind,
    message: String,
    help: Option<String>,
    file: Option<String>,
    position: Option<(usize, usize)>,
    /// Whose value it was: `entity "tank0"` or `prefab "tank"`.
    owner: Option<String>,
    type_name: Option<String>,
    path: Vec<PathStep>,
    key: Option<KeyFault>,
    /// Which of the values being merged was at fault.
    layer: Option<usize>,
    missing_mods: Vec<String>,
}

pub(crate) type Result<T, E = DataError> = std::result::Result<T, E>;

impl DataError {
    /// What kind of thing went wrong.
    pub fn kind(&self) -> DataErrorKind {
        self.0.kind
    }

    /// The file that was being read or written.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line and column in a JSON text, counted from 1.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.0.position
    }

    /// The registered name of the component, resource or event at fault.
    pub fn type_name(&self) -> Option<&str> {
        self.0.type_name.as_deref()
    }

    /// The path to the field at fault within its value, such as `wheels[2].radius`.
    pub fn field(&self) -> Option<String> {
        let mut path = self.0.path.clone();
        path.extend(match &self.0.key {
            Some(KeyFault::Unknown(key)) => Some(PathStep::Key(key.clone())),
            Some(KeyFault::Missing(key) | KeyFault::Twice(key)) => Some(PathStep::Key((*key).into())),
            None => None,
        });
        (!path.is_empty()).then(|| path_text("", &path))
    }

    /// The mods that a save needs and the program lacks, sorted. To load it without them, give each to
    /// [`Registry::dropped_mod`](crate::Registry::dropped_mod).
    pub fn missing_mods(&self) -> &[String] {
        &self.0.missing_mods
    }

    #[cold]
    pub(crate) fn new(kind: DataErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(DataErrorDetails {
            kind,
            message: message.into(),
            help: None,
            file: None,
            position: None,
            owner: None,
            type_name: None,
            path: Vec::new(),
            key: None,
            layer: None,
            missing_mods: Vec::new(),
        }))
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(DataErrorKind::Invalid, message)
    }

    pub(crate) fn damaged(message: impl Display) -> Self {
        Self::new(DataErrorKind::Damaged, format!("the data is damaged: {message}"))
    }

    pub(crate) fn too_deep(limit: usize) -> Self {
        Self::new(DataErrorKind::Limit, format!("nested deeper than the limit of {limit} levels"))
    }

    pub(crate) fn too_large(limit: usize) -> Self {
        Self::new(DataErrorKind::Limit, format!("larger than the limit of {limit} bytes"))
    }

    /// Takes each mod, with the name of one of its types.
    pub(crate) fn needs_mods(mods: BTreeMap<&str, &str>) -> Self {
        let list = Vec::from_iter(mods.iter().map(|(name, of)| format!("{} (for {})", quote(name), quote(of))));
        let noun = if mods.len() == 1 { "a mod" } else { "mods" };
        let message = format!("the save needs {noun} that this program lacks: {}", list.join(", "));
        let mut error = Self::new(DataErrorKind::UnknownType, message);
        error.0.missing_mods = mods.into_keys().map(String::from).collect();
        error.help("add each, or load without its state with `Registry::dropped_mod`")
    }

    pub(crate) fn ambiguous_option() -> Self {
        Self::invalid("`Some(None)` and `Some(())` would be read back as `None`").help("use an enum of your own")
    }

    /// Restates an error in reading back a value that is being written.
    pub(crate) fn unloadable(mut self) -> Self {
        let help = match self.0.key.take() {
            Some(KeyFault::Missing(_)) => "a field that is skipped needs `#[serde(default)]`",
            _ => "`Deserialize` must accept what `Serialize` writes",
        };
        (self.0.kind, self.0.message) = (DataErrorKind::Invalid, format!("would not load again: {}", self.0.message));
        self.help(help)
    }

    pub(crate) fn unknown_key(key: &str, known: &[&str]) -> Self {
        let message = format!("has no field {}", quote(key));
        let mut error = Self::new(DataErrorKind::UnknownField, message).suggest(key, known);
        error.0.key = Some(KeyFault::Unknown(key.into()));
        error
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Adds to the help that there is.
    pub(crate) fn more_help(mut self, more: String) -> Self {
        self.0.help = Some(self.0.help.take().map_or_else(|| more.clone(), |help| format!("{help} ({more})")));
        self
    }

    /// Offers the name nearest to `wrong`, or else lists the names if they are few.
    pub(crate) fn suggest(self, wrong: &str, known: &[&str]) -> Self {
        match crate::base::nearest(wrong, known) {
            Some(name) => self.help(format!("did you mean {}?", quote(name))),
            None if (1..=12).contains(&known.len()) => {
                let names: Vec<_> = known.iter().map(|name| quote(name)).collect();
                self.help(format!("expected one of {}", names.join(", ")))
            }
            None => self,
        }
    }

    // Context is added from the inside out, so each of these keeps what is already there.

    pub(crate) fn in_file(mut self, file: impl Display) -> Self {
        self.0.file.get_or_insert_with(|| file.to_string());
        self
    }

    pub(crate) fn at(mut self, position: (usize, usize)) -> Self {
        self.0.position.get_or_insert(position);
        self
    }

    pub(crate) fn owned_by(mut self, owner: impl Display) -> Self {
        self.0.owner.get_or_insert_with(|| owner.to_string());
        self
    }

    pub(crate) fn in_type(mut self, name: &str) -> Self {
        self.0.type_name.get_or_insert_with(|| name.into());
        self
    }

    /// Restates an error in a value that is a whole file, and no registered type.
    pub(crate) fn in_document(mut self, subject: &str) -> Self {
        if matches!(self.0.key, Some(KeyFault::Missing(_))) {
            self.0.help = None;
        }
        if self.0.path.is_empty() { self.in_type(subject) } else { self }
    }

    pub(crate) fn in_layer(mut self, layer: usize) -> Self {
        self.0.layer.get_or_insert(layer);
        self
    }

    pub(crate) fn under(mut self, step: PathStep) -> Self {
        self.0.path.insert(0, step);
        self
    }

    pub(crate) fn under_key(self, key: &str) -> Self {
        self.under(PathStep::Key(key.into()))
    }

    pub(crate) fn path(&self) -> &[PathStep] {
        &self.0.path
    }

    pub(crate) fn key(&self) -> Option<&KeyFault> {
        self.0.key.as_ref()
    }

    pub(crate) fn layer(&self) -> Option<usize> {
        self.0.layer
    }
}

/// Shortens text from a file, and escapes what a terminal would act on.
pub(crate) fn tame(text: &str, limit: usize) -> String {
    let mut tamed = String::new();
    for (count, c) in text.chars().enumerate() {
        if count == limit {
            tamed.push('…');
            break;
        } else if c.is_control() {
            tamed.extend(c.escape_default());
        } else {
            tamed.push(c);
        }
    }
    tamed
}

/// A name from a file, as messages show it. What would make two names look alike is escaped: an accent that is stored
/// apart from its letter, and spaces that do not break or have no width.
pub(crate) fn quote(name: &str) -> String {
    let show = |c: char| match c {
        '\u{300}'..='\u{36f}' | '\u{3099}' | '\u{309a}' | '\u{a0}' | '\u{200b}' | '\u{feff}' => {
            c.escape_unicode().to_string()
        }
        _ => c.into(),
    };
    format!("`{}`", String::from_iter(tame(name, 80).chars().map(show)))
}

/// Spells a path the way Rust would: `turret.barrels[1].angle`.
pub(crate) fn path_text(root: &str, path: &[PathStep]) -> String {
    let mut text = root.to_owned();
    for step in path {
        text += &match step {
            PathStep::Key(key) if text.is_empty() => key.clone(),
            PathStep::Key(key) => format!(".{key}"),
            PathStep::Index(index) => format!("[{index}]"),
        };
    }
    text
}

impl Display for DataError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let details = &*self.0;
        match (&details.file, details.position) {
            (Some(file), Some((line, column))) => write!(f, "{file}:{line}:{column}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some((line, column))) => write!(f, "line {line}, column {column}: ")?,
            (None, None) => {}
        }
        let subject = tame(&path_text(self.type_name().unwrap_or(""), &details.path), 200);
        match (subject.is_empty(), details.key.is_some()) {
            (true, true) => f.write_str("the value ")?,
            (true, false) => {}
            (false, true) => write!(f, "{subject} ")?,
            (false, false) => write!(f, "{subject}: ")?,
        }
        f.write_str(&tame(&details.message, 2000))?;
        if let Some(owner) = &details.owner {
            write!(f, " ({})", tame(owner, 200))?;
        }
        details.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

/// The same as `Display`, since that is what `unwrap` and a failing `main` print.
impl fmt::Debug for DataError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for DataError {}

impl From<DataError> for crate::Error {
    fn from(error: DataError) -> Self {
        Self::new(crate::ErrorKind::Data, error.to_string()).caused_by(Box::new(error))
    }
}

impl From<crate::Error> for DataError {
    fn from(error: crate::Error) -> Self {
        use crate::ErrorKind::{Cycle, Limit, MissingComponent, MissingResource, NoSuchEntity};
        let kind = match error.kind() {
            NoSuchEntity | MissingComponent | MissingResource => DataErrorKind::NotFound,
            Cycle => DataErrorKind::Cycle,
            Limit => DataErrorKind::Limit,
            _ => DataErrorKind::Invalid,
        };
        Self::new(kind, error.to_string().replace("\nhelp: ", "; "))
    }
}

impl serde::ser::Error for DataError {
    fn custom<T: Display>(message: T) -> Self {
        Self::invalid(message.to_string())
    }
}

impl serde::de::Error for DataError {
    fn custom<T: Display>(message: T) -> Self {
        Self::invalid(message.to_string())
    }

    fn invalid_type(found: serde::de::Unexpected<'_>, expected: &dyn serde::de::Expected) -> Self {
        use serde::de::Unexpected;
        let found = match found {
            Unexpected::Unit => "null".into(),
            Unexpected::Seq => "a list".into(),
            Unexpected::Map => "an object".into(),
            Unexpected::Str(text) => format!("the text {:?}", tame(text, 80)),
            Unexpected::Float(number) => format!("{number:?}"),
            Unexpected::Signed(number) => number.to_string(),
            Unexpected::Unsigned(number) => number.to_string(),
            other => other.to_string(),
        };
        Self::invalid(format!("expected {expected}, found {found}"))
    }

    fn invalid_value(found: serde::de::Unexpected<'_>, expected: &dyn serde::de::Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_variant(variant: &str, known: &'static [&'static str]) -> Self {
        Self::invalid(format!("there is no variant {}", quote(variant))).suggest(variant, known)
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        Self::unknown_key(field, known)
    }

    fn missing_field(field: &'static str) -> Self {
        let mut error =
            Self::invalid(format!("lacks the field `{field}`")).help("give it a value, or give the type a default");
        error.0.key = Some(KeyFault::Missing(field));
        error
    }

    fn duplicate_field(field: &'static str) -> Self {
        let mut error = Self::invalid(format!("gives the field `{field}` twice, under different names"));
        error.0.key = Some(KeyFault::Twice(field));
        error
    }
}
