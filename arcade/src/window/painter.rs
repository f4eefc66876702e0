//! The painter for a window or a browser's canvas.

use crate::draw::{Color, Frame, SCREEN, Shape, Texture, render_line};
use glam::Vec2;
use macroquad::prelude as gpu;
use std::collections::HashMap;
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
    /// A texture for each text and size, and whether it was drawn in this frame. macroquad's own text is not
    /// used: its atlas deletes a texture that is still to be drawn when it grows, which WebGL reports as an error.
    lines: HashMap<(String, u32), (Option<gpu::Texture2D>, bool)>,
    textures: Vec<(Weak<Pixmap>, gpu::Texture2D)>,
    dots: gpu::Texture2D,
}

impl Painter {
    pub fn new() -> Self {
        let blank = gpu::Image::gen_image_color(SCREEN.x as u16, SCREEN.y as u16, gpu::BLACK);
        Self { lines: HashMap::new(), textures: Vec::new(), dots: gpu::Texture2D::from_image(&blank) }
    }

    /// Fills the window with `frame`, and what lies outside the frame's edges with `border`.
    pub fn paint_picture(&mut self, frame: &Frame, place: Placement, border: Color) {
        self.textures.retain(|(source, _)| source.strong_count() > 0);
        self.lines.retain(|_, (_, drawn)| std::mem::take(drawn));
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
                    let (dpi, size) = (gpu::screen_dpi_scale(), size * place.scale);
                    if let Some(line) = self.line(text, size * dpi) {
                        let corner = ((place.of(at) * dpi).round() - Vec2::Y * (size * dpi).round()) / dpi;
                        let style = gpu::DrawTextureParams { dest_size: Some(line.size() / dpi), ..Default::default() };
                        gpu::draw_texture_ex(&line, corner.x, corner.y, color.0.into(), style);
                    }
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

    /// A line of text in white, to be tinted.
    fn line(&mut self, text: &str, size: f32) -> Option<gpu::Texture2D> {
        let render = || (render_line(text, size, Color::WHITE).map(upload), true);
        let (texture, drawn) = self.lines.entry((text.to_owned(), size.to_bits())).or_insert_with(render);
        *drawn = true;
        texture.clone()
    }

    fn uploaded(&mut self, Texture(pixmap): &Texture) -> &gpu::Texture2D {
        let known = self.textures.iter().position(|(source, _)| source.as_ptr() == Arc::as_ptr(pixmap));
        let index = known.unwrap_or_else(|| {
            self.textures.push((Arc::downgrade(pixmap), upload(Pixmap::clone(pixmap))));
            self.textures.len() - 1
        });
        &self.textures[index].1
    }
}

fn upload(pixmap: Pixmap) -> gpu::Texture2D {
    gpu::Texture2D::from_rgba8(pixmap.width() as u16, pixmap.height() as u16, &pixmap.take_demultiplied())
}
