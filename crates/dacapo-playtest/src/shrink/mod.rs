//! Making a failure short and plain: candidates are tried, and one that fails in the same way takes its place.

mod passes;

use std::ops::Range;
use std::sync::Arc;

use dacapo::{Result, World};
use rayon::prelude::*;

use crate::budget::{Deadline, Progress};
use crate::game::{Fault, Game, Source};
use crate::observer::Observer;
use crate::script::Script;
use crate::tempo::Tempos;

/// Makes the candidate that has a number from the best script so far, if there is such a one.
type Edit<'a> = &'a (dyn Fn(&Script, usize) -> Option<Script> + Sync);

pub(crate) struct Shrinker<'a> {
    pub game: &'a Game<'a>,
    pub tempos: &'a Tempos,
    pub fault: &'a Fault,
    /// The shortest script that is known to end in the fault.
    pub best: Script,
    /// Saves along `best`, each with the ticks before it. The first is the game's start.
    pub saves: Vec<(usize, Arc<[u8]>)>,
    pub most_saves: usize,
    pub ticks_left: u64,
    pub deadline: Deadline,
    pub progress: &'a mut Progress,
}

/// How a candidate did.
struct Trial {
    /// The ticks that it shares with the best script.
    shared: usize,
    /// The ticks that were played.
    cost: u64,
    /// The candidate up to the fault, if it met that.
    failing: Option<Script>,
}

impl Shrinker<'_> {
    /// Tries the candidates that have these numbers in turn, and returns how many took the best's place.
    ///
    /// Threads try the next few ahead of time. What they do after one that succeeds is thrown away and not counted,
    /// so the result is that of one thread.
    fn sweep(&mut self, mut numbers: Range<usize>, edit: Edit<'_>) -> Result<usize> {
        let mut accepted = 0;
        self.add_saves()?;
        while !numbers.is_empty() && !self.is_spent() {
            let batch = numbers.start..numbers.end.min(numbers.start + rayon::current_num_threads());
            let trials: Vec<_> = batch.into_par_iter().map(|number| self.attempt(edit(&self.best, number))).collect();
            for trial in trials {
                if self.is_spent() {
                    break;
                }
                let trial = trial?;
                (numbers.start, self.ticks_left) = (numbers.start + 1, self.ticks_left - trial.cost);
                if let Some(failing) = trial.failing {
                    self.saves.retain(|save| save.0 <= trial.shared && (save.0 == 0 || save.0 < failing.ticks()));
                    (self.best, accepted) = (failing, accepted + 1);
                    break;
                }
            }
            let (name, ticks) = (&self.fault.name, self.best.ticks());
            self.progress.show(|| format!("shrinking a failure of `{name}`, now {ticks} ticks long"));
        }
        Ok(accepted)
    }

    /// Whether the budget might not cover another candidate. None is longer than the best.
    fn is_spent(&self) -> bool {
        self.ticks_left < self.best.ticks() as u64 || self.deadline.has_passed()
    }

    fn attempt(&self, candidate: Option<Script>) -> Result<Trial> {
        let Some(mut script) = candidate.filter(|script| *script != self.best) else {
            return Ok(Trial { shared: 0, cost: 0, failing: None });
        };
        let shared = script.held.iter().zip(&self.best.held).take_while(|(one, other)| one == other).count();
        let (shared, game) = (shared / script.lanes, self.game);
        let (first, save) = self.saves.iter().rfind(|save| save.0 <= shared).expect("the start is always saved");
        game.with_world(save, |world| {
            let (mut observer, mut done) = (Observer::new(game, self.tempos), *first);
            let fault = loop {
                if done == script.ticks() || self.deadline.has_passed() {
                    break None;
                }
                let sight = game.draw(world, script.tick(done)).and_then(|turn| game.step(world, &turn, None));
                done += 1;
                match sight {
                    Err(fault) => break Some(fault),
                    Ok(_)
                        if self.fault.source == Source::State
                            && let Err(fault) = observer.check(world) =>
                    {
                        break Some(fault);
                    }
                    Ok(sight) if sight.is_over => break None,
                    Ok(_) => {}
                }
            };
            script.truncate(done);
            let failing = fault.is_some_and(|fault| fault.is_like(self.fault)).then_some(script);
            Ok(Trial { shared, cost: (done - first) as u64, failing })
        })
    }

    /// Saves states along the rest of the best script, so that a candidate need not play what it shares with it.
    fn add_saves(&mut self) -> Result {
        let (game, stride) = (self.game, (self.best.ticks() / self.most_saves + 1).max(16));
        let (mut saves, room) = (Vec::new(), self.most_saves.saturating_sub(self.saves.len()));
        if self.best.ticks() > self.saves[self.saves.len() - 1].0 + stride && room > 0 {
            self.follow(self.saves.len() - 1, &mut |done, world| {
                if done.is_multiple_of(stride) && saves.len() < room {
                    saves.push((done, game.registry.save_bytes(world)?.into()));
                }
                Ok(())
            })?;
        }
        self.saves.append(&mut saves);
        Ok(())
    }

    /// Plays the best script from one of the saves, and shows `visit` the world after each tick but the failing one.
    fn follow(&mut self, save: usize, visit: &mut dyn FnMut(usize, &mut World) -> Result) -> Result {
        if self.is_spent() {
            return Ok(());
        }
        let (game, (first, save)) = (self.game, &self.saves[save]);
        self.ticks_left -= (self.best.ticks() - first) as u64;
        game.with_world(save, |world| {
            for done in first + 1..self.best.ticks() {
                let sight = game.draw(world, self.best.tick(done - 1)).and_then(|turn| game.step(world, &turn, None));
                if sight.is_err() || self.deadline.has_passed() {
                    break;
                }
                visit(done, world)?;
            }
            Ok(())
        })
    }
}
