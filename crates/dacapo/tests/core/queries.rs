//! What queries yield, and which are refused.

use dacapo::ErrorKind::*;
use dacapo::prelude::*;

use crate::support::*;

#[test]
fn two_mutable_views_of_one_type_are_refused_before_anything_runs() {
    fn aim(_: Query<&A>, _: Query<(&B, Option<&mut A>)>) {}
    fn twice(_: Query<(&mut A, Option<Mut<A>>)>) {}
    fn either(_: Query<&mut A, Or<(With<B>, With<Sparse>)>>, _: Query<&mut A, Without<B>>) {}
    fn blind(_: Query<&mut A, IncludeDisabled<With<B>>>, _: Query<&mut A, Without<B>>) {}
    fn optional(_: Query<(&mut A, Option<&B>)>, _: Query<&mut A, Without<B>>) {}
    fn whole(_: Query<&mut A>, _: &World) {}
    fn in_a_set(_: ParamSet<(Query<&mut A>, Query<&B>)>, _: Query<&A>) {}

    let systems = [
        (aim.into_system(), "system `aim` reads A in one query and writes it in another"),
        (twice.into_system(), "system `twice` borrows A twice"),
        (either.into_system(), "system `either` writes A in two queries"),
        (blind.into_system(), "system `blind` writes A"),
        (optional.into_system(), "system `optional` writes A"),
        (whole.into_system(), "system `whole` writes A"),
        (in_a_set.into_system(), "system `in_a_set` reads A"),
    ];
    for (system, message) in systems {
        let mut world = logged_world();
        assert_error(Schedule::new().with(say("ran")).with(system).run(&mut world, 0.0), Conflict, &[message, "help:"]);
        assert_eq!((world.tick(), take_log(&mut world).len()), (0, 0));
    }
    assert_error(World::new().try_query::<(&A, &mut A), ()>(), Conflict, &["A twice"]);
    assert_error(World::new().run(|_: Res<Log>, _: ResMut<Log>| {}), Conflict, &["Log"]);
}

#[test]
fn views_made_disjoint_by_filters_stay_disjoint_when_components_are_disabled() {
    fn split(
        mut with: Query<&mut A, Or<(With<B>, With<Sparse>)>>,
        mut without: Query<&mut A, (Without<B>, Without<Sparse>)>,
    ) {
        let (with, without): (Vec<_>, Vec<_>) = (with.iter_mut().collect(), without.iter_mut().collect());
        with.into_iter().for_each(|a| a.0 += 1);
        without.into_iter().for_each(|a| a.0 += 10);
    }
    let mut world = World::new();
    let all = world.spawn_batch((0..200).map(|_| (A(0), B(0))));
    all.iter().step_by(3).for_each(|&entity| world.disable::<B>(entity).unwrap());
    world.run(split).unwrap();
    assert!((0..200).all(|at| world.get::<A>(all[at]).unwrap().0 == if at % 3 == 0 { 10 } else { 1 }));
}

#[test]
fn a_toggle_inside_a_query_waits_until_the_system_returns() {
    let mut world = World::new();
    let entity = world.spawn((A(0), B(0)));
    let system = |mut with: Query<(&mut A, Toggle<B>), With<B>>, mut without: Query<&mut A, Without<B>>| {
        let (_held, toggle) = with.get_mut(entity).unwrap();
        toggle.disable();
        without.get_mut(entity).is_some()
    };
    assert!(!world.run(system).unwrap());
    assert!(!world.is_enabled::<B>(entity));
    assert_error(world.try_query::<Toggle<B>, ()>(), NotAllowed, &["system"]);
}

#[test]
fn chunks_are_the_longest_runs_of_matching_rows() {
    let mut world = World::new();
    let all = world.spawn_batch((0..300).map(A));
    [0, 63, 64, 200, 299].into_iter().for_each(|at| world.disable::<A>(all[at]).unwrap());
    let mut runs = Vec::new();
    world.query::<(Entity, &A)>().chunks(|(entities, values)| {
        assert!(entities.iter().eq(values.iter().map(|a| all[a.0 as usize])));
        runs.push((values[0].0, values.len()));
    });
    assert_eq!(runs, [(1, 62), (65, 135), (201, 98)]);
}

#[test]
fn every_pair_comes_once_across_tables() {
    let mut world = World::new();
    world.spawn_batch((0..3).map(A));
    world.spawn_batch((3..5).map(|value| (A(value), B(0))));
    let mut pairs = Vec::new();
    world.query::<&mut A>().for_each_pair(|one, other| pairs.push((one.0, other.0)));
    assert!(pairs.into_iter().eq((0..5).flat_map(|one| (one + 1..5).map(move |other| (one, other)))));
}

#[test]
fn single_and_require_say_what_they_found() {
    let mut world = World::new();
    assert_error(world.query::<&A>().single(), NotSingle, &["Query<&A>", "matches 0"]);
    let first = world.spawn((A(1), Name::new("first")));
    world.query::<&mut A>().single_mut().unwrap().0 = 2;
    world.spawn(A(3));
    assert_error(world.query_filtered::<&A, Without<B>>().single(), NotSingle, &["Query<&A, Without<B>>", "matches 2"]);
    assert_error(world.query::<(&A, &B)>().require(first), NoMatch, &[r#""first" (0v1)"#, "it has A, Name"]);
}

#[test]
fn derived_structs_of_terms_and_parameters_nest() {
    #[derive(QueryData)]
    struct Reading<'w> {
        entity: Entity,
        b: Option<&'w B>,
    }
    #[derive(QueryData)]
    struct Writing<'w> {
        a: &'w mut A,
        reading: Reading<'w>,
    }
    #[derive(SystemParam)]
    struct Both<'w> {
        set: ParamSet<'w, (Query<'static, Writing<'static>>, Query<'static, &'static A>)>,
        log: ResMut<'w, Log>,
    }
    let mut world = logged_world();
    world.spawn((A(1), B(2)));
    let system = |mut both: Both| {
        both.set.p0().for_each(|it| it.a.0 += it.reading.b.unwrap().0 + it.reading.entity.generation());
        both.log.push(format!("{:?}", both.set.p1().single().unwrap()));
    };
    world.run(system).unwrap();
    assert_eq!(take_log(&mut world), ["A(4)"]);
}

#[test]
fn a_table_joins_the_end_of_the_order_with_its_first_row() {
    let mut world = World::new();
    let order = |world: &mut World| world.query::<&A>().iter().map(|a| a.0).collect::<Vec<_>>();
    let first = world.spawn(A(1));
    world.spawn((A(2), B(0)));
    assert_eq!(order(&mut world), [1, 2]);
    world.despawn(first).unwrap();
    world.spawn(A(3));
    assert_eq!(order(&mut world), [2, 3]);
}

#[test]
fn parallel_loops_give_the_serial_result_on_any_number_of_threads() {
    let run = |threads| {
        let mut world = World::new();
        let all = world.spawn_batch((0..5000).map(|value| (A(value), Sparse(value))));
        world.spawn_batch((0..3000).map(|value| (A(value), B(0))));
        all.iter().step_by(7).for_each(|&entity| world.disable::<A>(entity).unwrap());
        let system = |mut dense: Query<(Entity, &mut A)>, mut sparse: Query<&mut Sparse>, mut commands: Commands| {
            let mut order = Vec::new();
            dense.par_for_each_with((&mut commands, &mut order), |(entity, a), (commands, order)| {
                order.push(entity);
                if a.0 % 100 == 0 {
                    commands.despawn(entity);
                    commands.spawn_then(B(a.0), |spawned, commands| commands.insert(spawned, A(spawned.index())));
                }
            });
            assert!(order.into_iter().eq(dense.iter().map(|(entity, _)| entity)));
            sparse.par_for_each(|sparse| sparse.0 += 1);
            Result::<_>::Ok(sparse.par_reduce(|| 0.0_f32, |sum, it| *sum += 1.0 / it.0 as f32, |a, b| a + b))
        };
        let sum = with_threads(threads, || world.run(system).unwrap());
        assert!((9.0..9.2).contains(&sum), "the 5,000th harmonic number, not {sum}");
        (sum, world.query::<(Entity, &A)>().iter().map(|(entity, a)| (entity, *a)).collect::<Vec<_>>())
    };
    assert!(run(1) == run(2) && run(1) == run(8));
}

#[test]
fn sorted_iteration_keeps_the_order_of_ties_and_puts_nan_last() {
    let mut world = World::new();
    let keys = [f32::NAN, 2.0, -1.0, 2.0, f32::INFINITY, f32::NAN, 0.5];
    world.spawn_batch((0..7).map(|at| (A(at), B(0))));
    let mut query = world.query::<(&A, &mut B)>();
    for (rank, (_, b)) in (0..).zip(query.iter_mut_sorted_by_key(|(a, _)| keys[a.0 as usize])) {
        b.0 = rank;
    }
    assert_eq!(Vec::from_iter(query.iter_sorted_by_key(|(_, b)| b.0).map(|(a, _)| a.0)), [2, 6, 1, 3, 4, 0, 5]);
}
