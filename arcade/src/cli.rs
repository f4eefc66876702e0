//! The command line.

use crate::{Entry, GAMES, Info, Setup};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, CommandFactory, Parser, value_parser};
use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Small games that show how to use dacapo.
#[derive(Parser)]
#[command(name = "arcade", version, after_help = AFTER_HELP)]
pub struct Options {
    /// The game to play
    #[arg(default_value = GAMES[0].info.name, value_parser = game_names())]
    pub game: &'static Entry,

    /// Run without a window, and report ticks a second
    #[arg(long)]
    pub headless: bool,
    /// Stop after N more ticks [default: 600 without a window, 100000 in a playtest, or the length of a replay]
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// Seed the random numbers
    #[arg(long, value_name = "S", default_value_t = Setup::DEFAULT_SEED, conflicts_with_all = ["load", "replay"])]
    pub seed: u64,
    /// Use N threads, which never changes the result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    pub threads: Option<u16>,
    /// How many tanks, starting rocks, swarm members or players in a duel
    #[arg(long, value_name = "N", conflicts_with_all = ["load", "replay"])]
    pub count: Option<u32>,
    /// Let the bot play in a window too
    #[arg(long, conflicts_with = "replay")]
    pub bot: bool,
    /// Serve the inspector and print its address; without a window, play in real time until stopped
    #[cfg(not(target_arch = "wasm32"))]
    #[arg(long, value_name = "PORT", num_args = 0..=1, require_equals = true, default_missing_value = "0")]
    #[arg(conflicts_with = "record")]
    pub inspect: Option<u16>,
    /// Search for inputs that break the game's checks, and keep any as a replay under playtests/
    #[cfg(not(target_arch = "wasm32"))]
    #[arg(long, conflicts_with_all = ["bot", "inspect", "replay", "png", "dump", "save", "record"])]
    pub playtest: bool,

    /// Start from a scene
    #[arg(long, value_name = "FILE", group = "start", help_heading = "Start")]
    pub scene: Option<PathBuf>,
    /// Continue a save
    #[arg(long, value_name = "FILE", group = "start", help_heading = "Start")]
    pub load: Option<PathBuf>,
    /// Play a replay, and fail at the first tick that differs from it
    #[arg(long, value_name = "FILE", group = "start", help_heading = "Start")]
    pub replay: Option<PathBuf>,

    /// Write the last frame
    #[arg(long, value_name = "FILE", help_heading = "At the end")]
    pub png: Option<PathBuf>,
    /// Write the last state as a scene; - is standard output
    #[arg(long, value_name = "FILE", help_heading = "At the end")]
    pub dump: Option<PathBuf>,
    /// Write a save
    #[arg(long, value_name = "FILE", help_heading = "At the end")]
    pub save: Option<PathBuf>,
    /// Write a replay of this run
    #[arg(long, value_name = "FILE", help_heading = "At the end")]
    pub record: Option<PathBuf>,

    /// Who else plays, and where
    #[cfg(not(target_arch = "wasm32"))]
    #[command(flatten)]
    pub network: crate::NetworkOptions,

    /// Which relay to play on
    #[command(flatten)]
    pub online: crate::OnlineOptions,
}

const AFTER_HELP: &str = "In a window: P pauses, . steps one tick, holding Backspace rewinds, \
    F5 saves, F9 loads and Escape quits.\n`arcade diff A B` names the fields in which two saves differ.";

fn game_names() -> impl TypedValueParser<Value = &'static Entry> {
    let names = GAMES.iter().map(|game| PossibleValue::new(game.info.name).help(game.info.about));
    PossibleValuesParser::new(names)
        .map(|name| *GAMES.iter().find(|game| game.info.name == name).expect("clap has checked the name"))
}

/// Why a game cannot take `asked` as its count.
fn bad_count(Info { name, count, .. }: Info, asked: impl Display) -> String {
    match count {
        Some(count) => format!("--count is {asked}, but {name} takes {} to {}", count.least, count.most),
        None => format!("{name} has nothing for --count to count"),
    }
}

/// The message for a command line whose fault is a count that is no `u32`. clap would give that type's range.
pub(crate) fn unreadable_count(words: &[OsString]) -> Option<String> {
    let as_text = |count: Arg| count.value_parser(value_parser!(String)).allow_negative_numbers(true);
    let matches = Options::command().mut_arg("count", as_text).try_get_matches_from(words).ok()?;
    let asked = matches.get_one::<String>("count").filter(|text| text.parse::<u32>().is_err())?;
    Some(format!("error: {}", bad_count(matches.get_one::<&Entry>("game")?.info, asked)))
}

impl Options {
    /// The seed and the count for a new game, or an error if the game cannot take that count.
    pub fn setup(&self) -> anyhow::Result<Setup> {
        let count = self.game.info.count;
        // An online match has a seat for everyone who might come.
        let count = count.map(|it| if self.online.is_asked() { crate::Count { default: it.most, ..it } } else { it });
        #[cfg(not(target_arch = "wasm32"))]
        let count =
            count.map(|count| crate::Count { default: self.network.players().unwrap_or(count.default), ..count });
        let count = match (self.count, count) {
            (None, limits) => limits.map_or(0, |limits| limits.default),
            (Some(asked), Some(limits)) if (limits.least..=limits.most).contains(&asked) => asked,
            (Some(asked), _) => anyhow::bail!(bad_count(self.game.info, asked)),
        };
        Ok(Setup { seed: self.seed, count })
    }

    /// The files to write at the end.
    pub(crate) fn destinations(&self) -> impl Iterator<Item = &Path> {
        [&self.png, &self.dump, &self.save, &self.record].into_iter().filter_map(|path| path.as_deref())
    }

    /// Whether the dump takes standard output, so that reports must go elsewhere.
    pub fn dumps_to_stdout(&self) -> bool {
        self.dump.as_deref() == Some(Path::new("-"))
    }
}
