//! Every mark that has been seen, where to find it again, and which to play on from next.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::Dice;
use crate::hash::IdMap;
use crate::observer::{Kind, Mark};
use crate::paths::Point;

/// How often each [`Kind`] of mark chooses where to play on from.
const SHARES: [u32; 8] = [4, 2, 2, 4, 2, 3, 1, 6];
/// After this many runs from a place, its state gives way to any other that has the mark. It may be a dead end.
const STALE_AFTER: u32 = 4;
/// A visit by a run that lost soon after counts as this many, so that hopeless places are tried less.
const DOOMED_VISIT: u32 = 3;
/// A place is familiar after so many visits, and rare if the others of its series have so many times as many.
const FAMILIAR: f64 = 32.0;
const RARE: f64 = 32.0;
/// What a place and a series take, with room for their lists and maps to double.
const PLACE_BYTES: usize = 2 * (size_of::<Place>() + size_of::<Queued>() + 20);
const SERIES_BYTES: usize = 2 * (size_of::<Series>() + 24) + 64;

/// A mark, and a state that has it.
pub(crate) struct Place {
    mark: Mark,
    pub point: Point,
    /// Whether the run that found `point` lost soon after, and the ticks from the game's start. Less is better.
    cost: (bool, u64),
    /// How many runs have seen the mark, or have been started from it.
    visits: u32,
    /// How many have been started from `point`.
    tries: u32,
    series: u32,
    /// The era in which a run last saw the mark.
    era: u32,
}

impl Place {
    fn count(&mut self, visits: u32, series: &mut [Series]) {
        self.visits = self.visits.saturating_add(visits);
        series[self.series as usize].visits += u64::from(visits);
    }
}

/// A place's visits when it was queued, a hash to break ties, and its number.
type Queued = Reverse<(u32, u32, u32)>;

/// The places of one series of marks.
#[derive(Default)]
struct Series {
    /// The least visited is first.
    queue: BinaryHeap<Queued>,
    /// The sum of their visits.
    visits: u64,
}

#[derive(Default)]
pub(crate) struct Places {
    places: Vec<Place>,
    by_mark: IdMap<u32>,
    series: Vec<Series>,
    by_series: IdMap<u32>,
    /// For each kind, the series that offer a choice.
    varied: [Vec<u32>; SHARES.len()],
    era: u32,
}

impl Places {
    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn bytes(&self) -> usize {
        self.places.len() * PLACE_BYTES + self.series.len() * SERIES_BYTES
    }

    /// The number of a mark's place.
    pub fn find(&self, mark: Mark) -> Option<u32> {
        self.by_mark.get(&mark.id).copied()
    }

    /// Adds a mark that a run found at `point`, unless another run of the same round has. Returns its place's number.
    pub fn add(&mut self, mark: Mark, point: Point) -> u32 {
        let place = Place { mark, point, cost: (true, u64::MAX), visits: 0, tries: 0, series: 0, era: 0 };
        self.find(mark).unwrap_or_else(|| self.insert(place))
    }

    fn insert(&mut self, place: Place) -> u32 {
        let (number, mark) = (self.places.len() as u32, place.mark);
        let series = *self.by_series.entry(mark.series).or_insert_with(|| {
            self.series.push(Series::default());
            self.series.len() as u32 - 1
        });
        let Series { queue, visits } = &mut self.series[series as usize];
        *visits += u64::from(place.visits);
        queue.push(Reverse((place.visits, mark.id as u32, number)));
        if queue.len() == 2 {
            self.varied[mark.kind as usize].push(series);
        }
        self.by_mark.insert(mark.id, number);
        self.places.push(Place { series, ..place });
        number
    }

    /// Notes that a run came by a place, and lets its state stand for that if it is a better one.
    pub fn visit(&mut self, place: u32, point: Point, depth: u64, is_doomed: bool) {
        let place = &mut self.places[place as usize];
        let cost = (is_doomed && place.mark.kind != Kind::Brink, depth);
        place.era = self.era;
        place.count(if cost.0 { DOOMED_VISIT } else { 1 }, &mut self.series);
        // A mark that is there after one tick was most likely there before it.
        let is_stale = place.tries >= STALE_AFTER && place.mark.kind != Kind::Brink;
        if cost < place.cost || is_stale && point.ticks > 1 && !cost.0 {
            (place.point, place.cost, place.tries) = (point, cost, 0);
        }
    }

    /// Where to play on from: the least visited place of a random series.
    pub fn choose(&mut self, dice: &mut Dice) -> (Point, Kind) {
        let kinds = self.varied.iter().zip(SHARES).filter(|(varied, _)| !varied.is_empty());
        let lots: Vec<_> = kinds.flat_map(|(varied, share)| std::iter::repeat_n(varied, share as usize)).collect();
        if lots.is_empty() {
            return (Point::START, Kind::Situation);
        }
        let mut draws = 0;
        let place = loop {
            let varied = dice.pick(&lots);
            let series = &mut self.series[dice.pick(varied) as usize];
            let (visits, place) = rarest(&mut series.queue, &self.places);
            let (least, mean) = (f64::from(visits.max(1)), series.visits as f64 / series.queue.len() as f64);
            let promise = match self.places[place as usize].mark.kind {
                Kind::Brink => (FAMILIAR / least).powi(2).min(1.0),
                _ => (FAMILIAR / least).min(1.0) * (mean / least / RARE).min(1.0),
            };
            draws += 1;
            // A series is often passed over if even its rarest mark is familiar, or is no rarer than the rest, as
            // in one of mere noise.
            if draws == 64 || dice.chance(promise) {
                break &mut self.places[place as usize];
            }
        };
        place.tries = place.tries.saturating_add(1);
        place.count(if place.era == self.era { 1 } else { place.visits.saturating_add(4) }, &mut self.series);
        (place.point, place.mark.kind)
    }

    /// Notes that states now get other marks than before. Old ones may never be seen again, and must not stay the
    /// rarest for that, so they fade quickly until they are.
    pub fn begin_era(&mut self) {
        self.era += 1;
    }

    /// Forgets half of the places. Small series, which are the likeliest to measure progress, lose theirs last.
    pub fn thin(&mut self) {
        let Self { places, series, .. } = std::mem::replace(self, Self { era: self.era, ..Self::default() });
        let mut ranks = vec![0; places.len()];
        for Series { queue, .. } in series {
            let mut members: Vec<_> = queue.into_iter().map(|Reverse((_, tie, place))| (tie, place as usize)).collect();
            members.sort_unstable_by_key(|&(tie, place)| (places[place].visits, tie, place));
            members.into_iter().enumerate().for_each(|(rank, (_, place))| ranks[place] = rank);
        }
        let mut ranked: Vec<_> = ranks.into_iter().zip(places).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.truncate(ranked.len() / 2);
        ranked.into_iter().for_each(|(_, place)| _ = self.insert(place));
    }

    pub fn points_mut(&mut self) -> impl Iterator<Item = &mut Point> {
        self.places.iter_mut().map(|place| &mut place.point)
    }
}

/// The visits and the number of a series' least visited place. Visits only rise, so the queue is put right lazily.
fn rarest(queue: &mut BinaryHeap<Queued>, places: &[Place]) -> (u32, u32) {
    loop {
        let mut first = queue.peek_mut().expect("a series is made for its first place");
        let Reverse((queued, _, place)) = *first;
        match places[place as usize].visits {
            visits if visits == queued => return (visits, place),
            visits => first.0.0 = visits,
        }
    }
}
