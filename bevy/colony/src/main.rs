//! The colony in a window. Its rules are in `examples/colony`, and know nothing of Bevy.

mod art;
mod camera;
mod hud;
mod looks;
mod orders;
mod rewind;
mod sketch;

use std::process::ExitCode;

use bevy::prelude::*;
use colony::coop::{self, Client};
use colony::{DT, Fallible, Game, Setup};
use dacapo::History;
use dacapo_bevy::{DacapoPlugin, GameWorld, LocalGame};
use dacapo_inspect::Inspector;
use dacapo_online::{Quic, Relay, RelayConfig};

const USAGE: &str = "\
usage: colony-bevy [--units N] [--seed S] [--inspect | --host ADDR | --join ADDR] [--room NAME]

  --units N    how many units there are, in squads of ten (default 1800, at most 100000)
  --seed S     the seed of the dice (default 7)
  --inspect    serve the inspector, and print its address
  --host ADDR  run a relay there, such as 192.168.1.5:7000, and play on it
  --join ADDR  play on the relay at HOST:PORT or HOST:PORT#PIN
  --room NAME  the room's name (default colony)";

const MOST_UNITS: usize = 100_000;
const HISTORY_BYTES: usize = 512 << 20;

/// The steps of `Update`, in this order.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
enum Step {
    Camera,
    Draw,
    Show,
}

fn main() -> ExitCode {
    match run() {
        Ok(AppExit::Success) => return ExitCode::SUCCESS,
        Ok(AppExit::Error(_)) => {}
        Err(error) => eprintln!("colony-bevy: {error}"),
    }
    ExitCode::FAILURE
}

fn run() -> Fallible<AppExit> {
    let Some(options) = Options::parse()? else {
        println!("{USAGE}");
        return Ok(AppExit::Success);
    };
    let mut game = Game::new(Setup { units: options.units, seed: options.seed, ..Setup::default() })?;
    let mut app = App::new();

    let host =
        |address: &String| Relay::start(address, RelayConfig::new()).map_err(|it| format!("--host {address}: {it}"));
    let relay = options.host.as_ref().map(host).transpose()?;
    relay.iter().for_each(|relay| println!("others join with --join {}#{}", relay.address(), relay.pin()));
    let link = options.join.as_deref().map(Quic::new).transpose()?.or_else(|| relay.as_ref().map(Relay::link));
    if let Some(link) = link {
        app.insert_non_send(coop::join(&mut game, coop::setup(&options.room), link)?);
    } else {
        let mut local = LocalGame::<()>::new(game.rules.clone(), DT).with_history(History::with_budget(HISTORY_BYTES));
        if options.inspect {
            local = local.with_inspector(Inspector::start()?, game.registry.clone());
        }
        app.insert_non_send(local);
    }

    let window = Window { title: "Colony".into(), resolution: (1280, 720).into(), ..default() };
    app.add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .add_plugins((DacapoPlugin::<LocalGame>::default(), DacapoPlugin::<Client>::default()))
        .insert_resource(GameWorld::new(game.world))
        .configure_sets(Update, (Step::Camera, Step::Draw, Step::Show).chain())
        .add_plugins((camera::plugin, sketch::plugin, looks::plugin, orders::plugin, rewind::plugin, hud::plugin));
    Ok(app.run())
}

struct Options {
    units: usize,
    seed: u64,
    inspect: bool,
    host: Option<String>,
    join: Option<String>,
    room: String,
}

impl Options {
    /// `None` if help was asked for.
    fn parse() -> Fallible<Option<Self>> {
        let mut args = pico_args::Arguments::from_env();
        if args.contains(["-h", "--help"]) {
            return Ok(None);
        }
        let options = Self {
            units: args.opt_value_from_str("--units").map_err(|error| format!("--units: {error}"))?.unwrap_or(1800),
            seed: args.opt_value_from_str("--seed").map_err(|error| format!("--seed: {error}"))?.unwrap_or(7),
            inspect: args.contains("--inspect"),
            host: args.opt_value_from_str("--host")?,
            join: args.opt_value_from_str("--join")?,
            room: args.opt_value_from_str("--room")?.unwrap_or_else(|| "colony".into()),
        };
        if let Some(word) = args.finish().first() {
            return Err(format!("unexpected argument `{}`\n{USAGE}", word.display()).into());
        }
        if options.units > MOST_UNITS {
            return Err(format!("--units must be at most {MOST_UNITS}").into());
        }
        if [options.inspect, options.host.is_some(), options.join.is_some()].iter().filter(|&&on| on).count() > 1 {
            return Err("give only one of --inspect, --host and --join".into());
        }
        Ok(Some(options))
    }
}
