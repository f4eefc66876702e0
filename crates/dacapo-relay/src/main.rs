//! The `dacapo-relay` command.
#![forbid(unsafe_code)]

use std::error::Error;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::str::FromStr;
use std::time::Duration;

use dacapo_relay::{Certificate, Relay, RelayConfig};
use pico_args::Arguments;
use subtle::ConstantTimeEq;

const USAGE: &str = "\
Serves rooms of any dacapo game: over QUIC on a UDP port, and to browsers over WebSocket on the same TCP port.

usage: dacapo-relay [--listen ADDR] [--cert FILE --key FILE] [OPTIONS]

  --listen ADDR      where to listen (default 127.0.0.1:7000; 0.0.0.0:7000 is every IPv4 interface)
  --cert FILE        a certificate with its chain, as PEM (default: one made at the start, for QUIC only)
  --key FILE         its private key, as PEM
  --rooms N          the most rooms (default 1000)
  --connections N    the most connections (default 4000)
  --per-address N    the most connections from one address (default 64)
  --rate N           the most bytes that a client may send a second (default 131072, at least 16384)
  --save-limit N     the most bytes in a compressed save (default 16777216)
  --record-limit N   the most bytes of records that a room keeps (default 8388608)
  --timeout N        the seconds of silence after which a client is dropped (default 5)
  --linger N         the seconds for which an empty room is kept (default 60)
  --log LEVEL        off, error, warn, info, debug or trace (default info)
  --help, --version

  DACAPO_RELAY_PASSWORD    if set, every client needs it, in place of its room's own password
  DACAPO_RELAY_KEEPER_KEY  if set, only keepers that know it open rooms, give saves and judge checksums";

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let mut args = Arguments::from_env();
    let version = args.contains(["-V", "--version"]).then_some(concat!("dacapo-relay ", env!("CARGO_PKG_VERSION")));
    if let Some(text) = version.or(args.contains(["-h", "--help"]).then_some(USAGE)) {
        _ = writeln!(io::stdout(), "{text}");
        return ExitCode::SUCCESS;
    }
    let (error, status) = match parse(args).map(|(address, config)| serve(&address, config)) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) => (error, 1),
        Err(error) => (error, 2),
    };
    eprintln!("error: {error}");
    ExitCode::from(status)
}

fn value<T: FromStr<Err: Display>>(args: &mut Arguments, flag: &'static str) -> Fallible<Option<T>> {
    Ok(args.opt_value_from_str(flag).map_err(|error| format!("{flag}: {error}"))?)
}

fn secret(name: &str) -> Fallible<Option<String>> {
    match std::env::var_os(name).map(|value| value.into_string()) {
        Some(Ok(value)) if (1..=256).contains(&value.len()) => Ok(Some(value)),
        Some(_) => Err(format!("{name} must be text of 1 to 256 bytes").into()),
        None => Ok(None),
    }
}

fn parse(mut args: Arguments) -> Fallible<(String, RelayConfig)> {
    let limits: [(&'static str, u32, fn(RelayConfig, u32) -> RelayConfig); 8] = [
        ("--rooms", 1, |it, count| it.with_rooms(count as usize)),
        ("--connections", 1, |it, count| it.with_connections(count as usize)),
        ("--per-address", 1, |it, count| it.with_connections_per_address(count as usize)),
        ("--rate", 16 << 10, RelayConfig::with_rate),
        ("--save-limit", 1, |it, bytes| it.with_save_limit(bytes as usize)),
        ("--record-limit", 1, |it, bytes| it.with_record_limit(bytes as usize)),
        ("--timeout", 1, |it, seconds| it.with_timeout(Duration::from_secs(seconds.into()))),
        ("--linger", 0, |it, seconds| it.with_linger(Duration::from_secs(seconds.into()))),
    ];
    let mut config = RelayConfig::new();
    for (flag, least, set) in limits {
        match value(&mut args, flag)? {
            Some(number) if number < least => return Err(format!("{flag} must be at least {least}").into()),
            Some(number) => config = set(config, number),
            None => {}
        }
    }
    let address = value(&mut args, "--listen")?.unwrap_or("127.0.0.1:7000".to_owned());
    let files = (value::<PathBuf>(&mut args, "--cert")?, value::<PathBuf>(&mut args, "--key")?);
    let level = value(&mut args, "--log")?.unwrap_or(tracing::level_filters::LevelFilter::INFO);
    if let Some(word) = args.finish().first() {
        return Err(format!("unexpected argument `{}`; see --help", word.display()).into());
    }
    match files {
        (Some(chain), Some(key)) => config = config.with_certificate(Certificate::open(chain, key)?),
        (None, None) => {}
        _ => return Err("--cert and --key go together".into()),
    }
    if let Some(password) = secret("DACAPO_RELAY_PASSWORD")? {
        config = config.with_gate(move |_, given| given.as_bytes().ct_eq(password.as_bytes()).into());
    }
    if let Some(key) = secret("DACAPO_RELAY_KEEPER_KEY")? {
        config = config.with_keeper_key(key);
    }
    tracing_subscriber::fmt().with_writer(io::stderr).with_target(false).with_max_level(level).init();
    Ok((address, config))
}

/// Until an interrupt, or on Unix a `SIGTERM`.
fn serve(address: &str, config: RelayConfig) -> Fallible {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let _inside = runtime.enter();
    #[cfg(unix)]
    let mut signals = {
        use tokio::signal::unix::{SignalKind, signal};
        [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]
    };
    #[cfg(windows)]
    let mut signals = [tokio::signal::windows::ctrl_c()?];

    let relay = Relay::start(address, config).map_err(|error| format!("--listen {address}: {error}"))?;
    _ = writeln!(io::stdout(), "join at {}#{}", relay.address(), relay.pin());
    runtime.block_on(futures_util::future::select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv()))));
    Ok(())
}
