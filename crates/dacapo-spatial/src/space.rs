//! The resource that gives a position component its layout.

use std::fmt;

use dacapo::Resource;

use crate::{Layout, Position};

/// A resource that gives every [`Spatial`](crate::Spatial) over the component `C` a [`Layout`]. Without one, space is
/// endless and the cells are sized for the points.
///
/// It is state, so register it as any other resource: `registry.resource::<Space<Place>>("space")`.
///
/// ```
/// # use dacapo::prelude::*;
/// # use dacapo_spatial::{Layout, Position, Space};
/// # #[derive(Component, Clone)] struct Place([f32; 2]);
/// # impl Position for Place { type Point = [f32; 2]; fn point(&self) -> [f32; 2] { self.0 } }
/// # let mut world = World::new();
/// world.insert_resource(Space::<Place>::new(Layout::new().with_wrap([800.0, 600.0])));
/// ```
#[derive(Resource)]
pub struct Space<C: Position>(Layout<C::Point>);

impl<C: Position> Space<C> {
    /// A space with this layout.
    pub fn new(layout: Layout<C::Point>) -> Self {
        Self(layout)
    }

    /// Its layout.
    pub fn layout(&self) -> Layout<C::Point> {
        self.0
    }
}

impl<C: Position> Clone for Space<C> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<C: Position> fmt::Debug for Space<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Space").field(&self.0).finish()
    }
}

#[cfg(feature = "serde")]
mod stored {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::{Layout, Point, Position};

    /// How a `Space` is stored. Zero stands for "not given".
    #[derive(Default, Serialize, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    struct Space<P: Default, S: Default> {
        wrap: P,
        cell_size: S,
    }

    impl<C: Position<Point: Serialize + Point<Scalar: Serialize>>> Serialize for super::Space<C> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            Space { wrap: self.0.wrap, cell_size: self.0.cell_size }.serialize(serializer)
        }
    }

    impl<'de, C: Position<Point: Deserialize<'de> + Point<Scalar: Deserialize<'de>>>> Deserialize<'de> for super::Space<C> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            Space::deserialize(deserializer).map(|Space { wrap, cell_size }| Self(Layout { wrap, cell_size }))
        }
    }
}
