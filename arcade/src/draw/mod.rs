//! What a view draws: a [`Frame`] of shapes, sprites and text, which a painter turns into pixels.

mod color;
mod dots;
mod frame;
mod png;
mod texture;

pub use color::Color;
pub use dots::Dots;
pub use frame::{Align, Frame, Shape};
pub use png::{paint, to_png};
pub use texture::{Canvas, Texture};

use glam::Vec2;

/// The size of a frame in pixels. A window scales it to fit.
pub const SCREEN: Vec2 = Vec2::new(800.0, 600.0);

/// The monospaced typeface of both painters.
pub(crate) const FONT: &[u8] = epaint_default_fonts::HACK_REGULAR;

/// The width of one character, as a share of the text's size.
pub(crate) const CHARACTER_WIDTH: f32 = 0.602;
