//! Comparing two states. The checksum's tests go through every kind of difference.

use dacapo::data::{DataErrorKind, json};
use dacapo::prelude::*;

use crate::game::{self, Bag, Health, Position};

#[test]
fn a_diff_of_snapshots_names_the_entity_the_component_the_field_and_both_values() -> Result {
    let (registry, mut world) = (game::registry(), World::new());
    let orc = world.spawn((Name::new("orc"), Bag::default(), Position { x: f32::NAN, y: 0.0 }));
    let before = world.snapshot()?;
    world.require_mut::<Bag>(orc)?.items.insert("gold".into(), 3);
    world.require_mut::<Position>(orc)?.y = 1.5;
    world.spawn(Health(2));
    let after = world.snapshot()?;

    let diff = registry.diff_snapshots(&world, &before, &after)?;
    let moved = &diff.differences()[1];
    assert_eq!((moved.entity(), moved.type_name(), &*moved.field()), (Some(orc), "position", "y"));
    assert_eq!((moved.left(), moved.right()), (Some(&json!(0.0)), Some(&json!(1.5))));
    let expected = [
        r#"entity "orc" (0v1) bag.items.gold: absent vs 3"#,
        r#"entity "orc" (0v1) position.y: 0.0 vs 1.5"#,
        r#"entity 1v1: absent vs {"health":2}"#,
    ];
    assert!(diff.to_string().lines().take(3).eq(expected), "{diff}");
    assert_eq!(registry.diff_snapshots(&world, &after, &after)?.to_string(), "no differences");
    assert_eq!(registry.diff_snapshots(&World::new(), &before, &after).unwrap_err().kind(), DataErrorKind::Invalid);
    Ok(())
}

#[test]
fn a_long_diff_prints_its_start_and_keeps_the_rest() {
    let (registry, one, mut other) = (game::registry(), game::world(0, 50), game::world(0, 50));
    other.query::<&mut Position>().for_each(|position| position.y = 1.0);
    let diff = registry.diff(&one, &other).unwrap();
    assert_eq!((diff.differences().len(), diff.to_string().lines().last()), (50, Some("and 30 more")));
}
