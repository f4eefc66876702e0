//! The picture. It follows from the state alone, so it is as right after a rewind as in play.

use super::art::{Art, CYAN, FIRE, SPACE};
use super::components::*;
use super::rules::WRECKED_FOR;
use crate::common::{Rng, Transform, direction};
use crate::draw::{Align, Color, Frame, SCREEN};
use dacapo::prelude::*;
use glam::{Vec2, vec2};
use std::sync::LazyLock;

static ART: LazyLock<Art> = LazyLock::new(Art::new);

const PALE: Color = Color::hex(0xaebddb);
/// How far beyond its position anything is drawn.
const REACH: f32 = 100.0;

/// Where the field's points lie on the screen.
#[derive(SystemParam)]
pub struct Lens<'w> {
    field: Res<'w, Field>,
    ships: Query<'w, (IncludeDisabled<&'static Transform>, Option<&'static Wrecked>), With<Engine>>,
}

impl Lens<'_> {
    /// The point in the middle of the screen. It shakes when the ship has just been hit.
    fn camera(&self) -> Vec2 {
        let Ok((ship, wrecked)) = self.ships.single() else { return self.field.0 / 2.0 };
        let jolt = wrecked.map_or(0, |wrecked| wrecked.0.min(WRECKED_FOR).saturating_sub(WRECKED_FOR - 24)) as f32;
        self.field.camera(ship.position()) + direction(jolt * 2.4) * jolt * 0.3
    }

    /// A function that lists where a point shows: nowhere, once, or on both sides of an edge.
    fn places(&self) -> impl Fn(Vec2) -> Vec<Vec2> + use<> {
        let (field, camera) = (*self.field, self.camera());
        move |point| {
            let near = field.offset(camera, point);
            let far = near - near.signum() * field.0;
            let copies = [near, vec2(far.x, near.y), vec2(near.x, far.y), far].into_iter();
            copies.filter(|at| at.abs().cmplt(SCREEN / 2.0 + REACH).all()).map(|at| at + SCREEN / 2.0).collect()
        }
    }
}

pub fn sky(lens: Lens, time: Res<Time>, mut frame: ResMut<Frame>) {
    frame.clear(SPACE);
    let (mut rng, camera) = (Rng::new(8), lens.camera());
    for _ in 0..220 {
        let nearness = rng.float(0.2..1.0).powi(2);
        let at = (rng.point(SCREEN) - camera * nearness * 0.5).rem_euclid(SCREEN);
        let twinkle = direction(time.elapsed() as f32 * rng.float(0.5..2.5) + rng.angle()).x;
        let color = CYAN.mix(FIRE, rng.float(0.0..1.0)).mix(Color::WHITE, 0.6);
        frame.disc(at, 0.6 + nearness * 0.8, color.alpha(0.3 + nearness * 0.45 + twinkle * 0.15));
    }
}

pub fn sprites(lens: Lens, sprites: Query<(&Transform, &Sprite)>, mut frame: ResMut<Frame>) {
    let (places, mut seen) = (lens.places(), Vec::new());
    for (transform, sprite) in &sprites {
        seen.extend(places(transform.position()).into_iter().map(|at| (sprite, at, transform.rotation)));
    }
    seen.sort_by_key(|(sprite, ..)| sprite.texture as u8);
    for (sprite, at, rotation) in seen {
        frame.sprite(ART.texture(sprite.texture, sprite.frame), sprite.origin, at, rotation, 1.0);
    }
}

/// Each explosion throws sparks, the same ones whenever it is drawn.
pub fn sparks(lens: Lens, blasts: Query<(&Kind, &Transform, &Animation)>, mut frame: ResMut<Frame>) {
    let places = lens.places();
    for (_, transform, animation) in blasts.iter().filter(|blast| *blast.0 == Kind::Explosion) {
        let left = 1.0 - animation.age as f32 / (animation.frames as f32 * animation.ticks_per_frame as f32);
        for at in places(transform.position()) {
            let mut rng = Rng::new(transform.x.to_bits().into());
            for _ in 0..14 {
                let path = direction(rng.angle()) * rng.float(35.0..REACH);
                let (head, color) = (at + path * (1.0 - left * left), FIRE.mix(Color::WHITE, rng.float(0.0..0.7)));
                frame.line(head - path * left * 0.12, head, 1.6, color.alpha(left));
            }
        }
    }
}

/// A shield flickers through its last second.
pub fn shields(lens: Lens, ships: Query<(&Transform, &Shield)>, mut frame: ResMut<Frame>) {
    let texture = ART.texture(Picture::Shield, 0);
    for (ship, shield) in &ships {
        let opacity = if shield.0 < 60 && shield.0 / 6 % 2 == 0 { 0.25 } else { 0.9 };
        for at in lens.places()(ship.position()) {
            frame.sprite(texture, texture.size() / 2.0, at, 0.0, opacity);
        }
    }
}

pub fn scoreboard(score: Res<Score>, wave: Res<Wave>, rocks: Res<RockCount>, mut frame: ResMut<Frame>) {
    // A shade that fades downward keeps the figures legible over rocks.
    for band in 1..=8 {
        frame.rect(vec2(SCREEN.x / 2.0, 0.0), vec2(SCREEN.x, 90.0 + band as f32 * 10.0), 0.0, SPACE.alpha(0.07));
    }
    frame.text(format!("{:06}", score.points), vec2(18.0, 38.0), 26.0, Align::Left, Color::WHITE);
    frame.text(format!("BEST {:06}", score.best), vec2(SCREEN.x / 2.0, 30.0), 14.0, Align::Center, PALE);
    frame.text(format!("WAVE {}", wave.number), vec2(SCREEN.x - 18.0, 34.0), 20.0, Align::Right, Color::WHITE);
    frame.text(format!("ROCKS {}", rocks.0), vec2(SCREEN.x - 18.0, 54.0), 14.0, Align::Right, PALE);
    let ship = ART.texture(Picture::Life, 0);
    for life in 0..score.lives.min(10) {
        frame.sprite(ship, ship.size() / 2.0, vec2(28.0 + life as f32 * 24.0, 60.0), 0.0, 1.0);
    }
}

pub fn wave_title(wave: Res<Wave>, time: Res<Time>, mut frame: ResMut<Frame>) {
    let fade = (120.0 - time.tick().wrapping_sub(wave.began) as f32) / 40.0;
    if fade > 0.0 {
        let color = PALE.alpha(fade.min(1.0) * 0.7);
        frame.text(format!("WAVE {}", wave.number), vec2(SCREEN.x / 2.0, 130.0), 44.0, Align::Center, color);
    }
}

pub fn game_over(score: Res<Score>, wave: Res<Wave>, wrecks: Query<&Wrecked>, mut frame: ResMut<Frame>) {
    if score.lives > 0 {
        return;
    }
    let middle = SCREEN / 2.0;
    let wait = wrecks.iter().map(|wrecked| wrecked.0).max().unwrap_or(0);
    let shown = (1.0 - wait as f32 / WRECKED_FOR as f32) * 2.0;
    frame.rect(middle, SCREEN, 0.0, SPACE.alpha(shown.min(1.0) * 0.6));
    frame.text("GAME OVER", middle - vec2(0.0, 20.0), 56.0, Align::Center, FIRE.alpha(shown));
    let result = format!("{} points, wave {}", score.points, wave.number);
    frame.text(result, middle + vec2(0.0, 24.0), 20.0, Align::Center, Color::WHITE.alpha(shown));
    if wait == 0 {
        frame.text("Press Enter to play again", middle + vec2(0.0, 70.0), 16.0, Align::Center, PALE);
    }
}
