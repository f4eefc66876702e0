//! Conditions that read events and changes, partial reads, and tracked and derived resources.

use dacapo::data::{DeltaSender, DeterminismCheck, Replica, json};
use dacapo::{ErrorKind, ResChanged, Retention, prelude::*, rebuild_resource};
use serde::{Deserialize, Serialize};

use crate::{reloaded, says};

#[derive(Event, Clone, Serialize, Deserialize)]
struct Job(u32);

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Log(Vec<u32>);

#[derive(Resource, Clone, PartialEq, Debug, Serialize, Deserialize)]
#[resource(tracked)]
struct Wind {
    speed: f32,
}

#[derive(Component, Clone, PartialEq, Debug, Serialize, Deserialize)]
#[component(tracked)]
struct Health(u32);

fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.event::<Job>("job").resource::<Log>("log").resource::<Wind>("wind").component::<Health>("health");
    registry
}

fn new_world() -> World {
    let mut world = World::new();
    world.insert_resource(Log::default());
    world
}

/// Runs a tick, and returns what it logged.
fn tick(game: &Schedule, world: &mut World) -> Vec<u32> {
    game.run(world, 0.1).unwrap();
    std::mem::take(&mut world.resource_mut::<Log>().0)
}

fn any_job(jobs: EventReader<Job>) -> bool {
    !jobs.is_empty()
}

fn work(mut jobs: EventReader<Job>, mut log: ResMut<Log>) {
    log.0.push(jobs.read().count() as u32);
}

#[test]
fn a_condition_sees_each_event_once_and_takes_none_from_its_system() {
    let big_job = |mut jobs: EventReader<Job>| jobs.read().any(|job| job.0 > 5);
    let idle = (|mut log: ResMut<Log>| log.0.push(100)).run_if(not(any_job));
    let (game, mut world) = (Schedule::new().with(work.run_if(big_job)).with(idle), new_world());
    assert_eq!(tick(&game, &mut world), [100]);
    world.send(Job(1));
    assert!(tick(&game, &mut world).is_empty());
    world.send(Job(9));
    assert_eq!(tick(&game, &mut world), [2]);
    assert_eq!(tick(&game, &mut world), [100]);
}

#[test]
fn news_waits_while_something_else_holds_the_system_back_and_survives_a_save() {
    let hurt = |hurt: Query<(), Changed<Health>>| !hurt.is_empty();
    let third = |time: Res<Time>| time.tick().is_multiple_of(3);
    let (game, mut world) =
        (Schedule::new().with(work.run_if(any_job).run_if(hurt).run_if(third).pausable()), new_world());
    world.send(Job(0));
    world.spawn(Health(1));
    for number in 1..=9 {
        _ = if number == 3 { world.insert_resource(Paused) } else { world.remove_resource::<Paused>() };
        world = reloaded(&registry(), &world);
        assert_eq!(tick(&game, &mut world).len(), usize::from(number == 6), "tick {number}");
    }
    let twice = Schedule::new().with((|| {}).named("idle").run_if(any_job)).with((|| {}).named("idle").run_if(any_job));
    says(twice.systems().unwrap_err(), &["system `idle` is added twice"]);
}

fn halving(cap: u32) -> Group {
    fn halve(mut jobs: EventReader<Job>, mut more: EventWriter<Job>, mut log: ResMut<Log>) {
        for &Job(size) in jobs.read() {
            log.0.push(size);
            more.send_batch((size > 1).then_some(Job(size / 2)));
        }
    }
    Group::new("chain").with(halve).repeat_while(any_job, cap)
}

#[test]
fn a_group_repeats_while_there_are_events_and_what_the_cap_leaves_goes_on_in_the_next_tick() {
    let (game, mut world) =
        (Schedule::new().with(halving(3).on_cap(|mut log: ResMut<Log>| log.0.push(0))), new_world());
    world.send(Job(32));
    assert_eq!(tick(&game, &mut world), [32, 16, 8, 0]);
    assert_eq!(tick(&game, &mut world), [4, 2, 1]);
    assert!(tick(&game, &mut world).is_empty());

    let game = Schedule::new().with(halving(1).on_cap((|| Err::<(), _>("too many")).named("give_up")));
    says(&game, &["up to 1 times while any_job:\n   1. chain/halve\nif that reaches its cap:\n   2. chain/give_up"]);
    world.send(Job(2));
    says(game.run(&mut world, 0.0).unwrap_err(), &["system `give_up` failed: too many"]);
    let capless = Schedule::new().with(Group::new("plain").on_cap(|| {}));
    assert_eq!(capless.systems().unwrap_err().kind(), ErrorKind::NotAllowed);
}

#[test]
fn a_reader_can_take_some_events_and_keep_the_rest() {
    let budget = |mut jobs: EventReader<Job>, mut log: ResMut<Log>| {
        let small = jobs.peek().take_while(|job| job.0 < 5).count();
        log.0.extend(jobs.read_at_most(small.clamp(1, 2)).map(|job| job.0));
    };
    let (game, mut world) = (Schedule::new().with(budget), new_world());
    world.set_retention::<Job>(Retention::default().until_read_keeping_ticks(0).with_count(5));
    assert!(tick(&game, &mut world).is_empty());
    [0, 1, 2, 3, 9, 4].into_iter().for_each(|job| world.send(Job(job)));
    assert_eq!([(); 5].map(|()| tick(&game, &mut world)), [vec![1, 2], vec![3], vec![9], vec![4], vec![]]);
}

fn feel(wind: ResChanged<Wind>, mut log: ResMut<Log>) {
    log.0.push(wind.happened().into());
}

#[test]
fn a_tracked_resource_agrees_with_a_plain_model_through_rewinds_forks_and_loads() {
    let (registry, game) = (registry(), Schedule::new().with(feel));
    for seed in 0..20 {
        let (mut rng, mut world) = (fastrand::Rng::with_seed(seed), new_world());
        // The value, and the one that the reader last saw.
        let (mut model, mut past) = ((None, None), Vec::new());
        for _ in 0..80 {
            let speed = [0.0, 1.0, f32::NAN][rng.usize(..3)];
            match rng.u32(..12) {
                0 | 1 => (_, model.0) = (world.insert_resource(Wind { speed }), Some(speed.to_bits())),
                2 if model.0.is_some() => {
                    (world.resource_mut::<Wind>().speed, model.0) = (speed, Some(speed.to_bits()))
                }
                3 => (_, model.0) = (world.remove_resource::<Wind>(), None),
                4 => past.push((world.snapshot().unwrap(), registry.save_bytes(&world).unwrap(), model)),
                5 | 6 if !past.is_empty() => {
                    let (snapshot, save, then) = &past[rng.usize(..past.len())];
                    if rng.bool() {
                        world.restore(snapshot).unwrap()
                    } else {
                        registry.load_bytes(&mut world, save).unwrap()
                    }
                    model = *then;
                }
                _ => {
                    let mut copies = [world.fork().unwrap(), reloaded(&registry, &world)];
                    assert_eq!(tick(&game, &mut world), [u32::from(model.0 != model.1)], "seed {seed}");
                    model.1 = model.0;
                    for copy in &mut copies {
                        tick(&game, copy);
                        assert_eq!(registry.checksum(copy).unwrap(), registry.checksum(&mut world).unwrap());
                    }
                }
            }
        }
    }
}

#[test]
fn a_system_is_told_of_others_writes_to_a_resource_in_the_same_tick_but_not_of_its_own() {
    fn gust(changed: ResChanged<Wind>, mut wind: ResMut<Wind>, time: Res<Time>) {
        assert_eq!(changed.happened(), time.tick() == 1);
        wind.speed = (time.tick() / 3) as f32;
    }
    let jobs = |mut jobs: EventWriter<Job>, time: Res<Time>| jobs.send(Job(time.tick() as u32));
    let windy = |wind: ResChanged<Wind>| wind.happened();
    let game = Schedule::new().with(gust).with(feel).with(jobs).with(work.run_if(windy)).with(halving(2));
    let start = || {
        let mut world = new_world();
        world.insert_resource(Wind { speed: 0.0 });
        world
    };
    let mut world = start();
    assert_eq!([(); 4].map(|()| tick(&game, &mut world)[0]), [1, 0, 1, 0]);
    DeterminismCheck::new(&registry(), &game).with_ticks(7).run(start).unwrap();
}

#[test]
fn a_tracked_resource_migrates_and_reaches_scenes_and_clients_as_one_value() {
    #[derive(Resource, Clone, PartialEq, Debug, Serialize, Deserialize)]
    #[resource(tracked)]
    struct Breeze {
        knots: f32,
    }

    let (old, game, mut world) = (registry(), Schedule::new().with(feel), new_world());
    world.insert_resource(Wind { speed: 2.0 });
    tick(&game, &mut world);
    assert!(old.resources().eq(["log", "paused", "wind"]) && !old.dump(&world).unwrap().contains("tracked"));

    let (mut client, mut seen) = (World::new(), Vec::new());
    let now = world.snapshot().unwrap();
    Replica::new().apply(&old, &mut client, &DeltaSender::new(&old).delta(&world, &now).unwrap()).unwrap();
    let mut view = View::new().with(|wind: ResChanged<Wind>| seen.push(wind.happened()));
    view.run(&mut client).and(view.run(&mut client)).unwrap();
    drop(view);
    assert_eq!(seen, [true, false]);

    let (save, mut new) = (old.save_bytes(&world).unwrap(), Registry::new());
    new.resource::<Log>("log").clone().dropped("wind").load_bytes(&mut World::new(), &save).unwrap();
    new.resource::<Breeze>("breeze").renamed_from::<Breeze>("wind").upgrade::<Breeze>(1, |value| {
        *value = json!({ "knots": value["speed"] });
        Ok(())
    });
    new.load_bytes(&mut world, &save).unwrap();
    let feel = |breeze: ResChanged<Breeze>, mut log: ResMut<Log>| log.0.push(breeze.happened().into());
    assert_eq!(tick(&Schedule::new().with(feel.named("feel")), &mut world), [0]);
    assert_eq!(world.resource::<Breeze>(), &Breeze { knots: 2.0 });
}

#[test]
fn a_derived_resource_is_rebuilt_only_when_it_is_missing_by_a_tick_or_a_view() {
    #[derive(Resource)]
    #[resource(derived)]
    struct Census(usize);

    let census = || rebuild_resource(|world: &World| Census(world.len()));
    let (game, mut world) = (Schedule::new().with(census()), new_world());
    tick(&game, &mut world);
    world.spawn(());
    tick(&game, &mut world);
    assert_eq!(world.resource::<Census>().0, 0);
    let now = world.snapshot().unwrap();
    world.restore(&now).and_then(|()| View::new().with(census()).run(&mut world)).unwrap();
    assert_eq!(world.resource::<Census>().0, 1);
}
