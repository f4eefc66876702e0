use arcade::common::{Circle, Grid, Rng};
use glam::{Vec2, vec2};

/// How far apart two points are, taking the nearest of nine copies of the field.
fn distance(from: Vec2, to: Vec2, size: Vec2) -> f32 {
    let copies = (0..9).map(|copy| vec2((copy % 3) as f32 - 1.0, (copy / 3) as f32 - 1.0) * size);
    copies.map(|shift| from.distance(to + shift)).fold(f32::INFINITY, f32::min)
}

#[test]
fn the_index_agrees_with_all_pairs_on_random_fields_and_across_their_edges() {
    let (mut rng, mut touches, mut across) = (Rng::new(1), 0, 0);
    for _ in 0..150 {
        // Whole numbers, so that the two ways of measuring cannot round differently.
        let size = vec2(rng.float(20.0..1500.0), rng.float(20.0..1500.0)).round();
        let largest = rng.float(2.0..120.0);
        let circles: Vec<_> = (0..rng.whole(0..=120))
            .map(|item| Circle { center: rng.point(size).round(), radius: rng.float(0.0..largest).round(), item })
            .collect();
        let grid = Grid::new(size, circles.clone());
        for one in &circles {
            let reach = |other: &Circle<u32>| one.radius + other.radius;
            let near: Vec<_> =
                circles.iter().filter(|other| distance(one.center, other.center, size) <= reach(other)).collect();
            let mut found: Vec<_> = grid.touching(one.center, one.radius).map(|other| other.item).collect();
            found.sort_unstable();
            assert_eq!(found, near.iter().map(|other| other.item).collect::<Vec<_>>(), "{one:?} on {size}");
            touches += near.len() - 1;
            across += near.iter().filter(|other| one.center.distance(other.center) > reach(other)).count();
        }
    }
    assert!(touches > 10_000 && across > 1000, "{touches} touches, {across} of them across an edge");
}
