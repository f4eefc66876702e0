//! Ways to leave a table's columns with different lengths, or a sparse column with rows that it should not have.

use dacapo::__private::Spec;
use dacapo::prelude::*;

#[test]
fn a_component_may_use_the_specification_of_a_tracked_resource() {
    #[derive(Resource, Clone, PartialEq, Debug)]
    #[resource(tracked)]
    struct Both(String);

    impl Component for Both {
        const SPEC: Spec<Self> = <Self as Resource>::SPEC;
    }

    let mut world = World::new();
    let batch = world.spawn_batch(["first", "second"].map(|text| Both(text.into())));
    let late = world.spawn(());
    world.insert(late, Both("third".into())).unwrap();
    world.despawn(batch[0]).unwrap();
    let mut fork = world.fork().unwrap();
    let texts: Vec<_> = fork.query::<&Both>().iter().map(|both| both.0.clone()).collect();
    assert_eq!(texts, ["third", "second"]);
}

#[cfg(feature = "serde")]
#[test]
fn a_removed_sparse_value_stays_removed_when_a_loaded_column_grows_past_it() {
    #[derive(Component, Clone, Copy, serde::Serialize, serde::Deserialize)]
    #[component(sparse)]
    struct Mark(u32);

    let (mut world, mut registry) = (World::new(), Registry::new());
    registry.component::<Mark>("mark");
    let entities: Vec<_> = (0..512).map(|_| world.spawn(())).collect();
    for at in (0..60).chain([500]) {
        world.insert(entities[at], Mark(0)).unwrap();
    }
    world.snapshot().unwrap();
    world.remove::<Mark>(entities[500]).unwrap();
    let removed = world.snapshot().unwrap();

    // After the load the column has one page, and after the restore its snapshot has layers that reach further.
    let save = registry.save_bytes(&world).unwrap();
    registry.load_bytes(&mut world, &save).unwrap();
    world.restore(&removed).unwrap();
    // These patches are enough to be merged with the one that has the removal.
    for &entity in &entities[..8] {
        world.get_mut::<Mark>(entity).unwrap().0 += 1;
        world.snapshot().unwrap();
    }
    world.insert(entities[510], Mark(0)).unwrap();

    let fork = world.fork().unwrap();
    assert!(fork.has::<Mark>(entities[510]) && !fork.has::<Mark>(entities[500]));
}
