//! A ray against shapes: the spatial search narrows the field, and parry decides. The manual quotes `first_hit`.

use dacapo::prelude::*;
use dacapo_spatial::{Position, Radius, Spatial};
use rapier2d::parry::math::{Pose, Vector};
use rapier2d::parry::query::Ray;
use rapier2d::parry::shape::SharedShape;

#[derive(Component, Clone)]
struct Solid {
    pose: Pose,
    shape: SharedShape,
}

impl Position for Solid {
    type Point = [f32; 2];

    fn point(&self) -> [f32; 2] {
        self.pose.translation.into()
    }
}

impl Radius for Solid {
    fn radius(&self) -> f32 {
        let sphere = self.shape.compute_local_bounding_sphere();
        sphere.center.length() + sphere.radius
    }
}

/// The first solid that a ray hits within `length`, and how far off that is.
fn first_hit(ray: Ray, length: f32, near: &Spatial<(&Solid, &Solid)>, solids: &Query<&Solid>) -> Option<(f32, Entity)> {
    let (from, to) = (ray.origin, ray.point_at(length));
    let hits = near.in_box(from.min(to), from.max(to)).filter_map(|spot| {
        let solid = solids.get(spot.entity)?;
        Some((solid.shape.cast_ray(&solid.pose, &ray, length, true)?, spot.entity))
    });
    hits.min_by(|one, other| one.0.total_cmp(&other.0))
}

fn main() -> Result {
    let mut world = World::new();
    world.spawn(Solid { pose: Pose::translation(4.0, 2.0), shape: SharedShape::cuboid(3.0, 0.5) });
    let wall = world.spawn(Solid { pose: Pose::translation(9.0, 6.0), shape: SharedShape::cuboid(1.0, 7.0) });
    world.spawn(Solid { pose: Pose::translation(15.0, 0.0), shape: SharedShape::ball(1.0) });
    world.run(|near: Spatial<(&Solid, &Solid)>, solids: Query<&Solid>| {
        assert_eq!(first_hit(Ray::new(Vector::ZERO, Vector::X), 20.0, &near, &solids), Some((8.0, wall)));
    })
}

#[test]
fn the_ray_passes_under_the_shelf_and_hits_the_wall() {
    main().unwrap();
}

#[test]
fn the_manual_quotes_this_code() {
    let quoted = include_str!("../../../docs/spatial.md").split("```rust,ignore\n").nth(1).unwrap();
    assert!(include_str!("ray.rs").contains(quoted.split("```").next().unwrap()));
}
