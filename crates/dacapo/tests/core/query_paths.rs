//! Every way through a query agrees with the world, whichever of its fast paths the world's shape allows.

use dacapo::QueryFilter;
use dacapo::prelude::*;

use crate::support::*;

#[derive(Component, Clone)]
struct Mark<const N: usize>;

type Data<'w> = (Entity, &'w mut A, Option<&'w B>, Has<Sparse>);
type Seen = (Entity, u32, Option<u32>, bool);

fn seen((entity, a, b, sparse): (Entity, &A, Option<&B>, bool)) -> Seen {
    (entity, a.0, b.map(|b| b.0), sparse)
}

/// Spawns, despawns and disables, so that columns move and masks come and go. Each call picks its own densities.
fn stir(world: &mut World, rng: &mut fastrand::Rng) {
    let [sparse, off_a, off_b, off_sparse] = [(); 4].map(|()| [0, 0, 2, 50, 95][rng.usize(..5)]);
    for _ in 0..rng.usize(..if cfg!(miri) { 40 } else { 400 }) {
        let entity = world.spawn(A(rng.u32(..1000)));
        rng.bool().then(|| world.insert(entity, B(rng.u32(..))));
        (rng.u8(..4) == 0).then(|| world.insert(entity, Mark::<0>));
    }
    for entity in Vec::from_iter(world.entities()) {
        let mut chance = |percent| rng.u8(..100) < percent;
        _ = if chance(sparse) { world.insert(entity, Sparse(1)) } else { world.remove::<Sparse>(entity).map(drop) };
        _ = if chance(off_a) { world.disable::<A>(entity) } else { world.enable::<A>(entity) };
        _ = if chance(off_b) { world.disable::<B>(entity) } else { world.enable::<B>(entity) };
        chance(off_sparse / 4).then(|| world.disable::<Sparse>(entity));
        chance(10).then(|| world.despawn(entity));
    }
}

/// `entities` are the filter's matches in the order of visits.
fn check<F: QueryFilter>(world: &mut World, entities: &[Entity], rng: &mut fastrand::Rng) {
    let expect = |world: &World| {
        let row = |&entity: &Entity| {
            let b = world.get::<B>(entity).filter(|_| world.is_enabled::<B>(entity));
            seen((entity, world.get(entity).unwrap(), b, world.is_enabled::<Sparse>(entity)))
        };
        Vec::from_iter(entities.iter().filter(|&&entity| world.is_enabled::<A>(entity)).map(row))
    };
    let (expected, all, before) = (expect(world), Vec::from_iter(world.entities()), world.snapshot().unwrap());
    let mut by_id = expected.clone();
    by_id.sort_by_key(|row| row.0.index());
    // The first query of a type has no room for its cache, and the later ones have.
    for _ in 0..2 {
        let query = world.query_ref::<(Entity, &A, Option<&B>, Has<Sparse>), F>();
        let mut found = Vec::from_iter(all.iter().filter_map(|&entity| query.get(entity)).map(seen));
        found.sort_by_key(|row| row.0.index());
        assert_eq!(found, by_id);
        assert_eq!(Vec::from_iter(query.iter().map(seen)), expected);
        assert_eq!(world.query_filtered::<Data, F>().count(), expected.len());
    }

    let mut query = world.query_filtered::<Data, F>();
    let (mut items, mut visited) = (query.iter_mut(), Vec::new());
    let mut visit = |(entity, a, b, sparse): (Entity, &mut A, Option<&B>, bool)| {
        visited.push(seen((entity, a, b, sparse)));
        a.0 += 1;
    };
    (0..rng.usize(..=expected.len()) * rng.usize(..2)).for_each(|_| visit(items.next().unwrap()));
    items.for_each(visit);
    assert_eq!(visited, expected);
    world.restore(&before).unwrap();
    assert_eq!(expect(world), expected, "a loop stamps what it writes");

    let mut query = world.query_filtered::<Data, F>();
    expected.iter().step_by(7).for_each(|row| query.get_mut(row.0).unwrap().1.0 += 1);
    assert_eq!(expect(world).first().map(|row| row.1), expected.first().map(|row| row.1 + 1));
    world.restore(&before).unwrap();
    assert_eq!(expect(world), expected, "a look-up stamps what it writes");
}

#[test]
fn loops_and_lookups_agree_with_the_world_as_columns_move_and_masks_change() {
    for seed in 0..if cfg!(miri) { 1 } else { 6 } {
        let (mut world, mut rng) = (World::new(), fastrand::Rng::with_seed(seed));
        for _ in 0..if cfg!(miri) { 2 } else { 8 } {
            stir(&mut world, &mut rng);
            let those = |keep: &dyn Fn(Entity) -> bool| Vec::from_iter(world.entities().filter(|&it| keep(it)));
            let (all, unmarked) = (those(&|_| true), those(&|it| !world.has::<Mark<0>>(it)));
            let either = those(&|it| world.is_enabled::<B>(it) || !world.is_enabled::<Sparse>(it));
            let (mut sparse, mut held) =
                (those(&|it| world.is_enabled::<Sparse>(it)), those(&|it| world.has::<Sparse>(it)));
            sparse.sort_by_key(|entity| entity.index());
            held.sort_by_key(|entity| entity.index());
            check::<()>(&mut world, &all, &mut rng);
            check::<Without<Mark<0>>>(&mut world, &unmarked, &mut rng);
            check::<Or<(With<B>, Without<Sparse>)>>(&mut world, &either, &mut rng);
            check::<With<Sparse>>(&mut world, &sparse, &mut rng);
            check::<IncludeDisabled<With<Sparse>>>(&mut world, &held, &mut rng);
        }
    }
}

#[test]
fn a_query_shared_by_threads_looks_up_the_same_as_the_world() {
    let (mut world, mut rng) = (World::new(), fastrand::Rng::with_seed(1));
    let check = |mut all: Query<Entity>, values: Query<IncludeDisabled<&A>>, world: &World| {
        all.par_for_each(|entity| assert_eq!(values.get(entity), world.get::<A>(entity)));
    };
    with_threads(3, || {
        for _ in 0..4 {
            stir(&mut world, &mut rng);
            world.run(check).unwrap();
        }
    });
}
