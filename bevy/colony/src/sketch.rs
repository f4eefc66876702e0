//! Lines and boxes that last for one frame.

use bevy::prelude::*;

use crate::Step;

/// What is drawn over what, from the bottom.
#[derive(Clone, Copy)]
pub enum Layer {
    Ground,
    Things,
    Marks,
    Units,
    Bars,
    Panels,
    Text,
}

impl Layer {
    pub fn z(self) -> f32 {
        f32::from(self as u8)
    }
}

/// This frame's strokes, in map units. Within a layer, a later one covers an earlier.
#[derive(Resource, Default)]
pub struct Sketch(Vec<(Transform, Color)>);

impl Sketch {
    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, colour: Color, layer: Layer) {
        let depth = layer.z() + 0.1 + (self.0.len() as f32 * 1e-5).min(0.8);
        let place = Transform {
            translation: from.midpoint(to).extend(depth),
            rotation: Quat::from_rotation_z((to - from).to_angle()),
            scale: Vec3::new(from.distance(to), width, 1.0),
        };
        self.0.push((place, colour));
    }

    pub fn fill(&mut self, area: Rect, colour: Color, layer: Layer) {
        let middle = area.center().y;
        self.line(area.min.with_y(middle), area.max.with_y(middle), area.height(), colour, layer);
    }

    pub fn outline(&mut self, Rect { min, max }: Rect, width: f32, colour: Color, layer: Layer) {
        let corners = [min, min.with_x(max.x), max, min.with_y(max.y), min];
        corners.windows(2).for_each(|side| self.line(side[0], side[1], width, colour, layer));
    }
}

#[derive(Component)]
struct Stroke;

pub fn plugin(app: &mut App) {
    app.init_resource::<Sketch>().add_systems(Update, show.in_set(Step::Show));
}

/// Gives each stroke a sprite, using the last frame's again.
fn show(
    mut sketch: ResMut<Sketch>,
    mut sprites: Query<(Entity, &mut Transform, &mut Sprite), With<Stroke>>,
    mut commands: Commands,
) {
    let mut strokes = sketch.0.drain(..);
    for (entity, mut transform, mut sprite) in &mut sprites {
        match strokes.next() {
            Some(stroke) => (*transform, sprite.color) = stroke,
            None => commands.entity(entity).despawn(),
        }
    }
    strokes.for_each(|(place, colour)| _ = commands.spawn((Stroke, place, Sprite::from_color(colour, Vec2::ONE))));
}
