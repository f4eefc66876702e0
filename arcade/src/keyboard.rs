//! The keys, as plain data: a window fills this in, and so can a test.

use dacapo::{Button, Latch};
pub use macroquad::input::KeyCode as Key;
use std::collections::HashMap;

/// The state of the keyboard, for one frame or one tick.
#[derive(Clone, Debug, Default)]
pub struct Keyboard(HashMap<Key, Button>);

impl Keyboard {
    /// A keyboard on which the keys `down` are held, and the keys `pressed` have just gone down.
    /// A quick tap is pressed but no longer down.
    pub fn new(down: &[Key], pressed: &[Key]) -> Self {
        let button = |key| Button::new(down.contains(key), pressed.contains(key));
        Self(down.iter().chain(pressed).map(|key| (*key, button(key))).collect())
    }

    /// A keyboard on which `keys` have just gone down.
    pub fn pressing(keys: &[Key]) -> Self {
        Self::new(keys, keys)
    }

    /// Whether `key` went down. Each press shows in exactly one tick.
    pub fn pressed(&self, key: Key) -> bool {
        self.0.get(&key).is_some_and(|button| button.was_pressed())
    }

    /// Whether any of `keys` is down, or was for a moment.
    pub fn held(&self, keys: &[Key]) -> bool {
        keys.iter().filter_map(|key| self.0.get(key)).any(|button| button.is_down())
    }

    /// -1 for `less`, 1 for `more`, and 0 for neither or both.
    pub fn axis(&self, less: &[Key], more: &[Key]) -> i8 {
        i8::from(self.held(more)) - i8::from(self.held(less))
    }
}

impl Latch for Keyboard {
    fn merge(&mut self, mut newer: Self) {
        for (key, button) in &mut self.0 {
            button.merge(newer.0.remove(key).unwrap_or_default());
        }
        self.0.extend(newer.0);
    }

    fn consume(&mut self) {
        self.0.values_mut().for_each(Button::consume);
    }
}
