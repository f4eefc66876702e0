//! The pictures, which are drawn at the start so that the game needs no files.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

/// Each faction's name and colour.
pub const FACTIONS: [(&str, Color); 6] = [
    ("Azure", Color::srgb(0.33, 0.72, 1.0)),
    ("Jade", Color::srgb(0.36, 0.88, 0.58)),
    ("Violet", Color::srgb(0.72, 0.55, 1.0)),
    ("Crimson", Color::srgb(1.0, 0.36, 0.38)),
    ("Amber", Color::srgb(1.0, 0.66, 0.24)),
    ("Rose", Color::srgb(1.0, 0.58, 0.82)),
];

pub fn colour_of(faction: u8) -> Color {
    FACTIONS[usize::from(faction) % FACTIONS.len()].1
}

/// An outline that faces along +x.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Worker,
    Soldier,
    Archer,
    Knight,
    Sapper,
    Building,
    Gem,
    Ring,
}

impl Shape {
    const ALL: [Self; 8] =
        [Self::Worker, Self::Soldier, Self::Archer, Self::Knight, Self::Sapper, Self::Building, Self::Gem, Self::Ring];

    /// About how far a point in the square from -1 to 1 lies outside it. It is negative inside.
    fn outside(self, at: Vec2) -> f32 {
        let (x, y, far) = (at.x, at.y.abs(), at.abs());
        let wedge = 0.45 * x + 0.9 * y - 0.36;
        match self {
            Self::Worker => (at.length() - 0.5).min(at.distance(Vec2::X * 0.52) - 0.22),
            Self::Soldier => wedge.max(-x - 0.6),
            Self::Archer => wedge.max(-x - 0.75).max(-0.7 * (x + y) - 0.08),
            Self::Knight => (y - 0.62).max(-x - 0.68).max(0.7 * (x + y) - 0.58),
            Self::Sapper => (at.length() - 0.42).min((far.min_element() - 0.13).max(far.max_element() - 0.75)),
            Self::Building => {
                let wall = (far.max_element() - 0.6).abs() - 0.08;
                wall.min(far.distance(Vec2::splat(0.6)) - 0.24).min(far.max_element() - 0.24)
            }
            Self::Gem => 0.8 * far.x + 0.6 * far.y - 0.48,
            Self::Ring => (at.length() - 0.8).abs() - 0.07,
        }
    }

    /// White for a sprite to tint, with a bevel and a dark edge.
    fn pixel(self, at: Vec2) -> [f32; 4] {
        let outside = self.outside(at);
        let (body, edge) = ((0.5 - outside * 20.0).clamp(0.0, 1.0), (1.0 - outside * 8.0).clamp(0.0, 1.0));
        let light = body * (0.95 - (self.outside(at + Vec2::splat(0.14)) * 3.0 + 0.1).clamp(0.0, 0.25));
        [light, light, light, body.max(0.75 * edge)]
    }
}

#[derive(Resource)]
pub struct Art {
    shapes: [Handle<Image>; Shape::ALL.len()],
    pub ground: Handle<Image>,
}

impl Art {
    pub fn sprite(&self, shape: Shape, color: Color, size: f32) -> Sprite {
        Sprite { image: self.shapes[shape as usize].clone(), color, custom_size: Some(Vec2::splat(size)), ..default() }
    }
}

impl FromWorld for Art {
    fn from_world(world: &mut World) -> Self {
        let mut images = world.resource_mut::<Assets<Image>>();
        let shapes = Shape::ALL.map(|shape| images.add(paint(48, |at| shape.pixel(at))));
        Self { shapes, ground: images.add(paint(384, ground)) }
    }
}

/// A square image, from the colour at each point from -1 to 1.
fn paint(side: u32, colour: impl Fn(Vec2) -> [f32; 4]) -> Image {
    let point = |pixel: u32| (Vec2::new((pixel % side) as f32, (pixel / side) as f32) + 0.5) / side as f32 * 2.0 - 1.0;
    let bytes = (0..side * side).flat_map(|pixel| colour(point(pixel)).map(|part| (part * 255.0) as u8)).collect();
    let size = Extent3d { width: side, height: side, depth_or_array_layers: 1 };
    Image::new(size, TextureDimension::D2, bytes, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::default())
}

/// Moss and bare earth.
fn ground(at: Vec2) -> [f32; 4] {
    let height = 0.55 * noise(at * 6.0) + 0.3 * noise(at * 17.0) + 0.15 * noise(at * 53.0);
    let colour = Vec3::new(0.085, 0.11, 0.125).lerp(Vec3::new(0.12, 0.19, 0.165), (height * 3.0 - 1.0).clamp(0.0, 1.0));
    colour.extend(1.0).to_array()
}

/// Smooth hills from 0 to 1, a unit apart.
fn noise(at: Vec2) -> f32 {
    let corner = |step: Vec2| (((at.floor() + step).dot(Vec2::new(12.9898, 78.233))).sin() * 43_758.547).fract().abs();
    let within = at - at.floor();
    let ease = within * within * (3.0 - 2.0 * within);
    let row = |y: f32| corner(Vec2::new(0.0, y)) * (1.0 - ease.x) + corner(Vec2::new(1.0, y)) * ease.x;
    row(0.0) * (1.0 - ease.y) + row(1.0) * ease.y
}
