//! Entities, components and resources, straight on a world.

use std::marker::PhantomData;

use dacapo::ErrorKind::*;
use dacapo::prelude::*;

use crate::support::*;

#[test]
fn require_names_the_entity_the_component_and_what_it_has() {
    let mut world = World::new();
    let ship = world.spawn((Name::new("ship"), Disabled(A(1)), Sparse(2)));
    let message = world.require::<B>(ship).unwrap_err().to_string();
    assert_eq!(message, r#"entity "ship" (0v1) has no B; it has A (disabled), Name, Sparse"#);
}

#[test]
fn stale_handle_fails_every_call_and_leaves_the_slots_next_occupant_alone() {
    let mut world = World::new();
    let stale = world.spawn((A(1), Sparse(1)));
    world.despawn(stale).unwrap();
    let next = world.spawn((A(2), Sparse(2)));
    assert_eq!(next.index(), stale.index());

    assert!(!world.contains(stale) && !world.has::<A>(stale) && !world.is_enabled::<A>(stale));
    assert!(world.get_mut::<A>(stale).is_none() && world.get::<Sparse>(stale).is_none());
    assert!(world.query::<Entity>().get(stale).is_none());
    let outcomes = [
        world.despawn(stale),
        world.insert(stale, B(9)),
        world.remove::<A>(stale).map(drop),
        world.remove::<Sparse>(stale).map(drop),
        world.disable::<A>(stale),
        world.disable::<Sparse>(stale),
        world.clone_entity(stale).map(drop),
        world.clone_tree(stale).map(drop),
        world.entity(stale).map(drop),
        world.insert(next, ChildOf(stale)),
        world.get_disjoint_mut::<A, 2>([next, stale]).map(drop),
        world.query::<&A>().require(stale).map(drop),
    ];
    outcomes.into_iter().for_each(|outcome| assert_error(outcome, NoSuchEntity, &["0v1", "despawned"]));
    assert_eq!(format!("{:?}", world.entity(next).unwrap()), "0v2: A, Sparse");
    assert_eq!((world.get(next), world.len()), (Some(&A(2)), 1));
}

#[test]
fn a_handle_from_a_future_that_was_rolled_back_names_no_free_slot() {
    let mut world = World::new();
    let first = world.spawn(A(0));
    world.despawn(first).unwrap();
    let before = world.snapshot().unwrap();
    let future = world.spawn((A(1), Sparse(1)));
    world.restore(&before).unwrap();
    assert!(world.get::<A>(future).is_none() && world.query::<Entity>().get(future).is_none());
    assert!(world.remove::<A>(future).is_err() && world.insert(future, Sparse(2)).is_err());
}

#[test]
fn one_type_twice_in_a_bundle_is_refused_and_makes_no_entity() {
    #[derive(Bundle)]
    struct Both(A, Owned);

    let mut world = World::new();
    assert_error(
        world.try_spawn((B(0), (Both(A(1), Owned(Token::new(0))), Disabled(A(2))))),
        DuplicateComponent,
        &["A twice"],
    );
    assert_eq!((world.len(), Token::live()), (0, 0));
    let entity = world.spawn(());
    assert_eq!(entity.to_string(), "0v1");
    assert_error(world.insert(entity, (Sparse(1), B(1), Sparse(2))), DuplicateComponent, &["Sparse"]);
    assert_eq!(world.entity(entity).unwrap().components().len(), 0);
    assert_error(
        world.run(|mut commands: Commands| _ = commands.spawn((A(1), A(2)))),
        DuplicateComponent,
        &["A twice"],
    );
    assert_eq!(world.len(), 1);
}

#[test]
fn one_generic_type_gives_several_components() {
    #[derive(Component, Clone)]
    #[component(deref)]
    struct Track<Side>(u32, PhantomData<Side>);
    #[derive(Clone)]
    struct Left;
    #[derive(Clone)]
    struct Right;

    let mut world = World::new();
    let tank = world.spawn((Track::<Left>(1, PhantomData), Track::<Right>(2, PhantomData)));
    world.query::<(&mut Track<Left>, &Track<Right>)>().for_each(|(left, right)| **left += **right);
    assert_eq!(**world.get::<Track<Left>>(tank).unwrap(), 3);
    assert_eq!(format!("{:?}", world.entity(tank).unwrap()), "0v1: Track<Left>, Track<Right>");
}

#[test]
fn a_disabled_component_is_absent_to_queries_and_present_to_the_world() {
    let mut world = World::new();
    let entity = world.spawn((A(1), B(1)));
    world.disable::<A>(entity).unwrap();
    assert!(world.has::<A>(entity) && !world.is_enabled::<A>(entity));
    assert_eq!(world.query::<(Option<&A>, Has<A>, IncludeDisabled<&A>)>().single().unwrap(), (None, false, &A(1)));
    assert_eq!(world.query_filtered::<(), Without<A>>().count(), 1);
    assert_eq!(world.query_filtered::<(), IncludeDisabled<Without<A>>>().count(), 0);
    world.remove::<B>(entity).unwrap();
    assert!(!world.is_enabled::<A>(entity), "the bit moves with the row");
    world.insert(entity, A(2)).unwrap();
    assert!(world.is_enabled::<A>(entity));
}

#[test]
fn a_batch_whose_iterator_lies_about_its_length_spawns_what_it_yields() {
    struct Liar(std::ops::Range<u32>, usize);
    impl Iterator for Liar {
        type Item = (A, Owned);

        fn next(&mut self) -> Option<Self::Item> {
            self.0.next().map(|value| (A(value), Owned(Token::new(value))))
        }

        fn size_hint(&self) -> (usize, Option<usize>) {
            (self.1, Some(self.1))
        }
    }
    for claimed in [0, 3, 1000, usize::MAX] {
        let mut world = World::new();
        let spawned = world.spawn_batch(Liar(0..100, claimed));
        assert!(spawned.iter().map(|&entity| world.get::<A>(entity).unwrap().0).eq(0..100));
        assert_eq!((world.len(), Token::live()), (100, 100));
    }
}

#[test]
fn a_batch_gives_the_same_ids_as_spawning_one_by_one() {
    let mut worlds = [World::new(), World::new()];
    for world in &mut worlds {
        let first = world.spawn_batch((0..10).map(A));
        [3, 7, 1].into_iter().for_each(|at| world.despawn(first[at]).unwrap());
    }
    let one_by_one: Vec<_> = (0..8).map(|value| worlds[0].spawn(B(value))).collect();
    assert_eq!(worlds[1].spawn_batch((0..8).map(B)), one_by_one);
}

#[test]
fn several_entities_can_be_written_at_once_but_none_twice() {
    let mut world = World::new();
    let (one, other) = (world.spawn(A(1)), world.spawn((Disabled(A(2)), B(0))));
    let [first, second] = world.get_disjoint_mut::<A, 2>([one, other]).unwrap();
    std::mem::swap(first, second);
    assert_eq!(world.get(one), Some(&A(2)));
    assert_error(world.get_disjoint_mut::<A, 2>([one, one]), Conflict, &["0v1", "twice"]);
    assert_error(world.get_disjoint_mut::<B, 2>([one, other]), MissingComponent, &["0v1 has no B"]);
}

#[test]
fn the_lowest_index_wins_a_duplicate_name() {
    let mut world = World::new();
    let (low, high) = (world.spawn(()), world.spawn(Name::new("twin")));
    world.insert(low, Name::new("twin")).unwrap();
    assert_eq!(world.named("twin"), Some(low));
    world.insert(low, Name::new("other")).unwrap();
    assert_eq!((world.named("twin"), world.named("other")), (Some(high), Some(low)));
}

#[test]
fn cloning_an_entity_with_a_no_clone_component_names_it() {
    #[derive(Component)]
    #[component(no_clone)]
    struct Socket;

    let mut world = World::new();
    let entity = world.spawn((A(1), Socket));
    assert_error(world.clone_entity(entity), NotClonable, &["Socket"]);
    assert_error(world.snapshot(), NotClonable, &["Socket"]);
    world.remove::<Socket>(entity).unwrap();
    assert_eq!(world.fork().unwrap().len(), 1);
}

#[test]
fn resources_are_inserted_replaced_and_removed() {
    let mut world = World::new();
    assert!(world.insert_resource(Log(vec!["one".into()])).is_none());
    assert_eq!(world.insert_resource(Log::default()).unwrap().0, ["one"]);
    assert!(world.remove_resource::<Log>().is_some() && world.get_resource::<Log>().is_none());
    assert_error(world.run(|_: Res<Log>| {}), MissingResource, &["Log"]);
    assert!(world.run(|log: Option<ResMut<Log>>| log.is_none()).unwrap());
}

#[test]
fn an_optional_entity_is_eight_bytes_and_a_world_crosses_threads() {
    fn shared<T: Send + Sync>(_: T) {}
    shared((World::new(), Schedule::new(), History::new(1)));
    assert_eq!(size_of::<Option<Entity>>(), 8);
}

#[test]
fn finding_a_value_compares_none_of_its_disabled_holders() {
    thread_local!(static HASHED: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });
    #[derive(Component, Clone, PartialEq, Eq)]
    #[component(indexed)]
    struct Tile(u32);
    impl std::hash::Hash for Tile {
        fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
            HASHED.set(HASHED.get() + 1);
            self.0.hash(state);
        }
    }
    let mut world = World::new();
    let hidden = world.spawn_batch((0..1000).map(|_| Disabled(Tile(1))));
    let shown = world.spawn(Tile(1));
    assert_eq!(HASHED.get(), 0, "the index waits for its first reader");
    assert_eq!(world.find(&Tile(1)).collect::<Vec<_>>(), [shown]);
    assert!(HASHED.get() < 10, "disabled values are not in the index");

    let before = world.snapshot().unwrap();
    world.enable::<Tile>(hidden[7]).unwrap();
    world.disable::<Tile>(shown).unwrap();
    assert_eq!(world.find(&Tile(1)).collect::<Vec<_>>(), [hidden[7]]);
    world.restore(&before).unwrap();
    assert_eq!(world.find(&Tile(1)).collect::<Vec<_>>(), [shown]);
}

#[test]
fn a_bundle_made_at_run_time_keeps_the_last_of_each_type_and_drops_the_rest() {
    let (mut world, mut bundle) = (World::new(), dacapo::AnyBundle::new());
    bundle.insert((A(1), Owned(Token::new(1)), Sparse(1))).insert((Disabled(A(2)), Owned(Token::new(2))));
    bundle.remove::<Sparse>().get_mut::<A>().unwrap().0 += 1;
    assert_eq!((bundle.get(), bundle.get::<Sparse>(), Token::live()), (Some(&A(3)), None, 1));
    let entity = world.spawn_any(bundle).unwrap();
    assert_eq!(format!("{:?}", world.entity(entity).unwrap()), "0v1: A (disabled), Owned");
    assert_eq!([world.has::<A>(entity), world.has_enabled::<A>(entity)], [true, false]);

    let with = |parent| {
        let mut bundle = dacapo::AnyBundle::new();
        bundle.insert((A(4), ChildOf(parent)));
        bundle
    };
    assert_error(world.insert_any(entity, with(entity)), dacapo::ErrorKind::Cycle, &["ChildOf"]);
    let adopt = |mut commands: Commands| {
        let parent = commands.spawn_any(dacapo::AnyBundle::new());
        commands.insert_any(entity, with(parent));
    };
    world.run(adopt).unwrap();
    assert!(world.has_enabled::<A>(entity) && world.has::<ChildOf>(entity));
}
