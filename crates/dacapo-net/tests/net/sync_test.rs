use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use dacapo::prelude::*;
use dacapo_net::{Error, SyncTest};

use crate::game::{self, Walker};

fn test(test: SyncTest, schedule: Schedule) -> Result<World, Error> {
    let mut world = game::world(2);
    test.run(&mut world, schedule, game::registry(), 100, |world, player| game::script(player, world.tick()))?;
    Ok(world)
}

#[test]
fn a_sound_game_passes_and_ends_where_an_offline_run_does() {
    let mut world = test(SyncTest::new(2), game::schedule()).unwrap();
    assert_eq!(game::registry().checksum(&mut world).ok(), game::offline(2, 0, 100).0.pop());
}

#[test]
fn state_outside_the_world_fails_at_its_tick_even_the_last() {
    for planted in [3, 40, 100] {
        let runs = AtomicU32::new(0);
        let fault = move |mut walkers: Query<&mut Walker>, time: Res<Time>| {
            if time.tick() == planted {
                walkers.for_each(|walker| walker.ammo += runs.fetch_add(1, Relaxed));
            }
        };
        let outcome = test(SyncTest::new(2), game::schedule().with(fault));
        assert!(matches!(outcome, Err(Error::NotRepeatable { tick, .. }) if tick == planted), "{outcome:?}");
    }
}

#[test]
fn a_check_distance_that_compares_nothing_is_refused() {
    let error = test(SyncTest::new(2).with_check_distance(1), game::schedule()).unwrap_err();
    assert_eq!(error.to_string(), "the check distance must be from 2 to 32, not 1");
}
