//! The painter that needs no window.

use super::{Canvas, Frame, SCREEN, Shape, Texture, render_line};
use glam::Vec2;
use tiny_skia::{FilterQuality, Pixmap, PixmapPaint, Transform};

/// Paints a frame and encodes it as a PNG file.
pub fn to_png(frame: &Frame) -> anyhow::Result<Vec<u8>> {
    Ok(paint(frame).encode_png()?)
}

/// Paints a frame into memory.
pub fn paint(frame: &Frame) -> Pixmap {
    let mut canvas = Canvas {
        pixmap: Pixmap::new(SCREEN.x as u32, SCREEN.y as u32).expect("the screen is small"),
        transform: Transform::identity(),
    };
    let [red, green, blue, _] = frame.background().0;
    canvas.pixmap.fill(tiny_skia::Color::from_rgba8(red, green, blue, 255));
    for shape in frame.shapes() {
        match *shape {
            Shape::Quad { corners, color } if in_sight(&corners, 0.0) => canvas.polygon(&corners, color),
            Shape::Disc { center, radius, color } if in_sight(&[center], radius) => canvas.disc(center, radius, color),
            Shape::Sprite { ref texture, origin, at, rotation, opacity }
                if in_sight(&[at], texture.size().length() + origin.length()) =>
            {
                let place = Transform::from_scale(1.0 / Texture::DENSITY, 1.0 / Texture::DENSITY)
                    .post_translate(-origin.x, -origin.y)
                    .post_rotate(rotation.to_degrees())
                    .post_translate(at.x, at.y);
                let style = PixmapPaint { opacity, quality: FilterQuality::Bilinear, ..PixmapPaint::default() };
                canvas.pixmap.draw_pixmap(0, 0, Pixmap::as_ref(&texture.0), &style, place, None);
            }
            Shape::Text { ref text, at, size, color } if in_sight(&[at], size * text.len() as f32) => {
                if let Some(line) = render_line(text, size, color) {
                    let (x, y) = (at.x.round() as i32, (at.y.round() - size.round()) as i32);
                    canvas.pixmap.draw_pixmap(
                        x,
                        y,
                        line.as_ref(),
                        &PixmapPaint::default(),
                        Transform::identity(),
                        None,
                    );
                }
            }
            Shape::Dots(ref dots) => canvas.pixmap.data_mut().copy_from_slice(&dots.pixels(frame.background())),
            _ => {}
        }
    }
    canvas.pixmap
}

/// Whether the box around `points`, grown by `margin`, meets the frame. A scene can put things
/// anywhere, and the rasteriser works in fixed point, so what is absurdly large is left out too.
fn in_sight(points: &[Vec2], margin: f32) -> bool {
    let low = points.iter().copied().fold(Vec2::MAX, Vec2::min) - margin;
    let high = points.iter().copied().fold(Vec2::MIN, Vec2::max) + margin;
    low.cmplt(SCREEN).all() && high.cmpgt(Vec2::ZERO).all() && (high - low).max_element() < 1e6
}
