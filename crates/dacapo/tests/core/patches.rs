//! Long histories of small changes, whose snapshots are stacks of patches, against plain copies.

use std::collections::BTreeMap;

use dacapo::Snapshot;
use dacapo::prelude::*;
use fastrand::Rng;

use crate::support::{A, Owned, Sparse, SparseOwned, Token};

/// The four components of each entity.
type Contents = BTreeMap<Entity, [Option<u32>; 4]>;

fn contents(world: &World) -> Contents {
    let all = world.query_ref::<(Entity, &A, &Owned, Option<&Sparse>, Option<&SparseOwned>), ()>();
    let values = all.iter().map(|(entity, a, owned, sparse, sparse_owned)| {
        (entity, [Some(a.0), Some(owned.0.value), sparse.map(|it| it.0), sparse_owned.map(|it| it.0.value)])
    });
    values.collect()
}

fn spawn(world: &mut World, plain: &mut Contents, count: usize, value: u32) {
    let spawned = world.spawn_batch((0..count).map(|_| (A(value), Owned(Token::new(value)))));
    plain.extend(spawned.into_iter().map(|entity| (entity, [Some(value), Some(value), None, None])));
}

fn change(world: &mut World, plain: &mut Contents, entity: Entity, rng: &mut Rng) {
    let value = rng.u32(..);
    let Some(values) = plain.get_mut(&entity) else { return };
    match rng.u32(..10) {
        0..3 => (world.get_mut::<A>(entity).unwrap().0, values[0]) = (value, Some(value)),
        3..5 => (world.get_mut::<Owned>(entity).unwrap().0.value, values[1]) = (value, Some(value)),
        5..8 => {
            world.insert(entity, (Sparse(value), SparseOwned(Token::new(value)))).unwrap();
            values[2..].fill(Some(value));
        }
        8 => {
            world.remove_bundle::<(Sparse, SparseOwned)>(entity).unwrap();
            values[2..].fill(None);
        }
        _ => {
            world.despawn(entity).unwrap();
            plain.remove(&entity);
        }
    }
}

#[test]
fn every_snapshot_of_a_long_history_holds_what_the_world_held() {
    for (seed, size) in [(1, 150), (2, 600), (3, 4150)] {
        let (mut rng, mut world, mut plain) = (Rng::with_seed(seed), World::new(), Contents::new());
        let mut kept: Vec<(Snapshot, Contents)> = Vec::new();
        spawn(&mut world, &mut plain, size, 0);
        for tick in 0..if cfg!(miri) { 10 } else { 160 } {
            // The last rows are picked most, so that the columns' ends move back and forth over a boundary.
            let entities: Vec<_> = world.entities().collect();
            let reach = [entities.len(), entities.len(), 70, 3][rng.usize(..4)].min(entities.len());
            for _ in 0..rng.usize(..40) {
                change(&mut world, &mut plain, entities[entities.len() - 1 - rng.usize(..reach)], &mut rng);
            }
            spawn(&mut world, &mut plain, rng.usize(..4), tick);
            if tick % 50 == 49 {
                world.shrink_to_fit();
            }
            if !kept.is_empty() && rng.u32(..12) == 0 {
                let (snapshot, then) = &kept[rng.usize(..kept.len())];
                world.restore(snapshot).unwrap();
                plain = then.clone();
                assert!(contents(&world) == plain, "seed {seed}, restored at tick {tick}");
            }
            let snapshot = world.snapshot().unwrap();
            for entity in entities.iter().rev().take(50) {
                let found = (
                    snapshot.get::<A>(&world, *entity).map(|it| it.0),
                    snapshot.get::<Sparse>(&world, *entity).map(|it| it.0),
                );
                assert_eq!(found, plain.get(entity).map_or((None, None), |values| (values[0], values[2])));
            }
            if rng.u32(..8) == 0 {
                kept.push((snapshot, plain.clone()));
            }
        }
        for (snapshot, then) in &kept {
            assert!(contents(&world.fork_at(snapshot).unwrap()) == *then, "seed {seed}, a fork");
        }
    }
    assert_eq!(Token::live(), 0);
}
