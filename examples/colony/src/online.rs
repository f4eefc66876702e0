//! The command's `--host` and `--join`: a bot plays one faction in real time.

use std::io::{Write, stderr, stdout};
use std::time::{Duration, Instant};

use colony::coop::{self, BOT_PERIOD};
use colony::{Fallible, Game};
use dacapo_online::{Quic, Relay, RelayConfig, Status, Token};

const FRAME: Duration = Duration::from_millis(10);
/// How long a host that has reached the last tick waits for the others to reach it.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Options {
    /// Where the relay is, or is to be.
    address: String,
    hosts: bool,
    room: String,
    token: Option<Token>,
}

impl Options {
    /// `None` if the flags ask for a game alone.
    pub fn parse(args: &mut pico_args::Arguments) -> Fallible<Option<Self>> {
        let (address, hosts) = match (args.opt_value_from_str("--host")?, args.opt_value_from_str("--join")?) {
            (Some(address), None) => (address, true),
            (None, Some(address)) => (address, false),
            (None, None) => return Ok(None),
            _ => return Err("give --host or --join, not both".into()),
        };
        let room = args.opt_value_from_str("--room")?.unwrap_or("colony".to_owned());
        Ok(Some(Self { address, hosts, room, token: args.opt_value_from_str("--token")? }))
    }

    /// Plays until the room's tick is `last_tick`, and reports how long the frames took.
    pub fn play(self, game: &mut Game, last_tick: u64) -> Fallible {
        let config = RelayConfig::new().with_rooms(1).with_hosted_room(&self.room);
        let relay = self.hosts.then(|| Relay::start(&self.address, config)).transpose()?;
        if let Some(relay) = &relay {
            writeln!(stderr(), "others join with: colony --join {}#{}", relay.address(), relay.pin())?;
        }
        let link = relay.as_ref().map_or_else(|| Quic::new(&self.address), |relay| Ok(relay.link()))?;
        let setup = coop::setup(&self.room).with_last_tick(last_tick);
        let mut client = coop::join(game, self.token.into_iter().fold(setup, |it, token| it.with_token(token)), link)?;

        let (start, mut last_frame, mut next_order, mut frames) = (Instant::now(), Instant::now(), None, Vec::new());
        loop {
            let (elapsed, before) = (std::mem::replace(&mut last_frame, Instant::now()).elapsed(), game.world.tick());
            let status = client.advance(&mut game.world, elapsed.as_secs_f32(), |_| ())?;
            let tick = game.world.tick();
            // A frame with no tick counts only if it is a long one.
            if next_order.is_some() && (tick > before || last_frame.elapsed() > Duration::from_millis(1)) {
                frames.push((last_frame.elapsed(), tick));
            }
            client.notices().try_for_each(|notice| writeln!(stderr(), "tick {tick}: {notice}"))?;
            match (status, client.token()) {
                (Status::Finished, _) => break,
                (Status::Playing, Some(token)) if next_order.is_none_or(|due| tick >= due) => {
                    if next_order.replace(tick + BOT_PERIOD).is_none() {
                        let (faction, took) = (token.seat(), start.elapsed().as_millis());
                        writeln!(
                            stderr(),
                            "playing faction {faction} after {took} ms; come back with --token {token}"
                        )?;
                    }
                    client.command(&coop::bot(&game.world, token.seat()))?;
                }
                _ => std::thread::sleep(FRAME.saturating_sub(last_frame.elapsed())),
            }
        }
        client.leave(&mut game.world)?;
        while relay.as_ref().is_some_and(|relay| relay.clients() > 0) && last_frame.elapsed() < PATIENCE {
            std::thread::sleep(FRAME);
        }

        frames.sort();
        if let Some(((median, _), (longest, tick))) = frames.get(frames.len() / 2).zip(frames.last()) {
            writeln!(stdout(), "the median frame took {median:.1?}, and the longest {longest:.1?}, at tick {tick}")?;
        }
        Ok(())
    }
}
