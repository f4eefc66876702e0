//! Tiny Tanks: tanks drive down a field, turning their turrets and firing.

mod checks;
mod rules;
mod view;

pub use rules::{Left, Right, Track, Turret};

use crate::common::{Motion, Rng, Transform, movement};
use crate::draw::SCREEN;
use crate::{Count, Game, Info, Setup};
use dacapo::prelude::*;
use dacapo_playtest::Playtest;
use glam::vec2;

/// The game.
pub struct Tanks;

impl Game for Tanks {
    const INFO: Info = Info {
        name: "tanks",
        title: "Tiny Tanks",
        about: "Tanks drive and fire, one turn at a time",
        keys: &[("Space", "play a turn"), ("P", "let it run")],
        count: Some(Count { least: 0, default: 4, most: 1_000_000 }),
        turn_based: true,
    };

    type Input = ();

    fn register(registry: &mut Registry) {
        registry.component::<Track<Left>>("track_left").default_value(Track::<Left>::default);
        registry.component::<Track<Right>>("track_right").default_value(Track::<Right>::default);
        registry.component::<Turret>("turret");
    }

    fn prepare(world: &mut World, setup: Setup) -> Result {
        world.insert_resource(Rng::new(setup.seed));
        Ok(())
    }

    fn populate(world: &mut World, setup: Setup) -> Result {
        for number in 0..setup.count {
            // floor(gap × number + gap / 2), where gap = width / count, in whole numbers so that nothing rounds.
            let x = SCREEN.x as u64 * u64::from(2 * number + 1) / u64::from(2 * setup.count);
            let bullet = world.spawn(bullet(number));
            let tank = tank(number, x as f32, bullet, world.resource_mut());
            world.spawn(tank);
        }
        Ok(())
    }

    fn schedule() -> Schedule {
        Schedule::new().with(rules::drive).with(rules::turret).with(movement)
    }

    fn view() -> View<'static> {
        View::new().with(view::tanks)
    }

    fn report(world: &World) -> Vec<String> {
        let mut lines = Vec::new();
        for (name, transform, turret) in &world.query_ref::<(&Name, &Transform, &Turret), ()>() {
            lines.push(format!("{name} is at ({}, {})", transform.x, transform.y));
            if turret.has_just_fired() {
                lines.push(format!("{name} says bang!"));
            }
        }
        lines
    }

    fn playtest(playtest: Playtest<'_>) -> Playtest<'_> {
        checks::add(playtest)
    }
}

fn tank(number: u32, x: f32, bullet: Entity, rng: &mut Rng) -> impl Bundle + use<> {
    let reload_time = rng.whole(10..=29);
    (
        Name::new(format!("tank{number}")),
        Transform::at(vec2(x, 0.0)),
        Motion::default(),
        Track::<Left>::new(rng.whole(1..=4) as f32),
        Track::<Right>::new(rng.whole(1..=4) as f32),
        Turret {
            angle: rng.whole(0..=6) as f32,
            angle_delta: rng.float(-0.1..0.1),
            reload_time,
            reload_countdown: reload_time,
            gun_power: rng.whole(7..=19) as f32,
            bullet,
        },
    )
}

fn bullet(number: u32) -> impl Bundle {
    (Name::new(format!("bullet{number}")), Disabled(Transform::default()), Disabled(Motion::default()))
}
