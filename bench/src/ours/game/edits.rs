//! The Game rows that spawn, despawn, insert and remove.

use harness::game::{IDLE_SYSTEMS, NAMES};
use harness::model::Tally;
use harness::with_shot;

use super::*;

#[derive(Resource, Clone)]
struct OddRound(bool);

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::GameRetarget, "Commands::insert", retarget);
    roster.enter(Job::GameCommands, "Commands", commands);
    roster.enter(Job::GameNamed, "spawn, despawn", named);
    roster.enter(Job::GameNewWorld, "spawn", new_world);
    roster.enter(Job::GameIdleTables, "Schedule", idle_tables);
    roster.enter(Job::BatchInsertRemove, "insert_all, remove_all", batch_insert_remove);
    roster.enter(Job::BatchDespawn, "despawn_all", batch_despawn);
}

/// A trial that does something and undoes it, and whose world is recorded between rounds.
fn there_and_back<S: 'static>(
    state: (World, S),
    there: impl Fn(&mut (World, S)) + Copy + 'static,
    back: impl Fn(&mut (World, S)) + Copy + 'static,
    digest: fn(&mut World) -> u64,
) -> Trial {
    let mut record = recorder();
    Trial::prepared_there_and_back(state, move |(world, _)| record(world), there, back, move |(world, _)| digest(world))
}

/// The digest of the shots, and of who has an `Extra`.
fn digest_edits(world: &mut World) -> u64 {
    let shots: u64 = world.query::<(&Spot, &Speed, &Life)>().iter().map(digest_dot).sum();
    shots ^ model::digest(world.query::<(&Position, &Extra)>().iter().map(|(position, extra)| (position.0, extra.0)))
}

fn spawn_shots(world: &mut World, count: usize) {
    (0..count).for_each(|number| with_shot!(number, |shot| world.spawn(shot)));
}

fn retarget(size: usize) -> Trial {
    let (mut world, entities) = linked(size, Targets);
    world.insert_resource(OddRound(false));
    let aim =
        move |movers: Query<(Entity, &Number), With<Velocity>>, mut odd: ResMut<OddRound>, mut commands: Commands| {
            odd.0 = !odd.0;
            for (mover, number) in &movers {
                commands.insert(mover, Targets(entities[game::target(number.0 as usize, odd.0, size)]));
            }
        };
    recorded_ticks(world, Schedule::new().with(aim), |world| {
        let (links, places) = (world.query_ref::<(&Position, &Targets), ()>(), world.query_ref::<&Position, ()>());
        model::digest(links.iter().map(|(position, target)| (position.0, places.get(target.0).unwrap().0)))
    })
}

fn commands(size: usize) -> Trial {
    fn clear(shots: Query<Entity, With<Life>>, holders: Query<Entity, With<Extra>>, mut commands: Commands) {
        shots.iter().for_each(|shot| commands.despawn(shot));
        holders.iter().for_each(|holder| commands.remove::<Extra>(holder));
    }
    let plan = game::world(size);
    let (world, entities) = build(&plan);
    let picks = Vec::from_iter(game::some_movers(&plan).into_iter().map(|number| entities[number]));
    let add = move |mut commands: Commands| {
        (0..picks.len()).for_each(|number| _ = commands.spawn(dot(game::shot(number))));
        picks.iter().for_each(|&pick| commands.insert(pick, Extra(1.0)));
    };
    there_and_back(
        (world, [Schedule::new().with(add), Schedule::new().with(clear)]),
        |(world, [add, _])| add.run(world, 1.0 / 60.0).unwrap(),
        |(world, [_, clear])| clear.run(world, 1.0 / 60.0).unwrap(),
        digest_edits,
    )
}

fn named(size: usize) -> Trial {
    there_and_back(
        (game_world(size).0, (NAMES.map(Name::new), Vec::new())),
        move |(world, (names, shots))| {
            shots.extend((0..size / 4).map(|number| world.spawn((names[number % 3].clone(), dot(game::shot(number))))));
        },
        |(world, (_, shots))| shots.drain(..).for_each(|shot| world.despawn(shot).unwrap()),
        |world| model::digest(world.query::<(&Name, &Spot)>().iter().map(|(name, spot)| (name.len() as f32, spot.0.x))),
    )
}

fn new_world(size: usize) -> Trial {
    let make = move || {
        let mut world = World::new();
        spawn_shots(&mut world, size);
        let sum = world.query::<&Spot>().iter().fold(Tally::default(), |sum, spot| sum.with(spot.0.x));
        (world, sum)
    };
    Trial::making(make, |(world, sum)| digest_edits(world) ^ sum.digest())
}

pub fn idle_tables(count: usize) -> Trial {
    fn sweep(shots: Query<Entity, With<Life>>, mut commands: Commands) {
        shots.iter().for_each(|shot| commands.despawn(shot));
    }
    let schedule = (0..IDLE_SYSTEMS).fold(Schedule::new(), |schedule, _| schedule.with(sweep));
    let tick = |(world, schedule): &mut (World, Schedule)| schedule.run(world, 1.0 / 60.0).unwrap();
    let (state, mut record) = ((build(&game::many_tables(count)).0, schedule), recorder());
    // Given something to do, the systems must do it.
    let digest = move |state: &mut (World, Schedule)| {
        spawn_shots(&mut state.0, 8);
        tick(state);
        digest_edits(&mut state.0) ^ digest_positions(&mut state.0)
    };
    Trial::prepared(state, move |(world, _)| record(world), tick, digest)
}

fn batch_insert_remove(size: usize) -> Trial {
    there_and_back(
        (game_world(size).0, ()),
        |(world, ())| _ = world.insert_all::<(With<Velocity>, Without<Frozen>)>(Extra(1.0)).unwrap(),
        |(world, ())| _ = world.remove_all::<With<Extra>, Extra>().unwrap(),
        digest_edits,
    )
}

fn batch_despawn(size: usize) -> Trial {
    let mut record = recorder();
    let prepare = move |world: &mut World| {
        spawn_shots(world, size / 4);
        record(world);
    };
    let run = |world: &mut World| _ = world.despawn_all::<With<Life>>().unwrap();
    Trial::prepared(game_world(size).0, prepare, run, |world| digest_edits(world) ^ digest_positions(world))
}
