//! Jump: what an entity does follows from the components that it has now.

mod checks;
mod rules;
mod view;

pub use rules::{Body, Camera, GROUND, Pad, Player, Stance};

use crate::common::{Rng, Transform};
use crate::{Game, Info, Key, Keyboard, Setup};
use dacapo::prelude::*;
use dacapo_playtest::{Dice, Playtest};
use glam::vec2;

/// The game.
pub struct Jump;

impl Game for Jump {
    const INFO: Info = Info {
        name: "jump",
        title: "Jump",
        about: "A player with a body jumps; without one, the same keys move the camera",
        keys: &[("Left Right", "walk"), ("Space Up", "jump"), ("Enter", "leave or enter the body")],
        count: None,
        turn_based: false,
    };

    type Input = Pad;

    fn register(registry: &mut Registry) {
        registry
            .component::<Player>("player")
            .component::<Pad>("input")
            .component::<Body>("body")
            .resource::<Camera>("camera");
    }

    fn prepare(world: &mut World, setup: Setup) -> Result {
        world.insert_resource(Rng::new(setup.seed));
        world.insert_resource(Camera::default());
        Ok(())
    }

    fn populate(world: &mut World, _: Setup) -> Result {
        world.spawn(player("Boxy"));
        for number in 0..8 {
            let falling = falling_crate(number, world.resource_mut());
            world.spawn(falling);
        }
        Ok(())
    }

    fn schedule() -> Schedule {
        Schedule::new()
            .with(rules::listen)
            .with(rules::switch_body)
            .with(rules::walk_and_jump)
            .with(rules::fall)
            .with(rules::follow)
            .with(rules::spectate)
            .with(rebuild(Stance::of))
            .with(rules::change_stance)
    }

    fn view() -> View<'static> {
        // A rewind or a load drops every `Stance`, and while paused no tick follows to bring them back.
        View::new().with(rebuild(Stance::of)).with(view::land).with(view::crates).with(view::players)
    }

    fn players(_: &World) -> usize {
        1
    }

    fn keys(keyboard: &Keyboard, _: usize) -> Option<Pad> {
        Some(Pad {
            x: keyboard.axis(&[Key::Left, Key::A], &[Key::Right, Key::D]),
            y: keyboard.axis(&[Key::Up, Key::W, Key::Space], &[Key::Down, Key::S]),
            switch: keyboard.pressed(Key::Enter) || keyboard.pressed(Key::KpEnter),
        })
    }

    /// Hops there and back, and looks around without a body for one second in eight.
    fn bot(world: &World, _: usize) -> Pad {
        let moment = world.tick() % 480;
        Pad {
            x: if moment < 280 { 1 } else { -1 },
            y: -i8::from(moment % 100 < 10),
            switch: matches!(moment, 380 | 440),
        }
    }

    fn random_input(dice: &mut Dice, _: &World, _: usize) -> Pad {
        checks::pad(dice)
    }

    fn playtest(playtest: Playtest<'_>) -> Playtest<'_> {
        checks::add(playtest)
    }
}

fn player(name: &str) -> impl Bundle + use<> {
    (
        Name::new("player"),
        Player { name: name.to_owned() },
        Pad::default(),
        Body::default(),
        Transform::at(vec2(0.0, GROUND)),
    )
}

/// It has a body, so it falls; but it is no player and has no input, so it never jumps.
fn falling_crate(number: u32, rng: &mut Rng) -> impl Bundle + use<> {
    let at = vec2(number as f32 * 230.0 - 560.0 + rng.float(0.0..120.0), GROUND - rng.float(100.0..600.0));
    (Name::new(format!("crate{number}")), Body::default(), Transform::at(at))
}
