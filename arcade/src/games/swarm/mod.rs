//! Swarm: a million dots drawn to moving attractors, on the vector and threaded paths.

mod checks;
mod rules;
mod view;

pub use rules::{Attractors, Life, Population};

use crate::common::{Rng, movement};
use crate::{Count, Game, Info, Setup};
use dacapo::prelude::*;
use dacapo_playtest::Playtest;

/// The game.
pub struct Swarm;

impl Game for Swarm {
    const INFO: Info = Info {
        name: "swarm",
        title: "Swarm",
        about: "A million dots chase moving attractors",
        keys: &[],
        count: Some(Count { least: 0, default: 1_000_000, most: Population::MOST }),
        turn_based: false,
    };

    type Input = ();

    fn register(registry: &mut Registry) {
        registry.component::<Life>("life").resource::<Attractors>("attractors").resource::<Population>("population");
    }

    fn prepare(world: &mut World, setup: Setup) -> Result {
        let mut rng = Rng::new(setup.seed);
        world.insert_resource(Attractors::new(&mut rng));
        world.insert_resource(Population(setup.count));
        world.insert_resource(rng);
        Ok(())
    }

    fn populate(world: &mut World, setup: Setup) -> Result {
        let mut rng = world.resource::<Rng>().clone();
        // They start at every age, so that the same share dies in each tick.
        world.spawn_batch((0..setup.count).map(|_| rules::dot(Life(rng.whole(1..=Life::SPAN)), &mut rng)));
        world.insert_resource(rng);
        Ok(())
    }

    fn schedule() -> Schedule {
        Schedule::new().with(rules::orbit).with(rules::attract).with(movement).with(rules::age).with(rules::breed)
    }

    fn view() -> View<'static> {
        View::new().with(view::dots).with(view::attractors).with(view::pace)
    }

    fn playtest(playtest: Playtest<'_>) -> Playtest<'_> {
        checks::add(playtest)
    }
}
