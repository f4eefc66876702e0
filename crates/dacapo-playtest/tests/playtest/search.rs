//! Budgets, threads, and what the report says was never reached.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use dacapo::prelude::*;
use dacapo_playtest::Playtest;

use crate::lift::{Cable, Floor, Lift, failed, floor};

fn on_threads<T: Send>(threads: usize, call: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(call)
}

/// Tables come and go, and have more rows than the search reads.
fn restring(floor: Res<Floor>, mut cables: Query<(Entity, &mut Cable)>, mut commands: Commands) {
    match cables.iter_mut().nth(floor.0 as usize % 80) {
        Some((cable, _)) if floor.0 % 7 == 3 => commands.despawn(cable),
        Some((cable, _)) if floor.0 % 7 == 4 => commands.remove::<Name>(cable),
        Some((_, cable)) => cable.strands[0] += 1.0,
        None => _ = commands.spawn(Cable { strands: vec![0.0] }),
    }
}

#[test]
fn seed_and_ticks_give_one_result_on_any_number_of_threads() {
    let lift = Lift { cables: 80, ..Lift::new(|rules| rules.with(restring)) };
    let run = |threads, seed| {
        on_threads(threads, || {
            // So little memory that places and saves are dropped.
            let passed = lift.playtest().with_seed(seed).with_ticks(3000).with_memory(400_000).run(&lift.folder);
            let (report, failure) = failed(lift.with_roof(90).with_seed(seed).with_shrink_ticks(2000), &lift.folder);
            let replay = std::fs::read(failure.replay().unwrap()).unwrap();
            std::fs::remove_file(failure.replay().unwrap()).unwrap();
            (passed.unwrap(), report, replay)
        })
    };
    let one = run(1, 7);
    assert_eq!(one, run(2, 7));
    assert_eq!(one, run(5, 7));
    assert_ne!(one.0.places(), run(2, 8).0.places());
}

#[test]
fn every_thread_plays_and_every_tick_is_counted() {
    let (lift, calls, threads) = (Lift::new(|rules| rules), AtomicU64::new(0), AtomicU64::new(0));
    let playtest = lift.playtest().with_ticks(30_001).with_check("counted", |_| {
        calls.fetch_add(1, Relaxed);
        threads.fetch_or(rayon::current_thread_index().map_or(0, |thread| 1 << thread), Relaxed);
        true
    });
    let report = on_threads(2, || playtest.run(&lift.folder)).unwrap();
    // The first state is checked too.
    assert_eq!((report.ticks(), calls.into_inner(), threads.into_inner()), (30_001, 30_002, 0b11));
}

#[test]
fn time_ends_a_search_that_has_no_other_limit() {
    let (lift, start) = (Lift::new(|rules| rules), Instant::now());
    let report = lift.playtest().with_ticks(u64::MAX).with_time(Duration::from_millis(500)).run(&lift.folder).unwrap();
    assert!(report.ticks() < u64::MAX && start.elapsed() < Duration::from_secs(20));
}

#[test]
fn little_memory_holds_fewer_places_and_still_gets_far() {
    let lift = Lift::new(|rules| rules);
    let [little, much] = [50_000, 1 << 30].map(|bytes| {
        let playtest = lift.playtest().with_place(floor).with_goal("high", |world| floor(world) > 120);
        playtest.with_memory(bytes).run(&lift.folder).unwrap()
    });
    assert!(little.places() * 100 < 50_000 && little.places() * 3 < much.places(), "{little}\n{much}");
    assert_eq!(little.unreached_goals(), [""; 0]);
}

#[test]
fn report_lists_the_goals_and_systems_that_were_never_reached() {
    let on = |wanted: i32| move |floor: Res<Floor>| floor.0 == wanted;
    let lift = Lift::new(|rules| {
        rules.with((|| {}).named("chime").run_if(on(30))).with((|| {}).named("flood").run_if(on(-1)))
    });
    let playtest = lift.playtest().with_goal("the terrace", |world| floor(world) == 50);
    let report = playtest.with_goal("the cellar", |world| floor(world) < 0).run(&lift.folder).unwrap();
    assert_eq!(
        (report.unreached_goals(), report.unreached_systems()),
        (&["the cellar".into()][..], &["flood".into()][..])
    );
    assert!(report.to_string().ends_with("goals never reached: `the cellar`\nsystems never reached: `flood`"));
}

#[test]
fn nothing_is_played_after_the_end() {
    let lift = Lift::new(|rules| rules);
    lift.with_roof(11).with_end(|world| floor(world) == 10).run(&lift.folder).unwrap();
}

#[test]
fn game_with_no_input_is_played_once_through() {
    let lift = Lift::new(|rules| rules);
    let playtest = || Playtest::new(&lift.registry, &lift.schedule, || lift.world());
    assert_eq!(playtest().with_end(|world| world.tick() == 2500).run(&lift.folder).unwrap().ticks(), 2500);
    let (report, failure) = failed(playtest().with_check("young", |world| world.tick() < 3000), &lift.folder);
    assert_eq!((report.ticks(), failure.tick()), (3000, 3000));
}
