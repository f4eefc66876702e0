//! Reading a replay's ticks where no one place knows the types of both its inputs and its commands.

use std::path::Path;

use serde::{Serialize, de::DeserializeOwned};

use super::play::{Frame, ReadList, Replay, read_list, read_no_commands};
use crate::data::DataError;
use crate::world::Inputs;

/// Reads a tick's inputs, or its commands, as values of one type.
#[derive(Clone, Copy, Debug)]
pub struct ListReader(ReadList);

impl ListReader {
    /// A reader of `T`s.
    pub fn of<T: Serialize + DeserializeOwned + Send + Sync + 'static>() -> Self {
        Self(read_list::<T>)
    }

    /// Opens a replay whose inputs this reads.
    pub fn open(self, path: &Path, commands: Option<Self>) -> Result<Replay, DataError> {
        Replay::read_file(path, self.0, commands.map_or(read_no_commands, |commands| commands.0))
    }
}

/// What one tick of a replay is given. A list that is asked for as another type than it was read as is empty.
#[derive(Clone, Copy)]
pub struct RecordedTick<'a> {
    /// Its seconds.
    pub delta: f32,
    inputs: &'a Inputs,
}

impl<'a> RecordedTick<'a> {
    /// Each tick of a replay.
    pub fn all(replay: &'a Replay) -> impl Iterator<Item = Self> {
        replay.frames.iter().filter_map(|frame| match frame {
            Frame::Tick { delta, inputs, .. } => Some(Self { delta: *delta, inputs }),
            Frame::State(_) => None,
        })
    }

    /// Each player's input.
    pub fn inputs<I: 'static>(self) -> &'a [(usize, I)] {
        self.inputs.get().unwrap_or_default()
    }

    /// The players' commands.
    pub fn commands<C: 'static>(self) -> &'a [(usize, C)] {
        self.inputs.commands().unwrap_or_default()
    }

    /// Who left, and who joined.
    pub fn roster(self) -> [&'a [usize]; 2] {
        self.inputs.occasional.as_deref().map_or([&[][..]; 2], |it| [&it.left[..], &it.joined[..]])
    }
}
