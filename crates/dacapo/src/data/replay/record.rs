//! Recording a replay.

use std::convert::Infallible;
use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::frame;
use crate::base::{Error, ErrorKind, Result};
use crate::data::codec::binary::{FileWriter, Format, encode};
use crate::data::{DataError, Registry, write_file};
use crate::world::{Inputs, World};

/// Records a game as it is played, for a [`Replay`](super::Replay).
///
/// ```
/// use dacapo::data::{Recorder, Replay};
/// # use dacapo::prelude::*;
/// # let (registry, game, mut world) = (Registry::new(), Schedule::new(), World::new());
///
/// let mut recorder = Recorder::new::<u8>(&registry, &mut world)?;
/// for keys in [0_u8, 3, 1] {
///     world.queue_input(0, keys);
///     game.run(&mut world, 1.0 / 60.0)?;
///     recorder.record(&mut world)?;
/// }
///
/// let mut again = World::new();
/// Replay::from_bytes::<u8>(&recorder.to_bytes()?)?.play(&registry, &mut again, &game)?;
/// assert_eq!(registry.checksum(&mut again)?, registry.checksum(&mut world)?);
/// # Ok::<(), dacapo::Error>(())
/// ```
pub struct Recorder {
    registry: Registry,
    write_inputs: fn(&Inputs, &mut Vec<u8>) -> Result,
    write_commands: fn(&Inputs, &mut Vec<u8>) -> Result,
    interval: u64,
    frames: FileWriter,
    ends: Vec<End>,
    /// How many frames lead to the present. The rest were rewound, and stay until something replaces them.
    len: usize,
}

/// Where a frame's bytes end, and the state that it leads to, as the world's id and its `moment`.
#[derive(Clone, Copy)]
struct End {
    offset: usize,
    state: (u64, u64),
    /// Whether it, or a frame before it, needs format 2.
    full: bool,
}

impl Recorder {
    /// Starts a replay at the world's present state. `I` is the type of the game's input, or `()` if it has none.
    ///
    /// # Errors
    /// If the world cannot be saved.
    pub fn new<I: Serialize + 'static>(registry: &Registry, world: &mut World) -> Result<Self> {
        let write_inputs = |inputs: &Inputs, bytes: &mut Vec<u8>| Ok(encode(&[inputs.get::<I>()?], bytes)?);
        let (registry, frames) = (registry.clone(), FileWriter::default());
        let write_commands = |inputs: &Inputs, bytes: &mut Vec<u8>| match inputs.commands::<Infallible>() {
            Ok(_) => Ok(encode(&[[(); 0]], bytes)?),
            Err(_) => Err(Error::new(
                ErrorKind::NotAllowed,
                "the tick has players' commands, of a type that the recorder was not told",
            )
            .help("name it with `Recorder::with_commands`")),
        };
        let mut recorder =
            Self { registry, write_inputs, write_commands, interval: 1, frames, ends: Vec::new(), len: 0 };
        recorder.cut(world)?;
        Ok(recorder)
    }

    /// Names the type of the [players' commands](World::queue_command), for a game that has them. Read such a replay
    /// with [`Replay::open_with_commands`](super::Replay::open_with_commands).
    #[must_use]
    pub fn with_commands<C: Serialize + 'static>(self) -> Self {
        Self { write_commands: |inputs, bytes| Ok(encode(&[inputs.commands::<C>()?], bytes)?), ..self }
    }

    /// Takes a checksum only at the ticks that are multiples of `ticks`, instead of at each. Playback then
    /// notices a difference at the next of those.
    #[must_use]
    pub fn with_checksum_every(self, ticks: u64) -> Self {
        Self { interval: ticks.max(1), ..self }
    }

    /// Adds the tick that has just run. Call it after each one.
    ///
    /// If the world was rewound to a recorded tick, the replay follows: it holds the ticks that led to the
    /// present. If nothing has happened since the last call, it does nothing.
    ///
    /// # Errors
    /// With [`ErrorKind::Edited`] if a tick was missed, or the world was edited or loaded between ticks, since
    /// inputs alone would not lead here. Nothing is added then; [`cut`](Self::cut) goes on from there.
    pub fn record(&mut self, world: &mut World) -> Result {
        let (id, now) = (world.journal.world, world.moment());
        let last = world.journal.last_tick.clone().filter(|last| last.to == now);
        let ending_at = |moment| self.ends.iter().rposition(|end| end.state == (id, moment)).map(|at| at + 1);
        // Looking for the tick's start first keeps the usual call from searching every frame.
        let before = last.as_ref().and_then(|last| ending_at(last.from));
        let (Some(last), Some(before)) = (last, before) else {
            self.len = ending_at(now).ok_or_else(|| not_recordable(world.tick()))?;
            return Ok(());
        };
        if self.ends.get(before).is_some_and(|end| end.state == (id, now)) {
            self.len = before + 1;
            return Ok(());
        }
        let (mut frame, checked) = (FileWriter::default(), last.tick.is_multiple_of(self.interval));
        let occasional = last.inputs.occasional.as_deref();
        let kinds = [[frame::TICK, frame::CHECKED_TICK], [frame::FULL_TICK, frame::CHECKED_FULL_TICK]];
        frame.number(kinds[usize::from(occasional.is_some())][usize::from(checked)].into());
        frame.number(last.delta.to_bits().into());
        let mut inputs = Vec::new();
        (self.write_inputs)(&last.inputs, &mut inputs)?;
        frame.bytes(&inputs);
        if let Some(occasional) = occasional {
            for players in [&occasional.left, &occasional.joined] {
                frame.count(players.len());
                players.iter().for_each(|&player| frame.count(player));
            }
            let mut commands = Vec::new();
            (self.write_commands)(&last.inputs, &mut commands)?;
            frame.bytes(&commands);
        }
        if checked {
            frame.number(self.registry.checksum(world)?);
        }
        self.push(before, &frame, occasional.is_some(), world);
        Ok(())
    }

    /// Adds a whole save of the present state, which playback jumps to. Call it after an edit or a load.
    ///
    /// # Errors
    /// If the world cannot be saved.
    pub fn cut(&mut self, world: &mut World) -> Result {
        let mut frame = FileWriter::default();
        frame.number(frame::STATE.into());
        frame.bytes(Format::SAVE.open(&self.registry.save_bytes(world)?)?.0);
        self.push(self.len, &frame, false, world);
        Ok(())
    }

    fn offset(&self, frames: usize) -> usize {
        self.ends[..frames].last().map_or(0, |end| end.offset)
    }

    fn push(&mut self, after: usize, frame: &FileWriter, full: bool, world: &mut World) {
        self.frames.0.truncate(self.offset(after));
        self.frames.0.extend_from_slice(&frame.0);
        self.ends.truncate(after);
        let full = full || self.ends.last().is_some_and(|end| end.full);
        self.ends.push(End { offset: self.frames.0.len(), state: (world.journal.world, world.moment()), full });
        self.len = after + 1;
    }

    /// The replay so far, as the contents of a file. Recording can go on.
    pub fn to_bytes(&self) -> Result<Vec<u8>, DataError> {
        let format = if self.ends[self.len - 1].full { Format::REPLAY } else { Format::PLAIN_REPLAY };
        format.seal(|output| {
            output.count(self.len);
            output.0.extend_from_slice(&self.frames.0[..self.offset(self.len)]);
            Ok(())
        })
    }

    /// Writes the replay so far to a file, as safely as [`Registry::save`] does.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), DataError> {
        write_file(path, self.to_bytes()?)
    }
}

fn not_recordable(tick: u64) -> Error {
    let message = format!("tick {tick} does not follow from the replay: a tick was missed, or the world was edited");
    Error::new(ErrorKind::Edited, message).help("call `record` after every tick, and `cut` after an edit or a load")
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("bytes", &self.offset(self.len)).finish_non_exhaustive()
    }
}
