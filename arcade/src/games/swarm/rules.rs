use crate::common::{Motion, Rng, Transform, direction};
use crate::draw::SCREEN;
use dacapo::prelude::*;
use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;

/// How hard an attractor pulls.
const PULL: f32 = 7.0;
/// Within about this many pixels of an attractor, its pull fades again.
const CORE: f32 = 30.0;
/// The share of its speed that a dot keeps from one tick to the next.
const GLIDE: f32 = 0.994;

/// The ticks that a dot has left.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Life(pub u32);

impl Life {
    /// What a dot is born with.
    pub const SPAN: u32 = 300;
}

impl Default for Life {
    fn default() -> Self {
        Self(Self::SPAN)
    }
}

/// How many dots there should be. Each tick, as many are born as are missing.
#[derive(Resource, Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Population(pub u32);

impl Population {
    /// The most dots that births lead to.
    pub const MOST: u32 = 20_000_000;
}

/// What the dots are drawn to. Their number is fixed, so the compiler unrolls the loop over them and
/// vectorises the one over the dots.
#[derive(Resource, Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Attractors([Attractor; 3]);

/// It swings from side to side, and up and down at another rate.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Attractor {
    phase: Vec2,
    rate: Vec2,
}

impl Attractors {
    pub(super) fn new(rng: &mut Rng) -> Self {
        Self(std::array::from_fn(|_| Attractor {
            phase: vec2(rng.angle(), rng.angle()),
            rate: vec2(rng.float(0.004..0.011), rng.float(0.004..0.011)),
        }))
    }

    /// Where they are.
    pub fn positions(&self) -> [Vec2; 3] {
        self.0.map(|Attractor { phase, .. }| SCREEN * (0.5 + 0.3 * vec2(direction(phase.x).x, direction(phase.y).y)))
    }
}

pub fn dot(life: Life, rng: &mut Rng) -> impl Bundle + use<> {
    (Transform::at(rng.point(SCREEN)), Motion::default(), life)
}

pub fn orbit(mut attractors: ResMut<Attractors>) {
    for attractor in &mut attractors.0 {
        attractor.phase = (attractor.phase + attractor.rate) % TAU;
    }
}

pub fn attract(mut dots: Query<(&mut Motion, &Transform)>, attractors: Res<Attractors>) {
    let attractors = attractors.positions();
    dots.par_for_each(move |(motion, transform)| {
        let mut velocity = motion.velocity() * GLIDE;
        for attractor in attractors {
            let towards = attractor - transform.position();
            velocity += towards * (PULL / (towards.length_squared() + CORE * CORE));
        }
        *motion = Motion::new(velocity);
    });
}

pub fn age(mut dots: Query<(Entity, &mut Life)>, mut commands: Commands) {
    // Slices let the countdown vectorise, and look up a handle only for the few dots that die.
    dots.chunks(|(dots, lives)| {
        lives.iter_mut().for_each(|life| life.0 = life.0.saturating_sub(1));
        let dead = lives.iter().enumerate().filter(|(_, life)| life.0 == 0);
        dead.filter_map(|(row, _)| dots.get(row)).for_each(|dot| commands.despawn(dot));
    });
}

pub fn breed(dots: Query<(), With<Life>>, population: Res<Population>, mut rng: ResMut<Rng>, mut commands: Commands) {
    for _ in dots.count()..population.0.min(Population::MOST) as usize {
        commands.spawn(dot(Life::default(), &mut rng));
    }
}
