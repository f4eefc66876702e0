//! Habits that people bring from bevy_ecs and hecs.

use dacapo::{ErrorKind, prelude::*};

#[derive(Component, Clone, Debug, PartialEq)]
struct Health(u32);

#[derive(Component, Clone, Debug, PartialEq)]
struct Armour(u32);

#[test]
fn writes_in_a_loop_over_a_query_by_value_are_rewound() -> Result {
    let mut world = World::new();
    let orcs = [world.spawn(Health(1)), world.spawn((Health(2), Armour(0)))];
    let before = world.snapshot()?;
    for health in world.query::<&mut Health>() {
        health.0 *= 10;
    }
    assert_eq!(orcs.map(|orc| world.get::<Health>(orc).unwrap().0), [10, 20]);
    world.restore(&before)?;
    assert_eq!(orcs.map(|orc| world.get::<Health>(orc).unwrap().0), [1, 2]);
    Ok(())
}

#[test]
fn a_function_can_return_the_iterator_of_a_query_that_was_never_run() {
    fn healths(world: &World) -> impl Iterator<Item = &Health> {
        world.query_ref::<&Health, ()>().into_iter()
    }
    let mut world = World::new();
    world.spawn(Health(1));
    world.spawn((Health(2), Armour(0)));
    assert_eq!(healths(&world).collect::<Vec<_>>(), [&Health(1), &Health(2)]);
    assert_eq!(healths(&world).map(|health| health.0).sum::<u32>(), 3);
}

#[test]
fn query_one_lends_several_components_and_refuses_an_alias() -> Result {
    let mut world = World::new();
    let (knight, peasant) = (world.spawn((Health(1), Armour(2))), world.spawn(Health(1)));
    let (health, armour) = world.query_one::<(&mut Health, &mut Armour)>(knight)?;
    std::mem::swap(&mut health.0, &mut armour.0);
    assert_eq!(world.get(knight), Some(&Health(2)));
    assert_eq!(world.query_one::<&Armour>(peasant).unwrap_err().kind(), ErrorKind::NoMatch);
    assert_eq!(world.query_one::<(&mut Health, &Health)>(knight).unwrap_err().kind(), ErrorKind::Conflict);
    Ok(())
}

#[test]
fn a_system_can_pass_on_an_io_error() {
    fn read() -> Result {
        Err(std::io::Error::from(std::io::ErrorKind::NotFound))?
    }
    let error = World::new().run(read).unwrap_err();
    assert_eq!(error.downcast_ref::<std::io::Error>().map(std::io::Error::kind), Some(std::io::ErrorKind::NotFound));
}
