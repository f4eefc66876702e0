//! flecs, through its Rust binding, with the binding's run-time borrow checks and automatic registration off.
//!
//! Through that it enters only for loops over one large table, which cross the binding once. A call for each entity or each small
//! table would measure the binding, which is several times slower than flecs is from C. Its pairs go through the C API.

mod pairs;

use flecs_ecs::prelude::*;
use harness::model;
use harness::{Job, Roster, Trial};

harness::components!(#[derive(Component)]);

pub fn roster() -> Roster {
    let mut roster = Roster::new("flecs");
    roster.enter(Job::Iter, "each", |size| moving(bodies(world(), size).0, digest_bodies));
    roster.enter(Job::Scalar, "each", scalar);
    roster.enter(Job::IterDisabled, "remove", |size| iter_disabled(size, false));
    roster.enter(Job::IterDisabled, "CanToggle", |size| iter_disabled(size, true));
    pairs::enter(&mut roster);
    roster
}

type Bodies = (World, Vec<Entity>);

fn world() -> World {
    let world = World::new();
    world.component::<Transform>();
    world.component::<Position>();
    world.component::<Rotation>();
    world.component::<Velocity>();
    world.component::<Amount>();
    world.component::<Gain>();
    world
}

fn bodies(world: World, size: usize) -> Bodies {
    let (t, p, r, v): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = (0..size).map(body).collect();
    let entities = world.entity_bulk(size as u32).set(&t).set(&p).set(&r).set(&v).build();
    (world, entities)
}

/// The digest of what a closure makes of each match of a query.
macro_rules! digest {
    ($world:expr, $query:ty, $digest:expr) => {{
        let mut digests = Vec::new();
        $world.new_query::<$query>().each(|item| digests.push($digest(item)));
        digests.into_iter().sum::<u64>()
    }};
}

fn digest_bodies(world: &mut World) -> u64 {
    digest!(world, (&Transform, &Position, &Rotation, &Velocity), digest_body)
}

fn digest_amounts(world: &mut World) -> u64 {
    digest!(world, &Amount, |amount: &Amount| model::Digest::of(amount.0))
}

/// The query comes first, so that it is dropped before its world.
fn querying<Q: 'static>(query: Q, world: World, run: impl Fn(&Q) + 'static, digest: fn(&mut World) -> u64) -> Trial {
    Trial::new((query, world), move |state| run(&state.0), move |state| digest(&mut state.1))
}

fn moving(world: World, digest: fn(&mut World) -> u64) -> Trial {
    let query = world.query::<(&mut Position, &Velocity)>().set_cached().build();
    querying(query, world, |query| query.each(|(position, velocity)| position.0 += velocity.0), digest)
}

fn scalar(size: usize) -> Trial {
    let world = world();
    (0..size).map(scalars).for_each(|(amount, gain)| _ = world.entity().set(amount).set(gain));
    let query = world.query::<(&mut Amount, &Gain)>().set_cached().build();
    querying(query, world, |query| query.each(|(a, gain)| a.0 = model::blend(a.0, gain.0)), digest_amounts)
}

fn iter_disabled(size: usize, toggled: bool) -> Trial {
    let world = world();
    if toggled {
        world.component::<Velocity>().add_trait::<flecs::CanToggle>();
    }
    let (world, entities) = bodies(world, size);
    for entity in model::one_in_a_hundred(&entities) {
        let entity = world.entity_from_id(entity);
        _ = if toggled { entity.disable(Velocity::id()) } else { entity.remove(Velocity::id()) };
    }
    moving(world, |world| digest!(world, &Position, |position: &Position| model::Digest::of(position.0)))
}
