//! The bar under the picture: the keys, and what the session is doing.

use crate::Info;
use crate::draw::{Align, CHARACTER_WIDTH, Color, Frame, SCREEN};
use glam::{Vec2, vec2};

/// The picture and the bar together.
pub(super) const WINDOW: Vec2 = vec2(SCREEN.x, SCREEN.y + 48.0);
pub(super) const BACKGROUND: Color = Color::hex(0x151a26);

const KEY: Color = Color::hex(0xffd166);
const TEXT: Color = Color::hex(0xaab4c8);
const SIZE: f32 = 12.0;
const MARGIN: f32 = 10.0;

const COMMON_KEYS: &[(&str, &str)] =
    &[("P", "pause"), (".", "step"), ("Backspace", "rewind"), ("F5", "save"), ("F9", "load")];

/// The bar for a game. A `notice` is shown across the foot of the picture.
pub(super) fn draw(info: &Info, state: &str, notice: Option<&str>) -> Frame {
    let mut frame = Frame::default();
    list_keys(&mut frame, info.keys, SCREEN.y + 19.0);
    list_keys(&mut frame, COMMON_KEYS, SCREEN.y + 38.0);
    frame.text(state, vec2(SCREEN.x - MARGIN, SCREEN.y + 38.0), SIZE, Align::Right, Color::WHITE);
    if let Some(notice) = notice {
        let strip = vec2(SCREEN.x, 26.0);
        frame.rect(SCREEN - strip / 2.0, strip, 0.0, BACKGROUND.alpha(0.85));
        let line = notice.lines().next().unwrap_or_default();
        frame.text(line, vec2(MARGIN, SCREEN.y - 9.0), SIZE, Align::Left, Color::WHITE);
    }
    frame
}

fn list_keys(frame: &mut Frame, keys: &[(&str, &str)], baseline: f32) {
    let mut column = 0;
    for &(key, action) in keys {
        for (text, color, gap) in [(key, KEY, 1), (action, TEXT, 3)] {
            let left = MARGIN + column as f32 * SIZE * CHARACTER_WIDTH;
            frame.text(text, vec2(left, baseline), SIZE, Align::Left, color);
            column += text.chars().count() + gap;
        }
    }
}
