//! What goes wrong, where, and what to do about it.

use std::fmt;

/// The result of a call that can fail with an [`Error`].
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why a call failed. The message names the entity, type or system; match on [`kind`](Self::kind).
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    message: String,
    system: Option<String>,
    cause: Option<Cause>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The entity was despawned, or never belonged to this world.
    NoSuchEntity,
    /// The entity lacks the component.
    MissingComponent,
    /// The world lacks the resource.
    MissingResource,
    /// A bundle holds one type twice.
    DuplicateComponent,
    /// The entity exists, but the query does not match it.
    NoMatch,
    /// A query that should match one entity matches none, or several.
    NotSingle,
    /// Two borrows could reach the same value, and one of them writes.
    Conflict,
    /// The call is not allowed there, such as a view writing state.
    NotAllowed,
    /// A relation would make an entity its own ancestor.
    Cycle,
    /// A `no_clone` value stands in the way of a copy.
    NotClonable,
    /// The snapshot or history belongs to another world.
    WrongWorld,
    /// The history does not hold the tick.
    TickNotHeld,
    /// The world was changed between ticks, so running them again would lose that change.
    Edited,
    /// A name is unknown, or is shared where it must be unique.
    BadName,
    /// A number is out of range, or a stated limit was reached.
    Limit,
    /// Data could not be read or written. [`Error::downcast_ref`] gives the `DataError`.
    Data,
    /// A replay, or a second run of the same ticks, gave another state.
    Diverged,
    /// A system panicked.
    Panic,
    /// An error of the program's own; see [`Error::other`].
    Other,
}

impl Error {
    /// Wraps a message or another error, so that a system can return it: `text.parse().map_err(Error::other)?`.
    /// A system may also return an error type of its own, or a `Box<dyn Error + Send + Sync>`.
    pub fn other(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        match cause.into().downcast::<Self>() {
            Ok(ours) => *ours,
            Err(cause) => Self::new(ErrorKind::Other, cause.to_string()).caused_by(cause),
        }
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The name of the system that failed, if one did.
    pub fn system(&self) -> Option<&str> {
        self.0.system.as_deref()
    }

    /// The error that was wrapped, if it is an `E`.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        self.0.cause.as_ref()?.downcast_ref()
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), system: None, cause: None }))
    }

    pub(crate) fn caused_by(mut self, cause: Cause) -> Self {
        self.0.cause = Some(cause);
        self
    }

    /// Notes which system the message is about.
    #[cfg(feature = "serde")]
    pub(crate) fn blaming(mut self, system: Option<String>) -> Self {
        self.0.system = system;
        self
    }

    pub(crate) fn help(mut self, help: impl fmt::Display) -> Self {
        self.0.message += &format!("\nhelp: {help}");
        self
    }

    /// Makes a system the subject of the message: "system `aim`", then `joint`, then the rest.
    #[cold]
    pub(crate) fn in_system(mut self, name: &str, joint: &str) -> Self {
        self.0.message.insert_str(0, &format!("system `{name}`{joint}"));
        self.0.system = Some(name.to_owned());
        self
    }

    /// Like [`in_system`](Self::in_system), for an observer.
    #[cold]
    pub(crate) fn in_observer(mut self, name: &str, joint: &str) -> Self {
        self.0.message.insert_str(0, &format!("observer `{name}`{joint}"));
        self.0.system = Some(name.to_owned());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

/// The same as `Display`, because this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        // The cause's own message is part of ours.
        self.0.cause.as_ref()?.source()
    }
}

/// So that `?` works on I/O in a function that returns this crate's [`Result`].
impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::other(cause)
    }
}

/// For the calls that panic on a programming error, and have a `try_` twin that does not.
#[inline(always)]
#[track_caller]
pub(crate) fn or_panic<T>(result: Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}
