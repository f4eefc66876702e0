//! Reading a replay, and playing it.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::{Serialize, de::DeserializeOwned};

use super::frame;
use crate::data::binary::{Format, Input, decode, read_file, transcode};
use crate::data::json::{Codec, read_layers};
use crate::data::limits::FILE_BYTES;
use crate::data::{DataError, Registry};
use crate::error::{Error, ErrorKind, Result};
use crate::storage::{Kind, Pile};
use crate::system::Schedule;
use crate::world::{Inputs, World};

enum Frame {
    State(Box<[u8]>),
    Tick { delta: f32, inputs: Inputs, checksum: Option<u64> },
}

/// A game that a [`Recorder`](super::Recorder) wrote down. Cloning one is as cheap as cloning an `Arc`.
#[derive(Clone)]
pub struct Replay {
    /// The first is a state.
    frames: Arc<[Frame]>,
    file: Option<String>,
}

/// A replay that is being played one tick at a time, from [`Replay::start`].
///
/// A clone is cheap and keeps the place: to rewind a playback, keep one with each snapshot.
#[derive(Clone, Debug)]
pub struct Playback {
    replay: Replay,
    registry: Arc<Registry>,
    next: usize,
    /// The last tick that is known to be as recorded.
    agreed: u64,
}

fn read_inputs<I: Serialize + DeserializeOwned + Send + Sync + 'static>(mut bytes: &[u8]) -> Result<Inputs, DataError> {
    let mut pile = Pile::new(const { &Kind::opaque::<Vec<(usize, I)>>() });
    if !decode::<Vec<(usize, I)>>(bytes, 1, &mut pile) {
        let list = read_layers(Codec::of::<Vec<(usize, I)>>(), &[&transcode(&mut bytes)?], 0)?;
        Input(bytes).finish()?;
        pile.push_boxed(list);
    }
    let list = pile.into_vec::<Vec<(usize, I)>>().pop().unwrap_or_default();
    match list.is_sorted_by(|one, next| one.0 < next.0) {
        true => Ok(Inputs::new(list)),
        false => Err(DataError::damaged("the players are out of order")),
    }
}

impl Replay {
    /// Reads a file. `I` is the type of input that it was recorded with.
    ///
    /// # Errors
    /// If the file is unreadable or damaged, or its inputs are not `I`s.
    pub fn open<I>(path: impl AsRef<Path>) -> Result<Self, DataError>
    where
        I: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        let file = path.as_ref().display().to_string();
        let replay =
            Self::from_bytes::<I>(&read_file(path.as_ref(), FILE_BYTES)?).map_err(|error| error.in_file(&file))?;
        Ok(Self { file: Some(file), ..replay })
    }

    /// Like [`open`](Self::open), from memory.
    pub fn from_bytes<I>(bytes: &[u8]) -> Result<Self, DataError>
    where
        I: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        Self::read(bytes, read_inputs::<I>)
    }

    fn read(bytes: &[u8], read_inputs: fn(&[u8]) -> Result<Inputs, DataError>) -> Result<Self, DataError> {
        let (mut input, mut frames) = (Format::REPLAY.open(bytes)?, Vec::new());
        for at in 0..input.count("frames")? {
            frames.push(match input.number()? {
                frame::STATE => Frame::State(input.bytes()?.into()),
                kind @ (frame::TICK | frame::CHECKED_TICK) => {
                    let delta =
                        Some(f32::from_bits(input.number()?)).filter(|delta| *delta >= 0.0 && delta.is_finite());
                    let blame = |error: DataError| error.in_type("input").owned_by(format_args!("frame {at}"));
                    Frame::Tick {
                        delta: delta.ok_or_else(|| DataError::damaged("a tick's delta is not a length of time"))?,
                        inputs: read_inputs(input.bytes()?).map_err(blame)?,
                        checksum: (kind == frame::CHECKED_TICK).then(|| input.number()).transpose()?,
                    }
                }
                _ => return Err(DataError::damaged("a frame is of no known kind")),
            });
        }
        input.finish()?;
        match frames.first() {
            Some(Frame::State(_)) => Ok(Self { frames: frames.into(), file: None }),
            _ => Err(DataError::damaged("the replay does not start with a save")),
        }
    }

    /// How many ticks it runs.
    pub fn ticks(&self) -> u64 {
        self.frames.iter().filter(|frame| matches!(frame, Frame::Tick { .. })).count() as u64
    }

    /// Loads the starting save into `world`, and runs every tick.
    ///
    /// # Errors
    /// As for [`start`](Self::start) and [`Playback::step`].
    pub fn play(&self, registry: &Registry, world: &mut World, schedule: &Schedule) -> Result {
        let mut playback = self.start(registry, world)?;
        while playback.step(world, schedule)? {}
        Ok(())
    }

    /// Loads the starting save into `world`, to play from there one tick at a time.
    ///
    /// # Errors
    /// As for [`Registry::load`].
    pub fn start(&self, registry: &Registry, world: &mut World) -> Result<Playback, DataError> {
        let mut playback = Playback { replay: self.clone(), registry: Arc::new(registry.clone()), next: 0, agreed: 0 };
        playback.jump(world)?;
        Ok(playback)
    }
}

impl Playback {
    /// Loads the next frame if it is a state, and returns whether it was.
    fn jump(&mut self, world: &mut World) -> Result<bool, DataError> {
        let Some(Frame::State(save)) = self.replay.frames.get(self.next) else { return Ok(false) };
        let loaded = self.registry.load_contents(world, Input(save));
        loaded.map_err(|error| self.replay.file.iter().fold(error, DataError::in_file))?;
        (self.next, self.agreed) = (self.next + 1, world.tick());
        Ok(true)
    }

    /// Runs the next tick with its recorded input and delta, in place of any input that is queued. Returns
    /// `false` if the replay has no more.
    ///
    /// # Errors
    /// With [`ErrorKind::Diverged`] at the first checksum that is not the recorded one, leaving the world at that
    /// tick; or with a system's own error. The playback is over then.
    pub fn step(&mut self, world: &mut World, schedule: &Schedule) -> Result<bool> {
        self.try_step(world, schedule).inspect_err(|_| self.next = self.replay.frames.len())
    }

    fn try_step(&mut self, world: &mut World, schedule: &Schedule) -> Result<bool> {
        while self.jump(world)? {}
        let Some(Frame::Tick { delta, inputs, checksum }) = self.replay.frames.get(self.next) else { return Ok(false) };
        self.next += 1;
        world.journal.queued = inputs.clone();
        schedule.run(world, *delta)?;
        let Some(recorded) = *checksum else { return Ok(true) };
        let (found, tick) = (self.registry.checksum(world)?, world.tick());
        if found == recorded {
            self.agreed = tick;
            return Ok(true);
        }
        let file = self.replay.file.as_ref().map_or(String::new(), |file| format!("{file}: "));
        let since =
            if tick - 1 > self.agreed { format!("; it last agreed at tick {}", self.agreed) } else { String::new() };
        let message = format!(
            "{file}the replay differs at tick {tick}: the checksum is {found:016x}, not {recorded:016x}{since}"
        );
        Err(Error::new(ErrorKind::Diverged, message)
            .help("the rules have changed since it was recorded, or they are not deterministic"))
    }

    /// Whether there is nothing more to play.
    pub fn is_finished(&self) -> bool {
        self.next == self.replay.frames.len()
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay").field("ticks", &self.ticks()).finish_non_exhaustive()
    }
}
