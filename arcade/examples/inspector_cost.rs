//! Prints what an inspector with no browser attached adds to each game's tick, beside what its history adds.

use anyhow::Result;
use arcade::{GAMES, Session, Setup, TICK};
use dacapo_inspect::Options;
use std::time::Instant;

const TICKS: usize = 301;

fn main() -> Result<()> {
    // Each figure includes one reading of the clock, so this is taken off.
    let clock = median((0..TICKS).map(|_| nanoseconds(|| ()).0).collect());
    println!("median of {TICKS} ticks, in nanoseconds");
    for game in GAMES {
        let count = game.info.count.map_or(0, |count| count.default);
        let Session { mut world, schedule, registry, mut history, .. } = Session::new(game, Setup { seed: 1, count })?;
        let (mut inspector, mut times) = (Options::new().start()?, [const { Vec::new() }; 3]);
        for _ in 0..TICKS {
            let (serve, go) =
                nanoseconds(|| inspector.serve_with_history(&mut world, &schedule, &registry, &mut history));
            let (tick, ran) = nanoseconds(|| schedule.run(&mut world, TICK));
            let (record, recorded) = nanoseconds(|| history.record(&mut world));
            anyhow::ensure!(go, "nobody asked for a pause");
            ran.and(recorded)?;
            times.iter_mut().zip([serve, tick, record]).for_each(|(all, time)| all.push(time));
        }
        let [serve, tick, record] = times.map(|all| median(all) - clock);
        let (name, share) = (game.info.name, 100.0 * serve / tick);
        println!(
            "{name}, {} entities: tick {tick}, history {record}, inspector {serve} ({share:.3}% of a tick)",
            world.len()
        );
    }
    Ok(())
}

fn nanoseconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let outcome = work();
    (start.elapsed().as_nanos() as f64, outcome)
}

fn median(mut all: Vec<f64>) -> f64 {
    all.sort_by(f64::total_cmp);
    all[all.len() / 2]
}
