//! Players who come and go, and give commands.

use dacapo::prelude::*;
use dacapo::{PlayerCommands, Roster};
use serde::{Deserialize, Serialize};

use crate::lift::{Floor, Lift, failed};

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Riders(Vec<usize>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Alarm;

/// It breaks when the second rider leaves on an upper floor, in a tick in which the first rings the alarm.
fn board(roster: Roster, alarms: PlayerCommands<Alarm>, floor: Res<Floor>, mut riders: ResMut<Riders>) {
    for player in roster.left() {
        assert!(riders.0.contains(&player), "a stranger left");
        riders.0.retain(|&rider| rider != player);
        assert!(player != 1 || floor.0 < 2 || alarms.iter().all(|alarm| alarm.0 != 0), "the doors jammed");
    }
    for player in roster.joined() {
        assert!(!riders.0.contains(&player), "a rider joined twice");
        riders.0.push(player);
    }
}

#[test]
fn joins_leaves_and_commands_are_searched_shrunk_and_kept_beside_the_input() {
    let mut lift = Lift::new(|rules| rules.with(board));
    lift.registry.resource::<Riders>("riders");
    let make_world = || {
        let mut world = lift.world();
        world.insert_resource(Riders::default());
        world
    };
    let playtest = || {
        dacapo_playtest::Playtest::new(&lift.registry, &lift.schedule, make_world)
            .with_input(1, |dice, _, _| crate::lift::Panel { way: dice.whole(-1..=1), music: false })
            .with_roster(2, |world, player| world.resource::<Riders>().0.contains(&player))
            .with_commands(2, |dice, _, _| dice.chance(0.1).then_some(Alarm))
    };
    let (found, failure) = failed(playtest(), &lift.folder);
    assert!(failure.message().contains("the doors jammed") && failure.tick() <= 6, "{found}");
    let (kept, again) = failed(playtest(), &lift.folder);
    assert_eq!((kept.ticks(), again.replay()), (0, failure.replay()));
    for text in [found, kept].map(|report| report.to_string()) {
        assert!(
            text.contains("player 1 joins") && text.contains("| player 1 leaves | player 0 commands Alarm\n"),
            "{text}"
        );
    }
}
