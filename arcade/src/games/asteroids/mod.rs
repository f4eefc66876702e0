//! Asteroids: a ship among drifting rocks, and now and then a saucer.

mod art;
mod bot;
mod checks;
#[expect(missing_docs, reason = "each type's line describes its fields")]
pub mod components;
pub mod make;
mod rules;
mod view;

use crate::common::{Rng, movement};
use crate::{Count, Game, Info, Key, Keyboard, Setup};
use components::*;
use dacapo::prelude::*;
use dacapo_playtest::{Dice, Playtest};

/// The most rocks that a wave starts with.
const MOST_ROCKS: u32 = 1_000_000;

/// The game.
pub struct Asteroids;

impl Game for Asteroids {
    const INFO: Info = Info {
        name: "asteroids",
        title: "Asteroids",
        about: "Shoot the rocks, and mind the saucer",
        keys: &[("Left Right", "turn"), ("Up", "thrust"), ("Space", "fire"), ("Enter", "play again")],
        count: Some(Count { least: 1, default: 4, most: MOST_ROCKS }),
        turn_based: false,
    };

    type Input = Stick;

    fn register(registry: &mut Registry) {
        registry.component::<Kind>("kind").component::<Size>("size").component::<Sprite>("sprite");
        registry.component::<Animation>("animation").component::<Spin>("spin").component::<Lifetime>("lifetime");
        registry.component::<Bounty>("bounty").component::<Rock>("rock").component::<Alien>("alien");
        registry.component::<Engine>("engine").component::<Flame>("flame").component::<Gun>("gun");
        registry.component::<Shield>("shield").component::<Wrecked>("wrecked");
        registry.resource::<Field>("field").resource::<Score>("score").resource::<Wave>("wave");
        registry.resource::<RockCount>("rock_count").resource::<NextSaucer>("next_saucer");
        registry.event::<Collision>("collision");
    }

    fn prepare(world: &mut World, setup: Setup) -> Result {
        world.insert_resource(Rng::new(setup.seed));
        world.insert_resource(Field::for_rocks(setup.count));
        world.insert_resource(Score { lives: rules::LIVES, ..Score::default() });
        world.insert_resource(Wave { first_rocks: setup.count, ..Wave::default() });
        world.insert_resource(NextSaucer(*rules::SAUCER_GAP.start()));
        world.insert_resource(RockCount(0));
        world.on_add(|_: &Rock, hook| count_rocks(hook, 1));
        world.on_remove(|_: &Rock, hook| count_rocks(hook, -1));
        Ok(())
    }

    fn populate(world: &mut World, _: Setup) -> Result {
        world.run(rules::new_game)?;
        world.run(rules::next_wave)
    }

    fn schedule() -> Schedule {
        use rules::*;
        Schedule::new()
            .with(Group::new("ship").with(fly).with(fire))
            .with(Group::new("saucer").with(send_saucer).with(swerve).with(shoot_at_ship))
            .with(Group::new("drift").with(movement).with(spin).with(wrap))
            .with(Group::new("hits").with(collide).with(score).with(split).with(destroy))
            .with(Group::new("ageing").with(expire).with(animate).with(drain_shield).with(respawn))
            .with(burn)
            .with(new_game.run_if(restart_is_wanted))
            .with(next_wave.run_if(no_rock_is_left))
    }

    fn view() -> View<'static> {
        use view::*;
        View::new().with(sky).with(wave_title).with(sprites).with(sparks).with(shields).with(game_over).with(scoreboard)
    }

    fn players(_: &World) -> usize {
        1
    }

    fn keys(keyboard: &Keyboard, _: usize) -> Option<Stick> {
        Some(Stick {
            turn: keyboard.axis(&[Key::Left, Key::A], &[Key::Right, Key::D]),
            thrust: keyboard.held(&[Key::Up, Key::W]),
            fire: keyboard.held(&[Key::Space]),
            restart: keyboard.held(&[Key::Enter, Key::KpEnter]),
        })
    }

    fn bot(world: &World, _: usize) -> Stick {
        bot::play(world)
    }

    fn random_input(dice: &mut Dice, world: &World, _: usize) -> Stick {
        checks::stick(dice, world)
    }

    fn playtest(playtest: Playtest<'_>) -> Playtest<'_> {
        checks::add(playtest)
    }
}

fn count_rocks(hook: &mut dacapo::Hook<'_>, change: i32) {
    if let Some(count) = hook.get_resource_mut::<RockCount>() {
        count.0 = count.0.saturating_add_signed(change);
    }
}
