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

#[test]
fn a_hash_map_with_a_nan_is_changed_only_when_its_entries_are() {
    use std::collections::{HashMap, HashSet};
    #[derive(Component, Clone, PartialEq, Debug)]
    #[component(tracked)]
    struct Threats(HashMap<String, (f32, HashSet<char>)>, Vec<u8>);
    // Each call hashes with another seed, as a load does.
    let threats = |shift: usize, list: [u8; 2]| {
        let names = ["a", "b, c", "{", "\"}", "'", "\\", "d: (", "e"].iter().enumerate();
        let level = |at: usize| if at == 0 { f32::NAN } else { ((at + shift) % 7) as f32 };
        Threats(
            names.map(|(at, &name)| (name.into(), (level(at), "{,'\"\\]".chars().collect()))).collect(),
            list.into(),
        )
    };
    let count = |changed: Query<Entity, Changed<Threats>>, mut log: ResMut<Log>| {
        log.extend(changed.iter().map(|entity| entity.to_string()));
    };
    let (game, mut world) = (Schedule::new().with(count), logged_world());
    let guard = world.spawn(threats(0, [1, 2]));
    tick(&game, &mut world);
    for (shift, list, changes) in [(0, [1, 2], 0), (1, [1, 2], 1), (1, [1, 2], 0), (1, [2, 1], 1)] {
        world.insert(guard, threats(shift, list)).unwrap();
        assert_eq!(tick(&game, &mut world).len(), changes, "{shift} {list:?}");
    }
}

#[test]
fn enabling_is_not_a_change_and_what_happened_while_disabled_is_missed() {
    #[derive(Component, Clone, PartialEq, Debug)]
    #[component(tracked)]
    struct Hp(u32);
    fn watch(changed: Query<(), Changed<Hp>>, all: Query<(), IncludeDisabled<Changed<Hp>>>, mut log: ResMut<Log>) {
        log.push(format!("{} of {}", changed.count(), all.count()));
    }
    let (game, mut world) = (Schedule::new().with(watch), logged_world());
    let sleeper = world.spawn(Disabled(Hp(1)));
    game.run(&mut world, 0.0).unwrap();
    world.get_mut::<Hp>(sleeper).unwrap().0 = 2;
    game.run(&mut world, 0.0).unwrap();
    world.enable::<Hp>(sleeper).unwrap();
    game.run(&mut world, 0.0).unwrap();
    assert_eq!(take_log(&mut world), ["0 of 1", "0 of 1", "0 of 0"]);
}
