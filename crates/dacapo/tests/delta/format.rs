//! Deltas of format 1, which every later version of the library must go on reading.

use super::*;

#[test]
fn deltas_of_format_1_are_read() {
    let mut link = Link::new();
    link.deliver(include_bytes!("fixtures/first.delta"));
    let [tank, flag, wreck] = ["tank", "flag", "wreck"].map(|name| link.client.named(name).unwrap());
    assert_eq!(link.client.get(flag), Some(&ChildOf(tank)));
    assert!(link.client.has::<Stunned>(tank));

    link.deliver(include_bytes!("fixtures/second.delta"));
    let (world, gun) = (&link.client, link.client.named("gun").unwrap());
    assert!(!world.contains(wreck) && !world.has::<Stunned>(tank) && !world.is_enabled::<Health>(tank));
    assert_eq!((world.get(tank), world.get(tank)), (Some(&Position { x: 1.5, y: -2.0 }), Some(&Health(300))));
    assert!(world.relations::<ChildOf>().sources(tank).eq([gun, flag]));
    assert_eq!(world.get::<Grudges>(gun).unwrap().0, [(flag, 1), (Entity::PLACEHOLDER, 2)].into());
    assert_eq!((world.resource::<Leader>().0, world.get::<Chases>(gun).unwrap().0), (gun, flag));
    assert_eq!(link.replica.tick(), Some(1));
}
