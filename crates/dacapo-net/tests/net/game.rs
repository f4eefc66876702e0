//! A small game in which every input leaves a mark, with spawns, despawns and events.

use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

pub const DELTA: f32 = 1.0 / 60.0;

#[derive(Clone, Copy, Default, Debug, PartialEq, Serialize, Deserialize)]
pub enum Move {
    #[default]
    Rest,
    Walk(f32),
    Shoot,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Walker {
    pub player: usize,
    pub x: f32,
    pub ammo: u32,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Spark(u32);

#[derive(Event, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shot {
    pub player: usize,
    pub tick: u64,
}

pub fn world(players: usize) -> World {
    let mut world = World::new();
    world.set_retention::<Shot>(dacapo::Retention::default().with_seconds(1.0));
    for player in 0..players {
        world.spawn((Name::new(format!("walker{player}")), Walker { player, x: 0.0, ammo: 0 }));
    }
    world
}

pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.component::<Walker>("walker").component::<Spark>("spark").event::<Shot>("shot");
    registry
}

pub fn schedule() -> Schedule {
    Schedule::new().with_threading(dacapo::Threading::Always).with(burn).with(act)
}

fn burn(mut sparks: Query<&mut Spark>) {
    sparks.for_each(|spark| spark.0 = spark.0.saturating_sub(1));
}

fn act(
    mut walkers: Query<&mut Walker>,
    (input, time): (Input<Move>, Res<Time>),
    mut shots: EventWriter<Shot>,
    mut commands: Commands,
) {
    walkers.for_each(|walker| match *input.get(walker.player).unwrap() {
        Move::Rest => walker.ammo += 1,
        // `copysign` tells -0.0 from 0.0, which `==` does not.
        Move::Walk(speed) => walker.x += speed + 1.0_f32.copysign(speed),
        Move::Shoot if time.tick().is_multiple_of(8) => {
            shots.send(Shot { player: walker.player, tick: time.tick() });
            commands.spawn(Spark(20));
        }
        Move::Shoot => walker.ammo /= 2,
    });
    if time.tick().is_multiple_of(16) {
        commands.try_queue(|world: &mut World| {
            let spent = world.query::<(Entity, &Spark)>().iter().filter(|it| it.1.0 == 0).map(|it| it.0).collect();
            Vec::into_iter(spent).try_for_each(|spark| world.despawn(spark))
        });
    }
}

/// A player's `nth` input. Each is held for a third of a second or so, as a person's is.
pub fn script(player: usize, nth: u64) -> Move {
    let mut rng = fastrand::Rng::with_seed(nth / (19 + 4 * player as u64) * 4 + player as u64);
    [Move::Rest, Move::Shoot, Move::Walk(0.0), Move::Walk(-0.0), Move::Walk(rng.f32())][rng.usize(..5)]
}

/// Plays the script with no session and no history. Returns the checksums from tick 1 on, and the shots.
pub fn offline(players: usize, delay: u64, ticks: u64) -> (Vec<u64>, Vec<Shot>) {
    offline_with(&vec![delay; players], DELTA, ticks)
}

/// The same, with an input delay for each player and any length of tick.
pub fn offline_with(delays: &[u64], delta: f32, ticks: u64) -> (Vec<u64>, Vec<Shot>) {
    let (mut world, registry) = (world(delays.len()), registry());
    let schedule = schedule().with_threading(dacapo::Threading::Never);
    let (mut checksums, mut shots) = (Vec::new(), Vec::new());
    for tick in 0..ticks {
        for (player, &delay) in delays.iter().enumerate() {
            world.queue_input(player, tick.checked_sub(delay).map_or(Move::Rest, |nth| script(player, nth)));
        }
        schedule.run(&mut world, delta).unwrap();
        checksums.push(registry.checksum(&mut world).unwrap());
        shots.extend(world.events::<Shot>().filter(|event| event.0 == tick + 1).map(|event| *event.1));
    }
    (checksums, shots)
}
