//! What counts as a failure, and what its report says.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use dacapo::prelude::*;

use crate::lift::{Cable, Floor, Jolt, Lift, failed, floor};

#[test]
fn broken_check_is_shrunk_to_the_fewest_ticks_and_the_plainest_input() {
    let lift = Lift::new(|rules| rules);
    let check = |world: &World| if floor(world) < 40 { Ok(()) } else { Err(format!("it is on {}", floor(world))) };
    let (report, failure) = failed(lift.playtest().with_check("under the roof", check), &lift.folder);
    assert_eq!((failure.tick(), failure.name()), (40, "under the roof"));
    let text = report.to_string();
    assert!(text.starts_with("the playtest failed at tick 40: check `under the roof` failed: it is on 40"), "{text}");
    assert!(text.contains("\n    ticks 1 to 40: Panel { way: 1, music: false }\nreplay: "), "{text}");
    let command = failure.command().unwrap();
    assert!(text.contains(command) && command.contains(failure.replay().unwrap().to_str().unwrap()), "{text}");
    assert!(command.contains("-p dacapo-playtest") && command.contains("--exact failures::broken_check"), "{command}");
}

#[test]
fn panic_and_error_of_a_system_fail_with_no_check() {
    let snap = |floor: Res<Floor>| assert!(floor.0 < 12, "snapped");
    let stall = |floor: Res<Floor>| if floor.0 < 9 { Ok(()) } else { Err(dacapo::Error::other("stalled")) };
    let lifts =
        [Lift::new(|rules| rules.with(snap.named("motor"))), Lift::new(|rules| rules.with(stall.named("motor")))];
    for (lift, (tick, word)) in lifts.iter().zip([(12, "snapped"), (9, "stalled")]) {
        let (_, failure) = failed(lift.playtest(), &lift.folder);
        assert_eq!((failure.tick(), failure.name()), (tick, "motor"));
        assert!(failure.message().contains(word), "{}", failure.message());
    }
}

#[test]
fn nan_is_found_in_any_row_and_named_unless_it_is_allowed() {
    let fray = |floor: Res<Floor>, mut cables: Query<(&Name, &mut Cable)>| {
        let last = cables.iter_mut().find(|(name, _)| floor.0 == 7 && name.as_str() == "cable149");
        last.into_iter().for_each(|(_, cable)| cable.strands[2] = f32::NAN);
    };
    let lift = Lift { cables: 150, ..Lift::new(|rules| rules.with(fray)) };
    let (_, failure) = failed(lift.playtest().with_shrink_ticks(500), &lift.folder);
    assert_eq!((failure.tick(), failure.name()), (7, "cable"));
    assert_eq!(failure.message(), "cable.strands[2] of entity 149v1 (\"cable149\") is NaN");
    lift.playtest().with_ticks(200).with_nan_allowed_in("cable").run(&lift.folder).unwrap();
}

#[test]
fn nan_in_an_event_is_found() {
    let jolt = |floor: Res<Floor>, mut jolts: EventWriter<Jolt>| jolts.send(Jolt(f64::from(4 - floor.0).sqrt()));
    let lift = Lift::new(|rules| rules.with(jolt));
    let (_, failure) = failed(lift.playtest(), &lift.folder);
    assert_eq!((failure.tick(), failure.message()), (5, "event jolt is NaN"));
}

#[test]
fn first_state_is_checked_too() {
    let lift = Lift::new(|rules| rules);
    let (report, failure) = failed(lift.with_roof(0), &lift.folder);
    assert_eq!((report.ticks(), failure.tick()), (0, 0));
}

#[test]
fn panic_in_one_of_the_authors_functions_is_named() {
    let lift = Lift::new(|rules| rules);
    let low = |world: &World| [true; 3][floor(world) as usize];
    for (playtest, name) in [
        (lift.playtest().with_check("low", low), "check `low`"),
        (lift.playtest().with_goal("low", low), "goal `low`"),
        (lift.playtest().with_place(low), "`with_place`"),
        (lift.playtest().with_end(move |world| !low(world)), "`with_end`"),
    ] {
        let (_, failure) = failed(playtest, tempfile::tempdir().unwrap());
        assert!(failure.tick() == 3 && failure.message().contains(&format!("{name} panicked")), "{failure:?}");
    }
}

#[test]
fn failure_that_does_not_repeat_says_so_and_leaves_no_replay() {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let lift = Lift::new(|rules| rules.with(|| assert_ne!(CALLS.fetch_add(1, Relaxed), 300)));
    let (report, failure) = failed(lift.playtest(), &lift.folder);
    assert!(failure.replay().is_none() && report.to_string().contains("DeterminismCheck"), "{report}");
}

#[test]
fn bad_settings_and_unregistered_state_are_errors() {
    let mut lift = Lift::new(|rules| rules);
    let refusal = |playtest: dacapo_playtest::Playtest<'_>| playtest.run("no-such-folder").unwrap_err().to_string();
    assert!(refusal(lift.playtest().with_delta(f32::NAN)).contains("`with_delta`"));
    assert!(refusal(lift.playtest().with_nan_allowed_in("rope")).contains("\"rope\""));
    lift.registry = Registry::new();
    lift.registry.component::<Cable>("cable");
    assert!(refusal(lift.playtest()).contains("Floor"));
}
