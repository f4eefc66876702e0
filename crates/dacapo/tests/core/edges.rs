//! Relations with many targets. The model test mixes them with everything else.

use dacapo::prelude::*;
use dacapo::{Edge, Edges, ErrorKind, Graph};

use crate::support::*;

#[derive(Edge, Clone, PartialEq, Debug)]
struct Likes(u32);

#[derive(Edge, Clone, PartialEq, Debug)]
#[edge(symmetric, tracked)]
struct Ally(u32);

#[derive(Edge, Clone)]
#[edge(despawn)]
struct Needs;

#[derive(Edge, Clone, Debug)]
#[edge(symmetric)]
struct Shares<T>(T);

fn spawn<const N: usize>(world: &mut World) -> [Entity; N] {
    std::array::from_fn(|at| world.spawn(Name::new(format!("e{at}"))))
}

fn targets<E: Edge>(world: &World, source: Entity) -> Vec<Entity> {
    world.graph::<E>().targets(source).collect()
}

fn sources<E: Edge>(world: &World, target: Entity) -> Vec<Entity> {
    world.graph::<E>().sources(target).collect()
}

#[test]
fn both_directions_are_in_the_order_of_indices_whatever_the_order_of_linking() {
    let mut world = World::new();
    let all: [_; 40] = spawn(&mut world);
    for at in (0..40).map(|at| at * 7 % 40) {
        world.link(all[0], all[at], Likes(at as u32)).unwrap();
        world.link(all[at], all[1], Likes(1)).unwrap();
    }
    assert_eq!((targets::<Likes>(&world, all[0]), sources::<Likes>(&world, all[1])), (all.into(), all.into()));
    assert_eq!(world.unlink::<Likes>(all[0], all[21]).unwrap(), Likes(21));
    let asks = |likes: Graph<Likes>| Result::<_>::Ok([20, 21].map(|at| likes.contains(all[0], all[at])));
    assert_eq!(world.run(asks).unwrap(), [true, false]);
}

#[test]
fn refusals_name_the_entities_and_change_nothing() {
    let mut world = World::new();
    let [a, b, gone] = spawn(&mut world);
    let spark = world.spawn(Cosmetic);
    world.despawn(gone).unwrap();
    assert_error(world.link(a, gone, Ally(0)), ErrorKind::NoSuchEntity, &["2v1 has been despawned", "Edges<Ally>"]);
    assert_error(world.link(gone, a, Ally(0)), ErrorKind::NoSuchEntity, &["2v1 has been despawned"]);
    assert_error(world.link(a, spark, Ally(0)), ErrorKind::NotAllowed, &["cosmetic"]);
    assert_error(world.link(spark, a, Ally(0)), ErrorKind::NotAllowed, &["cosmetic"]);
    assert_error(world.insert(a, Edges::from([(b, Ally(0)), (gone, Ally(0))])), ErrorKind::NoSuchEntity, &["2v1"]);
    assert_error(world.unlink::<Ally>(a, b), ErrorKind::MissingComponent, &["\"e0\" (0v1) has no Ally edge to \"e1\""]);
    assert_error(world.unlink::<Ally>(a, gone), ErrorKind::NoSuchEntity, &["has been despawned"]);
    assert!([a, b, spark].iter().all(|&entity| !world.has::<Edges<Ally>>(entity)));
}

#[test]
fn a_despawn_runs_down_a_long_chain_and_round_a_cycle() {
    let mut world = World::new();
    let bystander = world.spawn(());
    let chain = world.spawn_batch((0..20_000).map(A));
    chain.windows(2).for_each(|pair| world.link(pair[1], pair[0], Needs).unwrap());
    world.link(chain[0], chain[19_999], Needs).unwrap();
    world.link(chain[5], bystander, Needs).unwrap();
    world.despawn(chain[77]).unwrap();
    assert_eq!((world.len(), sources::<Needs>(&world, bystander)), (1, vec![]));
}

#[test]
fn a_disabled_list_is_hidden_from_queries_but_still_kept_up() {
    let mut world = World::new();
    let [a, b, c] = spawn(&mut world);
    world.link(a, b, Ally(1)).unwrap();
    world.disable::<Edges<Ally>>(a).unwrap();
    world.link(c, a, Ally(2)).unwrap();
    world.despawn(b).unwrap();
    assert_eq!(Vec::from_iter(&world.query_filtered::<Entity, With<Edges<Ally>>>()), [c]);
    assert_eq!((targets::<Ally>(&world, a), sources::<Ally>(&world, c)), (vec![c], vec![a]));
}

#[test]
fn change_filters_see_both_ends_and_a_despawned_target() {
    let mut world = logged_world();
    let [a, b, c, d] = spawn(&mut world);
    let watch = |changed: Query<&Name, Changed<Edges<Ally>>>,
                 mut removed: EventReader<Removed<Edges<Ally>>>,
                 mut log: ResMut<Log>| {
        log.extend(changed.iter().map(Name::to_string));
        log.extend(removed.read().map(|removed| format!("-{}", removed.entity())));
    };
    let schedule = Schedule::new().with(watch.named("watch"));
    let mut after = |edit: &dyn Fn(&mut World) -> Result| {
        edit(&mut world).unwrap();
        schedule.run(&mut world, 0.0).unwrap();
        take_log(&mut world)
    };
    assert_eq!(after(&|world| world.insert(a, Edges::from([(b, Ally(1)), (c, Ally(1))]))), ["e0", "e1", "e2"]);
    assert_eq!(after(&|world| world.link(b, a, Ally(1))), [""; 0]);
    assert_eq!(after(&|world| world.link(b, a, Ally(2))), ["e0", "e1"]);
    assert_eq!(after(&|world| world.despawn(c)), ["e0", "-2v1"]);
    assert_eq!(after(&|world| world.insert(a, Edges::from([(d, Ally(1))]))), ["e0", "e3", "-1v1"]);
}

#[test]
fn hooks_see_a_list_come_with_its_first_edge_and_go_with_its_last() {
    let mut world = logged_world();
    let [a, b, c] = spawn(&mut world);
    let log = |sign: char| {
        move |list: &Edges<Ally>, hook: &mut dacapo::Hook| {
            let line = format!("{sign}{} {list:?}", hook.entity());
            hook.resource_mut::<Log>().push(line);
        }
    };
    world.on_add(log('+'));
    world.on_remove(log('-'));
    world.spawn(Edges::from([(a, Ally(1))]));
    assert_eq!(take_log(&mut world), ["+3v1 {0v1: Ally(1)}", "+0v1 {3v1: Ally(1)}"]);
    world.link(a, b, Ally(2)).unwrap();
    world.link(c, b, Ally(3)).unwrap();
    world.link(a, c, Ally(4)).unwrap();
    world.unlink::<Ally>(b, c).unwrap();
    assert_eq!(take_log(&mut world), ["+1v1 {0v1: Ally(2)}", "+2v1 {1v1: Ally(3)}"]);
    world.unlink::<Ally>(a, b).unwrap();
    assert_eq!(take_log(&mut world), ["-1v1 {0v1: Ally(2)}"]);
}

#[test]
fn a_hook_may_despawn_or_relink_the_other_end_before_its_twin_is_there() {
    let mut world = World::new();
    let [a, b, c, d] = spawn(&mut world);
    world.on_add(move |_: &Edges<Ally>, hook| {
        if hook.entity() == a {
            let mut commands = hook.commands();
            commands.despawn(b);
            commands.link(a, c, Ally(7));
            commands.link(d, c, Ally(8));
        }
    });
    world.insert(a, Edges::from([b, c, d].map(|target| (target, Ally(1))))).unwrap();
    let lists = [a, c, d].map(|entity| format!("{:?}", world.get::<Edges<Ally>>(entity).unwrap()));
    assert_eq!(lists, ["{2v1: Ally(7), 3v1: Ally(1)}", "{0v1: Ally(7), 3v1: Ally(8)}", "{0v1: Ally(1), 2v1: Ally(8)}"]);
}

#[test]
fn a_cloned_tree_has_edges_among_the_copies_and_keeps_those_to_outsiders() {
    let mut world = World::new();
    let [root, left, right, outsider] = spawn(&mut world);
    [right, left].into_iter().for_each(|child| world.insert(child, ChildOf(root)).unwrap());
    world.insert(root, Edges::from([(left, Likes(1)), (right, Likes(2))])).unwrap();
    world.insert(left, Edges::from([(right, Ally(3)), (outsider, Ally(4))])).unwrap();
    let copy = world.clone_tree(root).unwrap();
    let [new_right, new_left] = Vec::from_iter(world.relations::<ChildOf>().sources(copy))[..] else { panic!() };
    assert_eq!(world.get(copy), Some(&Edges::from([(new_left, Likes(1)), (new_right, Likes(2))])));
    assert_eq!(targets::<Ally>(&world, new_left), [outsider, new_right]);
    assert_eq!((targets::<Ally>(&world, outsider), targets::<Ally>(&world, right)), (vec![left, new_left], vec![left]));
}

#[test]
fn cosmetic_entities_have_edges_among_themselves() {
    let mut world = World::new();
    let [a, b, c] = [(); 3].map(|()| world.spawn(Cosmetic));
    world.insert(a, Edges::from([(b, Ally(1)), (c, Ally(2))])).unwrap();
    world.despawn(b).unwrap();
    assert_eq!((targets::<Ally>(&world, a), sources::<Ally>(&world, a)), (vec![c], vec![c]));
    world.remove::<Edges<Ally>>(c).unwrap();
    assert!(!world.has::<Edges<Ally>>(a) && sources::<Ally>(&world, c).is_empty());
}

#[test]
fn a_panicking_drop_in_a_despawn_leaves_no_edge_to_the_dead() {
    for nth in 1..=6 {
        let mut world = World::new();
        let [a, b, c, d] = spawn(&mut world);
        for (source, target) in [(a, b), (a, c), (a, d), (b, c)] {
            world.link(source, target, Shares(Token::new(0))).unwrap();
        }
        Token::fail_drop(nth);
        assert!(panics(|| _ = world.despawn(a)));
        assert_eq!([b, c, d].map(|entity| targets::<Shares<Token>>(&world, entity)), [vec![c], vec![b], vec![]]);
        assert_eq!(sources::<Shares<Token>>(&world, b), [c]);
        drop(world);
        assert_eq!(Token::live(), 0);
    }
}
