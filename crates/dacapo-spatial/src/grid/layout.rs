//! What the user says about space, and distances in a space that may wrap around.

use super::point::{Arithmetic, Length, Point, Square, Wide, max, min, per_axis, sum_of_squares};

/// Whether space wraps around, and the size of a [`Grid`](super::Grid)'s cells.
///
/// By default space is endless, and the cells are sized for the points.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Layout<P: Point> {
    pub(crate) wrap: P,
    pub(crate) cell_size: P::Scalar,
}

impl<P: Point> Layout<P> {
    /// Endless space, with cells that are sized for the points.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes each axis run from 0 up to its `size`, and then begin again. An axis whose size is not a positive,
    /// finite number stays endless, so `[width, 0.0]` is a cylinder.
    #[must_use]
    pub fn with_wrap(self, size: impl Into<P>) -> Self {
        Self { wrap: size.into(), ..self }
    }

    /// Asks for cells of this side. It changes the speed of searches, and no ordered answer.
    ///
    /// Cells are made larger if there would be more than a few for each point, and crowded ones are still split.
    #[must_use]
    pub fn with_cell_size(self, side: P::Scalar) -> Self {
        Self { cell_size: side, ..self }
    }
}

/// Measures distances in a [`Layout`]'s space.
#[derive(Clone, Copy)]
pub(super) struct Metric<P: Point> {
    /// The size of each axis that wraps.
    pub sizes: [Option<P::Scalar>; 3],
    /// The same, where an axis that does not wrap is endless.
    lengths: [Length<P>; 3],
    pub wraps: bool,
}

/// A search in a space that wraps is made on each side of each seam. This is one of those searches.
pub(super) struct Image {
    /// What to add to the search's coordinates.
    pub shift: Wide,
    /// How far rounding may move a distance that is measured across a seam.
    pub error: f64,
    /// The points that are nearest to this image: from `low` up to `high`.
    low: Wide,
    high: Wide,
}

impl Image {
    /// Whether a point is this image's to report. Each point belongs to exactly one.
    #[inline(always)]
    pub fn owns<P: Point>(&self, point: P) -> bool {
        (0..P::AXES).all(|axis| (self.low[axis]..self.high[axis]).contains(&point[axis].into()))
    }
}

impl<P: Point> Metric<P> {
    pub fn new(layout: Layout<P>) -> Self {
        let usable = |size: &P::Scalar| size.is_finite() && *size > P::Scalar::default();
        let sizes = per_axis::<P, _>(|axis| Some(layout.wrap[axis]).filter(usable));
        let lengths = sizes.map(|size| size.map_or(P::Scalar::ENDLESS, Arithmetic::length));
        Self { sizes, lengths, wraps: sizes.iter().any(Option::is_some) }
    }

    /// The same place, with each coordinate that wraps between 0 and its axis's size.
    #[inline(always)]
    pub fn wrap(&self, mut point: P) -> P {
        if self.wraps {
            (0..P::AXES).for_each(|axis| point[axis] = self.wrap_along(axis, point[axis]));
        }
        point
    }

    #[inline(always)]
    pub fn wrap_along(&self, axis: usize, value: P::Scalar) -> P::Scalar {
        match self.sizes[axis] {
            Some(size) if value < P::Scalar::default() || value >= size => value.wrap(size),
            _ => value,
        }
    }

    /// The distance between two wrapped coordinates, the shorter way round.
    #[inline(always)]
    pub fn gap(&self, axis: usize, one: P::Scalar, other: P::Scalar) -> Length<P> {
        let difference = one.length() - other.length();
        let direct = max(difference, -difference);
        min(direct, self.lengths[axis] - direct)
    }

    /// The squared distance between two wrapped points. `wraps` repeats the field, so that it can be a constant.
    #[inline(always)]
    pub fn distance(&self, wraps: bool, one: P, other: P) -> Square<P> {
        sum_of_squares::<P>(|axis| match wraps {
            true => self.gap(axis, one[axis], other[axis]),
            false => one[axis].length() - other[axis].length(),
        })
    }

    /// The shortest step from one point to another.
    pub fn offset(&self, from: P, to: P) -> P {
        let (from, mut to) = (self.wrap(from), self.wrap(to));
        for axis in 0..P::AXES {
            let (step, size) = (to[axis].length() - from[axis].length(), self.lengths[axis]);
            to[axis] = P::Scalar::narrow(match step {
                _ if step > size - step => step - size,
                _ if -step > size + step => step + size,
                _ => step,
            });
        }
        to
    }

    /// The images of a search around a wrapped `centre`. The first is not shifted.
    #[inline]
    pub fn images(&self, centre: Wide) -> impl Iterator<Item = Image> {
        // Bit `axis` of a number says whether its image is across that axis's seam.
        (0..1 << P::AXES).filter_map(move |across: usize| {
            let mut image = Image { shift: [0.0; 3], error: 0.0, low: [f64::MIN; 3], high: [f64::MAX; 3] };
            for axis in 0..P::AXES {
                let across = across >> axis & 1 == 1;
                let Some(size) = self.sizes[axis].map(Into::<f64>::into) else {
                    if across {
                        return None;
                    }
                    continue;
                };
                let shift = if centre[axis] < size / 2.0 { size } else { -size };
                let side = if (shift > 0.0) == across { &mut image.low } else { &mut image.high };
                side[axis] = centre[axis] + shift / 2.0;
                if across {
                    image.shift[axis] = shift;
                    image.error += size * 2e-7;
                }
            }
            Some(image)
        })
    }
}
