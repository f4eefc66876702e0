//! Changes to all matches of a filter, against the same changes made one by one.

use dacapo::prelude::*;
use dacapo::{ErrorKind, QueryFilter};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::support::{A, B, Owned, Token, assert_error, panics};

macro_rules! components {
    ($($name:ident $(($word:ident))?),*) => {
        $(
            #[derive(Component, Clone, Default, PartialEq, Debug, Serialize, Deserialize)]
            $(#[component($word)])?
            struct $name(u32);
        )*

        fn registry() -> Registry {
            let mut registry = Registry::new();
            registry$(.component::<$name>(stringify!($name)))*.component::<Text>("text").resource::<Calls>("calls");
            registry
        }
    };
}

components!(Plain, Other, Hooked, Tracked(tracked), Sparse(sparse), SparseHooked(sparse));

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Text(String);

/// The entity of each call of a hook, in order.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Calls(Vec<u32>);

fn new_world() -> World {
    let mut world = World::new();
    world.insert_resource(Calls::default());
    let note = |hook: &mut dacapo::Hook<'_>| {
        let entity = hook.entity();
        hook.resource_mut::<Calls>().0.push(entity.index());
    };
    world.on_add(move |_: &Hooked, hook| note(hook));
    world.on_remove(move |_: &SparseHooked, hook| note(hook));
    world.on_remove(move |hooked: &Hooked, hook| {
        note(hook);
        // This gives a table that is still to come another row, and frees ids for it.
        if hooked.0 == 1 {
            hook.commands().spawn(Plain(9));
        }
    });
    world
}

/// Spawns entities in a few tables. `odds` is how many in 100 have each thing that keeps a table from moving whole.
fn populate(world: &mut World, mut rng: Rng, odds: u32) {
    let mut spawned = Vec::new();
    for _ in 0..rng.usize(..200) {
        let (entity, value) = (world.spawn(()), rng.u32(..3));
        let mut chance = |percent| rng.u32(..100) < percent;
        chance(70).then(|| world.insert(entity, Plain(value)));
        chance(30).then(|| world.insert(entity, (Other(value), Text(value.to_string()))));
        chance(30).then(|| world.insert(entity, Tracked(value)));
        chance(5).then(|| world.insert(entity, (Sparse(value), Name::new("named"))));
        chance(5).then(|| world.disable::<Text>(entity));
        chance(odds).then(|| world.insert(entity, Hooked(value)));
        chance(odds).then(|| world.insert(entity, SparseHooked(value)));
        chance(odds).then(|| world.disable::<Plain>(entity));
        chance(odds).then(|| spawned.last().map(|&parent| world.insert(entity, ChildOf(parent))));
        spawned.push(entity);
    }
}

fn one_by_one<F: QueryFilter>(world: &mut World, change: impl Fn(&mut World, Entity) -> Result) -> usize {
    let matches: Vec<_> = world.query_filtered::<Entity, F>().iter().collect();
    for &entity in &matches {
        if world.contains(entity) {
            change(world, entity).unwrap();
        }
    }
    matches.len()
}

fn change<F: QueryFilter, P: Bundle + Clone>([ours, plain]: &mut [World; 2], how: u32, bundle: P) {
    let counts = match how {
        0..3 => {
            (ours.insert_all::<F>(bundle.clone()), one_by_one::<F>(plain, |world, it| world.insert(it, bundle.clone())))
        }
        3..6 => (ours.remove_all::<F, P>(), one_by_one::<F>(plain, World::remove_bundle::<P>)),
        _ => (ours.despawn_all::<F>(), one_by_one::<F>(plain, World::despawn)),
    };
    assert_eq!(counts.0.unwrap(), counts.1);
}

fn change_somehow<F: QueryFilter>(worlds: &mut [World; 2], rng: &mut Rng) {
    match (rng.u32(..7), rng.u32(..6)) {
        (how, 0) => change::<F, _>(worlds, how, Plain(7)),
        (how, 1) => change::<F, _>(worlds, how, (Other(7), Disabled(Text("new".into())))),
        (how, 2) => change::<F, _>(worlds, how, Text("new".into())),
        (how, 3) => change::<F, _>(worlds, how, Tracked(7)),
        (how, 4) => change::<F, _>(worlds, how, Hooked(1)),
        (how, _) => change::<F, _>(worlds, how, (Sparse(7), Other(7))),
    }
}

#[test]
fn a_change_to_all_matches_gives_the_state_of_one_by_one() {
    let (registry, idle) = (registry(), Schedule::new());
    for seed in 0..40 {
        let (mut rng, mut worlds) = (Rng::with_seed(seed), [new_world(), new_world()]);
        let odds = [0, 0, 1, 10][seed as usize % 4];
        for step in 0..12 {
            let crowd = rng.fork();
            if step % 3 == 0 {
                worlds.iter_mut().for_each(|world| populate(world, crowd.clone(), odds));
            }
            let (before, old) = (worlds[0].snapshot().unwrap(), registry.checksum(&mut worlds[0]).unwrap());
            match rng.u32(..5) {
                0 => change_somehow::<()>(&mut worlds, &mut rng),
                1 | 2 => change_somehow::<With<Plain>>(&mut worlds, &mut rng),
                3 => change_somehow::<(Without<Other>, With<Tracked>)>(&mut worlds, &mut rng),
                _ => change_somehow::<With<Sparse>>(&mut worlds, &mut rng),
            }
            worlds.iter_mut().for_each(|world| idle.run(world, 0.1).unwrap());
            let [ours, plain] = worlds.each_mut().map(|world| registry.checksum(world).unwrap());
            assert_eq!(ours, plain, "seed {seed}, step {step}");
            assert_eq!(worlds[0].named("named"), worlds[1].named("named"));

            let after = worlds[0].snapshot().unwrap();
            for (snapshot, checksum) in [(before, old), (after, ours)] {
                worlds[0].restore(&snapshot).unwrap();
                assert_eq!(
                    registry.checksum(&mut worlds[0].fork().unwrap()).unwrap(),
                    checksum,
                    "seed {seed}, step {step}"
                );
            }
        }
    }
}

#[test]
fn a_clone_that_panics_leaves_its_table_as_it_was() {
    let mut world = World::new();
    world.spawn_batch((0..100).map(A));
    Token::fail_clone(50);
    assert!(panics(|| drop(world.insert_all::<With<A>>(Owned(Token::new(1))))));
    assert_eq!((world.query::<&Owned>().count(), world.query::<&A>().count(), Token::live()), (0, 100, 0));

    world.insert_all::<With<A>>(Owned(Token::new(1))).unwrap();
    assert_eq!(Token::live(), 100);
    world.despawn_all::<()>().unwrap();
    assert_eq!((world.len(), Token::live()), (0, 0));
}

#[test]
fn a_bundle_is_removed_as_far_as_the_entity_has_it() {
    let mut world = World::new();
    let entity = world.spawn((A(1), Disabled(Sparse(2)), Plain(3)));
    world.remove_bundle::<(A, B, Sparse)>(entity).unwrap();
    assert_eq!(world.entity(entity).unwrap().components().count(), 1);
    assert_error(world.remove_bundle::<(A, A)>(entity), ErrorKind::DuplicateComponent, &["A twice"]);
    assert_error(world.remove_all::<(), Cosmetic>(), ErrorKind::NotAllowed, &["Cosmetic"]);
    assert_error(world.despawn_all::<Changed<Tracked>>(), ErrorKind::NotAllowed, &["system"]);
    world.despawn(entity).unwrap();
    assert_error(world.remove_bundle::<A>(entity), ErrorKind::NoSuchEntity, &["despawned"]);
}

#[test]
fn batch_commands_see_the_commands_before_them() {
    let mut world = World::new();
    let gone = world.spawn(A(0));
    let edit = move |mut commands: Commands| {
        let spawned = commands.spawn_batch((1..4).map(A));
        commands.insert_all::<With<A>>((B(5), Plain(6)));
        commands.remove_bundle::<(B, Plain)>(spawned[0]);
        commands.despawn_all::<Without<B>>();
        commands.remove_all::<With<B>, Plain>();
        commands.despawn(gone);
        commands.remove_bundle::<B>(gone);
    };
    world.run(edit).unwrap();
    let mut left: Vec<_> = world.query_filtered::<(&A, &B), Without<Plain>>().iter().map(|(a, b)| (a.0, b.0)).collect();
    left.sort_unstable();
    assert_eq!((left, world.len()), (vec![(2, 5), (3, 5)], 2));
}
