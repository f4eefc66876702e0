//! The Game rows that spawn, despawn, insert and remove.

use harness::game::{IDLE_SYSTEMS, NAMES};
use harness::model::Tally;
use harness::with_shot;

use super::*;

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::GameRetarget, "insert", retarget::<false>);
    roster.enter(Job::GameRetarget, "insert_batch", retarget::<true>);
    roster.enter(Job::GameCommands, "one by one", commands::<false>);
    roster.enter(Job::GameCommands, "spawn_batch, insert_batch, despawn_all", commands::<true>);
    roster.enter(Job::GameNamed, "spawn, despawn", named);
    roster.enter(Job::GameNewWorld, "spawn", new_world);
    roster.enter(Job::GameIdleTables, "one thread", idle_tables);
    roster.enter(Job::BatchInsertRemove, "insert_batch, remove", batch_insert_remove);
    roster.enter(Job::BatchDespawn, "despawn", batch_despawn::<false>);
    roster.enter(Job::BatchDespawn, "despawn_all", batch_despawn::<true>);
}

/// The digest of the shots, and of who has an `Extra`.
fn digest_edits(world: &mut World) -> u64 {
    let shots: u64 = world.query::<(&Spot, &Speed, &Life)>().iter(world).map(digest_dot).sum();
    shots ^ model::digest(world.query::<(&Position, &Extra)>().iter(world).map(|(at, extra)| (at.0, extra.0)))
}

fn spawn_shots(world: &mut World, count: usize) {
    (0..count).for_each(|number| with_shot!(number, |shot| world.spawn(shot)));
}

fn retarget<const BATCH: bool>(size: usize) -> Trial {
    let (world, entities) = linked(size, Targets);
    let aim = move |movers: Query<(Entity, &Number), With<Velocity>>, mut odd: Local<bool>, mut commands: Commands| {
        *odd = !*odd;
        let link = |number: &Number| Targets(entities[game::target(number.0 as usize, *odd, size)]);
        let links = movers.iter().map(|(mover, number)| (mover, link(number)));
        if BATCH {
            commands.insert_batch(Vec::from_iter(links));
        } else {
            links.for_each(|(mover, link)| _ = commands.entity(mover).insert(link));
        }
    };
    let mut schedule = schedule_of(aim);
    let run = move |world: &mut World| {
        schedule.run(world);
        world.clear_trackers();
    };
    Trial::new(world, run, |world| {
        let mut links = world.query::<(&Position, &Targets)>();
        model::digest(links.iter(world).map(|(at, target)| (at.0, world.get::<Position>(target.0).unwrap().0)))
    })
}

fn commands<const BATCH: bool>(size: usize) -> Trial {
    let plan = game::world(size);
    let (world, entities) = build(&plan);
    let picks = Vec::from_iter(game::some_movers(&plan).into_iter().map(|number| entities[number]));
    let add = move |mut commands: Commands| {
        let shots = (0..picks.len()).map(|number| dot(game::shot(number)));
        if BATCH {
            commands.spawn_batch(shots);
            commands.insert_batch(Vec::from_iter(picks.iter().map(|&pick| (pick, Extra(1.0)))));
        } else {
            shots.for_each(|shot| _ = commands.spawn(shot));
            picks.iter().for_each(|&pick| _ = commands.entity(pick).insert(Extra(1.0)));
        }
    };
    let clear = |shots: Query<Entity, With<Life>>, holders: Query<Entity, With<Extra>>, mut commands: Commands| {
        if BATCH {
            commands.despawn_all::<With<Life>>();
        } else {
            shots.iter().for_each(|shot| commands.entity(shot).despawn());
        }
        holders.iter().for_each(|holder| _ = commands.entity(holder).remove::<Extra>());
    };
    Trial::there_and_back(
        (world, schedule_of(add), schedule_of(clear)),
        |(world, add, _)| add.run(world),
        |(world, _, clear)| {
            clear.run(world);
            world.clear_trackers();
        },
        |(world, ..)| digest_edits(world),
    )
}

fn named(size: usize) -> Trial {
    Trial::there_and_back(
        (game_world(size).0, NAMES.map(Name::new), Vec::new()),
        move |(world, names, shots)| {
            let shot = |number: usize| (names[number % 3].clone(), dot(game::shot(number)));
            shots.extend((0..size / 4).map(|number| world.spawn(shot(number)).id()));
        },
        |(world, _, shots)| {
            shots.drain(..).for_each(|shot| assert!(world.despawn(shot)));
            world.clear_trackers();
        },
        |(world, ..)| {
            model::digest(world.query::<(&Name, &Spot)>().iter(world).map(|(name, spot)| (name.len() as f32, spot.0.x)))
        },
    )
}

fn new_world(size: usize) -> Trial {
    let make = move || {
        let mut world = World::new();
        spawn_shots(&mut world, size);
        let sum = world.query::<&Spot>().iter(&world).fold(Tally::default(), |sum, spot| sum.with(spot.0.x));
        (world, sum)
    };
    Trial::making(make, |(world, sum)| digest_edits(world) ^ sum.digest())
}

fn idle_tables(count: usize) -> Trial {
    fn sweep(shots: Query<Entity, With<Life>>, mut commands: Commands) {
        shots.iter().for_each(|shot| commands.entity(shot).try_despawn());
    }
    let mut schedule = one_thread();
    (0..IDLE_SYSTEMS).for_each(|_| _ = schedule.add_systems(sweep));
    let digest = |(world, schedule): &mut (World, Schedule)| {
        spawn_shots(world, 8);
        schedule.run(world);
        digest_edits(world) ^ digest_positions(world)
    };
    Trial::new((build(&game::many_tables(count)).0, schedule), |(world, schedule)| schedule.run(world), digest)
}

fn batch_insert_remove(size: usize) -> Trial {
    let mut world = game_world(size).0;
    let thawed = world.query_filtered::<Entity, (With<Velocity>, Without<Frozen>)>();
    let holders = world.query_filtered::<Entity, With<Extra>>();
    Trial::there_and_back(
        (world, thawed, holders, Vec::new()),
        |(world, thawed, _, matches)| {
            matches.extend(thawed.iter(world));
            world.insert_batch(matches.drain(..).rev().map(|entity| (entity, Extra(1.0))));
        },
        |(world, _, holders, matches)| {
            matches.extend(holders.iter(world));
            matches.drain(..).rev().for_each(|entity| _ = world.entity_mut(entity).remove::<Extra>());
            world.clear_trackers();
        },
        |(world, ..)| digest_edits(world),
    )
}

fn batch_despawn<const ONE_CALL: bool>(size: usize) -> Trial {
    let mut world = game_world(size).0;
    let (mut shots, mut matches) = (world.query_filtered::<Entity, With<Life>>(), Vec::new());
    let prepare = move |world: &mut World| {
        world.clear_trackers();
        spawn_shots(world, size / 4);
    };
    let run = move |world: &mut World| {
        if ONE_CALL {
            world.despawn_all::<With<Life>>();
        } else {
            matches.extend(shots.iter(world));
            matches.drain(..).rev().for_each(|shot| assert!(world.despawn(shot)));
        }
    };
    Trial::prepared(world, prepare, run, |world| digest_edits(world) ^ digest_positions(world))
}
