//! The grid: plain data that is built from a list of spots, and searched.
//!
//! This folder uses nothing of dacapo but the name `Entity`, so the benchmark can compile it into a game on another ECS.
//!
//! Cells only narrow a search down, and err on the side of too many. Whether a spot is an answer is decided by the
//! arithmetic in `point` alone, so no answer depends on the cells.

mod build;
mod found;
mod layout;
mod nearest;
mod node;
mod point;
mod region;
mod rings;

use std::fmt;

pub use self::layout::Layout;
use self::layout::Metric;
use self::node::Cells;
pub use self::point::{Point, Scalar};
use crate::Entity;

/// Something that a [`Grid`] can find: an entity at a position, with a radius and a value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spot<P: Point, V = (), E = Entity> {
    /// Whose spot it is. Answers are sorted by this, so no two spots should share one.
    pub entity: E,
    /// Its centre. Where space wraps, a grid holds it wrapped.
    pub at: P,
    /// Zero for a point.
    pub radius: P::Scalar,
    /// What it carries, so that a search's test need look nothing up.
    pub value: V,
}

impl<P: Point, V, E> Spot<P, V, E> {
    /// A spot with no radius.
    #[inline]
    pub fn new(entity: E, at: impl Into<P>, value: V) -> Self {
        Self { entity, at: at.into(), radius: P::Scalar::default(), value }
    }

    /// The same spot, as a disc or a ball.
    #[inline]
    #[must_use]
    pub fn with_radius(self, radius: P::Scalar) -> Self {
        Self { radius, ..self }
    }
}

/// [`Spot`]s sorted into cells, so that those near a point can be found quickly.
///
/// A system gets one that is always up to date from `Spatial`. Fill one yourself for things that are not entities:
/// `E` can be any type that has an order.
///
/// A search from a NaN or infinite point, or with a NaN or negative distance, finds nothing.
///
/// ```
/// use dacapo_spatial::{Grid, Layout, Spot};
///
/// let wells = [[3, 4], [40, 2], [9, 9]];
/// let mut grid: Grid<[i32; 2], (), usize> = Grid::new(Layout::new());
/// grid.fill(wells.iter().enumerate().map(|(number, &at)| Spot::new(number, at, ())));
/// assert_eq!(grid.nearest([10, 10], 20, |_| true).map(|well| well.entity), Some(2));
/// assert_eq!(grid.within([0, 0], 5).len(), 1);
/// ```
pub struct Grid<P: Point, V = (), E = Entity> {
    layout: Layout<P>,
    metric: Metric<P>,
    /// The rows, sorted by cell.
    spots: Vec<Spot<P, V, E>>,
    roots: Vec<Root<P>>,
    cells: Cells,
    /// Kept only for their memory: the input of a counting sort, and the cell of each of its spots.
    unsorted: Vec<Spot<P, V, E>>,
    places: Vec<u32>,
}

/// The outermost node for spots of about one size. Usually there is one.
struct Root<P: Point> {
    node: usize,
    /// The largest among its spots.
    radius: P::Scalar,
}

impl<P: Point, V, E> Grid<P, V, E> {
    /// An empty grid.
    pub fn new(layout: Layout<P>) -> Self {
        Self {
            layout,
            metric: Metric::new(layout),
            spots: Vec::new(),
            roots: Vec::new(),
            cells: Cells::default(),
            unsorted: Vec::new(),
            places: Vec::new(),
        }
    }

    /// Changes the layout of a grid that is about to be filled again.
    pub(crate) fn set_layout(&mut self, layout: Layout<P>) {
        (self.layout, self.metric) = (layout, Metric::new(layout));
    }

    /// How many spots it holds.
    pub fn len(&self) -> usize {
        self.spots.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.spots.is_empty()
    }

    /// The shortest step from one point to another, which is across a seam if that is nearer. Integers saturate.
    pub fn offset(&self, from: impl Into<P>, to: impl Into<P>) -> P {
        self.metric.offset(from.into(), to.into())
    }

    /// Every spot, with neighbours close together.
    pub(crate) fn spots(&self) -> &[Spot<P, V, E>] {
        &self.spots
    }
}

impl<P: Point, V, E> Default for Grid<P, V, E> {
    fn default() -> Self {
        Self::new(Layout::new())
    }
}

impl<P: Point, V, E> fmt::Debug for Grid<P, V, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grid").field("len", &self.len()).field("layout", &self.layout).finish_non_exhaustive()
    }
}
