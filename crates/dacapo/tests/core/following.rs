//! The terms that follow a relation: `Via` and `Up`.

use dacapo::prelude::*;
use dacapo::{Edge, Edges, ErrorKind, QueryFilter, ReadOnlyQueryData, Up, Via};
use fastrand::Rng;

use crate::support::*;

/// Cycles are allowed.
#[derive(Relation, Clone)]
struct Chases(Entity);

#[derive(Edge, Clone)]
struct Knows(u32);

#[derive(Component, Clone, PartialEq, Debug)]
#[component(tracked)]
struct Alarm(u32);

fn random_world(rng: &mut Rng) -> World {
    let mut world = World::new();
    let all = world.spawn_batch((0..rng.usize(1..150)).map(|_| ()));
    for _ in 0..all.len() * rng.usize(..12) {
        let ([one, other], value) = ([(); 2].map(|()| all[rng.usize(..all.len())]), rng.u32(..));
        _ = match rng.u32(..40) {
            0..4 => world.insert(one, A(value)),
            4..8 => world.insert(one, B(value)),
            8..12 => world.insert(one, Sparse(value)),
            12..20 => world.insert(one, Chases(other)),
            20..27 => world.insert(one, ChildOf(other)),
            27..34 => world.link(one, other, Knows(value)),
            34 => world.disable::<A>(one),
            35 => world.disable::<Sparse>(one),
            36 => world.disable::<Chases>(one),
            37 => world.disable::<ChildOf>(one),
            38 => world.disable::<Edges<Knows>>(one),
            _ => world.despawn(one),
        };
    }
    world
}

/// The same questions, asked one entity at a time.
#[derive(Clone, Copy)]
struct ByHand<'w>(&'w World);

impl<'w> ByHand<'w> {
    fn on<T: Component>(self, entity: Entity) -> Option<&'w T> {
        self.0.get(entity).filter(|_| self.0.is_enabled::<T>(entity))
    }

    fn target<R: Relation>(self, entity: Entity) -> Option<Entity> {
        self.on::<R>(entity).map(R::target)
    }

    fn ancestors<R: Relation>(self, entity: Entity) -> impl Iterator<Item = Entity> {
        let all = std::iter::successors(self.target::<R>(entity), move |&below| self.target::<R>(below));
        all.take(self.0.len()).take_while(move |&above| above != entity)
    }

    fn known(self, entity: Entity) -> impl Iterator<Item = (Entity, &'w Knows)> {
        self.on::<Edges<Knows>>(entity).into_iter().flat_map(Edges::iter)
    }

    /// Compares iterating, counting and looking up with `expected`, and returns the number of matches.
    #[track_caller]
    fn check<D: ReadOnlyQueryData, F: QueryFilter, T: PartialEq + std::fmt::Debug>(
        self,
        read: impl Fn(D::ReadOnlyItem<'_>) -> T,
        expected: impl Fn(Entity) -> Option<T>,
    ) -> usize {
        let query = self.0.query_ref::<(Entity, D), F>();
        let mut wanted = Vec::new();
        for entity in self.0.entities() {
            assert_eq!(query.get(entity).map(|item| read(item.1)), expected(entity), "{entity}");
            wanted.extend(expected(entity).map(|item| (entity, item)));
        }
        let mut visited: Vec<_> = query.iter().map(|(entity, item)| (entity, read(item))).collect();
        [&mut visited, &mut wanted].into_iter().for_each(|list| list.sort_by_key(|item| item.0));
        assert_eq!((query.count(), &visited), (wanted.len(), &wanted));
        wanted.len()
    }
}

#[test]
fn each_term_agrees_with_look_ups_by_hand_in_random_worlds() {
    let mut totals = [0; 10];
    for seed in 0..40 {
        let world = random_world(&mut Rng::with_seed(seed));
        let hand = ByHand(&world);
        let (chased, a) = (|entity| hand.target::<Chases>(entity), |entity| hand.on::<A>(entity).copied());
        let (has_b, sparse) = (|entity| hand.on::<B>(entity).is_some(), |entity| hand.on::<Sparse>(entity).copied());
        let counts = [
            hand.check::<Via<Chases, &A>, (), _>(|a| *a, |entity| a(chased(entity)?)),
            hand.check::<Option<Via<Chases, &Sparse, Without<B>>>, With<A>, _>(
                |found| found.copied(),
                |entity| a(entity).map(|_| chased(entity).filter(|&target| !has_b(target)).and_then(sparse)),
            ),
            hand.check::<Via<Chases, (Entity, Via<ChildOf, &A>)>, (), _>(
                |(target, a)| (target, *a),
                |entity| chased(entity).and_then(|target| Some((target, a(hand.target::<ChildOf>(target)?)?))),
            ),
            hand.check::<IncludeDisabled<Via<Chases, &A>>, (), _>(
                |a| *a,
                |entity| world.get(world.get::<Chases>(entity)?.0).copied(),
            ),
            hand.check::<Up<ChildOf, &A>, (), _>(|a| *a, |entity| hand.ancestors::<ChildOf>(entity).find_map(a)),
            hand.check::<Up<Chases, Entity, (With<B>, With<Sparse>)>, (), _>(
                |above| above,
                |entity| hand.ancestors::<Chases>(entity).find(|&above| has_b(above) && sparse(above).is_some()),
            ),
            hand.check::<(), Or<(With<A>, Via<Chases, With<B>>)>, _>(
                |()| (),
                |entity| (a(entity).is_some() || chased(entity).is_some_and(has_b)).then_some(()),
            ),
            hand.check::<(), Up<ChildOf, Via<Chases, With<B>>>, _>(
                |()| (),
                |entity| hand.ancestors::<ChildOf>(entity).filter_map(chased).any(has_b).then_some(()),
            ),
            hand.check::<Via<Edges<Knows>, &A, Without<B>>, (), _>(
                |targets| Vec::from_iter(targets.map(|(knows, a)| (knows.0, *a))),
                |entity| {
                    let known = hand.known(entity).filter(|edge| !has_b(edge.0));
                    Some(Vec::from_iter(known.filter_map(|(target, knows)| Some((knows.0, a(target)?)))))
                        .filter(|found| !found.is_empty())
                },
            ),
            hand.check::<(), Via<Chases, Via<Edges<Knows>, With<B>>>, _>(
                |()| (),
                |entity| hand.known(chased(entity)?).any(|edge| has_b(edge.0)).then_some(()),
            ),
        ];
        totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
    }
    assert!(totals.iter().all(|&total| total > 50), "{totals:?}");
}

#[test]
fn a_query_writes_one_type_while_it_reads_another_at_the_target_on_any_number_of_threads() {
    #[derive(QueryData)]
    struct Chaser<'w> {
        own: &'w mut B,
        #[query(Via<Chases, &'w A>)]
        theirs: &'w A,
    }
    let mut world = World::new();
    let all = world.spawn_batch((0..3000).map(|at| (A(at), B(0))));
    (1..3000).for_each(|at| world.insert(all[at], Chases(all[at / 2])).unwrap());
    world.query::<Chaser>().for_each(|chaser| chaser.own.0 += chaser.theirs.0);
    with_threads(3, || world.query::<Chaser>().par_for_each(|chaser| chaser.own.0 += chaser.theirs.0));
    assert!((0..3000).all(|at| world.get(all[at]) == Some(&B(at as u32 / 2 * 2))));
}

#[test]
fn what_is_read_at_the_other_end_conflicts_with_every_write_whatever_the_filters() {
    let (mut world, words) = (World::new(), &["writes A and reads it through `Via` or `Up`", "ParamSet"]);
    let apart = |_: Query<Via<Chases, &A>, With<B>>, _: Query<&mut A, Without<B>>| {};
    assert_error(world.run(apart), ErrorKind::Conflict, words);
    let nested = |_: Query<&mut A, Without<Chases>>, _: Query<Via<Chases, Up<ChildOf, Option<&A>>>>| {};
    assert_error(world.run(nested), ErrorKind::Conflict, words);
    assert_error(world.try_query::<(&mut A, Via<Edges<Knows>, &A>), ()>(), ErrorKind::Conflict, words);
    world.run(|_: Query<&mut A, Via<Chases, With<A>>>| {}).unwrap();
    world.run(|_: ParamSet<(Query<Via<Chases, &A>>, Query<&mut A>)>| {}).unwrap();
}

#[test]
fn a_filter_on_the_target_says_nothing_about_the_entity_itself() {
    let both = |_: Query<&mut A, Via<Chases, With<B>>>, _: Query<&mut A, Without<B>>| {};
    assert_error(World::new().run(both), ErrorKind::Conflict, &["writes A in two queries"]);
    World::new().run(|_: Query<&mut A, Via<Chases, With<B>>>, _: Query<&mut A, Without<Chases>>| {}).unwrap();
}

#[test]
fn a_schedule_does_not_overlap_a_following_reader_with_a_writer() {
    fn write(_: Query<&mut A, Without<B>>) {}
    fn read(_: Query<Via<Chases, &A>, With<B>>) {}
    let schedule = Schedule::new().with(write).with(read);
    assert!(schedule.to_string().contains("one reads and one writes A"), "{schedule}");
}

#[test]
fn a_change_filter_sees_a_change_at_the_target() {
    fn wake(guards: Query<&Name, Up<ChildOf, Changed<Alarm>>>, mut log: ResMut<Log>) {
        log.extend(guards.iter().map(Name::to_string));
    }
    let (mut world, schedule) = (logged_world(), Schedule::new().with(wake));
    let [north, _] = ["north", "south"].map(|name| world.spawn_tree(Tree::new(Alarm(0)).child(Name::new(name))));
    schedule.run(&mut world, 0.0).unwrap();
    assert_eq!(take_log(&mut world), ["north", "south"]);
    world.require_mut::<Alarm>(north).unwrap().0 = 1;
    (0..2).for_each(|_| schedule.run(&mut world, 0.0).unwrap());
    assert_eq!(take_log(&mut world), ["north"]);
}

#[test]
fn cosmetic_entities_are_followed_within_their_own_range() {
    let mut world = World::new();
    let (solid, glow) = (world.spawn(A(1)), world.spawn((Cosmetic, A(2))));
    world.spawn(Chases(solid));
    let spark = world.spawn((Cosmetic, Chases(glow)));
    let sparks = world.query_filtered::<Via<Chases, &A>, With<Cosmetic>>();
    assert_eq!((Vec::from_iter(&sparks), sparks.get(spark)), (vec![&A(2)], Some(&A(2))));
}
