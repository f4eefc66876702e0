//! `--host` and `--join`: a run whose ticks come from a room on a relay.

use crate::games::duel::Duel;
use crate::{Driver, Game, Keyboard, Run, Session, TICK, platform};
use anyhow::{Context, Result, ensure};
use clap::Args;
use dacapo::Latch;
use dacapo_online::{Client, Error, Link, Notice, Reason, Setup, Status, Token};
use std::path::Path;
use std::time::Duration;

/// How long a vanished player's tank waits for it. It is short, so that a player who comes back to a full match
/// without a token gets in.
const SEAT_HOLD: Duration = Duration::from_secs(5);
/// The most calls of the client in one step. Each runs up to 8 ticks, which is too few for a very slow frame.
const ROUNDS: usize = 8;

/// The flags for playing through a relay.
#[derive(Args)]
#[command(next_help_heading = "Online (duel)")]
#[group(requires = "relay", conflicts_with = "replay")]
#[cfg_attr(not(target_arch = "wasm32"), group(conflicts_with_all = ["inspect", "playtest", "NetworkOptions"]))]
pub struct OnlineOptions {
    /// Run a relay on this address and port, such as 192.168.1.5:7000, and play on it
    #[cfg(not(target_arch = "wasm32"))]
    #[arg(long, value_name = "ADDR", group = "relay")]
    host: Option<String>,
    /// Play on the relay at HOST:PORT or HOST:PORT#PIN; --ticks is then the room's last tick
    #[arg(long, value_name = "ADDR", group = "relay")]
    join: Option<String>,
    /// The room's name [default: duel]
    #[arg(long, value_name = "NAME")]
    room: Option<String>,
    /// The room's password
    #[arg(long, value_name = "WORD")]
    password: Option<String>,
    /// Take back the seat that this was printed for
    #[arg(long)]
    token: Option<Token>,
}

impl OnlineOptions {
    /// Whether the flags ask for an online game.
    pub(crate) fn is_asked(&self) -> bool {
        #[cfg(not(target_arch = "wasm32"))]
        if self.host.is_some() {
            return true;
        }
        self.join.is_some()
    }

    /// Makes a run an online game, if the flags ask for one.
    pub fn attach(run: &mut Run) -> Result<()> {
        let (options, name) = (&run.options.online, run.session.game.info.name);
        if !options.is_asked() {
            return Ok(());
        }
        ensure!(name == Duel::INFO.name, "{name} is not a network game; duel is");
        let room = options.room.as_deref().unwrap_or(name);
        let place = format!("{room} at {}", options.join.as_deref().unwrap_or_default());
        let mut setup = Setup::player(room).with_delta(TICK).with_seat_hold(SEAT_HOLD);
        setup = setup.with_seats(Duel::players(&run.session.world));
        setup = options.password.iter().fold(setup, Setup::with_password);
        setup = options.token.or_else(|| platform::recall_token(&place)).into_iter().fold(setup, Setup::with_token);
        if run.options.record.is_some() {
            setup = setup.with_replay();
        }

        #[cfg(not(target_arch = "wasm32"))]
        let host = options.host.as_deref().map(|address| platform::Host::start(address, room)).transpose()?;
        let link = options.join.as_deref().map(platform::link).transpose()?;
        #[cfg(not(target_arch = "wasm32"))]
        let link = link.or(host.as_ref().map(platform::Host::link));
        // A room's ticks are counted from its start, not from this player's.
        run.last_tick = run.options.ticks;
        run.driver = Box::new(Online::<Duel> {
            unstarted: link.map(|link| (setup, link)),
            client: None,
            place,
            last_tick: run.last_tick,
            status: Status::Connecting,
            clock: platform::now(),
            keyboard: Keyboard::default(),
            token: None,
            host_has_left: false,
            #[cfg(not(target_arch = "wasm32"))]
            host,
        });
        Ok(())
    }
}

struct Online<G: Game> {
    /// The client starts at the first step, when the last tick is known.
    unstarted: Option<(Setup, Box<dyn Link>)>,
    client: Option<Client<G::Input>>,
    /// Names the room and its relay, for storing the token.
    place: String,
    last_tick: Option<u64>,
    status: Status,
    clock: f64,
    /// Keeps a tap until a tick has taken it.
    keyboard: Keyboard,
    /// The one that was last stored.
    token: Option<Token>,
    host_has_left: bool,
    #[cfg(not(target_arch = "wasm32"))]
    host: Option<platform::Host>,
}

impl<G: Game> Driver for Online<G> {
    fn step(&mut self, session: &mut Session, keyboard: Option<&Keyboard>) -> Result<()> {
        let Session { world, schedule, registry, .. } = session;
        if let Some((setup, link)) = self.unstarted.take() {
            let setup = self.last_tick.into_iter().fold(setup, Setup::with_last_tick);
            self.client = Some(Client::join(setup, link, world, schedule.clone(), registry.clone())?);
        }
        let client = self.client.as_mut().context("the online game has ended")?;
        self.keyboard.merge(keyboard.cloned().unwrap_or_default());
        for _ in 0..ROUNDS {
            let (before, tick) = (std::mem::replace(&mut self.clock, platform::now()), world.tick());
            let seat = client.seat().unwrap_or_default();
            let outcome = client.advance(world, (self.clock - before) as f32, |world| {
                let by_hand = G::keys(&self.keyboard, 0);
                self.keyboard.consume();
                by_hand.unwrap_or_else(|| G::bot(world, seat))
            });
            if let Some(token) = client.token().filter(|&token| self.token.replace(token) != Some(token)) {
                platform::keep_token(&self.place, token);
            }
            report(client);
            match outcome {
                // A match with no set end is over when its host quits.
                Err(error @ Error::Refused { reason: Reason::Shutdown, .. }) if self.last_tick.is_none() => {
                    platform::print_note(&error.to_string());
                    self.host_has_left = true;
                    break;
                }
                outcome => self.status = outcome?,
            }
            if world.tick() < tick + 8 {
                break;
            }
        }
        Ok(())
    }

    fn is_local(&self) -> bool {
        false
    }

    fn keeps_time(&self) -> bool {
        true
    }

    fn is_over(&self, _: &Session) -> bool {
        self.host_has_left
    }

    fn is_guessing(&self) -> bool {
        self.status != Status::Finished
    }

    fn stop_at(&mut self, tick: u64) {
        self.last_tick = Some(tick);
    }

    fn status(&self) -> String {
        let seat = self.client.as_ref().and_then(Client::seat);
        // The headings among a game's keys are its players' names.
        let me = seat.and_then(|seat| G::INFO.keys.iter().filter(|(key, _)| key.is_empty()).nth(seat));
        match (me, self.status, self.client.as_ref().and_then(Client::ping)) {
            (Some((_, me)), Status::Playing, Some(ping)) => {
                format!("you are {me}, on {}'s keys; ping {} ms, ", G::INFO.keys[0].1, ping.as_millis())
            }
            (Some((_, me)), Status::Waiting, _) => format!("you are {me}, catching up, "),
            _ => "connecting, ".to_owned(),
        }
    }

    fn replay(&mut self, session: &mut Session) -> Option<Result<Vec<u8>>> {
        self.client.as_mut().map(|client| Ok(client.replay(&mut session.world)?))
    }

    fn finish(&mut self, session: &mut Session) -> Result<()> {
        self.client.take().map(|client| client.leave(&mut session.world)).transpose()?;
        #[cfg(not(target_arch = "wasm32"))]
        if let Some(host) = self.host.as_ref().filter(|_| self.status == Status::Finished) {
            host.wait_for_guests();
        }
        Ok(())
    }
}

/// Prints what has happened. After a repair, writes both states for `arcade diff`.
fn report<I>(client: &mut Client<I>) {
    for notice in client.notices().collect::<Vec<_>>() {
        platform::print_note(&notice.to_string());
        if let Some(saves) = client.desync_saves().filter(|_| notice == Notice::Repaired) {
            let stem = format!("desync-{}-player{}", saves.tick(), client.seat().unwrap_or_default());
            let (own, room) = (format!("{stem}.sav"), format!("{stem}-room.sav"));
            let written = platform::write(Path::new(&own), saves.own());
            match written.and_then(|()| platform::write(Path::new(&room), saves.room())) {
                Ok(()) => platform::print_note(&format!("help: see what differed with `arcade diff {own} {room}`")),
                Err(error) => platform::print_error(&format!("error: {error:#}")),
            }
        }
    }
}
