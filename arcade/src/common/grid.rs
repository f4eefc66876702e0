use glam::Vec2;

/// The shortest way from `from` to `to` on a field of `size` whose edges wrap around.
pub fn wrapped_offset(from: Vec2, to: Vec2, size: Vec2) -> Vec2 {
    let offset = to - from;
    offset - (offset / size).round() * size
}

/// A circle that stands for `item`.
#[derive(Clone, Copy, Debug)]
pub struct Circle<T> {
    /// Where it is.
    pub center: Vec2,
    /// How far it reaches.
    pub radius: f32,
    /// What it stands for.
    pub item: T,
}

/// A spatial index of circles on a field whose edges wrap around.
///
/// Building it takes time in proportion to the circles, and a search in proportion to those nearby.
pub struct Grid<T> {
    size: Vec2,
    columns: usize,
    rows: usize,
    largest_radius: f32,
    circles: Vec<Circle<T>>,
    /// Each cell's circles form a list, through their positions in `circles`.
    first_in_cell: Vec<u32>,
    next: Vec<u32>,
}

const END: u32 = u32::MAX;

impl<T> Grid<T> {
    /// Indexes `circles` on a field from (0, 0) to `size`.
    pub fn new(size: Vec2, circles: Vec<Circle<T>>) -> Self {
        // About one circle to a cell.
        let count = circles.len().max(1);
        let columns = ((count as f32 * size.x / size.y).sqrt() as usize).clamp(1, count);
        let rows = count / columns;
        let mut grid = Self {
            size,
            columns,
            rows,
            largest_radius: 0.0,
            first_in_cell: vec![END; columns * rows],
            next: vec![END; circles.len()],
            circles,
        };
        for (index, circle) in grid.circles.iter().enumerate().rev() {
            let [column, row] = grid.cell_of(circle.center);
            let cell = wrap(row, rows) * columns + wrap(column, columns);
            grid.next[index] = std::mem::replace(&mut grid.first_in_cell[cell], index as u32);
            grid.largest_radius = grid.largest_radius.max(circle.radius);
        }
        grid
    }

    /// Each circle that touches the given one, once, in an order that follows from the circles.
    pub fn touching(&self, center: Vec2, radius: f32) -> impl Iterator<Item = &Circle<T>> {
        // The margin covers rounding at the edge of a cell.
        let reach = (radius + self.largest_radius) * 1.01;
        let ([left, top], [right, bottom]) = (self.cell_of(center - reach), self.cell_of(center + reach));
        let span = |from: i32, to: i32, cells: usize| (from..=to).take(cells).map(move |cell| wrap(cell, cells));
        span(top, bottom, self.rows)
            .flat_map(move |row| span(left, right, self.columns).map(move |column| row * self.columns + column))
            .flat_map(|cell| self.circles_in(cell))
            .filter(move |other| wrapped_offset(center, other.center, self.size).length() <= radius + other.radius)
    }

    fn circles_in(&self, cell: usize) -> impl Iterator<Item = &Circle<T>> {
        let link = |index: u32| (index != END).then_some(index as usize);
        std::iter::successors(link(self.first_in_cell[cell]), move |&index| link(self.next[index]))
            .map(|index| &self.circles[index])
    }

    /// The column and row of a point, not yet wrapped.
    fn cell_of(&self, point: Vec2) -> [i32; 2] {
        let cells = Vec2::new(self.columns as f32, self.rows as f32);
        (point / self.size * cells).floor().as_ivec2().to_array()
    }
}

fn wrap(cell: i32, cells: usize) -> usize {
    cell.rem_euclid(cells as i32) as usize
}
