//! The rules, one system each, in the order in which they run.

use super::components::*;
use super::{MOST_ROCKS, make};
use crate::common::{Circle, Grid, Motion, Rng, Transform, direction};
use crate::draw::SCREEN;
use dacapo::prelude::*;
use glam::{Vec2, vec2};
use std::f32::consts::TAU;
use std::ops::RangeInclusive;

pub const LIVES: u32 = 3;
/// The ticks before a wrecked ship returns.
pub const WRECKED_FOR: u32 = 100;
/// The ticks from one saucer's going to the next one's coming.
pub const SAUCER_GAP: RangeInclusive<u32> = 700..=1300;
/// How far from the ship a new wave's rocks are, at the least.
const ELBOW_ROOM: f32 = 200.0;

/// Where the ship is, wrecked or not.
type ShipPlace<'w> = Query<'w, IncludeDisabled<&'static Transform>, With<Engine>>;

fn stick(input: &Input<Stick>) -> Stick {
    input.get(0).copied().unwrap_or_default()
}

/// Counts down, and tells whether zero is reached.
fn run_out(ticks: &mut u32) -> bool {
    *ticks = ticks.saturating_sub(1);
    *ticks == 0
}

pub fn fly(mut ships: Query<(&mut Transform, &mut Motion, &Engine)>, input: Input<Stick>) {
    let stick = stick(&input);
    for (transform, motion, engine) in &mut ships {
        transform.rotation = (transform.rotation + f32::from(stick.turn.signum()) * engine.turn) % TAU;
        let push = if stick.thrust { direction(transform.rotation) * engine.thrust } else { Vec2::ZERO };
        *motion = Motion::new((motion.velocity() + push) * (1.0 - engine.drag));
    }
}

pub fn fire(
    mut ships: Query<(&Transform, &Motion, &mut Gun), With<Engine>>,
    input: Input<Stick>,
    mut commands: Commands,
) {
    for (transform, motion, gun) in &mut ships {
        if run_out(&mut gun.countdown) && stick(&input).fire {
            let aim = direction(transform.rotation);
            make::missile(&mut commands, transform.position() + aim * 10.0, motion.velocity() + aim * gun.speed);
            gun.countdown = gun.reload;
        }
    }
}

/// A saucer enters at one side of the screen, well above or below the ship.
pub fn send_saucer(
    ships: ShipPlace,
    saucers: Query<(), With<Alien>>,
    field: Res<Field>,
    mut next: ResMut<NextSaucer>,
    mut rng: ResMut<Rng>,
    mut commands: Commands,
) {
    if let Ok(ship) = ships.single()
        && saucers.is_empty()
        && run_out(&mut next.0)
    {
        let way = if rng.whole(0..=1) == 0 { 1.0 } else { -1.0 };
        let x = field.camera(ship.position()).x - way * SCREEN.x / 2.0;
        make::saucer(&mut commands, vec2(x, ship.y + rng.float(0.25..0.5) * SCREEN.y * way), way);
        next.0 = rng.whole(SAUCER_GAP);
    }
}

pub fn swerve(mut saucers: Query<(&mut Motion, &Alien, &Lifetime)>, mut rng: ResMut<Rng>) {
    for (motion, alien, lifetime) in &mut saucers {
        if lifetime.0.is_multiple_of(alien.swerve_every) {
            motion.dy = motion.dx * rng.float(-1.0..1.0);
        }
    }
}

/// The saucer's aim gets better with each wave.
pub fn shoot_at_ship(
    mut saucers: Query<(&Transform, &mut Gun), With<Alien>>,
    ships: Query<&Transform, With<Engine>>,
    field: Res<Field>,
    wave: Res<Wave>,
    mut rng: ResMut<Rng>,
    mut commands: Commands,
) {
    let Ok(ship) = ships.single() else { return };
    for (saucer, gun) in &mut saucers {
        if run_out(&mut gun.countdown) {
            let error = direction(rng.float(-0.7..0.7) / (wave.number as f32 + 1.0));
            let aim = error.rotate(field.offset(saucer.position(), ship.position()).normalize_or(Vec2::X));
            make::alien_shot(&mut commands, saucer.position() + aim * 18.0, aim * gun.speed);
            gun.countdown = gun.reload;
        }
    }
}

pub fn spin(mut spinners: Query<(&mut Transform, &Spin)>) {
    spinners.for_each(|(transform, spin)| transform.rotation += spin.0);
}

pub fn wrap(mut transforms: Query<&mut Transform>, field: Res<Field>) {
    let wrap = |at: f32, side: f32| at - (at / side).floor() * side;
    transforms.for_each(|at| (at.x, at.y) = (wrap(at.x, field.0.x), wrap(at.y, field.0.y)));
}

pub fn collide(
    bodies: Query<(Entity, &Kind, &Transform, &Size), Without<Shield>>,
    field: Res<Field>,
    mut collisions: EventWriter<Collision>,
) {
    let (mut strikers, mut targets) = (Vec::new(), Vec::with_capacity(bodies.count()));
    for (entity, &kind, transform, size) in &bodies {
        let list = if matches!(kind, Kind::Ship | Kind::Missile) { &mut strikers } else { &mut targets };
        list.push(Circle { center: transform.position(), radius: size.radius, item: (entity, kind) });
    }
    let (targets, mut struck) = (Grid::new(field.0, targets), Vec::new());
    for Circle { center, radius, item: (striker, kind) } in strikers {
        let can_hit =
            |&(target, its_kind): &_| !struck.contains(&target) && (kind, its_kind) != (Kind::Missile, Kind::AlienShot);
        if let Some((target, _)) = targets.touching(center, radius).map(|circle| circle.item).find(can_hit) {
            collisions.send(Collision { striker, target });
            struck.push(target);
        }
    }
}

pub fn score(mut collisions: EventReader<Collision>, bounties: Query<&Bounty>, mut score: ResMut<Score>) {
    for bounty in collisions.read().filter_map(|collision| bounties.get(collision.target)) {
        score.points = score.points.saturating_add(bounty.0);
        score.best = score.best.max(score.points);
    }
}

/// The two halves fly off to either side of the rock's course.
pub fn split(
    mut collisions: EventReader<Collision>,
    rocks: Query<(&Rock, &Transform, &Motion)>,
    mut rng: ResMut<Rng>,
    mut commands: Commands,
) {
    for (rock, transform, motion) in collisions.read().filter_map(|collision| rocks.get(collision.target)) {
        let Some(size) = rock.splits_into else { continue };
        for side in [-1.0, 1.0] {
            let heading = libm::atan2f(motion.dy, motion.dx) + side * rng.float(0.3..1.3);
            make::rock(&mut commands, size, transform.position(), heading, &mut rng);
        }
    }
}

/// Both sides of a collision are destroyed. For the ship, that costs a life.
pub fn destroy(
    mut collisions: EventReader<Collision>,
    bodies: Query<(&Kind, &Transform)>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    for entity in collisions.read().flat_map(|collision| [collision.striker, collision.target]) {
        let Some((&kind, &place)) = bodies.get(entity) else { continue };
        if !matches!(kind, Kind::Missile | Kind::AlienShot) {
            make::explosion(&mut commands, place);
        }
        if kind == Kind::Ship {
            score.lives = score.lives.saturating_sub(1);
            commands.insert(entity, (Wrecked(WRECKED_FOR), Disabled(place)));
        } else {
            commands.despawn(entity);
        }
    }
}

pub fn expire(mut mortals: Query<(Entity, &mut Lifetime)>, mut commands: Commands) {
    for (entity, lifetime) in &mut mortals {
        if run_out(&mut lifetime.0) {
            commands.despawn(entity);
        }
    }
}

pub fn animate(mut sprites: Query<(Entity, &mut Sprite, &mut Animation)>, mut commands: Commands) {
    for (entity, sprite, animation) in &mut sprites {
        animation.age = animation.age.wrapping_add(1);
        let frame = animation.age / animation.ticks_per_frame.max(1);
        sprite.frame = frame % animation.frames.max(1);
        if frame >= animation.frames && !animation.repeats {
            commands.despawn(entity);
        }
    }
}

pub fn drain_shield(mut shields: Query<(Entity, &mut Shield)>, mut commands: Commands) {
    for (ship, shield) in &mut shields {
        if run_out(&mut shield.0) {
            commands.remove::<Shield>(ship);
        }
    }
}

pub fn respawn(
    mut wrecks: Query<(Entity, &mut Wrecked)>,
    score: Res<Score>,
    field: Res<Field>,
    mut commands: Commands,
) {
    for (ship, wrecked) in &mut wrecks {
        if run_out(&mut wrecked.0) && score.lives > 0 {
            commands.remove::<Wrecked>(ship);
            commands.insert(ship, make::launch(field.0 / 2.0));
        }
    }
}

/// The flame keeps to the ship's tail, and shows while the ship thrusts.
pub fn burn(
    mut flames: Query<(Entity, &mut Transform, &Flame, &ChildOf)>,
    ships: Query<&Transform, Without<Flame>>,
    input: Input<Stick>,
    mut commands: Commands,
) {
    for (entity, transform, flame, parent) in &mut flames {
        if let Some(ship) = ships.get(parent.0).filter(|_| stick(&input).thrust) {
            let tail = ship.position() - direction(ship.rotation) * flame.behind;
            *transform = Transform { x: tail.x, y: tail.y, ..*ship };
            commands.enable::<Sprite>(entity);
        } else {
            commands.disable::<Sprite>(entity);
        }
    }
}

pub fn restart_is_wanted(wrecks: Query<&Wrecked>, score: Res<Score>, input: Input<Stick>) -> bool {
    score.lives == 0 && stick(&input).restart && wrecks.iter().all(|wrecked| wrecked.0 == 0)
}

pub fn new_game(
    everything: Query<Entity, With<Kind>>,
    field: Res<Field>,
    mut score: ResMut<Score>,
    mut wave: ResMut<Wave>,
    mut commands: Commands,
) {
    everything.iter().for_each(|entity| commands.despawn(entity));
    make::ship(&mut commands, field.0 / 2.0);
    commands.insert_resource(NextSaucer(*SAUCER_GAP.start()));
    (score.points, score.lives, wave.number) = (0, LIVES, 0);
}

pub fn no_rock_is_left(rocks: Res<RockCount>) -> bool {
    rocks.0 == 0
}

/// Each wave has two more rocks than the last.
pub fn next_wave(
    ships: ShipPlace,
    field: Res<Field>,
    time: Res<Time>,
    mut wave: ResMut<Wave>,
    mut rng: ResMut<Rng>,
    mut commands: Commands,
) {
    let ship = ships.single().map_or(field.0 / 2.0, Transform::position);
    for _ in 0..wave.first_rocks.saturating_add(wave.number.saturating_mul(2)).min(MOST_ROCKS) {
        let mut at = rng.point(field.0);
        if field.offset(ship, at).length() < ELBOW_ROOM {
            at = (at + field.0 / 2.0) % field.0;
        }
        make::rock(&mut commands, RockSize::Large, at, rng.angle(), &mut rng);
    }
    (wave.number, wave.began) = (wave.number.saturating_add(1), time.tick());
}
