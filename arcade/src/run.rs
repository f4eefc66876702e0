//! A session as the command line asked for it, from its start to the files written at its end.

use crate::replay::{Recording, Replaying};
use crate::{Keyboard, Options, Session, draw, platform};
use anyhow::{Context, Result, ensure};
use std::path::Path;

/// Decides what the next tick is: the keys and the bot, a replay, peers on a network, or a relay.
pub trait Driver {
    /// Plays the next tick, or nothing if it has to wait. `keyboard` is `None` when nobody is at the keys.
    fn step(&mut self, session: &mut Session, keyboard: Option<&Keyboard>) -> Result<()>;

    /// Whether the player may pause, step, rewind and load.
    fn is_local(&self) -> bool {
        true
    }

    /// Whether it follows a clock of its own. A step then plays all the ticks that are due, and comes once a frame.
    fn keeps_time(&self) -> bool {
        false
    }

    /// Whether the world's state may yet be corrected, so that the run must not end on it.
    fn is_guessing(&self) -> bool {
        false
    }

    /// Whether there is nothing left to play.
    fn is_over(&self, _session: &Session) -> bool {
        false
    }

    /// How many ticks it has to play, if it knows.
    fn length(&self) -> Option<u64> {
        None
    }

    /// Tells it the last tick, where that was not known when the run was made.
    fn stop_at(&mut self, _tick: u64) {}

    /// What a window shows before the tick number.
    fn status(&self) -> String {
        String::new()
    }

    /// The replay of the run, if it is the driver that records it.
    fn replay(&mut self, _session: &mut Session) -> Option<Result<Vec<u8>>> {
        None
    }

    /// Called once at the end, before the last state is written out.
    fn finish(&mut self, _session: &mut Session) -> Result<()> {
        Ok(())
    }
}

/// The keys, and the bot for whoever they do not play.
struct Live;

impl Driver for Live {
    fn step(&mut self, session: &mut Session, keyboard: Option<&Keyboard>) -> Result<()> {
        session.tick(keyboard)
    }
}

/// Gets the session between ticks, paused or not: once a frame in a window, and once a tick without one.
pub trait Tool {
    /// Does whatever is waiting, without blocking, and says whether a paused session should play one tick.
    fn poll(&mut self, session: &mut Session) -> Result<bool>;
}

/// A session, what drives it, and when it ends.
pub struct Run {
    /// What was asked for.
    pub options: Options,
    /// The game in play.
    pub session: Session,
    /// Where its ticks come from.
    pub driver: Box<dyn Driver>,
    /// What looks in on it.
    pub tools: Vec<Box<dyn Tool>>,
    /// The tick at which it ends, if that is known.
    pub last_tick: Option<u64>,
    recording: Option<Recording>,
}

impl Run {
    /// Starts the game that the options name.
    pub fn new(options: Options) -> Result<Self> {
        options.destinations().try_for_each(platform::check_destination)?;
        let mut session = start(&options)?;
        let driver: Box<dyn Driver> = match &options.replay {
            Some(path) => Box::new(Replaying::start(&mut session, path)?),
            None => Box::new(Live),
        };
        let records = options.record.is_some() && !options.online.is_asked();
        let recording = records.then(|| Recording::start(&mut session)).transpose()?;
        let last_tick = options.ticks.map(|ticks| session.world.tick().saturating_add(ticks));
        Ok(Self { options, session, driver, tools: Vec::new(), last_tick, recording })
    }

    /// Whether it has reached its end.
    pub fn is_over(&self) -> bool {
        self.last_tick.is_some_and(|last| self.session.world.tick() >= last && !self.driver.is_guessing())
            || self.driver.is_over(&self.session)
    }

    /// Plays the next tick, unless the run is over or the driver has to wait.
    pub fn step(&mut self, keyboard: Option<&Keyboard>) -> Result<()> {
        if self.is_over() {
            return Ok(());
        }
        self.record()?;
        self.driver.step(&mut self.session, keyboard.filter(|_| !self.options.bot))?;
        self.record()
    }

    fn record(&mut self) -> Result<()> {
        self.recording.as_mut().map_or(Ok(()), |recording| recording.follow(&mut self.session))
    }

    /// Gives each tool its turn.
    pub fn poll_tools(&mut self, keyboard: Option<&Keyboard>) -> Result<()> {
        for at in 0..self.tools.len() {
            if self.tools[at].poll(&mut self.session)? {
                self.step(keyboard)?;
            }
        }
        Ok(())
    }

    /// Prints a line where the options send reports.
    pub fn say(&self, line: &str) -> Result<()> {
        if self.options.dumps_to_stdout() {
            platform::print_error(line);
            return Ok(());
        }
        platform::print(line).context("cannot write to standard output")
    }

    /// Writes the files that the options ask for, and the last line.
    pub fn finish(&mut self) -> Result<()> {
        let replay = self.options.record.as_ref().and_then(|_| self.driver.replay(&mut self.session));
        self.driver.finish(&mut self.session)?;
        let Self { options, session, recording, .. } = self;
        // One file that cannot be written does not cost the others.
        let written = [
            options.save.as_deref().map(|path| session.save(path)),
            options.record.as_deref().zip(recording.as_mut()).map(|(path, recording)| recording.save(session, path)),
            options.record.as_deref().zip(replay).map(|(path, replay)| platform::write(path, &replay?)),
            options.dump.as_deref().map(|path| dump(session, path)),
            options.png.as_deref().map(|path| platform::write(path, &draw::to_png(session.draw()?)?)),
        ];
        let failures: Vec<_> =
            written.into_iter().flatten().filter_map(Result::err).map(|e| format!("{e:#}")).collect();
        ensure!(failures.is_empty(), failures.join("\nerror: "));
        let checksum = self.session.checksum()?;
        self.say(&format!("tick {} checksum {checksum:016x}", self.session.world.tick()))
    }
}

/// The session in the state that the options ask for, unless that is a replay's.
pub(crate) fn start(options: &Options) -> Result<Session> {
    let setup = options.setup()?;
    if [&options.scene, &options.load, &options.replay].iter().all(|file| file.is_none()) {
        return Session::new(options.game, setup);
    }
    let mut session = Session::empty(options.game, setup)?;
    if let Some(path) = &options.scene {
        session.world.spawn_scene(&platform::open_scene(&session.registry, path)?)?;
    }
    if let Some(path) = &options.load {
        session.load(path)?;
    }
    Ok(session)
}

fn dump(session: &Session, path: &Path) -> Result<()> {
    let scene = session.registry.dump(&session.world)?;
    if path == Path::new("-") {
        return platform::print(scene.trim_end()).context("cannot write to standard output");
    }
    platform::write(path, scene.as_bytes())
}
