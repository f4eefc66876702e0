//! Snapshots, restores and forks.

use dacapo::prelude::*;
use dacapo::{ErrorKind, PagedVec};

use crate::support::*;

fn listing(world: &mut World) -> Vec<(Entity, u32, bool)> {
    world.query::<(Entity, IncludeDisabled<&A>, Has<A>)>().iter().map(|(entity, a, on)| (entity, a.0, on)).collect()
}

#[test]
fn a_rolled_back_despawn_has_the_same_id_name_and_children_in_order() {
    let mut world = World::new();
    let tree = Tree::new((Name::new("tank"), A(0))).child(A(1)).child(Disabled(A(2))).child(A(3));
    let tank = world.spawn_tree(tree);
    let children = |world: &World| world.relations::<ChildOf>().sources(tank).collect::<Vec<_>>();
    world.reorder::<ChildOf>(children(&world)[2], 0).unwrap();
    let (before, expected) = (world.snapshot().unwrap(), (listing(&mut world), children(&world)));
    world.despawn(tank).unwrap();
    world.spawn((Name::new("usurper"), A(9)));
    world.restore(&before).unwrap();
    assert_eq!((listing(&mut world), children(&world)), expected);
    assert_eq!((world.named("tank"), world.named("usurper")), (Some(tank), None));
}

#[test]
fn snapshots_of_a_world_of_many_blocks_restore_exactly_in_any_order() {
    let (mut rng, mut world, mut kept) = (fastrand::Rng::with_seed(7), World::new(), Vec::new());
    let scale = if cfg!(miri) { 200 } else { 9000 };
    for _ in 0..60 {
        let all: Vec<_> = world.entities().collect();
        match rng.u32(..6) {
            0 if all.len() < scale => drop(world.spawn_batch((0..rng.usize(..scale) as u32).map(A))),
            // Down to the very edge of a block or of a group of blocks.
            1 => all.iter().skip([0, 64, 4096, 4097][rng.usize(..4)]).rev().for_each(|&it| world.despawn(it).unwrap()),
            2 => world.query::<&mut A>().for_each(|a| a.0 += 1),
            3 if !kept.is_empty() => {
                let (snapshot, expected) = &kept[rng.usize(..kept.len())];
                world.restore(snapshot).unwrap();
                assert!(&listing(&mut world) == expected);
            }
            _ if all.is_empty() => drop(world.spawn_batch((0..scale as u32).map(A))),
            _ => {
                world.get_mut::<A>(all[rng.usize(..all.len())]).unwrap().0 += 1;
                world.disable::<A>(all[rng.usize(..all.len())]).unwrap();
            }
        }
        if rng.bool() {
            kept.push((world.snapshot().unwrap(), listing(&mut world)));
        }
    }
    for (snapshot, expected) in &kept {
        world.restore(snapshot).unwrap();
        assert!(&listing(&mut world) == expected);
    }
}

#[test]
fn another_worlds_snapshot_is_refused_and_changes_nothing() {
    let mut world = World::new();
    let entity = world.spawn(A(1));
    let mut fork = world.fork().unwrap();
    fork.get_mut::<A>(entity).unwrap().0 = 2;
    assert_error(world.restore(&fork.snapshot().unwrap()), ErrorKind::WrongWorld, &["another world"]);
    assert_eq!((world.get(entity), fork.get(entity)), (Some(&A(1)), Some(&A(2))));
}

#[test]
fn a_rock_never_gets_the_transients_of_a_ship_that_had_its_id_in_another_branch() {
    let mut world = World::new();
    let survivor = world.spawn((A(0), Sprite(0), Cache(0)));
    let fork_point = world.snapshot().unwrap();
    let rock = world.spawn(A(1));
    let with_rock = world.snapshot().unwrap();
    world.restore(&fork_point).unwrap();
    let ship = world.spawn((B(1), Sprite(1)));
    assert_eq!(rock, ship);
    world.restore(&with_rock).unwrap();
    assert!(world.has::<A>(rock) && !world.has::<Sprite>(rock));
    assert!(world.has::<Sprite>(survivor) && !world.has::<Cache>(survivor));
}

#[test]
fn resources_rewind_unless_they_are_transient_or_derived() {
    #[derive(Resource)]
    #[resource(transient)]
    struct Speaker(u32);
    #[derive(Resource)]
    #[resource(derived)]
    struct Grid;

    let mut world = World::new();
    world.insert_resource(Speaker(1));
    world.insert_resource(Grid);
    let before = world.snapshot().unwrap();
    world.insert_resource(Log::default());
    world.resource_mut::<Speaker>().0 = 2;
    world.restore(&before).unwrap();
    assert!(world.get_resource::<Log>().is_none() && world.get_resource::<Grid>().is_none());
    assert_eq!(world.resource::<Speaker>().0, 2);
}

#[test]
fn one_line_rebuilds_a_derived_component_after_a_spawn_and_a_rewind() {
    let (mut world, game) = (World::new(), Schedule::new().with(rebuild(|a: &A| Cache(a.0 * 2))));
    let entity = world.spawn(A(1));
    let before = world.snapshot().unwrap();
    world.insert(entity, A(5)).unwrap();
    game.run(&mut world, 0.0).unwrap();
    assert_eq!(world.get(entity), Some(&Cache(10)));
    world.restore(&before).unwrap();
    View::new().with(rebuild(|a: &A| Cache(a.0 * 2))).run(&mut world).unwrap();
    assert_eq!(world.get(entity), Some(&Cache(2)));
}

#[test]
fn a_snapshot_is_read_without_a_restore() {
    let mut world = logged_world();
    let entity = world.spawn((A(1), Sparse(2)));
    let before = world.snapshot().unwrap();
    world.despawn(entity).unwrap();
    let next = world.spawn(A(3));
    assert_eq!((before.get(&world, entity), before.get(&world, entity)), (Some(&A(1)), Some(&Sparse(2))));
    assert_eq!((before.get::<A>(&world, next), before.get::<A>(&World::new(), entity)), (None, None));
    assert_eq!(before.get_resource(&world), Some(&Log::default()));
}

#[test]
fn a_paged_vector_behaves_as_a_vector_whose_clones_are_independent() {
    // Eight to a page, so that a few hundred fill a chapter.
    let (mut rng, mut paged, mut plain) = (fastrand::Rng::with_seed(1), PagedVec::new(), Vec::new());
    let mut kept = Vec::new();
    for step in 0..3000_u64 {
        match rng.u32(..10) {
            0..6 if step % 1500 < 800 => {
                paged.push([step; 16]);
                plain.push([step; 16]);
            }
            0..8 => assert_eq!(paged.pop(), plain.pop()),
            _ => {
                let at = rng.usize(..=plain.len());
                assert_eq!(paged.get_mut(at).map(|cell| cell[0] = 0), plain.get_mut(at).map(|cell| cell[0] = 0));
            }
        }
        kept.extend((step % 100 == 0).then(|| (paged.clone(), plain.clone())));
    }
    assert!(kept.iter().all(|(paged, plain)| paged.len() == plain.len() && paged.iter().eq(plain)));
}

#[test]
fn blocks_of_no_size_are_told_apart_after_their_column_was_empty() {
    #[derive(Component, Clone, Copy)]
    #[component(sparse)]
    struct Tag;

    let mut world = World::new();
    let all = world.spawn_batch((0..4).map(A));
    world.insert(all[2], Tag).unwrap();
    let first = world.snapshot().unwrap();
    world.remove::<Tag>(all[2]).unwrap();
    world.snapshot().unwrap();
    world.insert(all[3], Tag).unwrap();
    world.snapshot().unwrap();
    world.restore(&first).unwrap();
    assert!(world.query_filtered::<Entity, With<Tag>>().iter().eq([all[2]]));
}
