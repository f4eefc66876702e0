//! Parallel work does not wait for threads that are busy with something else.

use std::sync::mpsc::channel;
use std::sync::{Arc, Barrier};
use std::time::Duration;

use dacapo::Threading;
use dacapo::prelude::*;

use crate::support::*;

#[test]
fn loops_and_schedules_finish_while_background_jobs_fill_the_pool() {
    let gate = Arc::new(Barrier::new(rayon::current_num_threads() + 1));
    let held = gate.clone();
    rayon::spawn_broadcast(move |_| (0..2).for_each(|_| _ = held.wait()));
    gate.wait();

    let (report, outcome) = channel();
    std::thread::spawn(move || {
        let mut world = World::new();
        world.spawn_batch((0..2100).map(|_| (A(0), B(0))));
        let game = Schedule::new()
            .with(|mut all: Query<&mut A>| all.par_for_each(|a| a.0 += 1))
            .with(|mut all: Query<&mut B>| all.for_each(|b| b.0 += 2))
            .with_threading(Threading::Always);
        (0..5).for_each(|_| game.run(&mut world, 0.0).unwrap());
        report.send(world.query::<(&A, &B)>().par_reduce(|| 0, |sum, (a, b)| *sum += a.0 + b.0, |a, b| a + b))
    });
    // The limit only turns a hang into a failure.
    let sum = outcome.recv_timeout(Duration::from_secs(20));
    gate.wait();
    assert_eq!(sum, Ok(2100 * 15));
}

#[test]
#[cfg(feature = "parallel")]
fn free_threads_still_help_however_many_loops_ran_without_them() {
    with_threads(2, || {
        let gate = Arc::new(Barrier::new(2));
        let held = gate.clone();
        rayon::spawn(move || (0..2).for_each(|_| _ = held.wait()));
        gate.wait();
        let pair = Schedule::new().with(|| {}).with(|| {}).with_threading(Threading::Always);
        (0..1000).for_each(|_| pair.run(&mut World::new(), 0.0).unwrap());
        gate.wait();
        while rayon::yield_local() == Some(rayon::Yield::Executed) {}

        // These two return only if they run at the same time.
        let meet = move || _ = gate.wait();
        let pair = Schedule::new().with(meet.clone()).with(meet).with_threading(Threading::Always);
        pair.run(&mut World::new(), 0.0).unwrap();
    });
}
