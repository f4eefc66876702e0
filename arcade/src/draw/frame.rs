use super::{CHARACTER_WIDTH, Color, Dots, Texture};
use dacapo::Resource;
use glam::Vec2;

/// One thing to paint, placed in pixels from the frame's top left corner.
#[expect(missing_docs, reason = "the methods of `Frame` describe the fields")]
pub enum Shape {
    /// A filled convex shape with four corners.
    Quad { corners: [Vec2; 4], color: Color },
    /// A filled circle.
    Disc { center: Vec2, radius: f32, color: Color },
    /// A texture whose point `origin` lies at `at`, turned about it.
    Sprite { texture: Texture, origin: Vec2, at: Vec2, rotation: f32, opacity: f32 },
    /// One line of text, placed by the left end of its baseline.
    Text { text: String, at: Vec2, size: f32, color: Color },
    /// A layer of dots, which hides whatever came before it.
    Dots(Dots),
}

/// Which part of a line of text lies at its position.
#[derive(Clone, Copy, Debug)]
pub enum Align {
    /// Its left end.
    Left,
    /// Its middle.
    Center,
    /// Its right end.
    Right,
}

/// The list of shapes that a view fills, painted first to last. Angles are in radians, clockwise.
///
/// It is a `transient` resource, so a view's systems take it as `ResMut<Frame>`.
#[derive(Resource, Default)]
#[resource(transient)]
pub struct Frame {
    background: Color,
    scroll: Vec2,
    shapes: Vec<Shape>,
}

impl Frame {
    /// Starts a new picture in one colour, not scrolled.
    pub fn clear(&mut self, background: Color) {
        self.background = background;
        self.scroll = Vec2::ZERO;
        self.shapes.clear();
    }

    /// Puts `top_left` in the frame's top left corner, for the shapes that follow.
    pub fn scroll_to(&mut self, top_left: Vec2) {
        self.scroll = top_left;
    }

    /// The colour behind the shapes.
    pub fn background(&self) -> Color {
        self.background
    }

    /// What has been drawn since the last [`clear`](Self::clear).
    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// Draws a filled convex shape with four corners.
    pub fn quad(&mut self, corners: [Vec2; 4], color: Color) {
        let corners = corners.map(|corner| corner - self.scroll);
        self.shapes.push(Shape::Quad { corners, color });
    }

    /// Draws a rectangle, turned about its centre.
    pub fn rect(&mut self, center: Vec2, size: Vec2, rotation: f32, color: Color) {
        let turn = Vec2::from_angle(rotation);
        let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
        self.quad(corners.map(|corner| center + turn.rotate(size * Vec2::from(corner))), color);
    }

    /// Draws a straight line.
    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, color: Color) {
        let side = (to - from).normalize_or_zero().perp() * width / 2.0;
        self.quad([from - side, to - side, to + side, from + side], color);
    }

    /// Draws a filled circle.
    pub fn disc(&mut self, center: Vec2, radius: f32, color: Color) {
        let center = center - self.scroll;
        self.shapes.push(Shape::Disc { center, radius, color });
    }

    /// Draws a texture with its point `origin` at `at`, turned about that point.
    pub fn sprite(&mut self, texture: &Texture, origin: Vec2, at: Vec2, rotation: f32, opacity: f32) {
        let (texture, at) = (texture.clone(), at - self.scroll);
        self.shapes.push(Shape::Sprite { texture, origin, at, rotation, opacity });
    }

    /// Draws one line of text, `size` pixels high, with its baseline through `at`.
    pub fn text(&mut self, text: impl Into<String>, at: Vec2, size: f32, align: Align, color: Color) {
        let text = text.into();
        let width = text.chars().count() as f32 * size * CHARACTER_WIDTH;
        let left = match align {
            Align::Left => 0.0,
            Align::Center => width / 2.0,
            Align::Right => width,
        };
        let at = at - self.scroll - Vec2::new(left, 0.0);
        self.shapes.push(Shape::Text { text, at, size, color });
    }

    /// Covers the frame with a layer of dots.
    pub fn dots(&mut self, dots: Dots) {
        self.shapes.push(Shape::Dots(dots));
    }
}
