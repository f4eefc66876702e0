//! A small game with no window, which must end with one checksum on every platform. CI runs it natively and in a browser.
//!
//! Birds flock on a map that wraps around, and are sent elsewhere when they collide. Moles dig toward each other through
//! whole-numbered soil.

use std::process::ExitCode;

use dacapo::Random;
use dacapo::prelude::*;
use dacapo_spatial::{Layout, Position, Radius, Space, Spatial};
use serde::{Deserialize, Serialize};

const MAP: [f32; 2] = [160.0, 90.0];
const CHECKSUM: u64 = 0x3de6_98ad_0095_8fe8;

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Bird([f32; 2]);

impl Position for Bird {
    type Point = [f32; 2];

    fn point(&self) -> [f32; 2] {
        self.0
    }
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Wings {
    span: f32,
    velocity: [f32; 2],
}

impl Radius for Wings {
    fn radius(&self) -> f32 {
        self.span / 2.0
    }
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Mole([i32; 3]);

impl Position for Mole {
    type Point = [i32; 3];

    fn point(&self) -> [i32; 3] {
        self.0
    }
}

fn fly(
    mut birds: Query<(Entity, &mut Bird, &mut Wings)>,
    flock: Spatial<&Bird, (), &Wings>,
    random: Res<Random>,
    time: Res<Time>,
) {
    birds.par_for_each(|(me, bird, wings)| {
        let mut dice = random.for_entity(me, time.tick(), "flutter");
        let mut pull = [dice.float(-1.0..1.0), dice.float(-1.0..1.0)];
        for other in flock.within(bird.0, 6.0) {
            let offset = flock.offset(bird.0, other.at);
            (0..2).for_each(|axis| pull[axis] += 0.02 * offset[axis] + 0.1 * other.value.velocity[axis]);
        }
        for (axis, pull) in pull.into_iter().enumerate() {
            wings.velocity[axis] = (wings.velocity[axis] + 0.2 * pull).clamp(-2.0, 2.0);
            bird.0[axis] = (bird.0[axis] + wings.velocity[axis]).rem_euclid(MAP[axis]);
        }
    });
}

fn collide(bodies: Spatial<(&Bird, &Wings)>, mut birds: Query<&mut Bird>, mut random: ResMut<Random>) -> Result {
    for (_, loser) in bodies.pairs(0.0) {
        birds.require_mut(loser.entity)?.0 = MAP.map(|side| random.float(0.0..side));
    }
    Ok(())
}

fn dig(mut moles: Query<(Entity, &mut Mole)>, others: Spatial<&Mole>, mut random: ResMut<Random>) {
    moles.for_each(|(me, mole)| {
        let near = others.k_nearest(mole.0, 3, i32::MAX, |other| other.entity != me);
        if let Some(friend) = random.choose(&near) {
            (0..3).for_each(|axis| mole.0[axis] += (friend.at[axis] - mole.0[axis]).signum());
        }
    });
}

/// Plays 40 ticks, going back 5 on the way, and returns the checksum.
fn play() -> Result<u64> {
    let (mut world, mut random, mut registry) = (World::new(), Random::new(7), Registry::new());
    registry.component::<Bird>("bird").component::<Wings>("wings").component::<Mole>("mole");
    registry.resource::<Random>("random").resource::<Space<Bird>>("sky");
    for _ in 0..300 {
        let wings = Wings { span: random.float(0.2..2.0), velocity: [0.0; 2] };
        world.spawn((Bird(MAP.map(|side| random.float(0.0..side))), wings));
    }
    world.spawn_batch((0..100).map(|_| Mole([(); 3].map(|()| random.below(200) as i32))));
    world.insert_resource(Space::<Bird>::new(Layout::new().with_wrap(MAP)));
    world.insert_resource(random);

    let (rules, mut history) = (Schedule::new().with(fly).with(collide).with(dig), History::new(8));
    for step in 0..45 {
        rules.run(&mut world, 0.1)?;
        history.record(&mut world)?;
        if step == 20 {
            history.rewind(&mut world, 5)?;
        }
    }
    Ok(registry.checksum(&mut world)?)
}

fn main() -> Result<ExitCode> {
    let checksum = play()?;
    println!("checksum {checksum:016x}, which should be {CHECKSUM:016x}");
    Ok(if checksum == CHECKSUM { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[test]
fn the_game_ends_with_its_pinned_checksum() {
    assert_eq!(format!("{:016x}", play().unwrap()), format!("{CHECKSUM:016x}"));
}
