//! Which candidates to try. Most passes go from the end to the start, so the saves before an edit stay good.

use std::cmp::Reverse;
use std::ops::Range;

use dacapo::Result;

use super::Shrinker;
use crate::Dice;
use crate::hash::{IdMap, mix};
use crate::observer::{Kind, Mark, Observer};
use crate::script::{Held, Script};

/// Random edits are tried in batches of this many, until [`PATIENCE`] batches in a row have saved no tick.
const STIRS: usize = 200;
const PATIENCE: usize = 6;
/// How many stretches that end where they began are tried at a time.
const MOST_LOOPS: usize = 48;

impl Shrinker<'_> {
    pub fn shrink(&mut self) -> Result {
        self.make_plain(self.best.ticks() / 8)?;
        let reserve = self.ticks_left / 4;
        self.ticks_left -= reserve;
        self.shorten()?;
        self.ticks_left += reserve;
        self.make_plain(8)?;
        self.simplify_holds()
    }

    fn shorten(&mut self) -> Result {
        let (mut idle, mut round) = (0, 0);
        while self.cut_loops()? {}
        while idle < PATIENCE && !self.is_spent() {
            let before = self.best.ticks();
            if round % PATIENCE == 0 {
                self.cut_stretches()?;
                if self.best.lanes > 1 && self.cut_single_lanes()? {
                    self.cut_stretches()?;
                }
            }
            self.sweep(round * STIRS..(round + 1) * STIRS, &stirred)?;
            (idle, round) = (if self.best.ticks() < before { 0 } else { idle + 1 }, round + 1);
        }
        Ok(())
    }

    /// Cuts out stretches that come back to a place where they have been, the longest first. Returns whether any went.
    fn cut_loops(&mut self) -> Result<bool> {
        let (game, mut spans) = (self.game, IdMap::<Range<usize>>::default());
        let mut observer = Observer::new(game, self.tempos);
        self.follow(0, &mut |done, world| {
            let mut note = |mark: Mark| {
                if matches!(mark.kind, Kind::Key | Kind::KeyInSituation | Kind::ValueInSituation | Kind::Column) {
                    spans.entry(mark.id).or_insert(done..done).end = done;
                }
            };
            // The script is known to get through these ticks.
            _ = game.judge(world).and_then(|sight| observer.look(world, sight.key, &mut note));
            Ok(())
        })?;
        let mut spans: Vec<_> = spans.into_values().filter(|span| span.len() > 1).collect();
        spans.sort_unstable_by_key(|span| (Reverse(span.len()), span.start));

        let (mut failed, before) = (Vec::<Range<usize>>::new(), self.best.ticks());
        let mut removed = Vec::<Range<usize>>::new();
        for span in spans {
            let overlap = |other: &Range<usize>| span.end.min(other.end).saturating_sub(span.start.max(other.start));
            // Spans that are nearly the same as one that had to stay would use up the tries.
            let is_repeat = |other: &Range<usize>| overlap(other) * 8 > other.len() * 7;
            if failed.len() == MOST_LOOPS
                || removed.iter().any(|other| overlap(other) > 0)
                || failed.iter().any(is_repeat)
            {
                continue;
            }
            let shift: usize = removed.iter().filter(|other| other.end <= span.start).map(Range::len).sum();
            match self.sweep(0..1, &|script, _| without(script, span.start - shift..span.end - shift))? {
                0 => failed.push(span),
                _ => removed.push(span),
            }
        }
        Ok(self.best.ticks() < before - before / 16)
    }

    /// Cuts out stretches of ever fewer ticks.
    fn cut_stretches(&mut self) -> Result {
        for size in halves(self.best.ticks() / 2, 1) {
            let (ticks, stride) = (self.best.ticks(), size.div_ceil(2));
            self.sweep(0..ticks / stride, &|script, number| {
                let end = (ticks - number * stride).checked_sub(1)?;
                without(script, end.checked_sub(size)?..end)
            })?;
        }
        Ok(())
    }

    /// Cuts stretches out of one lane at a time, which then starts that much later. So players who must meet still do,
    /// though each made its detours at other times. Returns whether any went.
    fn cut_single_lanes(&mut self) -> Result<bool> {
        let mut accepted = 0;
        for size in halves(self.best.ticks() / 4, 1) {
            let (ticks, lanes, stride) = (self.best.ticks(), self.best.lanes, size.div_ceil(2));
            accepted += self.sweep(0..ticks / stride * lanes, &|script, number| {
                let (lane, end) = (number % lanes, size + number / lanes * stride);
                let delayed = |tick: usize| tick.checked_sub(size).map_or(Held::PLAIN, |tick| script.tick(tick)[lane]);
                (end < script.ticks()).then(|| holding(script, lane, 0..end, delayed))
            })?;
        }
        Ok(accepted > 0)
    }

    /// Gives each lane the plainest input for stretches of ever fewer ticks, down to `least`.
    fn make_plain(&mut self, least: usize) -> Result {
        for size in halves(self.best.ticks(), least.min(self.best.ticks())) {
            let (ticks, lanes) = (self.best.ticks(), self.game.controls.count());
            self.sweep(0..ticks.div_ceil(size) * lanes, &|script, number| {
                let end = ticks - number / lanes * size;
                Some(holding(script, number % lanes, end.saturating_sub(size)..end, |_| Held::PLAIN))
            })?;
        }
        Ok(())
    }

    /// For each input that is held: the plainest in its place, or else the one before it, or else each roll plain.
    fn simplify_holds(&mut self) -> Result {
        let (game, script, mut rolls) = (self.game, self.best.clone(), 1);
        self.follow(0, &mut |done, world| {
            // This catches a function that panics.
            let drawable = game.draw(world, script.tick(done)).map_or(&[][..], |_| script.tick(done));
            for ((_, player, draw), held) in game.controls.each().zip(drawable) {
                let mut dice = held.dice();
                draw(&mut dice, world, player);
                rolls = rolls.max(dice.rolls.min(64) as usize);
            }
            Ok(())
        })?;
        // With one roll, making that plain is the same as making the input plain.
        let ways = if rolls == 1 { 2 } else { 2 + rolls };
        for lane in 0..game.controls.count() {
            let held: Vec<_> = (0..self.best.ticks()).map(|tick| (tick, self.best.tick(tick)[lane])).collect();
            let holds = held.chunk_by(|one, next| one.1 == next.1).map(|hold| hold[0].0..hold[0].0 + hold.len());
            let holds: Vec<_> = holds.rev().collect();
            self.sweep(0..holds.len() * ways, &|script, number| {
                let ticks = holds[number / ways].clone();
                let now = *script.held.get(ticks.start * script.lanes + lane).filter(|&&now| now != Held::PLAIN)?;
                // A hold that has been merged into this one changes with it.
                let end = (ticks.end..script.ticks()).find(|&tick| script.tick(tick)[lane] != now);
                let next = match number % ways {
                    0 => Held::PLAIN,
                    1 => script.tick(ticks.start.checked_sub(1)?)[lane],
                    way => Held { plain: now.plain | 1 << (way - 2), ..now },
                };
                Some(holding(script, lane, ticks.start..end.unwrap_or(script.ticks()), |_| next))
            })?;
        }
        Ok(())
    }
}

/// `most`, then half of that, and so on down to `least`.
fn halves(most: usize, least: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(most), |&size| (size > 1).then(|| size.div_ceil(2)))
        .take_while(move |&size| size >= least.max(1))
}

fn without(script: &Script, ticks: Range<usize>) -> Option<Script> {
    let mut script = (ticks.end <= script.ticks()).then(|| script.clone())?;
    script.held.drain(ticks.start * script.lanes..ticks.end * script.lanes);
    Some(script)
}

/// A copy in which a lane's input for some ticks is what `held` gives for each.
fn holding(script: &Script, lane: usize, ticks: Range<usize>, held: impl Fn(usize) -> Held) -> Script {
    let mut copy = script.clone();
    (ticks.start..ticks.end.min(script.ticks())).for_each(|tick| copy.held[tick * script.lanes + lane] = held(tick));
    copy
}

/// A random edit, for detours that no single cut removes. Each lane loses as many ticks, though perhaps not the
/// same ones, and may get a new input beside the gap. An edit that saves nothing may still open the way for another.
fn stirred(script: &Script, number: usize) -> Option<Script> {
    let (dice, ticks) = (&mut Dice::new(mix(number as u64, 0)), script.ticks());
    let longest = ticks.checked_sub(1)?.min(1 << dice.whole(0..=5));
    let (cut, mut copy) = (dice.whole(0..=longest), script.clone());
    let shared_start = dice.chance(0.3).then(|| dice.whole(0..=ticks - cut - 1));
    for lane in 0..script.lanes {
        let start = shared_start.unwrap_or_else(|| dice.whole(0..=ticks - cut - 1));
        copy = holding(&copy, lane, start..ticks - cut, |tick| script.tick(tick + cut)[lane]);
        if cut == 0 || dice.chance(0.5) {
            let (first, held) = (start.saturating_sub(dice.whole(0..=8)), Held::random(dice));
            copy = holding(&copy, lane, first..first + dice.whole(1..=8), |_| held);
        }
    }
    copy.truncate(ticks - cut);
    Some(copy)
}
