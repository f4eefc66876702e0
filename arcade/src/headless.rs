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
    let first = run.session.world.tick();
    let last = *run.last_tick.get_or_insert(first.saturating_add(DEFAULT_TICKS));
    let (progress, start) = (Progress::new(last - first), platform::now());
    while !run.is_over() {
        let before = run.session.world.tick();
        if !run.session.paused {
            run.step(None)?;
        }
        if run.session.world.tick() == before {
            platform::wait_a_moment();
        }
        progress.set(run.session.world.tick().saturating_sub(first));
    }
    drop(progress);

    let (ticks, seconds) = (run.session.world.tick().saturating_sub(first), platform::now() - start);
    if ticks > 0 {
        let (rate, each) = (ticks as f64 / seconds.max(1e-6), seconds * 1000.0 / ticks as f64);
        run.say(&format!("{ticks} ticks in {seconds:.3} s: {rate:.0} ticks a second, {each:.4} ms a tick"))?;
    }
    run.finish()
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
