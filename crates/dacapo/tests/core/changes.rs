//! A change filter sees values that differ, not borrows.

use dacapo::prelude::*;

use crate::support::*;

#[derive(Component, Clone, Copy, PartialEq, Debug)]
#[component(tracked)]
struct Position(f32, f32);

fn report(moved: Query<Entity, Changed<Position>>, mut log: ResMut<Log>) {
    log.extend(moved.iter().map(|entity| entity.to_string()));
}

fn tick(game: &Schedule, world: &mut World) -> Vec<String> {
    game.run(world, 0.0).unwrap();
    take_log(world)
}

#[test]
fn only_rows_whose_values_differ_are_changed() {
    let clamp = |mut all: Query<&mut Position>| all.for_each(|position| position.0 = position.0.min(100.0));
    let (game, mut world) = (Schedule::new().with(clamp).with(report), logged_world());
    let all = world.spawn_batch((0..200).map(|_| Position(0.0, 0.0)));
    assert_eq!(tick(&game, &mut world).len(), 200);
    assert!(tick(&game, &mut world).is_empty());
    world.get_mut::<Position>(all[130]).unwrap().1 = 1.0;
    world.insert(all[5], Position(0.0, 0.0)).unwrap();
    world.insert(all[6], A(0)).unwrap();
    assert_eq!(tick(&game, &mut world), ["130v1"]);
}

#[test]
fn a_value_that_two_systems_change_and_change_back_has_changed() {
    let shift = |by: f32| move |mut all: Query<&mut Position>| all.for_each(|position| position.0 += by);
    let (game, mut world) = (Schedule::new().with(shift(1.0)).with(shift(-1.0)).with(report), logged_world());
    world.spawn(Position(0.0, 0.0));
    tick(&game, &mut world);
    assert_eq!(tick(&game, &mut world), ["0v1"]);
}

#[test]
fn a_nan_row_is_changed_only_when_it_is() {
    let (game, mut world) = (Schedule::new().with(report), logged_world());
    let (odd, neighbour) = (world.spawn(Position(f32::NAN, 0.0)), world.spawn(Position(0.0, 0.0)));
    tick(&game, &mut world);
    let before = world.snapshot().unwrap();
    world.get_mut::<Position>(neighbour).unwrap().0 = 1.0;
    world.restore(&before).unwrap();
    assert!(tick(&game, &mut world).is_empty());
    world.get_mut::<Position>(odd).unwrap().1 = 1.0;
    assert_eq!(tick(&game, &mut world), ["0v1"]);
}

#[test]
fn a_system_is_told_of_its_own_spawns_but_not_of_its_own_writes() {
    fn breed(
        mut moved: Query<(Entity, &mut Position), Changed<Position>>,
        mut commands: Commands,
        mut log: ResMut<Log>,
    ) {
        moved.for_each(|(entity, position)| {
            position.0 += 1.0;
            commands.spawn(*position);
            log.push(entity.to_string());
        });
    }
    let (game, mut world) = (Schedule::new().with(breed), logged_world());
    world.spawn(Position(0.0, 0.0));
    assert_eq!([(); 3].map(|()| tick(&game, &mut world).join(" ")), ["0v1", "1v1", "2v1"]);
}

#[test]
fn a_slow_reader_sees_every_change_since_its_own_last_run() {
    let nudge =
        |mut all: Query<&mut Position>, time: Res<Time>| all.iter_mut().nth(time.tick() as usize).unwrap().0 += 1.0;
    let game = Schedule::new().with(nudge).with(report.run_if(|time: Res<Time>| time.tick() % 3 == 1));
    let mut world = logged_world();
    world.spawn_batch((0..9).map(|_| Position(0.0, 0.0)));
    assert_eq!([(); 4].map(|()| tick(&game, &mut world))[3], ["2v1", "3v1", "4v1"]);
}

#[test]
fn removals_come_from_removes_and_despawns_but_not_from_overwrites() {
    fn mourn(mut removed: EventReader<Removed<Position>>, mut log: ResMut<Log>) {
        log.extend(removed.read().map(|removed| removed.entity().to_string()));
    }
    let (game, mut world) = (Schedule::new().with(mourn), logged_world());
    let all = world.spawn_batch((0..3).map(|_| Position(0.0, 0.0)));
    world.insert(all[0], Position(1.0, 1.0)).unwrap();
    world.despawn(all[2]).unwrap();
    world.remove::<Position>(all[1]).unwrap();
    assert_eq!(tick(&game, &mut world), ["2v1", "1v1"]);
}
