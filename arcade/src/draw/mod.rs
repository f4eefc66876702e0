//! What a view draws: a [`Frame`] of shapes, sprites and text, which a painter turns into pixels.

mod color;
mod dots;
mod frame;
mod png;
mod text;
mod texture;

pub use color::Color;
pub use dots::Dots;
pub use frame::{Align, Frame, Shape};
pub use png::{paint, to_png};
pub(crate) use text::{CHARACTER_WIDTH, render_line};
pub use texture::{Canvas, Texture};

use glam::Vec2;

/// The size of a frame in pixels. A window scales it to fit.
pub const SCREEN: Vec2 = Vec2::new(800.0, 600.0);
