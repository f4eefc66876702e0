//! Panning and zooming, and the way between the window and the map.

use bevy::input::mouse::{AccumulatedMouseScroll, MouseScrollUnit};
use bevy::prelude::*;
use colony::MapSize;
use dacapo_bevy::GameWorld;

use crate::Step;

/// Map units to a pixel: at the start, and the limits.
const ZOOM: f32 = 0.13;
const CLOSEST: f32 = 0.03;
const FURTHEST: f32 = 3.0;
/// Pixels a second.
const PAN_SPEED: f32 = 900.0;

/// What the window shows. Places in the window are pixels from its middle, with y upwards.
#[derive(Resource, Default)]
pub struct Lens {
    /// The place on the map that is in the middle.
    centre: Vec2,
    /// Map units to a pixel.
    pub zoom: f32,
    /// The window's top right corner.
    pub corner: Vec2,
    /// Where the pointer was last seen in the window.
    pub pointer: Vec2,
    /// The length of the map's side.
    pub map: f32,
}

impl Lens {
    pub fn on_map(&self, in_window: Vec2) -> Vec2 {
        self.centre + in_window * self.zoom
    }
}

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(Color::srgb(0.04, 0.05, 0.065)))
        .init_resource::<Lens>()
        .add_systems(PreStartup, |mut commands: Commands| _ = commands.spawn((Camera2d, Msaa::Off)))
        .add_systems(Update, steer.in_set(Step::Camera));
}

fn steer(
    mut lens: ResMut<Lens>,
    mut camera: Single<&mut Transform, With<Camera2d>>,
    window: Single<&Window>,
    game: Res<GameWorld>,
    keys: Res<ButtonInput<KeyCode>>,
    buttons: Res<ButtonInput<MouseButton>>,
    wheel: Res<AccumulatedMouseScroll>,
    time: Res<Time<Real>>,
) {
    // Joining a room brings another map.
    let map = game.world().resource::<MapSize>().0;
    if lens.map != map || lens.zoom == 0.0 {
        *lens = Lens { centre: Vec2::splat(map / 2.0), zoom: ZOOM, map, ..default() };
    }
    let corner = window.size() / 2.0;
    let pointer = window.cursor_position().map_or(lens.pointer, |at| (at - corner) * Vec2::new(1.0, -1.0));
    let axis = |less: [KeyCode; 2], more: [KeyCode; 2]| {
        f32::from(u8::from(keys.any_pressed(more))) - f32::from(u8::from(keys.any_pressed(less)))
    };
    let across = axis([KeyCode::KeyA, KeyCode::ArrowLeft], [KeyCode::KeyD, KeyCode::ArrowRight]);
    let up = axis([KeyCode::KeyS, KeyCode::ArrowDown], [KeyCode::KeyW, KeyCode::ArrowUp]);
    let dragged = if buttons.pressed(MouseButton::Middle) { lens.pointer - pointer } else { Vec2::ZERO };
    let panned = Vec2::new(across, up) * PAN_SPEED * time.delta_secs() + dragged;

    let notches = if wheel.unit == MouseScrollUnit::Line { wheel.delta.y } else { wheel.delta.y / 50.0 };
    let zoom = (lens.zoom * 0.87_f32.powf(notches)).clamp(CLOSEST, FURTHEST);
    // The place under the pointer stays there.
    let centre = (lens.on_map(pointer + panned) - pointer * zoom).clamp(Vec2::ZERO, Vec2::splat(map));
    *lens = Lens { centre, zoom, corner, pointer, map };
    // Zooming by scale keeps the camera's children, the texts, at one size.
    **camera = Transform::from_translation(centre.extend(0.0)).with_scale(Vec3::new(zoom, zoom, 1.0));
}
