//! Observers of changes to components, and required components.

use dacapo::lifecycle::{Add, Despawn, Disable, Enable, Remove, Replace};
use dacapo::{Edge, ErrorKind, Observable, Observer, On, prelude::*};

use crate::support::{A, B, Log, Sparse, Sprite, assert_error, logged_world, take_log};

#[derive(Relation, Clone)]
struct Likes(Entity);

#[derive(Edge, Clone)]
#[edge(despawn)]
struct Needs;

/// Logs `word`, and the entity's `A` if it has one.
fn note<E: Observable>(world: &mut World, word: &'static str) {
    let note = move |on: On<E>, all: Query<IncludeDisabled<&A>>, mut log: ResMut<Log>| {
        log.push(all.get(on.entity()).map_or(word.into(), |a| format!("{word} {}", a.0)));
    };
    world.observe(note).unwrap();
}

fn watched_world() -> World {
    let mut world = logged_world();
    note::<Add<A>>(&mut world, "add");
    note::<Replace<A>>(&mut world, "replace");
    note::<Remove<A>>(&mut world, "remove");
    note::<Despawn<A>>(&mut world, "despawn");
    note::<Enable<A>>(&mut world, "enable");
    note::<Disable<A>>(&mut world, "disable");
    world
}

#[test]
fn each_change_runs_its_own_observers_directly_and_through_commands() {
    let expected = [
        "add 1",
        "replace 2",
        "disable 2",
        "enable 2",
        "remove 2",
        "add 3",
        "remove 3",
        "add 4",
        "despawn 4",
        "remove 4",
    ];
    let mut world = watched_world();
    let entity = world.spawn((A(1), B(0)));
    world.insert(entity, (A(2), Sparse(0))).unwrap();
    world.enable::<A>(entity).and(world.disable::<A>(entity)).and(world.disable::<A>(entity)).unwrap();
    world.enable::<A>(entity).and(world.remove::<A>(entity)).and(world.remove::<B>(entity)).unwrap();
    world.insert(entity, A(3)).and(world.remove_bundle::<(B, A)>(entity)).unwrap();
    world.insert(entity, Disabled(A(4))).and(world.despawn(entity)).unwrap();
    assert_eq!(take_log(&mut world), expected);

    let all = |mut commands: Commands| {
        let entity = commands.spawn(A(1));
        commands.insert(entity, A(2));
        commands.disable::<A>(entity);
        commands.enable::<A>(entity);
        commands.remove::<A>(entity);
        commands.insert(entity, A(3));
        commands.remove_bundle::<(B, A)>(entity);
        commands.insert(entity, A(4));
        commands.despawn(entity);
    };
    world.run(all).unwrap();
    assert_eq!(take_log(&mut world), expected);
}

#[test]
fn a_replacement_gives_the_old_value_of_a_sparse_component_too() {
    let mut world = logged_world();
    let compare = |on: On<Replace<Sparse>>, all: Query<&Sparse>, mut log: ResMut<Log>| {
        log.push(format!("{} to {}", on.old().0, all.get(on.entity()).unwrap().0));
    };
    let entity = world.spawn(Sparse(1));
    world.observe(compare).unwrap();
    note::<Remove<Sparse>>(&mut world, "remove");
    world.insert(entity, Sparse(2)).unwrap();
    assert_eq!(world.remove::<Sparse>(entity).unwrap(), Sparse(2));
    assert_eq!(take_log(&mut world), ["1 to 2", "remove"]);
}

#[test]
fn calls_for_many_entities_run_observers_for_each() {
    let mut world = watched_world();
    world.spawn_batch([(A(1), B(0)), (A(2), B(0))]);
    world.remove_all::<With<B>, A>().and(world.insert_all::<With<B>>(A(3))).unwrap();
    world.despawn_all::<With<B>>().unwrap();
    let expected = ["add 1", "add 2", "remove 1", "remove 2", "add 3", "add 3"];
    assert_eq!(take_log(&mut world), [&expected[..], &["despawn 3", "remove 3"].repeat(2)].concat());
    world.spawn(A(5));
    world.clear();
    assert_eq!(take_log(&mut world), ["add 5", "despawn 5", "remove 5"]);
}

#[test]
fn a_toggle_term_runs_observers_without_taking_the_systems_ids() {
    let mut world = watched_world();
    world.spawn(A(1));
    world.observe(|_: On<Disable<A>>, mut commands: Commands| _ = commands.spawn(B(2))).unwrap();
    let hide = |mut all: Query<Toggle<A>>, mut commands: Commands| {
        all.for_each(|toggle| toggle.disable());
        Result::<_>::Ok(commands.spawn(B(1)))
    };
    let spawned = world.run(hide).unwrap();
    assert_eq!((world.get(spawned), world.len()), (Some(&B(1)), 3));
    world.run(|mut all: Query<Toggle<A>>| all.for_each(|toggle| toggle.enable())).unwrap();
    assert_eq!(take_log(&mut world), ["add 1", "disable 1", "enable 1"]);
}

#[test]
fn a_despawn_is_observed_while_the_whole_family_is_there_and_commands_follow_it() {
    let mut world = logged_world();
    let mourn =
        |on: On<Despawn<A>>, all: Query<&A>, family: Relations, mut log: ResMut<Log>, mut commands: Commands| {
            let (entity, value) = (on.entity(), |entity| all.get(entity).map(|a| a.0));
            let parent = family.target(entity).and_then(value);
            log.push(format!("{:?} under {parent:?} over {}", value(entity), family.sources(entity).count()));
            commands.queue(move |world| assert!(!world.contains(entity)));
        };
    world.observe(mourn).unwrap();
    note::<Remove<Likes>>(&mut world, "unlinked");
    let root = world.spawn(());
    let child = world.spawn((A(1), ChildOf(root)));
    let grandchild = world.spawn((A(2), ChildOf(child)));
    let dependent = world.spawn(A(3));
    world.link(dependent, grandchild, Needs).and(world.link(root, dependent, Needs)).unwrap();
    let fan = world.spawn((A(4), Likes(grandchild)));
    world.despawn(root).unwrap();
    let expected =
        ["Some(1) under None over 1", "Some(2) under Some(1) over 0", "Some(3) under None over 0", "unlinked 4"];
    assert_eq!(take_log(&mut world), expected);
    assert_eq!(world.entities().collect::<Vec<_>>(), [fan]);
}

#[test]
fn an_observer_with_the_whole_world_may_make_the_change_that_it_is_told_of() {
    let mut world = logged_world();
    let meddle = |on: On<Despawn<A>>, world: &mut World| match world.get::<A>(on.entity()) {
        Some(A(1)) => world.try_spawn((A(2), ChildOf(on.entity()))).map(drop),
        _ => world.despawn(on.entity()),
    };
    world.observe(meddle).unwrap();
    world.observe(|on: On<Remove<B>>, world: &mut World| world.remove::<B>(on.entity()).map(drop)).unwrap();
    note::<Despawn<A>>(&mut world, "despawn");
    let entity = world.spawn((A(1), B(0)));
    world.remove_bundle::<B>(entity).and(world.despawn(entity)).unwrap();
    assert_eq!((take_log(&mut world), world.len()), (vec!["despawn 1".into(), "despawn 2".into()], 0));

    let endless = |_: On<Despawn<Sparse>>, world: &mut World| {
        let next = world.spawn(Sparse(0));
        world.despawn(next)
    };
    world.observe(Observer::new(endless).named("endless")).unwrap();
    let first = world.spawn(Sparse(0));
    let outcome = world.run(|world: &mut World| world.despawn(first));
    assert_error(outcome, ErrorKind::Limit, &["inside one another: `endless` sets off `endless`"]);
}

#[test]
fn observers_wait_for_a_whole_tree_and_come_after_hooks() {
    let mut world = logged_world();
    world.on_add(|_: &A, hook| {
        hook.resource_mut::<Log>().push("hook".into());
        hook.commands().spawn(B(1));
    });
    let count = |on: On<Add<A>>, family: Relations, mut log: ResMut<Log>, mut commands: Commands| {
        log.push(family.descendants(on.entity()).count().to_string());
        commands.spawn(B(2));
    };
    world.observe(count).unwrap();
    let tree = || Tree::new(A(0)).child(()).child(());
    let root = world.spawn_tree(tree());
    world.clone_tree(root).unwrap();
    world.run(|mut commands: Commands| _ = commands.spawn_tree(tree())).unwrap();
    world.spawn(A(0));
    assert_eq!(take_log(&mut world), ["hook", "2", "hook", "2", "hook", "2", "hook", "0"]);
    assert_eq!(world.query::<&B>().iter().map(|b| b.0).sum::<u32>(), 4 * 3);
}

#[test]
fn nothing_is_observed_on_a_restore_or_for_a_cosmetic_entity() {
    let mut world = watched_world();
    let entity = world.spawn(A(1));
    take_log(&mut world);
    let before = world.snapshot().unwrap();
    world.despawn(entity).and(world.restore(&before)).unwrap();
    let spark = world.spawn((Cosmetic, A(2)));
    world.insert(spark, A(3)).and(world.disable::<A>(spark)).and(world.remove::<A>(spark)).unwrap();
    world.despawn(spark).unwrap();
    assert!(take_log(&mut world).is_empty());
}

fn demanding_world() -> World {
    let mut world = logged_world();
    world.add_required::<B, _>(|| Sparse(20));
    world.add_required::<A, _>(|| B(1));
    world.add_required::<Sparse, _>(|| A(30));
    world
}

fn values(world: &World, entity: Entity) -> [Option<u32>; 3] {
    [world.get(entity).map(|&A(it)| it), world.get(entity).map(|&B(it)| it), world.get(entity).map(|&Sparse(it)| it)]
}

#[test]
fn required_components_come_with_every_kind_of_spawn_and_insert() {
    let mut world = demanding_world().fork().unwrap();
    let mut all =
        vec![world.spawn(A(0)), world.spawn(A(0)), world.spawn_tree(Tree::new(A(0))), world.spawn((Cosmetic, A(0)))];
    all.extend(world.spawn_batch([A(0), A(0)]));
    let bare = [(); 3].map(|()| world.spawn(()));
    world.insert(bare[0], A(0)).unwrap();
    let queue = |mut commands: Commands| {
        commands.insert(bare[1], A(0));
        commands.insert_all::<Without<A>>(A(0));
        Result::<_>::Ok([vec![commands.spawn(A(0))], commands.spawn_batch([A(0)])].concat())
    };
    all.extend(world.run(queue).unwrap());
    for entity in all.into_iter().chain(bare) {
        assert_eq!(values(&world, entity), [Some(0), Some(1), Some(20)]);
    }
    let sparse = world.spawn(());
    world.insert(sparse, Sparse(5)).unwrap();
    assert_eq!(values(&world, sparse), [Some(30), Some(1), Some(5)]);
}

#[test]
fn a_required_component_replaces_nothing_and_does_not_return_on_a_restore() {
    let mut world = demanding_world();
    let entity = world.spawn((A(0), Disabled(B(7))));
    world.insert(entity, A(2)).unwrap();
    assert_eq!((values(&world, entity), world.is_enabled::<B>(entity)), ([Some(2), Some(7), Some(20)], false));
    world.remove::<B>(entity).unwrap();
    let without = world.snapshot().unwrap();
    world.insert(entity, A(3)).unwrap();
    assert!(world.has::<B>(entity));
    world.restore(&without).unwrap();
    assert!(!world.has::<B>(entity));
}

#[test]
fn the_nearest_requirement_makes_the_value_and_hooks_find_it_there() {
    let mut world = demanding_world();
    world.add_required::<B, _>(|| Sprite(1));
    world.add_required::<A, _>(|| Sprite(2));
    world.add_required::<A, _>(|| Sprite(3));
    world.on_add(|_: &A, hook| assert!(hook.get::<B>(hook.entity()).is_some()));
    note::<Add<Sparse>>(&mut world, "sparse");
    let entity = world.spawn(A(4));
    assert_eq!((take_log(&mut world), world.get(entity)), (vec!["sparse 4".into()], Some(&Sprite(3))));
}
