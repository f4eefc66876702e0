//! kiddo's immutable k-d tree.

use std::num::NonZero;

use harness::spatial::{Index, Point, RADIUS, digest_distance, enter};
use harness::{Job, Roster};
use kiddo::{ImmutableKdTree, SquaredEuclidean};

type Metric = SquaredEuclidean<f32>;

pub fn roster() -> Roster {
    let mut roster = Roster::new("kiddo");
    enter::<Tree<true>>(&mut roster, Job::SpatialBuild, "new_from_slice");
    enter::<Tree<true>>(&mut roster, Job::SpatialRadius, "within, unsorted, visit");
    for job in [Job::SpatialNearest, Job::SpatialClumped, Job::SpatialPiles] {
        enter::<Tree<true>>(&mut roster, job, "nearest_n");
    }
    enter::<Tree<false>>(&mut roster, Job::SpatialNearest, "within, unsorted, visit");
    roster
}

/// It cannot leave a point out of a search. With `TWO`, it asks for the two nearest; otherwise for all in reach.
struct Tree<const TWO: bool> {
    points: Vec<Point>,
    tree: Option<ImmutableKdTree<f32, 2>>,
}

impl<const TWO: bool> Index for Tree<TWO> {
    fn new(points: Vec<Point>) -> Self {
        Self { points, tree: None }
    }

    fn moved(&mut self, points: &[Point]) {
        self.points.copy_from_slice(points);
        self.tree = None;
    }

    fn build(&mut self) {
        self.tree = Some(ImmutableKdTree::new_from_slice(&self.points).unwrap());
    }

    fn sum_neighbours(&mut self) -> u64 {
        let (tree, mut sum) = (self.tree.as_ref().unwrap(), 0);
        for point in &self.points {
            tree.query(point).within::<Metric>(RADIUS * RADIUS).unsorted().visit(|near| sum += u64::from(near.item));
        }
        sum
    }

    fn sum_nearest(&mut self) -> u64 {
        let tree = self.tree.as_ref().unwrap();
        let nearest = |(number, point): (u32, &Point)| {
            let mut least = f32::INFINITY;
            if TWO {
                least = tree.query(point).nearest_n::<Metric>(NonZero::new(2).unwrap()).execute()[1].distance;
            } else {
                tree.query(point).within::<Metric>(RADIUS * RADIUS).unsorted().visit(|near| {
                    least = if near.item == number { least } else { least.min(near.distance) };
                });
            }
            (least <= RADIUS * RADIUS).then(|| digest_distance(least))
        };
        (0..).zip(&self.points).filter_map(nearest).sum()
    }
}
