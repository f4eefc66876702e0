//! flat_spatial's grid of hashed cells.

use flat_spatial::Grid;
use flat_spatial::grid::GridHandle;
use harness::spatial::{Index, Point, RADIUS, digest_distance, distance, enter};
use harness::{Job, Roster};

pub fn roster() -> Roster {
    let mut roster = Roster::new("flat_spatial");
    enter::<Flat<32, false>>(&mut roster, Job::SpatialBuild, "insert");
    enter::<Flat<32, true>>(&mut roster, Job::SpatialBuild, "set_position, maintain");
    for job in [Job::SpatialRadius, Job::SpatialNearest, Job::SpatialClumped] {
        enter::<Flat<16, false>>(&mut roster, job, "query_visitor, cells of 16");
        enter::<Flat<32, false>>(&mut roster, job, "query_visitor, cells of 32");
    }
    enter::<Flat<16, false>>(&mut roster, Job::SpatialPiles, "query_visitor, cells of 16");
    roster
}

/// With `UPDATE`, it moves the points that it has, and does not start anew.
struct Flat<const CELL: i32, const UPDATE: bool> {
    points: Vec<Point>,
    grid: Grid<(), Point>,
    handles: Vec<GridHandle>,
}

impl<const CELL: i32, const UPDATE: bool> Flat<CELL, UPDATE> {
    #[inline]
    fn around(&self, [x, y]: Point, mut visit: impl FnMut(GridHandle, f32)) {
        let (low, high) = ([x - RADIUS, y - RADIUS], [x + RADIUS, y + RADIUS]);
        self.grid.query_visitor(low, high, |(handle, at)| visit(handle, distance(at, [x, y])));
    }
}

impl<const CELL: i32, const UPDATE: bool> Index for Flat<CELL, UPDATE> {
    fn new(points: Vec<Point>) -> Self {
        Self { points, grid: Grid::new(CELL), handles: Vec::new() }
    }

    fn moved(&mut self, points: &[Point]) {
        self.points.copy_from_slice(points);
        if !UPDATE {
            self.grid = Grid::new(CELL);
            self.handles.clear();
        }
    }

    fn build(&mut self) {
        if self.handles.is_empty() {
            return self.handles.extend(self.points.iter().map(|&point| self.grid.insert(point, ())));
        }
        self.handles.iter().zip(&self.points).for_each(|(&handle, &point)| self.grid.set_position(handle, point));
        self.grid.maintain();
    }

    fn sum_neighbours(&mut self) -> u64 {
        use slotmapd::Key;

        // A handle's low half counts from 1, which spares looking its point's number up.
        let number = |handle: GridHandle| u64::from(handle.data().as_ffi() as u32 - 1);
        let mut sum = 0;
        for &point in &self.points {
            self.around(point, |handle, distance| sum += number(handle) * u64::from(distance <= RADIUS * RADIUS));
        }
        sum
    }

    fn sum_nearest(&mut self) -> u64 {
        let nearest = |(&own, &point): (&GridHandle, &Point)| {
            let mut least = f32::INFINITY;
            self.around(point, |handle, distance| {
                least = if distance < least && handle != own { distance } else { least }
            });
            (least <= RADIUS * RADIUS).then(|| digest_distance(least))
        };
        self.handles.iter().zip(&self.points).filter_map(nearest).sum()
    }
}
