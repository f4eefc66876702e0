//! Why a session could not start, or ended.

use std::fmt;
use std::time::Duration;

use crate::Peer;

/// Why a session could not start, or ended.
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range, or the input is too large to send.
    #[non_exhaustive]
    Setup {
        /// What is wrong with it.
        problem: String,
    },
    /// A peer never answered.
    #[non_exhaustive]
    NoAnswer {
        /// Who.
        peer: Peer,
        /// How long the session waited.
        waited: Duration,
    },
    /// A peer is not about to play the same game. No tick has run.
    #[non_exhaustive]
    Mismatch {
        /// Who.
        peer: Peer,
        /// What differs.
        difference: String,
    },
    /// A player fell silent.
    #[non_exhaustive]
    Lost {
        /// Who.
        peer: Peer,
        /// How long the session waited.
        waited: Duration,
    },
    /// A player ended its session.
    #[non_exhaustive]
    Left {
        /// Who.
        peer: Peer,
    },
    /// Every peer answers, but one of them holds the game up.
    #[non_exhaustive]
    Stalled {
        /// The one that is furthest behind.
        peer: Peer,
        /// How long no tick was confirmed.
        waited: Duration,
    },
    /// This spectator is so far behind that its host has given it up.
    FellBehind,
    /// Two peers ran the same inputs and got different states. The world has been put back to that tick.
    #[non_exhaustive]
    Desync {
        /// The first tick after which they differ.
        tick: u64,
        /// The two that found it.
        between: [Peer; 2],
    },
    /// A [`SyncTest`](crate::SyncTest) ran a tick again and got another state.
    #[non_exhaustive]
    NotRepeatable {
        /// The first tick that differed.
        tick: u64,
    },
    /// A system failed, or the world could not be recorded or checksummed.
    World(dacapo::Error),
    /// The session has already ended with an error.
    Over,
    /// For as long as the timeout, the system has refused all that a [`UdpSocket`](crate::UdpSocket) sent to a peer.
    #[non_exhaustive]
    Unreachable {
        /// Who.
        peer: Peer,
        /// Both addresses, and the system's error.
        cause: String,
    },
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
            Self::NoAnswer { peer, waited } => write!(
                f,
                "{peer} did not answer within {waited:?}\nhelp: check that each side has the other's address, \
                 and that no firewall or NAT is in the way"
            ),
            Self::Mismatch { peer, difference } => write!(f, "cannot play with {peer}: {difference}"),
            Self::Lost { peer, waited } => write!(f, "lost {peer}: nothing heard for {waited:?}"),
            Self::Left { peer } => write!(f, "{peer} left the game"),
            Self::Stalled { peer, waited } => write!(f, "{peer} answers, but has held the game up for {waited:?}"),
            Self::FellBehind => f.write_str("this spectator fell too far behind the host"),
            Self::Desync { tick, between: [one, other] } => {
                write!(f, "desync at tick {tick}: {one} and {other} ran the same inputs and got different states")
            }
            Self::NotRepeatable { tick } => write!(
                f,
                "tick {tick} gave another state when it was run again\nhelp: some rule depends on what is not in \
                 the world, such as a static, a clock, a transient or the order of a HashMap"
            ),
            Self::World(error) => error.fmt(f),
            Self::Unreachable { peer, cause } => write!(f, "cannot send to {peer}: {cause}"),
            Self::Over => f.write_str("the session has already ended"),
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

/// So that `?` works in a `main` that returns dacapo's `Result`.
impl From<Error> for dacapo::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::World(error) => error,
            error => Self::other(error),
        }
    }
}
