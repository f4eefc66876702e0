//! From the command line to the exit status.

use crate::{Options, Run, cli, headless, platform, window};
use anyhow::Result;
use clap::Parser;
use std::process::ExitCode;

/// Runs the `arcade` command.
pub fn main() -> ExitCode {
    let words = platform::start();
    #[cfg(not(target_arch = "wasm32"))]
    if words.get(1).is_some_and(|word| word == "diff") {
        return crate::diff::main(&words[1..]);
    }
    match Options::try_parse_from(&words) {
        Ok(options) => play(options).unwrap_or_else(|error| exit_status(Err(error))),
        Err(usage) if usage.use_stderr() => {
            platform::print_error(cli::unreadable_count(&words).unwrap_or_else(|| usage.to_string()).trim_end());
            ExitCode::from(2)
        }
        Err(help) => exit_status(platform::print(help.to_string().trim_end()).map_err(Into::into)),
    }
}

fn play(options: Options) -> Result<ExitCode> {
    if let Some(threads) = options.threads {
        platform::use_threads(threads.into())?;
    }
    #[cfg(not(target_arch = "wasm32"))]
    if options.playtest {
        return Ok(exit_status(crate::playtest::play(options)));
    }
    let mut run = Run::new(options)?;
    #[cfg(not(target_arch = "wasm32"))]
    if let Some(port) = run.options.inspect {
        crate::inspect::attach(&mut run, port)?;
    }
    #[cfg(not(target_arch = "wasm32"))]
    crate::NetworkOptions::attach(&mut run)?;
    crate::OnlineOptions::attach(&mut run)?;
    // A page hears from a relay only between frames, so there the bot plays on the canvas.
    if cfg!(target_arch = "wasm32") && run.options.headless && run.driver.keeps_time() {
        (run.options.headless, run.options.bot) = (false, true);
        headless::give_an_end(&mut run);
    }
    if !run.options.headless {
        run = match window::play(run, exit_status) {
            Ok(status) => return Ok(status),
            Err(unplayed) => *unplayed,
        };
        let name = run.session.game.info.name;
        let picture = run.options.png.get_or_insert_with(|| format!("{name}.png").into()).display();
        platform::print_error(&format!("There is no display, so {name} runs headless and writes {picture}."));
    }
    Ok(exit_status(headless::play(&mut run)))
}

fn exit_status(outcome: Result<()>) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            platform::print_error(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
