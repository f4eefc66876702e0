//! Triggered events, the order of a chain reaction, and what ends one.

use std::collections::VecDeque;

use dacapo::{ErrorKind, Observer, On, lifecycle::Add, prelude::*};

use crate::support::{A, Log, assert_error, logged_world, panics, quiet_panic, say, take_log};

#[derive(Event, Clone)]
struct Ping(u32);

#[derive(Event, Clone)]
struct Pong;

#[derive(Relation, Clone)]
struct Next(Entity);

fn log_ping(ping: On<Ping>, mut log: ResMut<Log>) {
    log.push(format!("ping {}", ping.0));
}

#[test]
fn observers_run_in_the_order_added_and_see_each_others_changes_to_the_event() {
    let mut world = logged_world();
    world.trigger(Ping(0)).unwrap();
    world.observe(log_ping).unwrap();
    world.observe(|mut ping: On<Ping>| ping.0 *= 2).unwrap();
    world.observe(|ping: On<Ping>, world: &mut World| world.resource_mut::<Log>().push(ping.0.to_string())).unwrap();
    world.trigger(Ping(4)).unwrap();
    world.trigger(Pong).unwrap();
    assert_eq!(take_log(&mut world), ["ping 4", "8"]);
    assert_eq!(world.events::<Ping>().count(), 0);
}

#[test]
fn a_trigger_takes_its_turn_among_commands_and_the_chain_ends_before_the_next_system() {
    let mut world = logged_world();
    let target = world.spawn(A(7));
    let look = |on: On<Pong>, all: Query<&A>, mut commands: Commands| {
        commands.trigger(Ping(all.get(on.entity()).unwrap().0));
    };
    world.observe(look).and(world.observe(log_ping)).unwrap();
    let strike = move |mut commands: Commands| {
        commands.insert(target, A(8));
        commands.trigger_on(target, Pong);
        commands.despawn(target);
        commands.trigger_on(target, Pong);
        commands.trigger(Ping(1));
    };
    Schedule::new().with(strike).with(say("next")).run(&mut world, 0.0).unwrap();
    assert_eq!(take_log(&mut world), ["ping 1", "ping 8", "next"]);
    assert_error(world.trigger_on(target, Pong), ErrorKind::NoSuchEntity, &[]);
}

#[test]
fn random_chains_are_handled_first_in_first_out_with_commands_or_the_whole_world() {
    // What an observer triggers in answer to a number.
    let answers = |seed: u64, observer: u64, number: u32| {
        let mut rng = fastrand::Rng::with_seed(seed << 20 | observer << 10 | u64::from(number));
        Vec::from_iter((0..rng.u32(..3)).map(|_| rng.u32(..=number / 2)).filter(|_| number > 0))
    };
    for seed in 0..60 {
        let mut world = logged_world();
        for observer in 0..3 {
            let queued = move |ping: On<Ping>, mut log: ResMut<Log>, mut commands: Commands| {
                log.push(format!("{observer}:{}", ping.0));
                for next in answers(seed, observer, ping.0) {
                    commands.spawn(A(next));
                    commands.trigger(Ping(next));
                }
            };
            let direct = move |ping: On<Ping>, world: &mut World| {
                world.resource_mut::<Log>().push(format!("{observer}:{}", ping.0));
                answers(seed, observer, ping.0).into_iter().try_for_each(|next| {
                    world.spawn(A(next));
                    world.trigger(Ping(next))
                })
            };
            if seed >> observer & 1 == 0 { world.observe(queued) } else { world.observe(direct) }.unwrap();
        }
        world.run(|mut commands: Commands| [40, 9].into_iter().for_each(|it| commands.trigger(Ping(it)))).unwrap();

        let (mut waiting, mut expected) = (VecDeque::from([40, 9]), Vec::new());
        while let Some(number) = waiting.pop_front() {
            for observer in 0..3 {
                expected.push(format!("{observer}:{number}"));
                waiting.extend(answers(seed, observer, number));
            }
        }
        assert_eq!(world.len(), expected.len() / 3 - 2, "seed {seed}");
        assert_eq!(take_log(&mut world), expected, "seed {seed}");
    }
}

#[test]
fn an_event_passes_up_until_it_is_stopped_and_goes_round_a_cycle_once() {
    let mut world = logged_world();
    let ship = world.spawn(A(0));
    let turret = world.spawn((A(1), ChildOf(ship)));
    let barrel = world.spawn((A(2), ChildOf(turret)));
    let shield = |mut ping: On<Ping>, parts: Query<&A>| {
        if parts.get(ping.entity()) == Some(&A(ping.0)) {
            ping.stop();
        }
    };
    let note = move |ping: On<Ping>, parts: Query<&A>, mut log: ResMut<Log>| {
        assert_eq!(ping.origin(), Some(barrel));
        log.push(parts.get(ping.entity()).unwrap().0.to_string());
    };
    world.observe(shield).and(world.observe(note)).unwrap();
    world.trigger_up::<ChildOf>(barrel, Ping(9)).unwrap();
    assert_eq!(take_log(&mut world), ["2", "1", "0"]);
    world.run(move |mut commands: Commands| commands.trigger_up::<ChildOf>(barrel, Ping(1))).unwrap();
    assert_eq!(take_log(&mut world), ["2", "1"]);
    world.trigger_on(barrel, Ping(9)).unwrap();
    assert_eq!(take_log(&mut world), ["2"]);

    for (from, to) in [(barrel, ship), (ship, turret), (turret, ship)] {
        world.insert(from, Next(to)).unwrap();
    }
    world.trigger_up::<Next>(barrel, Ping(9)).unwrap();
    assert_eq!(take_log(&mut world), ["2", "0", "1"]);
}

#[test]
fn a_runaway_chain_is_an_error_that_names_the_loop_and_leaves_nothing_pending() {
    #[derive(Event, Clone)]
    struct Serve;

    fn serve(_: On<Serve>, mut commands: Commands) {
        commands.trigger(Pong);
    }
    fn ping(_: On<Ping>, mut commands: Commands) {
        commands.trigger(Pong);
    }
    fn pong(_: On<Pong>, mut commands: Commands) {
        commands.trigger(Ping(0));
    }
    fn cheer(_: On<Pong>, mut commands: Commands) {
        commands.queue(|_| {});
    }
    let mut world = World::new();
    world.observe(serve).and(world.observe(ping)).and(world.observe(pong)).and(world.observe(cheer)).unwrap();
    let game = Schedule::new().with((|mut commands: Commands| commands.trigger(Serve)).named("start").once());
    let parts = ["system `start` failed", "after 10000 rounds: `ping` sets off `pong` sets off `ping`\n"];
    assert_error(game.run(&mut world, 0.0), ErrorKind::Limit, &parts);
    world.run(|mut commands: Commands| _ = commands.spawn(())).unwrap();
}

#[test]
fn a_chain_that_multiplies_is_stopped_early() {
    fn split(_: On<Pong>, mut commands: Commands) {
        (0..200).for_each(|_| commands.trigger(Pong));
    }
    let mut world = World::new();
    world.observe(split).unwrap();
    assert_error(world.trigger(Pong), ErrorKind::Limit, &["commands: `split` sets off `split`"]);
}

#[test]
fn a_long_chain_costs_no_stack() {
    let mut world = World::new();
    let grow = |added: On<Add<A>>, world: &mut World| {
        let left = world.get::<A>(added.entity()).unwrap().0;
        if left > 0 {
            world.spawn(A(left - 1));
        }
    };
    world.observe(grow).unwrap();
    world.spawn(A(9000));
    assert_eq!(world.len(), 9001);
}

#[test]
fn a_failure_names_the_observer_ends_the_chain_and_gives_back_its_ids() {
    fn eager(_: On<Pong>, mut commands: Commands) {
        commands.spawn(A(0));
    }
    fn fussy(_: On<Pong>, mut commands: Commands) -> Result<(), &'static str> {
        commands.spawn(A(1));
        Err("no")
    }
    let mut world = logged_world();
    world.observe(eager).and(world.observe(fussy)).and(world.observe(log_ping)).unwrap();
    let start = |mut commands: Commands| {
        commands.trigger(Pong);
        commands.trigger(Ping(0));
    };
    let outcome = Schedule::new().with(start.named("start")).run(&mut world, 0.0);
    assert_error(outcome, ErrorKind::Other, &["system `start` failed: observer `fussy` failed: no"]);
    assert_eq!((world.len(), take_log(&mut world).len()), (0, 0));
    let mut indices = [world.spawn(()).index(), world.spawn(()).index()];
    indices.sort_unstable();
    assert_eq!(indices, [0, 1]);
    world.trigger(Ping(1)).unwrap();
    assert_eq!(take_log(&mut world), ["ping 1"]);
}

#[test]
fn a_panic_is_an_error_where_one_can_be_returned() {
    let mut world = logged_world();
    let crash = |_: On<Add<A>>| -> () { quiet_panic() };
    world.observe(Observer::new(crash).named("crash")).and(world.observe(log_ping)).unwrap();
    let parts = ["observer `crash` panicked: planted"];
    assert_error(world.run(|mut commands: Commands| _ = commands.spawn(A(0))), ErrorKind::Panic, &parts);
    assert_error(world.run(|world: &mut World| _ = world.spawn(A(0))), ErrorKind::Panic, &parts);
    assert!(panics(|| _ = world.spawn(A(0))));

    world.observe(|_: On<Pong>, mut commands: Commands| commands.queue(|_| quiet_panic())).unwrap();
    assert!(panics(|| _ = world.trigger(Pong)));
    world.trigger(Ping(1)).unwrap();
    assert_eq!((world.len(), take_log(&mut world)), (3, vec!["ping 1".to_owned()]));
}

#[test]
fn misuse_is_refused_with_the_observers_name() {
    fn listen(_: On<Ping>, _: EventReader<Pong>) {}
    fn clash(_: On<Ping>, _: Query<&A>, _: Query<&mut A>) {}
    fn needy(_: On<Pong>, _: Res<Log>) {}
    fn nosy(ping: On<Ping>) {
        ping.entity();
    }
    let mut world = World::new();
    assert_error(world.observe(listen), ErrorKind::NotAllowed, &["observer `listen` reads events or changes"]);
    assert_error(world.observe(clash), ErrorKind::Conflict, &["observer `clash` reads A in one query"]);
    world.observe(needy).and(world.observe(nosy)).unwrap();
    assert_error(world.trigger(Pong), ErrorKind::MissingResource, &["observer `needy`", "Log"]);
    assert_error(world.trigger(Ping(0)), ErrorKind::Panic, &["observer `nosy`", "use `trigger_on`"]);
}

#[test]
fn later_systems_are_told_of_an_observers_writes_and_events() {
    #[derive(Component, Clone, PartialEq, Debug)]
    #[component(tracked)]
    struct Health(u32);

    let mut world = logged_world();
    let [knight, _] = [1, 1].map(|health| world.spawn(Health(health)));
    let wound = |on: On<Pong>, mut units: Query<&mut Health>, mut pings: EventWriter<Ping>| {
        units.get_mut(on.entity()).unwrap().0 += 1;
        pings.send(Ping(0));
    };
    world.observe(wound).unwrap();
    let watch = |hurt: Query<(), Changed<Health>>, mut pings: EventReader<Ping>, mut log: ResMut<Log>| {
        log.push(format!("{} {}", hurt.count(), pings.read().count()));
    };
    let game = Schedule::new().with(move |mut commands: Commands| commands.trigger_on(knight, Pong)).with(watch);
    (0..2).for_each(|_| game.run(&mut world, 0.0).unwrap());
    assert_eq!(take_log(&mut world), ["2 1", "1 1"]);
}

#[test]
fn a_fork_has_the_observers_and_one_can_be_added_while_another_runs() {
    let mut world = logged_world();
    world.observe(|_: On<Ping>, world: &mut World| world.observe(log_ping)).unwrap();
    let mut fork = world.fork().unwrap();
    (0..3).for_each(|number| fork.trigger(Ping(number)).unwrap());
    assert_eq!(take_log(&mut fork), ["ping 1", "ping 2", "ping 2"]);
    assert!(take_log(&mut world).is_empty());
}
