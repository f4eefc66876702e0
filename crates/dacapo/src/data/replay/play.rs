//! Reading a replay, and playing it.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::{Serialize, de::DeserializeOwned};

use super::frame;
use crate::base::{Error, ErrorKind, Result};
use crate::data::codec::RustType;
use crate::data::codec::binary::{FileReader, Format, decode_one, transcode};
use crate::data::codec::json::read_layers;
use crate::data::{DataError, Registry};
use crate::system::Schedule;
use crate::world::{ByPlayer, Inputs, Occasional, World};

pub(super) enum Frame {
    State(Box<[u8]>),
    Tick { delta: f32, inputs: Inputs, checksum: Option<u64> },
}

/// A game that a [`Recorder`](super::Recorder) wrote down. Cloning one is as cheap as cloning an `Arc`.
#[derive(Clone)]
pub struct Replay {
    /// The first is a state.
    pub(super) frames: Arc<[Frame]>,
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

pub(super) type ReadList = fn(&[u8], bool) -> Result<ByPlayer, DataError>;

/// Reads a tick's inputs, or its commands, of which a player can have `several`.
pub(super) fn read_list<I>(mut bytes: &[u8], several: bool) -> Result<ByPlayer, DataError>
where
    I: Serialize + DeserializeOwned + Send + Sync + 'static,
{
    let list: Vec<(usize, I)> = match decode_one(bytes) {
        Some(list) => list,
        None => {
            let list = read_layers(RustType::<Vec<(usize, I)>>::ONLY, &[&transcode(&mut bytes)?], 0)?;
            FileReader(bytes).finish()?;
            list.unbox(|list| list.downcast())
        }
    };
    match list.is_sorted_by(|one, next| one.0 < next.0 || several && one.0 == next.0) {
        true => Ok(ByPlayer::new(list)),
        false => Err(DataError::damaged("the players are out of order")),
    }
}

pub(super) fn read_no_commands(bytes: &[u8], _: bool) -> Result<ByPlayer, DataError> {
    let empty_list = [0x90];
    let error = || {
        DataError::invalid("the replay holds players' commands")
            .help("name their type with `Replay::open_with_commands`")
    };
    (bytes == empty_list).then(ByPlayer::default).ok_or_else(error)
}

fn read_players(input: &mut FileReader<'_>) -> Result<Vec<usize>, DataError> {
    let players = (0..input.count("players")?).map(|_| input.number()).collect::<Result<Vec<usize>, _>>()?;
    players
        .is_sorted_by(|one, next| one < next)
        .then_some(players)
        .ok_or_else(|| DataError::damaged("the players are out of order"))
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
        Self::read_file(path.as_ref(), read_list::<I>, read_no_commands)
    }

    /// Like [`open`](Self::open), for a game whose [players' commands](World::queue_command) are `C`s.
    pub fn open_with_commands<I, C>(path: impl AsRef<Path>) -> Result<Self, DataError>
    where
        I: Serialize + DeserializeOwned + Send + Sync + 'static,
        C: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        Self::read_file(path.as_ref(), read_list::<I>, read_list::<C>)
    }

    pub(super) fn read_file(path: &Path, read_inputs: ReadList, read_commands: ReadList) -> Result<Self, DataError> {
        let (file, bytes) = (path.display().to_string(), Format::REPLAY.read_file(path)?);
        let replay = Self::read(&bytes, read_inputs, read_commands).map_err(|error| error.in_file(&file))?;
        Ok(Self { file: Some(file), ..replay })
    }

    /// Like [`open`](Self::open), from memory.
    pub fn from_bytes<I>(bytes: &[u8]) -> Result<Self, DataError>
    where
        I: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        Self::read(bytes, read_list::<I>, read_no_commands)
    }

    /// Like [`open_with_commands`](Self::open_with_commands), from memory.
    pub fn from_bytes_with_commands<I, C>(bytes: &[u8]) -> Result<Self, DataError>
    where
        I: Serialize + DeserializeOwned + Send + Sync + 'static,
        C: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        Self::read(bytes, read_list::<I>, read_list::<C>)
    }

    fn read(bytes: &[u8], read_inputs: ReadList, read_commands: ReadList) -> Result<Self, DataError> {
        let (mut input, mut frames) = (Format::REPLAY.open(bytes)?, Vec::new());
        let last_kind = if Format::version_of(bytes) == 1 { frame::CHECKED_TICK } else { frame::CHECKED_FULL_TICK };
        for at in 0..input.count("frames")? {
            frames.push(match input.number()? {
                frame::STATE => Frame::State(input.bytes()?.into()),
                kind if kind <= last_kind => {
                    let delta =
                        Some(f32::from_bits(input.number()?)).filter(|delta| *delta >= 0.0 && delta.is_finite());
                    let delta = delta.ok_or_else(|| DataError::damaged("a tick's delta is not a length of time"))?;
                    let blame = |what| move |error: DataError| error.in_type(what).owned_by(format_args!("frame {at}"));
                    let held = read_inputs(input.bytes()?, false).map_err(blame("input"))?;
                    let mut occasional = Occasional::default();
                    if kind >= frame::FULL_TICK {
                        (occasional.left, occasional.joined) = (read_players(&mut input)?, read_players(&mut input)?);
                        occasional.commands = read_commands(input.bytes()?, true).map_err(blame("command"))?;
                    }
                    let is_checked = matches!(kind, frame::CHECKED_TICK | frame::CHECKED_FULL_TICK);
                    let checksum = is_checked.then(|| input.number()).transpose()?;
                    Frame::Tick { delta, inputs: Inputs::new(held, occasional), checksum }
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
        let loaded = self.registry.load_contents(world, FileReader(save));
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
