//! Hierarchies and users' own relations.

use dacapo::ErrorKind;
use dacapo::prelude::*;

use crate::support::*;

#[derive(Relation, Clone, Debug)]
struct Chases(Entity);

#[derive(Relation, Clone)]
#[relation(despawn)]
struct BoundTo(Entity);

fn tank() -> Tree {
    let turret = Tree::new((Name::new("turret"), A(10))).child((Name::new("barrel"), A(100)));
    Tree::new((Name::new("tank"), A(1))).subtree(turret).child((Name::new("flag"), A(20)))
}

fn names(world: &World, entities: impl Iterator<Item = Entity>) -> Vec<String> {
    entities.map(|entity| world.get::<Name>(entity).unwrap().to_string()).collect()
}

#[test]
fn a_tree_is_spawned_walked_and_found_by_path() {
    let mut world = World::new();
    let root = world.run(|mut commands: Commands| Result::<_>::Ok(commands.spawn_tree(tank()))).unwrap();
    let (family, barrel) = (world.relations::<ChildOf>(), world.find_path("tank/turret/barrel").unwrap());
    assert_eq!(names(&world, family.descendants(root)), ["turret", "barrel", "flag"]);
    assert_eq!(names(&world, family.ancestors(barrel)), ["turret", "tank"]);
    assert_eq!(world.find_path("tank/barrel"), None);
    world.reorder::<ChildOf>(world.named("flag").unwrap(), 0).unwrap();
    assert_eq!(names(&world, world.relations::<ChildOf>().sources(root)), ["flag", "turret"]);
}

#[test]
fn a_walk_visits_parents_first_and_starts_afresh_under_one_that_does_not_match() {
    let mut world = World::new();
    world.spawn_tree(tank());
    let sums = |world: &mut World| {
        let mut sums = Vec::new();
        world.query::<&A>().walk::<ChildOf, u32>(|a, above| *sums.push_mut(a.0 + above.unwrap_or(&0)));
        sums
    };
    assert_eq!(sums(&mut world), [1, 11, 111, 21]);
    world.disable::<A>(world.named("turret").unwrap()).unwrap();
    assert_eq!(sums(&mut world), [1, 21, 100]);
}

#[test]
fn an_entity_cannot_become_its_own_ancestor() {
    let mut world = World::new();
    let root = world.spawn_tree(tank());
    let barrel = world.named("barrel").unwrap();
    assert_error(world.insert(root, (B(0), ChildOf(barrel))), ErrorKind::Cycle, &[r#""tank""#, r#""barrel""#]);
    assert!(!world.has::<B>(root));
}

#[test]
fn a_chain_100_000_deep_is_built_walked_cloned_and_despawned() {
    let (mut world, depth) = (World::new(), if cfg!(miri) { 100 } else { 100_000 });
    let chain = world.spawn_batch((0..depth).map(|_| A(1)));
    // Half from each end, since the check for cycles must be quick both ways.
    let (upper, lower) = (1..depth / 2, (depth / 2..depth).rev());
    upper.chain(lower).for_each(|at| world.insert(chain[at], ChildOf(chain[at - 1])).unwrap());
    let mut deepest = 0;
    world.query::<&A>().walk::<ChildOf, usize>(|_, above| {
        deepest = above.unwrap_or(&0) + 1;
        deepest
    });
    let family = world.relations::<ChildOf>();
    assert_eq!(
        [deepest - 1, family.descendants(chain[0]).count(), family.ancestors(chain[depth - 1]).count()],
        [depth - 1; 3]
    );
    world.clone_tree(chain[depth / 2]).unwrap();
    world.despawn(chain[0]).unwrap();
    assert!(world.is_empty());
}

#[test]
fn a_despawned_targets_sources_get_their_kinds_policy() {
    let mut world = logged_world();
    world.on_remove(|chases: &Chases, hook| hook.resource_mut::<Log>().push(format!("{chases:?}")));
    let prey = world.spawn(());
    let (hunter, bound) = (world.spawn(Chases(prey)), world.spawn(BoundTo(prey)));
    world.insert(prey, (BoundTo(bound), Chases(hunter))).unwrap();
    assert!(world.relations::<BoundTo>().ancestors(prey).eq([bound]));
    world.despawn(prey).unwrap();
    assert!(world.entities().eq([hunter]) && !world.has::<Chases>(hunter));
    assert_eq!(world.relations::<Chases>().sources(hunter).count(), 0);
    assert_eq!(take_log(&mut world), ["Chases(1v1)", "Chases(0v1)"]);
}

#[test]
fn a_command_whose_target_is_gone_applies_the_policy_at_once() {
    let mut world = World::new();
    let prey = world.spawn(());
    let system = |mut commands: Commands| {
        commands.despawn(prey);
        commands.spawn((A(1), Chases(prey)));
        commands.spawn((A(2), ChildOf(prey)));
    };
    world.run(system).unwrap();
    assert_eq!(world.query::<(&A, Has<Chases>)>().single().unwrap(), (&A(1), false));
}

#[test]
fn the_order_in_which_kinds_were_first_used_does_not_reach_the_ids() {
    let next_ids = |bound_first: bool| {
        let mut world = World::new();
        let [root, child, bound] = [(); 3].map(|()| world.spawn(()));
        for bind in [bound_first, !bound_first] {
            if bind { world.insert(bound, BoundTo(root)) } else { world.insert(child, ChildOf(root)) }.unwrap();
        }
        world.despawn(root).unwrap();
        [(); 3].map(|()| world.spawn(()))
    };
    assert_eq!(next_ids(true), next_ids(false));
}

#[test]
fn a_cloned_tree_points_at_its_own_copies() {
    let mut world = World::new();
    let (root, outsider) = (world.spawn_tree(tank()), world.spawn(()));
    world.insert(root, Chases(world.named("flag").unwrap())).unwrap();
    world.insert(world.named("turret").unwrap(), Chases(outsider)).unwrap();
    let copy = world.clone_tree(root).unwrap();
    let copies: Vec<_> = world.relations::<ChildOf>().descendants(copy).collect();
    assert_eq!(names(&world, copies.iter().copied()), ["turret", "barrel", "flag"]);
    assert_eq!([copy, copies[0]].map(|entity| world.get::<Chases>(entity).unwrap().0), [copies[2], outsider]);
    assert_eq!(world.relations::<ChildOf>().descendants(root).count(), 3);
}

#[test]
fn a_tracked_relation_reports_a_new_target_and_the_loss_of_one() {
    #[derive(Relation, Clone, PartialEq, Debug)]
    #[relation(tracked)]
    struct Aims(Entity);

    fn watch(turned: Query<Entity, Changed<Aims>>, mut lost: EventReader<Removed<Aims>>, mut log: ResMut<Log>) {
        log.push(format!("{} turned, {} lost", turned.count(), lost.read().count()));
    }

    let (game, mut world) = (Schedule::new().with(watch), logged_world());
    let [gun, one, other] = [(); 3].map(|()| world.spawn(()));
    for target in [one, one, other] {
        world.insert(gun, Aims(target)).and_then(|()| game.run(&mut world, 0.0)).unwrap();
    }
    world.despawn(other).and_then(|()| game.run(&mut world, 0.0)).unwrap();
    assert_eq!(take_log(&mut world), ["1 turned, 0 lost", "0 turned, 0 lost", "1 turned, 0 lost", "0 turned, 1 lost"]);
}

#[test]
fn a_cloned_tree_keeps_the_order_of_every_relations_sources() {
    #[derive(Relation, Clone)]
    struct Slot(Entity);

    for seed in 0..if cfg!(miri) { 2 } else { 40 } {
        let (mut rng, mut world) = (fastrand::Rng::with_seed(seed), World::new());
        let [root, outside] = [0, 100].map(|number| world.spawn(A(number)));
        let mut members = vec![root];
        for number in 1..10 {
            members.push(world.spawn((A(number), ChildOf(members[rng.usize(..members.len())]))));
        }
        let targets = [root, members[9], outside];
        members.extend(world.spawn_batch((0..4).map(|_| B(0))));
        rng.shuffle(&mut members);
        members.iter().for_each(|&source| world.insert(source, Slot(targets[rng.usize(..3)])).unwrap());

        let numbers = |world: &World, target| -> Vec<u32> {
            world.relations::<Slot>().sources(target).filter_map(|source| Some(world.get::<A>(source)?.0)).collect()
        };
        let expected = targets.map(|target| numbers(&world, target));
        let copy = world.clone_tree(root).unwrap();
        let ninth = world.relations::<ChildOf>().descendants(copy).find(|&it| world.get(it) == Some(&A(9))).unwrap();
        assert_eq!([numbers(&world, copy), numbers(&world, ninth)], expected[..2], "seed {seed}");
        assert_eq!(numbers(&world, outside), expected[2].repeat(2), "seed {seed}");
    }
}
