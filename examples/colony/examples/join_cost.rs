//! Measures a host's frames while a second player joins a colony of 24,000 units, on a simulated relay. Linux only.
//!
//! It counts the processor time of the game's thread, which also does all of a tick's parallel work.

use colony::{DT, Fallible, Game, Setup, coop};
use dacapo_online::{RelayConfig, Simulation, Status};

fn milliseconds() -> f64 {
    // This makes the kernel bring the count up to date.
    std::thread::yield_now();
    let counts = std::fs::read_to_string("/proc/thread-self/schedstat").expect("this is Linux");
    counts.split(' ').next().and_then(|count| count.parse::<f64>().ok()).expect("it starts with a number") / 1e6
}

fn measure() -> Fallible {
    let (relay, mut players) = (Simulation::new(RelayConfig::new(), 0), Vec::new());
    for (what, units) in [("alone", 24_000), ("while one joins", 0)] {
        let mut game = Game::new(Setup { units, ..Setup::default() })?;
        let client = coop::join(&mut game, coop::setup("room"), relay.link(0.02, 0.0, 0.0))?;
        players.push((game, client));
        let (mut frames, mut statuses) = (Vec::new(), Vec::new());
        while frames.len() < 60 || statuses.iter().any(|&status| status != Status::Playing) {
            relay.advance(DT);
            statuses.clear();
            for (number, (game, client)) in players.iter_mut().enumerate() {
                let (start, tick) = (milliseconds(), game.world.tick());
                statuses.push(client.advance(&mut game.world, DT, |_| ())?);
                frames.extend((number == 0 && tick > 20).then(|| milliseconds() - start));
            }
        }
        frames.sort_by(f64::total_cmp);
        let (count, median, longest) = (frames.len(), frames[frames.len() / 2], frames[frames.len() - 1]);
        println!(
            "{what}: of the host's {count} frames, the median took {median:.1} ms, and the longest {longest:.1} ms"
        );
    }
    Ok(())
}

fn main() -> Fallible {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    Ok(pool.install(|| measure().map_err(|error| error.to_string()))?)
}
