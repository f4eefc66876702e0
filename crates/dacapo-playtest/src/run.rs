//! One run: back to a place, and on from there with random inputs. Runs share nothing that they change.

use std::sync::Arc;

use dacapo::{Result, World};

use crate::budget::Deadline;
use crate::game::{Fault, Game};
use crate::hash::{IdMap, IdSet};
use crate::observer::{Kind, Mark, Observer};
use crate::paths::Point;
use crate::places::Places;
use crate::script::{Script, Stretch};
use crate::tempo::{Changes, Tempos};

/// What a run is to do.
pub(crate) struct Plan {
    pub from: Point,
    pub save: Arc<[u8]>,
    /// What leads from the save to `from`.
    pub route: Vec<Stretch>,
    pub play: Stretch,
    /// Whether the next round goes on from this run's last state.
    pub is_marathon: bool,
}

/// What a run found.
#[derive(Default)]
pub(crate) struct Findings {
    /// The ticks of the route that were played, and those after it.
    pub returned: u64,
    pub explored: u32,
    /// The state at the plan's `from`, if there was no save of it.
    pub first_save: Option<Arc<[u8]>>,
    /// A marathon's last state, unless the game ended.
    pub last_save: Option<Arc<[u8]>>,
    /// The places and the new marks that it came by, each with the tick of the run at which it first did.
    pub known: Vec<(u32, u32)>,
    pub unknown: Vec<(u32, Mark)>,
    pub changes: IdMap<Changes>,
    /// Whether the game ended in the last tick.
    pub is_over: bool,
    /// For each goal and then each system, whether it was reached.
    pub reached: Vec<bool>,
    /// What went wrong in the last tick.
    pub fault: Option<Fault>,
}

/// What the runs of a round read.
pub(crate) struct Shared<'a> {
    pub game: &'a Game<'a>,
    pub systems: &'a [String],
    pub places: &'a Places,
    pub tempos: &'a Tempos,
    pub deadline: Deadline,
}

impl Shared<'_> {
    pub fn run(&self, plan: &Plan) -> Result<Findings> {
        let Self { game, .. } = self;
        game.with_world(&plan.save, |world| {
            let save = |world: &World| game.registry.save_bytes(world).map(Arc::from);
            let mut found =
                Findings { reached: vec![false; game.goals.len() + self.systems.len()], ..Findings::default() };
            let mut script = game.controls.script();
            plan.route.iter().for_each(|stretch| script.extend(stretch));
            for tick in 0..script.ticks() {
                if self.deadline.has_passed() {
                    return Ok(found);
                }
                found.returned += 1;
                found.fault = game.draw(world, script.tick(tick)).and_then(|turn| game.step(world, &turn, None)).err();
                if found.fault.is_some() {
                    return Ok(found);
                }
            }
            found.first_save = (found.returned > 0).then(|| save(world)).transpose()?;

            script.truncate(0);
            script.extend(&plan.play);
            found.fault = self.explore(world, &script, &mut found).err();
            if plan.is_marathon && !found.is_over && found.fault.is_none() {
                found.last_save = Some(save(world)?);
            }
            Ok(found)
        })
    }

    fn explore(&self, world: &mut World, script: &Script, found: &mut Findings) -> Result<(), Fault> {
        let Self { game, systems, places, .. } = self;
        let (mut observer, mut seen) = (Observer::new(game, self.tempos), IdSet::default());
        let mut news = Vec::new();
        while (found.explored as usize) < script.ticks() && !self.deadline.has_passed() {
            found.explored += 1;
            let turn = game.draw(world, script.tick(found.explored as usize - 1))?;
            let mut reach = |at: usize| news.extend((!std::mem::replace(&mut found.reached[at], true)).then_some(at));
            // Systems run in the order of the list, so each search is short.
            let mut next = 0;
            let mut ran = |system: &str| {
                if let Some(at) = (next..systems.len()).chain(0..next).find(|&at| systems[at] == system) {
                    next = at + 1;
                    reach(game.goals.len() + at);
                }
            };
            let sight = game.step(world, &turn, Some(&mut ran))?;
            sight.goals.iter().for_each(|&goal| reach(goal));
            let mut note = |mark: Mark| {
                let tick = found.explored - u32::from(mark.kind == Kind::Brink);
                match seen.insert(mark.id).then(|| places.find(mark)) {
                    Some(Some(place)) => found.known.push((tick, place)),
                    Some(None) => found.unknown.push((tick, mark)),
                    None => {}
                }
            };
            if sight.is_over {
                // Nothing follows this state, so it is no place to return to.
                (found.explored > 1).then(|| observer.brink(0)).into_iter().for_each(note);
                found.is_over = true;
                observer.check(world)?;
                break;
            }
            news.drain(..).for_each(|at| note(Mark::new(Kind::Occurrence, 0, at as u64)));
            observer.look(world, sight.key, &mut note)?;
        }
        // They came in the order of this world's columns, which depends on what it has held before.
        found.unknown.sort_unstable();
        found.changes = observer.changes;
        Ok(())
    }
}
