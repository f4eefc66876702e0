//! The Core rows.

use harness::model::{self, NUDGE, Tally};
use harness::{Job, Trial, for_each_kind, swarm};
use hecs::{CommandBuffer, PreparedQuery, Query};
use rayon::prelude::*;

use super::*;

/// Rows that a thread takes at a time.
const BATCH: usize = 4096;

/// Enters a loop over a query in each of the ways that hecs has to write one.
macro_rules! enter_loop {
    ($roster:expr, $job:expr, $world:expr, $query:ty, $visit:expr, $digest:expr) => {
        $roster.enter($job, "query_mut", |size| {
            Trial::new($world(size), |world| world.query_mut::<$query>().into_iter().for_each($visit), $digest)
        });
        $roster.enter($job, "PreparedQuery", |size| {
            let mut query = PreparedQuery::<$query>::new();
            Trial::new($world(size), move |world| query.query_mut(world).for_each($visit), $digest)
        });
        $roster.enter($job, "into_iter_batched", |size| {
            Trial::new($world(size), |world| by_table::<$query>(world, $visit), $digest)
        });
    };
}
pub(super) use enter_loop;

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::Iter, "columns", |size| Trial::new(bodies(size).0, move_columns, digest_bodies));
    enter_loop!(roster, Job::Iter, whole, (&mut Position, &Velocity), |(p, v)| p.0 += v.0, digest_bodies);
    roster.enter(Job::Scalar, "columns", |size| Trial::new(pairs(size), blend_columns, digest_amounts));
    enter_loop!(
        roster,
        Job::Scalar,
        pairs,
        (&mut Amount, &Gain),
        |(a, g)| a.0 = model::blend(a.0, g.0),
        digest_amounts
    );
    roster.enter(Job::IterDisabled, "columns", |size| Trial::new(holed(size), move_columns, digest_positions));
    enter_loop!(roster, Job::IterDisabled, holed, (&mut Position, &Velocity), |(p, v)| p.0 += v.0, digest_positions);
    enter_loop!(roster, Job::Fragmented, fragments, &mut Amount, |amount| model::flip(&mut amount.0), digest_amounts);
    roster.enter(Job::Parallel, "batches on rayon", parallel);
    roster.enter(Job::SpawnBatch, "spawn_batch", spawn_batch);
    roster.enter(Job::SpawnBatch, "spawn_column_batch", spawn_columns);
    roster.enter(Job::SpawnDespawn, "spawn, despawn", spawn_despawn);
    roster.enter(Job::AddRemove, "insert_one, remove_one", add_remove);
    roster.enter(Job::AddRemoveSparse, "in tables", add_remove);
    roster.enter(Job::Toggle, "remove_one, insert_one", toggle);
    roster.enter(Job::Get, "view", get);
    roster.enter(Job::GetMut, "view", get_mut);
    roster.enter(Job::Swarm, "into_iter_batched", swarming::<false>);
    roster.enter(Job::Swarm, "batches on rayon", swarming::<true>);
}

#[inline]
pub fn by_table<'w, Q: Query + 'w>(world: &'w mut World, mut visit: impl FnMut(Q::Item<'w>)) {
    world.query_mut::<Q>().into_iter_batched(1 << 30).for_each(|batch| batch.for_each(&mut visit));
}

/// Visits two columns of each table that has both, as slices.
#[inline]
fn columns<A: Component, B: Component>(world: &mut World, visit: impl Fn(&mut A, &B)) {
    for table in world.archetypes() {
        if let (Some(mut written), Some(read)) = (table.get::<&mut A>(), table.get::<&B>()) {
            written.iter_mut().zip(read.iter()).for_each(|(a, b)| visit(a, b));
        }
    }
}

pub fn move_columns(world: &mut World) {
    columns(world, |position: &mut Position, velocity: &Velocity| position.0 += velocity.0);
}

fn blend_columns(world: &mut World) {
    columns(world, |amount: &mut Amount, gain: &Gain| amount.0 = model::blend(amount.0, gain.0));
}

fn whole(size: usize) -> World {
    bodies(size).0
}

fn pairs(size: usize) -> World {
    (0..size).map(scalars).collect()
}

fn holed(size: usize) -> World {
    let (mut world, entities) = bodies(size);
    model::one_in_a_hundred(&entities).into_iter().for_each(|entity| _ = world.remove_one::<Velocity>(entity));
    world
}

fn fragments(size: usize) -> World {
    fn spawn<const N: usize>(world: &mut World, size: usize) {
        world.spawn_batch((0..size).map(|_| (Kind::<N>, Amount(1.0))));
    }
    let mut world = World::new();
    for_each_kind!(spawn(&mut world, size));
    world
}

fn digest_amounts(world: &mut World) -> u64 {
    model::digest(world.query_mut::<&Amount>().into_iter().map(|amount| amount.0))
}

fn digest_positions(world: &mut World) -> u64 {
    model::digest(world.query_mut::<&Position>().into_iter().map(|position| position.0))
}

fn on_rayon<'w, Q: Query + 'w>(world: &'w mut World, visit: impl Fn(Q::Item<'w>) + Sync)
where
    hecs::Batch<'w, Q>: Send,
{
    let batches: Vec<_> = world.query_mut::<Q>().into_iter_batched(BATCH as u32).collect();
    batches.into_par_iter().for_each(|batch| batch.for_each(&visit));
}

fn parallel(size: usize) -> Trial {
    Trial::new(bodies(size).0, |world| on_rayon::<&mut Transform>(world, |it| it.0 = it.0.inverse()), digest_bodies)
}

fn spawn_batch(size: usize) -> Trial {
    let make = move || {
        let mut world = World::new();
        world.spawn_batch((0..size).map(body));
        world
    };
    Trial::making(make, digest_bodies)
}

fn spawn_columns(size: usize) -> Trial {
    let make = move || {
        let (mut world, batch) = (World::new(), batch_of_bodies(size));
        fill(&batch, (0..size).map(|number| body(number).0));
        fill(&batch, (0..size).map(|number| body(number).1));
        fill(&batch, (0..size).map(|number| body(number).2));
        fill(&batch, (0..size).map(|number| body(number).3));
        world.spawn_column_batch(batch.build().unwrap());
        world
    };
    Trial::making(make, digest_bodies)
}

fn spawn_despawn(size: usize) -> Trial {
    Trial::there_and_back(
        (World::new(), Vec::new()),
        move |(world, entities)| entities.extend((0..size).map(|number| world.spawn(body(number)))),
        |(world, entities)| entities.drain(..).for_each(|entity| world.despawn(entity).unwrap()),
        |(world, _)| digest_bodies(world),
    )
}

fn add((world, entities): &mut (World, Vec<Entity>)) {
    entities.iter().for_each(|&entity| world.insert_one(entity, Extra(1.0)).unwrap());
}

fn remove((world, entities): &mut (World, Vec<Entity>)) {
    entities.iter().for_each(|&entity| _ = world.remove_one::<Extra>(entity).unwrap());
}

fn digest_extras((world, _): &mut (World, Vec<Entity>)) -> u64 {
    model::digest(world.query_mut::<(&Position, &Extra)>().into_iter().map(|(position, extra)| (position.0, extra.0)))
}

fn add_remove(size: usize) -> Trial {
    Trial::there_and_back(bodies(size), add, remove, digest_extras)
}

fn toggle(size: usize) -> Trial {
    let mut state = bodies(size);
    add(&mut state);
    Trial::there_and_back(state, remove, add, digest_extras)
}

fn get(size: usize) -> Trial {
    let (world, entities) = bodies(size);
    let entities = model::shuffled(entities);
    let run = move |(world, tally): &mut (World, Tally)| {
        let positions = world.view_mut::<&Position>();
        *tally = entities.iter().fold(Tally::default(), |sum, &entity| sum.with(positions.get(entity).unwrap().0.x));
    };
    Trial::new((world, Tally::default()), run, |state| state.1.digest())
}

fn get_mut(size: usize) -> Trial {
    let (world, entities) = bodies(size);
    let entities = model::shuffled(entities);
    let run = move |world: &mut World| {
        let mut positions = world.view_mut::<&mut Position>();
        entities.iter().for_each(|&entity| positions.get_mut(entity).unwrap().0 += NUDGE);
    };
    Trial::new(world, run, digest_bodies)
}

fn swarming<const PARALLEL: bool>(size: usize) -> Trial {
    type Mortal<'w> = (Entity, &'w Spot, &'w mut Life);
    fn age((entity, spot, life): Mortal, commands: &mut CommandBuffer) {
        if swarm::age(&mut life.0) {
            commands.despawn(entity);
            commands.spawn(dot(swarm::heir(spot.0)));
        }
    }
    let (mut tick, mut buffers) = (0, Vec::new());
    buffers.resize_with(if PARALLEL { size.div_ceil(BATCH) } else { 1 }, CommandBuffer::new);
    let run = move |world: &mut World| {
        tick += 1;
        let attractors = swarm::attractors(tick);
        let steer = move |(spot, speed): (&Spot, &mut Speed)| swarm::steer(spot.0, &mut speed.0, &attractors);
        let advance = |(spot, speed): (&mut Spot, &Speed)| swarm::advance(&mut spot.0, speed.0);
        if PARALLEL {
            on_rayon::<(&Spot, &mut Speed)>(world, steer);
            on_rayon::<(&mut Spot, &Speed)>(world, advance);
            let batches = world.query_mut::<Mortal>().into_iter_batched(BATCH as u32);
            let batches: Vec<_> = batches.zip(&mut buffers).collect();
            batches.into_par_iter().for_each(|(batch, commands)| batch.for_each(|dot| age(dot, commands)));
        } else {
            by_table::<(&Spot, &mut Speed)>(world, steer);
            by_table::<(&mut Spot, &Speed)>(world, advance);
            by_table::<Mortal>(world, |dot| age(dot, &mut buffers[0]));
        }
        buffers.iter_mut().for_each(|commands| commands.run_on(world));
    };
    let world = (0..size as u32).map(swarm::dot).map(dot).collect();
    Trial::new(world, run, |world| world.query_mut::<(&Spot, &Speed, &Life)>().into_iter().map(digest_dot).sum())
}
