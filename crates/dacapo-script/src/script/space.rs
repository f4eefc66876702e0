//! The spatial search, with its types of points left out.

use std::any::Any;

use dacapo::Entity;
use dacapo_spatial::{Grid, Point};
use rhai::{Array, Dynamic, Map};

use super::library::number;
use super::{Outcome, fail};

/// A grid, in a script's numbers. A grid in two dimensions ignores the third coordinate.
pub trait Space {
    /// The entities within a radius, by entity index.
    fn within(&self, at: [f64; 3], radius: f64) -> Vec<Entity>;
    fn nearest(&self, at: [f64; 3], radius: f64, test: &dyn Fn(Entity) -> bool) -> Option<Entity>;
}

/// A coordinate of the grid's, which is an `f32` or an `i32`.
fn scalar<P: Point>(number: f64) -> P::Scalar {
    let both: [&dyn Any; 2] = [&(number as f32), &(number as i32)];
    *both.into_iter().find_map(<dyn Any>::downcast_ref).expect("`Scalar` is sealed")
}

fn point<P: Point>(at: [f64; 3]) -> P {
    let mut point = P::default();
    (0..size_of::<P>() / size_of::<P::Scalar>()).for_each(|axis| point[axis] = scalar::<P>(at[axis]));
    point
}

impl<P: Point> Space for Grid<P> {
    fn within(&self, at: [f64; 3], radius: f64) -> Vec<Entity> {
        Self::within(self, point::<P>(at), scalar::<P>(radius)).map(|spot| spot.entity).collect()
    }

    fn nearest(&self, at: [f64; 3], radius: f64, test: &dyn Fn(Entity) -> bool) -> Option<Entity> {
        Self::nearest(self, point::<P>(at), scalar::<P>(radius), |spot| test(spot.entity)).map(|spot| spot.entity)
    }
}

/// A script's point: a map with `x`, `y` and perhaps `z`, or an array of two or three numbers.
pub fn read_point(value: &Dynamic) -> Outcome<[f64; 3]> {
    let (map, array) = (value.read_lock::<Map>(), value.read_lock::<Array>());
    let axis = |at: usize| map.as_ref().and_then(|it| it.get(["x", "y", "z"][at])).or_else(|| array.as_ref()?.get(at));
    match (axis(0), axis(1)) {
        (Some(x), Some(y)) => Ok([number(x)?, number(y)?, axis(2).map_or(Ok(0.0), number)?]),
        _ => fail("expected a point, such as `#{ x: 1.0, y: 2.0 }` or `[1.0, 2.0]`"),
    }
}
