//! The Logic rows that hecs has a way to do. It has no events and no hierarchies.

use harness::model::{FEW_BODIES, FEW_WRITES, NUDGE, Picker, Tally};
use harness::{Job, Trial};
use hecs::ChangeTracker;

use super::*;

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::TinySystems, "a list of functions", tiny_systems);
    roster.enter(Job::ParallelSystems, "rayon::scope", parallel_systems);
    roster.enter(Job::ChangedFew, "ChangeTracker", changed_few);
    roster.enter(Job::ChangedAll, "ChangeTracker", |size| watching(bodies(size).0, movement));
}

fn tiny_systems(count: usize) -> Trial {
    let systems: Vec<fn(&mut World)> = vec![movement; count];
    Trial::new(bodies(FEW_BODIES).0, move |world| systems.iter().for_each(|system| system(world)), digest_bodies)
}

fn parallel_systems(size: usize) -> Trial {
    let run = |world: &mut World| {
        let world = &*world;
        rayon::scope(|scope| {
            scope.spawn(|_| world.query::<&mut MatrixA>().iter().for_each(|it| it.0 = it.0.inverse()));
            scope.spawn(|_| world.query::<&mut MatrixB>().iter().for_each(|it| it.0 = it.0.inverse()));
            scope.spawn(|_| world.query::<&mut MatrixC>().iter().for_each(|it| it.0 = it.0.inverse()));
            scope.spawn(|_| world.query::<&mut MatrixD>().iter().for_each(|it| it.0 = it.0.inverse()));
        });
    };
    Trial::new((0..size).map(|_| matrices()).collect(), run, |world| {
        world.query_mut::<(&MatrixA, &MatrixB, &MatrixC, &MatrixD)>().into_iter().map(digest_matrices).sum()
    })
}

fn watching(world: World, mut write: impl FnMut(&mut World) + 'static) -> Trial {
    let mut tracker = ChangeTracker::<Position>::new();
    let run = move |(world, seen): &mut (World, Tally)| {
        write(world);
        *seen = tracker.track(world).changed().fold(Tally::default(), |tally, (.., position)| tally.with(position.0.x));
    };
    Trial::new((world, Tally::default()), run, |state| state.1.digest())
}

fn changed_few(size: usize) -> Trial {
    let (world, entities) = bodies(size);
    let mut picker = Picker::new(entities);
    watching(world, move |world| {
        let mut positions = world.view_mut::<&mut Position>();
        picker.pick(FEW_WRITES).for_each(|entity| positions.get_mut(entity).unwrap().0 += NUDGE);
    })
}
