//! The walk of a search for the nearest spots: outward through the cells, in rings that double in size.

use std::ops::Range;

use super::node::{Cell, Cells, Node, Part};
use super::point::{Point, Wide, max, min, per_axis};

/// What is done with the rows that the walk comes to. It comes to none twice.
pub(super) trait Seeker {
    /// The squared distance beyond which nothing is wanted. It never grows.
    fn limit(&self) -> f64;

    fn scan(&mut self, rows: Range<usize>);

    /// Takes rows that are all in one place, and sorted by entity.
    fn scan_pile(&mut self, rows: Range<usize>);
}

/// A box of cells, with both corners included.
type Block = (Cell, Cell);

impl Cells {
    /// Shows `seeker` every row of a node that may be within its limit of `centre`, roughly the nearest first.
    #[inline(always)]
    pub(super) fn seek<P: Point>(&self, node: &Node, centre: &Wide, seeker: &mut impl Seeker) {
        // The rings spread from the node's nearest point, which is `outside` away, squared.
        let (low, high) = (&node.bounds.low, &node.bounds.high);
        let start = per_axis::<P, _>(|axis| min(max(centre[axis], low[axis]), high[axis]));
        let gaps = per_axis::<P, _>(|axis| (start[axis] - centre[axis]) * (start[axis] - centre[axis]));
        let outside = (1..P::AXES).fold(gaps[0], |sum, axis| sum + gaps[axis]);
        if outside > seeker.limit() {
            return;
        }
        if node.is_pile() {
            return seeker.scan_pile(node.rows.clone());
        }

        let mut done = None;
        if node.has_children {
            // A crowd at the start narrows the search most, so it goes first.
            let own = node.cell::<P>(start);
            if let Some(child) = self.child(node.index(own)) {
                self.seek_child::<P>(child, centre, seeker);
                done = Some((own, own));
            }
        }
        let mut ring = node.spacing;
        loop {
            let spare = seeker.limit() - outside;
            if spare < 0.0 {
                return;
            }
            let reach = per_axis::<P, _>(|axis| (spare + gaps[axis]).sqrt());
            let first = node.cell::<P>(per_axis::<P, _>(|axis| max(centre[axis] - reach[axis], start[axis] - ring)));
            let last = node.cell::<P>(per_axis::<P, _>(|axis| min(centre[axis] + reach[axis], start[axis] + ring)));
            self.scan_between::<P>(node, done, (first, last), centre, seeker);
            if seeker.limit() <= outside + ring * ring || (0..P::AXES).all(|axis| ring >= high[axis] - low[axis]) {
                return;
            }
            (done, ring) = (Some((first, last)), 2.0 * ring);
        }
    }

    #[inline(never)]
    fn seek_child<P: Point>(&self, node: &Node, centre: &Wide, seeker: &mut impl Seeker) {
        self.seek::<P>(node, centre, seeker);
    }

    /// Scans the cells of `block` that are not in `done`.
    #[inline(always)]
    fn scan_between<P: Point>(
        &self,
        node: &Node,
        done: Option<Block>,
        (first, last): Block,
        centre: &Wide,
        seeker: &mut impl Seeker,
    ) {
        for z in first[2]..last[2] + 1 {
            for y in first[1]..last[1] + 1 {
                let line = node.index([0, y, z]);
                let mut scan = |from: usize, to: usize| {
                    if from < to {
                        self.parts(node, line + from..line + to, |part| match part {
                            Part::Rows(rows) => seeker.scan(rows),
                            Part::Node(child) => self.seek_child::<P>(child, centre, seeker),
                        });
                    }
                };
                let end = last[0] + 1;
                match done {
                    Some((low, high)) if low[1] <= y && y <= high[1] && low[2] <= z && z <= high[2] => {
                        scan(first[0], end.min(low[0]));
                        scan(first[0].max(high[0] + 1), end);
                    }
                    _ => scan(first[0], end),
                }
            }
        }
    }
}
