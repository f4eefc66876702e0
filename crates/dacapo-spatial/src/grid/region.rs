//! Searches for everything in a circle or a box, and for overlapping pairs.

use std::ops::Range;

use super::found::Found;
use super::node::{Bounds, Cells, Node, Part};
use super::point::{Arithmetic, Length, Point, is_finite, min, per_axis, sum_of_squares, widen};
use super::{Grid, Spot};

impl<P: Point, V: Copy, E: Copy + Ord> Grid<P, V, E> {
    /// The spots that are at most `radius` from a point, in the order of their entities. A spot with a radius of its
    /// own counts as soon as its edge is that near.
    #[inline]
    pub fn within(&self, at: impl Into<P>, radius: P::Scalar) -> impl ExactSizeIterator<Item = &Spot<P, V, E>> {
        self.spots_of(true, self.in_circle(at.into(), radius.length()))
    }

    /// [`within`](Self::within) without the sorting. The order follows from the grid's input, and may change between
    /// releases, so use it where it cannot matter: not for a sum of floats, or to spawn things.
    #[inline]
    pub fn within_unordered(
        &self,
        at: impl Into<P>,
        radius: P::Scalar,
    ) -> impl ExactSizeIterator<Item = &Spot<P, V, E>> {
        self.spots_of(false, self.in_circle(at.into(), radius.length()))
    }

    /// The spots that are in a box or touch it, in the order of their entities. Where space wraps, the box may reach
    /// over a seam.
    pub fn in_box(&self, low: impl Into<P>, high: impl Into<P>) -> impl ExactSizeIterator<Item = &Spot<P, V, E>> {
        self.spots_of(true, self.touching_box(low.into(), high.into()))
    }

    /// [`in_box`](Self::in_box), in the order of [`within_unordered`](Self::within_unordered).
    pub fn in_box_unordered(
        &self,
        low: impl Into<P>,
        high: impl Into<P>,
    ) -> impl ExactSizeIterator<Item = &Spot<P, V, E>> {
        self.spots_of(false, self.touching_box(low.into(), high.into()))
    }

    /// Each pair of spots whose edges are at most `gap` apart, once. With a gap of zero, those are the pairs that
    /// overlap or touch. The lower entity comes first in a pair, and the pairs come in order.
    pub fn pairs(&self, gap: P::Scalar) -> impl Iterator<Item = (&Spot<P, V, E>, &Spot<P, V, E>)> {
        let mut spots = Vec::from_iter(&self.spots);
        spots.sort_unstable_by_key(|spot| spot.entity);
        spots.into_iter().flat_map(move |spot| self.pairs_from(spot, gap, true))
    }

    /// [`pairs`](Self::pairs), in the order of [`within_unordered`](Self::within_unordered).
    pub fn pairs_unordered(&self, gap: P::Scalar) -> impl Iterator<Item = (&Spot<P, V, E>, &Spot<P, V, E>)> {
        self.spots.iter().flat_map(move |spot| self.pairs_from(spot, gap, false))
    }

    fn pairs_from<'a>(
        &'a self,
        first: &'a Spot<P, V, E>,
        gap: P::Scalar,
        sorted: bool,
    ) -> impl Iterator<Item = (&'a Spot<P, V, E>, &'a Spot<P, V, E>)> {
        let mut found = Found::new();
        if gap >= P::Scalar::default() {
            let radius = first.radius.length() + gap.length();
            self.search_circle(&mut found, first.at, radius, |second| first.entity < second.entity);
        }
        self.spots_of(sorted, found).map(move |second| (first, second))
    }

    #[inline(always)]
    fn spots_of(&self, sorted: bool, mut found: Found) -> impl ExactSizeIterator<Item = &Spot<P, V, E>> {
        if sorted {
            found.rows().sort_unstable_by_key(|&row| self.spots[row as usize].entity);
        }
        found.into_spots(&self.spots)
    }

    #[inline(always)]
    fn in_circle(&self, at: P, radius: Length<P>) -> Found {
        let mut found = Found::new();
        if is_finite(at) && radius >= Length::<P>::default() {
            self.search_circle(&mut found, self.metric.wrap(at), radius, |_| true);
        }
        found
    }

    #[inline(never)]
    fn search_circle(&self, found: &mut Found, at: P, radius: Length<P>, wanted: impl Fn(&Spot<P, V, E>) -> bool) {
        let (centre, metric) = (widen(at), self.metric);
        self.search(found, Bounds { low: centre, high: centre }, P::Scalar::widen(radius), move |wraps, spot| {
            (metric.distance(wraps, spot.at, at) <= P::Scalar::square(radius + spot.radius.length())) & wanted(spot)
        });
    }

    fn touching_box(&self, mut low: P, mut high: P) -> Found {
        let (mut found, metric) = (Found::new(), &self.metric);
        if !(0..P::AXES).all(|axis| low[axis] <= high[axis]) {
            return found;
        }
        let mut bounds = Bounds { low: widen(low), high: widen(high) };
        for axis in 0..P::AXES {
            let Some(size) = metric.sizes[axis] else { continue };
            // Both ends are wrapped, so a box that reaches over the seam has its high end below its low one.
            let (width, whole): (f64, f64) = (bounds.high[axis] - bounds.low[axis], size.into());
            if width.is_nan() {
                return found;
            }
            (low[axis], high[axis]) = (metric.wrap_along(axis, low[axis]), metric.wrap_along(axis, high[axis]));
            let (mut start, mut end): (f64, f64) = (low[axis].into(), high[axis].into());
            if end < start {
                (start, end) = if start + end < whole { (start, end + whole) } else { (start - whole, end) };
            }
            // Rounding can bring together the ends of a box that is almost as wide as the space.
            if width >= whole || width - (end - start) > whole / 2.0 {
                (low[axis], high[axis], start, end) = (P::Scalar::default(), size, 0.0, whole);
            }
            (bounds.low[axis], bounds.high[axis]) = (start, end);
        }
        self.search(&mut found, bounds, 0.0, |_, spot| {
            let gaps = per_axis::<P, _>(|axis| {
                let (at, low, high) = (spot.at[axis], low[axis], high[axis]);
                let inside = if low <= high { (low <= at) & (at <= high) } else { (low <= at) | (at <= high) };
                if inside { Default::default() } else { min(metric.gap(axis, at, low), metric.gap(axis, at, high)) }
            });
            // The first test keeps out a point whose gap is so small that its square rounds to zero.
            let (radius, zero) = (spot.radius.length(), Length::<P>::default());
            ((radius > zero) | (gaps == [zero; 3]))
                & (sum_of_squares::<P>(|axis| gaps[axis]) <= P::Scalar::square(radius))
        });
        found
    }

    /// Finds the spots that pass `test`, all of which have their edge within `reach` of `region`. The test is told
    /// whether space wraps.
    #[inline(always)]
    fn search(&self, found: &mut Found, region: Bounds, reach: f64, test: impl Fn(bool, &Spot<P, V, E>) -> bool) {
        for root in &self.roots {
            let (node, reach) = (&self.cells.nodes[root.node], with_rounding(reach + root.radius.into()));
            let grown = |shift: [f64; 3], reach: f64| Bounds {
                low: per_axis::<P, _>(|axis| region.low[axis] + shift[axis] - reach),
                high: per_axis::<P, _>(|axis| region.high[axis] + shift[axis] + reach),
            };
            if !self.metric.wraps {
                let mut visit = |rows| found.keep(&self.spots, rows, |spot| test(false, spot));
                self.cells.runs_in::<P>(node, &grown([0.0; 3], reach), &mut visit);
                continue;
            }
            for image in self.metric.images(per_axis::<P, _>(|axis| (region.low[axis] + region.high[axis]) / 2.0)) {
                let mut visit = |rows| found.keep(&self.spots, rows, |spot| test(true, spot) & image.owns(spot.at));
                self.cells.runs_in::<P>(node, &grown(image.shift, reach + image.error), &mut visit);
            }
        }
    }
}

/// How far off a point can be, and still be within `reach` by `f32` arithmetic. Squares round, vanish and overflow.
#[inline(always)]
fn with_rounding(reach: f64) -> f64 {
    if reach < 1e19 { reach * 1.000_002 + 1e-18 } else { f64::MAX }
}

impl Cells {
    /// Visits runs of a node's rows that include every point in `region`.
    #[inline(always)]
    fn runs_in<P: Point>(&self, node: &Node, region: &Bounds, visit: &mut impl FnMut(Range<usize>)) {
        let Bounds { low, high } = node.bounds;
        if (0..P::AXES).any(|axis| region.high[axis] < low[axis] || high[axis] < region.low[axis]) {
            return;
        }
        if node.is_pile() {
            return visit(node.rows.clone());
        }
        let (first, last) = (node.cell::<P>(region.low), node.cell::<P>(region.high));
        for z in first[2]..last[2] + 1 {
            for y in first[1]..last[1] + 1 {
                let line = node.index([0, y, z]);
                self.parts(node, line + first[0]..line + last[0] + 1, |part| match part {
                    Part::Rows(rows) => visit(rows),
                    Part::Node(child) => self.runs_in_child::<P>(child, region, visit),
                });
            }
        }
    }

    #[inline(never)]
    fn runs_in_child<P: Point>(&self, node: &Node, region: &Bounds, visit: &mut impl FnMut(Range<usize>)) {
        let Bounds { low, high } = node.bounds;
        if (0..P::AXES).all(|axis| region.low[axis] <= low[axis] && high[axis] <= region.high[axis]) {
            return visit(node.rows.clone());
        }
        self.runs_in::<P>(node, region, visit);
    }
}
