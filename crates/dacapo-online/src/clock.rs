//! Following the room's clock: which tick's input is due, and which tick to show. Positions are in ticks.

use std::collections::VecDeque;

use crate::setup::Settings;

/// Seconds between pings.
const PING: f64 = 0.125;
const SAMPLES: usize = 16;
/// The share by which the game runs faster or slower until it is where it should be.
const SLEW: f64 = 0.1;
/// Seconds of error beyond which it jumps instead.
const JUMP: f64 = 0.25;

/// Each is the room's position less this client's time: when a ping arrived there, and when its answer arrived here.
struct Sample {
    up: f64,
    down: f64,
}

pub struct Clock {
    settings: Settings,
    /// The sum of all frames' seconds.
    pub now: f64,
    /// The usual length of a frame.
    frame: f64,
    /// Pings from before this are ignored.
    since: f64,
    pinged: f64,
    /// When the newest ping that was answered was sent.
    answered: f64,
    /// When one last went missing.
    lost: f64,
    samples: VecDeque<Sample>,
    /// The tick whose input is due, and how far the world is behind that. `None` until a ping has come back.
    cursor: Option<(f64, f64)>,
    /// The delay to move towards, and when that much was last needed.
    wanted_delay: (f64, f64),
}

impl Clock {
    pub fn new(settings: Settings) -> Self {
        let (never, samples) = (f64::NEG_INFINITY, VecDeque::new());
        let (since, pinged, answered, lost, wanted_delay) = (f64::INFINITY, never, never, never, (0.0, never));
        Self { settings, now: 0.0, frame: 0.0, since, pinged, answered, lost, samples, cursor: None, wanted_delay }
    }

    /// Forgets the room's clock, which may have stood still, and starts to follow it anew.
    pub fn restart(&mut self) {
        *self = Self { now: self.now, frame: self.frame, since: self.now, ..Self::new(self.settings) };
    }

    /// Whether to send a ping, which then counts as sent.
    pub fn take_ping(&mut self) -> bool {
        let is_due = self.now - self.pinged >= PING;
        if is_due {
            self.pinged = self.now;
        }
        is_due
    }

    pub fn pong(&mut self, sent: f64, position: f64) {
        if !(self.since..=self.now).contains(&sent) || !(0.0..1e15).contains(&position) {
            return;
        }
        if !self.samples.is_empty() && sent - self.answered > 1.9 * PING + self.frame {
            self.lost = self.now;
        }
        self.answered = self.answered.max(sent);
        if self.samples.len() == SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back(Sample { up: position - self.ticks(sent), down: position - self.ticks(self.now) });
    }

    fn ticks(&self, seconds: f64) -> f64 {
        seconds / f64::from(self.settings.delta)
    }

    /// The highest of the samples but for the odd outlier.
    fn high(&self, value: fn(&Sample) -> f64) -> Option<f64> {
        let mut values: Vec<_> = self.samples.iter().map(value).collect();
        values.sort_by(|a, b| b.total_cmp(a));
        values.get(values.len() / 8).copied()
    }

    /// Moves the positions on, after `now` has been moved by `elapsed`.
    pub fn follow(&mut self, elapsed: f64) {
        self.frame += (elapsed.min(0.1) - self.frame) * 0.1;
        let Some((up, down)) = self.high(|it| it.up).zip(self.high(|it| -it.down)) else { return };
        // Input must leave a frame early. Where packets are lost, the next tick's must be in time to stand in.
        let ahead = up + self.ticks(self.frame) + if self.now - self.lost < 5.0 { 1.25 } else { 0.25 };
        let Settings { input_delay: (least, most), max_prediction, .. } = self.settings;
        let lead = (ahead + down).clamp(0.0, self.ticks(5.0));
        let needed =
            (lead / 3.0).floor().clamp(least.into(), most.into()).max((lead - f64::from(max_prediction)).ceil());
        if needed >= self.wanted_delay.0 || self.now - self.wanted_delay.1 > 2.0 {
            self.wanted_delay = (needed, self.now);
        }

        let (step, jump) = (self.ticks(elapsed), self.ticks(JUMP).max(2.0));
        let approach = |from: f64, to: f64| match to - from {
            error if error.abs() > jump => to,
            error => from + error.clamp(-SLEW * step, SLEW * step),
        };
        let (due, delay) = (self.ticks(self.now) + ahead, self.wanted_delay.0);
        self.cursor = Some(self.cursor.map_or((due, delay), |it| (approach(it.0 + step, due), approach(it.1, delay))));
    }

    /// The tick whose input must be sent now.
    pub fn input_tick(&self) -> Option<u64> {
        self.cursor.map(|(due, _)| due as u64)
    }

    /// Where the world should be.
    pub fn position(&self) -> Option<f64> {
        self.cursor.map(|(due, delay)| (due - delay).max(0.0))
    }

    pub fn input_delay(&self) -> u32 {
        self.cursor.map_or(0, |(_, delay)| delay.round() as u32)
    }

    /// The mean round trip in seconds.
    pub fn round_trip(&self) -> Option<f64> {
        let ticks = self.samples.iter().map(|sample| sample.up - sample.down).sum::<f64>() / self.samples.len() as f64;
        (!self.samples.is_empty()).then(|| ticks * f64::from(self.settings.delta))
    }
}
