use super::Turret;
use crate::common::{Transform, direction};
use crate::draw::{Color, Frame, SCREEN};
use dacapo::prelude::*;
use glam::{Vec2, vec2};

/// Red, green, blue, cyan, magenta and yellow.
const COLORS: [u32; 6] = [0xff0000, 0x00c000, 0x0000ff, 0x00c8d8, 0xff00ff, 0xf0c800];

/// The room kept around the tanks once the view follows them.
const MARGIN: f32 = 60.0;

/// Shows the field as it is until a tank nears the bottom edge, and from then on follows the tanks.
/// They soon lie further apart than the frame is high, so the distances between them are squeezed to fit.
struct Camera {
    top: f32,
    squeeze: f32,
}

impl Camera {
    fn following(ys: impl Iterator<Item = f32>) -> Self {
        let (last, first) = ys.fold((f32::MAX, 0.0_f32), |(last, first), y| (last.min(y), first.max(y)));
        let squeeze = ((SCREEN.y - 2.0 * MARGIN) / (first - last).max(1.0)).min(1.0);
        Self { top: (first * squeeze + MARGIN - SCREEN.y).max(0.0), squeeze }
    }

    fn place(&self, tank: &Transform) -> Vec2 {
        vec2(tank.x, tank.y * self.squeeze - self.top)
    }
}

pub fn tanks(tanks: Query<(&Transform, &Turret)>, bullets: Query<&Transform>, mut frame: ResMut<Frame>) {
    frame.clear(Color::WHITE);
    let camera = Camera::following(tanks.iter().map(|(tank, _)| tank.y));
    for ((tank, turret), color) in tanks.iter().zip(COLORS.map(Color::hex).into_iter().cycle()) {
        let at = camera.place(tank);
        frame.line(vec2(at.x, 0.0), at, 1.0, color);
        frame.rect(at, vec2(28.0, 34.0), tank.rotation, color);
        let barrel = at + direction(turret.angle).perp() * 20.0;
        frame.rect(barrel, vec2(9.0, 16.0), turret.angle, Color::BLACK);
        frame.rect(barrel, vec2(7.0, 14.0), turret.angle, color);
        frame.disc(at, 14.0, Color::BLACK);
        frame.disc(at, 12.5, color);
        // A bullet that was never fired is disabled, so the query does not see it.
        if let Some(bullet) = bullets.get(turret.bullet) {
            frame.disc(at + bullet.position() - tank.position(), 3.0, color);
        }
    }
}
