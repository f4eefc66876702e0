//! Measures the playtester on five games with a planted bug each, and random play with ten times its ticks.
//!
//! `cargo run --release -p dacapo-playtest --example planted [TICKS [FIRST_SEED [SEEDS [GAME or WAY]...]]]`
//!
//! It fails if a key finds a bug on fewer than 9 seeds of 10, or a replay is over three times the shortest known.

#[path = "../tests/playtest/measure.rs"]
mod measure;
#[path = "../tests/playtest/planted/mod.rs"]
mod planted;
#[path = "../tests/playtest/shortest.rs"]
mod shortest;

use std::ops::Range;
use std::time::Instant;

use planted::{charms::Charms, crown::Crown, ledges::Ledges, maze::Maze, waves::Waves};
use shortest::Solved;

const WAYS: [&str; 3] = ["key", "no-key", "random"];

/// Returns whether the targets are met.
fn measure<G: Solved>(ticks: u64, seeds: Range<u64>, chosen: &[String]) -> bool {
    let (ways, games): (Vec<_>, Vec<_>) = chosen.iter().map(String::as_str).partition(|word| WAYS.contains(word));
    if !games.is_empty() && !games.contains(&G::NAME) {
        return true;
    }
    let (shortest, mut is_met) = (G::shortest(), true);
    println!("{}, whose shortest known replay has {shortest} ticks", G::NAME);
    for way in WAYS.into_iter().filter(|way| ways.is_empty() || ways.contains(way)) {
        let (start, mut costs, mut lengths) = (Instant::now(), Vec::new(), Vec::new());
        for seed in seeds.clone() {
            if way == "random" {
                costs.extend(measure::random_play::<G>(seed, 10 * ticks));
                continue;
            }
            let report = measure::playtest::<G>(way == "key", |playtest| playtest.with_seed(seed).with_ticks(ticks));
            if let Some(failure) = report.failure() {
                costs.push(report.ticks());
                lengths.push(failure.tick());
            }
        }
        costs.sort_unstable();
        lengths.sort_unstable();
        let (found, tried, seconds) = (costs.len(), seeds.clone().count(), start.elapsed().as_secs_f32());
        println!("  {way}: found on {found} of {tried} seeds in {seconds:.1} s, after {costs:?} ticks");
        if !lengths.is_empty() {
            println!("    shrunk to {lengths:?}");
        }
        is_met &= (way != "key" || found * 10 >= tried * 9) && lengths.iter().all(|&length| length <= 3 * shortest);
    }
    is_met
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // One of the bugs is a panic, which would be printed each time that it is found.
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.payload_as_str().is_some_and(|text| text.contains("overflow")) {
            print(panic);
        }
    }));
    let words: Vec<_> = std::env::args().skip(1).collect();
    let number = |at: usize, default: u64| words.get(at).map_or(Ok(default), |word| word.parse());
    let (ticks, first) = (number(0, 1_000_000)?, number(1, 0)?);
    let (seeds, chosen) = (first..first + number(2, 10)?, words.get(3..).unwrap_or_default());
    let games = [measure::<Maze>, measure::<Charms>, measure::<Ledges>, measure::<Crown>, measure::<Waves>];
    let met = games.map(|measure| measure(ticks, seeds.clone(), chosen));
    if met.contains(&false) { Err("a target is missed".into()) } else { Ok(()) }
}
