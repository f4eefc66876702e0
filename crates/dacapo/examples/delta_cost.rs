//! What a delta costs beside a save, with 1% of 100,000 entities moving. Build it with `--release`.
//!
//! Each step is a function of its own, so that callgrind can count its instructions.

use std::time::{Duration, Instant};

use dacapo::Snapshot;
use dacapo::data::{DeltaSender, Replica};
use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

const ENTITIES: usize = 100_000;
const ROUNDS: usize = 21;

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Position {
    x: f32,
    y: f32,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Velocity {
    x: f32,
    y: f32,
}

#[inline(never)]
fn save(registry: &Registry, world: &World) -> Result<Vec<u8>> {
    Ok(registry.save_bytes(world)?)
}

#[inline(never)]
fn snapshot(world: &mut World) -> Result<Snapshot> {
    world.snapshot()
}

#[inline(never)]
fn delta(sender: &mut DeltaSender, world: &World, now: &Snapshot) -> Result<Vec<u8>> {
    Ok(sender.delta(world, now)?)
}

#[inline(never)]
fn apply(replica: &mut Replica, registry: &Registry, world: &mut World, delta: &[u8]) -> Result<bool> {
    Ok(replica.apply(registry, world, delta)?)
}

fn timed<T>(times: &mut Vec<Duration>, step: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let outcome = step();
    times.push(start.elapsed());
    outcome
}

fn measure(movers: &str, mut pick: impl FnMut(usize) -> usize) -> Result {
    let mut registry = Registry::new();
    registry.component::<Position>("position").component::<Velocity>("velocity");
    let (mut server, mut sender) = (World::new(), DeltaSender::new(&registry));
    let (mut client, mut replica) = (World::new(), Replica::new());
    let body = |at| (Position { x: at as f32, y: 0.0 }, Velocity { x: 0.0, y: 0.5 });
    let entities = server.spawn_batch((0..ENTITIES).map(body));

    let (mut times, mut bytes) = ([const { Vec::new() }; 4], Vec::new());
    for _ in 0..=ROUNDS {
        let now = timed(&mut times[0], || snapshot(&mut server))?;
        let delta = timed(&mut times[1], || delta(&mut sender, &server, &now))?;
        timed(&mut times[2], || apply(&mut replica, &registry, &mut client, &delta))?;
        sender.acknowledge(replica.receipt());
        bytes.push((delta.len(), timed(&mut times[3], || save(&registry, &server))?.len()));
        for at in 0..ENTITIES / 100 {
            server.require_mut::<Position>(entities[pick(at)])?.y += 0.5;
        }
    }

    let ((whole, save), (delta, _)) = (bytes[0], bytes[ROUNDS]);
    println!("{movers} movers: a save has {save} bytes, a delta from nothing {whole}, and a later delta {delta}");
    for (step, times) in ["snapshot", "delta", "apply", "save"].into_iter().zip(&mut times) {
        times[1..].sort();
        println!("{step:>10}: first {:.2?}, then a median of {:.2?}", times[0], times[1 + ROUNDS / 2]);
    }
    Ok(())
}

fn main() -> Result {
    let mut rng = fastrand::Rng::with_seed(1);
    measure("scattered", |at| at * 100 + rng.usize(..100))?;
    measure("neighbouring", |at| at)
}
