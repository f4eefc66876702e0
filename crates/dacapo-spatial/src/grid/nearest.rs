//! Searches for the nearest spots.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::point::{Arithmetic, Length, Point, Square, is_finite, min, per_axis, widen};
use super::rings::Seeker;
use super::{Grid, Spot};

impl<P: Point, V: Copy, E: Copy + Ord> Grid<P, V, E> {
    /// The spot whose centre is nearest to a point, of those that are [`within`](Self::within) `range` and pass
    /// `test`. A tie goes to the lower entity. For no limit, pass `f32::INFINITY` or `i32::MAX`.
    ///
    /// The test is called only for spots that are nearer than the best so far, in no particular order.
    #[inline]
    pub fn nearest(
        &self,
        at: impl Into<P>,
        range: P::Scalar,
        test: impl Fn(&Spot<P, V, E>) -> bool,
    ) -> Option<&Spot<P, V, E>> {
        self.seek(at.into(), range, None, test).map(|best: Candidate<'_, P, V, E>| best.spot)
    }

    /// Like [`nearest`](Self::nearest), for up to `count` spots, the nearest first.
    pub fn k_nearest(
        &self,
        at: impl Into<P>,
        count: usize,
        range: P::Scalar,
        test: impl Fn(&Spot<P, V, E>) -> bool,
    ) -> Vec<&Spot<P, V, E>> {
        if count == 0 {
            return Vec::new();
        }
        let heap = BinaryHeap::with_capacity(count.min(64));
        let best = self.seek(at.into(), range, Several { heap, count }, test);
        best.heap.into_sorted_vec().into_iter().map(|candidate| candidate.spot).collect()
    }

    #[inline(always)]
    fn seek<'g, B: Best<'g, P, V, E>>(
        &'g self,
        at: P,
        range: P::Scalar,
        mut best: B,
        test: impl Fn(&Spot<P, V, E>) -> bool,
    ) -> B {
        if !(is_finite(at) && range >= P::Scalar::default()) {
            return best;
        }
        let (at, range) = (self.metric.wrap(at), range.length());
        let centre = widen(at);
        for root in &self.roots {
            let (node, spots) = (&self.cells.nodes[root.node], &self.spots[..]);
            let furthest = P::Scalar::square(range + root.radius.length());
            let limit = best.worst().map_or(furthest, |worst| min(furthest, worst.distance));
            if !self.metric.wraps {
                let distance = |spot: &Spot<P, V, E>| self.metric.distance(false, spot.at, at);
                let mut search = Search { spots, best, limit, range, error: 0.0, distance, test: &test };
                self.cells.seek::<P>(node, &centre, &mut search);
                best = search.best;
                continue;
            }
            for image in self.metric.images(centre) {
                let limit = best.worst().map_or(limit, |worst| min(limit, worst.distance));
                let distance = |spot: &Spot<P, V, E>| self.metric.distance(true, spot.at, at);
                let test = |spot: &Spot<P, V, E>| image.owns(spot.at) && test(spot);
                let mut search = Search { spots, best, limit, range, error: image.error, distance, test };
                self.cells.seek::<P>(node, &per_axis::<P, _>(|axis| centre[axis] + image.shift[axis]), &mut search);
                best = search.best;
            }
        }
        best
    }
}

/// A spot and its squared distance. The nearer of two is the lesser.
struct Candidate<'g, P: Point, V, E> {
    distance: Square<P>,
    spot: &'g Spot<P, V, E>,
}

impl<P: Point, V, E: Ord> Ord for Candidate<'_, P, V, E> {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        match self.distance {
            distance if distance < other.distance => Ordering::Less,
            distance if distance > other.distance => Ordering::Greater,
            _ => self.spot.entity.cmp(&other.spot.entity),
        }
    }
}

impl<P: Point, V, E: Ord> PartialOrd for Candidate<'_, P, V, E> {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<P: Point, V, E: Ord> PartialEq for Candidate<'_, P, V, E> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<P: Point, V, E: Ord> Eq for Candidate<'_, P, V, E> {}

/// The nearest candidates so far.
trait Best<'g, P: Point, V, E> {
    /// The one that a new candidate must beat, once there is no more room.
    fn worst(&self) -> Option<&Candidate<'g, P, V, E>>;

    /// Adds a candidate that beats the worst.
    fn add(&mut self, candidate: Candidate<'g, P, V, E>);
}

impl<'g, P: Point, V, E> Best<'g, P, V, E> for Option<Candidate<'g, P, V, E>> {
    #[inline(always)]
    fn worst(&self) -> Option<&Candidate<'g, P, V, E>> {
        self.as_ref()
    }

    #[inline(always)]
    fn add(&mut self, candidate: Candidate<'g, P, V, E>) {
        *self = Some(candidate);
    }
}

struct Several<'g, P: Point, V, E> {
    heap: BinaryHeap<Candidate<'g, P, V, E>>,
    count: usize,
}

impl<'g, P: Point, V, E: Ord> Best<'g, P, V, E> for Several<'g, P, V, E> {
    #[inline(always)]
    fn worst(&self) -> Option<&Candidate<'g, P, V, E>> {
        self.heap.peek().filter(|_| self.heap.len() == self.count)
    }

    fn add(&mut self, candidate: Candidate<'g, P, V, E>) {
        if self.heap.len() < self.count {
            self.heap.push(candidate);
        } else if let Some(mut worst) = self.heap.peek_mut() {
            *worst = candidate;
        }
    }
}

/// One search of one root.
struct Search<'g, P: Point, V, E, B, D, T> {
    spots: &'g [Spot<P, V, E>],
    best: B,
    /// The squared distance beyond which no spot can be wanted.
    limit: Square<P>,
    range: Length<P>,
    /// The image's allowance for rounding.
    error: f64,
    distance: D,
    test: T,
}

impl<'g, P: Point, V, E: Ord, B, D, T> Search<'g, P, V, E, B, D, T>
where
    B: Best<'g, P, V, E>,
    T: Fn(&Spot<P, V, E>) -> bool,
{
    /// Takes a spot that is within the limit, if it is wanted. Returns false if it loses to the worst of the best.
    #[inline(always)]
    fn offer(&mut self, spot: &'g Spot<P, V, E>, distance: Square<P>) -> bool {
        let candidate = Candidate { distance, spot };
        if distance == self.limit && self.best.worst().is_some_and(|worst| *worst <= candidate) {
            return false;
        }
        if distance <= P::Scalar::square(self.range + spot.radius.length()) && (self.test)(spot) {
            self.best.add(candidate);
            self.limit = self.best.worst().map_or(self.limit, |worst| min(self.limit, worst.distance));
        }
        true
    }
}

impl<'g, P: Point, V, E: Ord, B, D, T> Seeker for Search<'g, P, V, E, B, D, T>
where
    B: Best<'g, P, V, E>,
    D: Fn(&Spot<P, V, E>) -> Square<P>,
    T: Fn(&Spot<P, V, E>) -> bool,
{
    #[inline(always)]
    fn limit(&self) -> f64 {
        // An `f32` square may have been rounded down, or have vanished.
        let limit = P::Scalar::approximate(self.limit) * 1.000_002 + 1e-36;
        if self.error == 0.0 { limit } else { (limit.sqrt() + self.error) * (limit.sqrt() + self.error) }
    }

    #[inline(always)]
    fn scan(&mut self, rows: Range<usize>) {
        for spot in &self.spots[rows] {
            let distance = (self.distance)(spot);
            if distance <= self.limit {
                self.offer(spot, distance);
            }
        }
    }

    fn scan_pile(&mut self, rows: Range<usize>) {
        let distance = (self.distance)(&self.spots[rows.start]);
        if distance <= self.limit {
            self.spots[rows].iter().all(|spot| self.offer(spot, distance));
        }
    }
}
