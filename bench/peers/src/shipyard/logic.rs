//! The Logic rows that shipyard has a way to do. It has no events and no hierarchies.

use harness::model::{FEW_BODIES, FEW_WRITES, NUDGE, Picker, Tally, Vec3};
use harness::{Job, Trial};
use shipyard::Workload;

use super::*;

#[derive(Component)]
#[track(Modification)]
struct Watched(Vec3);

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::TinySystems, "workload", tiny_systems);
    roster.enter(Job::ParallelSystems, "workload", parallel_systems);
    roster.enter(Job::ChangedFew, "modified", changed_few);
    roster.enter(Job::ChangedAll, "modified", changed_all);
}

fn ticking(world: World, workload: Workload, digest: fn(&mut World) -> u64) -> Trial {
    let (workload, _) = workload.build().unwrap();
    Trial::new(world, move |world| workload.run_with_world(world).unwrap(), digest)
}

fn tiny_systems(count: usize) -> Trial {
    let workload = (0..count).fold(Workload::new("tiny"), |workload, _| workload.with_system(movement));
    ticking(bodies(FEW_BODIES).0, workload, digest_bodies)
}

fn parallel_systems(size: usize) -> Trial {
    let mut world = World::new();
    world.bulk_add_entity((0..size).map(|_| matrices()));
    let workload = Workload::new("heavy")
        .with_system(|mut view: ViewMut<MatrixA>| (&mut view).iter().for_each(|it| it.0 = it.0.inverse()))
        .with_system(|mut view: ViewMut<MatrixB>| (&mut view).iter().for_each(|it| it.0 = it.0.inverse()))
        .with_system(|mut view: ViewMut<MatrixC>| (&mut view).iter().for_each(|it| it.0 = it.0.inverse()))
        .with_system(|mut view: ViewMut<MatrixD>| (&mut view).iter().for_each(|it| it.0 = it.0.inverse()));
    ticking(world, workload, |world| {
        world.run(|a: View<MatrixA>, b: View<MatrixB>, c: View<MatrixC>, d: View<MatrixD>| {
            (&a, &b, &c, &d).iter().map(digest_matrices).sum()
        })
    })
}

fn watching(size: usize, mut write: impl FnMut(&World, &mut Picker<EntityId>) + 'static) -> Trial {
    let mut world = World::new();
    let entities = world.bulk_add_entity((0..size).map(body).map(|(t, p, r, v)| (t, Watched(p.0), r, v)));
    let mut picker = Picker::new(entities.collect());
    let run = move |(world, seen): &mut (World, Tally)| {
        write(world, &mut picker);
        let positions = world.borrow::<ViewMut<Watched>>().unwrap();
        *seen = positions.modified().iter().fold(Tally::default(), |tally, position| tally.with(position.0.x));
        positions.clear_all_modified();
    };
    Trial::new((world, Tally::default()), run, |state| state.1.digest())
}

fn changed_few(size: usize) -> Trial {
    watching(size, |world, picker| {
        let mut positions = world.borrow::<ViewMut<Watched>>().unwrap();
        picker.pick(FEW_WRITES).for_each(|entity| positions[entity].0 += NUDGE);
    })
}

fn changed_all(size: usize) -> Trial {
    watching(size, |world, _| {
        world.run(|mut positions: ViewMut<Watched>, velocities: View<Velocity>| {
            (&mut positions, &velocities).iter().for_each(|(mut position, velocity)| position.0 += velocity.0);
        });
    })
}
