//! Plays a game with no window, and reports where the time went.
#![forbid(unsafe_code)]

#[cfg(feature = "coop")]
mod online;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::error::Error;
use std::io::{Write, stdout};
use std::process::ExitCode;
use std::str::FromStr;
use std::time::{Duration, Instant};

use colony::{Fallible, Game, Health, Setup, Tally};

const USAGE: &str = "\
usage: colony [--units N] [--ticks N] [--seed S] [--threads N] [--mod DIR]... [--host ADDR | --join ADDR]

  --units N    how many units there are, in squads of ten (default 300, at most 655360)
  --ticks N    how many ticks to play (default 200)
  --seed S     the seed of the dice (default 7)
  --threads N  how many threads to use (default: one for each core, at most 256)
  --mod DIR    load the mod in a folder, such as examples/colony/mods/plague

In co-op a bot plays one faction in real time, until the room's tick is --ticks:

  --host ADDR  run a relay there, such as 192.168.1.5:7000, and play on it
  --join ADDR  play on the relay at HOST:PORT or HOST:PORT#PIN
  --room NAME  the room's name (default colony)
  --token T    take back the faction that this was printed for";

const MOST_UNITS: usize = 10 << 16;
const MOST_THREADS: usize = 256;

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("colony: {error}");
    ExitCode::FAILURE
}

fn run() -> Fallible {
    let mut args = pico_args::Arguments::from_env();
    if args.contains(["-h", "--help"]) {
        return Ok(writeln!(stdout(), "{USAGE}")?);
    }
    let usual = Setup::default();
    let folders: Vec<String> = args.values_from_str("--mod").map_err(|error| format!("--mod: {error}"))?;
    let folders = Vec::from_iter(folders.iter().map(String::as_str));
    let setup = Setup {
        units: number(&mut args, "--units")?.unwrap_or(usual.units),
        seed: number(&mut args, "--seed")?.unwrap_or(usual.seed),
        mods: &folders,
        ..usual
    };
    let ticks = number(&mut args, "--ticks")?.unwrap_or(200);
    let threads = number(&mut args, "--threads")?;
    #[cfg(feature = "coop")]
    let online = online::Options::parse(&mut args)?;
    if let Some(word) = args.finish().first() {
        return Err(format!("unexpected argument `{}`\n{USAGE}", word.display()).into());
    }
    if setup.units > MOST_UNITS {
        return Err(format!("--units must be at most {MOST_UNITS}").into());
    }
    if let Some(threads) = threads {
        if !(1..=MOST_THREADS).contains(&threads) {
            return Err(format!("--threads must be from 1 to {MOST_THREADS}").into());
        }
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    }
    let mut game = Game::new(setup)?;
    #[cfg(feature = "coop")]
    if let Some(online) = online {
        online.play(&mut game, ticks.into())?;
        return report(game);
    }
    play(&mut game, ticks)?;
    report(game)
}

fn number<T: FromStr<Err: Error>>(args: &mut pico_args::Arguments, flag: &'static str) -> Fallible<Option<T>> {
    Ok(args.opt_value_from_str(flag).map_err(|error| format!("{flag}: {error}"))?)
}

fn play(game: &mut Game, ticks: u32) -> Fallible {
    let (mut whole, mut times) = (Duration::ZERO, BTreeMap::<String, Duration>::new());
    game.rules.set_timing(true);
    for _ in 0..ticks {
        let start = Instant::now();
        game.tick()?;
        whole += start.elapsed();
        for system in game.rules.systems()? {
            *times.entry(system.name().into()).or_default() += system.time();
        }
    }

    let mut out = stdout().lock();
    if ticks > 0 {
        let mut times = Vec::from_iter(times);
        times.sort_by_key(|&(_, time)| Reverse(time));
        writeln!(out, "{:<28} {:>10} {:>6}", "system", "ms a tick", "share")?;
        for (name, time) in times.into_iter().chain([("the whole tick".into(), whole)]) {
            let (mean, share) = (time.as_secs_f64() * 1e3 / f64::from(ticks), time.div_duration_f64(whole) * 100.0);
            writeln!(out, "{name:<28} {mean:>10.3} {share:>5.1}%")?;
        }
    }
    Ok(())
}

fn report(mut game: Game) -> Fallible {
    let mut out = stdout().lock();
    let units = game.world.query::<&Health>().count();
    let Tally { hits, deaths } = *game.world.resource();
    writeln!(out, "{} entities, {units} units, {hits} hits, {deaths} deaths", game.world.len())?;
    Ok(writeln!(out, "tick {} checksum {:016x}", game.world.tick(), game.checksum()?)?)
}
