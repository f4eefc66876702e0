use crate::common::Transform;
use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

/// The y of the ground. Things in the air have a lower one.
pub const GROUND: f32 = 0.0;

const GRAVITY: f32 = 0.6;
const JUMP_SPEED: f32 = 14.0;
const WALK_SPEED: f32 = 3.5;
const CAMERA_SPEED: f32 = 6.0;

/// Somebody who plays or watches.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Player {
    /// Shown over their head.
    pub name: String,
}

/// What the keys say. It is the game's input, and the `input` component of whatever listens to it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pad {
    /// -1 for left and 1 for right.
    pub x: i8,
    /// -1 for up, which is a jump, and 1 for down.
    pub y: i8,
    /// Whether to leave the body, or enter one.
    pub switch: bool,
}

/// Makes an entity solid: it has a velocity, and gravity pulls on it.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Body {
    /// Pixels a tick, to the right.
    pub dx: f32,
    /// Pixels a tick, downward.
    pub dy: f32,
}

/// How far the view has moved from where it starts.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    /// To the right.
    pub x: f32,
    /// Downward.
    pub y: f32,
}

/// A body's state machine. It is `derived`: never saved, and rebuilt after a load or a rewind.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(derived)]
pub enum Stance {
    /// On the ground.
    Idle,
    /// On the way up.
    Rising,
    /// On the way down.
    Falling,
}

impl Stance {
    pub(super) fn of(body: &Body) -> Self {
        match body.dy {
            ..0.0 => Self::Rising,
            0.0 => Self::Idle,
            _ => Self::Falling,
        }
    }
}

pub fn listen(mut pads: Query<&mut Pad>, input: Input<Pad>) {
    pads.for_each(|pad| *pad = input.get(0).copied().unwrap_or_default());
}

pub fn switch_body(players: Query<(Entity, &Pad, Has<Body>), With<Player>>, mut commands: Commands) {
    for (player, _, has_body) in players.iter().filter(|(_, pad, _)| pad.switch) {
        if has_body {
            commands.remove::<Body>(player);
            commands.remove::<Stance>(player);
        } else {
            commands.insert(player, Body::default());
        }
    }
}

/// Whatever has a player, an input and a body can jump.
pub fn walk_and_jump(mut jumpers: Query<(&mut Body, &Pad, &Transform), With<Player>>) {
    jumpers.for_each(|(body, pad, transform)| {
        body.dx = f32::from(pad.x) * WALK_SPEED;
        if pad.y < 0 && transform.y >= GROUND {
            body.dy = -JUMP_SPEED;
        }
    });
}

pub fn fall(mut bodies: Query<(&mut Body, &mut Transform)>) {
    bodies.for_each(|(body, transform)| {
        body.dy += GRAVITY;
        transform.x += body.dx;
        transform.y += body.dy;
        if transform.y >= GROUND {
            (transform.y, body.dy) = (GROUND, 0.0);
        }
    });
}

pub fn follow(players: Query<&Transform, (With<Player>, With<Body>)>, mut camera: ResMut<Camera>) {
    if let Some(player) = players.iter().next() {
        camera.x += (player.x - camera.x) * 0.08;
        camera.y -= camera.y * 0.08;
    }
}

/// For a player without a body, the same keys move the camera.
pub fn spectate(spectators: Query<&Pad, (With<Player>, Without<Body>)>, mut camera: ResMut<Camera>) {
    for pad in &spectators {
        camera.x += f32::from(pad.x) * CAMERA_SPEED;
        camera.y = (camera.y + f32::from(pad.y) * CAMERA_SPEED).clamp(-400.0, 200.0);
    }
}

pub fn change_stance(mut bodies: Query<(&mut Stance, &Body)>) {
    bodies.for_each(|(stance, body)| *stance = Stance::of(body));
}
