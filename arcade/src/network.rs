//! `--bind`, `--peer` and `--player`: a run whose ticks come from a network session.

use crate::games::duel::Duel;
use crate::{Driver, Game, Keyboard, Run, Session, TICK, platform};
use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{Args, value_parser};
use dacapo::{Latch, World};
use dacapo_net::{Error, Peer, Setup, Status, UdpSocket};
use std::net::{Ipv6Addr, SocketAddr};
use std::path::PathBuf;

/// The flags for playing over a network.
#[derive(Args)]
#[command(next_help_heading = "Network (duel)")]
#[group(requires_all = ["bind", "peer", "seat"], conflicts_with_all = ["record", "replay", "inspect", "playtest"])]
pub struct NetworkOptions {
    /// Listen on this address and port, such as 192.168.1.5:7000
    #[arg(long, value_name = "ADDR")]
    bind: Option<SocketAddr>,
    /// The other players' addresses, in the order of their numbers
    #[arg(long, value_name = "ADDR", num_args = 1..)]
    peer: Vec<SocketAddr>,
    /// Play as player N, counted from 0, with the first player's keys
    #[arg(long, value_name = "N", group = "seat")]
    player: Option<usize>,
    /// Watch the game of the one --peer, which has --count players
    #[arg(long, group = "seat", conflicts_with = "spectator")]
    watch: bool,
    /// Send the game to spectators at these addresses
    #[arg(long, value_name = "ADDR", num_args = 1..)]
    spectator: Vec<SocketAddr>,
    /// Hold input back for N ticks, for shorter rollbacks [default: 2]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(0..=15))]
    input_delay: Option<u8>,
}

impl NetworkOptions {
    /// How many play, where the flags say so.
    pub(crate) fn players(&self) -> Option<u32> {
        self.player.map(|_| self.peer.len().clamp(1, 3) as u32 + 1)
    }

    /// Makes a run a network game, if the flags ask for one.
    pub fn attach(run: &mut Run) -> Result<()> {
        let Self { bind: Some(bind), peer: peers, player, spectator, input_delay, .. } = &run.options.network else {
            return Ok(());
        };
        let name = run.session.game.info.name;
        ensure!(name == Duel::INFO.name, "{name} is not a network game; duel is");
        let players = Duel::players(&run.session.world);
        let mut setup = match (*player, &peers[..]) {
            (Some(player), _) => {
                let listed = peers.len() + 1;
                ensure!(players == listed, "the game has {players} players, but --peer makes {listed}");
                Setup::player(player, peers.clone())
            }
            (None, &[host]) => Setup::spectator(host, players),
            (None, _) => bail!("--watch takes one --peer: the player who was given --spectator"),
        };
        for address in peers.iter().chain(spectator) {
            let reachable = address.port() != 0 && !address.ip().is_unspecified();
            ensure!(reachable && address != bind, "{address} is not another peer's address");
            let same_family = address.ip().to_canonical().is_ipv4() == bind.ip().to_canonical().is_ipv4();
            let dual_stack = bind.ip() == Ipv6Addr::UNSPECIFIED;
            ensure!(same_family || dual_stack, "{bind} cannot reach {address}: one is IPv4, and one IPv6");
        }
        setup = spectator.iter().copied().fold(setup, Setup::with_spectator).with_delta(TICK);
        if let Some(ticks) = *input_delay {
            setup = setup.with_input_delay(ticks.into());
        }
        let socket = UdpSocket::bind(bind).with_context(|| format!("cannot listen on {bind}"))?;
        run.driver = Box::new(Network::<Duel> {
            player: *player,
            last_tick: run.last_tick,
            unstarted: Some((setup, socket)),
            net: None,
            status: Status::Connecting,
            clock: platform::now(),
            keyboard: Keyboard::default(),
            ping: None,
        });
        Ok(())
    }
}

struct Network<G: Game> {
    /// `None` for a spectator.
    player: Option<usize>,
    last_tick: Option<u64>,
    /// The network session starts at the first step, when the last tick is known.
    unstarted: Option<(Setup<SocketAddr>, UdpSocket)>,
    net: Option<dacapo_net::Session<G::Input>>,
    status: Status,
    clock: f64,
    /// Keeps a tap until a tick has taken it.
    keyboard: Keyboard,
    /// The longest round trip, in milliseconds.
    ping: Option<u128>,
}

impl<G: Game> Driver for Network<G> {
    fn step(&mut self, session: &mut Session, keyboard: Option<&Keyboard>) -> Result<()> {
        let Session { world, schedule, registry, .. } = session;
        if let Some((mut setup, socket)) = self.unstarted.take() {
            if let Some(tick) = self.last_tick {
                setup = setup.with_last_tick(tick);
            }
            self.net = Some(dacapo_net::Session::start(setup, socket, world, schedule.clone(), registry.clone())?);
            platform::print_error("Waiting for the others.");
        }
        let net = self.net.as_mut().context("the network session has ended")?;

        // A window steps once a tick already, and a second clock would beat against its own.
        let before = std::mem::replace(&mut self.clock, platform::now());
        let elapsed = if keyboard.is_some() { TICK } else { (self.clock - before) as f32 };
        self.keyboard.merge(keyboard.cloned().unwrap_or_default());
        let outcome = net.advance(world, elapsed, |world| {
            let by_hand = G::keys(&self.keyboard, 0);
            self.keyboard.consume();
            by_hand.unwrap_or_else(|| G::bot(world, self.player.unwrap_or_default()))
        });
        net.notices().for_each(|notice| platform::print_error(&format!("{notice}")));
        let peers = (0..G::players(world)).map(Peer::Player).chain([Peer::Host]);
        self.ping = peers.filter_map(|peer| net.ping(peer)).max().map(|ping| ping.as_millis());
        self.status = outcome.map_err(|error| self.explain(error, world, registry))?;
        Ok(())
    }

    fn is_local(&self) -> bool {
        false
    }

    fn stop_at(&mut self, tick: u64) {
        self.last_tick = Some(tick);
    }

    fn status(&self) -> String {
        let me = self.player.map_or("watching".to_owned(), |player| format!("player {player}"));
        match (self.status, self.ping) {
            (Status::Playing | Status::Waiting, Some(ping)) => format!("{me}, ping {ping} ms, "),
            _ => format!("{me}, waiting, "),
        }
    }

    /// The last tick may still rest on a guess, so this waits until everyone has confirmed it.
    fn finish(&mut self, session: &mut Session) -> Result<()> {
        if self.last_tick == Some(session.world.tick()) {
            while self.status != Status::Finished {
                self.step(session, None)?;
                platform::wait_a_moment();
            }
        }
        Ok(self.net.take().map_or(Ok(()), |net| net.leave(&mut session.world))?)
    }
}

impl<G: Game> Network<G> {
    /// After a desync the world is at the first tick that differs, so that is saved for `arcade diff`.
    fn explain(&self, error: Error, world: &World, registry: &dacapo::Registry) -> anyhow::Error {
        let Error::Desync { tick, .. } = error else { return error.into() };
        let me = self.player.map_or("spectator".to_owned(), |player| format!("player{player}"));
        let path = PathBuf::from(format!("desync-{tick}-{me}.sav"));
        match registry.save(world, &path) {
            Ok(()) => anyhow!("{error}\nhelp: compare {} with a peer's file, by `arcade diff A B`", path.display()),
            Err(unsaved) => anyhow!("{error}\nThat tick could not be saved: {unsaved}"),
        }
    }
}
