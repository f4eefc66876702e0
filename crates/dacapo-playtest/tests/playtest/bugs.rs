//! Each planted bug, on one seed. The example `planted` measures more.

use crate::measure::{playtest, random_play};
use crate::planted::{charms::Charms, crown::Crown, ledges::Ledges, maze::Maze, waves::Waves};
use crate::shortest::Solved;

/// Returns the ticks of the search.
fn finds<G: Solved>(keyed: bool) -> u64 {
    // A tenth of the default, for the sake of a debug build, unless there are more players to shrink.
    let shrink_ticks = if G::PLAYERS == 1 { 100_000 } else { 1_000_000 };
    let report = playtest::<G>(keyed, |playtest| playtest.with_ticks(1_000_000).with_shrink_ticks(shrink_ticks));
    let (ticks, shortest) = (report.failure().unwrap_or_else(|| panic!("{report}")).tick(), G::shortest());
    assert!((shortest..=3 * shortest).contains(&ticks), "the shortest has {shortest} ticks, but {report}");
    report.ticks()
}

#[test]
fn finds_the_elixir_behind_three_doors_with_no_key_where_random_play_does_not() {
    let ticks = finds::<Maze>(false);
    assert_eq!(random_play::<Maze>(0, ticks), None);
}

#[test]
fn finds_the_four_charms_that_make_a_nan() {
    finds::<Charms>(true);
}

#[test]
fn finds_the_dash_through_the_wall() {
    finds::<Ledges>(true);
}

#[test]
fn finds_two_players_grabbing_in_one_tick() {
    finds::<Crown>(true);
}

#[test]
fn finds_the_overflow_after_sixteen_waves() {
    finds::<Waves>(true);
}
