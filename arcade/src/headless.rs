//! Playing without a window, as fast as the machine goes.

use crate::platform::{self, Progress};
use crate::{Run, TICK};
use anyhow::Result;

/// The length of a run that has no other end.
const DEFAULT_TICKS: u64 = 600;

/// Plays a run to its end, and reports its speed.
pub fn play(run: &mut Run) -> Result<()> {
    if !run.tools.is_empty() {
        return play_in_real_time(run);
    }
    give_an_end(run);
    if run.driver.keeps_time() {
        while !run.is_over() {
            run.step(None)?;
            (0..4).for_each(|_| platform::wait_a_moment());
        }
        return run.finish();
    }
    let expected = run.options.ticks.into_iter().chain(run.driver.length()).min().unwrap_or(DEFAULT_TICKS);
    let (progress, start, mut ticks) = (Progress::new(expected), platform::now(), 0);
    while !run.is_over() {
        let before = run.session.world.tick();
        run.step(None)?;
        if run.session.world.tick() == before {
            platform::wait_a_moment();
        } else {
            ticks += 1;
            progress.set(ticks);
        }
    }
    drop(progress);

    let seconds = platform::now() - start;
    if ticks > 0 {
        let (rate, each) = (ticks as f64 / seconds.max(1e-6), seconds * 1000.0 / ticks as f64);
        run.say(&format!("{ticks} ticks in {seconds:.3} s: {rate:.0} ticks a second, {each:.4} ms a tick"))?;
    }
    run.finish()
}

/// Sets the last tick of a run that has no end yet.
pub fn give_an_end(run: &mut Run) {
    if run.driver.length().is_none() {
        let default = run.session.world.tick().saturating_add(DEFAULT_TICKS);
        run.driver.stop_at(*run.last_tick.get_or_insert(default));
    }
}

/// For a run that someone watches through a tool. It ends only where it was told to.
fn play_in_real_time(run: &mut Run) -> Result<()> {
    let mut due = platform::now();
    while !run.is_over() {
        run.poll_tools(None)?;
        let now = platform::now();
        if run.session.paused || now < due {
            platform::wait_a_moment();
        } else {
            // A slow game slows down, and does not hurry afterwards.
            due = (due + f64::from(TICK)).max(now);
            run.step(None)?;
        }
    }
    run.finish()
}
