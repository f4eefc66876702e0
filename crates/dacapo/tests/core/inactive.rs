//! Disabling whole entities and trees.

use dacapo::prelude::*;
use dacapo::{Inactive, QueryFilter, Via};

use crate::support::*;

#[derive(Component, Clone, PartialEq, Eq, Hash)]
#[component(indexed)]
struct Tile(u32);

fn matches<D: dacapo::ReadOnlyQueryData, F: QueryFilter>(world: &mut World) -> Vec<Entity> {
    // First with no cached tables, then with them.
    let uncached: Vec<_> = world.query_ref::<(Entity, D), F>().iter().map(|item| item.0).collect();
    let (all, mut visited) = (Vec::from_iter(world.entities()), Vec::new());
    let mut query = world.query_filtered::<(Entity, D), F>();
    query.for_each(|item| visited.push(item.0));
    assert_eq!((&uncached, query.count()), (&visited, visited.len()));
    assert!(all.into_iter().all(|entity| query.contains(entity) == visited.contains(&entity)));
    visited
}

#[test]
fn an_inactive_entity_matches_only_the_queries_that_name_the_marker() {
    let world = &mut World::new();
    let [awake, asleep] = [(); 2].map(|()| world.spawn((A(1), Sparse(1))));
    world.insert(asleep, Inactive).unwrap();
    assert_eq!(matches::<(), ()>(world), [awake]);
    assert_eq!(matches::<&A, Without<B>>(world), [awake]);
    assert_eq!(matches::<&Sparse, ()>(world), [awake]);
    assert_eq!(matches::<IncludeDisabled<&A>, ()>(world), [awake]);
    assert_eq!(matches::<&Sparse, With<Inactive>>(world), [asleep]);
    assert_eq!(matches::<(&A, Has<Inactive>), ()>(world), [awake, asleep]);
    assert_eq!(matches::<(), Or<(With<A>, With<Inactive>)>>(world), [awake, asleep]);

    world.query::<&mut A>().chunks(|all| all.fill(A(2)));
    world.query::<&mut Sparse>().par_for_each(|sparse| sparse.0 = 2);
    assert_eq!((world.get(asleep), world.get(asleep)), (Some(&A(1)), Some(&Sparse(1))));
    assert_eq!(world.get_disjoint_mut::<A, 2>([awake, asleep]).unwrap(), [&mut A(2), &mut A(1)]);
}

#[test]
fn a_tree_comes_back_with_the_components_that_were_disabled_still_so() {
    let world = &mut World::new();
    let root = world.spawn_tree(Tree::new(A(0)).subtree(Tree::new(Disabled(A(1))).child(A(2))));
    let (other, awake) = (world.spawn(A(3)), world.snapshot().unwrap());
    world.run(|mut commands: Commands| commands.disable_tree(root)).unwrap();
    assert_eq!(matches::<(), ()>(world), [other]);
    let asleep = world.snapshot().unwrap();
    world.restore(&awake).unwrap();
    assert_eq!(matches::<(), ()>(world).len(), 4);
    world.restore(&asleep).unwrap();
    world.enable_tree(root).unwrap();
    let values = world.query::<&A>().iter_sorted_by_key(|a| a.0).map(|a| a.0).collect::<Vec<_>>();
    assert_eq!(values, [0, 2, 3]);
    world.despawn(root).unwrap();
    assert!(world.disable_tree(root).is_err());
}

#[test]
fn an_inactive_entity_is_found_by_name_but_not_by_value_or_through_a_relation() {
    let world = &mut World::new();
    let chest = world.spawn((Name::new("chest"), Tile(4), A(1), Inactive));
    let coin = world.spawn(ChildOf(chest));
    assert_eq!((world.named("chest"), world.find(&Tile(4)).next()), (Some(chest), None));
    world.run(|tiles: Index<Tile>| assert_eq!(tiles.find(&Tile(4)).next(), None)).unwrap();
    assert_eq!(matches::<Via<ChildOf, &A>, ()>(world), []);
    assert_eq!(matches::<Via<ChildOf, &A, With<Inactive>>, ()>(world), [coin]);
}

#[test]
fn caches_are_rebuilt_for_an_inactive_entity_and_it_leaves_with_its_state() {
    let mut world = World::new();
    world.insert_resource(State::new(1_u8));
    let entity = world.spawn((A(7), DespawnOnExit(1_u8), Inactive));
    let schedule = Schedule::new().with(rebuild(|a: &A| Cache(a.0))).with(Transitions::<u8>::new());
    schedule.run(&mut world, 0.0).unwrap();
    assert_eq!(world.get(entity), Some(&Cache(7)));
    world.resource_mut::<State<u8>>().set(2);
    schedule.run(&mut world, 0.0).unwrap();
    assert!(!world.contains(entity));
}
