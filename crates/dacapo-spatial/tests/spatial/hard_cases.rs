//! Particular answers, and the inputs that make a plain grid slow. Work is counted in calls of a search's test.

use std::cell::Cell;

use dacapo::Random;
use dacapo_spatial::{Grid, Layout, Spot};

type Plane = Grid<[f32; 2], (), u32>;

fn plane(layout: Layout<[f32; 2]>, points: impl IntoIterator<Item = [f32; 2]>) -> Plane {
    let mut grid = Grid::new(layout);
    grid.fill((0..).zip(points).map(|(number, at)| Spot::new(number, at, ())));
    grid
}

#[test]
fn a_million_on_one_point_are_searched_without_being_visited() {
    let mut grid = Plane::default();
    let pile = (0..1_000_000).rev().map(|number| Spot::new(number, [5.0, 5.0], ()));
    grid.fill(pile.chain([Spot::new(1_000_000, [9.0, 5.0], ())]));
    let tested = Cell::new(0);
    // A visit to the whole pile from each would take hours.
    for me in (0..1_000_000).step_by(50) {
        let other = |spot: &Spot<_, _, u32>| {
            tested.set(tested.get() + 1);
            spot.entity != me
        };
        assert_eq!(grid.nearest([5.0, 5.0], f32::INFINITY, other).unwrap().entity, u32::from(me == 0));
    }
    assert_eq!(tested.get(), 20_001);
    let three = grid.k_nearest([8.0, 5.0], 3, 10.0, |_| true);
    assert_eq!(Vec::from_iter(three.iter().map(|spot| spot.entity)), [1_000_000, 0, 1]);
}

#[test]
fn stray_points_and_thin_worlds_do_not_slow_a_search() {
    let dice = &mut Random::new(1);
    for (width, stray) in [(1e3, 0.0), (1e3, f32::MAX), (1e3, 1e9), (1e7, 0.0)] {
        let mut points = Vec::from_iter((0..20_000).map(|_| [dice.float(0.0..width), dice.float(0.0..1e3)]));
        points.extend([[stray, -stray], [-stray, stray / 7.0]]);
        let (grid, tested) = (plane(Layout::new(), points.iter().copied()), Cell::new(0));
        // The test refuses everything, so it sees every spot in range. Then it accepts, and sees only a few.
        let in_range = grid.within(points[0], 300.0).len();
        grid.nearest(points[0], 300.0, |_| tested.replace(tested.get() + 1) == usize::MAX);
        assert_eq!(tested.take(), in_range);
        for &at in &points[..1000] {
            grid.nearest([at[0], at[1] + 3.0], f32::INFINITY, |_| tested.replace(tested.get() + 1) < usize::MAX);
        }
        assert!(tested.get() < 6000, "{} tests with a width of {width} and a stray at {stray}", tested.get());
    }
}

#[test]
fn searches_and_steps_cross_a_seam() {
    let grid = plane(Layout::new().with_wrap([100.0, 0.0]), [[99.0, 0.0], [-198.0, 0.0], [50.0, 0.0], [1.0, 99.0]]);
    let near = Vec::from_iter(grid.within([0.0, 0.0], 2.0).map(|spot| (spot.entity, spot.at)));
    assert_eq!(near, [(0, [99.0, 0.0]), (1, [2.0, 0.0])]);
    assert_eq!(Vec::from_iter(grid.in_box([95.0, -1.0], [105.0, 1.0]).map(|spot| spot.entity)), [0, 1]);
    assert_eq!(grid.offset([99.0, 0.0], [1.0, 99.0]), [2.0, 99.0]);
    assert_eq!(grid.offset([1.0, 99.0], [299.0, 0.0]), [-2.0, -99.0]);
}

#[test]
fn a_gap_adds_the_pairs_that_almost_touch() {
    let mut grid = Grid::<[i32; 2], (), char>::default();
    let discs = [('c', 0, 2), ('a', 5, 3), ('b', 10, 1)];
    grid.fill(discs.map(|(name, x, radius)| Spot::new(name, [x, 0], ()).with_radius(radius)));
    let pairs = |gap| Vec::from_iter(grid.pairs(gap).map(|(one, other)| (one.entity, other.entity)));
    assert_eq!([pairs(-1), pairs(0), pairs(1)], [vec![], vec![('a', 'c')], vec![('a', 'b'), ('a', 'c')]]);
    assert_eq!(pairs(i32::MAX).len(), 3);
}
