//! What a checksum depends on, and what it does not.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dacapo::Retention;
use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

use crate::game::{self, Bag, Boss, Chases, Dice, Health, Hit, Poison, Position};
use crate::reloaded;

fn sum(world: &mut World) -> u64 {
    game::registry().checksum(world).unwrap()
}

/// The value is part of the format, and is the same on every platform.
#[test]
fn a_world_with_usizes_nans_and_maps_has_one_pinned_checksum() {
    let (schedule, mut world) = (game::schedule(), game::world(7, 100));
    (0..50).for_each(|_| game::tick(&schedule, &mut world));
    let items = HashMap::from([("gold".into(), u32::MAX as usize), ("keys".into(), 2)]);
    world.spawn((Position { x: f32::from_bits(0xffc0_1234), y: -0.0 }, Bag { items, ..Bag::default() }));
    assert_eq!(format!("{:016x}", sum(&mut world)), "3173a3020c433ce4");
}

/// The sum is worked out here from `docs/formats.md` alone.
#[test]
fn the_checksum_is_as_specified() {
    let hash = |parts: &[&[u8]]| dacapo::__private::hash_bytes(0, &parts.concat()).to_le_bytes();
    let word = u64::to_le_bytes;
    let text = |text: &str| [&word(text.len() as u64), text.as_bytes()].concat();
    let group = |place: [u8; 8], name, part, rows, values: &[u8]| {
        hash(&[&hash(&[&place, &text(name), &text(part)]), &word(0), &word(rows), values])
    };
    let mut world = World::new();
    let spawned = world.spawn_batch([Position { x: 1.0, y: 2.0 }; 2]);
    world.despawn(spawned[0]).and(world.disable::<Position>(spawned[1])).unwrap();
    world.insert(spawned[1], Name::new("orc")).unwrap();

    let table = hash(&[&word(1), &text("position")]);
    let terms = [
        group(word(0), "", "generations", 0b11, &[2, 0, 0, 0, 1, 0, 0, 0]),
        group(word(0), "", "free", 1, &[0; 4]),
        group(table, "", "entities", 1, &[1, 0, 0, 0]),
        group(table, "position", "values", 1, [1.0, 2.0].map(f32::to_le_bytes).as_flattened()),
        group(table, "position", "disabled", 1, &word(1)),
        group(word(0), "name", "values", 0b10, &text("orc")),
        group(word(0), "dacapo:time", "resource", 1, &[0; 20]),
        hash(&[&text("live"), &word(1), &table]),
    ];
    assert_eq!(sum(&mut world), terms.into_iter().map(u64::from_le_bytes).fold(0, u64::wrapping_add));
}

#[test]
fn every_nan_is_the_same_and_equal_maps_are_the_same() {
    let sums = [(f32::NAN, [0, 1, 2, 3, 4, 5]), (-f32::NAN, [5, 2, 4, 1, 3, 0])].map(|(x, order)| {
        let mut world = World::new();
        let items = order.into_iter().map(|at: usize| (at.to_string(), at)).collect();
        world.spawn((Position { x, y: 0.0 }, Bag { items, ..Bag::default() }));
        sum(&mut world)
    });
    assert_eq!(sums[0], sums[1]);
}

#[test]
fn a_peer_that_rolls_back_queries_draws_and_registers_in_another_order_agrees() {
    #[derive(Component)]
    #[component(transient)]
    struct Sprite;

    let (registry, schedule, mut other) = (game::registry(), game::schedule(), Registry::new());
    other.state::<game::Phase>("phase").resource::<game::Map>("map").resource::<Dice>("dice").event::<Hit>("hit");
    other.component::<Chases>("chases").component::<Bag>("bag").component::<Boss>("boss");
    other.component::<Poison>("poison").component::<Health>("health").component::<Position>("position");
    assert_eq!(registry.fingerprint(), other.fingerprint());

    let (mut plain, mut busy) = (game::world(3, 130), game::world(3, 130));
    let mut view = View::new().with(|mut hits: EventReader<Hit>, mut commands: ViewCommands| {
        hits.read().for_each(|_| _ = commands.spawn(Position::default()));
    });
    for round in 0..60 {
        let before = busy.snapshot().unwrap();
        let stray = busy.spawn((Boss, Bag::default(), Poison(None)));
        busy.disable::<Bag>(stray).unwrap();
        busy.spawn_batch((0..round * 3).map(|_| Chases(stray)));
        (0..round % 3).for_each(|_| game::tick(&schedule, &mut busy));
        other.checksum(&mut busy).unwrap();
        busy.restore(&before).unwrap();

        game::tick(&schedule, &mut plain);
        game::tick(&schedule, &mut busy);
        busy.query::<(&Boss, &Health)>().iter().count();
        view.run(&mut busy).unwrap();
        let first = busy.entities().next().unwrap();
        busy.insert(first, Sprite).unwrap();
        assert_eq!(registry.checksum(&mut plain).unwrap(), other.checksum(&mut busy).unwrap(), "round {round}");
    }
}

#[test]
fn every_kind_of_state_counts_in_the_checksum_the_diff_and_the_save() {
    type Change = fn(&mut World, &[Entity]) -> Result;
    fn ok<T>(_: T) -> Result {
        Ok(())
    }
    let changes: [(&str, Change); 17] = [
        ("", |_, _| Ok(())),
        ("position.x", |world, all| ok(world.get_mut::<Position>(all[70]).map(|it| it.x = 0.5))),
        ("position.y: 0.0 vs -0.0", |world, all| ok(world.get_mut::<Position>(all[70]).map(|it| it.y = -0.0))),
        ("position (enabled)", |world, all| world.disable::<Position>(all[70])),
        ("poison (enabled)", |world, all| world.disable::<Poison>(all[5])),
        ("poison: null vs 1", |world, all| world.insert(all[5], Poison(Some(1)))),
        ("boss: absent vs {}", |world, all| world.insert(all[99], Boss)),
        ("dacapo:order[8]", |world, all| world.insert(all[8], Boss).and(world.remove::<Boss>(all[8])).map(drop)),
        ("child_of (sources)[0]", |world, all| world.reorder::<ChildOf>(all[2], 0)),
        ("dacapo:generations", |world, _| Ok(world.spawn(())).and_then(|new| world.despawn(new))),
        ("dice", |world, _| ok(world.insert_resource(Dice(1)))),
        ("paused", |world, _| ok(world.insert_resource(Paused))),
        ("hit (at tick 2)", |world, all| {
            world.send(Hit { victim: all[0], damage: 1 });
            Ok(())
        }),
        ("hit (retention)", |world, _| {
            world.set_retention::<Hit>(Retention::default().with_count(1));
            Ok(())
        }),
        ("dacapo:time.tick", |world, _| Schedule::new().run(world, 0.0)),
        ("dacapo:switches", |world, _| game::schedule().switch(world, "steer", false)),
        ("poison (added at)", |world, all| world.remove::<Poison>(all[5]).and_then(|it| world.insert(all[5], it))),
    ];
    let (registry, mut base, mut sums) = (game::registry(), game::world(0, 100), Vec::new());
    let all: Vec<_> = base.entities().collect();
    base.insert(all[5], Poison(None)).unwrap();
    [1, 2].into_iter().for_each(|child| base.insert(all[child], ChildOf(all[0])).unwrap());
    Schedule::new().run(&mut base, 0.1).unwrap();
    for (expected, change) in changes {
        let mut world = base.fork().unwrap();
        registry.checksum(&mut world).unwrap();
        change(&mut world, &all).unwrap();
        let sum = registry.checksum(&mut world).unwrap();
        assert!(!sums.contains(&sum), "{expected}");
        assert_eq!(registry.checksum(&mut reloaded(&registry, &world)).unwrap(), sum, "{expected}");
        crate::says(registry.diff(&base, &world).unwrap(), &[expected]);
        sums.push(sum);
    }
}

#[test]
fn what_was_undone_leaves_no_trace() {
    let mut world = game::world(0, 100);
    let (before, all) = (sum(&mut world), world.entities().collect::<Vec<_>>());
    world.disable::<Position>(all[90]).and(world.enable::<Position>(all[90])).unwrap();
    world.insert(all[80], ChildOf(all[1])).and(world.remove::<ChildOf>(all[80])).unwrap();
    world.set_retention::<Removed<Health>>(Retention::default());
    assert_eq!(sum(&mut world), before);
}

#[test]
fn only_stamped_groups_and_new_events_are_read_again() {
    static READS: AtomicUsize = AtomicUsize::new(0);
    #[derive(Component, Event, Clone, Deserialize)]
    struct Counted(u8);
    impl Serialize for Counted {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            READS.fetch_add(1, Relaxed);
            serializer.serialize_u8(self.0)
        }
    }
    let (mut registry, mut world) = (Registry::new(), World::new());
    registry.component::<Counted>("counted").event::<Counted>("counted");
    let reads = |world: &mut World| registry.checksum(world).map(|_| READS.swap(0, Relaxed)).unwrap();
    let all = world.spawn_batch((0..6400).map(|_| Counted(0)));
    assert_eq!((reads(&mut world), reads(&mut world)), (6400, 0));
    world.get_mut::<Counted>(all[1000]).unwrap().0 = 1;
    assert_eq!(reads(&mut world), 64);
    for _ in 0..20 {
        Schedule::new().run(&mut world, 0.01).unwrap();
        (0..3).for_each(|_| world.send(Counted(0)));
        assert_eq!(reads(&mut world), 3);
    }
}

#[test]
fn a_large_world_sums_the_same_at_once_as_a_little_at_a_time() {
    let (registry, mut at_once, mut by_steps) = (game::registry(), World::new(), World::new());
    for _ in 0..10 {
        for world in [&mut at_once, &mut by_steps] {
            world.spawn_batch((0..2000).map(Health));
        }
        registry.checksum(&mut by_steps).unwrap();
    }
    assert_eq!(registry.checksum(&mut at_once).unwrap(), registry.checksum(&mut by_steps).unwrap());
}

#[test]
fn one_world_can_be_summed_under_two_sets_of_names() {
    let (mut one, mut other, mut world) = (Registry::new(), Registry::new(), World::new());
    one.component::<Health>("health");
    other.component::<Health>("life");
    world.spawn(Health(1));
    let sums = [&one, &other, &one].map(|registry| registry.checksum(&mut world).unwrap());
    assert!(sums[0] != sums[1] && sums[0] == sums[2] && one.fingerprint() != other.fingerprint());
}

#[test]
fn running_a_system_that_only_looks_leaves_the_checksum_alone() {
    let sums = [false, true].map(|looks| {
        let mut world = World::new();
        let [one, other] = [1, 2].map(|health| world.spawn(Health(health)));
        [one, other].map(|entity| {
            world.require_mut::<Health>(entity).unwrap().0 += 1;
            if looks {
                assert_eq!(world.run(|all: Query<&Health>| Result::<_>::Ok(all.count())).unwrap(), 2);
            }
            sum(&mut world)
        })
    });
    assert_eq!(sums[0], sums[1]);
}
