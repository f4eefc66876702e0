//! The Spatial rows, written once for any index of points.

use fastrand::Rng;

use crate::{Job, Roster, Trial};

/// A place on the map.
pub type Point = [f32; 2];

/// How far each search reaches. On a map of evenly spread points, that is about eight neighbours.
pub const RADIUS: f32 = 16.0;

/// Numbered points, and an index of them.
pub trait Index: 'static {
    /// Takes the points. It need not index them yet.
    fn new(points: Vec<Point>) -> Self;
    /// The points have moved to these places. It need not index them yet.
    fn moved(&mut self, points: &[Point]);
    /// Brings the index up to date.
    fn build(&mut self);
    /// The sum, over every point, of the numbers of the points within [`RADIUS`] of it, itself included.
    fn sum_neighbours(&mut self) -> u64;
    /// The sum, over every point that has another within [`RADIUS`], of [`digest_distance`] for the nearest.
    fn sum_nearest(&mut self) -> u64;
}

/// The squared distance between two points.
#[inline]
pub fn distance(one: Point, other: Point) -> f32 {
    (one[0] - other[0]) * (one[0] - other[0]) + (one[1] - other[1]) * (one[1] - other[1])
}

/// What a squared distance adds to a digest. Peers break ties as they like, so the distance is compared, not the point.
#[inline]
pub fn digest_distance(squared: f32) -> u64 {
    squared.to_bits().into()
}

/// Enters `I` for one of the Spatial jobs.
pub fn enter<I: Index>(roster: &mut Roster, job: Job, method: &'static str) {
    let build = match job {
        Job::SpatialBuild => building::<I>,
        Job::SpatialRadius | Job::SpatialRadiusOrdered => |size| searching(scatter(size, 0, 0.0), I::sum_neighbours),
        Job::SpatialNearest => |size| searching(scatter(size, 0, 0.0), I::sum_nearest),
        Job::SpatialClumped => |size| searching(clumped(size), |it: &mut I| it.sum_neighbours() ^ it.sum_nearest()),
        Job::SpatialPiles => |size| searching(piles(size), I::sum_nearest),
        _ => panic!("{job:?} is not a Spatial job"),
    };
    roster.enter(job, method, build);
}

/// The side of a map that gives each of `size` points an area of 100.
fn side(size: usize) -> f32 {
    10.0 * (size as f32).sqrt()
}

/// `size` points in random order. If there are `blobs`, nine in ten are in one of those discs.
fn scatter(size: usize, blobs: usize, blob_radius: f32) -> Vec<Point> {
    let mut rng = Rng::with_seed(5);
    let centres = Vec::from_iter((0..blobs).map(|_| [(); 2].map(|()| rng.f32() * side(size))));
    let point = |number: usize| {
        if blobs == 0 || number.is_multiple_of(10) {
            return [(); 2].map(|()| rng.f32() * side(size));
        }
        let (centre, angle) = (centres[rng.usize(..blobs)], rng.f32() * std::f32::consts::TAU);
        let out = blob_radius * rng.f32().sqrt();
        [centre[0] + out * angle.cos(), centre[1] + out * angle.sin()]
    };
    (0..size).map(point).collect()
}

/// Twenty blobs that cover a tenth of the map, so that a point in one has about 70 neighbours.
fn clumped(size: usize) -> Vec<Point> {
    scatter(size, 20, 0.04 * side(size))
}

/// Blobs of about 1,000 points, each of which has all of the others for neighbours.
fn piles(size: usize) -> Vec<Point> {
    scatter(size, size.div_ceil(1_112), RADIUS / 2.0)
}

fn searching<I: Index>(points: Vec<Point>, search: fn(&mut I) -> u64) -> Trial {
    let mut index = I::new(points);
    index.build();
    Trial::new((index, 0), move |(index, sum)| *sum = search(index), |state| state.1)
}

/// Before each round every point takes a step of up to 2 along each axis, and before the next it steps back.
fn building<I: Index>(size: usize) -> Trial {
    let (here, mut rng) = (scatter(size, 0, 0.0), Rng::with_seed(6));
    let there = Vec::from_iter(here.iter().map(|point| point.map(|along| along + 4.0 * rng.f32() - 2.0)));
    let (index, mut places) = (I::new(here.clone()), [here, there]);
    let step = move |index: &mut I| {
        places.swap(0, 1);
        index.moved(&places[0]);
    };
    Trial::prepared(index, step, I::build, I::sum_neighbours)
}
