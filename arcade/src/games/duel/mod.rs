//! Duel: Tiny Tanks for two to four players, on one keyboard or over the network.
//!
//! Nothing in this folder knows which. A network game is this one with its [`Orders`] sent to the others.

mod bot;
mod checks;
mod rules;
mod view;

pub use rules::{Blast, Bullet, Gun, Hit, Pillar, Round, Tank};

use crate::common::{Motion, Rng, Transform, direction, movement};
use crate::draw::SCREEN;
use crate::games::tanks::{Left, Right, Track};
use crate::{Count, Game, Info, Key, Keyboard, Setup};
use dacapo::prelude::*;
use dacapo_playtest::{Dice, Playtest};
use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};
use std::f32::consts::{FRAC_PI_2, PI, TAU};

/// The game.
pub struct Duel;

/// What one player does in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Orders {
    /// The left track: 1 forward, -1 back.
    pub left: i8,
    /// The right track.
    pub right: i8,
    /// The turret: 1 clockwise, -1 the other way.
    pub turn: i8,
    /// Whether to fire once the gun is loaded.
    pub fire: bool,
    /// Whether these come from the keys, which sends the bot away for a while.
    pub by_hand: bool,
}

/// For each player: the left track forward and back, the right track, the turret left and right, and fire.
const KEYS: [[Key; 7]; 4] = [
    [Key::Q, Key::A, Key::E, Key::D, Key::W, Key::S, Key::X],
    [Key::U, Key::J, Key::O, Key::L, Key::I, Key::K, Key::M],
    [Key::R, Key::F, Key::Y, Key::H, Key::T, Key::G, Key::V],
    [Key::Kp7, Key::Kp4, Key::Kp9, Key::Kp6, Key::Kp8, Key::Kp5, Key::Kp0],
];

impl Game for Duel {
    const INFO: Info = Info {
        name: "duel",
        title: "Duel",
        about: "Two to four tanks, on one keyboard or over the network",
        keys: &[
            ("", "Red"),
            ("Q/A", "left track"),
            ("E/D", "right track"),
            ("W/S", "turret"),
            ("X", "fire"),
            ("", "Blue"),
            ("U/J", "left track"),
            ("O/L", "right track"),
            ("I/K", "turret"),
            ("M", "fire"),
            ("", "Green"),
            ("R/F", "left track"),
            ("Y/H", "right track"),
            ("T/G", "turret"),
            ("V", "fire"),
            ("", "Gold"),
            ("7/4", "left track"),
            ("9/6", "right track"),
            ("8/5", "turret"),
            ("0", "fire"),
            ("", "Four players: --count 4 (Gold: keypad)"),
        ],
        count: Some(Count { least: 2, default: 2, most: 4 }),
        turn_based: false,
    };

    type Input = Orders;

    fn register(registry: &mut Registry) {
        registry.component::<Track<Left>>("track_left").default_value(Track::<Left>::default);
        registry.component::<Track<Right>>("track_right").default_value(Track::<Right>::default);
        registry.component::<Tank>("tank").component::<Gun>("gun").component::<Bullet>("bullet");
        registry.component::<Pillar>("pillar").component::<Blast>("blast");
        registry.resource::<Round>("round").event::<Hit>("hit");
    }

    fn prepare(world: &mut World, setup: Setup) -> Result {
        world.insert_resource(Rng::new(setup.seed));
        world.insert_resource(Round::first(setup.count as usize));
        Ok(())
    }

    fn populate(world: &mut World, setup: Setup) -> Result {
        for (x, y, radius) in [(400.0, 300.0, 42.0), (270.0, 215.0, 24.0), (530.0, 385.0, 24.0)] {
            world.spawn(pillar(vec2(x, y), radius));
        }
        for tank in tanks(setup.count as usize, world.resource_mut()) {
            world.spawn_tree(tank);
        }
        Ok(())
    }

    fn schedule() -> Schedule {
        Schedule::new()
            .with(rules::take_orders)
            .with(rules::drive)
            .with(rules::aim_and_fire)
            .with(movement)
            .with(rules::collide)
            .with(rules::strike)
            .with(rules::damage)
            .with(rules::fade)
            .with(rules::referee)
    }

    fn view() -> View<'static> {
        View::new().with(view::field).with(view::tanks).with(view::shots).with(view::scores)
    }

    fn players(world: &World) -> usize {
        world.resource::<Round>().players()
    }

    fn keys(keyboard: &Keyboard, player: usize) -> Option<Orders> {
        let keys = KEYS.get(player).filter(|keys| keyboard.held(*keys))?;
        let axis = |less: usize, more: usize| keyboard.axis(&[keys[less]], &[keys[more]]);
        let fire = keyboard.held(&keys[6..]);
        Some(Orders { left: axis(1, 0), right: axis(3, 2), turn: axis(4, 5), fire, by_hand: true })
    }

    fn bot(world: &World, player: usize) -> Orders {
        bot::orders(world, player).unwrap_or_default()
    }

    fn random_input(dice: &mut Dice, world: &World, player: usize) -> Orders {
        checks::orders(dice, world, player)
    }

    fn playtest(playtest: Playtest<'_>) -> Playtest<'_> {
        checks::add(playtest)
    }
}

/// A tank for each player, evenly spaced on a ring that is turned at random.
fn tanks(players: usize, rng: &mut Rng) -> impl Iterator<Item = Tree> + use<> {
    let first = PI + rng.float(-0.5..0.5);
    (0..players).map(move |player| tank(player, first + TAU * player as f32 / players as f32))
}

fn tank(player: usize, bearing: f32) -> Tree {
    let place = Transform::at(SCREEN / 2.0 + direction(bearing) * vec2(320.0, 230.0));
    let hull = (
        Name::new(format!("tank{player}")),
        Tank::new(player),
        Transform { rotation: bearing + FRAC_PI_2, ..place },
        Motion::default(),
        Track::<Left>::default(),
        Track::<Right>::default(),
    );
    Tree::new(hull).child((Name::new(format!("turret{player}")), Gun::default()))
}

fn bullet(player: usize, at: Vec2, velocity: Vec2) -> impl Bundle {
    (Bullet { player }, Transform::at(at), Motion::new(velocity))
}

fn pillar(at: Vec2, radius: f32) -> impl Bundle {
    (Pillar { radius }, Transform::at(at))
}

fn blast(at: Vec2, radius: f32) -> impl Bundle {
    (Blast { radius, age: 0 }, Transform::at(at))
}
