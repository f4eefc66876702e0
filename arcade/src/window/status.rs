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
/// The size of the text in a bar of three rows, and how many characters fit in a row.
const SMALL: f32 = 11.0;
const SMALL_COLUMNS: usize = ((SCREEN.x - 2.0 * MARGIN) / (SMALL * CHARACTER_WIDTH)) as usize;
/// A shorter heading is padded, so that the keys line up.
const HEADING_COLUMNS: usize = 5;

const COMMON_KEYS: &[(&str, &str)] =
    &[("P", "pause"), (".", "step"), ("Backspace", "rewind"), ("F5", "save"), ("F9", "load")];

/// The bar for a game. A `notice` is shown across the foot of the picture.
pub(super) fn draw(info: &Info, state: &str, notice: Option<&str>) -> Frame {
    let mut frame = Frame::default();
    if info.keys.iter().any(|(key, _)| key.is_empty()) {
        list_players(&mut frame, info.keys, state);
    } else {
        let mut pen = Pen { frame: &mut frame, size: SIZE, gap: 3 };
        pen.list(info.keys, 0, 19.0);
        pen.list(COMMON_KEYS, 0, 38.0);
        pen.state(state, 38.0);
    }
    if let Some(notice) = notice {
        let strip = vec2(SCREEN.x, 26.0);
        frame.rect(SCREEN - strip / 2.0, strip, 0.0, BACKGROUND.alpha(0.85));
        let line = notice.lines().next().unwrap_or_default();
        frame.text(line, vec2(MARGIN, SCREEN.y - 9.0), SIZE, Align::Left, Color::WHITE);
    }
    frame
}

/// Players' keys go two to a row. The note follows the common keys, if the state leaves room for it.
fn list_players(frame: &mut Frame, keys: &[(&str, &str)], state: &str) {
    let (keys, note) = match keys {
        [keys @ .., ("", note)] => (keys, *note),
        keys => (keys, ""),
    };
    let (mut pen, half) = (Pen { frame, size: SMALL, gap: 2 }, SMALL_COLUMNS.div_ceil(2));
    for (player, keys) in keys.chunk_by(|_, next| !next.0.is_empty()).enumerate() {
        pen.list(keys, player % 2 * half, 13.0 + 14.0 * (player / 2) as f32);
    }
    let column = pen.list(COMMON_KEYS, 0, 42.0);
    if column + note.chars().count() + state.chars().count() < SMALL_COLUMNS {
        pen.list(&[("", note)], column, 42.0);
    }
    pen.state(state, 42.0);
}

/// Writes in the bar. A baseline is measured from the bar's top.
struct Pen<'a> {
    frame: &'a mut Frame,
    size: f32,
    /// The columns between an action and the next key.
    gap: usize,
}

impl Pen<'_> {
    /// Returns the next free column.
    fn list(&mut self, keys: &[(&str, &str)], mut column: usize, baseline: f32) -> usize {
        for &(key, action) in keys {
            let heading = format!("{action:HEADING_COLUMNS$}");
            let parts: &[_] = match key {
                "" => &[(&*heading, Color::WHITE, 1)],
                _ => &[(key, KEY, 1), (action, TEXT, self.gap)],
            };
            for &(text, color, gap) in parts {
                let left = MARGIN + column as f32 * self.size * CHARACTER_WIDTH;
                self.frame.text(text, vec2(left, SCREEN.y + baseline), self.size, Align::Left, color);
                column += text.chars().count() + gap;
            }
        }
        column
    }

    fn state(&mut self, state: &str, baseline: f32) {
        self.frame.text(state, vec2(SCREEN.x - MARGIN, SCREEN.y + baseline), self.size, Align::Right, Color::WHITE);
    }
}
