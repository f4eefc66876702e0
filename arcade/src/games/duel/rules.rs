use super::{KEYS, Orders, blast, bullet, tanks};
use crate::common::{Motion, Rng, Transform, direction};
use crate::draw::SCREEN;
use crate::games::tanks::{Left, Right, Track};
use dacapo::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;

pub const FULL_HEALTH: u32 = 5;
pub const TANK_RADIUS: f32 = 19.0;
pub const BULLET_SPEED: f32 = 7.0;
pub const BLAST_TICKS: u32 = 24;
const TRACK_SPEED: f32 = 1.0;
/// The distance between a tank's tracks, which sets how fast it turns.
const GAUGE: f32 = 44.0;
const TURRET_SPEED: f32 = 0.045;
const RELOAD_TICKS: u32 = 40;
const TICKS_BETWEEN_ROUNDS: u32 = 150;
const TICKS_UNTIL_THE_BOT_RETURNS: u32 = 1800;

/// A hull. Its transform's rotation is the way it faces, clockwise from the right.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Tank {
    /// Whose orders it takes.
    pub player: usize,
    /// The hits that it can still take.
    pub health: u32,
}

impl Tank {
    pub(super) fn new(player: usize) -> Self {
        Self { player, health: FULL_HEALTH }
    }
}

/// A turret, the child of a hull.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Gun {
    /// Radians clockwise from the way the hull faces.
    pub angle: f32,
    /// Ticks until it can fire.
    pub reload: u32,
}

/// A shot in flight.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bullet {
    /// Who fired it.
    pub player: usize,
}

/// Cover, which stops tanks and bullets.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pillar {
    /// In pixels.
    pub radius: f32,
}

/// An explosion, which harms nobody.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Blast {
    /// How large it grows.
    pub radius: f32,
    /// Ticks since it began.
    pub age: u32,
}

/// A bullet has struck this tank.
#[derive(Event, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit(pub Entity);

/// What lasts from one round to the next.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Round {
    /// How many rounds each player has won.
    pub wins: Vec<u32>,
    /// For each player, the ticks for which the bot keeps its hands off.
    pub by_hand: [u32; KEYS.len()],
    /// Ticks until the next round, once this one is decided.
    pub countdown: Option<u32>,
    /// Who won the last round, unless it was a draw.
    pub winner: Option<usize>,
}

impl Round {
    pub(super) fn first(players: usize) -> Self {
        Self { wins: vec![0; players], ..Self::default() }
    }

    /// How many play.
    pub fn players(&self) -> usize {
        self.wins.len().min(KEYS.len())
    }
}

fn orders(input: &Input<Orders>, player: usize) -> Orders {
    input.get(player).copied().unwrap_or_default()
}

/// Orders may come from another machine, so only their sign counts.
fn throttle(order: i8) -> f32 {
    order.signum().into()
}

pub fn take_orders(
    mut tanks: Query<(&Tank, &mut Track<Left>, &mut Track<Right>)>,
    input: Input<Orders>,
    mut round: ResMut<Round>,
) {
    tanks.for_each(|(tank, left, right)| {
        let orders = orders(&input, tank.player);
        left.speed = throttle(orders.left) * TRACK_SPEED;
        right.speed = throttle(orders.right) * TRACK_SPEED;
    });
    for (player, ticks) in round.by_hand.iter_mut().enumerate() {
        *ticks = if orders(&input, player).by_hand { TICKS_UNTIL_THE_BOT_RETURNS } else { ticks.saturating_sub(1) };
    }
}

pub fn drive(mut tanks: Query<(&mut Transform, &mut Motion, &Track<Left>, &Track<Right>)>) {
    tanks.for_each(|(hull, motion, left, right)| {
        hull.rotation = (hull.rotation + (left.speed - right.speed) / GAUGE) % TAU;
        *motion = Motion::new(direction(hull.rotation) * (left.speed + right.speed));
    });
}

pub fn aim_and_fire(
    mut guns: Query<(&mut Gun, &ChildOf)>,
    hulls: Query<(&Tank, &Transform)>,
    input: Input<Orders>,
    mut commands: Commands,
) {
    guns.for_each(|(gun, ChildOf(hull))| {
        let Some((tank, hull)) = hulls.get(*hull) else { return };
        let orders = orders(&input, tank.player);
        gun.angle = (gun.angle + throttle(orders.turn) * TURRET_SPEED) % TAU;
        gun.reload = gun.reload.saturating_sub(1);
        if orders.fire && gun.reload == 0 {
            gun.reload = RELOAD_TICKS;
            let way = direction(hull.rotation + gun.angle);
            commands.spawn(bullet(tank.player, hull.position() + way * TANK_RADIUS, way * BULLET_SPEED));
        }
    });
}

/// Pushes tanks out of each other, the pillars and the walls.
pub fn collide(
    mut tanks: Query<(Entity, &mut Transform), With<Tank>>,
    pillars: Query<(Entity, &Transform, &Pillar), Without<Tank>>,
) {
    let mut solids: Vec<_> = tanks.iter().map(|(tank, hull)| (tank, hull.position(), TANK_RADIUS)).collect();
    solids.extend(pillars.iter().map(|(entity, place, pillar)| (entity, place.position(), pillar.radius)));
    tanks.for_each(|(tank, hull)| {
        let mut at = hull.position();
        for &(_, center, radius) in solids.iter().filter(|solid| solid.0 != tank) {
            let overlap = radius + TANK_RADIUS - at.distance(center);
            at += (at - center).normalize_or_zero() * overlap.max(0.0);
        }
        [hull.x, hull.y] = at.clamp(Vec2::splat(TANK_RADIUS), SCREEN - TANK_RADIUS).into();
    });
}

/// Ends each bullet that has reached another player's tank, a pillar or a wall.
pub fn strike(
    bullets: Query<(Entity, &Bullet, &Transform)>,
    tanks: Query<(Entity, &Tank, &Transform)>,
    pillars: Query<(&Pillar, &Transform)>,
    mut hits: EventWriter<Hit>,
    mut commands: Commands,
) {
    for (entity, bullet, place) in &bullets {
        let at = place.position();
        let within = |radius: f32, other: &Transform| at.distance(other.position()) < radius;
        let victim = tanks.iter().find(|(_, tank, hull)| tank.player != bullet.player && within(TANK_RADIUS, hull));
        let blocked = pillars.iter().any(|(pillar, place)| within(pillar.radius, place));
        if victim.is_some() || blocked || at != at.clamp(Vec2::ZERO, SCREEN) {
            hits.send_batch(victim.map(|(tank, ..)| Hit(tank)));
            commands.spawn(blast(at, if victim.is_some() { 18.0 } else { 8.0 }));
            commands.despawn(entity);
        }
    }
}

pub fn damage(mut hits: EventReader<Hit>, mut tanks: Query<(&mut Tank, &Transform)>, mut commands: Commands) {
    for &Hit(entity) in hits.read() {
        let Some((tank, hull)) = tanks.get_mut(entity).filter(|(tank, _)| tank.health > 0) else { continue };
        tank.health -= 1;
        if tank.health == 0 {
            commands.spawn(blast(hull.position(), 60.0));
            // The turret goes with its parent.
            commands.despawn(entity);
        }
    }
}

pub fn fade(mut blasts: Query<(Entity, &mut Blast)>, mut commands: Commands) {
    blasts.for_each(|(entity, blast)| {
        blast.age = blast.age.saturating_add(1);
        if blast.age >= BLAST_TICKS {
            commands.despawn(entity);
        }
    });
}

/// Gives the round to the last tank standing, and starts the next after a while.
pub fn referee(
    standing: Query<&Tank>,
    leftovers: Query<Entity, Or<(With<Tank>, With<Bullet>)>>,
    mut round: ResMut<Round>,
    mut rng: ResMut<Rng>,
    mut commands: Commands,
) {
    match round.countdown {
        None if standing.iter().count() > 1 => {}
        None => {
            round.countdown = Some(TICKS_BETWEEN_ROUNDS);
            round.winner = standing.iter().next().map(|tank| tank.player);
            if let Some(wins) = round.winner.and_then(|winner| round.wins.get_mut(winner)) {
                *wins = wins.saturating_add(1);
            }
        }
        Some(0) => {
            round.countdown = None;
            leftovers.iter().for_each(|entity| commands.despawn(entity));
            for tank in tanks(round.players(), &mut rng) {
                commands.spawn_tree(tank);
            }
        }
        Some(ticks) => round.countdown = Some(ticks - 1),
    }
}
