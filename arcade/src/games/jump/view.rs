use super::{Body, Camera, GROUND, Pad, Player, Stance};
use crate::common::{Rng, Transform};
use crate::draw::{Align, Color, Frame, SCREEN};
use dacapo::prelude::*;
use glam::{Vec2, vec2};

const SKY: Color = Color::hex(0xbfe4f7);
const INK: Color = Color::hex(0x22303c);

/// Where the world's origin lies in the frame before the camera moves.
const ORIGIN: Vec2 = vec2(SCREEN.x / 2.0, 470.0);

/// Draws the scenery, and leaves the frame scrolled to the camera.
pub fn land(camera: Res<Camera>, mut frame: ResMut<Frame>) {
    let camera = vec2(camera.x, camera.y);
    frame.clear(SKY);
    layer(&mut frame, camera * 0.15, 310.0, |frame, x, rng| {
        let cloud = vec2(x, -rng.float(260.0..430.0));
        for (offset, radius) in [(-30.0, 20.0), (0.0, 30.0), (32.0, 23.0)] {
            frame.disc(cloud + vec2(offset, -radius), radius, Color::WHITE);
        }
        frame.rect(cloud - vec2(1.0, 10.0), vec2(62.0, 20.0), 0.0, Color::WHITE);
    });
    for (distance, height, color) in [(0.3, 150.0, 0x9ccfc4), (0.55, 70.0, 0x74b98c)] {
        layer(&mut frame, vec2(camera.x * distance, camera.y), 260.0, |frame, x, rng| {
            frame.disc(vec2(x, GROUND + 240.0 - height * rng.float(0.5..1.2)), 240.0, Color::hex(color));
        });
    }
    frame.scroll_to(camera - ORIGIN);
    frame.rect(vec2(camera.x, GROUND + 300.0), vec2(SCREEN.x, 600.0), 0.0, Color::hex(0x8a6142));
    frame.rect(vec2(camera.x, GROUND + 8.0), vec2(SCREEN.x, 16.0), 0.0, Color::hex(0x4c9a4a));
    layer(&mut frame, camera, 45.0, |frame, x, rng| {
        frame.disc(vec2(x, GROUND + rng.float(30.0..320.0)), rng.float(3.0..8.0), Color::hex(0x75513a));
    });
}

/// Scrolls to `camera`, and calls `draw` for each place in sight in an endless row of them, `gap` apart.
/// A place always gets the same random numbers.
fn layer(frame: &mut Frame, camera: Vec2, gap: f32, draw: impl Fn(&mut Frame, f32, &mut Rng)) {
    frame.scroll_to(camera - ORIGIN);
    let (middle, reach) = ((camera.x / gap) as i64, (SCREEN.x / gap) as i64 + 1);
    for place in middle.saturating_sub(reach)..=middle.saturating_add(reach) {
        draw(frame, place as f32 * gap, &mut Rng::new(place as u64 ^ u64::from(gap.to_bits())));
    }
}

pub fn crates(crates: Query<&Transform, (With<Body>, Without<Player>)>, mut frame: ResMut<Frame>) {
    for transform in &crates {
        let (center, edge) = (transform.position() - vec2(0.0, 18.0), Color::hex(0x7a4f22));
        frame.rect(center, Vec2::splat(36.0), 0.0, edge);
        frame.rect(center, Vec2::splat(29.0), 0.0, Color::hex(0xd29a52));
        frame.line(center - 15.0, center + 15.0, 3.0, edge);
    }
}

pub fn players(players: Query<(&Player, &Transform, Option<&Pad>, Option<&Stance>)>, mut frame: ResMut<Frame>) {
    for (player, transform, pad, stance) in &players {
        let (color, doing) = match stance {
            Some(Stance::Idle) => (Color::hex(0x2f6fed), "idle"),
            Some(Stance::Rising) => (Color::hex(0xffb400), "rising"),
            Some(Stance::Falling) => (Color::hex(0xe5383b), "falling"),
            None => (INK.alpha(0.25), "spectating"),
        };
        let (feet, glance) = (transform.position(), pad.map_or(0.0, |pad| f32::from(pad.x)));
        frame.rect(feet - vec2(0.0, 28.0), vec2(40.0, 56.0), 0.0, color);
        for side in [-8.0, 8.0] {
            let eye = feet + vec2(side + glance * 3.0, -40.0);
            frame.disc(eye, 6.0, Color::WHITE);
            frame.disc(eye + vec2(glance * 2.0, 0.0), 3.0, INK);
        }
        frame.text(format!("{}: {doing}", player.name), feet - vec2(0.0, 68.0), 16.0, Align::Center, INK);
    }
}
