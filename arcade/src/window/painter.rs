//! The painter for a window or a browser's canvas.

use crate::draw::{Color, FONT, Frame, SCREEN, Shape, Texture};
use glam::Vec2;
use macroquad::prelude as gpu;
use std::sync::{Arc, Weak};
use tiny_skia::Pixmap;

/// Where a frame's pixels lie in the window.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub top_left: Vec2,
    pub scale: f32,
}

impl Placement {
    /// The largest placement that shows a picture of `size` whole, centred.
    pub fn fitting(size: Vec2) -> Self {
        let window = Vec2::new(gpu::screen_width(), gpu::screen_height());
        let scale = (window / size).min_element();
        Self { top_left: ((window - size * scale) / 2.0).round(), scale }
    }

    pub fn of(self, point: Vec2) -> Vec2 {
        self.top_left + point * self.scale
    }
}

/// Draws frames with macroquad, and keeps what it has sent to the graphics card.
pub(super) struct Painter {
    font: gpu::Font,
    textures: Vec<(Weak<Pixmap>, gpu::Texture2D)>,
    dots: gpu::Texture2D,
}

impl Painter {
    pub fn new() -> Self {
        let blank = gpu::Image::gen_image_color(SCREEN.x as u16, SCREEN.y as u16, gpu::BLACK);
        Self {
            font: gpu::load_ttf_font_from_bytes(FONT).expect("the built-in font is valid"),
            textures: Vec::new(),
            dots: gpu::Texture2D::from_image(&blank),
        }
    }

    /// Fills the window with `frame`, and what lies outside the frame's edges with `border`.
    pub fn paint_picture(&mut self, frame: &Frame, place: Placement, border: Color) {
        self.textures.retain(|(source, _)| source.strong_count() > 0);
        gpu::clear_background(frame.background().0.into());
        self.paint_shapes(frame, place);
        let (low, high) = (place.top_left, place.of(SCREEN));
        let (width, height, border) = (gpu::screen_width(), gpu::screen_height(), border.0.into());
        gpu::draw_rectangle(0.0, 0.0, width, low.y, border);
        gpu::draw_rectangle(0.0, 0.0, low.x, height, border);
        gpu::draw_rectangle(0.0, high.y, width, height, border);
        gpu::draw_rectangle(high.x, 0.0, width, height, border);
    }

    /// Draws the shapes of `frame` over what is there.
    pub fn paint_shapes(&mut self, frame: &Frame, place: Placement) {
        for shape in frame.shapes() {
            match *shape {
                Shape::Quad { corners, color } => {
                    let [a, b, c, d] = corners.map(|corner| place.of(corner));
                    gpu::draw_triangle(a, b, c, color.0.into());
                    gpu::draw_triangle(a, c, d, color.0.into());
                }
                Shape::Disc { center, radius, color } => {
                    let (center, radius) = (place.of(center), radius * place.scale);
                    let sides = (radius.sqrt() * 8.0).clamp(8.0, 120.0) as u8;
                    gpu::draw_poly(center.x, center.y, sides, radius, 0.0, color.0.into());
                }
                Shape::Sprite { ref texture, origin, at, rotation, opacity } => {
                    let style = gpu::DrawTextureParams {
                        dest_size: Some(texture.size() * place.scale),
                        pivot: Some(place.of(at)),
                        rotation,
                        ..Default::default()
                    };
                    let (corner, tint) = (place.of(at - origin), Color::WHITE.alpha(opacity));
                    gpu::draw_texture_ex(self.uploaded(texture), corner.x, corner.y, tint.0.into(), style);
                }
                Shape::Text { ref text, at, size, color } => {
                    // Glyphs are cached for each whole size, and scaled the rest of the way.
                    let (at, size) = (place.of(at).round(), size * place.scale);
                    let whole = size.round().max(1.0);
                    let style = gpu::TextParams {
                        font: Some(&self.font),
                        font_size: whole as u16,
                        font_scale: size / whole,
                        color: color.0.into(),
                        ..Default::default()
                    };
                    gpu::draw_text_ex(text, at.x, at.y, style);
                }
                Shape::Dots(ref dots) => {
                    let pixels = dots.pixels(frame.background());
                    self.dots.update_from_bytes(SCREEN.x as u32, SCREEN.y as u32, &pixels);
                    let style = gpu::DrawTextureParams { dest_size: Some(SCREEN * place.scale), ..Default::default() };
                    gpu::draw_texture_ex(&self.dots, place.top_left.x, place.top_left.y, gpu::WHITE, style);
                }
            }
        }
    }

    fn uploaded(&mut self, Texture(pixmap): &Texture) -> &gpu::Texture2D {
        let known = self.textures.iter().position(|(source, _)| source.as_ptr() == Arc::as_ptr(pixmap));
        let index = known.unwrap_or_else(|| {
            let pixels = Pixmap::clone(pixmap).take_demultiplied();
            let texture = gpu::Texture2D::from_rgba8(pixmap.width() as u16, pixmap.height() as u16, &pixels);
            self.textures.push((Arc::downgrade(pixmap), texture));
            self.textures.len() - 1
        });
        &self.textures[index].1
    }
}
