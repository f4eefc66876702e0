//! The textures, drawn at start-up.

use super::components::Picture;
use crate::common::{Rng, direction};
use crate::draw::{Canvas, Color, Texture};
use glam::{Vec2, vec2};
use std::f32::consts::TAU;

pub const SPACE: Color = Color::hex(0x070a16);
pub const CYAN: Color = Color::hex(0x6fe3ff);
pub const FIRE: Color = Color::hex(0xffb347);
const EMBER: Color = Color::hex(0xff5a36);
const ALIEN: Color = Color::hex(0x8dff6a);

/// The frames of every picture.
pub struct Art(Vec<(Picture, Vec<Texture>)>);

impl Art {
    pub fn new() -> Self {
        let frames = |count: u32, side, paint: &dyn Fn(&mut Canvas, u32)| {
            (0..count).map(|frame| Texture::draw(side, |canvas| paint(canvas, frame))).collect()
        };
        Self(vec![
            (Picture::Ship, frames(1, 48, &|canvas, _| ship(canvas))),
            (Picture::Flame, frames(3, 48, &flame)),
            (Picture::Missile, frames(1, 24, &|canvas, _| bolt(canvas, CYAN))),
            (Picture::AlienShot, frames(1, 24, &|canvas, _| bolt(canvas, ALIEN))),
            (Picture::Saucer, frames(4, 64, &saucer)),
            (Picture::LargeRock, frames(4, 96, &|canvas, shape| rock(canvas, 40.0, shape))),
            (Picture::MediumRock, frames(4, 56, &|canvas, shape| rock(canvas, 22.0, shape + 4))),
            (Picture::SmallRock, frames(4, 32, &|canvas, shape| rock(canvas, 12.0, shape + 8))),
            (Picture::Explosion, frames(12, 96, &|canvas, frame| blast(canvas, frame as f32 / 12.0))),
            (Picture::Shield, frames(1, 64, &|canvas, _| shield(canvas))),
            (Picture::Life, frames(1, 24, &|canvas, _| life(canvas))),
        ])
    }

    /// One frame of a picture. The frames repeat.
    pub fn texture(&self, picture: Picture, frame: u32) -> &Texture {
        let (_, frames) = self.0.iter().find(|(drawn, _)| *drawn == picture).expect("all are drawn");
        &frames[frame as usize % frames.len()]
    }
}

fn glow(canvas: &mut Canvas, center: Vec2, radius: f32, color: Color, strength: f32) {
    for layer in 1..=10 {
        canvas.disc(center, radius * layer as f32 / 10.0, color.alpha(strength / (layer + 2) as f32));
    }
}

const HULL: [(f32, f32); 6] = [(18.0, 0.0), (-2.0, 7.0), (-13.0, 13.0), (-8.0, 0.0), (-13.0, -13.0), (-2.0, -7.0)];

/// A small upright ship, for the scoreboard.
fn life(canvas: &mut Canvas) {
    canvas.polygon(&HULL.map(|(x, y)| vec2(y, -x) * 0.62), CYAN);
}

fn ship(canvas: &mut Canvas) {
    let hull = HULL.map(Vec2::from);
    canvas.outline(&hull, 5.0, CYAN.alpha(0.18));
    canvas.polygon(&hull, Color::hex(0xdfeaf7));
    canvas.polygon(&hull[..4], Color::hex(0x8fa6c4));
    canvas.outline(&hull, 1.2, CYAN);
    let cockpit = [(9.0, 0.0), (1.0, 3.0), (-2.0, 0.0), (1.0, -3.0)];
    canvas.polygon(&cockpit.map(Vec2::from), Color::hex(0x123a5e));
}

fn flame(canvas: &mut Canvas, frame: u32) {
    let length = [17.0, 23.0, 20.0][frame as usize];
    glow(canvas, vec2(-6.0, 0.0), 14.0, EMBER, 0.5);
    for (scale, color) in [(1.0, EMBER), (0.72, FIRE), (0.4, Color::WHITE)] {
        let tongue = [(1.0, 0.0), (-4.0, 5.5), (-length, 0.0), (-4.0, -5.5)];
        canvas.polygon(&tongue.map(|point| Vec2::from(point) * scale), color);
    }
}

fn bolt(canvas: &mut Canvas, color: Color) {
    glow(canvas, vec2(2.0, 0.0), 8.0, color, 0.7);
    canvas.polygon(&[vec2(2.0, 2.2), vec2(-12.0, 0.0), vec2(2.0, -2.2)], color);
    canvas.disc(vec2(2.0, 0.0), 2.2, Color::WHITE);
}

fn saucer(canvas: &mut Canvas, frame: u32) {
    let oval = |center: Vec2, radii: Vec2| -> Vec<Vec2> {
        (0..32).map(|step| center + direction(step as f32 * TAU / 32.0) * radii).collect()
    };
    glow(canvas, Vec2::ZERO, 30.0, ALIEN, 0.25);
    canvas.polygon(&oval(vec2(0.0, -5.0), vec2(10.0, 9.0)), ALIEN.mix(SPACE, 0.3));
    canvas.disc(vec2(-3.5, -9.0), 2.0, Color::WHITE.alpha(0.8));
    canvas.polygon(&oval(vec2(0.0, 5.0), vec2(14.0, 6.0)), Color::hex(0x47386b));
    let body = oval(vec2(0.0, 1.0), vec2(23.0, 6.5));
    canvas.polygon(&body, Color::hex(0x8b74c9));
    canvas.outline(&body, 1.0, Color::hex(0xd9ccff));
    for lamp in 0..4 {
        let color = if lamp == frame { Color::WHITE } else { FIRE.mix(SPACE, 0.25) };
        canvas.disc(vec2(lamp as f32 * 9.0 - 13.5, 1.5), 1.9, color);
    }
}

fn rock(canvas: &mut Canvas, radius: f32, shape: u32) {
    let (dark, light) = (Color::hex(0x3a3542), Color::hex(0x9b8f8a));
    let mut rng = Rng::new(shape.into());
    let corners = 8 + radius as usize / 8;
    let edge: Vec<_> = (0..corners)
        .map(|corner| {
            let angle = (corner as f32 + rng.float(-0.25..0.25)) * TAU / corners as f32;
            direction(angle) * radius * rng.float(0.86..1.12)
        })
        .collect();
    let top: Vec<_> = edge.iter().map(|&corner| corner * rng.float(0.55..0.72) - radius * 0.08).collect();
    canvas.polygon(&edge, dark.mix(light, 0.4));
    for (this, next) in (0..corners).map(|corner| (corner, (corner + 1) % corners)) {
        let lit = (edge[this] + edge[next]).normalize().dot(vec2(-0.35, -0.35)) + 0.5;
        canvas.polygon(&[edge[this], edge[next], top[next], top[this]], dark.mix(light, lit));
    }
    canvas.polygon(&top, dark.mix(light, 0.62));
    let first = rng.angle();
    for crater in 0..radius as u32 / 11 {
        let center = direction(first + crater as f32 * 2.2) * radius * 0.3 - radius * 0.08;
        let size = radius * rng.float(0.09..0.18);
        canvas.disc(center + 0.9, size, light);
        canvas.disc(center, size, dark.mix(light, 0.3));
    }
    canvas.outline(&edge, 1.2, Color::hex(0xc9bdb4));
}

/// An explosion, when `age` of its life has passed.
fn blast(canvas: &mut Canvas, age: f32) {
    let (reach, fade) = (0.25 + 0.75 * age.sqrt(), 1.0 - age);
    glow(canvas, Vec2::ZERO, 44.0 * reach, EMBER, fade * 0.7);
    canvas.ring(Vec2::ZERO, 45.0 * reach, 2.5 * fade, FIRE.alpha(fade * 0.8));
    let mut rng = Rng::new(5);
    for _ in 0..14 {
        let center = direction(rng.angle()) * rng.float(6.0..32.0) * reach;
        canvas.disc(center, rng.float(4.0..9.0) * fade, FIRE.mix(EMBER, age).alpha(fade));
    }
    glow(canvas, Vec2::ZERO, 24.0 * fade, Color::hex(0xfff4d6), 2.0 * fade);
}

fn shield(canvas: &mut Canvas) {
    canvas.disc(Vec2::ZERO, 26.0, CYAN.alpha(0.1));
    canvas.ring(Vec2::ZERO, 26.0, 5.0, CYAN.alpha(0.2));
    canvas.ring(Vec2::ZERO, 26.0, 1.5, CYAN);
}
