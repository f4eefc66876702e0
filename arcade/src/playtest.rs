//! `--playtest`: a search for inputs that break a game's checks.

use crate::{Game, Options, Session, Setup, TICK, Visitor, platform, run, visit_games};
use anyhow::{Context, Result};
use dacapo::World;
use dacapo_playtest::{Playtest, Report};
use std::path::{Path, PathBuf};

/// The most that is counted without `--count`. The search reads all that a tick changes, so a million dots are too many.
const MOST_BY_DEFAULT: u32 = 100;

/// Playtests the game that the options name, from the state that they ask for, and prints the report.
pub fn play(mut options: Options) -> Result<()> {
    let folder = folder(&options);
    options.count = options.count.or(options.game.info.count.map(|count| count.default.min(MOST_BY_DEFAULT)));
    let (setup, session) = (options.setup()?, run::start(&options)?);
    let mut job = Job { ticks: options.ticks, folder, setup, session, report: None };
    visit_games(&mut job);
    let report = job.report.expect("every game is visited")?;
    platform::print(&report.to_string()).context("cannot write to standard output")
}

/// Where the replays are kept. Inputs lead to a failure only from one start, so each start has a folder.
fn folder(options: &Options) -> PathBuf {
    let mut name = format!("seed-{}", options.seed);
    name.extend(options.count.map(|count| format!("-count-{count}")));
    let file = options.scene.as_deref().or(options.load.as_deref()).and_then(Path::file_name);
    name.extend(file.map(|file| format!("-from-{}", file.display())));
    ["playtests", options.game.info.name, &name].iter().collect()
}

struct Job {
    ticks: Option<u64>,
    folder: PathBuf,
    setup: Setup,
    session: Session,
    report: Option<dacapo::Result<Report>>,
}

impl Visitor for Job {
    fn visit<G: Game>(&mut self) {
        if G::INFO.name == self.session.game.info.name {
            self.report = Some(self.run::<G>());
        }
    }
}

impl Job {
    fn run<G: Game>(&self) -> dacapo::Result<Report> {
        let (Session { world, schedule, registry, .. }, setup) = (&self.session, self.setup);
        let start = registry.save_bytes(world)?;
        let make_world = || {
            let mut world = World::new();
            G::prepare(&mut world, setup).expect("the session was made in the same way");
            registry.load_bytes(&mut world, &start).expect("the save was just made");
            world
        };
        let mut playtest = Playtest::new(registry, schedule, make_world)
            .with_input(G::players(world), G::random_input)
            .with_delta(TICK)
            .with_seed(setup.seed);
        if let Some(ticks) = self.ticks {
            playtest = playtest.with_ticks(ticks);
        }
        G::playtest(playtest).run(&self.folder)
    }
}
