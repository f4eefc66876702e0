//! `Changed` and `Added` on cosmetic entities.

use std::cell::RefCell;
use std::rc::Rc;

use dacapo::prelude::*;

#[derive(Component, Clone, PartialEq, Debug)]
#[component(tracked)]
struct Glow(u32);

#[derive(Component, Clone, PartialEq, Debug)]
#[component(tracked, sparse)]
struct Label(u32);

const NOTHING: [[u32; 0]; 2] = [[], []];

/// Each call runs one view on the world, and returns the values of the `Glow`s that changed and that were added.
fn watcher() -> impl FnMut(&mut World) -> [Vec<u32>; 2] {
    let told = Rc::new(RefCell::new([vec![], vec![]]));
    let tell = told.clone();
    let mut view = View::new().with(move |changed: Query<&Glow, Changed<Glow>>, added: Query<&Glow, Added<Glow>>| {
        tell.replace([changed.iter().map(|it| it.0).collect(), added.iter().map(|it| it.0).collect()]);
    });
    move |world| {
        view.run(world).unwrap();
        told.take()
    }
}

#[test]
fn each_view_is_told_once_of_a_cosmetic_entitys_changes() {
    let (mut world, mut often, mut seldom) = (World::new(), watcher(), watcher());
    let [spark, _] = [1, 2].map(|glow| world.spawn((Cosmetic, Glow(glow))));
    assert_eq!(often(&mut world), [[1, 2], [1, 2]]);
    assert_eq!(often(&mut world), NOTHING);

    world.require_mut::<Glow>(spark).unwrap().0 = 3;
    assert_eq!(often(&mut world), [vec![3], vec![]]);

    // A write of an equal value is no change.
    let mut dim = View::new().with(|mut sparks: Query<&mut Glow, With<Cosmetic>>| sparks.for_each(|glow| glow.0 = 2));
    dim.run(&mut world).unwrap();
    assert_eq!(often(&mut world), [vec![2], vec![]]);
    assert_eq!(seldom(&mut world), [[2, 2], [2, 2]]);
}

#[test]
fn a_system_is_told_of_its_commands_but_not_of_its_own_writes() {
    let (mut world, mut told) = (World::new(), Vec::new());
    let spark = world.spawn((Cosmetic, Label(0)));
    let mut view = View::new().with(
        |mut labels: Query<&mut Label, (Changed<Label>, With<Cosmetic>)>, mut commands: ViewCommands| {
            labels.for_each(|label| {
                told.push(label.0);
                if label.0 == 0 {
                    commands.insert(spark, Label(10));
                }
                label.0 += 1;
            });
        },
    );
    (0..4).for_each(|_| view.run(&mut world).unwrap());
    drop(view);
    assert_eq!(told, [0, 10]);
}

#[test]
fn ticks_and_rewinds_neither_hide_nor_repeat_cosmetic_changes() {
    let (mut world, mut look) = (World::new(), watcher());
    let game = Schedule::new().with(|mut glows: Query<&mut Glow>| glows.for_each(|glow| glow.0 += 1));
    world.spawn(Glow(100));
    let start = world.snapshot().unwrap();
    (0..5).for_each(|_| game.run(&mut world, 0.1).unwrap());
    assert_eq!(look(&mut world), [[105], [105]]);

    let spark = world.spawn((Cosmetic, Glow(1)));
    assert_eq!(look(&mut world), [[1], [1]]);
    world.restore(&start).unwrap();
    assert_eq!(look(&mut world), NOTHING);

    for glow in 2..12 {
        world.require_mut::<Glow>(spark).unwrap().0 = glow;
        assert_eq!(look(&mut world), [vec![glow], vec![]]);
    }
    game.run(&mut world, 0.1).unwrap();
    assert_eq!(look(&mut world), [[101], [101]]);
}

#[test]
fn a_view_keeps_its_place_in_each_world() {
    let (mut worlds, mut look) = ([World::new(), World::new()], watcher());
    for world in &mut worlds {
        world.spawn((Cosmetic, Glow(1)));
        assert_eq!(look(world), [[1], [1]]);
    }
    worlds.iter_mut().for_each(|world| assert_eq!(look(world), NOTHING));
}

#[cfg(feature = "serde")]
#[test]
fn cosmetic_changes_are_no_part_of_the_state() {
    let (registry, mut world, mut look) = (Registry::new(), World::new(), watcher());
    let (save, checksum) = (registry.save_bytes(&world).unwrap(), registry.checksum(&mut world).unwrap());
    let spark = world.spawn((Cosmetic, Glow(1)));
    assert_eq!(look(&mut world), [[1], [1]]);
    assert_eq!(registry.checksum(&mut world).unwrap(), checksum);

    world.require_mut::<Glow>(spark).unwrap().0 = 2;
    registry.load_bytes(&mut world, &save).unwrap();
    assert_eq!(look(&mut world), [vec![2], vec![]]);
}
