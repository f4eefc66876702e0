//! Why a client could not start, or ended.

use std::fmt;

use dacapo::data::DataError;

use crate::Reason;

/// Why a client could not start or take a command, or why it ended.
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range, or an input or a command cannot be sent.
    #[non_exhaustive]
    Setup {
        /// What is wrong with it.
        problem: String,
    },
    /// The relay refused this client, or sent it away.
    #[non_exhaustive]
    Refused {
        /// Why.
        reason: Reason,
        /// The same in words. After a mismatch, it has a line for each part that differs.
        detail: String,
    },
    /// The relay could not be reached, at first or after a break, within the timeout.
    #[non_exhaustive]
    Unreachable {
        /// What went wrong last.
        cause: String,
    },
    /// A system failed, or the world could not be recorded, checksummed or saved.
    World(dacapo::Error),
    /// The client has already ended with an error.
    Over,
}

impl Error {
    pub(crate) fn setup(problem: impl fmt::Display) -> Self {
        Self::Setup { problem: problem.to_string() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Setup { problem } => f.write_str(problem),
            Self::Refused { reason: Reason::Shutdown, detail } => f.write_str(detail),
            Self::Refused { detail, .. } => write!(f, "refused by the relay: {detail}"),
            Self::Unreachable { cause } => write!(f, "cannot reach the relay: {cause}"),
            Self::World(error) => error.fmt(f),
            Self::Over => f.write_str("the client has already ended"),
        }
    }
}

/// The same as `Display`, because this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl From<dacapo::Error> for Error {
    fn from(error: dacapo::Error) -> Self {
        Self::World(error)
    }
}

impl From<DataError> for Error {
    fn from(error: DataError) -> Self {
        Self::World(error.into())
    }
}

/// So that `?` works in a `main` that returns dacapo's `Result`.
impl From<Error> for dacapo::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::World(error) => error,
            error => Self::other(error),
        }
    }
}

/// Text from the network, without the control characters that could give a terminal orders.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(|it| if it.is_control() && it != '\n' { char::REPLACEMENT_CHARACTER } else { it }).collect()
}
