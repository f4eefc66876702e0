//! All of a client that does not depend on its game's types: one frame of it.

mod messages;

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use dacapo::__private::{Confirmation, ReloadLock};
use dacapo::{Registry, Schedule, World};

use crate::clock::Clock;
use crate::connection::{Break, Connection};
use crate::outgoing::Outgoing;
use crate::protocol::{Bytes, Hello, Table, Terms, ToRelay, VERSION, Welcome};
use crate::saves::{DesyncSaves, Donor};
use crate::setup::Settings;
use crate::timeline::Timeline;
use crate::values::Types;
use crate::{Error, Link, Notice, Result, Setup, Status};

/// The most new ticks in a frame.
const TICKS_A_FRAME: u64 = 8;
/// A client that loses this many seconds on the room starts again from a newer save.
const HOPELESS: f64 = 20.0;
const NOTICES: usize = 1024;

/// Joining, reconnecting and repairing all go through these.
enum Stage {
    /// Not in the room.
    Outside,
    /// In the room, and waiting to be told where to start.
    Waiting,
    /// Receiving the save to start from.
    Loading {
        start: Start,
        length: u64,
        packed: Vec<u8>,
    },
    Live,
    /// The connection is gone for good. The records that came before that are run, and then this is returned.
    Ending(Error),
    Over,
}

struct Start {
    tick: u64,
    checksum: u64,
    table: Table,
}

pub struct Driver {
    settings: Settings,
    pub hello: Hello,
    terms: Terms,
    /// The newest.
    pub welcome: Option<Welcome>,
    stage: Stage,
    connection: Connection,
    pub clock: Clock,
    pub timeline: Timeline,
    pub outgoing: Outgoing,
    donor: Donor,
    confirmation: Arc<Confirmation>,
    /// Held until the client ends.
    reload_lock: Option<ReloadLock>,
    /// Whether the world has been live in the room of the newest welcome.
    in_this_room: bool,
    /// The tick at which it last went live.
    started: u64,
    /// The newest tick whose checksum the relay has found to be right.
    agreed: u64,
    /// The tick of a desync that is not repaired yet.
    desync: Option<u64>,
    pub desync_saves: Option<DesyncSaves>,
    /// Why the last save that came was no good.
    bad_save: Option<String>,
    /// The fewest ticks that it has been behind since its start.
    least_behind: u64,
    /// Whether the game has been told of a break, and not yet of its end.
    interrupted: bool,
    finished: bool,
    /// The seats that the game has been told are taken.
    announced: BTreeSet<u16>,
    pub notices: VecDeque<Notice>,
}

impl Driver {
    pub fn new(
        setup: &Setup,
        link: Box<dyn Link>,
        world: &mut World,
        schedule: Schedule,
        registry: Registry,
        types: Types,
    ) -> Result<Self> {
        let ((hello, terms), settings) = (setup.hello(&registry, &schedule, &types)?, setup.settings);
        registry.check(world)?;
        let confirmation = Arc::new(Confirmation { tick: world.tick().into(), ..Confirmation::default() });
        confirmation.attach(world);
        Ok(Self {
            settings,
            hello,
            terms,
            welcome: None,
            stage: Stage::Outside,
            connection: Connection::new(link, settings.timeout),
            clock: Clock::new(settings),
            timeline: Timeline::new(world, schedule, registry, types, settings)?,
            outgoing: Outgoing::default(),
            donor: Donor::default(),
            confirmation,
            reload_lock: Some(ReloadLock::new(world)),
            in_this_room: false,
            started: 0,
            agreed: 0,
            desync: None,
            desync_saves: None,
            bad_save: None,
            least_behind: u64::MAX,
            interrupted: false,
            finished: false,
            announced: BTreeSet::new(),
            notices: VecDeque::new(),
        })
    }

    pub fn seat(&self) -> Option<u16> {
        self.welcome?.token.map(|token| token.seat() as u16)
    }

    pub fn is_over(&self) -> bool {
        matches!(self.stage, Stage::Over)
    }

    pub fn advance(
        &mut self,
        world: &mut World,
        elapsed: f32,
        input: &mut dyn FnMut(&World) -> Result<Bytes>,
    ) -> Result<Status> {
        if self.is_over() {
            return Err(Error::Over);
        }
        let elapsed = if elapsed.is_finite() { f64::from(elapsed.clamp(0.0, 1e6)) } else { 0.0 };
        let outcome = self.frame(world, elapsed, input);
        self.confirmation.tick.store(self.timeline.confirmed, Relaxed);
        // The first error is the one to report.
        outcome.inspect_err(|_| _ = self.leave(world))
    }

    fn frame(
        &mut self,
        world: &mut World,
        elapsed: f64,
        input: &mut dyn FnMut(&World) -> Result<Bytes>,
    ) -> Result<Status> {
        self.clock.now += elapsed;
        if self.connection.advance(elapsed) {
            self.say_hello(world)?;
        }
        if let Err(broken) = self.read_messages(world) {
            self.handle_break(broken);
        }
        self.clock.follow(elapsed);
        self.outgoing.pay_debt(elapsed, self.welcome.map_or(0, |welcome| welcome.rate));
        if self.clock.take_ping() {
            self.connection.send(&ToRelay::Ping(self.clock.now));
        }
        let status = match self.stage {
            _ if self.finished && !matches!(self.stage, Stage::Live) => Status::Finished,
            Stage::Live => self.play(world, input)?,
            Stage::Ending(_) => self.run_out(world)?,
            Stage::Waiting | Stage::Loading { .. } if self.desync.is_some() => Status::Waiting,
            _ => Status::Connecting,
        };
        self.finished = status == Status::Finished;
        Ok(status)
    }

    fn say_hello(&mut self, world: &mut World) -> Result {
        self.timeline.settle(world)?;
        self.timeline.records.clear();
        self.hello.state = (self.timeline.confirmed, self.timeline.registry.checksum(world)?);
        self.hello.seated = self.timeline.table.0.keys().copied().collect();
        self.connection.send(&ToRelay::Hello(VERSION, Box::new(self.hello.clone())));
        Ok(())
    }

    fn handle_break(&mut self, broken: Break) {
        let (for_good, mut error) = match broken {
            Break::Passing(error) => (self.finished, error),
            Break::Final(error) => (true, error),
        };
        self.donor.cancel();
        if self.connection.close(for_good) {
            if !std::mem::replace(&mut self.interrupted, true) {
                self.notify(Notice::Interrupted { cause: error.to_string() });
            }
            self.stage = Stage::Outside;
            return;
        }
        if let (Error::Refused { detail, .. }, Some(problem)) = (&mut error, self.bad_save.take()) {
            *detail += &format!("\n  {problem}");
        }
        if !matches!(self.stage, Stage::Live) {
            self.timeline.records.clear();
        }
        self.stage = Stage::Ending(error);
    }

    fn play(&mut self, world: &mut World, input: &mut dyn FnMut(&World) -> Result<Bytes>) -> Result<Status> {
        let Settings { max_prediction, last_tick, .. } = self.settings;
        let (seat, shown, position) = (self.seat(), world.tick(), self.clock.position().map(|it| it as u64));
        let goal = position.unwrap_or(shown).min(shown + TICKS_A_FRAME).max(shown).min(last_tick);
        let behind = position.map(|position| position.min(last_tick).saturating_sub(self.timeline.confirmed));
        // A player is not seated, and its input not asked for, until it has nearly caught up.
        let is_near = behind.is_some_and(|behind| behind <= u64::from(max_prediction) + self.terms.ticks(1.0));
        if let Some(due) = self.clock.input_tick().filter(|_| is_near && seat.is_some()) {
            self.send_input(world, due.min(last_tick), input)?;
        }

        self.timeline.confirm(world, goal, seat, &mut self.outgoing)?;
        let reach = self.timeline.confirmed + u64::from(max_prediction);
        self.timeline.predict(world, goal.min(reach), seat, &self.outgoing)?;
        if !self.timeline.unreported.is_empty() {
            self.connection.send(&ToRelay::Checksums(std::mem::take(&mut self.timeline.unreported)));
        }
        self.donor.work(world, &self.timeline, &mut |message| self.connection.send(message))?;
        self.timeline.trim();
        self.announce_seats();

        self.least_behind = self.least_behind.min(behind.unwrap_or(u64::MAX));
        if behind.is_some_and(|behind| behind - self.least_behind > self.terms.ticks(HOPELESS)) {
            self.handle_break(Break::unreachable("this machine has fallen too far behind the room"));
        }
        let (confirmed, every) = (self.timeline.confirmed, self.timeline.checksum_every);
        let is_seated = seat.is_none_or(|seat| self.timeline.table.0.contains_key(&seat));
        Ok(match position {
            _ if confirmed == last_tick && self.agreed >= confirmed - confirmed % every => Status::Finished,
            Some(position) if is_seated && world.tick() + self.terms.ticks(0.1) >= position => Status::Playing,
            _ => Status::Waiting,
        })
    }

    fn send_input(&mut self, world: &World, due: u64, input: &mut dyn FnMut(&World) -> Result<Bytes>) -> Result {
        let first =
            (self.outgoing.newest + 1).max((due + 1).saturating_sub(TICKS_A_FRAME)).max(self.timeline.confirmed + 1);
        while let Some(command) = self.outgoing.command_message(first.max(world.tick() + 1)) {
            self.connection.send(&command);
        }
        // The first input is for the newest tick alone.
        let first = if self.outgoing.newest == 0 { first.max(due) } else { first };
        for tick in first..=due {
            self.outgoing.add_input(tick, input(world)?);
        }
        if first <= due {
            self.connection.send(&self.outgoing.inputs_message((due + 1 - first) as usize));
        }
        Ok(())
    }

    /// Runs the records that came before the connection's end, which may reach the last tick.
    fn run_out(&mut self, world: &mut World) -> Result<Status> {
        let (before, seat, last_tick) = (self.timeline.confirmed, self.seat(), self.settings.last_tick);
        self.timeline.confirm(world, (world.tick() + TICKS_A_FRAME).min(last_tick), seat, &mut self.outgoing)?;
        self.timeline.trim();
        if self.timeline.confirmed == last_tick && self.welcome.is_some() && self.desync.is_none() {
            return Ok(Status::Finished);
        }
        if self.timeline.confirmed > before {
            return Ok(Status::Waiting);
        }
        match std::mem::replace(&mut self.stage, Stage::Over) {
            Stage::Ending(error) => Err(error),
            _ => Err(Error::Over),
        }
    }

    fn announce_seats(&mut self) {
        // The ticks that are run again after a repair have been told of.
        let is_repeat = self.timeline.confirmed < self.confirmation.before_load.load(Relaxed);
        if is_repeat || self.timeline.table.0.keys().eq(&self.announced) {
            return;
        }
        let before = std::mem::replace(&mut self.announced, self.timeline.table.0.keys().copied().collect());
        let left = before.difference(&self.announced).map(|&seat| Notice::Left(seat.into()));
        let joined = self.announced.difference(&before).map(|&seat| Notice::Joined(seat.into()));
        left.chain(joined).collect::<Vec<_>>().into_iter().for_each(|notice| self.notify(notice));
    }

    fn notify(&mut self, notice: Notice) {
        self.notices.drain(..self.notices.len().saturating_sub(NOTICES - 1));
        self.notices.push_back(notice);
    }

    pub fn leave(&mut self, world: &mut World) -> Result {
        self.say_goodbye();
        (self.stage, self.reload_lock) = (Stage::Over, None);
        self.confirmation.tick.store(u64::MAX, Relaxed);
        self.timeline.settle(world)
    }

    fn say_goodbye(&mut self) {
        self.connection.send(&ToRelay::Bye);
        self.connection.close(true);
    }
}

/// A client that panics has vanished rather than left, and its link may be what panicked.
impl Drop for Driver {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.say_goodbye();
        }
    }
}
