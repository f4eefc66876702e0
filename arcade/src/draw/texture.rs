use super::Color;
use glam::Vec2;
use std::sync::Arc;
use tiny_skia::{FillRule, LineJoin, Paint, Path, PathBuilder, Pixmap, Stroke, Transform};

/// A picture for sprites. Clones share it.
#[derive(Clone)]
pub struct Texture(pub(crate) Arc<Pixmap>);

impl Texture {
    /// Texels for each pixel of a frame, so that sprites stay sharp when turned or enlarged.
    pub(crate) const DENSITY: f32 = 2.0;

    /// Makes a square texture, `side` pixels wide, by drawing on a canvas whose centre is (0, 0).
    pub fn draw(side: u32, picture: impl FnOnce(&mut Canvas)) -> Self {
        let texels = side.max(1) * Self::DENSITY as u32;
        let center = texels as f32 / 2.0;
        let mut canvas = Canvas {
            pixmap: Pixmap::new(texels, texels).expect("a texture is small"),
            transform: Transform::from_scale(Self::DENSITY, Self::DENSITY).post_translate(center, center),
        };
        picture(&mut canvas);
        Self(Arc::new(canvas.pixmap))
    }

    /// Its width and height in pixels of a frame.
    pub fn size(&self) -> Vec2 {
        Vec2::new(self.0.width() as f32, self.0.height() as f32) / Self::DENSITY
    }
}

/// A surface for smooth-edged drawing. A shape that is empty or not finite draws nothing.
pub struct Canvas {
    pub(super) pixmap: Pixmap,
    pub(super) transform: Transform,
}

impl Canvas {
    /// Fills the polygon through `points`.
    pub fn polygon(&mut self, points: &[Vec2], color: Color) {
        self.fill(closed_path(points), color);
    }

    /// Fills a circle.
    pub fn disc(&mut self, center: Vec2, radius: f32, color: Color) {
        self.fill(PathBuilder::from_circle(center.x, center.y, radius), color);
    }

    /// Draws the edge of the polygon through `points`.
    pub fn outline(&mut self, points: &[Vec2], width: f32, color: Color) {
        self.stroke(closed_path(points), width, color);
    }

    /// Draws the edge of a circle.
    pub fn ring(&mut self, center: Vec2, radius: f32, width: f32, color: Color) {
        self.stroke(PathBuilder::from_circle(center.x, center.y, radius), width, color);
    }

    fn fill(&mut self, path: Option<Path>, color: Color) {
        if let Some(path) = path {
            self.pixmap.fill_path(&path, &paint(color), FillRule::Winding, self.transform, None);
        }
    }

    fn stroke(&mut self, path: Option<Path>, width: f32, color: Color) {
        let stroke = Stroke { width, line_join: LineJoin::Round, ..Stroke::default() };
        if let Some(path) = path {
            self.pixmap.stroke_path(&path, &paint(color), &stroke, self.transform, None);
        }
    }
}

fn closed_path(points: &[Vec2]) -> Option<Path> {
    let (first, rest) = points.split_first()?;
    let mut path = PathBuilder::new();
    path.move_to(first.x, first.y);
    rest.iter().for_each(|point| path.line_to(point.x, point.y));
    path.close();
    path.finish()
}

fn paint(Color([red, green, blue, alpha]): Color) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, alpha);
    paint
}
