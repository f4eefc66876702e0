//! Sorting spots into cells.

use std::ops::Range;

use super::node::{Bounds, CROWD, Node};
use super::point::{Arithmetic, Point, is_finite, max, min, widen};
use super::{Grid, Root, Spot};

impl<P: Point, V: Copy, E: Copy + Ord> Grid<P, V, E> {
    /// Replaces the spots, and reuses the memory. The result does not depend on what was there before.
    ///
    /// A spot is left out if its position or its radius is NaN or infinite, or its radius is negative.
    ///
    /// # Panics
    /// If there are more than `u32::MAX` spots.
    pub fn fill(&mut self, spots: impl IntoIterator<Item = Spot<P, V, E>>) {
        self.roots.clear();
        self.unsorted.clear();
        let (mut room, unsorted, metric) = (std::mem::take(&mut self.spots), &mut self.unsorted, self.metric);
        let any_radius = spots.into_iter().fold(false, |any_radius, spot| {
            if is_finite(spot.at) && spot.radius.is_finite() && spot.radius >= P::Scalar::default() {
                unsorted.push(Spot { at: metric.wrap(spot.at), ..spot });
            }
            any_radius || spot.radius != P::Scalar::default()
        });
        // Every row is about to be overwritten, so only the length matters.
        room.truncate(unsorted.len());
        room.extend_from_slice(&unsorted[room.len()..]);
        self.spots = room;
        self.build(any_radius);
    }

    fn build(&mut self, any_radius: bool) {
        assert!(u32::try_from(self.unsorted.len()).is_ok(), "a grid holds at most {} spots", u32::MAX);
        self.cells.nodes.clear();
        self.cells.starts.clear();
        let side = Some(self.layout.cell_size.into()).filter(|&side: &f64| side > 0.0);
        let mut start = 0;
        while start < self.spots.len() {
            let rest = &mut self.unsorted[start..];
            let (count, radius) = if any_radius { take_smallest(rest) } else { (rest.len(), P::Scalar::default()) };
            self.roots.push(Root { node: self.cells.nodes.len(), radius });
            self.add_node(start..start + count, side);
            start += count;
        }
    }

    /// Makes a node of some rows of `unsorted`, and sorts them into the same rows of `spots`.
    fn add_node(&mut self, rows: Range<usize>, side: Option<f64>) {
        let (from, to) = (&self.unsorted[rows.clone()], &mut self.spots[rows.clone()]);
        let (starts, number) = (&mut self.cells.starts, self.cells.nodes.len());
        let node = self.cells.nodes.push_mut(Node::new::<P>(bounds(from), rows.clone(), starts.len(), side));
        if node.is_pile() {
            to.copy_from_slice(from);
            return to.sort_unstable_by_key(|spot| spot.entity);
        }

        // A counting sort. Each cell's entry, one place up, is first its count, then its start, and then, as its
        // spots are placed, its end, which is the start of the next.
        let cells = node.first_cell..node.first_cell + node.cell_count();
        starts.push(rows.start as u32);
        starts.resize(cells.end + 1, 0);
        let entries = &mut starts[cells.start + 1..];
        assert!(u32::try_from(entries.len()).is_ok(), "a grid has at most {} cells", u32::MAX);
        self.places.clear();
        self.places.extend(from.iter().map(|spot| (node.index(node.cell::<P>(widen(spot.at))) - cells.start) as u32));
        self.places.iter().for_each(|&cell| entries[cell as usize] += 1);
        let (mut next, mut most) = (rows.start as u32, 0);
        for entry in entries.iter_mut() {
            most = most.max(*entry);
            next += std::mem::replace(entry, next);
        }
        for (spot, &cell) in from.iter().zip(&self.places) {
            let entry = &mut entries[cell as usize];
            to[*entry as usize - rows.start] = *spot;
            *entry += 1;
        }

        // Each child has fewer rows than its parent, whose outermost points are in different cells.
        if most as usize > CROWD {
            self.cells.nodes[number].has_children = true;
            self.cells.children.resize(self.cells.children.len().max(cells.end), 0);
            for cell in cells {
                let rows = self.cells.rows(cell..cell + 1);
                if rows.len() > CROWD {
                    self.cells.children[cell] = self.cells.nodes.len() as u32;
                    self.unsorted[rows.clone()].copy_from_slice(&self.spots[rows.clone()]);
                    self.add_node(rows, None);
                }
            }
        }
    }
}

fn bounds<P: Point, V, E>(spots: &[Spot<P, V, E>]) -> Bounds {
    let (mut low, mut high) = (spots[0].at, spots[0].at);
    for spot in spots {
        for axis in 0..P::AXES {
            (low[axis], high[axis]) = (min(low[axis], spot.at[axis]), max(high[axis], spot.at[axis]));
        }
    }
    Bounds { low: widen(low), high: widen(high) }
}

/// Moves the spots whose radius is at most four times the median to the front, and returns their count and their
/// largest radius. Every search reaches that much further, so a few giants get a root of their own.
fn take_smallest<P: Point, V, E>(spots: &mut [Spot<P, V, E>]) -> (usize, P::Scalar) {
    let radius = |spot: &Spot<P, V, E>| Into::<f64>::into(spot.radius);
    let extremes = |spots: &[Spot<P, V, E>]| {
        let first = spots[0].radius;
        spots.iter().fold((first, first), |(least, most), spot| (min(least, spot.radius), max(most, spot.radius)))
    };
    let (least, most) = extremes(spots);
    if most.into() <= 4.0 * least.into() {
        return (spots.len(), most);
    }
    let mut radii = Vec::from_iter(spots.iter().map(radius));
    let limit = 4.0 * *radii.select_nth_unstable_by(spots.len() / 2, f64::total_cmp).1;
    let mut count = 0;
    for at in 0..spots.len() {
        if radius(&spots[at]) <= limit {
            spots.swap(count, at);
            count += 1;
        }
    }
    (count, extremes(&spots[..count]).1)
}
