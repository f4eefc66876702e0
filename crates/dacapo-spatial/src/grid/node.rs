//! A box of cells that is shaped to the points in it.

use std::ops::Range;

use super::point::{Point, Wide, max, min, per_axis};

/// A cell with more points than this gets a node of its own.
pub(super) const CROWD: usize = 24;

/// A cell's place along each axis.
pub(super) type Cell = [usize; 3];

/// The smallest box around some points.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub low: Wide,
    pub high: Wide,
}

/// A uniform grid over the bounds of a run of rows. The rows are sorted by cell, with the first axis changing fastest,
/// so the cells of a line hold one run.
pub(super) struct Node {
    pub bounds: Bounds,
    pub rows: Range<usize>,
    /// The distance between neighbours, if they were spread evenly. It is zero in a *pile*, whose points are all in
    /// one place. A pile has no cells, and its rows are sorted by entity.
    pub spacing: f64,
    /// Where its cells begin in the grid's lists.
    pub first_cell: usize,
    /// Whether any of its cells has a node.
    pub has_children: bool,
    counts: Cell,
    /// Cells for each unit of length.
    scale: Wide,
    /// The middle of the first cell, and the place of the last.
    origin: Wide,
    last: Wide,
}

impl Node {
    /// Lays out about one cell for each row, or cells of `side` if that is given and not much smaller.
    pub fn new<P: Point>(bounds: Bounds, rows: Range<usize>, first_cell: usize, side: Option<f64>) -> Self {
        let extent = per_axis::<P, _>(|axis| bounds.high[axis] - bounds.low[axis]);
        let spacing = spacing(extent, rows.len());
        // A search pays for each line that it crosses, and not for the cells along it, so those are narrow.
        let sides = side.map_or([0.6 * spacing, 1.5 * spacing, 1.5 * spacing], |side| [max(side, spacing / 2.0); 3]);
        let mut node = Self {
            bounds,
            rows,
            spacing,
            first_cell,
            has_children: false,
            counts: [1; 3],
            scale: [0.0; 3],
            origin: [0.0; 3],
            last: [0.0; 3],
        };
        for axis in (0..P::AXES).filter(|&axis| extent[axis] > 0.0) {
            node.counts[axis] = (extent[axis] / sides[axis]) as usize + 1;
            let count = node.counts[axis] as f64;
            node.scale[axis] = count / extent[axis];
            node.origin[axis] = bounds.low[axis] + extent[axis] / count / 2.0;
            node.last[axis] = count - 1.0;
        }
        node
    }

    #[inline(always)]
    pub fn is_pile(&self) -> bool {
        self.spacing == 0.0
    }

    pub fn cell_count(&self) -> usize {
        self.counts.iter().product()
    }

    /// The cell that holds a point, or the nearest one. A larger coordinate never gives a lower cell.
    #[inline(always)]
    pub fn cell<P: Point>(&self, point: Wide) -> Cell {
        // Adding 2^52 rounds to a whole number, and leaves it in the low bits. That is quicker than `as`.
        const ROUND: f64 = 4_503_599_627_370_496.0;
        per_axis::<P, _>(|axis| {
            // An infinite coordinate times a scale of zero is NaN, which `max` turns into 0.
            let place = min(max(0.0, (point[axis] - self.origin[axis]) * self.scale[axis]), self.last[axis]);
            (place + ROUND).to_bits() as u32 as usize
        })
    }

    /// A cell's place in the grid's lists.
    #[inline(always)]
    pub fn index(&self, [x, y, z]: Cell) -> usize {
        self.first_cell + (z * self.counts[1] + y) * self.counts[0] + x
    }
}

/// The side of a cube that would hold one of `count` evenly spread points. An axis that is shorter than that does not
/// count, so a long, thin world gets cells of the right size.
fn spacing(mut extent: Wide, count: usize) -> f64 {
    extent.sort_unstable_by(f64::total_cmp);
    let [short, middle, long] = extent;
    let along_line = long / count as f64;
    if middle <= along_line {
        return along_line;
    }
    let on_plane = (along_line * middle).sqrt();
    if short <= on_plane { on_plane } else { cube_root(along_line * middle * short) }
}

/// `f64::cbrt` differs between platforms, and the order of rows must not.
fn cube_root(value: f64) -> f64 {
    // A third of the exponent is a first guess, and each step of Newton's method doubles the digits that are right.
    let guess = f64::from_bits(value.to_bits() / 3 + (682 << 52));
    (0..2).fold(guess, |root, _| (2.0 * root + value / (root * root)) / 3.0)
}

/// Every node of a grid, and their cells.
#[derive(Default)]
pub(super) struct Cells {
    pub nodes: Vec<Node>,
    /// The first row of each cell. After a node's last cell comes the end of its rows.
    pub starts: Vec<u32>,
    /// The node of each crowded cell. The other entries mean nothing.
    pub children: Vec<u32>,
}

/// What some cells hold.
pub(super) enum Part<'a> {
    Rows(Range<usize>),
    Node(&'a Node),
}

impl Cells {
    #[inline(always)]
    pub fn rows(&self, cells: Range<usize>) -> Range<usize> {
        self.starts[cells.start] as usize..self.starts[cells.end] as usize
    }

    #[inline(always)]
    pub fn child(&self, cell: usize) -> Option<&Node> {
        (self.rows(cell..cell + 1).len() > CROWD).then(|| &self.nodes[self.children[cell] as usize])
    }

    /// Visits what a line of a node's cells holds.
    #[inline(always)]
    pub fn parts<'a>(&'a self, node: &Node, cells: Range<usize>, mut visit: impl FnMut(Part<'a>)) {
        let mut rows = self.rows(cells.clone());
        if node.has_children && rows.end - rows.start > CROWD {
            for child in cells.filter_map(|cell| self.child(cell)) {
                if rows.start < child.rows.start {
                    visit(Part::Rows(rows.start..child.rows.start));
                }
                visit(Part::Node(child));
                rows.start = child.rows.end;
            }
        }
        visit(Part::Rows(rows));
    }
}
