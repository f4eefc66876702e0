//! Playtests of the planted games, and random play to compare them with.

use dacapo_playtest::{Dice, Playtest, Report};

use crate::planted::Planted;

/// A game that has no end is started again after this many ticks of random play.
const LONGEST_GAME: u64 = 5000;

/// A playtest with the game's own check and, if `keyed`, its key. `finish` sets the rest.
pub fn playtest<G: Planted>(keyed: bool, finish: impl FnOnce(Playtest<'_>) -> Playtest<'_>) -> Report {
    let (registry, schedule, folder) = (G::registry(), G::schedule(), tempfile::tempdir().unwrap());
    let playtest = Playtest::new(&registry, &schedule, G::world)
        .with_input(G::PLAYERS, |dice, _, _| G::input(dice))
        .with_check("planted", G::holds)
        .with_end(G::is_over);
    let outcome = finish(if keyed { playtest.with_place(G::place) } else { playtest }).run(&folder);
    outcome.unwrap_or_else(|error| error.downcast_ref::<Report>().unwrap_or_else(|| panic!("{error}")).clone())
}

/// Plays from the start again and again, with inputs that are drawn and held as a playtest's are. Returns the ticks
/// that it took to meet the bug, unless `ticks` were too few.
pub fn random_play<G: Planted>(seed: u64, ticks: u64) -> Option<u64> {
    let (schedule, mut world, dice) = (G::schedule(), G::world(), &mut Dice::new(seed));
    let start = world.snapshot().unwrap();
    let (mut held, mut longest_hold) = (Vec::new(), 1);
    for played in 1..=ticks {
        if world.tick() == 0 {
            (held, longest_hold) = (vec![(G::input(dice), 0); G::PLAYERS], 1 << dice.whole(0..=5));
        }
        for (player, (input, left)) in held.iter_mut().enumerate() {
            if *left == 0 {
                (*input, *left) = (G::input(dice), dice.whole(1..=longest_hold));
            }
            *left -= 1;
            world.queue_input(player, input.clone());
        }
        if schedule.run(&mut world, 1.0 / 60.0).is_err() || !G::holds(&world) || G::has_nan(&world) {
            return Some(played);
        }
        if G::is_over(&world) || world.tick() == LONGEST_GAME {
            world.restore(&start).unwrap();
        }
    }
    None
}
