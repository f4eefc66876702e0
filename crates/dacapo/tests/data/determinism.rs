//! The determinism check, against faults planted for it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{SystemTime, UNIX_EPOCH};

use dacapo::ErrorKind;
use dacapo::data::{DeterminismCheck, Divergence};
use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

use crate::game::{self, Keys, Position};
use crate::says;

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Memory {
    result: u64,
    #[serde(skip)]
    unsaved: u64,
}

/// Runs the game with one more system, which works from tick 3 on, and returns what the check finds.
fn caught<M>(system: impl IntoSystem<M>) -> Divergence {
    let mut registry = game::registry();
    registry.component::<Memory>("memory");
    let innocent = |mut all: Query<&mut Position>| all.for_each(|position| position.x += 1.0);
    let schedule =
        Schedule::new().with(innocent).with(system.run_if(|time: Res<Time>| time.tick() >= 3)).with(innocent);
    let world = || {
        let mut world = game::world(1, 3);
        world.spawn((Name::new("robot"), Memory::default()));
        world
    };
    let error = DeterminismCheck::new(&registry, &schedule).with_ticks(20).run(world).unwrap_err();
    let divergence = error.downcast_ref::<Divergence>().unwrap().clone();
    assert_eq!((error.kind(), error.system()), (ErrorKind::Diverged, divergence.system()));
    divergence
}

#[test]
fn a_game_that_keeps_the_rules_passes() {
    let (registry, schedule, mut asked) = (game::registry(), game::schedule(), 0);
    let input = |world: &World| {
        asked += 1;
        vec![Keys { steer: world.tick() as i8, ..Keys::default() }]
    };
    DeterminismCheck::new(&registry, &schedule).with_ticks(30).with_input(input).run(|| game::world(1, 20)).unwrap();
    assert_eq!(asked, 30);
}

#[test]
fn iterating_a_hash_map_is_found() {
    fn pick_first(mut robots: Query<&mut Memory>) {
        let options: HashMap<u64, ()> = (0..1000).map(|key| (key, ())).collect();
        robots.for_each(|robot| robot.result = options.keys().take(4).fold(0, |all, key| all * 1000 + key));
    }
    let found = caught(pick_first);
    assert_eq!((found.tick(), found.system()), (3, Some("pick_first")));
    says(found, &["system `pick_first`", "tick 3 in a second run", r#"entity "robot" (3v1) memory.result: "#]);
}

#[test]
fn reading_a_clock_is_found() {
    fn look_at_clock(mut robots: Query<&mut Memory>) {
        robots.for_each(|robot| robot.result = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_nanos() as u64);
    }
    let found = caught(look_at_clock);
    assert_eq!((found.system(), &*found.diff().differences()[0].field()), (Some("look_at_clock"), "result"));
}

#[test]
fn a_field_that_is_not_saved_is_found() {
    fn count(mut robots: Query<&mut Memory>) {
        robots.for_each(|robot| (robot.result, robot.unsaved) = (robot.unsaved, robot.unsaved + 1));
    }
    says(caught(count), &["system `count`", "tick 4 after a save and a load", "memory.result: 1 vs 0"]);
}

#[test]
fn memory_that_is_not_rewound_is_found() {
    #[derive(Resource)]
    #[resource(transient)]
    struct Seen;
    fn greet(world: &mut World) {
        if world.insert_resource(Seen).is_none() {
            world.query::<&mut Memory>().for_each(|robot| robot.result = 1);
        }
    }
    says(caught(greet), &["system `greet`", "tick 3 after a rewind", "memory.result: 1 vs 0"]);
}

#[test]
#[cfg(feature = "parallel")]
fn depending_on_the_number_of_threads_is_found() {
    fn split_work(mut robots: Query<&mut Memory>) {
        robots.for_each(|robot| robot.result = rayon::current_num_threads() as u64);
    }
    says(caught(split_work), &["system `split_work`", "on 2 threads", "memory.result: 1 vs 2"]);
}

#[test]
#[cfg(feature = "parallel")]
fn systems_that_talk_behind_the_schedules_back_are_found() {
    // Overlapping systems have their conditions checked before any of them runs.
    static SIGNALS: AtomicU32 = AtomicU32::new(0);
    fn signal() {
        SIGNALS.store(1, Relaxed);
    }
    fn obey(mut robots: Query<&mut Memory>) {
        robots.for_each(|robot| robot.result += 1);
    }
    let found = caught(Group::new("pair").with(signal).with(obey.run_if(|| SIGNALS.swap(0, Relaxed) == 1)));
    says(found, &["system `obey`", "with systems overlapping", "memory.result: 1 vs 0"]);
}

#[test]
fn a_write_behind_a_shared_borrow_is_found() {
    #[derive(Resource, Clone, Serialize, Deserialize)]
    #[serde(from = "u32", into = "u32")]
    struct Sly(Arc<AtomicU32>);
    impl From<u32> for Sly {
        fn from(number: u32) -> Self {
            Self(Arc::new(number.into()))
        }
    }
    impl From<Sly> for u32 {
        fn from(sly: Sly) -> Self {
            sly.0.load(Relaxed)
        }
    }
    let (mut registry, schedule) =
        (Registry::new(), Schedule::new().with(|sly: Res<Sly>| _ = sly.0.fetch_add(1, Relaxed)));
    let error = DeterminismCheck::new(registry.resource::<Sly>("sly"), &schedule).run(|| {
        let mut world = World::new();
        world.insert_resource(Sly::from(0));
        world
    });
    says(error.unwrap_err(), &["tick 1", "without being borrowed mutably"]);
}

#[test]
fn worlds_that_start_apart_are_reported_before_any_system_is_blamed() {
    let (registry, schedule, mut seeds) = (game::registry(), game::schedule(), 0..);
    let error = DeterminismCheck::new(&registry, &schedule).run(|| game::world(seeds.next().unwrap(), 1)).unwrap_err();
    assert_eq!(error.system(), None);
    says(error, &["the state at tick 0 differs in a second run", "dice: 0 vs 1"]);
}

#[test]
fn a_derived_value_that_outlived_a_change_to_its_source_is_named() {
    #[derive(Component)]
    #[component(derived)]
    struct Column(u64);
    fn recall(columns: Query<&Column>, mut robots: Query<&mut Memory>) {
        robots.for_each(|robot| robot.result = columns.iter().map(|column| column.0).sum());
    }
    let rules = Group::new("rules").with(rebuild(|position: &Position| Column(position.x.to_bits().into())));
    let (mut registry, drift) = (game::registry(), |mut all: Query<&mut Position>| all.for_each(|it| it.x += 1.0));
    let schedule = Schedule::new().with(rules.with(recall).with(drift));
    let error = DeterminismCheck::new(registry.component::<Memory>("memory"), &schedule).run(|| {
        let mut world = World::new();
        world.spawn((Position::default(), Memory::default()));
        world
    });
    says(error.unwrap_err(), &["system `recall`", "tick 2 after a restore to the present", "`derived`", "Column"]);
}
