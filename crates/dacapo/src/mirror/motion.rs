//! One value on its way from tick to tick.

use super::Blend;

/// A correction counts as over once this share of it is left.
const FADED: f32 = 1.0 / 1024.0;

/// A value in the last two ticks, and what is left of its corrections.
pub(super) struct Motion<V> {
    previous: V,
    current: V,
    /// The distance that it moved in a tick, corrections included.
    speed: f32,
    offset: Option<Offset<V>>,
}

/// How far from the truth a value is drawn: `left` of the way from `truth` to `drawn`.
#[derive(Clone, Copy)]
struct Offset<V> {
    truth: V,
    drawn: V,
    left: f32,
}

impl<V: Blend> Motion<V> {
    pub fn resting(value: V) -> Self {
        Self { previous: value, current: value, speed: 0.0, offset: None }
    }

    pub fn current(&self) -> V {
        self.current
    }

    pub fn is_resting(&self) -> bool {
        self.previous == self.current && self.offset.is_none()
    }

    /// Whether `value` lies about where this could have got to in `ticks`.
    pub fn could_reach(&self, value: V, ticks: f32) -> bool {
        self.current.distance(value) <= 2.0 * self.speed * ticks.max(1.0)
    }

    /// Ticks have passed, and the value has stayed as it was.
    pub fn stop(&mut self) {
        (self.previous, self.speed) = (self.current, 0.0);
    }

    /// Takes the value that it has `ticks` later.
    ///
    /// What the corrected past looked like is not known. So after a rollback, a move counts as motion as far as the
    /// earlier speed explains it, and the rest is a correction. With no tick, all of it is one.
    pub fn advance(&mut self, value: V, ticks: f32, rolled_back: bool) {
        let (distance, mut start) = (self.current.distance(value), self.current);
        if ticks == 0.0 {
            self.correct(value);
            (self.previous, self.current) = (self.previous.shifted(start, value), value);
            return;
        }
        if rolled_back && distance > self.speed * ticks {
            start = value.blend(start, self.speed * ticks / distance);
            self.correct(start);
        }
        self.previous = if ticks == 1.0 { start } else { start.blend(value, 1.0 - 1.0 / ticks) };
        (self.current, self.speed) = (value, distance / ticks);
    }

    /// Notes that `current` should have been `truth`, so that what is drawn does not jump.
    fn correct(&mut self, truth: V) {
        self.offset = Some(Offset { truth, drawn: self.with_offset(self.current), left: 1.0 });
    }

    fn with_offset(&self, value: V) -> V {
        self.offset.map_or(value, |Offset { truth, drawn, left }| value.shifted(truth, truth.blend(drawn, left)))
    }

    /// Keeps `share` of the corrections.
    pub fn fade(&mut self, share: f32) {
        self.offset = self.offset.map(|it| Offset { left: it.left * share, ..it }).filter(|it| it.left > FADED);
    }

    pub fn drawn(&self, fraction: f32) -> V {
        let is_there = self.previous == self.current || fraction == 1.0;
        self.with_offset(if is_there { self.current } else { self.previous.blend(self.current, fraction) })
    }
}
