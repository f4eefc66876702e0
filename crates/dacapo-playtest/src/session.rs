//! A playtest from start to end: the first state, the kept replays, the search, shrinking and the report.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dacapo::{Error, Result};

use crate::budget::{Deadline, Progress};
use crate::game::Fault;
use crate::replays::{Trace, kept_in};
use crate::report::describe;
use crate::script::Script;
use crate::search::Search;
use crate::shrink::Shrinker;
use crate::{Failure, Playtest, Report, open, threads};

const NOT_REPEATED: &str = "the same inputs do not fail when they are played from the start, so the rules depend \
    on something that a save does not hold\nhelp: `dacapo::data::DeterminismCheck` finds what";

pub(crate) struct Session<'a> {
    playtest: &'a Playtest<'a>,
    folder: &'a Path,
    /// A save of the first state, and its tick.
    start: Arc<[u8]>,
    first_tick: u64,
    report: Report,
}

impl<'a> Session<'a> {
    pub fn run(playtest: &'a Playtest<'a>, folder: &'a Path) -> Result<Report> {
        let (game, deadlines) = (&playtest.game, playtest.budget.deadlines());
        if let Some(replay) = open::wanted(folder) {
            match open::serve(game, &replay)? {}
        }
        let mut world = (game.make_world)();
        let (unreached_goals, unreached_systems) = Default::default();
        let report = Report {
            seed: playtest.seed,
            ticks: 0,
            places: 0,
            kept: 0,
            unreached_goals,
            unreached_systems,
            failure: None,
        };
        let start = game.registry.save_bytes(&world)?.into();
        let mut session = Self { playtest, folder, start, first_tick: world.tick(), report };
        let systems: Vec<_> = game.schedule.systems()?.iter().map(|system| system.name().to_owned()).collect();
        session.check_settings()?;

        session.report.failure = match game.judge_whole(&mut world) {
            Err(fault) => {
                Some(session.failure(Trace { turns: Vec::new(), fault }, "It fails before any tick.".into(), None))
            }
            Ok(()) => match session.play_kept()? {
                Some(failure) => Some(failure),
                None => session.search(&systems, deadlines)?,
            },
        };
        if session.report.failure.is_some() { Err(Error::other(session.report)) } else { Ok(session.report) }
    }

    fn check_settings(&self) -> Result {
        let game = &self.playtest.game;
        if !(game.delta >= 0.0 && game.delta.is_finite()) {
            return Err(Error::other(format!("`with_delta` needs zero or more seconds, not {}", game.delta)));
        }
        let names = || game.registry.components().chain(game.registry.resources()).chain(game.registry.events());
        match game.nan_allowed.iter().find(|allowed| !names().any(|name| name == *allowed)) {
            Some(name) => {
                Err(Error::other(format!("`with_nan_allowed_in` was given {name:?}, which is not registered")))
            }
            None => Ok(()),
        }
    }

    fn play_kept(&mut self) -> Result<Option<Failure>> {
        for path in kept_in(self.folder)? {
            if let Some(trace) = self.playtest.game.trace_replay(&self.start, &path)? {
                let origin = format!("The inputs of the kept replay {} still lead there:", path.display());
                return Ok(Some(self.failure(trace, origin, Some(path))));
            }
            self.report.kept += 1;
        }
        Ok(None)
    }

    fn search(&mut self, systems: &[String], [searching, shrinking]: [Deadline; 2]) -> Result<Option<Failure>> {
        let Playtest { game, budget, seed, .. } = self.playtest;
        let (pool, mut progress) =
            (threads::quiet_pool()?, Progress::new(format!("playtest {}", self.folder.display())));
        let mut search = Search::new(game, budget, systems, self.start.clone(), *seed);
        let found = pool.install(|| search.run(searching, &mut progress))?;

        let (goals, ran) = search.reached.split_at(game.goals.len());
        let missed = game.goals.iter().zip(goals).filter(|(_, reached)| !**reached);
        self.report.unreached_goals = missed.map(|(goal, _)| goal.0.clone()).collect();
        // Systems are known by their names, which several may share.
        let has_run = |name: &String| systems.iter().zip(ran).any(|(other, &ran)| ran && other == name);
        let is_first = |at: usize| !systems[..at].contains(&systems[at]);
        let missed = (0..systems.len()).filter(|&at| is_first(at) && !has_run(&systems[at]));
        self.report.unreached_systems = missed.map(|at| systems[at].clone()).collect();
        (self.report.ticks, self.report.places) = (search.ticks, search.places.len());
        let Some((script, fault)) = found else { return Ok(None) };
        let tempos = std::mem::take(&mut search.tempos);
        drop(search);

        // Shrinking can take minutes, and whoever stops it should still have a replay.
        let unshrunk = pool.install(|| {
            let trace = game.trace_script(&self.start, &script, &fault).ok()??;
            game.keep(&self.start, &trace, self.folder).ok()
        });
        let mut shrinker = Shrinker {
            game,
            tempos: &tempos,
            fault: &fault,
            best: script.clone(),
            saves: vec![(0, self.start.clone())],
            most_saves: (budget.bytes / 2 / self.start.len()).clamp(1, 128),
            ticks_left: if game.controls.count() == 0 { 0 } else { budget.shrink_ticks },
            deadline: shrinking,
            progress: &mut progress,
        };
        pool.install(|| shrinker.shrink())?;
        let shrunk = shrinker.best;
        let failure = self.confirm(&shrunk, &script, fault)?;
        if let Some(unshrunk) = unshrunk.filter(|path| failure.replay().is_some_and(|last| last != path)) {
            // If it stays, it is one more kept replay of the same failure.
            _ = std::fs::remove_file(unshrunk);
        }
        Ok(Some(failure))
    }

    /// Plays the failure once more, from the start and on the caller's thread, where a panic prints its place.
    fn confirm(&self, shrunk: &Script, found: &Script, fault: Fault) -> Result<Failure> {
        let Report { ticks, seed, .. } = self.report;
        let origin = format!("It was found after {ticks} ticks of search, with seed {seed}");
        for script in [shrunk, found] {
            if let Some(trace) = self.playtest.game.trace_script(&self.start, script, &fault)? {
                let origin = match (found.ticks(), trace.turns.len()) {
                    (before, after) if after < before => {
                        format!("{origin}, and shrunk from {before} ticks to {after}:")
                    }
                    _ => format!("{origin}."),
                };
                return Ok(self.failure(trace, origin, None));
            }
        }
        let (tick, Fault { name, message, .. }) = (self.first_tick + found.ticks() as u64, fault);
        Ok(Failure { tick, name, message, origin: origin + ".", inputs: Vec::new(), replay: Err(NOT_REPEATED.into()) })
    }

    /// Writes the replay. That of a kept one is the same file again, unless the game has changed since.
    fn failure(&self, trace: Trace, origin: String, kept: Option<PathBuf>) -> Failure {
        let tick = self.first_tick + trace.turns.len() as u64;
        let path = self.playtest.game.keep(&self.start, &trace, self.folder).or_else(|error| kept.ok_or(error));
        let replay = path.map(|path| (path.clone(), open::command(&path))).map_err(|error| error.to_string());
        let (inputs, Fault { name, message, .. }) = (describe(&trace.turns, self.first_tick), trace.fault);
        Failure { tick, name, message, origin, inputs, replay }
    }
}
