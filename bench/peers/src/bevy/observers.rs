//! The Teams row about observers.

use harness::Job;
use harness::model::{Tally, Vec3};

use super::*;

#[derive(EntityEvent)]
struct Push {
    entity: Entity,
    by: f32,
}

#[derive(Resource, Default)]
struct Seen(Tally);

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::Observe, "World::trigger", observe);
}

fn observe(size: usize) -> Trial {
    fn give_way(push: On<Push>, mut positions: Query<&mut Position>) {
        positions.get_mut(push.entity).unwrap().bypass_change_detection().0 += Vec3::splat(push.by);
    }
    fn count(push: On<Push>, mut seen: ResMut<Seen>) {
        let seen = seen.bypass_change_detection();
        seen.0 = seen.0.with(push.by);
    }
    let (mut world, entities) = bodies(size);
    world.init_resource::<Seen>();
    world.add_observer(give_way);
    world.add_observer(count);
    let round = move |world: &mut World| {
        entities.iter().enumerate().for_each(|(at, &entity)| world.trigger(Push { entity, by: at as f32 }));
    };
    Trial::new(world, round, |world| digest_bodies(world).wrapping_add(world.resource::<Seen>().0.digest()))
}
