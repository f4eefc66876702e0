//! Rewinding and change filters on columns of several groups of blocks, which the model test's worlds do not reach.

use std::collections::BTreeSet;

use dacapo::prelude::*;
use fastrand::Rng;

/// A little over two groups of 64 blocks.
const ROWS: u32 = 8300;

#[derive(Component, Clone, Copy, PartialEq, Debug)]
#[component(tracked)]
struct Number(u32);

#[derive(Component, Clone, Copy)]
#[repr(align(128))]
struct Wide(u32);

#[derive(Component, Clone, Copy)]
struct Tag;

#[derive(Resource, Clone, Default)]
struct Told(Vec<Entity>);

type Rows = Vec<(Entity, u32, u32)>;

fn rows(world: &mut World) -> Rows {
    world.query_filtered::<(Entity, &Number, &Wide), With<Tag>>().iter().map(|(id, a, b)| (id, a.0, b.0)).collect()
}

fn spawn(world: &mut World, count: u32) -> Vec<Entity> {
    world.spawn_batch((0..count).map(|number| (Number(number), Wide(number), Tag)))
}

/// Makes a random change, and returns the entities whose number it wrote.
fn change(world: &mut World, rng: &mut Rng) -> Vec<Entity> {
    let all: Vec<_> = world.entities().collect();
    let some: BTreeSet<_> = (0..rng.usize(..40)).map(|_| all[rng.usize(..all.len())]).collect();
    match rng.u32(..7) {
        0 => {
            world.query::<&mut Number>().for_each(|number| number.0 += 1);
            return all;
        }
        1 => world.query::<(&mut Wide, &mut Tag)>().for_each(|(wide, _)| wide.0 += 1),
        2 => some.iter().for_each(|&entity| world.despawn(entity).unwrap()),
        3 if all.len() > ROWS as usize => all[all.len() - 300..].iter().for_each(|&it| world.despawn(it).unwrap()),
        3 => return spawn(world, 300),
        _ => {
            some.iter().for_each(|&entity| world.get_mut::<Number>(entity).unwrap().0 += 1);
            return some.into_iter().collect();
        }
    }
    Vec::new()
}

#[test]
fn whole_and_scattered_writes_are_restored_exactly_and_reported_exactly() {
    let watcher = Schedule::new().with(|changed: Query<Entity, Changed<Number>>, mut told: ResMut<Told>| {
        told.0 = changed.iter().collect();
    });
    let (mut world, mut rng, mut kept) = (World::new(), Rng::with_seed(7), Vec::new());
    world.insert_resource(Told::default());
    let mut written = BTreeSet::from_iter(spawn(&mut world, ROWS));
    for step in 0..120 {
        written.extend(change(&mut world, &mut rng));
        if rng.bool() {
            watcher.run(&mut world, 0.0).unwrap();
            let expected = world.entities().filter(|entity| written.contains(entity));
            assert!(expected.eq(world.resource::<Told>().0.iter().copied()), "step {step}");
            written.clear();
        }
        kept.push((world.snapshot().unwrap(), rows(&mut world), written.clone()));
        if kept.len() > 5 {
            kept.remove(rng.usize(..kept.len()));
        }
        if rng.u32(..3) == 0 {
            let (snapshot, then, unreported) = &kept[rng.usize(..kept.len())];
            world.restore(snapshot).unwrap();
            assert!(rows(&mut world) == *then, "step {step}");
            written.clone_from(unreported);
        }
    }
}
