//! The Spatial rows: the system parameter, over entities.

use dacapo::prelude::*;
use dacapo_spatial::{Position, Spatial};
use harness::spatial::{self, Point, RADIUS, digest_distance, distance};
use harness::{Job, Roster};

#[derive(Component, Clone)]
struct Place(Point);

impl Position for Place {
    type Point = Point;

    fn point(&self) -> Point {
        self.0
    }
}

pub fn enter(roster: &mut Roster) {
    spatial::enter::<Map<false>>(roster, Job::SpatialBuild, "Spatial");
    spatial::enter::<Map<false>>(roster, Job::SpatialRadius, "within_unordered");
    spatial::enter::<Map<true>>(roster, Job::SpatialRadiusOrdered, "within");
    spatial::enter::<Map<false>>(roster, Job::SpatialNearest, "nearest");
    spatial::enter::<Map<false>>(roster, Job::SpatialClumped, "within_unordered, nearest");
    spatial::enter::<Map<false>>(roster, Job::SpatialPiles, "nearest");
}

/// An entity's index is its point's number.
struct Map<const ORDERED: bool>(World);

impl<const ORDERED: bool> spatial::Index for Map<ORDERED> {
    fn new(points: Vec<Point>) -> Self {
        let mut world = World::new();
        world.spawn_batch(points.into_iter().map(Place));
        Self(world)
    }

    fn moved(&mut self, points: &[Point]) {
        self.0.query::<(Entity, &mut Place)>().for_each(|(entity, place)| place.0 = points[entity.index() as usize]);
    }

    fn build(&mut self) {
        self.0.run(|_: Spatial<&Place>| {}).unwrap();
    }

    fn sum_neighbours(&mut self) -> u64 {
        let sum = |places: Query<&Place>, near: Spatial<&Place>| {
            let around = |place: &Place| -> u64 {
                match ORDERED {
                    true => near.within(place.0, RADIUS).map(|spot| u64::from(spot.entity.index())).sum(),
                    false => near.within_unordered(place.0, RADIUS).map(|spot| u64::from(spot.entity.index())).sum(),
                }
            };
            Result::<u64>::Ok(places.iter().map(around).sum())
        };
        self.0.run(sum).unwrap()
    }

    fn sum_nearest(&mut self) -> u64 {
        let sum = |places: Query<(Entity, &Place)>, near: Spatial<&Place>| {
            let nearest = |(entity, place): (Entity, &Place)| {
                let other = near.nearest(place.0, RADIUS, |spot| spot.entity != entity)?;
                Some(digest_distance(distance(other.at, place.0)))
            };
            Result::<u64>::Ok(places.iter().filter_map(nearest).sum())
        };
        self.0.run(sum).unwrap()
    }
}
