//! A game's inputs and commands as bytes, and the code that knows their types.

use std::any::type_name;

use dacapo::__private::shape_of;
use dacapo::data::Recorder;
use dacapo::{History, Registry, World};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::protocol::Bytes;
use crate::{Error, Result};

/// The most levels of lists, structs and enums in a value, so that no peer can overflow the others' stacks.
const DEPTH: usize = 64;

/// A type that can be an input or a command. Any with these traits is one.
///
/// It travels as MessagePack without field names, so no field may be skipped only sometimes. Everyone, the sender too,
/// plays what the bytes decode to.
pub trait Payload: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Payload for T {}

/// `what` names the value in an error.
pub(crate) fn pack<T: Payload>(value: &T, most: usize, what: impl Fn() -> String) -> Result<Bytes> {
    let problem = |how: String| Error::setup(format_args!("{}, a value of {}, {how}", what(), type_name::<T>()));
    let bytes = rmp_serde::to_vec(value).map_err(|error| problem(format!("cannot be encoded: {error}")))?;
    if bytes.len() > most {
        return Err(problem(format!("takes {} bytes, and the most is {most}", bytes.len())));
    }
    unpack::<T>(&bytes).map_err(|error| problem(format!("cannot be decoded: {error}")))?;
    Ok(bytes.into())
}

fn unpack<T: Payload>(bytes: &[u8]) -> Result<T, rmp_serde::decode::Error> {
    // rmp-serde does not count the levels of enums, but does when it skips them.
    if bytes.len() >= DEPTH {
        let mut skipper = rmp_serde::Deserializer::from_read_ref(bytes);
        skipper.set_max_depth(DEPTH);
        IgnoredAny::deserialize(&mut skipper)?;
    }
    rmp_serde::from_slice(bytes)
}

/// What a client does with its game's types.
#[derive(Clone, Copy)]
pub(crate) struct Types {
    /// Bytes that are no input count as the default, on every machine alike.
    pub queue_input: fn(&mut World, usize, &[u8]),
    /// Bytes that are no command are left out, on every machine alike.
    pub queue_command: fn(&mut World, usize, &[u8]),
    pub new_recorder: fn(&Registry, &mut World) -> dacapo::Result<Recorder>,
    pub new_history: fn() -> History,
    /// Of the input and of the command.
    pub shapes: [u64; 2],
}

impl Types {
    pub fn of<I: Payload + Default, C: Payload>() -> Self {
        Self {
            queue_input: |world, seat, bytes| {
                let given = Some(bytes).filter(|bytes| !bytes.is_empty()).and_then(|bytes| unpack::<I>(bytes).ok());
                world.queue_input(seat, given.unwrap_or_default());
            },
            queue_command: |world, seat, bytes| {
                if let Ok(command) = unpack::<C>(bytes) {
                    world.queue_command(seat, command);
                }
            },
            new_recorder: |registry, world| Ok(Recorder::new::<I>(registry, world)?.with_commands::<C>()),
            // With a budget it keeps count of its bytes. The timeline does the dropping.
            new_history: || {
                let about = |command: &C| rmp_serde::to_vec(command).map_or(0, |bytes| bytes.len());
                History::with_budget(usize::MAX).with_command_heap(about)
            },
            shapes: [shape_of::<I>(), shape_of::<C>()],
        }
    }
}
