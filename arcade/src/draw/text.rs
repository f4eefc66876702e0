//! Text as pixels, for both painters.

use super::Color;
use fontdue::{Font, FontSettings};
use std::sync::LazyLock;
use tiny_skia::{ColorU8, Pixmap};

/// The width of one character, as a share of the text's size. The typeface is monospaced.
pub(crate) const CHARACTER_WIDTH: f32 = 0.602;

/// A line is cut off at this many pixels, which every graphics card takes as one texture.
const WIDEST: f32 = 4096.0;

static TYPEFACE: LazyLock<Font> = LazyLock::new(|| {
    Font::from_bytes(epaint_default_fonts::HACK_REGULAR, FontSettings::default()).expect("the built-in font is valid")
});

/// A picture of one line of text, whose baseline lies `size` pixels below its top. `None` if it is empty.
pub(crate) fn render_line(text: &str, size: f32, Color([red, green, blue, alpha]): Color) -> Option<Pixmap> {
    let (size, advance) = (size.min(WIDEST / 2.0), size * CHARACTER_WIDTH);
    let width = (text.chars().count() as f32 * advance).ceil().min(WIDEST) as usize;
    let mut line = Pixmap::new(width as u32, (size * 1.3).ceil() as u32)?;
    let (height, pixels) = (line.height() as usize, line.pixels_mut());
    for (column, character) in text.chars().take((WIDEST / advance) as usize).enumerate() {
        let (glyph, coverage) = TYPEFACE.rasterize(character, size);
        let left = (column as f32 * advance).round() as i32 + glyph.xmin;
        let top = size.round() as i32 - glyph.ymin - glyph.height as i32;
        for (at, covered) in coverage.into_iter().enumerate().filter(|(_, covered)| *covered > 0) {
            let (x, y) = ((left + (at % glyph.width) as i32) as usize, (top + (at / glyph.width) as i32) as usize);
            if x < width && y < height {
                let alpha = u16::from(covered) * u16::from(alpha) / 255;
                pixels[y * width + x] = ColorU8::from_rgba(red, green, blue, alpha as u8).premultiply();
            }
        }
    }
    Some(line)
}
