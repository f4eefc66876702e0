//! The Teams row about observers.

use dacapo::On;
use harness::model::{Tally, Vec3};
use harness::{Job, Trial};

use super::*;

#[derive(Event, Clone, Copy)]
struct Push(f32);

#[derive(Resource, Clone, Default)]
struct Seen(Tally);

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::Observe, "World::trigger_on", observe);
}

fn observe(size: usize) -> Trial {
    fn give_way(push: On<Push>, mut positions: Query<&mut Position>) {
        positions.get_mut(push.entity()).unwrap().0 += Vec3::splat(push.0);
    }
    fn count(push: On<Push>, mut seen: ResMut<Seen>) {
        seen.0 = seen.0.with(push.0);
    }
    let (mut world, entities) = bodies(size);
    world.insert_resource(Seen::default());
    world.observe(give_way).and(world.observe(count)).unwrap();
    let round = move |world: &mut World| {
        entities.iter().enumerate().for_each(|(at, &entity)| world.trigger_on(entity, Push(at as f32)).unwrap());
    };
    Trial::new(world, round, |world| digest_bodies(world).wrapping_add(world.resource::<Seen>().0.digest()))
}
