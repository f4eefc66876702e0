//! Textures. The state holds only a name; the pixels are looked up again after a spawn, a rewind or a load.

use std::collections::HashMap;
use std::sync::Arc;

use dacapo::prelude::*;
use ratatui::style::Color;
use serde::{Deserialize, Serialize};

/// The name of an entity's texture.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Texture(pub String);

/// The pixels that a [`Texture`] names. It stands for a handle to the graphics card, which no save could hold.
#[derive(Component, Clone, Debug, PartialEq)]
#[component(derived)]
pub struct Sprite(Arc<[[Color; 4]; 4]>);

impl Sprite {
    fn new(rows: [&str; 4], light: u32, dark: u32) -> Self {
        let colour = |pixel| Color::from_u32(if pixel == b'#' { dark } else { light });
        Self(Arc::new(rows.map(|row| std::array::from_fn(|x| colour(row.as_bytes()[x])))))
    }

    /// The colour at a point whose coordinates run from -1 to 1.
    pub fn sample(&self, u: f32, v: f32) -> Color {
        let texel = |along: f32| ((along * 2.0 + 2.0) as usize).min(3);
        self.0[texel(v)][texel(u)]
    }
}

/// The view that gives each [`Texture`] its [`Sprite`]. A name that it does not know shows in magenta.
pub fn loader() -> View<'static> {
    let missing = Sprite::new(["#.#.", ".#.#", "#.#.", ".#.#"], 0xFF00FF, 0x000000);
    let atlas = HashMap::from([
        ("ball", Sprite::new(["##..", "##..", "..##", "..##"], 0xF0F0F0, 0xD83030)),
        ("crate", Sprite::new(["####", "#..#", "#..#", "####"], 0xD0A060, 0x905828)),
        ("glass", Sprite::new(["....", ".#..", "..#.", "...."], 0x70C8E8, 0xE0F8FF)),
        ("stone", Sprite::new(["#.#.", "#.#.", ".#.#", ".#.#"], 0x808088, 0x606068)),
    ]);
    View::new().with(rebuild(move |texture: &Texture| atlas.get(texture.0.as_str()).unwrap_or(&missing).clone()))
}
