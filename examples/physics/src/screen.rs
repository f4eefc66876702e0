//! Drawing in a terminal, at two pixels a character.

use dacapo::prelude::*;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;

use crate::engine::{Placement, Shape};
use crate::textures::Sprite;

/// The heights, in metres, at the top and the bottom of the picture.
const TOP: f32 = 11.0;
const BOTTOM: f32 = -2.0;

/// Draws every body that has a sprite, and an arrow `aim` metres from the middle.
pub fn draw(world: &World, aim: f32, area: Rect, buffer: &mut Buffer) {
    let metres = (TOP - BOTTOM) / (f32::from(area.height) * 2.0);
    let bodies: Vec<_> = world.query_ref::<(&Placement, &Shape, &Sprite), ()>().into_iter().collect();
    let colour_at = |x: f32, y: f32| bodies.iter().find_map(|body| hit(*body, x, y)).unwrap_or(Color::Rgb(16, 18, 28));
    for at in area.positions() {
        let x = (f32::from(at.x - area.x) - f32::from(area.width) / 2.0) * metres;
        let y = TOP - f32::from(at.y - area.y) * 2.0 * metres;
        let cell = buffer[at].set_char('▀').set_fg(colour_at(x, y)).set_bg(colour_at(x, y - metres));
        if at.y == area.y && (x - aim).abs() <= metres / 2.0 {
            cell.set_char('v').set_fg(Color::Yellow);
        }
    }
}

fn hit((place, shape, sprite): (&Placement, &Shape, &Sprite), x: f32, y: f32) -> Option<Color> {
    let (dx, dy, (sin, cos)) = (x - place.x, y - place.y, place.angle.sin_cos());
    let (u, v) = (dx * cos + dy * sin, dy * cos - dx * sin);
    match *shape {
        Shape::Ball(radius) => (u.hypot(v) <= radius).then(|| sprite.sample(u / radius, v / radius)),
        Shape::Box(wide, high) => (u.abs() <= wide && v.abs() <= high).then(|| sprite.sample(u / wide, v / high)),
    }
}
