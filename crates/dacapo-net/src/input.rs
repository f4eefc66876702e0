//! A game's input, and the fixed-size form in which ggrs carries it.

use bincode::Options;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// What one player does in one tick. Any type with these traits will do, if each value encodes to at most 32
/// bytes.
///
/// The default value stands for a player who does nothing, as in the first ticks of the input delay.
pub trait NetInput: Clone + Default + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<I: Clone + Default + Serialize + DeserializeOwned + Send + Sync + 'static> NetInput for I {}

/// An input's bytes.
///
/// ggrs never sees the game's own type. It would judge a guess with `==`, to which 0.0 and -0.0 are the same,
/// and it splits a spectator's packet evenly, which breaks an enum. Every peer, the sender too, plays what
/// [`unpack`](Self::unpack) gives, so a field that serde skips cannot cause a desync either.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Packed {
    len: u8,
    bytes: [u128; 2],
}

const MOST: usize = 32;

fn encoding() -> impl Options {
    bincode::options().with_fixint_encoding()
}

impl Packed {
    /// Its size in a datagram, before ggrs compresses the zeros away.
    pub const SIZE: usize = 1 + MOST;

    /// Packs the input that was given at a tick, or with `None` the type's default.
    pub fn new<I: NetInput>(input: &I, tick: Option<u64>) -> Result<Self> {
        let problem = |what: String| {
            let name = std::any::type_name::<I>();
            Error::setup(match tick {
                Some(tick) => format!("the input given at tick {tick}, a value of {name}, {what}"),
                None => format!("the default value of the input type {name} {what}"),
            })
        };
        let mut bytes = encoding().serialize(input).map_err(|error| problem(format!("cannot be encoded: {error}")))?;
        let len = bytes.len();
        if len > MOST {
            let help = "\nhelp: spread it over several ticks; a list or a string takes 8 bytes besides its contents";
            let help = if tick.is_some() { help } else { "" };
            return Err(problem(format!("takes {len} bytes, and the most is {MOST}{help}")));
        }
        encoding().deserialize::<I>(&bytes).map_err(|error| problem(format!("cannot be decoded: {error}")))?;
        bytes.resize(MOST, 0);
        let (halves, _) = bytes.as_chunks();
        Ok(Self { len: len as u8, bytes: [u128::from_le_bytes(halves[0]), u128::from_le_bytes(halves[1])] })
    }

    /// Bytes that are no `I` count as the default, on every peer alike.
    pub fn unpack<I: NetInput>(self) -> I {
        let halves = self.bytes.map(u128::to_le_bytes);
        let bytes = halves.as_flattened().get(..self.len.into()).filter(|bytes| !bytes.is_empty());
        bytes.and_then(|bytes| encoding().deserialize(bytes).ok()).unwrap_or_default()
    }

    pub fn len(self) -> u8 {
        self.len
    }
}
