//! What runs when: order, conditions, groups, states, failures and the fixed step.

use std::sync::Barrier;
use std::time::Duration;

use dacapo::ErrorKind::*;
use dacapo::prelude::*;
use dacapo::{Button, FixedStep, Threading};

use crate::support::*;

fn tick(game: &Schedule, world: &mut World) -> String {
    game.run(world, 0.25).unwrap();
    take_log(world).join(" ")
}

#[test]
fn each_system_sees_the_commands_of_those_before_it() {
    let count =
        |all: Query<&A>, time: Res<Time>, mut log: ResMut<Log>| log.push(format!("{}@{}", all.count(), time.elapsed()));
    let game = Schedule::new().with(count).with(|mut commands: Commands| _ = commands.spawn(A(0))).with(count);
    let (mut one, mut other) = (logged_world(), logged_world());
    assert_eq!([tick(&game, &mut one), tick(&game, &mut one)], ["0@0.25 1@0.25", "1@0.5 2@0.5"]);
    assert_eq!(tick(&game, &mut other), "0@0.25 1@0.25");
}

#[test]
fn an_error_or_a_panic_names_the_system_stops_the_tick_and_can_be_rewound() {
    fn parse() -> Result<(), std::num::ParseIntError> {
        "x".parse::<u32>().map(drop)
    }
    fn explode(mut all: Query<&mut A>) {
        all.for_each(|a| a.0 = 9);
        quiet_panic();
    }
    let cases = [
        (parse.into_system(), Other, "system `parse` failed: invalid digit"),
        (explode.into_system(), Panic, "system `explode` panicked: planted"),
    ];
    for (system, kind, message) in cases {
        let game = Schedule::new().with(say("before")).with(system).with(|_: &mut World| -> () { unreachable!() });
        let mut world = logged_world();
        let entity = world.spawn(A(1));
        let before = world.snapshot().unwrap();
        assert_error(with_threads(2, || game.with_threading(Threading::Always).run(&mut world, 0.0)), kind, &[message]);
        assert_eq!(take_log(&mut world), ["before"]);
        world.restore(&before).unwrap();
        assert_eq!((tick(&Schedule::new().with(say("on")), &mut world), world.get(entity)), ("on".into(), Some(&A(1))));
    }
}

#[test]
fn a_bad_delta_or_a_nested_tick_is_refused() {
    let mut world = World::new();
    [-1.0, f32::NAN]
        .into_iter()
        .for_each(|delta| assert_error(Schedule::new().run(&mut world, delta), Limit, &["delta"]));
    assert_eq!(world.tick(), 0);
    let nested = Schedule::new().with(|world: &mut World| Schedule::new().run(world, 0.0));
    assert_error(nested.run(&mut world, 0.0), NotAllowed, &["middle of a tick"]);
}

#[test]
fn pausing_and_switching_stop_only_their_systems_and_are_state() {
    let rules = Group::new("rules").with(say("move")).with(Group::new("ai").with(say("think")));
    let (game, mut world) = (Schedule::new().with(rules.pausable()).with(say("menu")), logged_world());
    let start = world.snapshot().unwrap();
    game.switch(&mut world, "ai", false).unwrap();
    assert_eq!(tick(&game, &mut world), "move menu");
    world.insert_resource(Paused);
    assert_eq!(tick(&game, &mut world), "menu");
    world.restore(&start).unwrap();
    assert_eq!(tick(&game, &mut world), "move think menu");
    world.run(|mut commands: Commands| commands.switch("menu", false)).unwrap();
    assert_eq!(tick(&game, &mut world), "move think");
    assert_error(game.switch(&mut world, "IA", true), BadName, &["IA", "ai"]);
}

#[test]
fn a_run_once_system_runs_again_only_after_a_rewind_to_before_it() {
    let (game, mut world) = (Schedule::new().with(say("set up").once()).with(say("play")), logged_world());
    let start = world.snapshot().unwrap();
    assert_eq!([tick(&game, &mut world), tick(&game, &mut world)], ["set up play", "play"]);
    world.restore(&start).unwrap();
    assert_eq!(tick(&game, &mut world), "set up play");
}

#[test]
fn a_group_repeats_while_its_condition_holds_up_to_its_cap() {
    let burning = |all: Query<&A>| all.iter().any(|a| a.0 > 0);
    let burn = Group::new("burn").with(|mut all: Query<&mut A>| all.for_each(|a| a.0 -= 1)).with(say("*"));
    let game = Schedule::new().with(burn.repeat_while(burning, 3)).with(say("out").run_if(not(burning)));
    let mut world = logged_world();
    world.spawn(A(5));
    assert_eq!([(); 3].map(|()| tick(&game, &mut world)), ["* * *", "* * out", "out"]);
}

#[test]
fn a_condition_that_writes_is_refused() {
    let game = Schedule::new().with(say("never").run_if(|_: ResMut<Log>| true));
    assert_error(game.run(&mut logged_world(), 0.0), NotAllowed, &["`never`", "writes Log"]);
}

#[test]
fn leaving_a_state_runs_exits_then_despawns_then_enters() {
    let count = |all: Query<&A>, mut log: ResMut<Log>| log.push(all.count().to_string());
    let build = |mut commands: Commands| _ = commands.spawn_tree(Tree::new(DespawnOnExit("menu")).child(A(0)));
    let transitions = Transitions::new().on_enter("menu", build).on_exit("menu", count).on_enter("play", count);
    let game = Schedule::new().with(transitions).with(say("playing").run_if(in_state("play")));
    let mut world = logged_world();
    world.insert_resource(State::new("menu"));
    assert_eq!([tick(&game, &mut world), tick(&game, &mut world)], ["", ""]);
    world.resource_mut::<State<&str>>().set("play");
    assert_eq!([tick(&game, &mut world), tick(&game, &mut world)], ["1 0 playing", "playing"]);
}

#[test]
fn the_plan_says_what_overlaps_and_what_keeps_the_rest_apart() {
    fn drive(_: Query<&mut A>) {}
    fn aim(_: Query<&mut B>) {}
    fn fire(_: Query<&A>, _: Commands) {}
    fn score(_: Res<Log>) {}
    let game = Schedule::new().with(drive).with(aim.pausable()).with(fire).with(Group::new("end").with(score));
    let plan = "1. drive | aim [pausable]\n\
                2. fire  (after `drive`: one reads and one writes A)\n\
                3. end/score  (after `fire`: its commands come first)\n";
    assert_eq!(game.to_string(), plan);
}

#[test]
fn timing_is_read_for_each_system_once_it_is_switched_on() {
    let game = Schedule::new().with((|| std::thread::sleep(Duration::from_millis(1))).named("nap"));
    let time = || game.run(&mut World::new(), 0.0).and_then(|()| game.systems()).unwrap()[0].time();
    assert_eq!(time(), Duration::ZERO);
    game.set_timing(true);
    assert!(time() >= Duration::from_millis(1));
}

#[test]
#[cfg(feature = "parallel")]
fn systems_that_do_not_conflict_really_overlap() {
    // Neither can return until both have started.
    static BOTH: Barrier = Barrier::new(2);
    let game = Schedule::new().with(|_: Query<&mut A>| _ = BOTH.wait()).with(|_: Query<&mut B>| _ = BOTH.wait());
    with_threads(2, || game.with_threading(Threading::Always).run(&mut World::new(), 0.0)).unwrap();
}

#[test]
fn the_fixed_step_neither_loses_nor_doubles_a_press() {
    let (mut step, mut ticks) = (FixedStep::new(0.25).with_max_ticks(3), String::new());
    let tap = Button::new(false, true);
    for (seconds, button) in
        [(0.125, tap), (0.5, Button::default()), (0.0, tap), (0.0, tap), (100.0, Button::default())]
    {
        let note = |button: Button, _| -> Result {
            ticks.push(if button.was_pressed() { 'x' } else { '.' });
            Ok(())
        };
        step.advance(seconds, button, note).unwrap();
        ticks.push('|');
    }
    assert_eq!((ticks.as_str(), step.fraction()), ("|x.|||xx.|", 0.5));
}

#[test]
fn an_observer_is_told_of_each_system_that_ran_and_sees_what_it_did() {
    let is_odd = |time: Res<Time>| time.tick() % 2 == 1;
    let game = Schedule::new().with(say("odd").run_if(is_odd)).with(say("even").run_if(not(is_odd))).with(say("each"));
    let (mut world, mut seen) = (logged_world(), Vec::new());
    for _ in 0..2 {
        let note = |name: &str, world: &mut World| seen.push(format!("{name} {}", world.resource::<Log>().len()));
        game.run_observed(&mut world, 0.0, note).unwrap();
    }
    assert_eq!(seen, ["odd 1", "each 2", "even 3", "each 4"]);
}
