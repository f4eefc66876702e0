use super::{Attractors, Life};
use crate::Pace;
use crate::common::{Motion, Transform};
use crate::draw::{Align, Color, Dots, Frame};
use dacapo::prelude::*;
use glam::vec2;

const NIGHT: Color = Color::hex(0x04050d);
const SLOW: Color = Color::hex(0x1c50ff);
const FAST: Color = Color::hex(0xff7a20);

pub fn dots(mut swarm: Query<(&Transform, &Motion)>, mut frame: ResMut<Frame>) {
    let by_speed: [Color; 32] = std::array::from_fn(|step| SLOW.mix(FAST, step as f32 / 31.0));
    let mut dots = Dots::new((swarm.count() as f32 / 250_000.0).max(0.25));
    swarm.for_each(|(transform, motion)| {
        let step = (motion.velocity().length_squared() * 1.5) as usize;
        dots.add(transform.position(), by_speed[step.min(31)]);
    });
    frame.clear(NIGHT);
    frame.dots(dots);
}

pub fn attractors(attractors: Res<Attractors>, mut frame: ResMut<Frame>) {
    for attractor in attractors.positions() {
        frame.disc(attractor, 5.0, NIGHT);
        frame.disc(attractor, 3.5, Color::WHITE);
    }
}

pub fn pace(swarm: Query<(), With<Life>>, pace: Option<Res<Pace>>, mut frame: ResMut<Frame>) {
    let timing = pace.map(|pace| format!(", {:.2} ms a tick", pace.milliseconds)).unwrap_or_default();
    frame.text(format!("{} dots{timing}", swarm.count()), vec2(12.0, 26.0), 16.0, Align::Left, Color::WHITE);
}
