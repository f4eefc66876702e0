//! Run-time queries, against the typed ones with the same filters.

use dacapo::dynamic::{DynamicQuery, Fields};
use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

macro_rules! components {
    ($($(#[$storage:meta])* $name:ident),*) => {$(
        #[derive(Component, Clone, Default, Serialize, Deserialize, Fields)]
        $(#[$storage])*
        struct $name(u32);
    )*};
}

components!(
    A,
    B,
    #[component(sparse)]
    S,
    #[component(sparse)]
    T
);

#[test]
fn a_query_visits_what_the_typed_one_does_in_its_order_and_its_writes_are_rewound() -> Result {
    let mut registry = Registry::new();
    registry.component::<A>("a").component::<B>("b").component::<S>("s").component::<T>("t");
    registry.show_fields::<A>().show_fields::<B>().show_fields::<S>().show_fields::<T>();
    let names = ["a", "b", "s", "t"];
    for seed in 0..if cfg!(miri) { 1 } else { 12 } {
        let (mut random, mut world) = (fastrand::Rng::with_seed(seed), World::new());
        let mut entities = Vec::new();
        for _ in 0..if cfg!(miri) { 100 } else { 1500 } {
            let (entity, name) =
                (random.choice(&entities).copied().unwrap_or(Entity::PLACEHOLDER), names[random.usize(..4)]);
            // An operation may be refused, as for a despawned entity.
            match random.u8(..20) {
                0..4 => entities.push(world.spawn(())),
                4 => _ = world.despawn(entity),
                5 => _ = registry.remove(&mut world, entity, name),
                6 if seed % 2 == 0 => _ = registry.disable(&mut world, entity, name),
                7 if seed % 3 == 0 => _ = world.insert(entity, dacapo::Inactive),
                _ => _ = registry.insert(&mut world, entity, name, &random.u32(..100).into()),
            }
        }
        world.spawn((Cosmetic, A(1), S(1)));

        macro_rules! compare {
            ($first:ty, $filter:ty, $with:expr, $without:expr) => {{
                let (with, without): (&[&str], &[&str]) = (&$with, &$without);
                let of = |name| registry.component_type(name).unwrap();
                let query = with.iter().fold(DynamicQuery::new(), |query, name| query.with(&of(name)).unwrap());
                let query = without.iter().fold(query, |query, name| query.without(&of(name)).unwrap());
                let typed = |world: &mut World| -> Vec<_> {
                    world
                        .query_filtered::<(Entity, &$first), $filter>()
                        .iter()
                        .map(|(it, value)| (it, value.0))
                        .collect()
                };
                let (field, before, start) = (registry.field::<u32>(with[0])?, typed(&mut world), world.snapshot()?);
                assert!(cfg!(miri) || !before.is_empty());
                assert_eq!(world.dynamic().entities(&query)?, Vec::from_iter(before.iter().map(|found| found.0)));

                let mut seen = Vec::new();
                world.dynamic().for_each(&query, |mut row| {
                    seen.push((row.entity(), row.get(&field)?));
                    row.set(&field, row.get(&field)? + 1000)
                })?;
                assert_eq!(seen, before, "{query:?}");
                assert!(before.iter().all(|&(entity, old)| world.field(entity, &field) == Some(old + 1000)));
                world.restore(&start)?;
                assert_eq!(typed(&mut world), before);
            }};
        }
        compare!(A, (), ["a"], []);
        compare!(A, With<B>, ["a", "b"], []);
        compare!(A, (Without<B>, Without<S>), ["a"], ["b", "s"]);
        compare!(S, (), ["s"], []);
        compare!(B, (With<S>, Without<T>), ["b", "s"], ["t"]);
        compare!(T, (With<S>, Without<A>), ["t", "s"], ["a"]);
        assert_eq!(world.dynamic().entities(&DynamicQuery::new())?, Vec::from_iter(&world.query::<Entity>()));
    }
    Ok(())
}
