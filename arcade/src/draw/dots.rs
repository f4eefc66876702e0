use super::{Color, SCREEN};
use glam::Vec2;

const WIDTH: usize = SCREEN.x as usize;
const HEIGHT: usize = SCREEN.y as usize;

/// A layer of one-pixel dots whose light adds up, covering the whole frame.
///
/// A million shapes would swamp either painter; this reaches them as one picture.
pub struct Dots {
    light: Vec<[u16; 4]>,
    exposure: f32,
}

impl Dots {
    /// A dark layer. A pixel is half lit by `dots_for_half_light` white dots.
    pub fn new(dots_for_half_light: f32) -> Self {
        Self { light: vec![[0; 4]; WIDTH * HEIGHT], exposure: dots_for_half_light * f32::from(u8::MAX >> 2) }
    }

    /// Adds a dot, unless it lies outside the frame.
    #[inline]
    pub fn add(&mut self, at: Vec2, color: Color) {
        let (x, y) = (at.x as i32 as usize, at.y as i32 as usize);
        if x < WIDTH && y < HEIGHT && at.min_element() >= 0.0 {
            let pixel = &mut self.light[y * WIDTH + x];
            *pixel = std::array::from_fn(|i| pixel[i].saturating_add(u16::from(color.0[i] >> 2)));
        }
    }

    /// The layer as opaque RGBA rows, its light added to `background`.
    pub(crate) fn pixels(&self, background: Color) -> Vec<u8> {
        let brightness: Vec<u8> =
            (0..=u16::MAX).map(|light| (255.0 * f32::from(light) / (f32::from(light) + self.exposure)) as u8).collect();
        let mut pixels = vec![255; self.light.len() * 4];
        for (pixel, light) in pixels.chunks_exact_mut(4).zip(&self.light) {
            for i in 0..3 {
                pixel[i] = background.0[i].saturating_add(brightness[usize::from(light[i])]);
            }
        }
        pixels
    }
}
