//! The part that runs on the game's thread, between ticks.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};
use std::{fmt, io};

use dacapo::data::{DataError, Replay};
use dacapo::{ErrorKind, History, Registry, Schedule, World};
use hyper::StatusCode;
use tokio::sync::oneshot::Sender;

use crate::Options;
use crate::http::{Answer, Call, Refusal, Server};
use crate::replay::Replaying;
use crate::routes::{Context, Controls, Note};

/// After this long, the requests that still wait are left for the next call.
const TURN: Duration = Duration::from_millis(8);
/// How long a paused call waits for a request, so that a loop with nothing else to do does not spin.
const NAP: Duration = Duration::from_millis(4);
/// Systems are timed until no request has come for this long.
const TIMING: Duration = Duration::from_secs(10);

/// A server for the inspector's page and routes. Dropping it closes the port.
///
/// Sockets are tended on a thread of its own. The world is touched only inside [`serve`](Self::serve).
pub struct Inspector {
    url: String,
    history: History,
    /// The world's tick when `serve` last returned.
    seen: Option<u64>,
    replay: Option<Replaying>,
    desk: Desk,
}

/// All that does not depend on whose history is shown.
struct Desk {
    server: Server,
    controls: Controls,
    /// The tick from which a step was asked for, and who waits for it to end.
    step: Option<(u64, Sender<Answer>)>,
    /// When the last request came, and whether the program was timing its systems before the first.
    timing: Option<(Instant, bool)>,
}

impl Inspector {
    /// Listens on a free port of 127.0.0.1, and prints the address to standard error. [`Options`] has other ways.
    ///
    /// # Errors
    /// As for [`Options::start`].
    pub fn start() -> io::Result<Self> {
        Options::new().start().inspect(|inspector| eprintln!("inspector: {}", inspector.url))
    }

    pub(crate) fn new(server: Server, url: String, title: String, history_bytes: usize) -> Self {
        let controls = Controls { title, ..Controls::default() };
        let desk = Desk { server, controls, step: None, timing: None };
        Self { url, history: History::with_budget(history_bytes), seen: None, replay: None, desk }
    }

    /// The page's address, which ends in the token and a slash. Whoever has it can read and change the world.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Records the world if its tick is new, answers the requests that are waiting, and returns whether the
    /// program should now run a tick. Call it before each tick, and go on calling it while it returns `false`.
    ///
    /// It never waits while the game runs. While paused, it waits up to 4 ms for a request.
    #[must_use = "run the tick only if this is true, or the page cannot pause the game"]
    pub fn serve(&mut self, world: &mut World, schedule: &Schedule, registry: &Registry) -> bool {
        self.record(world);
        let go = self.desk.serve(world, schedule, registry, &mut self.history);
        self.seen = Some(world.tick());
        if go && self.replay.is_some() {
            self.step_replay(world, schedule);
            return false;
        }
        go
    }

    /// Plays a replay up to the first tick that fails or differs from it, or else to its end, and pauses there with
    /// the reason on the page. Returns whether it got to the end.
    ///
    /// From then on [`serve`](Self::serve) takes each tick from the replay, runs it itself, and returns `false`. So
    /// the program's loop needs no change, and the page can scrub back and play up to the failure again.
    ///
    /// # Errors
    /// If the replay's first state cannot be loaded. Nothing has changed then.
    pub fn open_replay(
        &mut self,
        replay: &Replay,
        world: &mut World,
        schedule: &Schedule,
        registry: &Registry,
    ) -> Result<bool, DataError> {
        self.replay = Some(Replaying::new(replay.start(registry, world)?, world));
        self.history.clear();
        self.seen = None;
        self.record(world);
        loop {
            if let Some(has_ended) = self.step_replay(world, schedule) {
                self.desk.controls.watches.checked = world.tick();
                return Ok(has_ended);
            }
        }
    }

    /// If the replay goes no further, pauses and returns whether that is because it has ended.
    fn step_replay(&mut self, world: &mut World, schedule: &Schedule) -> Option<bool> {
        let outcome = self.replay.as_mut()?.step(world, schedule, &self.history);
        self.record(world);
        match outcome {
            Ok(true) => return None,
            Ok(false) => {
                let why = "the replay ends here";
                if let Some((_, reply)) = self.desk.step.take() {
                    _ = reply.send(Refusal::new(StatusCode::UNPROCESSABLE_ENTITY, why).into());
                }
                // What the program has said of this tick is worth more.
                let said =
                    self.desk.controls.note.take().filter(|note| note.tick.is_none_or(|tick| tick == world.tick()));
                self.pause_with_note(said.map_or(why.to_owned(), |note| note.text));
            }
            Err(ref error) => self.pause_with_note(error.to_string()),
        }
        Some(outcome.is_ok())
    }

    /// Records the world, if its tick is new.
    fn record(&mut self, world: &mut World) {
        if self.seen.replace(world.tick()) != Some(world.tick()) {
            let recorded = self.history.record(world).or_else(|error| {
                // The ticks so far are of a world that has been replaced, or lead to one that cannot be copied.
                self.history.clear();
                if error.kind() == ErrorKind::WrongWorld { self.history.record(world) } else { Err(error) }
            });
            self.desk.controls.history_error = recorded.err().map(|error| error.to_string());
        }
    }

    /// Like [`serve`](Self::serve), for a program that records a history of its own after each tick. The page
    /// seeks in that one, and records in it after each edit.
    #[must_use = "run the tick only if this is true, or the page cannot pause the game"]
    pub fn serve_with_history(
        &mut self,
        world: &mut World,
        schedule: &Schedule,
        registry: &Registry,
        history: &mut History,
    ) -> bool {
        self.desk.serve(world, schedule, registry, history)
    }

    /// Whether the game is paused, from the page or by [`set_paused`](Self::set_paused).
    pub fn is_paused(&self) -> bool {
        self.desk.controls.paused
    }

    /// Pauses or resumes, as the page's button does. Pausing when something looks wrong makes a breakpoint.
    pub fn set_paused(&mut self, paused: bool) {
        self.desk.controls.paused = paused;
        self.desk.controls.note.take_if(|_| !paused);
    }

    /// Pauses, and has the page say why until the game runs again. The note leads back to the present tick.
    pub fn pause_with_note(&mut self, text: impl Into<String>) {
        self.desk.controls.paused = true;
        self.desk.controls.note = Some(Note { tick: None, text: text.into() });
    }
}

impl Desk {
    fn serve(&mut self, world: &mut World, schedule: &Schedule, registry: &Registry, history: &mut History) -> bool {
        self.controls.undo.prune(history);
        self.controls.note.iter_mut().for_each(|note| _ = note.tick.get_or_insert(world.tick()));
        Context { world, schedule, registry, history, controls: &mut self.controls }.check_watches();
        let go = self.answer(world, schedule, registry, history);
        self.controls.watches.checked = world.tick();
        go
    }

    fn answer(&mut self, world: &mut World, schedule: &Schedule, registry: &Registry, history: &mut History) -> bool {
        let mut context = Context { world, schedule, registry, history, controls: &mut self.controls };
        if let Some((from, reply)) = self.step.take() {
            // A loop with a fixed step may go round several times before a tick is due.
            if context.world.tick() == from && !reply.is_closed() {
                self.step = Some((from, reply));
                return true;
            }
            _ = reply.send(context.status().into());
        }

        let calls = &self.server.calls;
        let first = if context.controls.paused { calls.recv_timeout(NAP).ok() } else { calls.try_recv().ok() };
        let Some(first) = first else {
            if self.timing.take_if(|(last, _)| last.elapsed() > TIMING).is_some_and(|(_, was_on)| !was_on) {
                schedule.set_timing(false);
            }
            return !context.controls.paused;
        };

        let start = Instant::now();
        let is_timed = || schedule.systems().is_ok_and(|all| all.iter().any(|system| !system.time().is_zero()));
        self.timing = Some((start, self.timing.map_or_else(is_timed, |(_, was_on)| was_on)));
        schedule.set_timing(true);

        let more = std::iter::from_fn(|| if start.elapsed() < TURN { calls.try_recv().ok() } else { None });
        // A request whose client has given up is not carried out behind its back.
        for Call { request, reply } in std::iter::once(first).chain(more).filter(|call| !call.reply.is_closed()) {
            let answer = catch_unwind(AssertUnwindSafe(|| context.route(&request))).unwrap_or_else(|_| {
                let why = "a hook, or a type's own serde or `Drop` code, panicked; the program's output says where";
                Err(Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, why))
            });
            match answer.transpose() {
                Some(answer) => _ = reply.send(answer.unwrap_or_else(Answer::from)),
                None => {
                    self.step = Some((context.world.tick(), reply));
                    return true;
                }
            }
        }
        !context.controls.paused
    }
}

/// It leaves out the token.
impl fmt::Debug for Inspector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspector").field("paused", &self.is_paused()).finish_non_exhaustive()
    }
}
