//! A panic in a user's `Drop`, `Clone` or iterator leaves a world that works, and drops nothing twice.

use dacapo::Snapshot;
use dacapo::prelude::*;

use crate::support::*;

#[derive(Resource, Clone)]
struct Held(#[expect(dead_code, reason = "it is there to be dropped")] Token);

fn bundle(value: u32) -> (A, Owned, SparseOwned) {
    (A(value), Owned(Token::new(value)), SparseOwned(Token::new(value)))
}

/// A world that differs from its snapshot in every sort of column.
fn populated() -> (World, Vec<Entity>, Snapshot) {
    let mut world = World::new();
    let all = world.spawn_batch((0..70).map(bundle));
    world.insert_resource(Held(Token::new(0)));
    world.insert(all[1], ChildOf(all[0])).unwrap();
    let snapshot = world.snapshot().unwrap();
    world.despawn(all[40]).unwrap();
    world.spawn((bundle(70), B(0)));
    world.insert_resource(Held(Token::new(1)));
    (world, all, snapshot)
}

/// The values of `A`, after checking that each entity's other components belong with it.
fn contents(world: &mut World) -> Vec<u32> {
    let entities: Vec<_> = world.entities().collect();
    assert!(world.query::<Entity>().iter().eq(entities.iter().copied()));
    for &entity in &entities {
        let value = world.get::<A>(entity).unwrap().0;
        assert!(world.get::<Owned>(entity).is_none_or(|owned| owned.0.value == value));
        assert!(world.get::<SparseOwned>(entity).is_none_or(|owned| owned.0.value == value));
    }
    entities.into_iter().map(|entity| world.get::<A>(entity).unwrap().0).collect()
}

type Action = fn(&mut World, &[Entity], &Snapshot);

/// Makes each call of the user's code fail in turn, for as long as the action makes that many.
fn survives(arm: fn(u32), name: &str, action: Action) {
    for nth in (1..).map(|step| step * step) {
        let (mut world, all, snapshot) = populated();
        arm(nth);
        let panicked = panics(|| action(&mut world, &all, &snapshot));
        arm(0);
        assert!(panicked || nth > 1, "{name} ran no user code");
        let (held, now) = (contents(&mut world), world.snapshot().unwrap());
        assert_eq!(contents(&mut world.fork_at(&now).unwrap()), held, "{name}, call {nth}: the snapshot is stale");
        world.spawn(bundle(99));
        let after = world.snapshot().unwrap();
        world.restore(&snapshot).unwrap();
        assert!(contents(&mut world).into_iter().eq(0..70), "{name}, call {nth}");
        drop((world, snapshot, now, after));
        assert_eq!(Token::live(), 0, "{name}, call {nth}: values were leaked");
        if !panicked {
            return;
        }
    }
}

#[test]
fn a_panicking_drop_leaves_a_world_that_can_be_used_and_dropped() {
    let actions: [(&str, Action); 11] = [
        ("overwrite", |world, all, _| world.insert(all[3], bundle(3)).unwrap()),
        ("remove", |world, all, _| drop(world.remove::<Owned>(all[3]))),
        ("despawn", |world, all, _| world.despawn(all[0]).unwrap()),
        ("clear", |world, _, _| world.clear()),
        ("restore", |world, _, snapshot| {
            let _before = world.snapshot();
            world.restore(snapshot).unwrap();
        }),
        ("drop a world", |world, _, _| drop(world.fork())),
        ("drop a snapshot", |world, _, _| {
            let mut fork = world.fork().unwrap();
            let snapshot = fork.snapshot();
            fork.clear();
            drop((fork.snapshot(), snapshot));
        }),
        ("refused bundle", |world, _, _| drop(world.try_spawn((bundle(1), bundle(2))))),
        ("refused insert", |world, all, _| drop(world.insert(all[3], (bundle(1), bundle(2))))),
        ("insert on the dead", |world, all, _| drop(world.insert(all[40], bundle(1)))),
        ("playback", |world, all, _| {
            let system = |mut commands: Commands| {
                commands.despawn(all[2]);
                commands.insert(all[2], bundle(2));
                commands.remove::<Owned>(all[5]);
                commands.spawn(bundle(80));
            };
            world.run(system).unwrap_or_else(|_| quiet_panic());
        }),
    ];
    actions.into_iter().for_each(|(name, action)| survives(Token::fail_drop, name, action));
}

#[test]
fn a_panicking_clone_leaves_a_world_that_can_be_used_and_dropped() {
    let actions: [(&str, Action); 4] = [
        ("snapshot", |world, _, _| drop(world.snapshot())),
        ("restore", |world, _, snapshot| world.restore(snapshot).unwrap()),
        ("fork", |world, _, _| drop(world.fork())),
        ("clone a tree", |world, all, _| drop(world.clone_tree(all[0]))),
    ];
    actions.into_iter().for_each(|(name, action)| survives(Token::fail_clone, name, action));
}

#[test]
fn a_restore_whose_clone_panics_changes_nothing() {
    let (mut world, _, snapshot) = populated();
    let before = contents(&mut world);
    world.query::<&mut Owned>().for_each(|_| ());
    Token::fail_clone(50);
    assert!(panics(|| drop(world.restore(&snapshot))));
    assert_eq!(contents(&mut world), before);
}

#[test]
fn a_batch_whose_iterator_panics_keeps_what_it_had_spawned() {
    let mut world = World::new();
    let bundles = (0..100).map(|value| if value == 70 { quiet_panic() } else { (A(value), Owned(Token::new(value))) });
    assert!(panics(|| drop(world.spawn_batch(bundles))));
    assert!(contents(&mut world).into_iter().eq(0..70));
    drop(world);
    assert_eq!(Token::live(), 0);
}
